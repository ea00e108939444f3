//! Consecutive rows in memory, with each different value of a column stored once.

use foldhash::HashMap;

use crate::engine::RowBatch;
use crate::keys::KeyTable;
use crate::profile::Meaning;
use crate::read::{Class, Position};
use crate::value::{Notation, trim};

const MAX_CELLS: usize = 1 << 20;
/// Even of a very wide table, fewer rows would show little.
const MIN_ROWS: usize = 1000;
const MAX_BYTES: usize = 32 << 20;

pub(super) struct Stretch {
    /// How many came before it in its file.
    pub number: usize,
    pub notation: Notation,
    pub columns: Vec<StretchColumn>,
    /// Where each row starts.
    rows: Vec<Position>,
    /// By row and column, the line of each cell that follows a line break in its row.
    later_lines: HashMap<(usize, usize), u64>,
}

#[derive(Default)]
pub(super) struct StretchColumn {
    /// Empty if there is no header.
    pub name: String,
    /// How a message names it.
    pub title: String,
    /// By row. A cell that is empty, or that a rule reports, has none.
    pub ids: Vec<Option<u32>>,
    texts: KeyTable,
    /// By id.
    counts: Vec<(u32, Meaning)>,
}

/// One of a column's different values. Those that differ in outer spaces are different.
#[derive(Clone, Copy)]
pub(super) struct Distinct<'a> {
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
}

impl<'a> Distinct<'a> {
    /// Its text, or nothing if that is not UTF-8.
    pub(super) fn as_str(&self) -> &'a str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    pub(super) fn is_digits(&self) -> bool {
        self.text.iter().all(u8::is_ascii_digit)
    }
}

impl StretchColumn {
    #[inline]
    pub(super) fn push(&mut self, raw: &[u8], meaning: Meaning) {
        let id = self.texts.find_or_add(raw).unwrap_or_else(|| {
            self.counts.push((0, meaning));
            self.counts.len() - 1
        });
        self.counts[id].0 += 1;
        self.ids.push(Some(id as u32));
    }

    pub(super) fn value(&self, id: u32) -> Distinct<'_> {
        let (raw, (count, meaning)) = (self.texts.key(id as usize), self.counts[id as usize]);
        let Meaning { class, number, .. } = meaning;
        Distinct { id, raw, text: trim(raw), count: count.into(), class, number }
    }

    pub(super) fn values(&self) -> impl ExactSizeIterator<Item = Distinct<'_>> + Clone {
        (0..self.counts.len() as u32).map(|id| self.value(id))
    }

    pub(super) fn find(&self, raw: &[u8]) -> Option<Distinct<'_>> {
        self.texts.find(raw).map(|id| self.value(id as u32))
    }

    pub(super) fn cell(&self, row: usize) -> Option<Distinct<'_>> {
        self.ids[row].map(|id| self.value(id))
    }

    /// How many cells have a value.
    pub(super) fn filled(&self) -> u64 {
        self.counts.iter().map(|&(count, _)| u64::from(count)).sum()
    }

    fn memory(&self) -> usize {
        self.texts.memory() + size_of_val(&self.counts[..]) + size_of_val(&self.ids[..])
    }
}

impl Stretch {
    /// For the table that `batch` is from.
    pub(super) fn new(number: usize, batch: &RowBatch) -> Stretch {
        let column = |at| StretchColumn {
            name: batch.layout.name(at).unwrap_or("").into(),
            title: batch.title(at).to_string(),
            ..StretchColumn::default()
        };
        let columns = (0..batch.layout.width).map(column).collect();
        let (rows, later_lines) = Default::default();
        Stretch { number, notation: batch.layout.notation, columns, rows, later_lines }
    }

    /// Their cells must be pushed to the columns.
    pub(super) fn add_rows(&mut self, batch: &RowBatch, has_line_breaks: bool) {
        for row in 0..batch.len() {
            let start = batch.position(row, 0);
            for column in (1..self.columns.len()).take_while(|_| has_line_breaks) {
                let line = batch.position(row, column).line;
                self.later_lines
                    .extend((line > start.line).then_some(((self.rows.len(), column), line)));
            }
            self.rows.push(start);
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn position(&self, row: usize, column: usize) -> Position {
        let start = self.rows[row];
        Position {
            line: self.later_lines.get(&(row, column)).copied().unwrap_or(start.line),
            ..start
        }
    }

    /// How many digits follow the decimal mark of a number.
    pub(super) fn decimals(&self, text: &[u8]) -> usize {
        text.iter()
            .rposition(|&byte| byte == self.notation.point)
            .map_or(0, |at| text.len() - at - 1)
    }

    pub(super) fn is_full(&self) -> bool {
        let is_large = self.rows() * self.columns.len() >= MAX_CELLS || self.memory() >= MAX_BYTES;
        is_large && (self.rows() >= MIN_ROWS || self.memory() >= 4 * MAX_BYTES)
    }

    pub(super) fn memory(&self) -> usize {
        self.columns.iter().map(StretchColumn::memory).sum::<usize>() + size_of_val(&self.rows[..])
    }
}
