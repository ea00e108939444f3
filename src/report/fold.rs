//! Gathers like findings, so that a report for people can show them as one entry.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::result::{FileResult, Finding, Severity, Unlisted};

/// Fewer like findings than this are shown one by one.
const SHORTEST_RUN: u64 = 3;
const NAMED_RANGES: usize = 8;
const NAMED_VALUES: usize = 3;

/// The findings of one rule, severity and column, or a lone finding.
pub(super) struct Fold<'a> {
    /// Those that are listed, in line order. There is at least one.
    pub findings: Vec<&'a Finding>,
    /// How many there are, listed or not. A lone finding stands only for itself.
    pub count: u64,
    /// False if the result cannot tell how many are not listed, so that `count` may be too low.
    pub is_exact: bool,
}

/// Folds come in the order of their first findings.
pub(super) fn fold<'a>(result: &FileResult, findings: &'a [Finding]) -> Vec<Fold<'a>> {
    let likeness = |finding: &'a Finding| (finding.rule(), finding.severity, finding.place.column);
    let mut runs: HashMap<_, Vec<&Finding>> = HashMap::new();
    for finding in findings.iter().filter(|finding| finding.place.line.is_some()) {
        runs.entry(likeness(finding)).or_default().push(finding);
    }
    // An entry shows one check's message, and must not hide another's.
    runs.retain(|_, run| run.iter().all(|finding| finding.check_message == run[0].check_message));
    let mut listed_by_rule: HashMap<&str, u64> = HashMap::new();
    for finding in findings.iter().filter(|finding| finding.severity != Severity::Accepted) {
        *listed_by_rule.entry(finding.rule()).or_default() += 1;
    }
    let mut unlisted = HashMap::new();
    for Unlisted { rule, severity, column, count } in &result.unlisted {
        unlisted.insert((&**rule, *severity, *column), *count);
    }
    // A run that an earlier release saved has no counts by column.
    let is_exact = |finding: &Finding| match finding.severity {
        Severity::Accepted => result.unlisted() == 0,
        _ if !unlisted.is_empty() => true,
        _ => result.by_rule.get(finding.rule()) <= listed_by_rule.get(finding.rule()),
    };

    let mut folds = Vec::new();
    for finding in findings {
        let run = runs.get(&likeness(finding)).filter(|_| finding.place.line.is_some());
        let run = run.map_or(&[][..], Vec::as_slice);
        let more = unlisted.get(&likeness(finding)).copied().unwrap_or(0);
        let count = more.saturating_add(run.len() as u64);
        // Findings about a whole file, or all on one line such as the header, each say something else.
        let line = |finding: &&Finding| finding.place.line;
        if run.first().map(line) == run.last().map(line) || count < SHORTEST_RUN {
            folds.push(Fold::lone(finding));
        } else if std::ptr::eq(run[0], finding) {
            folds.push(Fold { findings: run.to_vec(), count, is_exact: is_exact(finding) });
        }
    }
    folds
}

impl<'a> Fold<'a> {
    pub(super) fn lone(finding: &'a Finding) -> Fold<'a> {
        Fold { findings: vec![finding], count: 1, is_exact: true }
    }

    /// Such as `4–9, 12, 15 and more`.
    pub(super) fn lines(&self) -> String {
        let mut ranges: Vec<(u64, u64)> = Vec::new();
        for line in self.findings.iter().filter_map(|finding| finding.place.line) {
            match ranges.last_mut() {
                Some((_, last)) if line <= last.saturating_add(1) => *last = line,
                _ => ranges.push((line, line)),
            }
        }
        let name = |&(first, last): &(u64, u64)| {
            if first == last { first.to_string() } else { format!("{first}–{last}") }
        };
        let named: Vec<String> = ranges.iter().take(NAMED_RANGES).map(name).collect();
        let rest = if ranges.len() > named.len() || self.count > self.findings.len() as u64 {
            " and more"
        } else if self.is_exact {
            ""
        } else {
            " and perhaps more"
        };
        named.join(", ") + rest
    }

    /// Up to three values with their counts, among the listed findings only. Of values that are
    /// equally common, the earlier comes first.
    pub(super) fn commonest(&self) -> Vec<(&'a str, usize)> {
        let values = || self.findings.iter().filter_map(|finding| finding.place.value());
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for value in values() {
            *counts.entry(value).or_default() += 1;
        }
        let mut commonest: Vec<_> =
            values().filter_map(|value| counts.remove_entry(value)).collect();
        commonest.sort_by_key(|&(_, count)| Reverse(count));
        commonest.truncate(NAMED_VALUES);
        commonest
    }
}
