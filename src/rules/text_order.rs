//! An order on untyped cells that look like amounts or dates, and yet are compared as text.

use crate::engine::{
    About, ColumnRef, Example, Family, Findings, RowBatch, Rule, Sequence, Tracker, hints,
};
use crate::read::looks_like_a_value;
use crate::result::{Finding, Severity};
use crate::value::{DateFormat, Kind, Value};

pub(super) const FAMILY: Family = Family { rules: &[&TEXT_ORDER], ..Family::WITHOUT_KEYS };

static TEXT_ORDER: About = About::new(
    "text-order",
    "Cells that look like amounts or dates are not put in order as text.",
    "Without a `type`, only plain numbers and ISO dates are ordered by value. As text, `15/03/2024` comes before `20/02/2024`, and `$10` before `$9`. A column gets this warning once, and `type = \"text\"` says that it is meant.",
    Example::new("column.day.below = \"increasing\"", b"day\n2024-03-15\n2024-03-20\n", b"day\n15/03/2024\n20/02/2024\n"),
).warning();

/// A column that has had this many cells of plain text is a column of text.
const TEXTS_JUDGED: u16 = 1000;

/// Goes with each rule that puts these cells in order.
pub(super) struct TextOrder(pub ColumnRef);

impl Rule for TextOrder {
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(TextsSeen { target: self.0, by_column: Vec::new() }))
    }
}

struct TextsSeen {
    target: ColumnRef,
    by_column: Vec<u16>,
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
                    flag(batch, row, column, out);
                }
            }
        }
    }
}

fn flag(batch: &RowBatch, row: usize, column: usize, out: &mut Findings) {
    if !out.claim_cell(batch.id(row, column), Severity::Warning) {
        return;
    }
    batch.warn(out, &TEXT_ORDER, row, column, |subject| {
        let text = batch.cell(row, column);
        let cause = hints::wrong_type(&Kind::Number, text, batch.layout).or_else(|| {
            hints::wrong_type(&Kind::Moment(None, DateFormat::Iso), text, batch.layout)
        });
        let hint = format!(
            "give the column a `type`{}",
            cause.map(|cause| format!("; {cause}")).unwrap_or_default()
        );
        Finding::new(format!(
            "{subject} looks like an amount or a date, but is put in order as text"
        ))
        .with_hint(Some(hint))
    });
}
