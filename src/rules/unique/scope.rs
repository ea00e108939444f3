//! What must not repeat.

use crate::engine::KeyColumns;
use crate::findings::{About, Example};
use crate::plan::{BoundCheck, ColumnRef, Previous};

pub(crate) static UNIQUE: About = About::new(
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
    /// A key of which an empty cell is a part like any other, unless all of its cells are empty.
    Entries(Vec<ColumnRef>),
    Rows,
    InRow,
    InColumn,
    InGrid,
}

impl Unique {
    /// Whether it is the key of `change`, of which a missing cell is a part like any other.
    pub(super) fn pairs_rows(&self, table: &BoundCheck) -> bool {
        matches!((self, &table.check.comparison), (Unique::Key(key), Some(comparison)) if *key == comparison.key)
    }

    /// The previous version, if the pairing of rows has looked up their keys already.
    pub(super) fn looked_up_in<'a>(&self, table: &BoundCheck<'a>) -> Option<&'a Previous> {
        table.previous().filter(|old| self.pairs_rows(table) && old.index.is_one_entry_a_key())
    }

    pub(super) fn columns(&self, table: &BoundCheck) -> Option<KeyColumns> {
        let columns = match self {
            Unique::Key(targets) => table.all_columns(targets)?,
            Unique::Entries(targets) => targets.iter().flat_map(|&at| table.columns(at)).collect(),
            Unique::Rows => table.layout.data_columns().collect(),
            _ => return None,
        };
        let joins_missing = self.pairs_rows(table);
        let allows_gaps = matches!(self, Unique::Rows | Unique::Entries(_)) || joins_missing;
        (!columns.is_empty()).then_some(KeyColumns { columns, allows_gaps, joins_missing })
    }
}
