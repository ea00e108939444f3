//! The cells that a rule keeps until the file's end, to take their rows in the order of `order-by`.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::columns::fails_for_lack;
use crate::engine::{RowBatch, Sequence};
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::spill::{Disk, Sorter, decode, encode};
use crate::value::{Cell, Value};

#[derive(Default)]
pub(super) struct SortedRows {
    /// By group, and then by the [`key_columns`].
    sorter: Sorter,
    /// One for each of those.
    classes: Vec<ClassCounts>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SortedRow<'a> {
    /// In a spreadsheet.
    pub number: u64,
    /// Those that the rule needs, each with its line.
    #[serde(borrow)]
    pub cells: Vec<(Cell<'a>, u64)>,
    /// Those of its cells in the [`key_columns`].
    classes: Vec<Class>,
    /// How many bytes of its sort key stand for its group.
    group_len: usize,
}

/// Any two values of one class can be put in order.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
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

/// How many cells of one column have each class.
#[derive(Clone, Default)]
pub(super) struct ClassCounts([u64; 4]);

impl ClassCounts {
    pub(super) fn add(&mut self, values: &[Value]) {
        values.iter().filter_map(|&one| Class::of(one)).for_each(|of| self.0[of as usize] += 1);
    }

    /// The class that most cells have. Numbers and dates win a tie with text.
    pub(super) fn usual(&self) -> Class {
        let classes = [Class::Number, Class::Date, Class::Text, Class::Other];
        classes.into_iter().min_by_key(|&of| Reverse(self.0[of as usize])).unwrap_or(Class::Other)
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
        let columns = key_columns(batch);
        self.classes.resize(columns.len(), ClassCounts::default());
        self.classes.iter_mut().zip(&columns).for_each(|(all, &at)| all.add(batch.values(at)));
        let (mut kept, mut key, mut note) = (SortedRow::default(), Vec::new(), Vec::new());
        for row in 0..batch.len() {
            kept.classes.clear();
            kept.classes.extend(columns.iter().filter_map(|&at| Class::of(batch.values(at)[row])));
            if kept.classes.len() < columns.len() {
                continue;
            }
            key.clear();
            if let Some(groups) = sequence.groups {
                key.extend_from_slice(groups.key(groups.of_rows[row]));
            }
            (kept.number, kept.group_len) = (batch.row_number(row), key.len());
            columns.iter().for_each(|&at| batch.cell(row, at).write_sort_key(&mut key));
            kept.cells.clear();
            kept.cells.extend((0..width).map(|at| cell(row, at)));
            note.clear();
            encode(&kept, &mut note);
            self.sorter.push(&key, &note);
        }
    }

    /// Passes `each` the rows in order, and whether one is the first of its group. It leaves out
    /// those that have no place in the order, which the rule `order-by` reports.
    pub(super) fn for_each(self, mut each: impl FnMut(SortedRow, bool)) {
        let usual = Vec::from_iter(self.classes.iter().map(ClassCounts::usual));
        let (mut sorted, mut last_group) = (self.sorter.sorted(), None);
        while let Some(record) = sorted.next() {
            let row: SortedRow = decode(record.note);
            if row.classes != usual {
                continue;
            }
            let group = &record.key[..row.group_len];
            let is_first = last_group.as_deref() != Some(group);
            if is_first {
                last_group = Some(group.to_vec());
            }
            each(row, is_first);
        }
    }

    pub(super) fn spill(&mut self, disk: &Disk) {
        self.sorter.spill(disk);
    }

    pub(super) fn memory(&self) -> usize {
        self.sorter.memory()
    }
}
