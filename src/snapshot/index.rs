//! Finds the old row that a new one stands for.

use crate::keys::{KeyList, KeyTable};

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
    is_edited: bool,
}

impl Pair {
    fn new(entry: Option<usize>, is_edited: bool) -> Pair {
        // A table of keys stops short of 32 bits.
        Pair { entry: entry.map(|entry| entry as u32), is_edited }
    }

    #[inline]
    pub(crate) fn entry(self) -> Option<usize> {
        self.entry.map(|entry| entry as usize)
    }
}

/// Numbers the entries: by digest if the rows have digests, and otherwise by key.
#[derive(Default)]
pub(crate) struct RowIndex {
    by_key: KeyTable,
    by_digest: KeyTable,
    /// With digests, the first entry that has each key.
    entry_of_key: Vec<u32>,
    /// Whether a key came twice, and there were no digests to tell the two rows apart.
    pub needs_digests: bool,
}

impl RowIndex {
    /// Returns the entry of each row. A new entry gets the next number.
    pub(crate) fn add(&mut self, ids: &RowIds) -> Vec<usize> {
        if ids.digests.len() == 0 {
            let before = self.by_key.len();
            let entries = number(&mut self.by_key, &ids.keys);
            self.needs_digests |= self.by_key.len() < before + entries.len();
            return entries;
        }
        let entries = number(&mut self.by_digest, &ids.digests);
        self.by_key.add_each(&ids.keys, |row, known| {
            if known.is_none() {
                self.entry_of_key.push(entries[row] as u32);
            }
        });
        entries
    }

    /// How many distinct keys the rows have.
    pub(crate) fn keys(&self) -> usize {
        self.by_key.len()
    }

    pub(crate) fn has_digests(&self) -> bool {
        self.by_digest.len() > 0
    }

    /// Whether two rows have the same entry exactly when they have the same key.
    pub(crate) fn is_one_entry_a_key(&self) -> bool {
        !self.has_digests() || self.by_digest.len() == self.by_key.len()
    }

    /// Passes `each` the rows that have an entry. An equal row beats one that only has the same key.
    pub(crate) fn find(&self, ids: &RowIds, mut each: impl FnMut(usize, Pair)) {
        if !self.has_digests() {
            return self
                .by_key
                .find_each(&ids.keys, |row, entry| each(row, Pair::new(entry, false)));
        }
        self.by_digest.find_each(&ids.digests, |row, equal| {
            if equal.is_some() {
                each(row, Pair::new(equal, false));
            } else if self.by_key.len() > 0
                && let Some(key) = self.by_key.find(ids.keys.get(row))
            {
                each(row, Pair::new(Some(self.entry_of_key[key] as usize), true));
            }
        });
    }

    pub(super) fn memory(&self) -> usize {
        self.by_key.memory() + self.by_digest.memory() + size_of_val(&self.entry_of_key[..])
    }
}

fn number(table: &mut KeyTable, list: &KeyList) -> Vec<usize> {
    let (mut numbers, mut unused) = (Vec::with_capacity(list.len()), table.len()..);
    table.add_each(list, |_, known| numbers.extend(known.or_else(|| unused.next())));
    numbers
}

pub(crate) enum RowChange {
    Same,
    Added,
    /// With the entry that it was.
    Edited(usize),
}

/// By entry, the old rows that no new row has stood for yet.
pub(crate) struct Unpaired(pub Vec<u32>);

impl Unpaired {
    /// Takes the new rows in order.
    #[inline]
    pub(crate) fn take(&mut self, pair: Pair) -> RowChange {
        let Some(entry) = pair.entry().filter(|&entry| self.0[entry] > 0) else {
            return RowChange::Added;
        };
        self.0[entry] -= 1;
        if pair.is_edited { RowChange::Edited(entry) } else { RowChange::Same }
    }

    /// After the last new row: the entry of each row that was removed.
    pub(crate) fn removed(&self) -> impl Iterator<Item = usize> {
        let entries = self.0.iter().enumerate();
        entries.flat_map(|(entry, &left)| std::iter::repeat_n(entry, left as usize))
    }
}
