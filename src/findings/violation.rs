//! The one record of a broken rule, from the rule to the result and the sinks.

use super::about::About;
use crate::result::{Finding, Severity};

/// A row and a column. Both count from 1, and are 0 for a whole file or a whole row.
pub(super) type Spot = (u64, u64);

#[derive(Clone, Debug)]
pub(crate) struct Violation {
    pub rule: &'static About,
    pub severity: Severity,
    pub row: u64,
    pub column: u64,
    pub subject: Subject,
    pub origin: Option<Origin>,
    /// The number of the allowance that must be exceeded for it to count, or 0.
    pub allowance: u64,
    /// How a report words it. That costs far more than finding it, so it may be left out.
    pub finding: Option<Box<Finding>>,
}

/// What a violation is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    /// The whole table, wherever it is placed.
    Table,
    Row,
    /// The key with this digest. Which of its rows has the violation depends on their order.
    Key(u64),
    /// A group, of which this is the first row. The others are at this place in [`Verdicts::groups`].
    Group(usize),
}

/// The check that found a violation, if it has allowances.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    /// Its place in the plan.
    pub check: u32,
    /// The rule's place in the check. `None` for what any check finds, such as a wrong type.
    pub rule: Option<u32>,
}

impl Violation {
    pub(super) fn spot(&self) -> Spot {
        (self.row, self.column)
    }

    /// Empty if it is not worded.
    pub(crate) fn message(&self) -> &str {
        self.finding.as_ref().map_or("", |finding| &finding.message)
    }

    pub(crate) fn hint(&self) -> &str {
        self.finding.as_ref().and_then(|finding| finding.hint()).unwrap_or("")
    }

    pub(super) fn memory(&self) -> usize {
        self.finding.as_ref().map_or(0, |finding| finding.memory())
    }
}

/// What sinks are told of one step of a check, whatever `--max-findings` is.
#[derive(Default)]
pub(crate) struct Verdicts {
    /// Those that nothing excuses so far. Some may be on the rows of earlier blocks.
    pub violations: Vec<Violation>,
    /// The warnings of an audit, which a sink may show. Only a file's last step has any.
    pub doubts: Vec<Violation>,
    /// The rows that may get a violation at the file's end.
    pub awaited_rows: Vec<u64>,
    /// For each failing group, its rows after the first. Only a file's last step has any.
    pub groups: Vec<Vec<u64>>,
    /// The allowances that turned out to be exceeded.
    pub exceeded: Vec<u64>,
    /// Whether no verdict up to here can change any more.
    pub are_final: bool,
}

impl Verdicts {
    pub(crate) fn append(&mut self, mut later: Verdicts) {
        self.violations.append(&mut later.violations);
        self.doubts.append(&mut later.doubts);
        self.groups.append(&mut later.groups);
        self.exceeded.append(&mut later.exceeded);
    }

    /// Into an order that does not depend on which violation was found first.
    pub(crate) fn sort(&mut self) {
        self.violations.sort_by(|a, b| {
            let by_words = || (a.rule.id, a.message()).cmp(&(b.rule.id, b.message()));
            a.spot().cmp(&b.spot()).then_with(by_words)
        });
    }

    /// Leaves the first `count` worded. Threads that ran ahead may have worded more, and what
    /// sinks see must not depend on timing. Returns how many more may be.
    pub(crate) fn limit_words(&mut self, count: u64) -> u64 {
        if count > 0 {
            self.sort();
        }
        let unworded = self.violations.iter_mut().skip(count.try_into().unwrap_or(usize::MAX));
        unworded.for_each(|violation| violation.finding = None);
        count.saturating_sub(self.violations.len() as u64)
    }
}
