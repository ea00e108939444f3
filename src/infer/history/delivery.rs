//! One version of a table in memory, with just enough of each cell to compare it.

use foldhash::{HashMap, HashSet};

use crate::diff::{Run, Version, joint_hash, value_hash};
use crate::plan::Check;
use crate::value::Value;

/// Of a larger table, only the rows with some of the keys are kept.
const MAX_CELLS: u64 = 1_500_000;

/// One in how many rows is kept of a table of this size.
pub(super) fn thinning(cells: u64) -> u64 {
    cells.div_ceil(MAX_CELLS).max(1)
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// 0 if it is missing.
    pub hash: u64,
    /// The seconds of a date, and NaN for all that has no order.
    pub number: f64,
}

pub(super) struct Delivery {
    pub names: Vec<String>,
    pub width: usize,
    /// Also those that are not kept.
    pub rows: u64,
    cells: Vec<Cell>,
    /// By the hash of a key, or else of a whole row: the first row that has it, and how many do.
    pub by_key: HashMap<u64, (usize, u64)>,
    pub repeats_key: bool,
}

impl Delivery {
    /// `None` if it cannot be read, or has no rows.
    pub(super) fn read(
        version: &Version,
        key: &[usize],
        thinning: u64,
        run: Run,
    ) -> Option<Delivery> {
        let (mut cells, mut by_key, mut buffer) = (Vec::new(), HashMap::default(), Vec::new());
        let program = version.program(Check::default(), run);
        let outcome = version.read(&program, None, run, |block| {
            let batch = block.of(0);
            let all = Vec::from_iter(0..batch.layout.width);
            let identifying = if key.is_empty() { &all[..] } else { key };
            for row in 0..batch.len() {
                let mut hash = |at: usize| value_hash(batch.cell(row, at), &mut buffer);
                let id = joint_hash(
                    identifying.iter().filter(|&&at| at < all.len()).map(|&at| hash(at)),
                );
                if id.is_multiple_of(thinning) {
                    by_key.entry(id).or_insert((cells.len() / all.len(), 0)).1 += 1;
                    let cell =
                        |&at: &usize| Cell { hash: hash(at), number: number(batch.cell(row, at)) };
                    cells.extend(all.iter().map(cell));
                }
            }
            Some(size_of_val(&cells[..]))
        });
        let (head, result) = outcome.ok().filter(|_| !cells.is_empty())?;
        let repeats_key = !key.is_empty() && by_key.len() * head.width < cells.len();
        Some(Delivery {
            names: head.names,
            width: head.width,
            rows: result.rows,
            cells,
            by_key,
            repeats_key,
        })
    }

    pub(super) fn row(&self, row: usize) -> &[Cell] {
        &self.cells[row * self.width..][..self.width]
    }

    fn column(&self, at: usize) -> impl Iterator<Item = &Cell> {
        self.cells[at..].iter().step_by(self.width)
    }

    /// NaN if the column has no numbers.
    pub(super) fn median(&self, at: usize) -> f64 {
        let mut numbers = Vec::from_iter(self.column(at).map(|cell| cell.number));
        numbers.retain(|number| !number.is_nan());
        let Some(last) = numbers.len().checked_sub(1) else { return f64::NAN };
        let mut nth = |n| *numbers.select_nth_unstable_by(n, f64::total_cmp).1;
        (nth(last / 2) + nth(last.div_ceil(2))) / 2.0
    }

    pub(super) fn small_counts(&self, at: usize) -> usize {
        self.column(at).filter(|cell| (1.0..10.0).contains(&cell.number)).count()
    }

    /// The share of a column's cells that have a value, and how many different values there are.
    pub(super) fn filling(&self, at: usize) -> (f64, usize) {
        let values = || self.column(at).map(|cell| cell.hash).filter(|&hash| hash != 0);
        let share = values().count() as f64 / self.column(at).count() as f64;
        (share, HashSet::from_iter(values()).len())
    }
}

fn number(cell: crate::value::Cell) -> f64 {
    match cell.value {
        Value::Date(moment, _) => moment.seconds as f64,
        _ => cell.approximate().unwrap_or(f64::NAN),
    }
}
