//! The keys of a batch's rows, and the groups that they form. Keys are written and hashed on any
//! thread, which leaves the ordered step only the table to look them up in.

use std::borrow::Cow;

use super::batch::RowBatch;
use crate::keys::{KeyList, KeyTable, reread};
use crate::plan::BoundCheck;
use crate::value::{Cell, Kind, Parser, Value};

/// Each thread keeps this many lists. Any further ones are made in the ordered step.
const MOST_PREPARED: usize = 16;

/// Which cells of a row make its key.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct KeyColumns {
    pub columns: Vec<usize>,
    /// Whether a row has a key even if one of the cells is missing or invalid.
    pub allows_gaps: bool,
    /// Whether all missing cells are alike, however they are spelled.
    pub joins_missing: bool,
}

impl KeyColumns {
    /// A key that needs all of its cells.
    pub(crate) fn whole(columns: Vec<usize>) -> KeyColumns {
        KeyColumns { columns, ..KeyColumns::default() }
    }

    /// Appends the key of one row.
    pub(crate) fn write(&self, batch: &RowBatch, row: usize, key: &mut Vec<u8>) {
        for &column in &self.columns {
            self.write_cell(batch, row, column, batch.values(column)[row], key);
        }
    }

    #[inline(always)]
    fn write_cell(
        &self,
        batch: &RowBatch,
        row: usize,
        column: usize,
        value: Value,
        key: &mut Vec<u8>,
    ) {
        if self.joins_missing && matches!(value, Value::Missing) {
            Cell::MISSING.write_key(key);
        } else {
            batch.append_key(row, column, value, key);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct RowKeys {
    pub list: KeyList,
    /// The row of each key.
    pub rows: Vec<u32>,
}

impl RowKeys {
    /// Those of these keys that come out otherwise if their `columns` are read as `kinds`.
    pub(crate) fn read_as(&self, batch: &RowBatch, columns: &[usize], kinds: &[Kind]) -> RowKeys {
        let (mut other, mut key) = (RowKeys::default(), Vec::new());
        other.list.fill(|keys| {
            for (at, &row) in self.rows.iter().enumerate() {
                key.clear();
                for (&column, kind) in columns.iter().zip(kinds) {
                    let (parser, cell) = (batch.parser(column), batch.cell(row as usize, column));
                    let cell = if parser.kind == kind {
                        cell
                    } else {
                        reread(
                            Parser { kind, ..parser },
                            (batch.kind(row as usize, column), cell.raw),
                        )
                    };
                    cell.write_key(&mut key);
                }
                if key != self.list.get(at) {
                    keys.push_with(|new| new.extend_from_slice(&key));
                    other.rows.push(row);
                }
            }
        });
        other
    }

    pub(crate) fn of(batch: &RowBatch, key: &KeyColumns) -> RowKeys {
        let mut keys = RowKeys::default();
        keys.fill(batch, key);
        keys
    }

    fn fill(&mut self, batch: &RowBatch, key: &KeyColumns) {
        let columns = Vec::from_iter(key.columns.iter().map(|&at| (at, batch.values(at))));
        self.rows.clear();
        self.rows.extend(0..batch.len() as u32);
        if !key.allows_gaps {
            for (_, values) in &columns {
                if !values.iter().all(|value| value.is_present()) {
                    self.rows.retain(|&row| values[row as usize].is_present());
                }
            }
        }
        self.list.fill(|keys| {
            for row in self.rows.iter().map(|&row| row as usize) {
                keys.push_with(|bytes| {
                    for &(column, values) in &columns {
                        key.write_cell(batch, row, column, values[row], bytes);
                    }
                });
            }
        });
    }
}

/// The keys of one block. Rules of a check that have the same key share a list.
#[derive(Default)]
pub(super) struct PreparedKeys {
    /// Each list's check, by its place in the plan, and its columns.
    owners: Vec<(usize, KeyColumns)>,
    /// Lists beyond the last owner are kept only to reuse their memory.
    lists: Vec<RowKeys>,
}

impl PreparedKeys {
    pub(super) fn clear(&mut self) {
        self.owners.clear();
    }

    pub(super) fn prepare(&mut self, check: usize, batch: &RowBatch, key: KeyColumns) {
        let next = self.owners.len();
        if next < MOST_PREPARED && self.place(check, &key).is_none() {
            self.lists.resize_with(self.lists.len().max(next + 1), RowKeys::default);
            self.lists[next].fill(batch, &key);
            self.owners.push((check, key));
        }
    }

    fn place(&self, check: usize, key: &KeyColumns) -> Option<usize> {
        self.owners.iter().position(|owner| owner.0 == check && owner.1 == *key)
    }

    pub(super) fn get(&self, check: usize, batch: &RowBatch, key: &KeyColumns) -> Cow<'_, RowKeys> {
        if let Some(at) = self.place(check, key) {
            return Cow::Borrowed(&self.lists[at]);
        }
        Cow::Owned(RowKeys::of(batch, key))
    }
}

/// `group-by`: which rows of a batch follow one another.
#[derive(Clone, Default)]
pub(crate) struct Groups {
    pub(super) key: KeyColumns,
    /// Groups are numbered as they first appear in the file or, once they are spilled, in the batch.
    numbers: KeyTable,
    is_spilled: bool,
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
        Groups { key, ..Groups::default() }
    }

    /// Forgets all groups, now and before each batch. The trackers then know them by their keys.
    pub(super) fn spill(&mut self) {
        *self = Groups { is_spilled: true, ..Groups::new(self.key.clone()) };
    }

    /// What tells the groups of a check apart, if it has any. An absent column tells none apart.
    pub(super) fn key_of(bound: &BoundCheck) -> Option<KeyColumns> {
        let targets = bound.check.group_by.iter();
        let columns: Vec<usize> = targets.flat_map(|&target| bound.columns(target)).collect();
        (!columns.is_empty()).then_some(KeyColumns {
            columns,
            allows_gaps: true,
            joins_missing: false,
        })
    }

    pub(super) fn assign(&mut self, keys: &RowKeys) {
        let Groups { numbers, last_rows, of_rows, previous, ends, starts, .. } = self;
        [&mut *of_rows, previous, ends, starts].into_iter().for_each(Vec::clear);
        if self.is_spilled {
            numbers.clear();
            last_rows.clear();
        }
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

    /// Whether `row` is the first of its group in the batch.
    pub(crate) fn is_first(&self, row: usize) -> bool {
        self.previous[row] == Groups::NO_ROW
    }

    pub(crate) fn key(&self, group: usize) -> &[u8] {
        self.numbers.key(group)
    }

    pub(crate) fn memory(&self) -> usize {
        if self.is_spilled { 0 } else { self.numbers.memory() + size_of_val(&self.last_rows[..]) }
    }
}
