//! Pairs the rows of two versions, and keeps those that differ.
//!
//! The old version becomes a snapshot, and the new one is read against it. Then the old one is read
//! again, for the cells of the rows that were edited or removed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::columns::Columns;
use super::result::{Change, RowDiff};
use super::version::{Run, Version, value_hash};
use crate::engine::{Batches, Program, RowBatch, TableRows};
use crate::plan::{Check, Selector};
use crate::result::FileResult;
use crate::snapshot::{RowChange, Snapshot};
use crate::versions;

#[derive(Default)]
pub(super) struct Rows {
    pub changed: Vec<RowDiff>,
    pub old: Tally,
    pub new: Tally,
}

impl Rows {
    pub(super) fn repeats_key(&self) -> bool {
        self.old.repeats_key || self.new.repeats_key
    }
}

/// What the reading of one version has shown.
#[derive(Default)]
pub(super) struct Tally {
    pub result: FileResult,
    pub malformed: Vec<RowDiff>,
    pub repeats_key: bool,
}

/// An old row whose cells are needed, by its number.
struct Wanted {
    row: u64,
    /// If it was edited: the place of the new row among the changed ones, and the hashes of its values.
    edited: Option<(usize, Vec<u64>)>,
}

pub(super) struct Pairing<'a> {
    pub columns: &'a Columns,
    /// Its new columns, all of which the old version has too.
    pub key: &'a [usize],
    pub run: Run<'a>,
}

impl Pairing<'_> {
    pub(super) fn rows(
        &self,
        old: Option<&Version>,
        new: Option<&Version>,
    ) -> Result<Rows, String> {
        let (mut rows, mut wanted) = (Rows::default(), Vec::new());
        let snapshot = match old {
            Some(old) if self.columns.shared().next().is_some() => Some(self.snapshot(old)?),
            _ => None,
        };
        if let Some(new) = new {
            wanted = self.read_new(new, snapshot.as_ref(), &mut rows)?;
        }
        if let Some(old) = old {
            rows.old.repeats_key = snapshot.as_ref().is_some_and(|snapshot| {
                !self.key.is_empty() && (snapshot.index.keys() as u64) < snapshot.selected_rows()
            });
            self.read_old(old, snapshot.map(|_| wanted), &mut rows)?;
        }
        rows.changed.extend(unmatched(&rows.old.malformed, &rows.new.malformed));
        rows.changed.extend(unmatched(&rows.new.malformed, &rows.old.malformed));
        rows.changed.sort_by_key(|row| row.line);
        Ok(rows)
    }

    /// Both versions name the shared columns in the same order, and that matches them.
    fn program(&self, version: &Version, is_old: bool) -> Program {
        let mut check = Check::default();
        let named = HashMap::<_, _>::from_iter(self.columns.shared().map(|(old, new)| {
            (new, check.column(Selector::Position(if is_old { old } else { new })))
        }));
        if !named.is_empty() {
            check.compare_rows();
        }
        if let Some(comparison) = &mut check.comparison {
            let removed = self.columns.0.iter().filter(|places| places.new.is_none());
            comparison.left_out = removed.filter_map(|places| places.old).collect();
            comparison.key = self.key.iter().map(|at| named[at]).collect();
        }
        version.program(check, self.run)
    }

    fn snapshot(&self, old: &Version) -> Result<Arc<Snapshot>, String> {
        let (source, name) = (old.source.clone(), old.name.clone());
        let version = versions::Version { checks: vec![0], source, name, advice: None };
        let Run { options, threads, .. } = self.run;
        let all = versions::snapshots(&self.program(old, true), &[version], options, threads)?;
        all.into_iter()
            .flatten()
            .find(|snapshot| Some(snapshot.width) == old.width)
            .ok_or_else(|| old.unsteady())
    }

    fn read_new(
        &self,
        new: &Version,
        snapshot: Option<&Arc<Snapshot>>,
        Rows { changed, new: tally, .. }: &mut Rows,
    ) -> Result<Vec<Wanted>, String> {
        let mut unpaired = snapshot.map(|old| old.copies.clone()).unwrap_or_default();
        let row_number = |entry| snapshot.map_or(0, |old| old.row_number(entry));
        let (mut wanted, mut added_keys, mut buffer) = (Vec::new(), HashSet::new(), Vec::new());
        let mut held = snapshot.map_or(0, |old| old.memory());
        let take = |block: &mut Batches| {
            held += add_malformed(block.rows, Change::Added, &mut tally.malformed);
            let batch = block.of(0);
            for row in 0..batch.len() {
                let change = match unpaired.take(batch.pair(row)) {
                    RowChange::Same => continue,
                    RowChange::Added if self.key.is_empty() => Change::Added,
                    RowChange::Added => {
                        batch.write_key(row, self.key, &mut buffer);
                        tally.repeats_key |=
                            batch.pair(row).entry().is_some() || !added_keys.insert(buffer.clone());
                        Change::Added
                    }
                    RowChange::Edited(entry) => {
                        let hash = |at| value_hash(batch.cell(row, at), &mut buffer);
                        let hashes = Vec::from_iter((0..batch.layout.width).map(hash));
                        held += size_of::<Wanted>() + size_of_val(&hashes[..]);
                        let edited = Some((changed.len(), hashes));
                        wanted.push(Wanted { row: row_number(entry), edited });
                        Change::Edited
                    }
                };
                let kept = self.keep(&batch, row, change);
                held += kept.memory();
                changed.push(kept);
            }
            Some(held)
        };
        tally.result = new.read(&self.program(new, false), snapshot.cloned(), self.run, take)?.1;
        let removed = unpaired.entries();
        wanted.extend(removed.map(|entry| Wanted { row: row_number(entry), edited: None }));
        wanted.sort_by_key(|wanted| wanted.row);
        Ok(wanted)
    }

    /// With no `wanted`, all rows were removed.
    fn read_old(
        &self,
        old: &Version,
        wanted: Option<Vec<Wanted>>,
        Rows { changed, old: tally, .. }: &mut Rows,
    ) -> Result<(), String> {
        let takes_all = wanted.is_none();
        let mut wanted = wanted.into_iter().flatten().peekable();
        let (mut held, mut buffer) = (changed.iter().map(RowDiff::memory).sum(), Vec::new());
        let take = |block: &mut Batches| {
            held += add_malformed(block.rows, Change::Removed, &mut tally.malformed);
            let batch = block.of(0);
            for row in 0..batch.len() {
                let mut removed = usize::from(takes_all);
                while let Some(next) = wanted.next_if(|next| next.row == batch.row_number(row)) {
                    let Some((at, hashes)) = next.edited else {
                        removed += 1;
                        continue;
                    };
                    for (from, to) in self.columns.shared() {
                        let cell = batch.cell(row, from);
                        if value_hash(cell, &mut buffer) != hashes[to] {
                            let text = crate::words::shorten(cell.text(), usize::MAX);
                            changed[at].old_cells.push((to, text.into()));
                        }
                    }
                }
                for _ in 0..removed {
                    let kept = self.keep(&batch, row, Change::Removed);
                    held += kept.memory();
                    changed.push(kept);
                }
            }
            Some(held)
        };
        tally.result = old.read(&old.program(Check::default(), self.run), None, self.run, take)?.1;
        if wanted.peek().is_some() { Err(old.unsteady()) } else { Ok(()) }
    }

    fn keep(&self, batch: &RowBatch, row: usize, change: Change) -> RowDiff {
        let cells = self.columns.0.iter().map(|places| {
            let at = if change == Change::Removed { places.old } else { places.new };
            at.map_or(&[][..], |at| batch.cell(row, at).text())
        });
        RowDiff::new(change, batch.position(row, 0).line, cells)
    }
}

/// Returns the bytes that they take.
fn add_malformed(rows: TableRows, change: Change, all: &mut Vec<RowDiff>) -> usize {
    let before = all.len();
    for record in rows.records.broken.iter().map(|&record| record as usize) {
        let line = rows.block.position(record, 0).line;
        let mut row = RowDiff::new(change, line, rows.block.cells(record));
        row.is_malformed = true;
        all.push(row);
    }
    all[before..].iter().map(RowDiff::memory).sum()
}

/// Malformed rows have no columns, so they are compared as text. These are the `rows` that `others` lack.
fn unmatched(rows: &[RowDiff], others: &[RowDiff]) -> Vec<RowDiff> {
    let mut balance: HashMap<Vec<&str>, i64> = HashMap::new();
    others.iter().for_each(|row| *balance.entry(row.cells().collect()).or_default() += 1);
    let mut lacking = Vec::new();
    for row in rows {
        let left = balance.entry(row.cells().collect()).or_default();
        *left -= 1;
        if *left < 0 {
            lacking.push(row.clone());
        }
    }
    lacking
}
