//! What the overview says of one file.

use crate::report::escape::{for_log, path_for_log};
use crate::report::style::{BAD, BOLD, DIM};
use crate::report::table::{built_in, detail};
use crate::report::{Look, words};
use crate::result::{FileResult, Finding, Severity, Status};
use crate::rules;
use crate::words::counted;

/// The overview's sections, in their order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Category {
    Structure,
    Unchecked,
    Cells,
    Warnings,
    OtherTable,
}

impl Category {
    /// Also the rule that the file is listed for.
    pub(super) fn of(result: &FileResult) -> (Category, &str) {
        if let Some(kind) = result.error_kind() {
            (Category::Unchecked, kind)
        } else if let Some(rule) = structural_rule(result) {
            (Category::Structure, rule)
        } else if built_in::is_other_table(result) {
            (Category::OtherTable, "")
        } else {
            let is_pass = result.status == Status::Pass;
            let first = result.findings.iter().find(|finding| is_pass || is_error(finding));
            let category = if is_pass { Category::Warnings } else { Category::Cells };
            (category, first.map_or("", Finding::rule))
        }
    }
}

pub(super) struct Entry {
    pub line: String,
    /// What is shown in its place if there is room.
    pub detail: Option<String>,
}

impl Entry {
    pub(super) fn new(result: &FileResult, look: Look) -> Entry {
        let (category, rule) = Category::of(result);
        let path = look.paint(&path_for_log(&result.path), BOLD);
        if category == Category::OtherTable {
            let mut size = vec![counted(result.rows, "row"), counted(result.columns, "column")];
            size.extend((result.warnings > 0).then(|| counted(result.warnings, "warning")));
            return Entry { line: format!("{path}: {}\n", size.join(", ")), detail: None };
        }
        let shown =
            if built_in::is_other_table(result) { &without_built_in(result) } else { result };
        let findings = words::findings(shown);
        let Some(first) = findings.iter().find(|finding| finding.rule == rule) else {
            // The list has fewer places than there are rules, or an earlier release saved it.
            let count = counted(result.by_rule.get(rule).copied().unwrap_or(0), "fault");
            let rule = look.paint(&format!("[{}]", for_log(rule)), BAD);
            let line = format!("{path}: {count}; --max-findings 0 shows where {rule}\n");
            return Entry { line, detail: None };
        };
        let more = shown.violations.saturating_add(shown.warnings).saturating_sub(1);
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        Entry {
            line: format!("{}{}\n", detail::line(shown, first, look), look.paint(&more, DIM)),
            detail: Some(detail::text(shown, look)),
        }
    }
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

/// Whether the rule is about data that could not be read as a table.
pub(super) fn is_structural(rule: &str) -> bool {
    rules::find(rule).is_some_and(|about| about.is_fixed)
}

/// The rule of the first fault that is not about the values of cells.
fn structural_rule(result: &FileResult) -> Option<&str> {
    if result.violations <= built_in::faults(result) {
        return None;
    }
    let is_wanted = |rule: &&str| {
        if built_in::applies_to(result) { !built_in::has_id(rule) } else { is_structural(rule) }
    };
    let mut listed = result.findings.iter().filter(|finding| is_error(finding)).map(Finding::rule);
    let counted = || result.by_rule().map(|(rule, _)| rule).filter(is_wanted);
    let is_a_fault =
        |rule: &&str| rules::find(rule).is_some_and(|about| about.severity == Severity::Error);
    listed.find(is_wanted).or_else(|| counted().find(is_a_fault)).or_else(|| counted().next())
}

fn without_built_in(result: &FileResult) -> FileResult {
    let mut rest = result.clone();
    rest.findings.retain(|finding| !built_in::has_id(&finding.rule));
    rest.violations = result.violations.saturating_sub(built_in::faults(result));
    rest.by_column.retain(|count| !built_in::has_id(&count.rule));
    rest.excerpt = None;
    rest
}
