//! The hash table for all keys. A large one does not fit in the cache, so it takes keys in lists,
//! and fetches what the next keys need while it looks up one.

mod buckets;
mod list;
mod pages;
mod records;
mod texts;

use buckets::{AHEAD, Buckets, TOO_MUCH_MEMORY};
pub(crate) use list::{ByteList, KeyList};
use list::{are_equal, hash};
pub(crate) use records::{Record, RecordTable};
pub(crate) use texts::{TextList, TextTable};

/// Key numbers have 32 bits. A quarter of them is kept spare for what one block may add before the
/// memory limit is checked again.
const MOST_KEYS: usize = 3 << 30;

/// Numbers distinct keys from 0, in the order in which they come. A hash only leads to a key: the
/// bytes decide.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeyTable {
    buckets: Buckets,
    keys: ByteList,
}

impl KeyTable {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub(crate) fn find(&self, key: &[u8]) -> Option<usize> {
        self.find_hashed(key, hash(key))
    }

    /// The number that `key` already has. If it has none, it is given the next.
    #[inline]
    pub(crate) fn find_or_add(&mut self, key: &[u8]) -> Option<usize> {
        self.find_or_add_hashed(key, hash(key))
    }

    /// Passes `each` the place of each key in `list`, and what [`KeyTable::find`] says of it.
    #[inline]
    pub(crate) fn find_each(&self, list: &KeyList, mut each: impl FnMut(usize, Option<usize>)) {
        for (at, &hash) in list.hashes.iter().enumerate() {
            self.prefetch(&list.hashes[at..], true);
            each(at, self.find_hashed(list.get(at), hash));
        }
    }

    /// Passes `each` the place of each key in `list`, and what [`KeyTable::find_or_add`] says of it.
    #[inline]
    pub(crate) fn add_each(&mut self, list: &KeyList, mut each: impl FnMut(usize, Option<usize>)) {
        let mut last_hit = None;
        for (at, &hash) in list.hashes.iter().enumerate() {
            self.prefetch(&list.hashes[at..], last_hit.is_some_and(|hit| at < hit + AHEAD));
            let known = self.find_or_add_hashed(list.get(at), hash);
            last_hit = known.map_or(last_hit, |_| Some(at));
            each(at, known);
        }
    }

    /// Each step of a search needs what the step before has fetched, so each is for another key.
    #[inline(always)]
    fn prefetch(&self, hashes: &[u32], expects_hits: bool) {
        if self.buckets.fits_in_cache() {
            return;
        }
        self.buckets.prefetch(hashes.get(3 * AHEAD));
        if expects_hits {
            if let Some(number) = self.buckets.likely(hashes.get(2 * AHEAD)) {
                self.keys.prefetch_place(number);
            }
            if let Some(number) = self.buckets.likely(hashes.get(AHEAD)) {
                self.keys.prefetch(number);
            }
        }
    }

    #[inline(always)]
    fn find_hashed(&self, key: &[u8], hash: u32) -> Option<usize> {
        self.buckets.find(hash, |number| are_equal(self.keys.get(number), key)).ok()
    }

    #[inline(always)]
    fn find_or_add_hashed(&mut self, key: &[u8], hash: u32) -> Option<usize> {
        match self.buckets.find(hash, |number| are_equal(self.keys.get(number), key)) {
            Ok(number) => Some(number),
            Err(free) => {
                self.buckets.add(free, hash, self.len());
                self.keys.push(key);
                None
            }
        }
    }

    #[inline(always)]
    pub(crate) fn key(&self, number: usize) -> &[u8] {
        self.keys.get(number)
    }

    pub(crate) fn clear(&mut self) {
        self.buckets.clear();
        self.keys.clear();
    }

    /// In the order of their numbers.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|number| self.key(number))
    }

    /// Bytes in use.
    pub(crate) fn memory(&self) -> usize {
        if self.len() > MOST_KEYS {
            return TOO_MUCH_MEMORY;
        }
        self.keys.memory() + self.buckets.memory()
    }
}

/// A [`KeyTable`] with a value for each key.
#[derive(Debug)]
pub(crate) struct KeyMap<T> {
    table: KeyTable,
    values: Vec<T>,
}

impl<T> Default for KeyMap<T> {
    fn default() -> KeyMap<T> {
        KeyMap { table: KeyTable::default(), values: Vec::new() }
    }
}

impl<T> KeyMap<T> {
    #[inline]
    pub(crate) fn get(&self, key: &[u8]) -> Option<&T> {
        self.table.find(key).map(|number| &self.values[number])
    }

    /// The value that `key` already has. If it has none, it is given `value()`.
    #[inline]
    pub(crate) fn get_or_add(&mut self, key: &[u8], value: impl FnOnce() -> T) -> Option<&T> {
        let known = self.table.find_or_add(key);
        if known.is_none() {
            self.values.push(value());
        }
        known.map(|number| &self.values[number])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&[u8], &T)> {
        self.values.iter().enumerate().map(|(number, value)| (self.table.key(number), value))
    }

    pub(crate) fn clear(&mut self) {
        self.table.clear();
        self.values.clear();
    }

    pub(crate) fn memory(&self) -> usize {
        self.table.memory() + size_of_val(&self.values[..])
    }
}

#[cfg(test)]
mod tests;
