//! What a rule is to the engine.

use super::{BoundCheck, Extent, Findings, KeyColumns, RowBatch, Sequence, Table, TableRows};
use crate::read::Stop;
use crate::result::ColumnSummary;

/// A compiled rule, shared by all files and threads. It fills in the steps that it needs.
pub(crate) trait Rule: Send + Sync {
    /// Runs once, even if the file has no cells.
    fn check_file(&self, _out: &mut Findings) {}

    /// Runs once, before any row.
    fn check_header(&self, _table: &BoundCheck, _out: &mut Findings) {}

    /// Takes out of `selection` the rows of a block that the check does not apply to. Runs only
    /// if the check has a `condition`.
    fn select(&self, _all: &RowBatch, _selection: &mut Vec<u32>, _out: &mut Findings) {}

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

    /// Whether it runs in a survey, which reads a file only to fill the indexes of its dataset.
    fn fills_index(&self) -> bool {
        false
    }

    /// Runs once, after the last of `rows` data rows.
    fn check_size(&self, _table: &BoundCheck, _rows: u64, _out: &mut Findings) {}

    /// Whether a row that repeats a faultless row above it needs no look.
    fn allows_folding(&self) -> bool {
        self.tracker().is_none()
    }
}

/// The part of a rule that sees a file's blocks in order.
pub(crate) trait Tracker: Send {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings);

    /// `is_whole` is false if a malformed row was left out.
    fn finish(&mut self, _table: &BoundCheck, _is_whole: bool, _out: &mut Findings) {}

    /// What it has learnt of each column, for the file's result.
    fn profile(&self, _table: &BoundCheck) -> Vec<ColumnSummary> {
        Vec::new()
    }

    /// The bytes that grow with the file, for `--max-memory`.
    fn memory(&self) -> usize {
        0
    }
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
