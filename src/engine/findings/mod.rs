//! Collects findings: it counts them all, and builds only those that may be listed.

mod aside;
mod listing;
mod merge;

pub(crate) use listing::Listing;
pub(crate) use merge::Room;

use super::allowance::Origin;
use super::fault::SetAside;
use super::faulty_cells::FaultyCells;
use super::shortlist::{Shortlist, position, sort};
use super::tiles::Tiles;
use super::{About, Verdicts, ViolationLog};
use crate::result::{Finding, Severity};

pub(crate) struct Findings<'a> {
    listing: Listing<'a>,
    /// The severity of the check that is running, if it sets one.
    pub check_severity: Option<Severity>,
    /// Where findings come from, while a check with allowances is running.
    pub(super) origin: Option<Origin>,
    set_aside: Option<SetAside>,
    /// Every violation, listed or not, if rows are written out.
    pub(super) log: Option<Box<ViolationLog>>,
    counters: Vec<Counter>,
    errors: Shortlist,
    warnings: Shortlist,
    tiles: Tiles,
    pub(super) faulty_cells: FaultyCells,
    /// By their numbers in the block, the weight with which each cell was
    /// [claimed](Findings::claim_cell), or 0.
    claimed_cells: Vec<u8>,
}

struct Counter {
    rule: &'static About,
    asked: (Severity, Option<Severity>),
    /// `None` if the rule is off.
    severity: Option<Severity>,
    count: u64,
    /// The place of the rule's gate in the list of that severity.
    gate: usize,
}

impl Counter {
    /// Returns the place of the gate.
    #[inline]
    fn count_one(&mut self) -> usize {
        self.count += 1;
        self.gate
    }
}

impl<'a> Findings<'a> {
    #[inline]
    pub(crate) fn new(listing: Listing<'a>) -> Findings<'a> {
        let tiles = Tiles::new(listing.width);
        Findings {
            listing,
            check_severity: None,
            origin: None,
            set_aside: None,
            log: None,
            counters: Vec::new(),
            errors: Shortlist::new(listing.limit),
            warnings: Shortlist::new(listing.limit),
            tiles,
            faulty_cells: FaultyCells::default(),
            claimed_cells: Vec::new(),
        }
    }

    /// Whether to report this cell with `severity`. Several checks report a cell only once, but a
    /// warning never hides a violation.
    #[inline]
    pub(crate) fn claim_cell(&mut self, cell: usize, severity: Severity) -> bool {
        if self.claimed_cells.len() <= cell {
            self.claimed_cells.resize(2 * cell + 1, 0);
        }
        let weight = if severity == Severity::Error { 2 } else { 1 };
        let is_free = self.claimed_cells[cell] < weight;
        // A check that may allow the fault must not keep a stricter one from seeing it.
        if is_free && self.origin.is_none() {
            self.claimed_cells[cell] = weight;
        }
        is_free
    }

    /// The severity that `rule` has in the check that is running. `None` if it is off.
    pub(crate) fn severity_of(&mut self, rule: &'static About) -> Option<Severity> {
        self.counter(rule, (rule.severity, self.check_severity)).severity
    }

    /// `row` and `column` count from 1, and are 0 for a whole file or a whole row.
    #[inline]
    pub(crate) fn add(
        &mut self,
        rule: &'static About,
        row: u64,
        column: usize,
        build: impl FnOnce() -> Finding,
    ) {
        self.add_as(rule, rule.severity, row, column, build);
    }

    /// Adds a finding for each of `items`, whose rows ascend within one column. Once one of them
    /// misses the list the rest would too, so they are only counted.
    #[inline]
    pub(super) fn add_down(
        &mut self,
        rule: &'static About,
        column: usize,
        items: &[usize],
        row_of: impl Fn(usize) -> u64,
        build: impl Fn(usize) -> Finding,
    ) {
        for (at, &item) in items.iter().enumerate() {
            let rest = items[at..].iter().map(|&item| row_of(item));
            if self.count_unlisted(rule, column, row_of(item), rest) {
                return;
            }
            self.add(rule, row_of(item), column, || build(item));
        }
    }

    /// Counts findings in `rows`, which ascend from `first`, unless one may have to be built.
    #[inline]
    fn count_unlisted(
        &mut self,
        rule: &'static About,
        column: usize,
        first: u64,
        rows: impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + Clone,
    ) -> bool {
        let (asked, count) = ((rule.severity, self.check_severity), rows.len() as u64);
        let &mut Counter { severity, gate, .. } = self.counter(rule, asked);
        let Some(severity) = severity else { return true };
        let is_error = severity == Severity::Error;
        let needs_each = self.set_aside.is_some()
            || first <= self.faulty_cells.horizon
            || self.log.as_ref().is_some_and(|log| log.wants_words);
        if (is_error && needs_each)
            || self.shortlist(severity).gates[gate].lets_in((first, column as u64), count)
        {
            return false;
        }
        self.counter(rule, asked).count += count;
        if is_error {
            if let Some(log) = &mut self.log {
                rows.clone().for_each(|row| log.add_unworded(rule, row, column as u64));
            }
            self.tiles.mark_down(rows, column);
        }
        true
    }

    /// For a rule whose severity depends on the case.
    #[inline]
    pub(crate) fn add_as(
        &mut self,
        rule: &'static About,
        usual: Severity,
        row: u64,
        column: usize,
        build: impl FnOnce() -> Finding,
    ) {
        let (asked, sets_aside) = ((usual, self.check_severity), self.set_aside.is_some());
        let counter = self.counter(rule, asked);
        let Some(severity) = counter.severity else { return };
        if sets_aside && severity == Severity::Error {
            return self.put_aside(rule, asked, (row, column as u64), build);
        }
        let gate = counter.count_one();

        if let Some(log) = self.log.as_mut().filter(|_| severity == Severity::Error) {
            if log.wants_words {
                let finding = build();
                log.add(rule, row, column as u64, Some(&finding));
                return self.list(rule, severity, gate, row, column, || finding);
            }
            log.add_unworded(rule, row, column as u64);
        }
        self.list(rule, severity, gate, row, column, build);
    }

    #[inline]
    fn list(
        &mut self,
        rule: &'static About,
        severity: Severity,
        gate: usize,
        row: u64,
        column: usize,
        build: impl FnOnce() -> Finding,
    ) {
        if severity == Severity::Error && row > 0 {
            self.tiles.mark(row, column);
            self.faulty_cells.mark(row, column);
        }
        let list = self.shortlist(severity);
        if list.takes(gate, (row, column as u64)) {
            list.push(rule, severity, (row, column as u64), build);
        }
    }

    #[inline]
    fn shortlist(&mut self, severity: Severity) -> &mut Shortlist {
        if severity == Severity::Error { &mut self.errors } else { &mut self.warnings }
    }

    #[inline]
    fn counter(
        &mut self,
        rule: &'static About,
        asked: (Severity, Option<Severity>),
    ) -> &mut Counter {
        match self
            .counters
            .iter()
            .rposition(|counter| std::ptr::eq(counter.rule, rule) && counter.asked == asked)
        {
            Some(at) => &mut self.counters[at],
            None => self.new_counter(rule, asked),
        }
    }

    #[cold]
    fn new_counter(
        &mut self,
        rule: &'static About,
        asked: (Severity, Option<Severity>),
    ) -> &mut Counter {
        let (usual, of_check) = asked;
        let severity = self.listing.severity(rule, usual, of_check);
        let gate = severity.map_or(0, |severity| self.shortlist(severity).gate_of(rule.id.into()));
        let at = self.counters.len();
        self.counters.push(Counter { rule, asked, severity, count: 0, gate });
        &mut self.counters[at]
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.counters.iter().all(|counter| counter.count == 0)
            && self.set_aside.as_ref().is_none_or(|set_aside| set_aside.faults.is_empty())
    }

    /// Whether it has anything but warnings.
    pub(super) fn has_faults(&self) -> bool {
        let is_fault =
            |counter: &Counter| counter.count > 0 && counter.severity == Some(Severity::Error);
        self.counters.iter().any(is_fault)
            || self.set_aside.as_ref().is_some_and(|set_aside| !set_aside.faults.is_empty())
    }

    /// The bytes of the list, if it grows with the file.
    pub(crate) fn memory(&self) -> usize {
        // A short list is left out. Its size depends on where blocks end, and the result must not.
        let listed =
            if self.listing.limit < 10_000 { 0 } else { self.errors.bytes + self.warnings.bytes };
        listed + self.set_aside.as_ref().map_or(0, |set_aside| set_aside.bytes)
    }

    /// The verdicts on the rows of findings that were collected with no limit.
    pub(crate) fn verdicts(&mut self) -> Verdicts<'_> {
        sort(&mut self.errors.listed);
        Verdicts { violations: &self.errors.listed }
    }

    /// The row and column of the first violation.
    pub(crate) fn first_violation(&self) -> Option<(u64, u64)> {
        self.errors.listed.iter().map(position).min()
    }
}
