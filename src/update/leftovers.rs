//! Words for the violations that stay, and for how to accept each by hand.

use std::collections::HashSet;

use crate::config::RulesFile;
use crate::result::{Breaches, FileResult, Finding};
use crate::words::counted;

const LISTED: usize = 20;
const LISTED_OF_A_FILE: usize = 5;

#[derive(Default)]
pub(super) struct Leftovers {
    /// Each violation, with advice that has not been given before.
    lines: Vec<(String, Option<String>)>,
    given: HashSet<String>,
    unlisted: u64,
}

impl Leftovers {
    pub(super) fn add_problem(&mut self, problem: String, advice: Option<String>) {
        if self.lines.len() == LISTED {
            self.unlisted += 1;
            return;
        }
        let advice = advice.filter(|advice| self.given.insert(advice.clone()));
        self.lines.push((problem, advice));
    }

    /// `advise` gives the advice for a finding.
    pub(super) fn add(&mut self, result: &FileResult, advise: impl Fn(&Finding) -> String) {
        if let Some(error) = result.error() {
            self.add_problem(format!("{}: {error}", result.path), None);
        }
        // Faults come first, since they may be the cause of the rest.
        let mut findings = Vec::from_iter(result.listed_violations());
        findings
            .sort_by_key(|finding| finding.breach.as_ref().is_some_and(|it| it.doubt.is_none()));
        findings.truncate(LISTED_OF_A_FILE);
        self.unlisted += result.violations.saturating_sub(findings.len() as u64);
        for finding in findings {
            let line = finding.place.line.map(|line| format!(":{line}")).unwrap_or_default();
            let words = format!("{}{line}: {} [{}]", result.path, finding.message, finding.rule);
            self.add_problem(words, Some(advise(finding)));
        }
    }

    pub(super) fn into_lines(mut self) -> Vec<(String, Option<String>)> {
        if self.unlisted > 0 {
            let more = counted(self.unlisted, "more violation");
            self.lines.push((format!("and {more}; run gridcheck to see them"), None));
        }
        self.lines
    }
}

/// Why `finding` stays, and what a person can do about it.
pub(super) fn advice(
    finding: &Finding,
    result: &FileResult,
    breaches: &Breaches,
    rules: &RulesFile,
) -> String {
    let Some(breach) = &finding.placed_breach() else { return of_fault(&finding.rule).into() };
    if result.has_fault_beside(finding) {
        let row = if finding.rule.contains("column") { "the header" } else { "its row" };
        return format!("{row} has a fault, and so teaches nothing");
    }
    let why = breaches.obstacle(breach).unwrap_or("no small edit settles it");
    if finding.rule == "unmatched" {
        return format!("{why}; write a check for it, or add it to `exclude`");
    }
    format!("{why}; {}", rules.point_at(breach.setting, "if the data is right, edit this by hand"))
}

fn of_fault(rule: &str) -> &'static str {
    match rule {
        "required" => "if the column may have gaps, replace `required` with a `missing-share`",
        "pattern" => "if the value is right, widen the `pattern` by hand",
        "spelling" => "if it is a value of its own, add it to `spelled-as` by hand",
        "type" => "mend the cell, or list it in `missing` if it stands for no value",
        "missing-column" => {
            "if the column was renamed, rename it in the rules; if it is gone, delete its rules"
        }
        "change" => "if the delivery is right, accept it once with --write-baseline",
        _ => "mend the data, or accept this fault with --write-baseline",
    }
}
