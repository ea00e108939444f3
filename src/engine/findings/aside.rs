//! Faults that wait for the sieve, in a file that has allowances or a baseline.

use super::Findings;
use crate::engine::About;
use crate::engine::fault::{Fault, FaultSubject, SetAside};
use crate::engine::shortlist::{compare, complete, position};
use crate::result::{Finding, Severity};

impl Findings<'_> {
    /// From now on, builds every violation and sets it aside. It counts once it is [admitted](Self::admit).
    pub(in crate::engine) fn start_setting_aside(&mut self) {
        self.set_aside = Some(SetAside::default());
    }

    #[cold]
    pub(super) fn put_aside(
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
    pub(in crate::engine) fn about(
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
    pub(in crate::engine) fn take_set_aside(&mut self) -> (Vec<Fault>, Vec<u64>) {
        let SetAside { mut faults, awaited_rows, .. } =
            self.set_aside.as_mut().map(std::mem::take).unwrap_or_default();
        faults.sort_by(|a, b| compare(&a.finding, &b.finding));
        (faults, awaited_rows)
    }

    /// Counts a fault as a violation.
    pub(in crate::engine) fn admit(&mut self, Fault { finding, rule, asked, .. }: Fault) {
        let (row, column) = position(&finding);
        let gate = self.counter(rule, asked).count_one();
        self.list(rule, Severity::Error, gate, row, column as usize, || finding);
    }

    pub(in crate::engine) fn admit_as_warning(&mut self, Fault { finding, rule, .. }: &Fault) {
        let (row, column) = position(finding);
        let gate = self.counter(rule, (Severity::Warning, Some(Severity::Warning))).count_one();
        self.list(rule, Severity::Warning, gate, row, column as usize, || finding.clone());
    }

    /// Adds `more` to the hint of each listed finding.
    pub(in crate::engine) fn add_hint(&mut self, more: &str) {
        for finding in self.errors.listed.iter_mut().chain(&mut self.warnings.listed) {
            let own = finding.hint.take();
            finding.hint = Some(own.map_or_else(|| more.into(), |own| format!("{own}; {more}")));
        }
    }
}
