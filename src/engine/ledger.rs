//! Counts one file's faults off against its baseline.

use super::fault::Fault;
use super::known::{FaultCounts, FaultId, KnownFaults};
use super::{Findings, Listing};
use crate::result::{FileResult, Finding, Severity};

pub(super) struct Ledger<'a> {
    known: &'a KnownFaults,
    met: FaultCounts,
    /// The accepted faults, if they are to be listed.
    shown: Option<Findings<'a>>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(known: &'a KnownFaults, listing: Option<Listing<'a>>) -> Ledger<'a> {
        Ledger { known, met: FaultCounts::new(), shown: listing.map(Findings::new) }
    }

    /// Whether the baseline has room for one more copy of a fault.
    pub(super) fn would_accept(&self, id: &FaultId) -> bool {
        self.met.get(id).copied().unwrap_or(0) < self.known.copies(id)
    }

    /// Accepts `fault`, or else hands it back.
    pub(super) fn offer(&mut self, id: FaultId, fault: Fault) -> Option<Fault> {
        if !self.would_accept(&id) {
            return Some(fault);
        }
        *self.met.entry(id).or_default() += 1;
        if let Some(shown) = &mut self.shown {
            shown.admit(fault);
        }
        None
    }

    pub(super) fn memory(&self) -> usize {
        2 * size_of::<(FaultId, u64)>() * self.met.len()
    }

    /// `is_whole` says whether every row was checked. If not, nothing is known to be fixed,
    /// and every entry stays.
    pub(super) fn close(mut self, result: &mut FileResult, is_whole: bool) {
        result.accepted = self.met.values().sum();
        if let Some(shown) = self.shown {
            let accepted = shown.into_result().findings.into_iter();
            result.findings.extend(
                accepted.map(|finding| Finding { severity: Severity::Accepted, ..finding }),
            );
            super::shortlist::sort(&mut result.findings);
        }
        if is_whole {
            result.fixed = self.known.fixed(&self.met);
        } else {
            for (id, &listed) in &self.known.listed {
                let count = self.met.entry(id.clone()).or_default();
                *count = listed.max(*count);
            }
        }
        _ = self.known.remaining.set(self.met);
    }
}
