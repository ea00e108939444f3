//! Consecutive cells of a column, with each different value stored and interpreted once.

use super::{ColumnCells, Letters, Meaning};
use crate::keys::TextTable;
use crate::read::Class;
use crate::value::{Notation, trim};

/// It takes cells, is [interpreted](Dictionary::interpret), and only then tells of its values.
#[derive(Default)]
pub(crate) struct Dictionary {
    /// By row. An empty cell has none.
    pub ids: Vec<Option<u32>>,
    texts: TextTable,
    /// By id.
    counts: Vec<u32>,
    pub(super) meanings: Vec<Meaning>,
    totals: Totals,
    /// The most memory that it has needed.
    peak: usize,
}

#[derive(Default)]
struct Totals {
    /// By class.
    cells: [u64; 5],
    highest_count: u32,
    has_outer_spaces: bool,
}

/// One of a column's different values. Those that differ in outer spaces are different.
#[derive(Clone, Copy)]
pub(crate) struct Distinct<'a> {
    /// They count from 0, in the order in which they come.
    pub id: u32,
    pub raw: &'a [u8],
    /// Without outer spaces, and never empty.
    pub text: &'a [u8],
    /// How many cells have it.
    pub count: u64,
    pub class: Class,
    /// 0 unless that is its class.
    pub number: f64,
    /// Of `text`.
    pub letters: Letters,
}

impl<'a> Distinct<'a> {
    /// Its text, or nothing if that is not UTF-8.
    pub(crate) fn as_str(&self) -> &'a str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn is_digits(&self) -> bool {
        self.letters.has_only(Letters::DIGIT)
    }
}

impl Dictionary {
    pub(crate) fn add(&mut self, cells: &ColumnCells) {
        let Dictionary { ids, texts, counts, .. } = self;
        let start = ids.len();
        texts.add_all(&cells.texts, ids);
        counts.resize(texts.len(), 0);
        ids[start..].iter().flatten().for_each(|&id| counts[id as usize] += 1);
    }

    /// Works out what each value is, once all cells are in.
    pub(crate) fn interpret(&mut self, notation: Notation) {
        let mut totals = Totals::default();
        self.meanings.clear();
        self.meanings.extend(self.counts.iter().enumerate().map(|(id, &count)| {
            let raw = self.texts.text(id);
            let text = trim(raw);
            let meaning = Meaning::of(text, notation);
            totals.cells[meaning.class as usize] += u64::from(count);
            totals.highest_count = totals.highest_count.max(count);
            totals.has_outer_spaces |= text.len() < raw.len();
            meaning
        }));
        self.totals = totals;
    }

    /// What it would be if the cells in these rows were empty. It is not interpreted yet.
    pub(crate) fn without(mut self, rows: &[usize]) -> Dictionary {
        rows.iter().for_each(|&row| self.ids[row] = None);
        let (mut rest, mut cells) = (Dictionary::default(), ColumnCells::default());
        for ids in self.ids.chunks(1024) {
            let raws = ids.iter().map(|id| id.map_or(&[][..], |id| self.texts.text(id as usize)));
            cells.texts.clear();
            raws.for_each(|raw| cells.push(raw, raw));
            rest.add(&cells);
        }
        rest
    }

    /// Keeps its memory for the next cells, unless these needed far less of it.
    pub(crate) fn clear(&mut self) {
        self.peak = self.peak.max(self.memory());
        if self.memory() < self.peak / 2 {
            *self = Dictionary::default();
        }
        self.ids.clear();
        self.texts.clear();
        self.counts.clear();
    }

    #[inline(always)]
    pub(crate) fn value(&self, id: u32) -> Distinct<'_> {
        let (raw, count) = (self.texts.text(id as usize), self.counts[id as usize].into());
        let Meaning { class, number, letters, .. } = self.meanings[id as usize];
        let text = if self.totals.has_outer_spaces { trim(raw) } else { raw };
        Distinct { id, raw, text, count, class, number, letters }
    }

    #[inline]
    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = Distinct<'_>> + Clone {
        (0..self.counts.len() as u32).map(
            #[inline(always)]
            |id| self.value(id),
        )
    }

    /// It takes no time if there are none.
    #[inline]
    pub(crate) fn values_of(&self, class: Class) -> impl Iterator<Item = Distinct<'_>> + Clone {
        let len = if self.cells_of(class) == 0 { 0 } else { self.counts.len() };
        self.values().take(len).filter(move |value| value.class == class)
    }

    /// The count and the meaning of each value, for a loop that needs no texts.
    #[inline]
    pub(crate) fn counted(&self) -> impl DoubleEndedIterator<Item = (u64, &Meaning)> + Clone {
        self.counts.iter().map(|&count| count.into()).zip(&self.meanings)
    }

    /// Like [`Dictionary::counted`], for the value in a row.
    #[inline]
    pub(crate) fn counted_in(&self, row: usize) -> Option<(u64, &Meaning)> {
        self.ids[row].map(|id| (self.counts[id as usize].into(), &self.meanings[id as usize]))
    }

    pub(crate) fn find(&self, raw: &[u8]) -> Option<Distinct<'_>> {
        self.texts.find(raw, raw.len()).map(|id| self.value(id as u32))
    }

    #[inline]
    pub(crate) fn cell(&self, row: usize) -> Option<Distinct<'_>> {
        self.ids[row].map(|id| self.value(id))
    }

    /// How many cells have a value.
    pub(crate) fn filled(&self) -> u64 {
        self.totals.cells.iter().sum()
    }

    #[inline]
    pub(crate) fn cells_of(&self, class: Class) -> u64 {
        self.totals.cells[class as usize]
    }

    /// How many cells have the commonest value.
    pub(crate) fn highest_count(&self) -> u64 {
        self.totals.highest_count.into()
    }

    pub(super) fn has_outer_spaces(&self) -> bool {
        self.totals.has_outer_spaces
    }

    /// With the meanings, even before they are worked out.
    pub(crate) fn memory(&self) -> usize {
        let a_value = size_of::<(u32, Meaning)>();
        self.texts.memory() + self.counts.len() * a_value + size_of_val(&self.ids[..])
    }
}
