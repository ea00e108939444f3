//! Finds the cells that lie under a merge, one row after another.

use super::rows::Merge;
use crate::source::{CellKind, Formatting, TypedCell};

pub(super) struct Merges {
    /// Those that start further down, with the next one last.
    ahead: Vec<Merge>,
    /// For each column, the first row that the merges so far leave uncovered.
    free_from: Vec<u64>,
    row: u64,
}

impl Merges {
    pub(super) fn new(mut merges: Vec<Merge>, width: usize) -> Merges {
        merges.sort_by_key(|merge| std::cmp::Reverse(merge.first));
        Merges { ahead: merges, free_from: vec![0; width], row: 0 }
    }

    /// Whether no later row has a cell to mark.
    pub(super) fn are_behind(&self) -> bool {
        self.ahead.is_empty() && self.free_from.iter().all(|&from| from <= self.row)
    }

    /// Marks the cells of the next row, and adds the nulls at its end that need a mark.
    pub(super) fn mark(&mut self, cells: &mut Vec<TypedCell>) {
        let (row, mut firsts) = (self.row, Vec::new());
        self.row += 1;
        while let Some(Merge { first, last }) = self.ahead.pop_if(|merge| merge.first.row <= row) {
            // A merge that shows nothing explains nothing.
            if cells.get(first.column as usize).is_some_and(|cell| cell.kind != CellKind::Null) {
                firsts.push(first.column as usize);
                let columns = self.free_from.iter_mut().take(last.column as usize + 1);
                // Sound merges do not overlap. Stopping at one that does bounds the work.
                let free = columns.skip(first.column as usize).take_while(|from| **from <= row);
                free.for_each(|from| *from = last.row.saturating_add(1));
            }
        }
        for column in (0..self.free_from.len()).filter(|&column| self.free_from[column] > row) {
            if firsts.binary_search(&column).is_err() {
                cells.resize(cells.len().max(column + 1), TypedCell::NULL);
                cells[column].formatting = Some(Formatting::Merged);
            }
        }
    }
}
