//! Wording that several formats share. Nothing here is escaped yet.

use std::borrow::Cow;
use std::cmp::Reverse;

use crate::result::{Dialect, FileResult, Finding, Severity, Status, Summary};
use crate::words::counted;

/// A file's findings or, if it could not be checked, the reason in the shape of one.
pub(super) fn findings(result: &FileResult) -> Cow<'_, [Finding]> {
    match &result.error {
        Some(failure) => Cow::Owned(vec![Finding {
            rule: failure.kind.name().into(),
            ..Finding::new(&failure.message)
        }]),
        None => Cow::Borrowed(&result.findings),
    }
}

/// The message, after its column. The column's name is added unless the message has it.
pub(super) fn located_message(finding: &Finding) -> String {
    let is_told = |name: &str| finding.message.contains(&format!("\"{name}\""));
    let name = finding.column_name().filter(|name| !is_told(name));
    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
    let message = finding.message();
    if let Some(cell) = &finding.cell
        && let Some(rest) = message.strip_prefix(cell)
    {
        return format!("cell {cell}{name}{rest}");
    }
    finding
        .place
        .column
        .map_or_else(|| message.to_string(), |column| format!("column {column}{name}: {message}"))
}

/// The message and the hint. An accepted finding says so, as few formats have a level for that.
pub(super) fn with_hint(finding: &Finding) -> String {
    let label = if finding.severity == Severity::Accepted { "accepted: " } else { "" };
    format!("{label}{}", located_message(finding))
        + &finding.hint.as_ref().map(|hint| format!(". Hint: {hint}")).unwrap_or_default()
}

/// `path:line`, or the path alone.
pub(super) fn location(path: &str, finding: &Finding) -> String {
    finding.place.line.map_or_else(|| path.into(), |line| format!("{path}:{line}"))
}

/// The place, the message and the hint.
pub(super) fn in_full(path: &str, finding: &Finding) -> String {
    format!("{}: {}", location(path, finding), with_hint(finding))
}

pub(super) fn unlisted(result: &FileResult) -> Option<String> {
    not_listed(result.unlisted())
}

/// Says that `--max-findings` left out `count` findings, if it left out any.
pub(super) fn not_listed(count: u64) -> Option<String> {
    (count > 0).then(|| {
        format!("{} not listed; --max-findings 0 lists all", counted(count, "more finding"))
    })
}

/// Such as `column 4 (price)`.
pub(super) fn column(column: Option<u64>, name: Option<&str>) -> String {
    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
    column.map_or_else(|| "whole rows".into(), |column| format!("column {column}{name}"))
}

/// The rule id of a note that says how many findings are not listed.
pub(super) const UNLISTED: &str = "unlisted";
pub(super) const STOPPED_EARLY: &str = "stopped early by --fail-fast";

pub(super) fn totals(summary: &Summary) -> String {
    let mut text = counted(summary.files, "file");
    let mut list = |mut mark: &str, parts: [(u64, String); 3]| {
        for (_, part) in parts.iter().filter(|(count, _)| *count > 0) {
            text += &format!("{mark} {part}");
            mark = ",";
        }
    };
    let (so_many, nouns) = (|n, what| (n, format!("{n} {what}")), |n, noun| (n, counted(n, noun)));
    let Summary { passed, failed, errors, violations, warnings, accepted, .. } = *summary;
    list(
        ":",
        [
            so_many(passed, "passed"),
            so_many(failed, "failed"),
            so_many(errors, "could not be checked"),
        ],
    );
    list(
        ";",
        [nouns(violations, "violation"), nouns(warnings, "warning"), so_many(accepted, "accepted")],
    );
    text
}

/// What the totals alone would hide.
pub(super) fn caveats(summary: &Summary) -> Vec<String> {
    let mut caveats = Vec::new();
    if summary.unmatched > 0 {
        let files = counted(summary.unmatched, "file");
        caveats.push(format!("{files} matched no check, so only the structure was checked"));
    }
    caveats.extend(summary.previous.sentences());
    caveats.extend(baselines(summary));
    if !summary.complete {
        caveats.push(STOPPED_EARLY.into());
    }
    caveats.extend(summary.shard.as_ref().map(|shard| format!("this is only shard {shard}")));
    caveats.extend(summary.written.sentences());
    caveats.extend(summary.notes.iter().cloned());
    if summary.audited_in_parts > 0 {
        let files = counted(summary.audited_in_parts, "large file");
        caveats.push(format!("{files} had to be audited in parts, so repeats and conflicts between the parts are not found"));
    }
    if summary.unreported_doubts > 0 {
        let cells = counted(summary.unreported_doubts, "more cell");
        caveats
            .push(format!("the audit doubts {cells}, and reports only those that it is surest of"));
    }
    if summary.only_audited > 0 {
        caveats.push(AFTER_AUDIT.into());
    }
    caveats
}

const AFTER_AUDIT: &str = "an audit only points out likely faults; next, `gridcheck init` writes rules that guard this data";

fn baselines(summary: &Summary) -> Option<String> {
    let verb = if summary.fixed == 1 { "is" } else { "are" };
    let fixed = format!("{} in the baseline {verb} now fixed", counted(summary.fixed, "fault"));
    let saved = Vec::from_iter(summary.saved_baselines.iter().map(String::as_str)).join(", ");
    match (summary.fixed > 0, saved.is_empty()) {
        (false, true) => None,
        (true, true) => Some(format!("{fixed}; --prune-baseline removes what is fixed")),
        (false, false) => Some(format!("saved the baseline {saved}")),
        (true, false) => Some(format!("{fixed}, and removed from {saved}")),
    }
}

/// The line of the file on disk that a finding is on. A part's lines are not its file's.
pub(super) fn line_in_file(result: &FileResult, finding: &Finding) -> Option<u64> {
    finding.place.line.filter(|_| result.part.is_none())
}

/// [`with_hint`], for an annotation that is attached to the file on disk.
pub(super) fn annotation(result: &FileResult, finding: &Finding) -> String {
    result.part().map_or_else(|| with_hint(finding), |part| in_full(part, finding))
}

/// The commonest first.
pub(super) fn by_rule(summary: &Summary) -> Vec<(&str, u64)> {
    let mut counts: Vec<(&str, u64)> =
        summary.by_rule.iter().map(|(rule, &count)| (rule.as_str(), count)).collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder })
}

/// How the file differs from a plain one: what was guessed, and then UTF-16 and compression.
pub(super) fn guesses(dialect: &Dialect) -> Vec<String> {
    let describe = |key: &str| match key {
        "delimiter" => match &*dialect.delimiter {
            "," => "commas".into(),
            ";" => "semicolons (;)".into(),
            "\t" => "tabs".into(),
            "|" => "pipes (|)".into(),
            " " => "spaces".into(),
            other => format!("delimiter {other}"),
        },
        "encoding" => dialect.encoding.to_string(),
        "skipped_lines" => format!("{} skipped", counted(dialect.skipped_lines, "line")),
        "decimal" => "decimal comma".into(),
        "header_rows" => counted(dialect.header_rows(), "header row"),
        "skipped_after_header" => {
            format!("{} of units", counted(dialect.skipped_after_header, "row"))
        }
        "skipped_footer" => format!("{} of notes", counted(dialect.skipped_footer, "line")),
        "dropped_columns" => {
            format!("{} dropped", counted(dialect.dropped_columns, "empty column"))
        }
        other => other.replace('_', " "),
    };
    let mut guesses: Vec<String> = dialect.guessed().map(describe).collect();
    if dialect.encoding.starts_with("utf-16") {
        guesses.push(dialect.encoding.to_string());
    }
    guesses.extend(dialect.compression().map(String::from));
    guesses
}

/// What is wrong with the run as a whole, in the shape of findings.
pub(super) fn problems(summary: &Summary) -> Vec<Finding> {
    of_the_run(&summary.problems, Severity::Error)
}

/// The run's notes in the same shape, for the formats that have no place for caveats.
pub(super) fn notes(summary: &Summary) -> Vec<Finding> {
    of_the_run(&summary.notes, Severity::Warning)
}

fn of_the_run(texts: &[String], severity: Severity) -> Vec<Finding> {
    let finding = |text| Finding { rule: "run".into(), severity, ..Finding::new(text) };
    texts.iter().map(finding).collect()
}

pub(super) fn verdict(summary: &Summary) -> &'static str {
    match summary.status() {
        Status::Pass => "passed",
        Status::Fail => "failed",
        Status::Error => "could not check everything",
    }
}
