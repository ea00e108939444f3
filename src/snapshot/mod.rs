//! What a check remembers of a table's previous version: a key or a digest of each row, and the old
//! values of only those columns that a rule compares.

mod copies;
mod index;
mod kept;

use std::collections::HashMap;

pub(crate) use copies::{Copies, RowChange};
pub(crate) use index::{Pair, RowIds, RowIndex};
pub(crate) use kept::{KeptCells, OldRows};

use crate::keys::ByteList;
use crate::value::Measure;

/// Reads the previous version again, for the cells of some rows. Their numbers ascend.
pub(crate) type Reread = Box<dyn Fn(&[u64]) -> Vec<Vec<String>> + Send + Sync>;

/// Rows that are equal in all compared columns share one *entry*. Columns count from 0, as they
/// stood in the previous version.
#[derive(Default)]
pub(crate) struct Snapshot {
    /// The version as a message names it.
    pub name: String,
    /// How to see all that has changed since.
    pub advice: Option<String>,
    pub width: usize,
    /// Empty if it had no header.
    pub names: Vec<String>,
    /// Where each of the check's named columns was.
    pub found: Vec<Option<usize>>,
    /// All data rows, whatever the check selects.
    pub rows: u64,
    pub malformed_rows: u64,
    pub key: Vec<usize>,
    /// A column of the key that it lacked, so that no row can be paired.
    pub absent_key: Option<String>,
    /// The columns that go into a row's digest.
    pub compared: Vec<usize>,
    pub index: RowIndex,
    /// Each entry whose first row does not follow that of the entry before, with its number.
    pub row_numbers: Vec<(usize, u64)>,
    /// By entry, how many of its rows the check selects.
    pub copies: Copies,
    /// By entry, a bit for each compared column that was not missing. Only for rows with a key.
    pub filled: ByteList,
    pub kept: KeptCells,
    /// By column, and by the key that asks for the statistic.
    pub measures: HashMap<(usize, &'static str), Measure>,
    pub reread: Option<Reread>,
}

impl Snapshot {
    /// Notes the number of a new entry's first row.
    #[inline]
    pub(crate) fn place_entry(&mut self, entry: usize, number: u64) {
        if self
            .row_numbers
            .last()
            .is_none_or(|&(first, row)| row + (entry - first) as u64 != number)
        {
            self.row_numbers.push((entry, number));
        }
    }

    pub(crate) fn row_number(&self, entry: usize) -> u64 {
        let run = self.row_numbers.partition_point(|&(first, _)| first <= entry) - 1;
        let (first, row) = self.row_numbers[run];
        row + (entry - first) as u64
    }

    pub(crate) fn selected_rows(&self) -> u64 {
        self.copies.total()
    }

    /// The compared columns in which `entry` had a value.
    pub(crate) fn filled_columns(&self, entry: usize) -> impl Iterator<Item = usize> {
        let bits = self.filled.get(entry);
        let columns = self.compared.iter().enumerate();
        columns.filter(|(at, _)| bits[at / 8] >> (at % 8) & 1 == 1).map(|(_, &column)| column)
    }

    /// The trimmed cells of some entries. This reads the whole version again, so ask only once.
    pub(crate) fn cells_of(
        &self,
        entries: impl IntoIterator<Item = usize>,
    ) -> HashMap<usize, Vec<String>> {
        let mut entries = Vec::from_iter(entries);
        entries.sort_unstable();
        entries.dedup();
        let numbers = Vec::from_iter(entries.iter().map(|&entry| self.row_number(entry)));
        match &self.reread {
            Some(reread) if !entries.is_empty() => {
                entries.into_iter().zip(reread(&numbers)).collect()
            }
            _ => HashMap::new(),
        }
    }

    pub(crate) fn memory(&self) -> usize {
        let by_entry = size_of_val(&self.row_numbers[..]) + self.copies.memory();
        self.index.memory() + by_entry + self.filled.memory() + self.kept.memory()
    }
}
