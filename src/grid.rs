//! The built-in rule on a grid in memory.

use crate::rules::neighbour::{BUILT_IN, Direction};

/// Whether every cell equals the cell below it, and differs from the cell to its right.
///
/// It allocates nothing, and stops at the first fault. A ragged grid is false, and an empty one
/// true. To learn where the faults are, use [`Checker::check_grid`](crate::Checker::check_grid).
///
/// ```
/// use gridcheck::satisfies_conditions;
///
/// assert!(satisfies_conditions(&[[1, 0, 2], [1, 0, 2]]));
/// assert!(!satisfies_conditions(&[[1, 1, 1], [0, 0, 0]]));
/// assert!(!satisfies_conditions(&[vec!["oak", "elm"], vec!["oak"]]));
/// ```
pub fn satisfies_conditions<Row: AsRef<[T]>, T: PartialEq>(grid: &[Row]) -> bool {
    let mut above: Option<&[T]> = None;
    grid.iter().map(AsRef::as_ref).all(|row| {
        let above = above.replace(row);
        above.is_none_or(|above| above.len() == row.len())
            && BUILT_IN.iter().all(|(direction, relation)| {
                let (earlier, later) = match direction {
                    Direction::Right => (row, row.get(1..).unwrap_or_default()),
                    _ => (above.unwrap_or_default(), row),
                };
                earlier
                    .iter()
                    .zip(later)
                    .all(|(earlier, later)| relation.holds_if_equal(earlier == later))
            })
    })
}
