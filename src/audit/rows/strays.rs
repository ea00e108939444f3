//! A value that belongs to the column beside it.

use crate::audit::doubt::{Cells, Doubt, cells};
use crate::audit::stretch::{Distinct, Stretch, StretchColumn};
use crate::read::Class;

/// A value is at home in a column that has it so many times as often.
const FACTOR: u64 = 10;
const MAX_STRAYS: u64 = 2;

pub(crate) fn strays(stretch: &Stretch) -> Vec<Doubt> {
    let pairs = (1..stretch.columns.len()).flat_map(|at| [(at - 1, at), (at, at - 1)]);
    pairs.flat_map(|(own, other)| from_neighbour(stretch, own, other)).collect()
}

/// How often `home` has a value of `column`, if that is far more often.
fn count_at_home(value: Distinct, home: &StretchColumn) -> Option<u64> {
    let is_word = value.class == Class::Name && value.count <= MAX_STRAYS;
    let there = is_word.then(|| home.find(value.raw))??.count;
    (there >= FACTOR * value.count).then_some(there)
}

/// The cells of `column` with a name that `home` has at least as often.
fn shared_cells(column: &StretchColumn, home: &StretchColumn) -> u64 {
    let cells = |own: Distinct, there: Distinct| own.count * u64::from(there.count >= own.count);
    // The fewer values are looked for among the more.
    if column.values().len() <= home.values().len() {
        let names = column.values_of(Class::Name);
        names.filter_map(|own| Some(cells(own, home.find(own.raw)?))).sum()
    } else {
        let names = home.values_of(Class::Name);
        names.filter_map(|there| Some(cells(column.find(there.raw)?, there))).sum()
    }
}

fn from_neighbour(stretch: &Stretch, own: usize, other: usize) -> Vec<Doubt> {
    let (column, home) = (&stretch.columns[own], &stretch.columns[other]);
    if home.highest_count() < FACTOR {
        return Vec::new();
    }
    // Two columns of teams, or of towns, share their values on purpose.
    let shared = shared_cells(column, home);
    if shared == 0 || shared > (column.filled() / 50).max(MAX_STRAYS) {
        return Vec::new();
    }
    let doubt = |row: usize| {
        let cell = column.cell(row)?;
        let there = count_at_home(cell, home)?;
        let beside = home.cell(row);
        let is_swap = beside.is_some_and(|beside| {
            beside.count <= MAX_STRAYS
                && (count_at_home(beside, column).is_some() || beside.class != cell.class)
        });
        // A town may be named like its county. Here the other column must lack a value of its own.
        if !is_swap
            && beside.is_some_and(|beside| beside.count >= FACTOR)
            && column.values().len() as u64 * FACTOR > column.filled()
        {
            return None;
        }
        let claim = format!("belongs in {}, which has it in {}", home.title, cells(there));
        let doubt =
            Doubt::new(own, Cells::Rows(vec![row]), claim, if is_swap { 0.97 } else { 0.8 });
        let hint = is_swap.then_some("the two cells seem to be swapped");
        Some(Doubt {
            hint,
            ..doubt.suggesting(beside.filter(|_| is_swap).map(|beside| beside.text))
        })
    };
    (0..stretch.rows()).filter_map(doubt).collect()
}
