//! Cells as hash keys: two cells make the same key exactly when they are equal.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{Cell, Moment, Small, Value};

impl Cell<'_> {
    /// Appends this cell's key. No key is the start of another, so keys can be joined.
    #[inline(always)]
    pub(crate) fn write_key(self, key: &mut Vec<u8>) {
        let mut fixed = |tag: u8, high: i64, low: u32| {
            let mut bytes = [tag; 13];
            bytes[1..9].copy_from_slice(&high.to_le_bytes());
            bytes[9..].copy_from_slice(&low.to_le_bytes());
            key.extend_from_slice(&bytes);
        };
        // Tags and the end mark are bytes that UTF-8 never uses.
        match self.value {
            Value::Number(number) => {
                let Small { mantissa, exponent } = number.canonical();
                fixed(0xF5, mantissa, exponent as u32);
            }
            Value::Date(Moment { seconds, nanos }, _) => fixed(0xF6, seconds, nanos),
            Value::Time(Moment { seconds, nanos }) => fixed(0xF7, seconds, nanos),
            Value::Boolean(value) => fixed(0xF8, value.into(), 0),
            Value::NotFinite(side) => fixed(0xF9, side.map_or(0, |side| side as i64), 0),
            Value::Long { .. } => {
                let long = self.long().unwrap_or_default();
                key.extend([0xFA, long.negative.into(), long.magnitude.negative.into()]);
                key.extend([long.digits, long.magnitude.digits].join(&b'e'));
                key.push(0xFF);
            }
            Value::Text | Value::Verbatim | Value::Missing | Value::Invalid => {
                key.extend_from_slice(&self.normal_text());
                key.push(0xFF);
            }
        }
    }
}

/// A map from keys to `T` that keeps all keys in one allocation, and knows its size.
#[derive(Debug)]
pub(crate) struct KeyMap<T> {
    index: HashTable<usize>,
    /// Where each key ends in `keys`, and its value, in the order of insertion.
    entries: Vec<(usize, T)>,
    keys: Vec<u8>,
    hasher: RandomState,
}

impl<T> Default for KeyMap<T> {
    fn default() -> KeyMap<T> {
        KeyMap {
            index: HashTable::new(),
            entries: Vec::new(),
            keys: Vec::new(),
            hasher: RandomState::default(),
        }
    }
}

impl<T> KeyMap<T> {
    #[inline]
    pub(crate) fn get(&self, key: &[u8]) -> Option<&T> {
        let found = self
            .index
            .find(self.hasher.hash_one(key), |&at| key_at(&self.keys, &self.entries, at) == key);
        found.map(|&at| &self.entries[at].1)
    }

    /// The value that `key` already has. If it has none, it is given `value()`.
    #[inline]
    pub(crate) fn get_or_add(&mut self, key: &[u8], value: impl FnOnce() -> T) -> Option<&T> {
        let KeyMap { index, entries, keys, hasher } = self;
        let hash = hasher.hash_one(key);
        if let Some(&at) = index.find(hash, |&at| key_at(keys, entries, at) == key) {
            return Some(&entries[at].1);
        }
        keys.extend_from_slice(key);
        entries.push((keys.len(), value()));
        index.insert_unique(hash, entries.len() - 1, |&at| {
            hasher.hash_one(key_at(keys, entries, at))
        });
        None
    }

    pub(crate) fn clear(&mut self) {
        self.index.clear();
        self.entries.clear();
        self.keys.clear();
    }

    /// Bytes in use, with the index counted as it is while it grows.
    pub(crate) fn memory(&self) -> usize {
        self.keys.len() + self.entries.len() * (size_of::<(usize, T)>() + 3 * size_of::<usize>())
    }
}

#[inline]
fn key_at<'a, T>(keys: &'a [u8], entries: &[(usize, T)], at: usize) -> &'a [u8] {
    &keys[at.checked_sub(1).map_or(0, |before| entries[before].0)..entries[at].0]
}
