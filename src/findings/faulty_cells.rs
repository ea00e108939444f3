//! Every cell with a violation in the first few rows that have any, listed or not, so that an
//! excerpt draws none of them as clean.

use super::violation::Spot;

/// Enough for an excerpt's rows from its finding down, with a few to spare for violations that are
/// found at the file's end.
const ROWS: usize = 6;

pub(super) struct FaultyCells {
    /// In row order, each with its columns. Column 0 is the whole row.
    rows: Vec<(u64, Vec<u32>)>,
    /// Nothing is known of the rows after this one.
    pub horizon: u64,
}

impl Default for FaultyCells {
    fn default() -> FaultyCells {
        FaultyCells { rows: Vec::new(), horizon: u64::MAX }
    }
}

impl FaultyCells {
    #[inline]
    pub(super) fn mark(&mut self, row: u64, column: usize) {
        if row <= self.horizon {
            self.insert(row, &[column as u32]);
        }
    }

    #[inline(never)]
    fn insert(&mut self, row: u64, columns: &[u32]) {
        match self.rows.binary_search_by_key(&row, |&(row, _)| row) {
            Ok(at) => self.rows[at].1.extend(columns),
            Err(at) => self.rows.insert(at, (row, columns.to_vec())),
        }
        if self.rows.len() >= ROWS {
            self.rows.truncate(ROWS);
            self.horizon = self.rows[ROWS - 1].0;
        }
    }

    pub(super) fn merge(&mut self, other: FaultyCells) {
        for (row, columns) in other.rows {
            if row <= self.horizon {
                self.insert(row, &columns);
            }
        }
    }

    pub(super) fn first(&self) -> Option<Spot> {
        let (row, columns) = self.rows.first()?;
        Some((*row, u64::from(*columns.iter().min()?)))
    }

    pub(super) fn has(&self, (row, column): Spot) -> bool {
        self.rows.iter().any(|(own, columns)| *own == row && columns.contains(&(column as u32)))
    }
}
