//! Counts one file's violations off against its baseline.

use super::identity::{Fingerprint, KnownViolations, ViolationCounts};
use crate::findings::list::List;
use crate::findings::listing::Listing;
use crate::findings::top;
use crate::findings::violation::Violation;
use crate::read::Layout;
use crate::result::{FileResult, Finding, Severity};

/// The ids under which a baseline may list one violation.
pub(super) struct Fingerprints {
    current: Fingerprint,
    /// Only if the baseline has this entry.
    version_1: Option<Fingerprint>,
}

pub(super) struct Matcher<'a> {
    known: &'a KnownViolations,
    has_version_1: bool,
    met: ViolationCounts,
    /// The accepted violations, if they are to be listed.
    shown: Option<List<'a>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(known: &'a KnownViolations, listing: Option<Listing<'a>>) -> Matcher<'a> {
        let has_version_1 = known.listed.keys().any(|id| id.is_version_1);
        Matcher { known, has_version_1, met: ViolationCounts::new(), shown: listing.map(List::new) }
    }

    /// See [`Fingerprint::new`].
    pub(super) fn identify(
        &self,
        finding: &Finding,
        row: Option<u64>,
        layout: &Layout,
    ) -> Fingerprints {
        let current = Fingerprint::new(finding, row, layout);
        let version_1 = self.has_version_1.then(|| current.in_version_1(finding, row, layout));
        let version_1 = version_1.filter(|id| self.known.listed.contains_key(id));
        Fingerprints { current, version_1 }
    }

    /// Whether the baseline has room for one more copy of a violation.
    pub(super) fn would_accept(&self, ids: &Fingerprints) -> bool {
        let has_room = |id: &Fingerprint| {
            self.known.listed.get(id).is_some_and(|listed| self.met.get(id).unwrap_or(&0) < listed)
        };
        self.known.accepts_all || has_room(&ids.current) || ids.version_1.iter().any(has_room)
    }

    /// Accepts `violation`, or else hands it back.
    pub(super) fn offer(&mut self, ids: Fingerprints, violation: Violation) -> Option<Violation> {
        if !self.would_accept(&ids) {
            return Some(violation);
        }
        // A merge may list a violation in both versions, which must not accept a second copy of it.
        for id in [ids.current].into_iter().chain(ids.version_1) {
            *self.met.entry(id).or_default() += 1;
        }
        if let Some(shown) = &mut self.shown {
            shown.add(violation);
        }
        None
    }

    /// Only a baseline that is being written grows with the file.
    pub(super) fn memory(&self) -> usize {
        if self.known.accepts_all {
            2 * size_of::<(Fingerprint, u64)>() * self.met.len()
        } else {
            0
        }
    }

    /// `is_whole` says whether every row was checked. If not, nothing is known to be fixed,
    /// and every entry stays.
    pub(super) fn close(mut self, result: &mut FileResult, is_whole: bool) {
        if is_whole {
            for (id, listed) in &self.known.listed {
                let gone = listed.saturating_sub(*self.met.get(id).unwrap_or(&0));
                result.fixed = result.fixed.saturating_add(gone);
            }
        }
        // What remains is in the current version, and so pruning migrates a baseline.
        self.met.retain(|id, _| !id.is_version_1);
        result.accepted = self.met.values().sum();
        if let Some(shown) = self.shown {
            for finding in shown.into_result().findings {
                result.findings.push(Finding { severity: Severity::Accepted, ..finding });
            }
            top::sort(&mut result.findings);
        }
        if !is_whole {
            for (id, &listed) in &self.known.listed {
                let count = self.met.entry(id.clone()).or_default();
                *count = listed.max(*count);
            }
        }
        _ = self.known.remaining.set(self.met);
    }
}
