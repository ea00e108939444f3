//! Finds the old row that a new one stands for.

use super::copies::Copies;
use super::kept::KeptCells;
use super::pair::{Pair, RowIds};
use super::spilled::{Head, Spilled, Spilling};
use crate::error::OUT_OF_MEMORY;
use crate::keys::{KeyTable, Record, RecordTable};
use crate::spill::{ByKey, Disk};

/// Entries have 32 bits, of which a quarter is kept spare for the block that passes this.
const MOST_SPILLED_ROWS: usize = 3 << 30;

/// Numbers the entries, and holds their kept cells.
#[derive(Default)]
pub(crate) struct RowIndex {
    /// By digest if the rows have digests, and otherwise by key.
    entries: RecordTable,
    has_digests: bool,
    /// With digests, the keys and the first entry that has each.
    keys: KeyTable,
    entry_of_key: Vec<Record>,
    /// Whether a key came twice, and there were no digests to tell the two rows apart.
    pub needs_digests: bool,
    /// One of these takes the place of the tables, once they have outgrown memory.
    spilling: Option<Spilling>,
    pub spilled: Option<Spilled>,
}

impl RowIndex {
    /// Returns the entry of each row. A new one gets the next number, and what `keep` writes of its
    /// row. The rows that are selected go into `copies`.
    #[inline]
    pub(super) fn add(
        &mut self,
        ids: &RowIds,
        mut keep: impl FnMut(usize, &mut Vec<u8>),
        is_selected: impl Fn(usize) -> bool,
        copies: &mut Copies,
    ) -> Vec<usize> {
        let before = self.len();
        self.has_digests |= ids.digests.len() > 0;
        let list = ids.of_entries(self.has_digests);
        if let Some(Spilling { entries, keys, len }) = &mut self.spilling {
            let mut cells = Vec::new();
            for (row, id) in list.keys().enumerate() {
                cells.clear();
                keep(row, &mut cells);
                let head = Head { entry: (before + row) as u32, is_uncounted: is_selected(row) };
                entries.push_with(id, |note| head.write(&cells, note));
                if self.has_digests && ids.keys.len() > 0 {
                    keys.push_with(ids.keys.get(row), |note| head.write(&cells, note));
                }
            }
            *len += list.len();
            return Vec::from_iter(before..*len);
        }
        let records = self.entries.add(list, keep);
        if self.has_digests {
            self.keys.add_each(&ids.keys, |row, known| {
                if known.is_none() {
                    self.entry_of_key.push(records[row]);
                }
            });
        } else {
            self.needs_digests |= self.len() < before + records.len();
        }
        let entries = Vec::from_iter(records.iter().map(|record| record.number as usize));
        (0..entries.len()).filter(|&row| is_selected(row)).for_each(|row| copies.add(entries[row]));
        entries
    }

    pub(super) fn spill(&mut self, kept: &KeptCells, disk: &Disk) {
        if self.is_on_disk() {
            return;
        }
        let mut all = Spilling { entries: ByKey::on(disk), keys: ByKey::on(disk), len: self.len() };
        let write = |entry, bytes: &[u8], note: &mut Vec<u8>| {
            Head { entry, is_uncounted: false }.write(kept.row_in(bytes), note)
        };
        for (entry, id, bytes) in self.entries.iter() {
            all.entries.push_with(id, |note| write(entry, bytes, note));
        }
        for (key, &record) in self.keys.keys().zip(&self.entry_of_key) {
            all.keys.push_with(key, |note| write(record.number, self.entries.bytes(record), note));
        }
        let RowIndex { has_digests, needs_digests, .. } = *self;
        *self = RowIndex { has_digests, needs_digests, spilling: Some(all), ..RowIndex::default() };
    }

    /// Runs after the last row.
    pub(super) fn finish(&mut self, copies: &mut Copies) {
        self.spilled = self.spilling.take().map(|all| all.finish(self.has_digests, copies));
        self.needs_digests |=
            !self.has_digests && self.spilled.as_ref().is_some_and(|all| all.has_repeats);
    }

    pub(super) fn is_on_disk(&self) -> bool {
        self.spilling.is_some() || self.spilled.is_some()
    }

    /// The number of the next entry.
    pub(crate) fn len(&self) -> usize {
        self.spilling.as_ref().map_or(self.entries.len(), |all| all.len)
    }

    /// How many distinct keys the rows have.
    pub(crate) fn keys(&self) -> usize {
        let in_memory = if self.has_digests { self.keys.len() } else { self.len() };
        self.spilled.as_ref().map_or(in_memory, |all| all.distinct_keys)
    }

    pub(crate) fn has_digests(&self) -> bool {
        self.has_digests
    }

    /// Whether it is in memory, and two rows have the same entry exactly when they have the same key.
    pub(crate) fn is_one_entry_a_key(&self) -> bool {
        !self.is_on_disk() && self.keys() == self.len()
    }

    /// Passes `each` the rows that have an entry, with its kept cells and some bytes of no meaning
    /// after them. An equal row beats one that only has the same key.
    #[inline]
    pub(crate) fn find(&self, ids: &RowIds, mut each: impl FnMut(usize, Pair, &[u8])) {
        let with_same_key = |row| {
            let key = if self.keys.len() > 0 { self.keys.find(ids.keys.get(row)) } else { None };
            key.map(|key| self.entry_of_key[key])
        };
        self.entries.find_each(ids.of_entries(self.has_digests), |row, equal| {
            if let Some(record) = equal.or_else(|| with_same_key(row)) {
                let pair = Pair { entry: Some(record.number), is_edited: equal.is_none() };
                each(row, pair, self.entries.bytes(record));
            }
        });
    }

    pub(super) fn memory(&self) -> usize {
        if self.len() > MOST_SPILLED_ROWS {
            return OUT_OF_MEMORY;
        }
        self.entries.memory() + self.keys.memory() + size_of_val(&self.entry_of_key[..])
    }
}
