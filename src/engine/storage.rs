//! The memory behind row batches, which a worker uses again for each block.

use super::batch::{Hint, RowBatch};
use super::pairs::Pairing;
use super::rule::Filter;
use super::table::TableRows;
use crate::findings::Findings;
use crate::read::DataRow;
use crate::snapshot::RowIds;
use crate::value::{Value, trim};

#[derive(Default)]
pub(super) struct BatchStorage {
    /// The values of all well-formed rows: those of the first slot, then of the second, and so on.
    values: Vec<Value>,
    /// For each check with a `when`, the places of its rows among those.
    selections: Vec<Vec<u32>>,
    /// The rows and the values of the last such check that was asked for.
    selected_rows: Vec<DataRow>,
    selected_values: Vec<Value>,
    /// For each check, up to the last that asks for the previous version.
    pairings: Vec<Pairing>,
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

    /// For a check that pairs rows: all well-formed rows, their ids, and which of them its `when` selects.
    pub(crate) fn unselected(&self, at: usize) -> (RowBatch<'_>, &RowIds, Option<&[u32]>) {
        let all = self.storage.all(at, self.rows);
        let selection = (!all.check.condition.is_empty()).then(|| &self.storage.selections[at][..]);
        (all, self.storage.ids(at), selection)
    }
}

impl BatchStorage {
    /// Parses each column that any check reads.
    pub(super) fn parse(&mut self, TableRows { table, block, records }: TableRows) {
        let (slots, len) = (&table.binding.slots, records.good.len());
        self.pairings.iter_mut().for_each(Pairing::clear);
        grow(&mut self.values, slots.len() * len);
        for (slot, reading) in slots.iter().enumerate() {
            let Some((column, reading)) = reading else { continue };
            let rows = records.good.iter().map(|row| row.first_cell as usize);
            let values = &mut self.values[slot * len..][..len];
            block.parse_column(rows.clone(), *column, (slot, table.binding.parser(slot)), values);
            if reading.keeps_spaces {
                for (value, first_cell) in values.iter_mut().zip(rows) {
                    let raw = block.cell(first_cell + column);
                    if trim(raw).len() < raw.len() {
                        *value = reading.padded_value(raw);
                    }
                }
            }
        }
    }

    /// Finds the previous version of each row, for each check that has that in memory.
    pub(super) fn pair(&mut self, rows: TableRows) {
        for (at, check) in rows.table.plan.checks.iter().enumerate() {
            if check.comparison.is_some() {
                self.with_pairing(at, rows, Pairing::fill);
            }
        }
    }

    pub(super) fn with_pairing(
        &mut self,
        at: usize,
        rows: TableRows,
        work: impl FnOnce(&mut Pairing, &RowBatch),
    ) {
        if self.pairings.len() <= at {
            self.pairings.resize_with(at + 1, Pairing::default);
        }
        let mut pairing = std::mem::take(&mut self.pairings[at]);
        work(&mut pairing, &self.all(at, rows));
        self.pairings[at] = pairing;
    }

    /// Those of the check at `at`, once its rows are [paired](Self::pair).
    pub(super) fn ids(&self, at: usize) -> &RowIds {
        &self.pairings[at].ids
    }

    /// All well-formed rows, as the check at `at` reads them.
    fn all<'a>(&'a self, at: usize, rows: TableRows<'a>) -> RowBatch<'a> {
        let (bound, block, hint) = (rows.table.binding.check(at), rows.block, self.hint);
        let pairing = self.pairings.get(at).filter(|pairing| !pairing.pairs.is_empty());
        let pairs = pairing.map_or(&[][..], |pairing| &pairing.pairs);
        RowBatch {
            bound,
            block,
            rows: &rows.records.good,
            values: &self.values,
            pairs,
            old_rows: pairing.map(|pairing| &pairing.old_rows),
            hint,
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
        let all = self.all(at, rows);
        let mut selection = (0..all.len() as u32).collect();
        filter.select(&all, &mut selection, out);
        // Thousands of checks must not each keep room for every row.
        selection.shrink_to_fit();
        self.selections[at] = selection;
    }

    /// The batch of the check at `at`, once its rows are [selected](Self::select).
    pub(super) fn batch<'a>(&'a mut self, at: usize, rows: TableRows<'a>) -> RowBatch<'a> {
        let (bound, good) = (rows.table.binding.check(at), &rows.records.good);
        if bound.check.condition.is_empty() {
            return self.all(at, rows);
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
        RowBatch { rows: &self.selected_rows, values: &self.selected_values, ..self.all(at, rows) }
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
