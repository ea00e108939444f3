//! How the tables of a group have changed from one version to the next. It knows no rule.

mod delivery;
mod habits;
mod order;

use std::sync::Arc;

use delivery::Delivery;
pub(super) use habits::{ColumnHabits, Habits, Step};
pub(super) use order::{History, of_groups};

use crate::diff::{Run, Version, find_key};
use crate::engine::Program;

/// A key that turns out to repeat in an older version is sought again, so many times in all.
const KEY_SEARCHES: usize = 3;

/// `rules` say how its tables are read, and `cells` is about how many one has.
pub(super) fn habits(
    history: &History,
    rules: &Arc<Program>,
    cells: u64,
    run: Run,
) -> Option<Habits> {
    let version = |table: &order::Table| {
        Some(Version::new(table.open(run.options)?, String::new(), Arc::clone(rules)))
    };
    let new = version(&history.steps.first()?.new)?;
    // In git, the first step is from the last commit to the work tree, and seldom changes anything.
    let mut witness = version(
        &history.steps.iter().take(if history.is_series { 1 } else { 3 }).next_back()?.old,
    )?;
    let follow = |key: Vec<usize>| -> Result<Habits, Box<Version>> {
        let mut habits = Habits::new(key, history.is_series, delivery::thinning(cells));
        let mut last: Option<(&order::Table, Delivery)> = None;
        for order::Step { old, new } in &history.steps {
            let read = |table| {
                let Some(version) = version(table) else { return Ok(None) };
                let delivery = Delivery::read(&version, &habits.key, habits.thinning, run);
                match delivery.filter(|delivery| habits.fits(delivery)) {
                    Some(delivery) if delivery.repeats_key => Err(Box::new(version)),
                    delivery => Ok(delivery),
                }
            };
            let after = match last.take() {
                Some((table, delivery)) if table == new => Some(delivery),
                _ => read(new)?,
            };
            // A version with other columns, or a broken one, says nothing of the usual change.
            let (Some(before), Some(after)) = (read(old)?, after) else { continue };
            habits.add(&before, &after);
            last = Some((old, before));
        }
        Ok(habits)
    };
    for _ in 0..KEY_SEARCHES {
        match find_key(&witness, &new, run).map(&follow) {
            Some(Ok(habits)) => return Some(habits),
            Some(Err(repeating)) => witness = *repeating,
            None => break,
        }
    }
    follow(Vec::new()).ok()
}
