//! What happened between versions, counted as the rules between versions count it.

use super::delivery::{Cell, Delivery};

pub(crate) struct Habits {
    /// The columns that pair rows. With none, whole rows are paired.
    pub key: Vec<usize>,
    pub is_series: bool,
    /// One in how many rows was compared. The counts are scaled up to all rows.
    pub thinning: u64,
    /// The newest first.
    pub steps: Vec<Step>,
    pub columns: Vec<ColumnHabits>,
    names: Vec<String>,
}

/// From one version to the next.
#[derive(Clone, Copy, Default)]
pub(crate) struct Step {
    pub old_rows: u64,
    pub new_rows: u64,
    pub added: u64,
    pub removed: u64,
    pub edited: u64,
    pub emptied: u64,
}

impl Step {
    pub(crate) fn changed(&self) -> u64 {
        self.added + self.removed + self.edited
    }
}

/// How often something happened to a column's cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub cells: u64,
    /// The steps in which it happened at all.
    pub steps: usize,
    /// The most in one step, as a share of the old rows.
    pub worst_share: f64,
}

#[derive(Clone, Default)]
pub(crate) struct ColumnHabits {
    pub changes: Tally,
    pub rises: Tally,
    pub falls: Tally,
    /// As a share of the old value.
    pub deepest_fall: f64,
    /// The most that the median moved in one step, as a share of the old one.
    pub level_move: f64,
    /// The median that lay closest to zero.
    pub least_level: f64,
    /// In the newest version: the share of cells with a value, and how many different ones they have.
    pub filled: f64,
    pub distinct: usize,
    /// And how many lie between 1 and 9.
    pub small_counts: usize,
}

impl Habits {
    pub(super) fn new(key: Vec<usize>, is_series: bool, thinning: u64) -> Habits {
        let (steps, columns, names) = Default::default();
        Habits { key, is_series, thinning, steps, columns, names }
    }

    /// Whether a version has the columns of the newest.
    pub(super) fn fits(&self, delivery: &Delivery) -> bool {
        self.columns.is_empty()
            || (delivery.width, &delivery.names) == (self.columns.len(), &self.names)
    }

    /// Takes the steps from the newest to the oldest.
    pub(super) fn add(&mut self, old: &Delivery, new: &Delivery) {
        if self.columns.is_empty() {
            let column = |at| {
                let (filled, distinct) = new.filling(at);
                ColumnHabits {
                    filled,
                    distinct,
                    small_counts: new.small_counts(at),
                    least_level: f64::INFINITY,
                    ..Default::default()
                }
            };
            (self.columns, self.names) = ((0..new.width).map(column).collect(), new.names.clone());
        }
        if !self.fits(old) || !self.fits(new) {
            return;
        }
        let mut step = Step { old_rows: old.rows, new_rows: new.rows, ..Step::default() };
        let (mut counts, scale) = (vec![[0; 3]; new.width], self.thinning);
        step.removed = old.by_key.values().map(|&(_, copies)| copies * scale).sum();
        for (key, &(row, copies)) in &new.by_key {
            let (old_row, old_copies) = old.by_key.get(key).copied().unwrap_or_default();
            step.added += copies.saturating_sub(old_copies) * scale;
            step.removed -= copies.min(old_copies) * scale;
            if old_copies == 0 {
                continue;
            }
            let mut is_edited = false;
            for (at, (before, after)) in old.row(old_row).iter().zip(new.row(row)).enumerate() {
                if before.hash != after.hash {
                    is_edited = true;
                    step.emptied += u64::from(after.hash == 0) * scale;
                    self.columns[at].count_change(before, after, &mut counts[at]);
                }
            }
            step.edited += u64::from(is_edited) * scale;
        }
        // A commit may leave a table as it was, and so may the work tree.
        if step.changed() == 0 && !self.is_series {
            return;
        }
        for (at, (column, counts)) in self.columns.iter_mut().zip(counts).enumerate() {
            let tallies = [&mut column.changes, &mut column.rises, &mut column.falls];
            for (tally, cells) in tallies.into_iter().zip(counts.map(|cells| cells * scale)) {
                tally.cells += cells;
                tally.steps += usize::from(cells > 0);
                tally.worst_share = tally.worst_share.max(cells as f64 / old.rows as f64);
            }
            column.follow_level(old.median(at), new.median(at));
        }
        self.steps.push(step);
    }
}

impl ColumnHabits {
    /// `counts` are this step's changes, rises and falls.
    fn count_change(&mut self, before: &Cell, after: &Cell, counts: &mut [u64; 3]) {
        let rise = after.number - before.number;
        counts[0] += 1;
        counts[1] += u64::from(rise > 0.0);
        counts[2] += u64::from(rise < 0.0);
        self.deepest_fall = self.deepest_fall.max(-rise / before.number.abs());
    }

    fn follow_level(&mut self, old: f64, new: f64) {
        let moved = ((new - old) / old).abs();
        self.level_move = self.level_move.max(if moved.is_nan() { f64::INFINITY } else { moved });
        self.least_level = self.least_level.min(old.abs()).min(new.abs());
    }
}
