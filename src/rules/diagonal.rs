//! `diagonal`.

use super::shape;
use crate::document::Mistake;
use crate::engine::{RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::result::Finding;
use crate::rules::choices::Literal;
use crate::rules::{Family, Key, Scope, Section};

pub(super) const FAMILY: Family = Family {
    rules: &[&DIAGONAL],
    keys: &[Key::new(
        Scope::Grid,
        "diagonal",
        r#"{"type": ["number", "string", "boolean"]}"#,
        "The value of each cell on the diagonal; `\"\"` for none.",
    )],
    read,
};

static DIAGONAL: About = About::new(
    "diagonal",
    "Each cell on the diagonal has the stated value.",
    "The diagonal runs from the first data cell down and to the right. A missing cell on it is skipped.",
    Example::new("grid.diagonal = 1", b"1,0.3\n0.3,1\n", b"1,0.3\n0.3,0.9\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("diagonal") else { return Ok(()) };
    shape::require_square(section);
    let wanted = section.literal(node)?;
    section.check.typing(ColumnRef::Cells);
    section.check.add(Diagonal(wanted));
    Ok(())
}

struct Diagonal(Literal);

impl Rule for Diagonal {
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(self))
    }
}

impl Tracker for &Diagonal {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        for row in 0..batch.len() {
            let Some(column) = batch.layout.data_columns().nth(sequence.index(batch, row) as usize)
            else {
                return;
            };
            let cell = batch.cell(row, column);
            let wanted = self.0.as_kind(batch.parser(column).kind);
            if cell.value.is_present()
                && cell.text() != wanted.text()
                && !cell.equals(wanted, batch.tolerance())
            {
                batch.flag(out, &DIAGONAL, row, column, |subject| {
                    let shown = wanted.shown();
                    Finding::new(format!("{subject} is on the diagonal, and should be {shown}"))
                        .with_facts([wanted.text()])
                });
            }
        }
    }
}
