//! Takes what the rules find in one step of a check, and sends it on its way.

use std::sync::Arc;

use super::about::About;
use super::list::{Cutoffs, List};
use super::listing::Listing;
use super::tally::{Overflowed, Tally};
use super::violation::{Origin, Spot, Subject, Verdicts, Violation};
use crate::result::{FileResult, Finding, Severity};

/// Who needs each violation by itself. If nobody does, those that cannot be listed are only counted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Route {
    pub has_excuses: bool,
    pub has_sinks: bool,
    /// Whether the sinks want messages too.
    pub sinks_want_words: bool,
}

/// Which of a step's violations get a message.
#[derive(Clone, Default)]
pub(crate) struct Wording<'a> {
    pub listing: Listing<'a>,
    pub route: Route,
    /// What the file's result still takes, once it has anything.
    pub limits: Option<Arc<(Cutoffs, Overflowed)>>,
}

pub(crate) struct Findings<'a> {
    wording: Wording<'a>,
    /// The severity of the check that is running, if it sets one.
    pub check_severity: Option<Severity>,
    /// Its `message`.
    pub check_message: Option<Arc<str>>,
    pub origin: Option<Origin>,
    subject: Subject,
    /// Most steps find nothing, and so need not make, move and drop this.
    found: Option<Box<Found<'a>>>,
}

pub(crate) struct Found<'a> {
    /// The violations that [`Excuses`](super::Excuses) has yet to judge.
    pub(super) unjudged: Vec<Violation>,
    unjudged_bytes: usize,
    /// The awaited rows that it has yet to see.
    pub(super) awaited_rows: Vec<u64>,
    pub list: List<'a>,
    pub tally: Tally,
    pub verdicts: Verdicts,
    /// By their numbers in the block, the weight with which each cell was
    /// [claimed](Findings::claim_cell), or 0.
    claimed_cells: Vec<u8>,
}

impl<'a> Found<'a> {
    #[inline(never)]
    fn new(Wording { listing, limits, .. }: &Wording<'a>) -> Box<Found<'a>> {
        let (mut list, mut tally) = (List::new(*listing), Tally::new(listing.width));
        if let Some((cutoffs, overflowed)) = limits.as_deref() {
            list.keep_within(cutoffs);
            tally.overflowed = overflowed.clone();
        }
        Box::new(Found {
            unjudged: Vec::new(),
            unjudged_bytes: 0,
            awaited_rows: Vec::new(),
            list,
            tally,
            verdicts: Verdicts::default(),
            claimed_cells: Vec::new(),
        })
    }
}

impl<'a> Findings<'a> {
    #[inline]
    pub(crate) fn new(wording: Wording<'a>, subject: Subject) -> Findings<'a> {
        let (check_severity, check_message, origin, found) = (None, None, None, None);
        Findings { wording, check_severity, check_message, origin, subject, found }
    }

    /// For a step whose findings are made again later.
    pub(crate) fn unheard() -> Findings<'a> {
        Findings::new(Wording::default(), Subject::Row)
    }

    /// A result with nothing but what `add` finds, for a file whose rows are not read.
    pub(crate) fn result_of(listing: Listing<'a>, add: impl FnOnce(&mut Findings)) -> FileResult {
        let mut findings = Findings::new(Wording { listing, ..Wording::default() }, Subject::Table);
        add(&mut findings);
        findings.found.map_or_else(FileResult::default, |found| found.list.into_result())
    }

    #[inline]
    pub(super) fn found(&mut self) -> &mut Found<'a> {
        self.found.get_or_insert_with(|| Found::new(&self.wording))
    }

    /// Hands over all that has been found so far.
    #[inline]
    pub(crate) fn take(&mut self) -> Option<Box<Found<'a>>> {
        self.found.take()
    }

    /// What is found from now on belongs to no check.
    pub(crate) fn leave_check(&mut self) {
        (self.check_severity, self.check_message, self.origin) = (None, None, None);
    }

    /// Whether to report this cell with `severity`. Several checks report a cell only once, but a
    /// warning never hides a violation.
    #[inline]
    pub(crate) fn claim_cell(&mut self, cell: usize, severity: Severity) -> bool {
        // A check that may allow the violation must not keep a stricter one from seeing it.
        let may_claim = self.origin.is_none();
        let claimed = &mut self.found().claimed_cells;
        if claimed.len() <= cell {
            claimed.resize(2 * cell + 1, 0);
        }
        let weight = if severity == Severity::Error { 2 } else { 1 };
        let is_free = claimed[cell] < weight;
        if is_free && may_claim {
            claimed[cell] = weight;
        }
        is_free
    }

    /// The severity that `rule` has in the check that is running. `None` if it is off.
    #[inline]
    pub(crate) fn severity_of(&self, rule: &About) -> Option<Severity> {
        self.wording.listing.severity(rule, rule.severity, self.check_severity)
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
        let Some(severity) = self.wording.listing.severity(rule, usual, self.check_severity) else {
            return;
        };
        let (Route { has_excuses, sinks_want_words, .. }, column) =
            (self.wording.route, column as u64);
        let is_error = severity == Severity::Error;
        let is_worded = (is_error && (has_excuses || sinks_want_words))
            || self.found().list.may_list(rule, severity, (row, column));
        let violation = Violation {
            rule,
            severity,
            row,
            column,
            subject: self.subject,
            origin: self.origin,
            allowance: 0,
            finding: is_worded
                .then(|| word(rule, (row, column), self.check_message.as_deref(), build)),
        };
        if is_error && has_excuses {
            self.found().unjudged_bytes += violation.memory();
            self.found().unjudged.push(violation);
        } else {
            self.uphold(violation);
        }
    }

    /// Passes on a violation that nothing excuses.
    #[inline]
    pub(super) fn uphold(&mut self, violation: Violation) {
        self.tell_sinks(&violation);
        self.found().tally.add(&violation);
        self.found().list.add(violation);
    }

    /// Counts the `texts` of cells in `column` that get a finding.
    #[inline]
    pub(crate) fn count_values<'t>(
        &mut self,
        rule: &'static About,
        column: usize,
        texts: impl ExactSizeIterator<Item = &'t [u8]>,
    ) {
        // What may yet be excused is counted when it is judged.
        if rule.counts_values
            && texts.len() > 0
            && let Some(severity) = self.severity_of(rule)
            && !(severity == Severity::Error && self.wording.route.has_excuses)
        {
            self.found().tally.add_values(rule, severity, column, texts);
        }
    }

    #[inline]
    pub(super) fn tell_sinks(&mut self, violation: &Violation) {
        if self.wording.route.has_sinks && violation.severity == Severity::Error {
            let mut told = violation.clone();
            // Rows that are written out have one place for both messages.
            if let Some(finding) = told.finding.as_mut().filter(|told| told.check_message.is_some())
            {
                finding.append_check_message();
                finding.check_message = None;
            }
            self.found().verdicts.violations.push(told);
        } else if self.wording.route.has_sinks
            && violation.finding.as_ref().is_some_and(|it| it.rank.is_some())
        {
            self.found().verdicts.doubts.push(violation.clone());
        }
    }

    /// Adds a finding for each of `items`, whose rows ascend within one column. Once one of them
    /// misses the list the rest would too, so they are counted at once.
    #[inline]
    pub(crate) fn add_down(
        &mut self,
        rule: &'static About,
        column: usize,
        items: &[usize],
        row_of: impl Fn(usize) -> u64,
        build: impl Fn(usize) -> Finding,
    ) {
        let Some(severity) = self.severity_of(rule) else { return };
        let needs_each = severity == Severity::Error
            && (self.wording.route.has_excuses || self.wording.route.has_sinks);
        for (at, &item) in items.iter().enumerate() {
            let rest = items[at..].iter().map(|&item| row_of(item));
            if !needs_each
                && self.found().list.count_unlisted(rule, severity, column as u64, rest.clone())
            {
                self.found().tally.add_down(rule, severity, column, rest);
                return;
            }
            self.add(rule, row_of(item), column, || build(item));
        }
    }

    /// Runs `add` for a finding about a repeated key, whose `digest` only an excuse needs.
    #[inline]
    pub(crate) fn about_key(&mut self, digest: impl FnOnce() -> u64, add: impl FnOnce(&mut Self)) {
        let usual = self.subject;
        if self.wording.route.has_excuses {
            self.subject = Subject::Key(digest());
        }
        add(self);
        self.subject = usual;
    }

    /// Adds a finding about a row that was [awaited](Self::await_row). Any other finding at a
    /// file's end is about the whole table, wherever it is placed.
    pub(crate) fn add_awaited(
        &mut self,
        rule: &'static About,
        row: u64,
        column: usize,
        build: impl FnOnce() -> Finding,
    ) {
        let usual = std::mem::replace(&mut self.subject, Subject::Row);
        self.add(rule, row, column, build);
        self.subject = usual;
    }

    /// Says that row number `row` of this block may get a finding at the file's end.
    pub(crate) fn await_row(&mut self, row: u64) {
        let (route, found) = (self.wording.route, self.found());
        found.awaited_rows.extend(route.has_excuses.then_some(row));
        found.verdicts.awaited_rows.extend(route.has_sinks.then_some(row));
    }

    /// Says that row number `row` of this block fails if its group does. Returns whether a sink or
    /// an allowance will then need its number.
    pub(crate) fn await_group_of(&mut self, row: u64) -> bool {
        let has_sinks = self.wording.route.has_sinks;
        self.found().verdicts.awaited_rows.extend(has_sinks.then_some(row));
        has_sinks || self.origin.is_some()
    }

    /// Adds a finding about a group, on its [awaited](Self::await_row) first row.
    pub(crate) fn add_for_group(
        &mut self,
        rule: &'static About,
        first_row: u64,
        other_rows: &[u64],
        build: impl FnOnce() -> Finding,
    ) {
        let usual = std::mem::replace(&mut self.subject, Subject::Row);
        if !other_rows.is_empty() {
            self.subject = Subject::Group(self.found().verdicts.groups.len());
            self.found().verdicts.groups.push(other_rows.to_vec());
        }
        self.add(rule, first_row, 0, build);
        self.subject = usual;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.found.as_ref().is_none_or(|found| found.list.is_empty() && found.unjudged.is_empty())
    }

    /// Whether it has anything but warnings.
    pub(crate) fn has_errors(&self) -> bool {
        self.found.as_ref().is_some_and(|it| it.list.has_errors() || !it.unjudged.is_empty())
    }

    /// The row and column of the first violation that is on a row, listed or not.
    pub(crate) fn first_faulty_cell(&self) -> Option<Spot> {
        self.found.as_ref()?.list.faulty_cells.first()
    }

    /// The bytes that grow with the file.
    pub(crate) fn memory(&self) -> usize {
        self.found.as_ref().map_or(0, |found| found.list.memory() + found.unjudged_bytes)
    }
}

/// Fills in what a rule leaves out when it builds a finding.
#[inline(never)]
fn word(
    rule: &About,
    (row, column): Spot,
    check_message: Option<&str>,
    build: impl FnOnce() -> Finding,
) -> Box<Finding> {
    let mut finding = Box::new(build());
    finding.rule = rule.id.into();
    finding.check_message = check_message.map(Into::into);
    finding.place.row = (row > 0).then_some(row);
    finding.place.column = (column > 0).then_some(column);
    finding
}
