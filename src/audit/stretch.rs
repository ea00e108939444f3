//! Consecutive rows in memory, with each different value of a column stored once.

use std::ops::Deref;

use foldhash::HashMap;

use crate::engine::RowBatch;
pub(super) use crate::profile::Distinct;
use crate::profile::{ColumnCells, ColumnProfile, Dictionary};
use crate::read::{Block, DataRow, Position};
use crate::value::{Notation, Value, trim};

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
    values: Dictionary,
    /// The rows of the cells that a rule reports. Once it is settled, they count as empty.
    reported: Vec<usize>,
}

impl Deref for StretchColumn {
    type Target = Dictionary;

    fn deref(&self) -> &Dictionary {
        &self.values
    }
}

impl StretchColumn {
    /// Makes it ready for the searches, and passes its cells to `profile`.
    pub(super) fn settle(&mut self, profile: &mut ColumnProfile, notation: Notation) {
        self.values.interpret(notation);
        profile.add_all(&self.values);
        if !self.reported.is_empty() {
            self.values = std::mem::take(&mut self.values).without(&self.reported);
            self.values.interpret(notation);
        }
    }
}

impl Stretch {
    /// For the table that `batch` is from.
    pub(super) fn new(batch: &RowBatch) -> Stretch {
        let column = |at| StretchColumn {
            name: batch.layout.name(at).unwrap_or("").into(),
            title: batch.title(at).to_string(),
            ..StretchColumn::default()
        };
        let columns = (0..batch.layout.width).map(column).collect();
        let (rows, later_lines) = Default::default();
        Stretch { number: 0, notation: batch.layout.notation, columns, rows, later_lines }
    }

    /// Empties it, and keeps its memory.
    pub(super) fn clear(&mut self) {
        for column in &mut self.columns {
            column.values.clear();
            column.reported.clear();
        }
        self.rows.clear();
        self.later_lines.clear();
    }

    /// `rows` are those of `batch`, and `cells` is room to work in.
    pub(super) fn add(
        &mut self,
        batch: &RowBatch,
        (block, rows): (&Block, &[DataRow]),
        cells: &mut ColumnCells,
    ) {
        let (layout, start) = (batch.layout, self.rows());
        let headers = Vec::from_iter((0..batch.len()).filter(|&row| repeats_header(batch, row)));
        for (at, column) in self.columns.iter_mut().enumerate() {
            let values = if layout.data_columns().contains(&at) { batch.values(at) } else { &[] };
            cells.clear();
            cells.extend((block, rows), at, layout.notation, |row, _| {
                matches!(values.get(row), Some(Value::Missing)).then(Vec::new)
            });
            column.values.add(cells);
            // Other rules report a cell of the wrong type, and a header that comes again.
            let invalid = (0..values.len()).filter(|&row| matches!(values[row], Value::Invalid));
            let is_name =
                |&row: &usize| layout.name(at).map(str::as_bytes) == Some(trim(batch.raw(row, at)));
            let reported = invalid.chain(headers.iter().copied().filter(is_name));
            column.reported.extend(reported.map(|row| start + row));
        }
        self.add_positions(block, rows);
    }

    fn add_positions(&mut self, block: &Block, rows: &[DataRow]) {
        let (last, ends) = (self.columns.len() - 1, block.positions(rows, self.columns.len() - 1));
        for ((row, start), end) in rows.iter().zip(block.positions(rows, 0)).zip(ends) {
            for column in (1..=last).take_while(|_| end.line > start.line) {
                let line = block.position(row.record as usize, column).line;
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

    fn memory(&self) -> usize {
        let of_column = |it: &StretchColumn| it.values.memory() + size_of_val(&it.reported[..]);
        self.columns.iter().map(of_column).sum::<usize>() + size_of_val(&self.rows[..])
    }
}

/// A few columns are enough to tell, however wide the table is.
fn repeats_header(batch: &RowBatch, row: usize) -> bool {
    let (layout, text) = (batch.layout, |column| trim(batch.raw(row, column)));
    let is_name = |column| layout.name(column).unwrap_or_default().as_bytes() == text(column);
    layout.width > 1
        && (1..layout.width.min(8)).all(is_name)
        && layout.name(0).is_none_or(|name| text(0).ends_with(name.as_bytes()))
}
