//! Violations that are set aside until the [`Sieve`](super::sieve::Sieve) has judged them.

use super::About;
use super::allowance::Origin;
use crate::result::{Finding, Severity};

/// A finding that is a violation unless an allowance or a baseline says otherwise.
pub(super) struct Fault {
    pub finding: Finding,
    pub origin: Option<Origin>,
    pub subject: FaultSubject,
    pub rule: &'static About,
    /// The rule's severity, and that of its check.
    pub asked: (Severity, Option<Severity>),
}

impl Fault {
    /// 0 for a whole file.
    pub(super) fn row(&self) -> u64 {
        self.finding.place.row.unwrap_or(0)
    }
}

/// What a fault is about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FaultSubject {
    /// Its row if it is found in a block, and otherwise the whole table, wherever it is placed.
    Usual,
    /// Its row, though it is found at the file's end.
    AwaitedRow,
    /// The key with this digest. Which of its rows has the finding depends on their order.
    Key(u64),
}

#[derive(Default)]
pub(super) struct SetAside {
    pub faults: Vec<Fault>,
    /// Roughly what `faults` takes.
    pub bytes: usize,
    /// The rows that may get a finding at the file's end.
    pub awaited_rows: Vec<u64>,
}
