//! `--audit`: cells that do not fit their table, found with no rules.
//!
//! Whether a cell fits depends on the cells around it. So the rows are gathered in a [`Stretch`] of bounded
//! size. When that is full, `damage` and the `searches` raise their doubts, and `reporter` keeps the surest.
//! They do so in the background, while the next stretch is gathered.

mod damage;
mod doubt;
mod neighbours;
mod reporter;
mod rows;
mod searches;
mod shapes;
mod stretch;
mod typos;

use std::sync::{Arc, LazyLock};

use damage::Detectors;
use rayon::prelude::*;
use reporter::Reporter;
use stretch::Stretch;

use crate::background::{Background, columns_a_task};
use crate::engine::{Batches, CheckRules, Needs, Render, Sink, Table, TableRows};
use crate::findings::{Findings, Verdicts};
use crate::plan::ColumnRef;
use crate::profile::{ColumnCells, ColumnProfile};
use crate::result::FileResult;

/// The check that the audit needs in a plan. It has no rules, but reads every cell by the type and
/// the missing markers that other checks give its column.
pub(crate) static CHECK: LazyLock<Arc<CheckRules>> = LazyLock::new(|| {
    let mut check = CheckRules::default();
    check.typing(ColumnRef::Cells);
    Arc::new(check)
});

pub(crate) fn sink() -> Box<dyn Sink> {
    Box::<Audit>::default()
}

#[derive(Default)]
struct Audit {
    /// The place of [`CHECK`] in the plan.
    check: usize,
    width: usize,
    /// The one that takes the rows.
    stretch: Option<Stretch>,
    cells: ColumnCells,
    searcher: Background<Searcher>,
    /// Of the reporter, when it was last at hand.
    reporter_bytes: usize,
}

/// What goes on from stretch to stretch.
#[derive(Default)]
struct Searcher {
    /// Row labels are included, since gene names that turned into dates often stand there.
    columns: Vec<(ColumnProfile, Detectors)>,
    searched: usize,
    reporter: Reporter,
    /// The last stretch, whose memory can be used again.
    spare: Option<Stretch>,
}

impl Searcher {
    fn search(&mut self, stretch: &mut Stretch) {
        let (width, notation) = (stretch.columns.len(), stretch.notation);
        if self.columns.is_empty() {
            let profiles = ColumnProfile::for_table(width).into_iter();
            self.columns = profiles.map(|profile| (profile, Detectors::default())).collect();
        }
        stretch.number = self.searched;
        let a_task = columns_a_task(stretch.rows() * width);
        let columns = self.columns.par_iter_mut().zip(&mut stretch.columns).with_min_len(a_task);
        columns.for_each(|((profile, _), column)| column.settle(profile, notation));
        let stretch = &*stretch;
        let columns = self.columns.par_iter_mut().with_min_len(a_task).enumerate();
        let mut doubts: Vec<_> = columns
            .flat_map_iter(|(at, (profile, detectors))| detectors.search(stretch, at, profile))
            .collect();
        doubts.par_extend(
            searches::ALL.par_iter().with_min_len(a_task).flat_map_iter(|search| search(stretch)),
        );
        self.reporter.add(stretch, doubts);
        self.searched += 1;
    }
}

impl Sink for Audit {
    fn needs(&self) -> Needs {
        Needs { own_threads: true, ..Needs::default() }
    }

    fn start(&mut self, table: &Table) -> Option<Render> {
        self.width = table.layout.width;
        self.check = table.plan.checks.iter().position(|check| Arc::ptr_eq(check, &CHECK.check))?;
        None
    }

    fn take(&mut self, batches: &mut Batches, _: &Verdicts, _: &[u8]) {
        let TableRows { block, records, .. } = batches.rows;
        // A quote that never closes can leave a table with no columns.
        if self.width == 0 {
            return;
        }
        // A few last rows would show little by themselves.
        if let Some(mut full) = self.stretch.take_if(|stretch| !block.is_last && stretch.is_full())
        {
            let searcher = self.searcher.wait();
            (self.stretch, self.reporter_bytes) =
                (searcher.spare.take(), searcher.reporter.memory());
            self.searcher.start(move |searcher| {
                searcher.search(&mut full);
                full.clear();
                searcher.spare = Some(full);
            });
        }
        let batch = &batches.of(self.check);
        let stretch = self.stretch.get_or_insert_with(|| Stretch::new(batch));
        stretch.add(batch, (block, &records.good), &mut self.cells);
    }

    fn check_end(&mut self, table: &Table, out: &mut Findings) {
        let searcher = self.searcher.wait();
        searcher.spare = None;
        if let Some(mut last) = self.stretch.take() {
            searcher.search(&mut last);
        }
        searcher.reporter.report(&table.binding.check(self.check), out);
    }

    fn finish(&mut self, table: &Table, _: &Verdicts, result: &mut FileResult) {
        let summary = |(at, (profile, detectors)): (usize, &(ColumnProfile, Detectors))| {
            profile.summary(table.layout.name(at), detectors.date_range())
        };
        let Searcher { columns, searched, reporter, .. } = self.searcher.wait();
        result.profile = columns.iter().enumerate().map(summary).collect();
        result.audit_parts = if *searched > 1 { *searched as u64 } else { 0 };
        result.unreported_doubts = reporter.dropped;
    }

    fn memory(&self) -> usize {
        // As measured on a very wide table. A narrow one keeps more, within a bound for all columns.
        const BYTES_A_COLUMN: usize = 4096;
        self.width * BYTES_A_COLUMN + self.reporter_bytes
    }
}
