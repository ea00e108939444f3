//! Counts violations, keeps those that may be listed, and moves them into a result.

use super::about::About;
use super::cutoff::Cutoff;
use super::faulty_cells::FaultyCells;
use super::listing::Listing;
use super::tiles::Tiles;
use super::top::{TopFindings, position, sort};
use super::violation::{Spot, Violation};
use crate::result::{FileResult, Finding, Severity, Status};

/// Of one block, or of a whole file.
pub(crate) struct List<'a> {
    pub(super) listing: Listing<'a>,
    counters: Vec<Counter>,
    errors: TopFindings,
    warnings: TopFindings,
    tiles: Tiles,
    pub(super) faulty_cells: FaultyCells,
}

struct Counter {
    rule: &'static About,
    severity: Severity,
    count: u64,
    /// The place of the rule's cutoff among those of that severity.
    cutoff: usize,
}

/// What a file's list still takes from later rows.
pub(crate) struct Cutoffs {
    errors: Vec<Cutoff>,
    warnings: Vec<Cutoff>,
    /// The last row whose faulty cells an excerpt may still need.
    horizon: u64,
}

impl<'a> List<'a> {
    #[inline]
    pub(crate) fn new(listing: Listing<'a>) -> List<'a> {
        List {
            listing,
            counters: Vec::new(),
            errors: TopFindings::new(listing.limit),
            warnings: TopFindings::new(listing.limit),
            tiles: Tiles::new(listing.width),
            faulty_cells: FaultyCells::default(),
        }
    }

    #[inline]
    fn top(&mut self, severity: Severity) -> &mut TopFindings {
        if severity == Severity::Error { &mut self.errors } else { &mut self.warnings }
    }

    /// Adds `count` to the rule's counter, and returns its cutoff.
    #[inline]
    fn count(&mut self, rule: &'static About, severity: Severity, count: u64) -> &mut Cutoff {
        let is_its =
            |counter: &Counter| std::ptr::eq(counter.rule, rule) && counter.severity == severity;
        let at = self.counters.iter().rposition(is_its).unwrap_or_else(|| {
            let cutoff = self.top(severity).cutoff_of(rule.id.into());
            self.counters.push(Counter { rule, severity, count: 0, cutoff });
            self.counters.len() - 1
        });
        self.counters[at].count += count;
        let cutoff = self.counters[at].cutoff;
        &mut self.top(severity).cutoffs[cutoff]
    }

    /// Whether a violation at `spot` is worth wording.
    #[inline]
    pub(super) fn may_list(
        &mut self,
        rule: &'static About,
        severity: Severity,
        spot: Spot,
    ) -> bool {
        self.count(rule, severity, 0).lets_in(spot, 0)
    }

    #[inline]
    pub(super) fn add(&mut self, violation: Violation) {
        let Violation { rule, severity, row, column, finding, .. } = violation;
        if severity == Severity::Error && row > 0 {
            self.tiles.mark(row, column as usize);
            self.faulty_cells.mark(row, column as usize);
        }
        if self.count(rule, severity, 1).lets_in((row, column), 1)
            && let Some(finding) = finding
        {
            self.top(severity).extend([Finding { severity, ..*finding }]);
        }
    }

    /// Counts violations in `rows`, which ascend, unless the first may be listed or drawn.
    #[inline]
    pub(super) fn count_unlisted(
        &mut self,
        rule: &'static About,
        severity: Severity,
        column: u64,
        rows: impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + Clone,
    ) -> bool {
        let (first, count) = (rows.clone().next().unwrap_or(0), rows.len() as u64);
        let is_error = severity == Severity::Error;
        if (is_error && first <= self.faulty_cells.horizon)
            || self.count(rule, severity, 0).lets_in((first, column), count)
        {
            return false;
        }
        self.count(rule, severity, count);
        if is_error {
            self.tiles.mark_down(rows, column as usize);
        }
        true
    }

    pub(crate) fn cutoffs(&self) -> Cutoffs {
        let of = |top: &TopFindings| top.cutoffs.iter().map(Cutoff::fresh).collect();
        let horizon = self.faulty_cells.horizon;
        Cutoffs { errors: of(&self.errors), warnings: of(&self.warnings), horizon }
    }

    /// Takes only what `cutoffs` let in.
    pub(super) fn keep_within(&mut self, cutoffs: &Cutoffs) {
        self.errors.cutoffs.clone_from(&cutoffs.errors);
        self.warnings.cutoffs.clone_from(&cutoffs.warnings);
        self.faulty_cells.horizon = cutoffs.horizon;
    }

    pub(crate) fn merge(&mut self, other: List) {
        if other.is_empty() {
            return;
        }
        for Counter { rule, severity, count, .. } in other.counters {
            self.count(rule, severity, count);
        }
        self.errors.merge(other.errors);
        self.warnings.merge(other.warnings);
        self.tiles.merge(other.tiles);
        self.faulty_cells.merge(other.faulty_cells);
    }

    /// Forgets everything after the first violation.
    pub(crate) fn keep_first(&mut self) {
        let Some((row, column)) = self.first_violation() else { return };
        self.errors.cut(1);
        self.warnings.listed.retain(|finding| position(finding) <= (row, column));
        self.warnings.cutoffs.iter_mut().for_each(|cutoff| *cutoff = cutoff.fresh());
        self.counters.iter_mut().for_each(|counter| counter.count = 0);
        for finding in self.errors.listed.iter().chain(&self.warnings.listed) {
            let mut counters = self.counters.iter_mut();
            let is_its = |counter: &&mut Counter| {
                counter.rule.id == finding.rule && counter.severity == finding.severity
            };
            if let Some(counter) = counters.find(is_its) {
                counter.count += 1;
            }
        }
        self.tiles = Tiles::new(self.listing.width);
        if row > 0 {
            self.tiles.mark(row, column as usize);
        }
    }

    /// Adds `more` to the hint of each listed finding.
    pub(super) fn add_hint(&mut self, more: &str) {
        for finding in self.errors.listed.iter_mut().chain(&mut self.warnings.listed) {
            let own = finding.hint.take();
            finding.hint = Some(own.map_or_else(|| more.into(), |own| format!("{own}; {more}")));
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.counters.iter().all(|counter| counter.count == 0)
    }

    pub(super) fn has_errors(&self) -> bool {
        self.counters.iter().any(|counter| counter.count > 0 && counter.severity == Severity::Error)
    }

    /// The row and column of the first violation that is listed.
    pub(crate) fn first_violation(&self) -> Option<Spot> {
        self.errors.listed.iter().map(position).min()
    }

    /// Its bytes, if it grows with the file.
    pub(crate) fn memory(&self) -> usize {
        // A short list is left out. Its size depends on where blocks end, and the result must not.
        if self.listing.limit < 10_000 { 0 } else { self.errors.bytes + self.warnings.bytes }
    }

    /// A result that has nothing but these findings, and no map.
    pub(super) fn into_result(mut self) -> FileResult {
        let mut result = FileResult::default();
        self.move_into(&mut result, 0);
        result
    }

    /// `last_row` is the number of the file's last row.
    pub(crate) fn move_into(&mut self, result: &mut FileResult, last_row: u64) {
        if self.is_empty() {
            return;
        }
        for counter in self.counters.iter().filter(|counter| counter.count > 0) {
            if counter.severity == Severity::Error {
                result.violations += counter.count;
            } else {
                result.warnings += counter.count;
            }
            *result.by_rule.entry(counter.rule.id.into()).or_default() += counter.count;
        }
        self.errors.cut(self.listing.limit);
        self.warnings.cut(self.listing.limit - self.errors.listed.len());
        result.unlisted = self.errors.unlisted(Severity::Error);
        result.unlisted.extend(self.warnings.unlisted(Severity::Warning));
        result.findings.append(&mut self.errors.listed);
        result.findings.append(&mut self.warnings.listed);
        result.findings.iter_mut().for_each(Finding::forget_facts);
        result.findings.iter_mut().for_each(Finding::append_check_message);
        sort(&mut result.findings);
        result.status = if result.violations > 0 { Status::Fail } else { Status::Pass };
        let tiles = std::mem::take(&mut self.tiles);
        result.map = tiles.into_map(last_row, self.listing.width as u64).map(Box::new);
    }
}
