//! Settles the local times in the hour that comes twice, when the clocks go back.
//!
//! Which of its two readings a cell takes depends on the row above, so this step takes the blocks
//! in order. It comes before every rule, so that they all see the same instant.

use serde::{Deserialize, Serialize};

use super::keys::{Groups, KeyColumns, RowKeys};
use super::program::Program;
use super::rule::Filter;
use super::storage::BatchStorage;
use super::table::{Table, TableRows};
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::spill::{Answers, Disk, Recall, decode, encode};
use crate::value::{Form, Kind, Value, Zone};

#[derive(Clone)]
pub(super) struct LocalTimes<'a> {
    passes: Vec<Pass<'a>>,
}

/// Goes down one column, through the rows and the groups of one check.
#[derive(Clone)]
struct Pass<'a> {
    slot: usize,
    column: usize,
    zone: &'a Zone,
    /// Its place in the plan.
    check: usize,
    filter: Option<&'a dyn Filter>,
    groups: Option<Groups>,
    /// By group.
    trails: Vec<Trail>,
    stage: Stage,
}

#[derive(Clone)]
enum Stage {
    InMemory,
    /// It settles nothing during its preview, and nor do the passes after it.
    Previewing,
    /// These give the trails of each block's groups.
    Spilled(Answers),
}

/// Follows the groups of one pass through the rest of the table, on disk.
pub(super) struct TrailPreview<'a> {
    pass: Pass<'a>,
    recall: Recall,
}

#[derive(Serialize, Deserialize)]
enum Note {
    Earlier(Trail),
    Next(Value),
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
                let (column, trails, stage) = (*column, Vec::new(), Stage::InMemory);
                passes.push(Pass { slot, column, zone, check, filter, groups, trails, stage });
            }
        }
        (!passes.is_empty()).then_some(LocalTimes { passes })
    }

    /// Returns how many bytes it remembers.
    pub(super) fn settle(&mut self, storage: &mut BatchStorage, rows: TableRows) -> usize {
        let is_ready = |pass: &&mut Pass| !matches!(pass.stage, Stage::Previewing);
        self.passes.iter_mut().take_while(is_ready).for_each(|pass| pass.settle(storage, rows));
        self.memory()
    }

    pub(super) fn memory(&self) -> usize {
        self.passes.iter().map(Pass::memory).sum()
    }

    /// Spills the first pass that holds more than its part of `room`.
    pub(super) fn spill(&mut self, room: usize, disk: &Disk) -> Option<TrailPreview<'a>> {
        let room_each = room / self.passes.len();
        let pass = self.passes.iter_mut().find(|pass| pass.memory() > room_each)?;
        let (groups, mut recall) = (pass.groups.as_mut()?, Recall::on(disk));
        for (group, trail) in std::mem::take(&mut pass.trails).into_iter().enumerate() {
            recall.tell(groups.key(group), &Note::Earlier(trail));
        }
        groups.spill();
        pass.stage = Stage::Previewing;
        Some(TrailPreview { pass: pass.clone(), recall })
    }

    pub(super) fn end_preview(&mut self, TrailPreview { pass, mut recall }: TrailPreview) {
        recall.answer(|known, note| {
            let mut trail = if known.is_empty() { Trail::START } else { decode(known) };
            match decode(note) {
                Note::Earlier(earlier) => trail = earlier,
                Note::Next(mut value) => trail.settle(pass.zone, &mut value),
            }
            known.clear();
            encode(&trail, known);
        });
        let waiting = self.passes.iter_mut().find(|own| matches!(own.stage, Stage::Previewing));
        waiting.expect("`spill` has marked it").stage = Stage::Spilled(recall.into_answers());
    }
}

impl TrailPreview<'_> {
    pub(super) fn take(&mut self, storage: &mut BatchStorage, rows: TableRows) {
        self.pass.group_rows(storage, rows);
        let (batch, Some(groups)) = (storage.batch(self.pass.check, rows), &self.pass.groups)
        else {
            return;
        };
        for (row, &value) in batch.values(self.pass.column).iter().enumerate() {
            let (key, is_first) = (groups.key(groups.of_rows[row]), groups.is_first(row));
            self.recall.note(key, &Note::Next(value), is_first);
        }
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
    fn group_rows(&mut self, storage: &mut BatchStorage, rows: TableRows) {
        // What is wrong with a `when` is reported when the rules run.
        storage.select(self.check, self.filter, rows, &mut Findings::unheard());
        let batch = storage.batch(self.check, rows);
        if let Some(groups) = &mut self.groups {
            groups.assign(&RowKeys::of(&batch, &groups.key));
        }
    }

    fn settle(&mut self, storage: &mut BatchStorage, rows: TableRows) {
        self.group_rows(storage, rows);
        let count = self.groups.as_ref().map_or(1, Groups::len);
        if let Stage::Spilled(answers) = &mut self.stage {
            self.trails = (0..count).map(|_| answers.next().map_or(Trail::START, decode)).collect();
        }
        self.trails.resize(count, Trail::START);
        storage.update(self.slot, self.check, rows, |row, value| {
            let group = self.groups.as_ref().map_or(0, |all| all.of_rows[row]);
            self.trails[group].settle(self.zone, value);
        });
    }

    fn memory(&self) -> usize {
        match (&self.stage, &self.groups) {
            (Stage::InMemory, Some(groups)) => groups.memory() + size_of_val(&self.trails[..]),
            _ => 0,
        }
    }
}

/// How the times of one group have run so far.
#[derive(Clone, Serialize, Deserialize)]
struct Trail {
    last: Value,
    /// The last change from one time to another, in nanoseconds.
    pace: i128,
    /// Whether a row has ever had the same instant as the row above.
    has_ties: bool,
}

impl Trail {
    const START: Trail = Trail { last: Value::Missing, pace: 0, has_ties: false };

    /// Takes the group's next time.
    fn settle(&mut self, zone: &Zone, value: &mut Value) {
        if let Some(readings) = zone.readings(*value) {
            *value = self.choose(readings);
        }
        self.extend(*value);
    }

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
