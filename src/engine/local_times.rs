//! Settles the local times in the hour that comes twice, when the clocks go back.
//!
//! Which of its two readings a cell takes depends on the row above, so this step takes the blocks
//! in order. It comes before every rule, so that they all see the same instant.

use super::keys::{Groups, KeyColumns, RowKeys};
use super::program::Program;
use super::rule::Filter;
use super::storage::BatchStorage;
use super::table::{Table, TableRows};
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::value::{Form, Kind, Value, Zone};

#[derive(Clone)]
pub(super) struct LocalTimes<'a> {
    passes: Vec<Pass<'a>>,
}

/// Goes down one column, through the rows and the groups of one check.
#[derive(Clone)]
struct Pass<'a> {
    slot: usize,
    zone: &'a Zone,
    /// Its place in the plan.
    check: usize,
    filter: Option<&'a dyn Filter>,
    groups: Option<Groups>,
    /// By group.
    trails: Vec<Trail>,
}

impl<'a> LocalTimes<'a> {
    /// `None` if no column of times has a zone.
    pub(super) fn of(table: &Table<'a>, program: &'a Program) -> Option<LocalTimes<'a>> {
        let mut passes = Vec::new();
        for (slot, reading) in table.binding.slots.iter().enumerate() {
            let Some((column, reading)) = reading else { continue };
            let Kind::Moment(Some(Form::DateTime), format) = reading.kind else { continue };
            let Some(zone) = format.zone() else { continue };
            for (check, bound) in guides(table, program, *column) {
                let groups = group_key(bound, *column).map(Groups::new);
                let filter = program.checks[check].filter.as_deref();
                passes.push(Pass { slot, zone, check, filter, groups, trails: Vec::new() });
            }
        }
        (!passes.is_empty()).then_some(LocalTimes { passes })
    }

    /// Returns how many bytes it remembers.
    pub(super) fn settle(&mut self, storage: &mut BatchStorage, rows: TableRows) -> usize {
        self.passes.iter_mut().map(|pass| pass.settle(storage, rows)).sum()
    }
}

/// The checks that decide which row is "the row above" in `column`. Checks with groups come first,
/// then those whose rules remember rows. A row that one check's `when` leaves out is settled by the
/// next check.
fn guides<'a>(table: &Table<'a>, program: &Program, column: usize) -> Vec<(usize, BoundCheck<'a>)> {
    let takes_all_rows = |bound: &BoundCheck| bound.check.condition.is_empty();
    let mut checks: Vec<_> =
        table.checks().enumerate().filter(|(_, bound)| bound.reads(column)).collect();
    checks.sort_by_key(|(at, bound)| {
        let remembers = program.checks[*at].rules.iter().any(|rule| rule.tracker().is_some());
        (group_key(*bound, column).is_none(), !remembers, !takes_all_rows(bound))
    });
    if let Some(last) = checks.iter().position(|(_, bound)| takes_all_rows(bound)) {
        checks.truncate(last + 1);
    }
    checks
}

/// A column of times cannot be grouped by itself before it is settled.
fn group_key(bound: BoundCheck, times: usize) -> Option<KeyColumns> {
    Groups::key_of(&bound).filter(|key| !key.columns.contains(&times))
}

impl Pass<'_> {
    fn settle(&mut self, storage: &mut BatchStorage, rows: TableRows) -> usize {
        // What is wrong with a `when` is reported when the rules run.
        storage.select(self.check, self.filter, rows, &mut Findings::unheard());
        let batch = storage.batch(self.check, rows);
        if let Some(groups) = &mut self.groups {
            groups.assign(&RowKeys::of(&batch, &groups.key));
        }
        self.trails.resize(self.groups.as_ref().map_or(1, Groups::len), Trail::START);
        storage.update(self.slot, self.check, rows, |row, value| {
            let trail = &mut self.trails[self.groups.as_ref().map_or(0, |all| all.of_rows[row])];
            if let Some(readings) = self.zone.readings(*value) {
                *value = trail.choose(readings);
            }
            trail.extend(*value);
        });
        size_of_val(&self.trails[..]) + self.groups.as_ref().map_or(0, Groups::memory)
    }
}

/// How the times of one group have run so far.
#[derive(Clone)]
struct Trail {
    last: Value,
    /// The last change from one time to another, in nanoseconds.
    pace: i128,
    /// Whether a row has ever had the same instant as the row above.
    has_ties: bool,
}

impl Trail {
    const START: Trail = Trail { last: Value::Missing, pace: 0, has_ties: false };

    /// The reading that follows the last time, in the direction in which the times run.
    fn choose(&self, [first, second]: [Value; 2]) -> Value {
        let (direction, near, far) =
            if self.pace < 0 { (-1, second, first) } else { (1, first, second) };
        let Some(change) = near.nanos_since(self.last) else { return first };
        // In a busy log, two events in one second are not an hour apart.
        let is_tie =
            change == 0 && self.has_ties && Some(self.pace.abs()) < second.nanos_since(first);
        if change * direction > 0 || is_tie { near } else { far }
    }

    fn extend(&mut self, value: Value) {
        if !value.is_present() {
            return;
        }
        match value.nanos_since(self.last) {
            Some(0) => self.has_ties = true,
            Some(change) => self.pace = change,
            None => {}
        }
        self.last = value;
    }
}
