//! Numbers the keys that pair rows with a previous version. Most have been looked up in its table
//! already, so only the new ones need a table of their own.

use crate::engine::RowBatch;
use crate::keys::{KeyList, KeyMap};
use crate::snapshot::Snapshot;

#[derive(Default)]
pub(super) struct PairedKeys {
    /// By entry, one more than the number of its key, or 0 if no row has had it yet.
    old: Vec<u32>,
    new: KeyMap<u32>,
    count: u32,
}

impl PairedKeys {
    /// Like [`KeyTable::add_each`](crate::keys::KeyTable::add_each), for a `list` with the key of each row.
    pub(super) fn add_each(
        &mut self,
        batch: &RowBatch,
        list: &KeyList,
        old: &Snapshot,
        mut each: impl FnMut(usize, Option<usize>),
    ) {
        self.old.resize(old.copies.len(), 0);
        for row in 0..batch.len() {
            let known = match batch.pair(row).entry() {
                Some(entry) if self.old[entry] > 0 => Some(self.old[entry] - 1),
                Some(entry) => {
                    self.old[entry] = self.count + 1;
                    None
                }
                None => self.new.get_or_add(list.get(row), || self.count).copied(),
            };
            self.count += u32::from(known.is_none());
            each(row, known.map(|number| number as usize));
        }
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&self.old[..]) + self.new.memory()
    }
}
