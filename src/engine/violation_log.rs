//! Every violation of one step of a check, on its way to the [`Dossier`](super::Dossier).

use super::About;
use super::fault::{Fault, FaultSubject};
use crate::read::Block;
use crate::result::Finding;

/// Much lighter than a [`Finding`], as there may be one for every cell of a file.
#[derive(Clone, Debug)]
pub(crate) struct Violation {
    pub rule: &'static str,
    /// Both count from 1, and are 0 for a whole file or a whole row.
    pub row: u64,
    pub column: u64,
    /// Empty if it was not worded.
    pub message: String,
    pub hint: String,
    /// The number of the allowance's budget that must be exceeded for it to count, or 0.
    pub(super) budget: u64,
    /// Whether it is about its row, even if it is found at the file's end.
    pub(super) blames_row: bool,
}

pub(super) struct ViolationLog {
    pub violations: Vec<Violation>,
    /// The rows that may get a violation at the file's end.
    pub awaited_rows: Vec<u64>,
    /// The budgets that turned out to be exceeded.
    pub exceeded: Vec<u64>,
    /// Whether findings are to be built for the sake of their messages.
    pub wants_words: bool,
    /// Whether every violation of a row is wanted. If not, one for each row is enough.
    wants_reasons: bool,
    /// For each row of the block from `first_row` on, whether it already has a violation.
    is_condemned: Vec<bool>,
    first_row: u64,
}

impl ViolationLog {
    pub(super) fn new(wants_words: bool, wants_reasons: bool) -> ViolationLog {
        ViolationLog {
            violations: Vec::new(),
            awaited_rows: Vec::new(),
            exceeded: Vec::new(),
            wants_words,
            wants_reasons,
            is_condemned: Vec::new(),
            first_row: 0,
        }
    }

    /// Says that the violations to come are of this block.
    pub(super) fn enter(&mut self, block: &Block) {
        if !self.wants_reasons {
            (self.first_row, self.is_condemned) = (block.origin.row, vec![false; block.len()]);
        }
    }

    /// Adds a violation that has no message, unless it would tell nothing new.
    #[inline]
    pub(super) fn add_unworded(&mut self, rule: &About, row: u64, column: u64) {
        let is_condemned = self.is_condemned.get_mut(row.wrapping_sub(self.first_row) as usize);
        if !is_condemned.is_some_and(|is_condemned| std::mem::replace(is_condemned, true)) {
            self.add(rule, row, column, None);
        }
    }

    #[inline]
    pub(super) fn add(&mut self, rule: &About, row: u64, column: u64, words: Option<&Finding>) {
        self.violations.push(Violation {
            rule: rule.id,
            row,
            column,
            message: words.map(|finding| finding.message.clone()).unwrap_or_default(),
            hint: words.and_then(|finding| finding.hint.clone()).unwrap_or_default(),
            budget: 0,
            blames_row: false,
        });
    }

    /// Says that the violation of `rule` that was just added, if any, is about `row` alone.
    pub(super) fn blame_row(&mut self, rule: &About, row: u64) {
        if let Some(last) = self.violations.last_mut() {
            last.blames_row |= last.row == row && last.rule == rule.id;
        }
    }

    pub(super) fn add_fault(&mut self, fault: &Fault) {
        let column = fault.finding.place.column.unwrap_or(0);
        self.add(fault.rule, fault.row(), column, Some(&fault.finding));
        if fault.subject == FaultSubject::AwaitedRow {
            self.blame_row(fault.rule, fault.row());
        }
    }

    /// Adds a fault that is a violation only if `budget` is exceeded.
    pub(super) fn add_charged(&mut self, fault: &Fault, budget: u64) {
        self.add_fault(fault);
        if let Some(last) = self.violations.last_mut() {
            (last.budget, last.blames_row) = (budget, true);
        }
    }
}

/// An order that does not depend on which violation was found first.
pub(super) fn sort(violations: &mut [Violation]) {
    violations.sort_by(|a, b| {
        let by_place = (a.row, a.column).cmp(&(b.row, b.column));
        by_place.then_with(|| (a.rule, &a.message).cmp(&(b.rule, &b.message)))
    });
}
