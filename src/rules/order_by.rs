//! `order-by`: the order that `below` and `above` follow, and the rows that have no place in it.

use super::sorted_rows::{Class, SortedRows, key_columns, placed};
use super::text_order::TextOrder;
use crate::document::Mistake;
use crate::engine::{RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::plan::BoundCheck;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Cell, Kind, Value};

pub(super) const FAMILY: Family = Family {
    rules: &[&ORDER_BY],
    keys: &[Key::new(
        Scope::Check,
        "order-by",
        Key::TEXTS,
        "`below` and `above` then follow the rising order of these columns within each group, whatever the file's order is.",
    )],
    read,
};

static ORDER_BY: About = About::new(
    "order-by",
    "Each row has a place in the order of `order-by`.",
    "A row cannot be sorted if its cell in one of these columns is missing, is not of the column's type, or is of another kind than most, such as a word among numbers. `below` and `above` leave such a row out. It gets this finding, so that it does not escape them unnoticed.",
    Example::new(
        "order-by = [\"stop\"]\ncolumn.km.below = \"increasing\"",
        b"stop,km\n2,7\n1,0\n",
        b"stop,km\n2,7\n,9\n1,0\n",
    ),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(names) = section.get("order-by") else { return Ok(()) };
    for name in names.one_or_more()? {
        let column = section.column(name)?;
        section.check.typing(column).needed.get_or_insert(Kind::Sortable);
        section.check.order_by.push(column);
        section.check.add(TextOrder(column));
    }
    section.check.add(OrderBy);
    Ok(())
}

struct OrderBy;

impl Rule for OrderBy {
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(SortKeys(SortedRows::default())))
    }
}

struct SortKeys(SortedRows);

impl Tracker for SortKeys {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        // This also serves the check's other rules, whose verdicts wait for the order.
        (0..batch.len()).for_each(|row| out.await_row(batch.row_number(row)));
        self.0.add(batch, sequence, 0, |row, column| placed(batch, row, column), out);
    }

    fn finish(&mut self, table: &BoundCheck, _: bool, out: &mut Findings) {
        for (key, column) in self.0.keys.iter().zip(key_columns(table)) {
            let usual = key.class();
            for (row, &number) in self.0.numbers.iter().enumerate() {
                let cell = key.cell(row);
                if Class::of(cell.value) != Some(usual) {
                    out.add_awaited(&ORDER_BY, number, column + 1, || {
                        let finding = describe(table, cell, column, usual);
                        table.layout.locate(finding, key.lines[row], Some((column, cell.text())))
                    });
                }
            }
        }
    }

    fn memory(&self) -> usize {
        self.0.memory()
    }
}

fn describe(table: &BoundCheck, cell: Cell, column: usize, usual: Class) -> Finding {
    let subject = table.subject(cell, column);
    let cause = match (cell.value, usual) {
        (Value::Missing, _) => format!("{} has no value", table.title(column)),
        (Value::Invalid, _) => format!("{subject} is not {}", table.parser(column).kind.describe()),
        (Value::NotFinite(_), _) | (_, Class::Other) => format!("{subject} has no order"),
        (_, Class::Number) => format!("{subject} stands among numbers"),
        (_, Class::Date) => format!("{subject} stands among dates"),
        (_, Class::Text) => format!("{subject} stands among text"),
    };
    let hint = "to sort the whole column as text, give it type = \"text\"";
    Finding::new(format!("{cause}, so the row has no place in `order-by`"))
        .with_hint((cell.value.is_present() && usual == Class::Text).then_some(hint))
}
