//! More groups than fit in memory. Their rows wait on disk, and are added up one group at a time.

use serde::{Deserialize, Serialize};

use super::condition::Condition;
use super::group::{Argument, Group, argument_of};
use super::total::Function;
use crate::engine::{Groups, RowBatch};
use crate::expression::{Computed, Evaluation};
use crate::findings::Findings;
use crate::keys::KeyTable;
use crate::spill::{ByKey, Disk, decode, encode};

pub(super) struct SpilledGroups {
    /// By the key of a group.
    notes: ByKey,
    /// By a group's key, an aggregate's place and a value: whether that value is counted already.
    values: ByKey,
    /// Whether the groups need their `other_rows`.
    keeps_rows: bool,
}

#[derive(Serialize, Deserialize)]
enum Note {
    /// As it was in memory.
    Earlier(Group),
    /// With the group that it starts, if it is the first of that group in its block.
    Row { number: u64, starts: Option<Group>, arguments: Vec<Argument> },
    /// One more value for the `count(distinct x)` at this place.
    Distinct(usize),
}

/// Without `group-by`, the whole table is one group.
fn key_of(groups: Option<&Groups>, group: usize) -> &[u8] {
    groups.map_or(&[], |groups| groups.key(group))
}

impl SpilledGroups {
    /// Each key in `seen` is the number of a group, an aggregate's place and a value.
    pub(super) fn new(
        earlier: Vec<Group>,
        seen: &KeyTable,
        groups: Option<&Groups>,
        disk: &Disk,
    ) -> SpilledGroups {
        let mut all =
            SpilledGroups { notes: ByKey::on(disk), values: ByKey::on(disk), keeps_rows: false };
        for (number, group) in earlier.into_iter().enumerate() {
            all.notes.push(key_of(groups, number), &Note::Earlier(group));
        }
        for (number, at, value) in seen.keys().map(decode) {
            all.add_value(key_of(groups, number), at, value, true);
        }
        all
    }

    fn add_value(&mut self, group: &[u8], at: usize, value: &[u8], is_counted: bool) {
        let mut key = Vec::new();
        encode(&(group, at, value), &mut key);
        self.values.push(&key, &is_counted);
    }

    pub(super) fn add(
        &mut self,
        condition: &Condition,
        batch: &RowBatch,
        groups: Option<&Groups>,
        arguments: &[Evaluation],
        out: &mut Findings,
    ) {
        for row in 0..batch.len() {
            let key = key_of(groups, groups.map_or(0, |groups| groups.of_rows[row]));
            let is_first = groups.map_or(row == 0, |groups| groups.is_first(row));
            let starts = is_first.then(|| Group::starting_at(condition, batch, row));
            let number = batch.row_number(row);
            if !batch.check.group_by.is_empty() {
                self.keeps_rows = out.await_group_of(number);
                starts.iter().for_each(|_| out.await_row(number));
            }
            let all = condition.aggregates.iter().zip(arguments).enumerate();
            let arguments = all.map(|(at, (aggregate, argument))| {
                argument_of(aggregate, argument, batch, row, |value| {
                    self.add_value(key, at, value, false);
                    false
                })
            });
            let note = Note::Row { number, starts, arguments: arguments.collect() };
            self.notes.push(key, &note);
        }
    }

    pub(super) fn for_each(mut self, condition: &Condition, mut each: impl FnMut(&Group)) {
        self.values.for_each(|record, is_first| {
            if is_first && !decode::<bool>(record.note) {
                let (group, at): (&[u8], usize) = decode(record.key);
                self.notes.push(group, &Note::Distinct(at));
            }
        });
        let mut current = None;
        self.notes.for_each(|record, is_first| {
            current.take_if(|_| is_first).inspect(&mut each);
            match decode(record.note) {
                Note::Earlier(group) => current = Some(group),
                Note::Row { number, starts, arguments } => {
                    match &mut current {
                        Some(group) => group.other_rows.extend(self.keeps_rows.then_some(number)),
                        None => current = starts,
                    }
                    if let Some(group) = &mut current {
                        group.add(&condition.aggregates, number, arguments.into_iter());
                    }
                }
                Note::Distinct(at) => {
                    if let Some(Group { totals: Ok(totals), .. }) = &mut current {
                        _ = totals[at].add(Function::CountDistinct, Computed::Null);
                    }
                }
            }
        });
        current.inspect(each);
    }
}
