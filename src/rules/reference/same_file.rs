//! References within one file. A row may refer to a later one, so a miss is a finding only at the end.

use serde::{Deserialize, Serialize};

use super::referent::{REFERENCE, Reference};
use crate::engine::{Groups, RowBatch, Sequence, Tracker};
use crate::findings::Findings;
use crate::keys::KeyTable;
use crate::plan::{BoundCheck, ColumnRef};
use crate::read::Position;
use crate::result::Finding;
use crate::spill::{ByKey, Disk, Log, Recall, decode, keep_first};

pub(super) struct SameFile<'a> {
    rule: &'a Reference,
    to: &'a [ColumnRef],
    keys: KeyTable,
    /// Of [`Open`] references.
    open: Log,
    /// Takes the place of `keys` during the preview.
    spilled_keys: Option<ByKey>,
    /// Is asked about the open references, and then about all later ones.
    absent: Option<Recall>,
}

/// A reference to a key that had not come yet.
#[derive(Serialize, Deserialize)]
struct Open<'a> {
    key: &'a [u8],
    position: Position,
    text: &'a [u8],
    message: &'a str,
}

impl<'a> SameFile<'a> {
    pub(super) fn new(rule: &'a Reference, to: &'a [ColumnRef]) -> SameFile<'a> {
        let (keys, open) = Default::default();
        SameFile { rule, to, keys, open, spilled_keys: None, absent: None }
    }

    /// Those that refer, and those that are referred to.
    fn columns(&self, table: &BoundCheck) -> Option<(Vec<usize>, Vec<usize>)> {
        table.all_columns(&self.rule.from).zip(table.all_columns(self.to))
    }
}

impl Tracker for SameFile<'_> {
    fn check(&mut self, batch: &RowBatch, _: &Sequence, out: &mut Findings) {
        let Some((from, to)) = self.columns(batch) else { return };
        let mut key = Vec::new();
        for row in 0..batch.len() {
            if self.absent.is_none() {
                batch.write_key(row, &to, &mut key);
                self.keys.find_or_add(&key);
            }
            if !Reference::refers(batch, row, &from) {
                continue;
            }
            batch.write_key(row, &from, &mut key);
            let is_open = match &mut self.absent {
                Some(absent) => absent.next().is_some(),
                None => self.keys.find(&key).is_none(),
            };
            if is_open {
                let (position, text) =
                    (batch.position(row, from[0]), batch.cell(row, from[0]).text());
                let message = &self.rule.describe(batch, row, &from).message;
                out.await_row(position.row);
                self.open.push(&Open { key: &key, position, text, message });
            }
        }
    }

    fn finish(&mut self, bound: &BoundCheck, _: bool, out: &mut Findings) {
        let Some((from, _)) = self.columns(bound) else { return };
        let (facts, mut open) =
            (self.rule.facts(bound, &from), std::mem::take(&mut self.open).read());
        while let Some(Open { key, position, text, message }) =
            open.next().map(|it| decode(it.note))
        {
            if self.keys.find(key).is_none() {
                out.add_awaited(&REFERENCE, position.row, from[0] + 1, || {
                    let finding = Finding::new(message).with_facts(&facts);
                    bound.layout.locate(finding, position.line, Some((from[0], text)))
                });
            }
        }
    }

    fn memory(&self) -> usize {
        self.keys.memory() + self.open.memory()
    }

    fn spill(&mut self, _: &BoundCheck, _: Option<&Groups>, disk: &Disk) -> bool {
        let (keys, absent) =
            (self.spilled_keys.insert(ByKey::on(disk)), self.absent.insert(Recall::on(disk)));
        std::mem::take(&mut self.keys).keys().for_each(|key| keys.push(key, &()));
        self.open.spill(disk);
        let mut open = self.open.read_so_far();
        while let Some(record) = open.next() {
            absent.ask(decode::<Open>(record.note).key, &());
        }
        true
    }

    fn preview(&mut self, batch: &RowBatch, _: &Sequence) {
        let Some((from, to)) = self.columns(batch) else { return };
        let (Some(keys), Some(absent)) = (&mut self.spilled_keys, &mut self.absent) else { return };
        let mut key = Vec::new();
        for row in 0..batch.len() {
            batch.write_key(row, &to, &mut key);
            keys.push(&key, &());
            if Reference::refers(batch, row, &from) {
                batch.write_key(row, &from, &mut key);
                absent.ask(&key, &());
            }
        }
    }

    fn end_preview(&mut self, _: &BoundCheck) {
        let (Some(keys), Some(absent)) = (self.spilled_keys.take(), &mut self.absent) else {
            return;
        };
        absent.look_for_absent(&keys.into_dictionary(keep_first, |_| {}));
        self.open.retain(|_| absent.next().is_some());
    }
}
