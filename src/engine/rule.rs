//! What a rule is to the engine.

use std::borrow::Cow;

use super::batch::RowBatch;
use super::keys::{Groups, KeyColumns, PreparedKeys, RowKeys};
use super::table::{Extent, Table, TableRows};
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::read::{Records, Stop};
use crate::snapshot::Snapshot;
use crate::spill::Disk;

/// A compiled rule, shared by all files and threads. It fills in the steps that it needs.
pub(crate) trait Rule: Send + Sync {
    /// Runs once, even if the file has no cells.
    fn check_file(&self, _out: &mut Findings) {}

    /// Runs once, before any row.
    fn check_header(&self, _table: &BoundCheck, _out: &mut Findings) {}

    /// Runs on each block of rows, in any order and on any thread.
    fn check(&self, _batch: &RowBatch, _out: &mut Findings) {}

    /// The state for one file, if the rule must remember earlier rows.
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        None
    }

    /// What its tracker will ask [`Sequence::keys`] for, so that any thread can get that ready.
    fn key(&self, _table: &BoundCheck) -> Option<KeyColumns> {
        None
    }

    /// Runs once, after the last of `rows` data rows.
    fn check_size(&self, _table: &BoundCheck, _rows: u64, _out: &mut Findings) {}

    /// Runs in place of `check_size` and of its tracker's end, if the table has no cells or is deleted.
    fn check_empty(&self, _table: &BoundCheck, _out: &mut Findings) {}

    /// What it must work out of the previous version, besides that version's cells and size.
    fn recorders(&self) -> Vec<Box<dyn Recorder + '_>> {
        Vec::new()
    }

    /// Whether a row that repeats a faultless row above it needs no look.
    fn allows_folding(&self) -> bool {
        self.tracker().is_none()
    }
}

/// Chooses the rows that a check applies to.
pub(crate) trait Filter: Send + Sync {
    /// Takes the others out of `selection`.
    fn select(&self, all: &RowBatch, selection: &mut Vec<u32>, out: &mut Findings);
}

/// The part of a rule that sees a file's blocks in order.
pub(crate) trait Tracker: Send {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings);

    /// `is_whole` is false if a malformed row was left out.
    fn finish(&mut self, _table: &BoundCheck, _is_whole: bool, _out: &mut Findings) {}

    /// The bytes that grow with the file, for `--max-memory`.
    fn memory(&self) -> usize {
        0
    }

    /// Moves those bytes to `disk`, if it can. `groups` are those that it has met, and from now on
    /// they are numbered anew in each block. Returns whether it needs a preview. Runs at most once.
    fn spill(&mut self, _table: &BoundCheck, _groups: Option<&Groups>, _disk: &Disk) -> bool {
        false
    }

    /// Whether it must spill before the first row, because keys that it needs are on disk.
    fn starts_spilled(&self, _table: &BoundCheck) -> bool {
        false
    }

    /// Runs on each block that is still to come, before any of them is checked. This is the time to
    /// ask a [`Recall`](crate::spill::Recall) what `check` will need to know. Of `sequence`, only the
    /// keys and the groups hold.
    fn preview(&mut self, _batch: &RowBatch, _sequence: &Sequence) {}

    fn end_preview(&mut self, _table: &BoundCheck) {}
}

/// The part of a rule that sees the blocks of the previous version, in order.
pub(crate) trait Recorder: Send {
    fn take(&mut self, batch: &RowBatch);

    fn finish(&mut self, table: &BoundCheck, snapshot: &mut Snapshot);

    fn memory(&self) -> usize;

    /// As [`Sink::spill`](super::Sink::spill).
    fn spill(&mut self, disk: &Disk);
}

/// The part of a [`TableRule`] that sees a file's blocks in order.
pub(crate) trait TableTracker: Send {
    fn check(&mut self, rows: &TableRows);

    fn finish(&mut self, table: &Table, out: &mut Findings);
}

/// A rule that every table is held to, whatever its checks are. It sees all checks at once, and
/// also the records that are no rows. It fills in the steps that it needs.
pub(crate) trait TableRule: Sync {
    /// Runs once, before any row.
    fn check_header(&self, _table: &Table, _out: &mut Findings) {}

    /// Runs on each block, in any order and on any thread.
    fn check_records(&self, _rows: &TableRows, _out: &mut Findings) {}

    /// Runs on each batch of each check, before that check's own rules.
    fn check_batch(&self, _batch: &RowBatch, _out: &mut Findings) {}

    /// Runs on each block, in order. What goes to `held` counts only if a later block has data.
    fn check_in_order<'a>(
        &self,
        _rows: &TableRows,
        _before: &Extent,
        _out: &mut Findings<'a>,
        _held: &mut Findings<'a>,
    ) {
    }

    /// The state for one file, if the rule must remember earlier rows.
    fn tracker(&self, _table: &Table) -> Option<Box<dyn TableTracker>> {
        None
    }

    /// Runs once, after the last block.
    fn check_end(&self, _table: &Table, _extent: &Extent, _out: &mut Findings) {}

    /// Runs in place of the other steps' findings, if the file cannot be read to its end.
    fn check_stop(&self, _stop: &Stop, _out: &mut Findings) {}
}

/// Where a block stands in its file: what a rule knows only once the blocks before it are done.
pub(crate) struct Sequence<'a> {
    pub rows: &'a Records,
    pub groups: Option<&'a Groups>,
    pub rows_before: u64,
    /// The number of the last malformed row before this block, or 0.
    pub last_broken_before: u64,
    pub is_last: bool,
    pub(super) prepared: &'a PreparedKeys,
    /// The place of the batch's check in the plan.
    pub(super) check: usize,
}

impl Sequence<'_> {
    pub(crate) fn keys(&self, batch: &RowBatch, key: &KeyColumns) -> Cow<'_, RowKeys> {
        self.prepared.get(self.check, batch, key)
    }

    /// The row's place among all data rows of the file, from 0.
    pub(crate) fn index(&self, batch: &RowBatch, row: usize) -> u64 {
        let record = batch.rows[row].record;
        let good = self.rows.good.partition_point(|good| good.record < record);
        self.rows_before
            + (good + self.rows.broken.partition_point(|&broken| broken < record)) as u64
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.last_broken_before > 0 || !self.rows.broken.is_empty()
    }

    /// Whether a malformed row was left out between row number `since` and `row`.
    #[inline]
    pub(crate) fn has_gap(&self, batch: &RowBatch, since: u64, row: usize) -> bool {
        let before = self.rows.broken.partition_point(|&broken| broken < batch.rows[row].record);
        self.rows.broken[..before]
            .last()
            .map_or(self.last_broken_before, |&broken| batch.block.row(broken as usize))
            > since
    }
}
