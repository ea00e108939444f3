//! What the rest of its row says about a rare value. `Gambia` is no slip of `Zambia` if it has another capital.

use foldhash::HashMap;

use crate::audit::stretch::{Stretch, StretchColumn};

/// How many rows of a value, and how many columns to each side, are compared.
const ROWS: usize = 12;
const REACH: usize = 20;

/// Some rows of each of a column's chosen values, spread over all that have it.
pub(super) struct Rows<'a> {
    stretch: &'a Stretch,
    column: usize,
    by_id: HashMap<u32, Vec<usize>>,
}

impl<'a> Rows<'a> {
    pub(super) fn of(
        stretch: &'a Stretch,
        column: usize,
        ids: impl Iterator<Item = u32>,
    ) -> Rows<'a> {
        let mut by_id: HashMap<u32, Vec<usize>> = ids.map(|id| (id, Vec::new())).collect();
        for (row, id) in stretch.columns[column].ids.iter().enumerate() {
            if let Some(rows) = id.and_then(|id| by_id.get_mut(&id)) {
                rows.push(row);
            }
        }
        for rows in by_id.values_mut() {
            *rows = rows.iter().copied().step_by(rows.len().div_ceil(ROWS).max(1)).collect();
        }
        Rows { stretch, column, by_id }
    }

    /// Of the columns whose value goes with `usual`, in how many the row of `rare` agrees, and in how many not.
    pub(super) fn compare(&self, rare: u32, usual: u32) -> (usize, usize) {
        let (row, usual_rows) = (self.by_id[&rare][0], &self.by_id[&usual]);
        let (mut same, mut different) = (0, 0);
        let columns = self.stretch.columns.iter().enumerate();
        for (at, other) in columns.skip(self.column.saturating_sub(REACH)).take(2 * REACH + 1) {
            if at != self.column
                && let (Some(expected), Some(found)) =
                    (companion(other, usual_rows), other.ids[row])
            {
                same += usize::from(found == expected);
                different += usize::from(found != expected);
            }
        }
        (same, different)
    }
}

/// The value that most of these rows have, if that is unlikely to be chance.
fn companion(column: &StretchColumn, rows: &[usize]) -> Option<u32> {
    let count = |id: u32| rows.iter().filter(|&&row| column.ids[row] == Some(id)).count();
    let mut first = rows.iter().take(3).filter_map(|&row| column.ids[row]);
    let id = first.find(|&id| 4 * count(id) >= 3 * rows.len())?;
    let share = column.value(id).count as f64 / column.ids.len() as f64;
    (share <= 0.5 && share.powi(count(id) as i32 - 1) <= 0.05).then_some(id)
}
