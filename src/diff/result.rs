//! The differences between two versions, as data.

use serde::Serialize;

/// What happened to a table, a column or a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Change {
    /// Only the new version has it.
    Added,
    /// Only the old version has it.
    Removed,
    /// Both have it, and it differs.
    Edited,
}

/// Where the key that pairs the rows comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum KeyOrigin {
    /// From `--key`, or [`Checker::key`](crate::Checker::key).
    Given,
    /// From the table's rules or schema.
    Rules,
    /// From a look at the data.
    Found,
}

/// The differences in one table. See [`Checker::diff`](crate::Checker::diff) for an example.
#[derive(Clone, Debug, Default)]
pub struct TableDiff {
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
    pub(crate) old_rows: u64,
    pub(crate) new_rows: u64,
    pub(crate) key: Vec<usize>,
    pub(crate) key_origin: Option<KeyOrigin>,
    pub(crate) columns: Vec<ColumnDiff>,
    pub(crate) rows: Vec<RowDiff>,
    pub(crate) notes: Vec<String>,
    pub(crate) error: Option<String>,
}

impl TableDiff {
    /// The name of the old version. A table that was added has none.
    pub fn old_name(&self) -> Option<&str> {
        self.old.as_deref()
    }

    /// The name of the new version. A table that was deleted has none.
    pub fn new_name(&self) -> Option<&str> {
        self.new.as_deref()
    }

    /// `None` if nothing has changed, and if there is an [error](TableDiff::error).
    pub fn change(&self) -> Option<Change> {
        let is_reshaped = |column: &ColumnDiff| column.old_name != column.new_name;
        match (&self.old, &self.new) {
            _ if self.error.is_some() => None,
            (None, _) => Some(Change::Added),
            (_, None) => Some(Change::Removed),
            _ if self.rows.is_empty() && !self.columns.iter().any(is_reshaped) => None,
            _ => Some(Change::Edited),
        }
    }

    /// How many data rows the old version has.
    pub fn old_rows(&self) -> u64 {
        self.old_rows
    }

    /// How many data rows the new version has.
    pub fn new_rows(&self) -> u64 {
        self.new_rows
    }

    /// The names of the columns that pair the rows. With none, whole rows were compared.
    pub fn key(&self) -> impl Iterator<Item = &str> {
        self.key.iter().map(|&at| self.columns[at].name())
    }

    /// `None` if there is no key.
    pub fn key_origin(&self) -> Option<KeyOrigin> {
        self.key_origin
    }

    /// The columns of the new version, and then those that were removed.
    pub fn columns(&self) -> &[ColumnDiff] {
        &self.columns
    }

    /// The rows with this change, in the order of their file.
    pub fn rows(&self, change: Change) -> impl Iterator<Item = &RowDiff> + Clone {
        self.rows.iter().filter(move |row| row.change == change)
    }

    /// What limits the comparison, such as malformed rows or a key that repeats.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Why the versions could not be compared.
    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }
}

/// A column of either version. One with no name of its own is called by its position, as in `#3`.
#[derive(Clone, Debug)]
pub struct ColumnDiff {
    pub(crate) old_name: Option<String>,
    pub(crate) new_name: Option<String>,
    pub(crate) edited: u64,
}

impl ColumnDiff {
    /// Its latest name.
    pub fn name(&self) -> &str {
        self.new_name().or(self.old_name()).unwrap_or_default()
    }

    /// `None` if it was added.
    pub fn old_name(&self) -> Option<&str> {
        self.old_name.as_deref()
    }

    /// `None` if it was removed.
    pub fn new_name(&self) -> Option<&str> {
        self.new_name.as_deref()
    }

    /// How many of its cells were edited.
    pub fn edited(&self) -> u64 {
        self.edited
    }
}

/// A row that was added, removed or edited. Its columns count as in [`TableDiff::columns`].
#[derive(Clone, Debug)]
pub struct RowDiff {
    pub(crate) change: Change,
    pub(crate) line: u64,
    pub(crate) is_malformed: bool,
    /// All cells, one after another.
    text: String,
    ends: Vec<usize>,
    pub(crate) old_cells: Vec<(usize, Box<str>)>,
}

impl RowDiff {
    pub(crate) fn new<'a>(
        change: Change,
        line: u64,
        cells: impl Iterator<Item = &'a [u8]>,
    ) -> RowDiff {
        let mut text = String::new();
        let ends = Vec::from_iter(cells.map(|cell| {
            text += &crate::words::shorten(cell, usize::MAX);
            text.len()
        }));
        RowDiff { change, line, is_malformed: false, text, ends, old_cells: Vec::new() }
    }

    pub(crate) fn memory(&self) -> usize {
        size_of::<RowDiff>() + self.text.capacity() + size_of_val(&self.ends[..])
    }

    /// Its line in the new version, or in the old one if it was removed.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Whether it does not fit the table. Its cells are then as they stand in the file.
    pub fn is_malformed(&self) -> bool {
        self.is_malformed
    }

    /// The latest text in a column. It is empty if the row's version lacks that column.
    pub fn cell(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        &self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    /// Each [cell](RowDiff::cell).
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.cell(column))
    }

    /// The column, the old text and the new text of each cell that was edited.
    pub fn edits(&self) -> impl ExactSizeIterator<Item = (usize, &str, &str)> {
        self.old_cells.iter().map(|(column, old)| (*column, &**old, self.cell(*column)))
    }
}

/// The totals of a diff. See [`Checker::diff`](crate::Checker::diff) for an example.
#[derive(Clone, Debug, Default, Serialize)]
pub struct DiffSummary {
    tables: u64,
    changed: u64,
    errors: u64,
    added: u64,
    removed: u64,
    edited: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) since: Vec<String>,
}

impl DiffSummary {
    pub(crate) fn add(&mut self, table: &TableDiff) {
        self.tables += 1;
        self.changed += u64::from(table.change().is_some());
        self.errors += u64::from(table.error.is_some());
        self.added += table.rows(Change::Added).count() as u64;
        self.removed += table.rows(Change::Removed).count() as u64;
        self.edited += table.rows(Change::Edited).count() as u64;
    }

    /// All tables, changed or not.
    pub fn tables(&self) -> u64 {
        self.tables
    }

    /// The tables that were added or deleted, or whose rows or columns differ.
    pub fn changed(&self) -> u64 {
        self.changed
    }

    /// The commits or the folder that held the previous versions. Empty for a diff of two paths.
    pub fn since(&self) -> &[String] {
        &self.since
    }

    /// The tables that could not be compared.
    pub fn errors(&self) -> u64 {
        self.errors
    }

    /// The rows with this change, in all tables.
    pub fn rows(&self, change: Change) -> u64 {
        match change {
            Change::Added => self.added,
            Change::Removed => self.removed,
            Change::Edited => self.edited,
        }
    }
}
