//! What must not repeat.

use crate::engine::KeyColumns;
use crate::findings::{About, Example};
use crate::plan::{BoundCheck, ColumnRef};

pub(super) static UNIQUE: About = About::new(
    "unique",
    "A value, a key or a row appears only once.",
    "The finding is on the repeat, and names the first. Missing cells are left out, and so is a key that has one. Values are compared exactly, whatever the `tolerance`.",
    Example::new(
        "unique = [[\"plot\", \"year\"]]",
        b"plot,year\na,2023\na,2024\n",
        b"plot,year\na,2023\na,2023\n",
    ),
);

pub(crate) enum Unique {
    Key(Vec<ColumnRef>),
    Rows,
    InRow,
    InColumn,
    InGrid,
}

impl Unique {
    pub(super) fn columns(&self, table: &BoundCheck) -> Option<KeyColumns> {
        let columns = match self {
            Unique::Key(targets) => table.all_columns(targets)?,
            Unique::Rows => table.layout.data_columns().collect(),
            _ => return None,
        };
        // A key that pairs rows with their previous versions does so with its missing cells too.
        let pairing = table.check.comparison.as_ref().map(|comparison| &comparison.key);
        let allows_gaps = match self {
            Unique::Key(targets) => pairing == Some(targets),
            _ => true,
        };
        (!columns.is_empty()).then_some(KeyColumns { columns, allows_gaps })
    }
}
