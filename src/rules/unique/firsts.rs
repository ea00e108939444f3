//! Where each key first came, and how it was spelled. For an ordinary file this takes almost no
//! memory: keys in consecutive rows are stored as one run, and a spelling is left out if it can be
//! worked out from the repeat.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::engine::RowBatch;
use crate::keys::ByteList;
use crate::read::Position;
use crate::result::Place;
use crate::value::{Cell, Value};

/// By the numbers that a [`KeyTable`](crate::keys::KeyTable) gives the keys.
#[derive(Default)]
pub(super) struct Firsts {
    /// The columns in which a key can start.
    pub columns: Range<usize>,
    runs: Vec<KeyRun>,
    /// Empty where the spelling can be worked out from a repeat of the key.
    spellings: ByteList,
}

/// The first cell of a key.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct First<'a> {
    pub position: Position,
    pub column: usize,
    #[serde(with = "serde_bytes")]
    spelling: &'a [u8],
}

impl<'a> First<'a> {
    #[inline(always)]
    pub(super) fn new(position: Position, column: usize, cell: Cell<'a>) -> First<'a> {
        First {
            position,
            column,
            spelling: if is_told_by_repeat(cell) { &[] } else { cell.text() },
        }
    }

    pub(super) fn place(self, repeat: Cell) -> Place {
        let First { position, column, spelling } = self;
        match (spelling, repeat.value.whole_key()) {
            ([], Some(whole)) => Place::of(position, column, whole.to_string().as_bytes()),
            ([], None) => Place::of(position, column, repeat.text()),
            (spelling, _) => Place::of(position, column, spelling),
        }
    }
}

/// Keys in cells that follow one another, with no line break within quotes between them.
#[derive(Clone, Copy)]
struct KeyRun {
    first_key: usize,
    /// Counted through `columns`, row after row.
    first_cell: u64,
    /// How far a row's line is ahead of its number.
    lead: u64,
}

impl KeyRun {
    fn cell_of(self, key: usize) -> u64 {
        self.first_cell + (key - self.first_key) as u64
    }
}

impl Firsts {
    #[inline(always)]
    pub(super) fn push(&mut self, First { position, column, spelling }: First) {
        self.continue_at(position, column);
        self.spellings.push(spelling);
    }

    /// Does at once what [`Firsts::push`] does for each row of `batch`, if none needs a spelling.
    /// Returns whether that is so.
    pub(super) fn push_column(&mut self, batch: &RowBatch, column: usize) -> bool {
        let Some(last) = batch.len().checked_sub(1) else { return true };
        let is_plain = |(row, &value): (usize, &Value)| {
            matches!(value, Value::Text)
                || is_told_by_repeat(Cell { value, raw: batch.raw(row, column) })
        };
        if !batch.values(column).iter().enumerate().all(is_plain) {
            return false;
        }
        let (start, end) = (batch.position(0, column), batch.position(last, column));
        if [end.row - start.row, end.line - start.line] == [last as u64; 2] {
            self.continue_at(start, column);
            self.spellings.push_empty(batch.len());
        } else {
            for position in batch.positions(column) {
                self.continue_at(position, column);
                self.spellings.push_empty(1);
            }
        }
        true
    }

    #[inline(always)]
    fn continue_at(&mut self, position: Position, column: usize) {
        let next = KeyRun {
            first_key: self.spellings.len(),
            first_cell: position.row * self.columns.len() as u64
                + (column - self.columns.start) as u64,
            lead: position.line.wrapping_sub(position.row),
        };
        let continues =
            |run: &KeyRun| run.lead == next.lead && run.cell_of(next.first_key) == next.first_cell;
        if !self.runs.last().is_some_and(continues) {
            self.runs.push(next);
        }
    }

    pub(super) fn get(&self, key: usize) -> First<'_> {
        let run = self.runs[self.runs.partition_point(|run| run.first_key <= key) - 1];
        let (cell, width) = (run.cell_of(key), self.columns.len() as u64);
        let (row, column) = (cell / width, self.columns.start + (cell % width) as usize);
        let position = Position { row, line: row.wrapping_add(run.lead) };
        First { position, column, spelling: self.spellings.get(key) }
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&self.runs[..]) + self.spellings.memory()
    }
}

#[inline]
fn is_told_by_repeat(cell: Cell) -> bool {
    matches!(cell.value, Value::Text | Value::Verbatim) || is_plain_whole(cell)
}

/// Whether the cell is just the digits of its number.
#[inline]
fn is_plain_whole(cell: Cell) -> bool {
    let Some(whole) = cell.value.whole_key() else { return false };
    let append = |number: i64, &byte: &u8| {
        byte.is_ascii_digit().then(|| 10 * number + i64::from(byte - b'0'))
    };
    matches!(cell.raw, [b'0'] | [b'1'..=b'9', ..])
        && cell.raw.len() <= 18
        && cell.raw.iter().try_fold(0, append) == Some(whole)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;
    use crate::value::Notation;

    fn cell(text: &str) -> Cell<'_> {
        Cell::untyped(text.as_bytes(), Notation::POINT)
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn every_place_comes_back(
            width in 1..4_usize,
            steps in vec((1..3_usize, prop::bool::weighted(0.2), " ?[-+]?[0-9]{1,3}(\\.0)?|[a-z]"), 1..40),
        ) {
            let mut firsts = Firsts { columns: 2..2 + width, ..Firsts::default() };
            let (mut at, mut breaks, mut places) = (0, 0, Vec::new());
            for (step, has_break, text) in &steps {
                (at, breaks) = (at + step, breaks + u64::from(*has_break));
                let (row, column) = (1 + (at / width) as u64, 2 + at % width);
                let position = Position { row, line: row + breaks };
                firsts.push(First::new(position, column, cell(text)));
                places.push(Place::of(position, column, cell(text).text()));
            }
            for (key, ((_, _, text), place)) in steps.iter().zip(places).enumerate() {
                let repeat = if cell(text).value.is_number() { format!("{text}e0") } else { text.clone() };
                prop_assert_eq!(firsts.get(key).place(cell(&repeat)), place);
            }
        }
    }

    #[test]
    fn a_column_of_ids_takes_one_run() {
        let mut firsts = Firsts { columns: 0..1, ..Firsts::default() };
        for row in 1..1000 {
            firsts.push(First::new(Position { row, line: row }, 0, cell(&row.to_string())));
        }
        assert_eq!(firsts.memory(), size_of::<KeyRun>());
    }
}
