//! The way out for faulty rows whose verdicts are final as soon as their block has been checked.

use std::fmt::Debug;
use std::ops::Range;
use std::panic::RefUnwindSafe;

use crate::engine::{TableRows, Violation};

/// Is given a table's blocks from the first on, until one has a row that must wait for its verdict.
pub(crate) trait Outlet: Debug + Send + Sync + RefUnwindSafe {
    /// Runs on any thread, and returns the text for [`Outlet::write`].
    fn render(&self, rows: &TableRows, faulty: &[NotedRecord]) -> Vec<u8>;

    /// Runs in order.
    fn write(&self, rows: &TableRows, faulty: &[NotedRecord], text: &[u8]);
}

/// A data row of a block that has, or may yet get, a violation.
pub(crate) struct NotedRecord<'a> {
    pub record: usize,
    /// Its physical lines.
    pub lines: Range<u64>,
    /// Whether it is among a result's `rows`, which a blank row is not.
    pub is_counted: bool,
    pub violations: &'a [Violation],
}
