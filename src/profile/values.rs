//! The first different values of a column, and how often each one occurs.

use super::{Dictionary, Meaning};
use crate::keys::KeyTable;

/// A longer text is no category and no code.
const MAX_VALUE_BYTES: usize = 128;

/// The count of a value that is kept is exact.
pub(crate) struct ValueCounts {
    texts: KeyTable,
    /// By the numbers of `texts`.
    kept: Vec<(u64, Meaning)>,
    pub(super) room: usize,
    /// The cells whose value was not kept.
    pub others: u64,
}

impl ValueCounts {
    pub(super) fn new(room: usize) -> ValueCounts {
        ValueCounts { texts: KeyTable::default(), kept: Vec::new(), room, others: 0 }
    }

    /// Returns whether the value is kept.
    pub(super) fn add(&mut self, text: &[u8], times: u64, meaning: Meaning) -> bool {
        let has_room = self.kept.len() < self.room && text.len() <= MAX_VALUE_BYTES;
        let known = if has_room { self.texts.find_or_add(text) } else { self.texts.find(text) };
        match known {
            Some(number) => self.kept[number].0 += times,
            None if has_room => self.kept.push((times, meaning)),
            None => self.others += times,
        }
        has_room || known.is_some()
    }

    /// Returns by id whether each value is kept.
    pub(super) fn add_all(&mut self, column: &Dictionary) -> Vec<bool> {
        let mut are_kept = vec![false; column.values().len()];
        // Once there is no room, it is quicker to look for the few that are kept among the many.
        let may_turn = are_kept.len() > 2 * self.room && !column.has_outer_spaces();
        let (mut values, mut rest) = (column.values(), column.filled());
        while !(may_turn && self.kept.len() == self.room)
            && let Some(value) = values.next()
        {
            let id = value.id as usize;
            are_kept[id] = self.add(value.text, value.count, column.meanings[id]);
            rest -= value.count;
        }
        for (text, (count, _)) in self.texts.keys().zip(&mut self.kept).take_while(|_| may_turn) {
            if let Some(value) = column.find(text).filter(|value| !are_kept[value.id as usize]) {
                are_kept[value.id as usize] = true;
                *count += value.count;
                rest -= value.count;
            }
        }
        self.others += rest;
        are_kept
    }

    /// A count stays exact only if `other` [is complete](Self::is_complete).
    pub(super) fn merge(&mut self, other: &ValueCounts) {
        for number in other.commonest_numbers() {
            let (count, meaning) = other.kept[number];
            self.add(other.texts.key(number), count, meaning);
        }
        self.others += other.others;
    }

    /// Whether every value of the column is kept.
    pub(crate) fn is_complete(&self) -> bool {
        self.others == 0
    }

    /// The number of values that are kept.
    pub(crate) fn len(&self) -> usize {
        self.kept.len()
    }

    pub(crate) fn count(&self, text: &[u8]) -> u64 {
        self.texts.find(text).map_or(0, |number| self.kept[number].0)
    }

    /// The kept values with their counts. Equally common ones are in the order of their bytes.
    pub(crate) fn commonest(&self) -> Vec<(&[u8], u64)> {
        let numbers = self.commonest_numbers().into_iter();
        numbers.map(|number| (self.texts.key(number), self.kept[number].0)).collect()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&[u8], u64, Meaning)> {
        let kept = self.kept.iter().enumerate();
        kept.map(|(number, &(count, meaning))| (self.texts.key(number), count, meaning))
    }

    fn commonest_numbers(&self) -> Vec<usize> {
        let mut numbers = Vec::from_iter(0..self.len());
        numbers
            .sort_unstable_by_key(|&at| (std::cmp::Reverse(self.kept[at].0), self.texts.key(at)));
        numbers
    }

    pub(super) fn memory(&self) -> usize {
        self.texts.memory() + self.kept.capacity() * size_of::<(u64, Meaning)>()
    }
}
