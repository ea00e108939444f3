//! The later rows of failing groups. They are bad rows too, though only a group's first has a finding.

use std::cmp::Reverse;

use crate::findings::{Subject, Violation};
use crate::result::Finding;

pub(super) struct GroupRows {
    /// Each group's violation, without its words.
    causes: Vec<Violation>,
    /// Each row with a place in `causes`. The next row is last.
    rows: Vec<(u64, usize)>,
}

impl GroupRows {
    /// `violations` are in the order of their rows, and point into `groups`.
    pub(super) fn new(violations: &[Violation], groups: Vec<Vec<u64>>) -> GroupRows {
        let (mut causes, mut rows) = (Vec::new(), Vec::new());
        for violation in violations {
            let Subject::Group(at) = violation.subject else { continue };
            rows.extend(groups[at].iter().map(|&row| (row, causes.len())));
            causes.push(Violation { finding: None, ..*violation });
        }
        rows.sort_unstable_by_key(|&entry| Reverse(entry));
        // A group may fail several conditions.
        rows.dedup_by_key(|&mut (row, cause)| (row, causes[cause].row));
        GroupRows { causes, rows }
    }

    /// The next reason why `row` is bad. Rows must be asked for in order.
    pub(super) fn take(&mut self, row: u64) -> Option<Violation> {
        let (_, at) = self.rows.pop_if(|&mut (next, _)| next == row)?;
        let cause = &self.causes[at];
        let message = format!("this row is in the failing group of row {}", cause.row);
        Some(Violation { row, finding: Some(Finding::new(message).into()), ..*cause })
    }
}
