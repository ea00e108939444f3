//! `group-by`: which rows of a batch follow one another.

use super::{BoundCheck, KeyColumns, RowKeys};
use crate::keys::KeyTable;

pub(crate) struct Groups {
    pub(super) key: KeyColumns,
    /// Groups are numbered as they first appear in the file.
    numbers: KeyTable,
    /// By group, its last row in the current batch.
    last_rows: Vec<usize>,
    /// By row.
    pub of_rows: Vec<usize>,
    /// By row, the one before it in its group, or [`Groups::NO_ROW`].
    pub previous: Vec<usize>,
    /// The last row of each group in the batch.
    pub ends: Vec<usize>,
    /// The rows with which a group first appears.
    pub starts: Vec<usize>,
}

impl Groups {
    pub(crate) const NO_ROW: usize = usize::MAX;

    pub(super) fn new(key: KeyColumns) -> Groups {
        Groups {
            key,
            numbers: KeyTable::default(),
            last_rows: Vec::new(),
            of_rows: Vec::new(),
            previous: Vec::new(),
            ends: Vec::new(),
            starts: Vec::new(),
        }
    }

    /// What tells the groups of a check apart, if it has any. An absent column tells none apart.
    pub(super) fn key_of(bound: &BoundCheck) -> Option<KeyColumns> {
        let targets = bound.check.group_by.iter();
        let columns: Vec<usize> = targets.flat_map(|&target| bound.columns(target)).collect();
        (!columns.is_empty()).then_some(KeyColumns { columns, allows_gaps: true })
    }

    pub(super) fn assign(&mut self, keys: &RowKeys) {
        let Groups { numbers, last_rows, of_rows, previous, ends, starts, .. } = self;
        [&mut *of_rows, previous, ends, starts].into_iter().for_each(Vec::clear);
        numbers.add_each(&keys.list, |row, known| {
            let next = last_rows.len();
            let group = known.unwrap_or_else(|| {
                starts.push(row);
                last_rows.push(Groups::NO_ROW);
                next
            });
            of_rows.push(group);
            previous.push(std::mem::replace(&mut last_rows[group], row));
            if previous[row] == Groups::NO_ROW {
                ends.push(group);
            }
        });
        for end in ends {
            *end = std::mem::replace(&mut last_rows[*end], Groups::NO_ROW);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.last_rows.len()
    }

    pub(crate) fn columns(&self) -> &[usize] {
        &self.key.columns
    }

    pub(crate) fn memory(&self) -> usize {
        self.numbers.memory() + size_of_val(&self.last_rows[..])
    }
}
