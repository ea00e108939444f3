//! References to the keys of other files.

use std::sync::Arc;

use super::referent::{REFERENCE, Reference};
use crate::engine::{Groups, RowBatch, Sequence, Tracker};
use crate::findings::Findings;
use crate::keys::KeyMatcher;
use crate::plan::BoundCheck;
use crate::spill::{Disk, Recall};
use crate::value::Cell;

/// The columns of one key, and what they are matched with.
type Matched = (Vec<usize>, Arc<KeyMatcher>);

/// Those of the rule's keys whose other side is on disk, or those whose other side is not.
fn matchers(rule: &Reference, table: &BoundCheck, is_spilled: bool) -> Vec<Matched> {
    let (Some(keys), Some(all)) = (rule.keys(table), table.all_columns(&rule.from)) else {
        return Vec::new();
    };
    let matched = all.chunks(rule.from.len()).map(|columns| {
        let kinds = columns.iter().map(|&column| table.parser(column).kind.clone()).collect();
        (columns.to_vec(), keys.matcher(kinds, table.check.keeps_spaces))
    });
    matched.filter(|(_, matcher)| matcher.spilled.is_some() == is_spilled).collect()
}

/// The rows that refer to a key which is not there. See [`KeyMatcher::keep_absent`].
fn orphans(
    batch: &RowBatch,
    (columns, matcher): &Matched,
    lacks: impl FnMut(&[u8]) -> bool,
) -> Vec<usize> {
    let values = Vec::from_iter(columns.iter().map(|&column| batch.values(column)));
    let mut rows = Vec::with_capacity(batch.len());
    if let [values] = values[..] {
        rows.extend((0..values.len()).filter(|&row| values[row].is_present()));
    } else {
        rows.extend((0..batch.len()).filter(|&row| Reference::refers(batch, row, columns)));
    }
    let parsers = Vec::from_iter(columns.iter().map(|&column| batch.parser(column)));
    let cell =
        |row: usize, at: usize| Cell { value: values[at][row], raw: batch.raw(row, columns[at]) };
    matcher.keep_absent(&parsers, (cell, |row, at| batch.kind(row, columns[at])), lacks, &mut rows);
    rows
}

fn flag(
    rule: &Reference,
    batch: &RowBatch,
    columns: &[usize],
    rows: Vec<usize>,
    out: &mut Findings,
) {
    for row in rows {
        batch.flag(out, &REFERENCE, row, columns[0], |_| rule.describe(batch, row, columns));
    }
}

pub(super) fn check_in_memory(rule: &Reference, batch: &RowBatch, out: &mut Findings) {
    for matched in matchers(rule, batch, false) {
        flag(rule, batch, &matched.0, orphans(batch, &matched, |_| true), out);
    }
}

/// Does nothing unless the other files' keys are on disk.
pub(super) struct SpilledKeys<'a> {
    rule: &'a Reference,
    /// A key that is absent has an answer.
    keys: Vec<(Matched, Recall)>,
}

impl SpilledKeys<'_> {
    pub(super) fn new(rule: &Reference) -> SpilledKeys<'_> {
        SpilledKeys { rule, keys: Vec::new() }
    }
}

impl Tracker for SpilledKeys<'_> {
    fn check(&mut self, batch: &RowBatch, _: &Sequence, out: &mut Findings) {
        for (matched, recall) in &mut self.keys {
            let rows = orphans(batch, matched, |_| recall.next().is_some());
            flag(self.rule, batch, &matched.0, rows, out);
        }
    }

    fn starts_spilled(&self, table: &BoundCheck) -> bool {
        !matchers(self.rule, table, true).is_empty()
    }

    fn spill(&mut self, table: &BoundCheck, _: Option<&Groups>, disk: &Disk) -> bool {
        let matchers = matchers(self.rule, table, true).into_iter();
        self.keys = matchers.map(|matched| (matched, Recall::on(disk))).collect();
        !self.keys.is_empty()
    }

    fn preview(&mut self, batch: &RowBatch, _: &Sequence) {
        for (matched, recall) in &mut self.keys {
            orphans(batch, matched, |key| {
                recall.ask(key, &());
                false
            });
        }
    }

    fn end_preview(&mut self, _: &BoundCheck) {
        for ((_, matcher), recall) in &mut self.keys {
            matcher.spilled.iter().for_each(|keys| recall.look_for_absent(keys));
        }
    }
}
