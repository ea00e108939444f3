//! `required`.

use crate::document::Mistake;
use crate::engine::{RowBatch, Rule};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::Value;

pub(super) const FAMILY: Family = Family {
    rules: &[&REQUIRED],
    keys: &[Key::new(Scope::Cells, "required", Key::SWITCH, "No cell is missing.")],
    read,
};

pub(super) static REQUIRED: About = About::new(
    "required",
    "The cell has a value.",
    "A cell is missing if it is one of the check's `missing` markers, which by default is only the empty cell. An empty cell fails even if the markers leave it out.",
    Example::new("column.size.required = true", b"name,size\noak,3\n", b"name,size\noak,\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    if section.is_on("required")? {
        section.check.add(Required(section.target));
    }
    Ok(())
}

pub(crate) struct Required(pub ColumnRef);

impl Rule for Required {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        for column in batch.columns(self.0) {
            let lacks_value = |row: usize| {
                let shown = batch.cell(row, column).shown();
                Finding::new(format!("{} needs a value, but has {shown}", batch.title(column)))
            };
            for row in batch.rows_with(column, |value| matches!(value, Value::Missing)) {
                batch.flag(out, &REQUIRED, row, column, |_| lacks_value(row));
            }
            // Markers that lack the empty cell make it a value, but not one that will do here.
            if batch.parser(column).parse(b"") != Value::Text {
                continue;
            }
            for (row, _) in batch.present(column).filter(|(_, cell)| cell.text().is_empty()) {
                batch.flag(out, &REQUIRED, row, column, |_| lacks_value(row));
            }
        }
    }
}
