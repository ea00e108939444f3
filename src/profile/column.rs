//! The counts of one column's cells, by what they hold.

use super::bins::Bins;
use super::frequent::FrequentValues;
use super::long_integers::{LONG, LongIntegers};
use super::{Dictionary, Meaning, NumberProfile, ValueCounts};
use crate::read::Class;
use crate::value::{Notation, trim};

/// What one column may keep of its values, and of its numbers.
const MAX_KEPT: usize = 1024;
const MIN_KEPT: usize = 4;
/// What all columns of a table may keep together.
const KEPT_A_TABLE: usize = 1 << 17;
/// Enough for several in each step of a histogram, even when half of them are unused.
const MIN_BINS: usize = 64;

pub(crate) struct ColumnProfile {
    pub cells: u64,
    pub empty: u64,
    /// Cells such as `NA` and `#DIV/0!`.
    pub markers: u64,
    /// Cells that look like a date or a time, in any format.
    pub dates: u64,
    /// The numbers that are in the file's own notation.
    pub numbers: NumberProfile,
    /// Cells that are [in capitals](crate::value::is_upper_case).
    pub upper_case: u64,
    /// The characters of all cells.
    pub characters: u64,
    /// Of the cells that are not empty.
    pub values: ValueCounts,
    /// Of the values that `values` had no room for, if there are any.
    pub(super) frequent: Option<FrequentValues>,
    /// Of the numbers among those, if there are any.
    pub(super) bins: Option<Bins>,
    pub(super) long_integers: LongIntegers,
}

impl ColumnProfile {
    /// The profiles for a table of `width` columns. The wider it is, the less each one keeps.
    pub(crate) fn for_table(width: usize) -> Vec<ColumnProfile> {
        let kept = (KEPT_A_TABLE / width.max(1)).clamp(MIN_KEPT, MAX_KEPT);
        (0..width).map(|_| ColumnProfile::keeping(kept)).collect()
    }

    pub(super) fn keeping(kept: usize) -> ColumnProfile {
        ColumnProfile {
            cells: 0,
            empty: 0,
            markers: 0,
            dates: 0,
            numbers: NumberProfile::new(kept),
            upper_case: 0,
            characters: 0,
            values: ValueCounts::new(kept),
            frequent: None,
            bins: None,
            long_integers: LongIntegers::default(),
        }
    }

    /// Takes the next cell.
    pub(crate) fn add(&mut self, raw: &[u8], notation: Notation) {
        let text = trim(raw);
        self.cells += 1;
        if text.is_empty() {
            self.empty += 1;
            return;
        }
        let meaning = Meaning::of(text, notation);
        let is_kept = self.values.add(text, 1, meaning);
        if meaning.class == Class::Number {
            self.numbers.add_values([(meaning.number, 1)].into_iter());
            self.numbers.offer(meaning.number, self.cells);
        }
        self.count(|| text, &meaning, 1, is_kept);
    }

    /// Takes the next cells. All but the estimates are the same as if each were [added](Self::add).
    pub(crate) fn add_all(&mut self, column: &Dictionary) {
        if column.cells_of(Class::Number) > 0 {
            let numbers = column.counted().filter(|(_, meaning)| meaning.class == Class::Number);
            self.numbers.add_values(numbers.map(|(times, meaning)| (meaning.number, times)));
            for (row, id) in (self.cells + 1..).zip(&column.ids) {
                let meaning = id.map(|id| &column.meanings[id as usize]);
                if let Some(meaning) = meaning.filter(|it| it.class == Class::Number) {
                    self.numbers.offer(meaning.number, row);
                }
            }
        }
        let are_kept = self.values.add_all(column);
        for (id, ((times, meaning), is_kept)) in column.counted().zip(are_kept).enumerate() {
            self.count(|| column.value(id as u32).text, meaning, times, is_kept);
        }
        self.cells += column.ids.len() as u64;
        self.empty += column.ids.len() as u64 - column.filled();
    }

    /// For a value that so many cells have. If it is a number, `numbers` has taken it.
    #[inline(always)]
    fn count<'a>(
        &mut self,
        text: impl Fn() -> &'a [u8],
        meaning: &Meaning,
        times: u64,
        is_kept: bool,
    ) {
        self.markers += times * u64::from(meaning.class == Class::Marker);
        self.dates += times * u64::from(meaning.class == Class::Date);
        self.upper_case += times * u64::from(meaning.is_upper_case);
        self.characters += times * u64::from(meaning.characters);
        if meaning.number.abs() >= LONG {
            self.long_integers.add(meaning.number, text(), times);
        }
        let room = self.values.room / 4;
        // A value that comes once among so many rows is not frequent.
        if !is_kept && times > 1 {
            let frequent = self.frequent.get_or_insert_with(|| FrequentValues::new(room));
            frequent.add(text(), meaning.class, times);
        }
        if !is_kept && meaning.class == Class::Number {
            let bins = self.bins.get_or_insert_with(|| {
                let (low, high) = self.numbers.range().unwrap_or_default();
                Bins::new(room.max(MIN_BINS), low, high)
            });
            bins.add(meaning.number, times);
        }
    }

    pub(crate) fn merge(&mut self, other: &ColumnProfile) {
        self.cells += other.cells;
        self.empty += other.empty;
        self.markers += other.markers;
        self.dates += other.dates;
        self.numbers.merge(&other.numbers);
        self.upper_case += other.upper_case;
        self.characters += other.characters;
        self.values.merge(&other.values);
        (self.frequent, self.bins) = (None, None);
    }

    /// The cells that are not empty.
    pub(crate) fn filled(&self) -> u64 {
        self.cells - self.empty
    }

    /// The cells that are neither empty nor a marker.
    pub(crate) fn present(&self) -> u64 {
        self.filled() - self.markers
    }

    /// The cells that are no number, date or marker, and are not empty.
    pub(crate) fn words(&self) -> u64 {
        self.present() - self.dates - self.numbers.count
    }

    pub(crate) fn memory(&self) -> usize {
        size_of::<ColumnProfile>()
            + self.numbers.memory()
            + self.values.memory()
            + self.frequent.as_ref().map_or(0, FrequentValues::memory)
            + self.bins.as_ref().map_or(0, Bins::memory)
    }
}
