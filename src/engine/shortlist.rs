//! The findings that may be listed, and their order.

use std::cmp::Ordering;

use super::About;
use crate::result::{Finding, Severity};

/// The earliest `limit` findings, among others that have not been cut yet.
pub(super) struct Shortlist {
    pub listed: Vec<Finding>,
    /// Roughly what `listed` takes.
    pub bytes: usize,
    limit: usize,
    /// Nothing after this position can make the list.
    pub cutoff: (u64, u64),
}

impl Shortlist {
    pub(super) fn new(limit: usize) -> Shortlist {
        Shortlist { listed: Vec::new(), bytes: 0, limit, cutoff: (u64::MAX, u64::MAX) }
    }

    #[inline(never)]
    pub(super) fn push(
        &mut self,
        rule: &'static About,
        severity: Severity,
        position: (u64, u64),
        build: impl FnOnce() -> Finding,
    ) {
        self.extend([complete(build(), rule, severity, position)]);
    }

    pub(super) fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            self.bytes += finding.memory();
            self.listed.push(finding);
        }
        if self.listed.len() >= self.limit.saturating_mul(2) {
            self.cut(self.limit);
            self.cutoff = self.listed.last().map_or(self.cutoff, position);
        }
    }

    pub(super) fn cut(&mut self, len: usize) {
        sort(&mut self.listed);
        self.listed.truncate(len);
        self.bytes = self.listed.iter().map(Finding::memory).sum();
    }
}

/// Fills in what a rule leaves out when it builds a finding.
pub(super) fn complete(
    mut finding: Finding,
    rule: &'static About,
    severity: Severity,
    (row, column): (u64, u64),
) -> Finding {
    (finding.rule, finding.severity) = (rule.id.into(), severity);
    (finding.place.row, finding.place.column) =
        ((row > 0).then_some(row), (column > 0).then_some(column));
    finding
}

pub(super) fn position(finding: &Finding) -> (u64, u64) {
    (finding.place.row.unwrap_or(0), finding.place.column.unwrap_or(0))
}

pub(super) fn sort(findings: &mut [Finding]) {
    findings.sort_by(compare);
}

/// A total order, so that the result does not depend on which finding came first.
pub(super) fn compare(a: &Finding, b: &Finding) -> Ordering {
    (position(a), &a.rule, &a.message, &a.other).cmp(&(position(b), &b.rule, &b.message, &b.other))
}
