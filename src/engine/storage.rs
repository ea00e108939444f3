//! The memory behind row batches, which a worker uses again for each block.

use super::batch::{Hint, RowBatch};
use super::rule::Filter;
use super::table::TableRows;
use crate::findings::Findings;
use crate::read::DataRow;
use crate::value::Value;

#[derive(Default)]
pub(super) struct BatchStorage {
    /// The values of all well-formed rows: those of the first slot, then of the second, and so on.
    values: Vec<Value>,
    /// For each check with a `when`, the places of its rows among those.
    selections: Vec<Vec<u32>>,
    /// The rows and the values of the last such check that was asked for.
    selected_rows: Vec<DataRow>,
    selected_values: Vec<Value>,
    pub hint: Option<Hint>,
}

/// One block as a sink sees it.
pub(crate) struct Batches<'a> {
    pub rows: TableRows<'a>,
    pub(super) storage: &'a mut BatchStorage,
}

impl Batches<'_> {
    /// The rows that the check at `at` applies to, as it reads them.
    pub(crate) fn of(&mut self, at: usize) -> RowBatch<'_> {
        self.storage.batch(at, self.rows)
    }
}

impl BatchStorage {
    /// Parses each column that any check reads.
    pub(super) fn parse(&mut self, TableRows { table, block, records }: TableRows) {
        let (slots, len) = (&table.binding.slots, records.good.len());
        grow(&mut self.values, slots.len() * len);
        for (slot, reading) in slots.iter().enumerate() {
            let Some((column, _)) = reading else { continue };
            let rows = records.good.iter().map(|row| row.first_cell as usize);
            let values = &mut self.values[slot * len..][..len];
            block.parse_column(rows, *column, table.binding.parser(slot), values);
        }
    }

    /// Picks the rows that the check at `at` applies to.
    pub(super) fn select(
        &mut self,
        at: usize,
        filter: Option<&dyn Filter>,
        rows: TableRows,
        out: &mut Findings,
    ) {
        let Some(filter) = filter else { return };
        if self.selections.len() <= at {
            self.selections.resize_with(at + 1, Vec::new);
        }
        let (bound, block, hint) = (rows.table.binding.check(at), rows.block, self.hint);
        let all = RowBatch { bound, block, rows: &rows.records.good, values: &self.values, hint };
        let mut selection = (0..all.len() as u32).collect();
        filter.select(&all, &mut selection, out);
        // Thousands of checks must not each keep room for every row.
        selection.shrink_to_fit();
        self.selections[at] = selection;
    }

    /// The batch of the check at `at`, once its rows are [selected](Self::select).
    pub(super) fn batch<'a>(&'a mut self, at: usize, rows: TableRows<'a>) -> RowBatch<'a> {
        let (bound, hint) = (rows.table.binding.check(at), self.hint);
        let (block, good) = (rows.block, &rows.records.good);
        if bound.check.condition.is_empty() {
            return RowBatch { bound, block, rows: good, values: &self.values, hint };
        }
        let selection = &self.selections[at];
        self.selected_rows.clear();
        self.selected_rows.extend(selection.iter().map(|&row| good[row as usize]));
        grow(&mut self.selected_values, bound.binding.slots.len() * selection.len());
        for &slot in bound.slots() {
            let all = &self.values[slot * good.len()..];
            for (value, &row) in
                self.selected_values[slot * selection.len()..].iter_mut().zip(selection)
            {
                *value = all[row as usize];
            }
        }
        RowBatch { bound, block, rows: &self.selected_rows, values: &self.selected_values, hint }
    }

    /// Lets `change` alter the value in `slot` of each row in the batch of the check at `at`.
    pub(super) fn update(
        &mut self,
        slot: usize,
        at: usize,
        rows: TableRows,
        mut change: impl FnMut(usize, &mut Value),
    ) {
        let len = rows.records.good.len();
        let values = &mut self.values[slot * len..][..len];
        if rows.table.plan.checks[at].condition.is_empty() {
            values.iter_mut().enumerate().for_each(|(row, value)| change(row, value));
        } else {
            for (row, &place) in self.selections[at].iter().enumerate() {
                change(row, &mut values[place as usize]);
            }
        }
    }
}

fn grow(values: &mut Vec<Value>, len: usize) {
    values.resize(values.len().max(len), Value::Missing);
}
