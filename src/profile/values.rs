//! The first different values of a column, and how often each one occurs.

use crate::keys::KeyTable;
use crate::read::{Class, classify};
use crate::value::{Cell, Notation, count_characters, is_upper_case};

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

    #[inline]
    pub(super) fn add(&mut self, text: &[u8], notation: Notation) -> Meaning {
        self.add_times(text, 1, || Meaning::of(text, notation))
    }

    #[inline]
    fn add_times(&mut self, text: &[u8], times: u64, meaning: impl FnOnce() -> Meaning) -> Meaning {
        let has_room = self.kept.len() < self.room && text.len() <= MAX_VALUE_BYTES;
        let known = if has_room { self.texts.find_or_add(text) } else { self.texts.find(text) };
        if let Some(number) = known {
            self.kept[number].0 += times;
            return self.kept[number].1;
        }
        let meaning = meaning();
        if has_room {
            self.kept.push((times, meaning));
        } else {
            self.others += times;
        }
        meaning
    }

    /// A count stays exact only if `other` [is complete](Self::is_complete).
    pub(super) fn merge(&mut self, other: &ValueCounts) {
        for number in other.commonest_numbers() {
            let (count, meaning) = other.kept[number];
            self.add_times(other.texts.key(number), count, || meaning);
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

/// What a text is. It is worked out once for each value that is kept.
#[derive(Clone, Copy)]
pub(crate) struct Meaning {
    pub class: Class,
    /// 0 for any other class.
    pub number: f64,
    pub characters: u32,
    pub is_upper_case: bool,
}

impl Meaning {
    pub(super) const EMPTY: Meaning =
        Meaning { class: Class::Empty, number: 0.0, characters: 0, is_upper_case: false };

    fn of(text: &[u8], notation: Notation) -> Meaning {
        let characters = count_characters(text) as u32;
        let may_be_number = !text[0].is_ascii_alphabetic();
        if may_be_number && let Some(number) = Cell::untyped(text, notation).approximate() {
            return Meaning { class: Class::Number, number, characters, is_upper_case: false };
        }
        let class = match classify(text) {
            Class::Number => Class::Name,
            class => class,
        };
        Meaning { class, number: 0.0, characters, is_upper_case: is_upper_case(text) }
    }
}
