//! The first different values of a column, and how often each one occurs.

use super::Meaning;

/// A longer text is no category and no code.
const MAX_VALUE_BYTES: usize = 128;

/// The count of a value that is kept is exact. A common value nearly always comes early enough.
#[derive(Clone)]
pub(crate) struct ValueCounts {
    kept: foldhash::HashMap<Box<[u8]>, (u64, Meaning)>,
    room: usize,
    /// The cells whose value was not kept.
    pub others: u64,
}

impl ValueCounts {
    pub(super) fn new(room: usize) -> ValueCounts {
        ValueCounts { kept: foldhash::HashMap::default(), room, others: 0 }
    }

    #[inline]
    pub(super) fn add(&mut self, text: &[u8], meaning: impl FnOnce() -> Meaning) -> Meaning {
        self.add_times(text, 1, meaning)
    }

    #[inline]
    fn add_times(&mut self, text: &[u8], times: u64, meaning: impl FnOnce() -> Meaning) -> Meaning {
        if let Some((count, meaning)) = self.kept.get_mut(text) {
            *count += times;
            return *meaning;
        }
        let meaning = meaning();
        if self.kept.len() < self.room && text.len() <= MAX_VALUE_BYTES {
            self.kept.insert(text.into(), (times, meaning));
        } else {
            self.others += times;
        }
        meaning
    }

    /// A count stays exact only if `other` [is complete](Self::is_complete).
    pub(super) fn merge(&mut self, other: &ValueCounts) {
        for (text, count) in other.commonest() {
            self.add_times(text, count, || other.kept[text].1);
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
        self.kept.get(text).map_or(0, |&(count, _)| count)
    }

    /// The kept values with their counts. Equally common ones are in the order of their bytes.
    pub(crate) fn commonest(&self) -> Vec<(&[u8], u64)> {
        let mut values: Vec<(&[u8], u64)> =
            self.kept.iter().map(|(text, &(count, _))| (&**text, count)).collect();
        values.sort_unstable_by_key(|&(text, count)| (std::cmp::Reverse(count), text));
        values
    }

    pub(super) fn memory(&self) -> usize {
        let texts: usize = self.kept.keys().map(|text| text.len() + 16).sum();
        texts + self.kept.capacity() * size_of::<(Box<[u8]>, (u64, Meaning))>()
    }
}
