//! Collects findings: it counts them all, and builds only those that may be listed.

use super::allowance::Origin;
use super::fault::{Fault, FaultSubject, SetAside};
use super::faulty_cells::FaultyCells;
use super::gate::Gate;
use super::shortlist::{Shortlist, compare, complete, position, sort};
use super::tiles::Tiles;
use super::{About, Settings, Verdicts, ViolationLog};
use crate::result::{FileResult, Finding, Severity, Status};

/// How findings are weighed and listed in one file.
#[derive(Clone, Copy)]
pub(crate) struct Listing<'a> {
    pub limit: usize,
    pub severities: &'a [(String, Option<Severity>)],
    pub deny_warnings: bool,
    /// The table's width, for the map.
    pub width: usize,
}

impl<'a> Listing<'a> {
    pub(crate) fn new(
        settings: &Settings,
        severities: &'a [(String, Option<Severity>)],
    ) -> Listing<'a> {
        Listing {
            limit: settings.max_findings,
            severities,
            deny_warnings: settings.deny_warnings,
            width: 0,
        }
    }
}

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

/// What a file's list still takes. The default takes everything.
#[derive(Default)]
pub(crate) struct Room {
    for_errors: Vec<Gate>,
    for_warnings: Vec<Gate>,
    /// That of its [`FaultyCells`].
    horizon: Option<u64>,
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

    /// From now on, builds every violation and sets it aside. It counts once it is [admitted](Self::admit).
    pub(super) fn start_setting_aside(&mut self) {
        self.set_aside = Some(SetAside::default());
    }

    /// Says that row number `row` of this block may get a finding at the file's end.
    pub(crate) fn await_row(&mut self, row: u64) {
        if let Some(set_aside) = &mut self.set_aside {
            set_aside.awaited_rows.push(row);
        }
        if let Some(log) = &mut self.log {
            log.awaited_rows.push(row);
        }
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
        self.about(|| FaultSubject::AwaitedRow, |out| out.add(rule, row, column, build));
        if let Some(log) = &mut self.log {
            log.blame_row(rule, row);
        }
    }

    /// Gives `subject` to the fault that `add` sets aside, if it does.
    #[inline]
    pub(super) fn about(
        &mut self,
        subject: impl FnOnce() -> FaultSubject,
        add: impl FnOnce(&mut Self),
    ) {
        let faults_before = self.set_aside.as_ref().map_or(0, |set_aside| set_aside.faults.len());
        add(self);
        if let Some(set_aside) = &mut self.set_aside
            && let Some(fault) = set_aside.faults.get_mut(faults_before)
        {
            fault.subject = subject();
        }
    }

    /// The faults in row order, and the [awaited](Self::await_row) rows.
    pub(super) fn take_set_aside(&mut self) -> (Vec<Fault>, Vec<u64>) {
        let SetAside { mut faults, awaited_rows, .. } =
            self.set_aside.as_mut().map(std::mem::take).unwrap_or_default();
        faults.sort_by(|a, b| compare(&a.finding, &b.finding));
        (faults, awaited_rows)
    }

    /// Counts a fault as a violation.
    pub(super) fn admit(&mut self, Fault { finding, rule, asked, .. }: Fault) {
        let (row, column) = position(&finding);
        let gate = self.counter(rule, asked).count_one();
        self.list(rule, Severity::Error, gate, row, column as usize, || finding);
    }

    pub(super) fn admit_as_warning(&mut self, Fault { finding, rule, .. }: &Fault) {
        let (row, column) = position(finding);
        let gate = self.counter(rule, (Severity::Warning, Some(Severity::Warning))).count_one();
        self.list(rule, Severity::Warning, gate, row, column as usize, || finding.clone());
    }

    /// Adds `more` to the hint of each listed finding.
    pub(super) fn add_hint(&mut self, more: &str) {
        for finding in self.errors.listed.iter_mut().chain(&mut self.warnings.listed) {
            let own = finding.hint.take();
            finding.hint = Some(own.map_or_else(|| more.into(), |own| format!("{own}; {more}")));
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
    /// cannot be listed, nor can the rest, so they are counted all at once.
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

    #[cold]
    fn put_aside(
        &mut self,
        rule: &'static About,
        asked: (Severity, Option<Severity>),
        position: (u64, u64),
        build: impl FnOnce() -> Finding,
    ) {
        let finding = complete(build(), rule, Severity::Error, position);
        let set_aside = self.set_aside.get_or_insert_default();
        set_aside.bytes += finding.memory();
        set_aside.faults.push(Fault {
            finding,
            origin: self.origin,
            subject: FaultSubject::Usual,
            rule,
            asked,
        });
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
        let severity = match self.listing.severities.iter().find(|(id, _)| id == rule.id) {
            _ if rule.is_fixed && usual == Severity::Error => Some(usual),
            Some(&(_, by_id)) => by_id.map(|by_id| of_check.unwrap_or(by_id)),
            None => Some(of_check.unwrap_or(usual)),
        };
        let severity = severity
            .map(|severity| if self.listing.deny_warnings { Severity::Error } else { severity });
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
        // A short list's size depends on where blocks end, which a result must not.
        let listed =
            if self.listing.limit < 10_000 { 0 } else { self.errors.bytes + self.warnings.bytes };
        listed + self.set_aside.as_ref().map_or(0, |set_aside| set_aside.bytes)
    }

    /// What the list still takes from later rows.
    pub(crate) fn room(&self) -> Room {
        let gates = |list: &Shortlist| list.gates.iter().map(Gate::fresh).collect();
        Room {
            for_errors: gates(&self.errors),
            for_warnings: gates(&self.warnings),
            horizon: Some(self.faulty_cells.horizon),
        }
    }

    /// Builds only what `room` still takes.
    pub(crate) fn keep_within(&mut self, room: &Room) {
        if !(room.for_errors.is_empty() && room.for_warnings.is_empty()) {
            self.errors.gates.clone_from(&room.for_errors);
            self.warnings.gates.clone_from(&room.for_warnings);
        }
        self.faulty_cells.horizon = room.horizon.unwrap_or(u64::MAX);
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

    pub(crate) fn merge(&mut self, other: Findings) {
        if other.is_empty() {
            return;
        }
        for counter in other.counters {
            self.counter(counter.rule, counter.asked).count += counter.count;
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
        self.warnings.gates.iter_mut().for_each(|gate| *gate = gate.fresh());
        self.counters.iter_mut().for_each(|counter| counter.count = 0);
        for finding in self.errors.listed.iter().chain(&self.warnings.listed) {
            let is_its = |counter: &&mut Counter| {
                counter.rule.id == finding.rule && counter.severity == Some(finding.severity)
            };
            self.counters.iter_mut().filter(is_its).take(1).for_each(|counter| counter.count += 1);
        }
        self.tiles = Tiles::new(self.listing.width);
        if row > 0 {
            self.tiles.mark(row, column as usize);
        }
    }

    /// A result that has nothing but these findings, none of which is on a row.
    pub(crate) fn into_result(mut self) -> FileResult {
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
            *if counter.severity == Some(Severity::Error) {
                &mut result.violations
            } else {
                &mut result.warnings
            } += counter.count;
            *result.by_rule.entry(counter.rule.id.into()).or_default() += counter.count;
        }
        self.errors.cut(self.listing.limit);
        self.warnings.cut(self.listing.limit - self.errors.listed.len());
        result.unlisted = self.errors.unlisted(Severity::Error);
        result.unlisted.extend(self.warnings.unlisted(Severity::Warning));
        result.findings.append(&mut self.errors.listed);
        result.findings.append(&mut self.warnings.listed);
        sort(&mut result.findings);
        result.status = if result.violations > 0 { Status::Fail } else { Status::Pass };
        result.map = std::mem::take(&mut self.tiles)
            .into_map(last_row, self.listing.width as u64)
            .map(Box::new);
    }
}
