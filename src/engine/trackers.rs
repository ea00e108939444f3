//! What the checks of one file remember of earlier rows, in memory or on disk.

use super::batch::RowBatch;
use super::keys::Groups;
use super::program::Program;
use super::rule::{Sequence, Tracker};
use super::table::{Extent, Table, TableRows};
use super::worker::Worker;
use crate::findings::{Findings, Origin};
use crate::plan::Check;

/// For the rule at `rule` in the check at `at`.
pub(super) fn origin(check: &Check, at: usize, rule: Option<usize>) -> Option<Origin> {
    let origin = Origin { check: at as u32, rule: rule.map(|place| place as u32) };
    (!check.allowances.is_empty()).then_some(origin)
}

pub(super) struct Trackers<'a> {
    table: &'a Table<'a>,
    /// One for each check.
    checks: Vec<OfCheck<'a>>,
}

struct OfCheck<'a> {
    trackers: Vec<OfRule<'a>>,
    groups: Option<Groups>,
}

struct OfRule<'a> {
    /// The rule's place in its check.
    place: usize,
    tracker: Box<dyn Tracker + 'a>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    InMemory,
    Previewing,
    Spilled,
}

impl OfCheck<'_> {
    fn memory(&self) -> usize {
        let of_trackers = self.trackers.iter().map(|own| own.tracker.memory());
        of_trackers.fold(self.groups.as_ref().map_or(0, Groups::memory), usize::saturating_add)
    }

    fn has(&self, stage: Stage) -> bool {
        self.trackers.iter().any(|own| own.stage == stage)
    }
}

impl<'a> Trackers<'a> {
    pub(super) fn new(table: &'a Table<'a>, program: &'a Program) -> Trackers<'a> {
        let checks = table.checks().zip(&program.checks).map(|(bound, check)| {
            let trackers =
                Vec::from_iter(check.rules.iter().enumerate().filter_map(|(place, rule)| {
                    Some(OfRule { place, tracker: rule.tracker()?, stage: Stage::InMemory })
                }));
            let key = Groups::key_of(&bound).filter(|_| !trackers.is_empty());
            OfCheck { trackers, groups: key.map(Groups::new) }
        });
        Trackers { table, checks: checks.collect() }
    }

    /// Takes the next block. `before` is what the blocks before it have held.
    pub(super) fn check(&mut self, worker: &mut Worker, before: &Extent, out: &mut Findings) {
        self.visit(
            worker,
            before,
            |_| true,
            |own, batch, sequence| {
                batch.check.enter(out);
                out.origin = origin(batch.check, sequence.check, Some(own.place));
                own.tracker.check(batch, sequence, out);
            },
        );
    }

    pub(super) fn preview(&mut self, worker: &mut Worker) {
        let is_waiting = |own: &OfRule| own.stage == Stage::Previewing;
        self.visit(worker, &Extent::default(), is_waiting, |own, batch, sequence| {
            own.tracker.preview(batch, sequence);
        });
    }

    fn visit(
        &mut self,
        Worker { block, records, storage, keys }: &mut Worker,
        before: &Extent,
        is_wanted: impl Fn(&OfRule) -> bool,
        mut each: impl FnMut(&mut OfRule, &RowBatch, &Sequence),
    ) {
        let rows = TableRows { table: self.table, block, records };
        for (at, OfCheck { trackers, groups }) in self.checks.iter_mut().enumerate() {
            if !trackers.iter().any(&is_wanted) {
                continue;
            }
            let batch = storage.batch(at, rows);
            if let Some(groups) = groups {
                groups.assign(&keys.get(at, &batch, &groups.key));
            }
            let sequence = Sequence {
                rows: records,
                groups: groups.as_ref(),
                rows_before: before.rows,
                last_broken_before: before.last_broken_row,
                is_last: block.is_last,
                prepared: keys,
                check: at,
            };
            for own in trackers.iter_mut().filter(|own| is_wanted(own)) {
                each(own, &batch, &sequence);
            }
        }
    }

    /// Runs after the last block, for the check at `at`.
    pub(super) fn finish(&mut self, at: usize, is_whole: bool, out: &mut Findings) {
        let bound = self.table.binding.check(at);
        for OfRule { place, tracker, .. } in &mut self.checks[at].trackers {
            out.origin = origin(bound.check, at, Some(*place));
            tracker.finish(&bound, is_whole, out);
        }
    }

    pub(super) fn memory(&self) -> usize {
        self.checks.iter().map(OfCheck::memory).fold(0, usize::saturating_add)
    }

    /// Whether any of them needs keys of other files that are on disk.
    pub(super) fn starts_spilled(&self) -> bool {
        self.table.checks().zip(&self.checks).any(|(bound, check)| {
            check.trackers.iter().any(|own| own.tracker.starts_spilled(&bound))
        })
    }

    /// Spills the larger ones, until they all hold at most `room` bytes. Returns the places of the
    /// checks that need a preview.
    pub(super) fn spill(&mut self, room: usize) -> Vec<usize> {
        let count: usize = self.checks.iter().map(|check| check.trackers.len()).sum();
        let (disk, room_each) = (self.table.disk(), room / count.max(1));
        for (bound, check) in self.table.checks().zip(&mut self.checks) {
            let needs_disk = |own: &OfRule| {
                own.stage == Stage::InMemory
                    && (own.tracker.memory() > room_each || own.tracker.starts_spilled(&bound))
            };
            // Trackers that share the numbers of their groups can only give them up together.
            let takes_all = check.groups.is_some()
                && (check.memory() > room_each || check.trackers.iter().any(needs_disk));
            for own in &mut check.trackers {
                if needs_disk(own) || (takes_all && own.stage == Stage::InMemory) {
                    let wants_preview = own.tracker.spill(&bound, check.groups.as_ref(), disk);
                    own.stage = if wants_preview { Stage::Previewing } else { Stage::Spilled };
                }
            }
            check.groups.iter_mut().filter(|_| takes_all).for_each(Groups::spill);
        }
        (0..self.checks.len()).filter(|&at| self.checks[at].has(Stage::Previewing)).collect()
    }

    pub(super) fn end_preview(&mut self) {
        for (bound, check) in self.table.checks().zip(&mut self.checks) {
            for own in check.trackers.iter_mut().filter(|own| own.stage == Stage::Previewing) {
                own.tracker.end_preview(&bound);
                own.stage = Stage::Spilled;
            }
        }
    }
}
