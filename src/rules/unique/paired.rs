//! Numbers the keys that pair rows with a previous version. Most have been looked up in its table
//! already, so only the new ones need a table of their own.

use fixedbitset::FixedBitSet;

use crate::engine::{KeyColumns, RowBatch};
use crate::keys::{KeyList, KeyMap};
use crate::snapshot::Snapshot;

/// In place of the entry of a key that is new.
const NO_ENTRY: u32 = u32::MAX;

/// No key of cells starts with this byte.
const ENTRY_MARK: u8 = 0xFE;

fn key_of_entry(entry: u32) -> [u8; 5] {
    let [a, b, c, d] = entry.to_le_bytes();
    [ENTRY_MARK, a, b, c, d]
}

/// The key of each row, or its entry in place of that.
pub(super) fn spilled_keys(batch: &RowBatch, columns: &KeyColumns) -> KeyList {
    let mut list = KeyList::default();
    list.fill(|keys| {
        for row in 0..batch.len() {
            match batch.pair(row).entry() {
                Some(entry) => keys.push(&key_of_entry(entry as u32)),
                None => keys.push_with(|key| columns.write(batch, row, key)),
            }
        }
    });
    list
}

#[derive(Default)]
pub(super) struct PairedKeys {
    /// By entry, whether a row has had it.
    seen: FixedBitSet,
    /// By the number of a key.
    entries: Vec<u32>,
    /// The other way round, for the first `numbered` keys. Only a repeat needs it.
    numbers: Vec<u32>,
    numbered: usize,
    new: KeyMap<usize>,
}

impl PairedKeys {
    /// Adds the key in `columns` of each row. Returns the rows whose key came before, with its number.
    pub(super) fn repeats(
        &mut self,
        batch: &RowBatch,
        columns: &KeyColumns,
        old: &Snapshot,
    ) -> Vec<(usize, usize)> {
        self.seen.grow(old.index.len());
        let (mut repeats, mut key) = (Vec::new(), Vec::new());
        for row in 0..batch.len() {
            let entry = batch.pair(row).entry();
            let known = match entry {
                Some(entry) => self.seen.put(entry).then(|| self.number(entry)),
                None => {
                    key.clear();
                    columns.write(batch, row, &mut key);
                    self.new.get_or_add(&key, || self.entries.len()).copied()
                }
            };
            match known {
                Some(number) => repeats.push((row, number)),
                None => self.entries.push(entry.map_or(NO_ENTRY, |entry| entry as u32)),
            }
        }
        repeats
    }

    #[cold]
    fn number(&mut self, entry: usize) -> usize {
        self.numbers.resize(self.seen.len(), 0);
        for (number, &entry) in self.entries.iter().enumerate().skip(self.numbered) {
            if entry != NO_ENTRY {
                self.numbers[entry as usize] = number as u32;
            }
        }
        self.numbered = self.entries.len();
        self.numbers[entry] as usize
    }

    /// Passes `each` all keys as [`spilled_keys`] writes them, each with its number.
    pub(super) fn for_each(&self, mut each: impl FnMut(&[u8], usize)) {
        let known = self.entries.iter().enumerate().filter(|(_, entry)| **entry != NO_ENTRY);
        known.for_each(|(number, &entry)| each(&key_of_entry(entry), number));
        self.new.iter().for_each(|(key, &number)| each(key, number));
    }

    pub(super) fn memory(&self) -> usize {
        let numbers = size_of_val(&self.entries[..]) + size_of_val(&self.numbers[..]);
        self.seen.len() / 8 + numbers + self.new.memory()
    }
}
