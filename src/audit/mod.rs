//! `--audit`: cells that do not fit their table, found with no rules.
//!
//! Whether a cell fits depends on the cells around it. So the rows are gathered in a [`Stretch`] of bounded
//! size. When that is full, `damage` and the `searches` raise their doubts, and `reporter` keeps the surest.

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
use stretch::{Stretch, StretchColumn};

use crate::engine::{Batches, CheckRules, Needs, Render, RowBatch, Sink, Table};
use crate::findings::{Findings, Verdicts};
use crate::plan::ColumnRef;
use crate::profile::ColumnProfile;
use crate::read::Class;
use crate::result::FileResult;
use crate::value::{Value, trim};

/// Fewer cells are not worth sharing out among threads.
const SHARED_CELLS: usize = 20_000;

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
    /// Row labels are included, since gene names that turned into dates often stand there.
    columns: Vec<(ColumnProfile, Detectors)>,
    stretch: Option<Stretch>,
    /// How many stretches came before that.
    searched: usize,
    reporter: Reporter,
}

impl Audit {
    fn search(&mut self) {
        let Some(stretch) = &self.stretch.take() else { return };
        let a_task =
            if stretch.rows() * self.columns.len() < SHARED_CELLS { usize::MAX } else { 1 };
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
        self.check = table.plan.checks.iter().position(|check| Arc::ptr_eq(check, &CHECK.check))?;
        None
    }

    fn take(&mut self, block: &mut Batches, _: &Verdicts, _: &[u8]) {
        let (is_last, has_line_breaks) =
            (block.rows.block.is_last, !block.rows.block.breaks().is_empty());
        let batch = &block.of(self.check);
        if self.columns.is_empty() {
            let profiles = ColumnProfile::for_table(batch.layout.width).into_iter();
            self.columns = profiles.map(|profile| (profile, Detectors::default())).collect();
        }
        // A few last rows would show little by themselves.
        if !is_last && self.stretch.as_ref().is_some_and(Stretch::is_full) {
            self.search();
        }
        let stretch = self.stretch.get_or_insert_with(|| Stretch::new(self.searched, batch));
        stretch.add_rows(batch, has_line_breaks);
        let columns = self.columns.par_iter_mut().zip(&mut stretch.columns).enumerate();
        // A file of one block is not worth sharing out.
        columns.with_min_len(if is_last { usize::MAX } else { 1 }).for_each(
            |(at, ((profile, _), cells))| {
                take_column(batch, at, profile, cells);
            },
        );
    }

    fn check_end(&mut self, table: &Table, out: &mut Findings) {
        self.search();
        self.reporter.report(&table.binding.check(self.check), out);
    }

    fn finish(&mut self, table: &Table, _: &Verdicts, result: &mut FileResult) {
        let summary = |(at, (profile, detectors)): (usize, &(ColumnProfile, Detectors))| {
            profile.summary(table.layout.name(at), detectors.date_range())
        };
        result.profile = self.columns.iter().enumerate().map(summary).collect();
        result.audit_parts = if self.searched > 1 { self.searched as u64 } else { 0 };
        result.unreported_doubts = self.reporter.dropped;
    }

    fn memory(&self) -> usize {
        // As measured on a very wide table. A narrow one keeps more, within a bound for all columns.
        const BYTES_A_COLUMN: usize = 4096;
        self.columns.len() * BYTES_A_COLUMN + self.reporter.memory()
    }
}

fn take_column(
    batch: &RowBatch,
    column: usize,
    profile: &mut ColumnProfile,
    cells: &mut StretchColumn,
) {
    let layout = batch.layout;
    let values = layout.data_columns().contains(&column).then(|| batch.values(column));
    let name = layout.name(column).filter(|_| layout.width > 1).map(str::as_bytes);
    for row in 0..batch.len() {
        let value = values.map_or(Value::Text, |values| values[row]);
        let raw = if value == Value::Missing { b"" } else { batch.raw(row, column) };
        let raw = &*batch.kind(row, column).in_notation(raw, layout.notation);
        let meaning = profile.add(raw, layout.notation);
        // Other rules report a cell of the wrong type, and a header that comes again.
        let is_reported =
            value == Value::Invalid || (name == Some(trim(raw)) && repeats_header(batch, row));
        if meaning.class == Class::Empty || is_reported {
            cells.ids.push(None);
        } else {
            cells.push(raw, meaning);
        }
    }
}

/// A few columns are enough to tell, however wide the table is.
fn repeats_header(batch: &RowBatch, row: usize) -> bool {
    (1..batch.layout.width.min(8)).all(|column| {
        batch.layout.name(column).unwrap_or_default().as_bytes() == trim(batch.raw(row, column))
    }) && batch.layout.name(0).is_none_or(|name| trim(batch.raw(row, 0)).ends_with(name.as_bytes()))
}
