//! Finds the old row that a new one stands for.

use crate::keys::{KeyList, KeyTable, Record, RecordTable};

/// What tells the rows of one block apart. A list that is not needed is empty.
#[derive(Default)]
pub(crate) struct RowIds {
    pub keys: KeyList,
    pub digests: KeyList,
}

/// A new row's entry in a snapshot, if it has one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pair {
    entry: Option<u32>,
    /// Only known if the rows have digests.
    pub(super) is_edited: bool,
}

impl Pair {
    #[inline]
    pub(crate) fn entry(self) -> Option<usize> {
        self.entry.map(|entry| entry as usize)
    }
}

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
}

impl RowIndex {
    /// Returns the entry of each row. A new one gets the next number, and what `keep` writes of its row.
    #[inline]
    pub(crate) fn add(
        &mut self,
        ids: &RowIds,
        keep: impl FnMut(usize, &mut Vec<u8>),
    ) -> Vec<Record> {
        let before = self.len();
        self.has_digests |= ids.digests.len() > 0;
        let records = self.entries.add(self.list(ids), keep);
        if self.has_digests {
            self.keys.add_each(&ids.keys, |row, known| {
                if known.is_none() {
                    self.entry_of_key.push(records[row]);
                }
            });
        } else {
            self.needs_digests |= self.len() < before + records.len();
        }
        records
    }

    fn list<'a>(&self, ids: &'a RowIds) -> &'a KeyList {
        if self.has_digests { &ids.digests } else { &ids.keys }
    }

    /// How many entries there are.
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// How many distinct keys the rows have.
    pub(crate) fn keys(&self) -> usize {
        if self.has_digests { self.keys.len() } else { self.len() }
    }

    pub(crate) fn has_digests(&self) -> bool {
        self.has_digests
    }

    /// Whether two rows have the same entry exactly when they have the same key.
    pub(crate) fn is_one_entry_a_key(&self) -> bool {
        self.keys() == self.len()
    }

    /// Passes `each` the rows that have an entry, with its kept cells and some bytes of no meaning
    /// after them. An equal row beats one that only has the same key.
    #[inline]
    pub(crate) fn find(&self, ids: &RowIds, mut each: impl FnMut(usize, Pair, &[u8])) {
        let with_same_key = |row| {
            let key = if self.keys.len() > 0 { self.keys.find(ids.keys.get(row)) } else { None };
            key.map(|key| self.entry_of_key[key])
        };
        self.entries.find_each(self.list(ids), |row, equal| {
            if let Some(record) = equal.or_else(|| with_same_key(row)) {
                let pair = Pair { entry: Some(record.number), is_edited: equal.is_none() };
                each(row, pair, self.entries.bytes(record));
            }
        });
    }

    pub(super) fn memory(&self) -> usize {
        self.entries.memory() + self.keys.memory() + size_of_val(&self.entry_of_key[..])
    }
}
