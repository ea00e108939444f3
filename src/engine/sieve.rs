//! Decides what becomes of each fault of a file that has allowances or a baseline.
//!
//! ```text
//! fault ─▶ within an allowance? ─no─▶ in the baseline? ─no─▶ violation
//!                 └─▶ warning               └─▶ accepted
//! ```
//!
//! Whether an allowance holds is known only at the file's end, so its faults are collected both
//! ways until then.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::allowance::Allowance;
use super::fault::{Fault, FaultSubject};
use super::known::digest_of;
use super::ledger::{FaultIds, Ledger};
use super::{BoundCheck, Context, Findings, TableRows};
use crate::read::Flaw;
use crate::result::FileResult;
use crate::words::counted;

pub(super) struct Sieve<'a> {
    context: &'a Context<'a>,
    checks: Vec<BoundCheck<'a>>,
    ledger: Option<Ledger<'a>>,
    budgets: BTreeMap<BudgetKey, Budget<'a>>,
    /// By number, the rows that may still get a finding at the file's end.
    awaited: HashMap<u64, SeenRow>,
    /// The row whose quote never closes, and so holds the rest of the file unchecked.
    unclosed_row: Option<u64>,
}

/// An allowance's id, and the column if it is that of a glob.
type BudgetKey = (usize, Option<u64>);

#[derive(Default)]
struct SeenRow {
    /// Set only under a baseline. A blank row has none, since it may be reported a block later.
    digest: Option<u64>,
    /// The budgets that have counted it.
    counted_in: BTreeSet<BudgetKey>,
}

/// How much of one allowance a file has used.
struct Budget<'a> {
    /// From 1, for the log of violations.
    number: u64,
    allowance: &'a Allowance,
    failing_rows: u64,
    /// What is reported if the allowance holds.
    within: Findings<'a>,
    /// What is reported if it does not.
    past: Findings<'a>,
    /// The faults that are not in `past`, as the baseline may accept them.
    known: Vec<(FaultIds, Fault)>,
    known_bytes: usize,
}

impl<'a> Sieve<'a> {
    pub(super) fn new(context: &'a Context<'a>) -> Sieve<'a> {
        let settings = context.table.settings;
        let shown = settings.shows_accepted.then_some(context.listing);
        Sieve {
            context,
            checks: context.table.checks().collect(),
            ledger: settings.known.as_deref().map(|known| Ledger::new(known, shown)),
            budgets: BTreeMap::new(),
            awaited: HashMap::new(),
            unclosed_row: None,
        }
    }

    /// Judges the faults that `out` has set aside, and gives it back those that are violations.
    /// `rows` is the block that they were found in. Returns the row and column of the first fault
    /// that an allowance took.
    pub(super) fn sift(
        &mut self,
        out: &mut Findings,
        rows: Option<&TableRows>,
    ) -> Option<(u64, u64)> {
        let (faults, awaited) = out.take_set_aside();
        if let Some(rows) = rows {
            let mut flaws = rows.block.flaws().iter();
            if let Some(&(cell, _)) = flaws.find(|(_, flaw)| *flaw == Flaw::UnclosedQuote) {
                self.unclosed_row = Some(rows.block.row(rows.block.record_of(cell as usize)));
            }
            for number in awaited {
                let row = self.look_at(number, rows).unwrap_or_default();
                self.awaited.entry(number).or_insert(row);
            }
        }
        let (mut faults, mut first_taken) = (faults.into_iter().peekable(), None);
        while let Some(number) = faults.peek().map(Fault::row) {
            let awaited = self.awaited.remove(&number);
            let was_awaited = awaited.is_some();
            let mut row = awaited.or_else(|| self.look_at(number, rows?));
            while let Some(fault) = faults.next_if(|fault| fault.row() == number) {
                let position = (number, fault.finding.place.column.unwrap_or(0));
                let row = row
                    .as_mut()
                    .filter(|_| rows.is_some() || fault.subject == FaultSubject::AwaitedRow);
                let id = self.identify(&fault, row.as_deref());
                if let Some(row) = row
                    && let Some((allowance, column)) = self.allowance_for(&fault)
                {
                    self.charge((allowance, column), row, id, fault, out);
                    first_taken.get_or_insert(position);
                } else if let Some(violation) = self.offer(id, fault) {
                    if let Some(log) = &mut out.log {
                        log.add_fault(&violation);
                    }
                    out.admit(violation);
                    if self.context.table.settings.fail_fast {
                        return first_taken;
                    }
                }
            }
            if was_awaited {
                self.awaited.extend(row.map(|row| (number, row)));
            }
        }
        first_taken
    }

    /// `None` if the block has no such row.
    fn look_at(
        &self,
        number: u64,
        TableRows { block, records, .. }: &TableRows,
    ) -> Option<SeenRow> {
        let record = usize::try_from(number.checked_sub(block.origin.row)?).ok()?;
        if record >= block.len() || block.row(record) != number {
            return None;
        }
        let has_digest =
            self.ledger.is_some() && records.blank.binary_search(&(record as u32)).is_err();
        let digest = has_digest.then(|| digest_of(block.cells(record)));
        Some(SeenRow { digest, counted_in: BTreeSet::new() })
    }

    /// `None` if no baseline can accept the fault.
    fn identify(&self, fault: &Fault, row: Option<&SeenRow>) -> Option<FaultIds> {
        let ledger = self.ledger.as_ref()?;
        if self.unclosed_row == Some(fault.row()) {
            return None;
        }
        let digest = match fault.subject {
            FaultSubject::Key(digest) => Some(digest),
            _ => row.and_then(|row| row.digest),
        };
        Some(ledger.identify(&fault.finding, digest, self.context.table.layout))
    }

    fn allowance_for(&self, fault: &Fault) -> Option<(&'a Allowance, Option<u64>)> {
        // An allowance turns faults into warnings, which `--deny-warnings` would turn back.
        if self.context.listing.deny_warnings {
            return None;
        }
        let origin = fault.origin?;
        origin.allowance(&self.checks[origin.check], &fault.finding)
    }

    /// Hands back a fault that the baseline does not accept.
    fn offer(&mut self, id: Option<FaultIds>, fault: Fault) -> Option<Fault> {
        match (&mut self.ledger, id) {
            (Some(ledger), Some(id)) => ledger.offer(id, fault),
            _ => Some(fault),
        }
    }

    fn charge(
        &mut self,
        (allowance, column): (&'a Allowance, Option<u64>),
        row: &mut SeenRow,
        id: Option<FaultIds>,
        fault: Fault,
        out: &mut Findings,
    ) {
        let (key, number) = ((allowance.id, column), self.budgets.len() as u64 + 1);
        let budget = self.budgets.entry(key).or_insert_with(|| Budget {
            number,
            allowance,
            failing_rows: 0,
            within: Findings::new(self.context.listing),
            past: Findings::new(self.context.listing),
            known: Vec::new(),
            known_bytes: 0,
        });
        if row.counted_in.insert(key) {
            budget.failing_rows += 1;
        }
        budget.within.admit_as_warning(&fault);
        match id.filter(|id| self.ledger.as_ref().is_some_and(|ledger| ledger.would_accept(id))) {
            Some(id) => {
                budget.known_bytes += fault.finding.memory();
                if let Some(log) = &mut out.log {
                    log.awaited_rows.push(fault.row());
                }
                budget.known.push((id, fault));
            }
            None => {
                if let Some(log) = &mut out.log {
                    log.add_charged(&fault, budget.number);
                }
                budget.past.admit(fault);
            }
        }
    }

    /// Gives `out` what the allowances took, now that the file is known to have `rows` rows.
    pub(super) fn settle(&mut self, rows: u64, out: &mut Findings) {
        for budget in std::mem::take(&mut self.budgets).into_values() {
            let Budget { number, allowance, failing_rows, mut within, mut past, known, .. } =
                budget;
            let limit = allowance.limit.of(rows);
            let hint = |verdict: &str| {
                let (rows, text) = (counted(rows, "row"), &allowance.text);
                format!(
                    "{failing_rows} of {rows} failed, {verdict} the {limit} that `allow = {text}` lets fail"
                )
            };
            if failing_rows <= limit {
                within.add_hint(&hint("within"));
                out.merge(within);
                continue;
            }
            for (id, fault) in known {
                if let Some(violation) = self.offer(Some(id), fault) {
                    if let Some(log) = &mut out.log {
                        log.add_charged(&violation, number);
                    }
                    past.admit(violation);
                }
            }
            if let Some(log) = &mut out.log {
                log.exceeded.push(number);
            }
            past.add_hint(&hint("more than"));
            out.merge(past);
        }
    }

    /// The bytes that grow with the file.
    pub(super) fn memory(&self) -> usize {
        let of_budgets = self
            .budgets
            .values()
            .map(|budget| budget.known_bytes + budget.within.memory() + budget.past.memory());
        of_budgets.sum::<usize>()
            + 2 * size_of::<(u64, SeenRow)>() * self.awaited.len()
            + self.ledger.as_ref().map_or(0, Ledger::memory)
    }

    /// Adds what the baseline accepted. `is_cut_short` says whether `--fail-fast` dropped any faults.
    pub(super) fn close(self, result: &mut FileResult, is_cut_short: bool) {
        if let Some(ledger) = self.ledger {
            ledger.close(result, !is_cut_short && self.unclosed_row.is_none());
        }
    }
}
