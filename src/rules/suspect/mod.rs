//! `--audit`: cells that do not fit their column, found with no rules.
//!
//! Whether a cell fits is known only at the end of the file. So each [`Suspicion`] counts the cells
//! that it may have to report, keeps the places of the first few, and judges them last.

mod column;
mod dates;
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

use column::AuditedColumn;
use evidence::{Charge, Observed};
use rayon::prelude::*;
use reporter::Reporter;

use crate::engine::{
    About, BoundCheck, Check, ColumnRef, Example, Family, Findings, RowBatch, Rule, Sequence,
    Tracker,
};
use crate::profile::ColumnProfile;
use crate::result::ColumnSummary;

pub(super) const FAMILY: Family = Family { rules: &[&SUSPECT], ..Family::WITHOUT_KEYS };

static SUSPECT: About = About::new(
    "suspect",
    "Under `--audit`, every cell fits its column.",
    "This marks a word, a spreadsheet error or a placeholder among numbers, a second date format, a rare respelling of a category, text that was encoded twice, and a code that a spreadsheet has changed.",
    Example::new("", b"item,share\nrent,0.4\nfood,0.2\n", b"item,share\nrent,0.4\nfood,#DIV/0!\n")
        .audited(),
)
.warning();

/// One kind of doubt about the cells of one column, in memory that does not grow with the rows.
trait Suspicion {
    /// Takes each cell that is not empty, after `profile` has.
    fn see(&mut self, cell: &Observed, profile: &ColumnProfile);

    /// Runs after the last row. `name` is the column's, or empty.
    fn judge(&self, name: &str, profile: &ColumnProfile) -> Vec<Charge>;
}

/// The check that `--audit` adds to every plan.
pub(crate) fn audit() -> Check {
    let mut check = Check { is_audit: true, ..Check::default() };
    // So that it borrows the types and the missing markers that other checks give a column.
    check.typing(ColumnRef::Cells);
    check.add(Audit);
    check
}

struct Audit;

impl Rule for Audit {
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::<Auditor>::default())
    }
}

#[derive(Default)]
struct Auditor {
    /// Row labels are included, since gene names that turned into dates often stand there.
    columns: Vec<AuditedColumn>,
}

impl Tracker for Auditor {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, _: &mut Findings) {
        if self.columns.is_empty() {
            let profiles = ColumnProfile::for_table(batch.layout.width);
            self.columns = profiles.into_iter().map(AuditedColumn::new).collect();
        }
        // A file of one block is not worth sharing out.
        let columns_a_task = if sequence.is_last { usize::MAX } else { 1 };
        let columns = self.columns.par_iter_mut().with_min_len(columns_a_task);
        columns.enumerate().for_each(|(at, column)| column.take(batch, at));
    }

    fn finish(&mut self, table: &BoundCheck, _: bool, out: &mut Findings) {
        let mut reporter = Reporter::new(table);
        for (at, column) in self.columns.iter().enumerate() {
            let charges = column.judge(table.layout.name(at).unwrap_or_default());
            reporter.report(&charges, at, out);
        }
    }

    fn profile(&self, table: &BoundCheck) -> Vec<ColumnSummary> {
        let columns = self.columns.iter().enumerate();
        columns.map(|(at, column)| column.summary(table.layout.name(at))).collect()
    }

    fn memory(&self) -> usize {
        // As measured on a very wide table. A narrow one keeps more, within a bound for all columns.
        const BYTES_A_COLUMN: usize = 4096;
        self.columns.len() * BYTES_A_COLUMN
    }
}
