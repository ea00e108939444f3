//! `--audit`: cells that do not fit their column, found with no rules.
//!
//! Whether a cell fits is known only at the end of the file. So each [`Detector`](evidence::Detector) counts the cells
//! that it may have to report, keeps the places of the first few, and judges them last.

mod column;
mod dates;
mod day_shape;
mod errors;
mod evidence;
mod lost_zeros;
mod placeholders;
mod reporter;
mod respellings;
mod rounded;
mod strays;
mod turned_to_date;
mod twice_encoded;

use std::sync::{Arc, LazyLock};

use column::AuditedColumn;
use rayon::prelude::*;

use crate::engine::{Batches, CheckRules, Needs, Render, Sink, Table};
use crate::findings::{Findings, Verdicts};
use crate::plan::ColumnRef;
use crate::profile::ColumnProfile;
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
    /// Row labels are included, since gene names that turned into dates often stand there.
    columns: Vec<AuditedColumn>,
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
        // A file of one block is not worth sharing out.
        let columns_a_task = if block.rows.block.is_last { usize::MAX } else { 1 };
        let batch = &block.of(self.check);
        if self.columns.is_empty() {
            let profiles = ColumnProfile::for_table(batch.layout.width);
            self.columns = profiles.into_iter().map(AuditedColumn::new).collect();
        }
        let columns = self.columns.par_iter_mut().with_min_len(columns_a_task);
        columns.enumerate().for_each(|(at, column)| column.take(batch, at));
    }

    fn check_end(&mut self, table: &Table, out: &mut Findings) {
        let columns = self.columns.iter().enumerate();
        let claims = columns.map(|(at, column)| column.judge(table.layout.name(at).unwrap_or("")));
        reporter::report(&table.binding.check(self.check), claims, out);
    }

    fn finish(&mut self, table: &Table, _: &Verdicts, result: &mut FileResult) {
        let columns = self.columns.iter().enumerate();
        result.profile =
            columns.map(|(at, column)| column.summary(table.layout.name(at))).collect();
    }

    fn memory(&self) -> usize {
        // As measured on a very wide table. A narrow one keeps more, within a bound for all columns.
        const BYTES_A_COLUMN: usize = 4096;
        self.columns.len() * BYTES_A_COLUMN
    }
}
