//! The cells that a rule keeps until the file's end, to take their rows in the order of `order-by`.

use std::cmp::{Ordering, Reverse};

use super::columns::fails_for_lack;
use crate::engine::{RowBatch, Sequence};
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::value::{Cell, Value};

/// Rows are numbered from 0, in the file's order.
#[derive(Default)]
pub(super) struct SortedRows {
    /// Each row's number in a spreadsheet.
    pub numbers: Vec<u64>,
    groups: Vec<usize>,
    /// One for each of the [`key_columns`].
    pub keys: Vec<KeptColumn>,
    /// The cells that the rule itself needs.
    pub columns: Vec<KeptColumn>,
}

#[derive(Default)]
pub(super) struct KeptColumn {
    pub values: Vec<Value>,
    pub lines: Vec<u64>,
    bytes: Vec<u8>,
    /// Where each cell ends in `bytes`.
    ends: Vec<usize>,
}

/// Any two values of one class can be put in order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Number,
    Date,
    Text,
    /// Of another type, which the column declares.
    Other,
}

impl Class {
    pub(super) fn of(value: Value) -> Option<Class> {
        match value {
            Value::Missing | Value::Invalid | Value::NotFinite(None) => None,
            Value::Number(_) | Value::Long { .. } | Value::NotFinite(_) => Some(Class::Number),
            Value::Date(..) => Some(Class::Date),
            Value::Text | Value::Verbatim => Some(Class::Text),
            _ => Some(Class::Other),
        }
    }
}

/// The columns of `order-by`. An optional one that is absent tells no rows apart.
pub(super) fn key_columns(table: &BoundCheck) -> Vec<usize> {
    table.check.order_by.iter().flat_map(|&target| table.columns(target)).collect()
}

/// A cell of a batch, with its line.
pub(super) fn placed<'a>(batch: &RowBatch<'a>, row: usize, column: usize) -> (Cell<'a>, u64) {
    (batch.cell(row, column), batch.position(row, column).line)
}

impl KeptColumn {
    fn push(&mut self, (cell, line): (Cell, u64)) {
        self.values.push(cell.value);
        self.lines.push(line);
        self.bytes.extend_from_slice(cell.raw);
        self.ends.push(self.bytes.len());
    }

    pub(super) fn cell(&self, row: usize) -> Cell<'_> {
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        Cell { value: self.values[row], raw: &self.bytes[start..self.ends[row]] }
    }

    /// The class that most cells have. Numbers and dates win a tie with text.
    pub(super) fn class(&self) -> Class {
        let count =
            |class| self.values.iter().filter(|&&one| Class::of(one) == Some(class)).count();
        let classes = [Class::Number, Class::Date, Class::Text, Class::Other];
        classes.into_iter().min_by_key(|&class| Reverse(count(class))).unwrap_or(Class::Other)
    }

    fn memory(&self) -> usize {
        self.bytes.len() + self.values.len() * size_of::<(Value, u64, usize)>()
    }
}

impl SortedRows {
    /// Keeps the rows of `batch`, with `width` cells each. `cell` gives the one at a row and a place
    /// below `width`, with its line.
    pub(super) fn add<'a>(
        &mut self,
        batch: &RowBatch,
        sequence: &Sequence,
        width: usize,
        cell: impl Fn(usize, usize) -> (Cell<'a>, u64),
        out: &mut Findings,
    ) {
        if fails_for_lack(batch, &batch.check.order_by, out) {
            return;
        }
        let (rows, keys) = (0..batch.len(), key_columns(batch));
        self.numbers.extend(rows.clone().map(|row| batch.row_number(row)));
        let group = |row: usize| sequence.groups.map_or(0, |groups| groups.of_rows[row]);
        self.groups.extend(rows.clone().map(group));
        self.keys.resize_with(keys.len(), KeptColumn::default);
        for (kept, column) in self.keys.iter_mut().zip(keys) {
            rows.clone().for_each(|row| kept.push(placed(batch, row, column)));
        }
        self.columns.resize_with(width, KeptColumn::default);
        for (at, kept) in self.columns.iter_mut().enumerate() {
            rows.clone().for_each(|row| kept.push(cell(row, at)));
        }
    }

    /// Passes `each` the rows of each group, in order. It leaves out those that have no place in
    /// the order, which the rule `order-by` reports.
    pub(super) fn for_each_group(&self, each: impl FnMut(&[usize])) {
        let mut rows = Vec::from_iter(0..self.numbers.len());
        for key in &self.keys {
            let class = Some(key.class());
            rows.retain(|&row| Class::of(key.values[row]) == class);
        }
        rows.sort_by(|&a, &b| self.groups[a].cmp(&self.groups[b]).then_with(|| self.compare(a, b)));
        rows.chunk_by(|&a, &b| self.groups[a] == self.groups[b]).for_each(each);
    }

    fn compare(&self, a: usize, b: usize) -> Ordering {
        let mut orders = self.keys.iter().filter_map(|key| key.cell(a).order(key.cell(b)));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// With the room that sorting and pairing the rows will take.
    pub(super) fn memory(&self) -> usize {
        let cells: usize = self.keys.iter().chain(&self.columns).map(KeptColumn::memory).sum();
        cells + self.numbers.len() * size_of::<(u64, [usize; 4])>()
    }
}
