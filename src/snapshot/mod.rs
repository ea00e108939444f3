//! What a check remembers of a table's previous version: a key or a digest of each row, and the old
//! values of only those columns that a rule compares.

mod copies;
mod index;
mod kept;
mod pair;
mod spilled;

use std::collections::HashMap;

pub(crate) use copies::{Copies, RowChange};
pub(crate) use index::RowIndex;
pub(crate) use kept::{KeptCells, OldRows};
pub(crate) use pair::{Pair, RowIds};
pub(crate) use spilled::{PairAnswers, PairQuestions};

use crate::spill::Disk;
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

    pub kept: KeptCells,
    /// By column, and by the key that asks for the statistic.
    pub measures: HashMap<(usize, &'static str), Measure>,
    pub reread: Option<Reread>,
}

impl Snapshot {
    /// Adds the rows of one block. `keep` writes a row's kept cells, and `number` gives its number.
    #[inline]
    pub(crate) fn add(
        &mut self,
        ids: &RowIds,
        keep: impl FnMut(usize, &mut Vec<u8>),
        number: impl Fn(usize) -> u64,
        is_selected: impl Fn(usize) -> bool,
    ) {
        let mut next = self.index.len();
        let entries = self.index.add(ids, keep, is_selected, &mut self.copies);
        for (row, entry) in entries.into_iter().enumerate() {
            if entry == next {
                self.place_entry(entry, number(row));
                next += 1;
            }
        }
    }

    pub(crate) fn spill(&mut self, disk: &Disk) {
        self.index.spill(&self.kept, disk);
    }

    /// Runs after the last row.
    pub(crate) fn finish(&mut self) {
        self.index.finish(&mut self.copies);
    }

    /// Notes the number of a new entry's first row.
    #[inline]
    fn place_entry(&mut self, entry: usize, number: u64) {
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

    /// Once it has spilled, the little that it keeps beside the index is not counted.
    pub(crate) fn memory(&self) -> usize {
        let by_entry = size_of_val(&self.row_numbers[..]) + self.copies.memory();
        self.index.memory() + if self.index.is_on_disk() { 0 } else { by_entry }
    }
}
