//! An order on untyped cells that look like amounts or dates, and yet are compared as text.

use super::types::wrong_type;
use crate::engine::{RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::plan::{BoundCheck, ColumnRef};
use crate::read::looks_like_a_value;
use crate::result::{Finding, Severity};
use crate::rules::Family;
use crate::value::{DateFormat, Kind, Value};

pub(super) const FAMILY: Family = Family { rules: &[&TEXT_ORDER], ..Family::WITHOUT_KEYS };

static TEXT_ORDER: About = About::new(
    "text-order",
    "Cells that look like amounts or dates are not put in order as text.",
    "Without a `type`, only plain numbers and ISO dates are ordered by value. As text, `15/03/2024` comes before `20/02/2024`, and `$10` before `$9`. A column gets this finding once, and `type = \"text\"` says that it is meant.",
    Example::new(
        "column.day.below = \"increasing\"",
        b"day\n2024-03-15\n2024-03-20\n",
        b"day\n15/03/2024\n20/02/2024\n",
    ),
);

/// A column that has had this many cells of plain text is a column of text.
const TEXTS_JUDGED: u16 = 1000;

/// Goes with each rule that puts these cells in order.
pub(super) struct TextOrder(pub ColumnRef);

impl Rule for TextOrder {
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(TextsSeen { target: self.0, by_column: Vec::new(), found: Vec::new() }))
    }
}

struct TextsSeen {
    target: ColumnRef,
    by_column: Vec<u16>,
    /// With its row and column. The whole order is in doubt, so no allowance for rows may cover it.
    found: Vec<(u64, usize, Finding)>,
}

impl Tracker for TextsSeen {
    fn check(&mut self, batch: &RowBatch, _: &Sequence, out: &mut Findings) {
        let columns = batch.columns(self.target);
        self.by_column.resize(columns.len(), 0);
        for (column, seen) in columns.zip(&mut self.by_column) {
            if *batch.parser(column).kind != Kind::Sortable {
                continue;
            }
            for (row, value) in batch.values(column).iter().enumerate() {
                if *seen == TEXTS_JUDGED {
                    break;
                } else if !matches!(value, Value::Text) {
                    continue;
                }
                *seen += 1;
                if looks_like_a_value(batch.cell(row, column).text()) {
                    *seen = TEXTS_JUDGED;
                    if out.claim_cell(batch.id(row, column), Severity::Warning) {
                        let finding = batch.locate(describe(batch, row, column), row, Some(column));
                        self.found.push((batch.row_number(row), column + 1, finding));
                    }
                }
            }
        }
    }

    fn finish(&mut self, _: &BoundCheck, _: bool, out: &mut Findings) {
        for (row, column, finding) in self.found.drain(..) {
            out.add(&TEXT_ORDER, row, column, || finding);
        }
    }
}

fn describe(batch: &RowBatch, row: usize, column: usize) -> Finding {
    let cell = batch.cell(row, column);
    let cause = wrong_type(&Kind::Number, cell, batch.layout)
        .or_else(|| wrong_type(&Kind::Moment(None, DateFormat::Iso), cell, batch.layout));
    let cause = cause.map(|cause| format!("; {cause}")).unwrap_or_default();
    let subject = batch.subject(cell, column);
    Finding::new(format!("{subject} looks like an amount or a date, but is put in order as text"))
        .with_hint(Some(format!("give the column a `type`{cause}")))
}
