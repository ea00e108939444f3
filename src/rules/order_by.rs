//! `order-by`: the order that `below` and `above` follow, and the rows that have no place in it.

use super::columns::fails_for_lack;
use super::sorted_rows::{Class, ClassCounts, key_columns};
use super::text_order::TextOrder;
use crate::document::Mistake;
use crate::engine::{Groups, RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::plan::BoundCheck;
use crate::read::Position;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::spill::{Disk, Log, decode};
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
        Some(Box::new(SortKeys::default()))
    }
}

/// Which class is the usual one is known only at the file's end, so all cells are kept.
#[derive(Default)]
struct SortKeys {
    /// For each of the key's columns.
    classes: Vec<ClassCounts>,
    /// Each with its place in the key, and its position.
    cells: Log,
}

impl Tracker for SortKeys {
    fn check(&mut self, batch: &RowBatch, _: &Sequence, out: &mut Findings) {
        // This also serves the check's other rules, whose verdicts wait for the order.
        (0..batch.len()).for_each(|row| out.await_row(batch.row_number(row)));
        if fails_for_lack(batch, &batch.check.order_by, out) {
            return;
        }
        let columns = key_columns(batch);
        self.classes.resize(columns.len(), ClassCounts::default());
        for (at, column) in columns.into_iter().enumerate() {
            self.classes[at].add(batch.values(column));
            for row in 0..batch.len() {
                self.cells.push(&(at, batch.position(row, column), batch.cell(row, column)));
            }
        }
    }

    fn finish(&mut self, table: &BoundCheck, _: bool, out: &mut Findings) {
        let usual = Vec::from_iter(self.classes.iter().map(ClassCounts::usual));
        let (columns, mut cells) = (key_columns(table), std::mem::take(&mut self.cells).read());
        while let Some(record) = cells.next() {
            let (at, position, cell): (usize, Position, Cell) = decode(record.note);
            if Class::of(cell.value) != Some(usual[at]) {
                out.add_awaited(&ORDER_BY, position.row, columns[at] + 1, || {
                    let finding = describe(table, cell, columns[at], usual[at]);
                    table.layout.locate(finding, position.line, Some((columns[at], cell.text())))
                });
            }
        }
    }

    fn memory(&self) -> usize {
        self.cells.memory()
    }

    fn spill(&mut self, _: &BoundCheck, _: Option<&Groups>, disk: &Disk) -> bool {
        self.cells.spill(disk);
        false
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
