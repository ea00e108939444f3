//! The outcome for one file.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Breaches, ColumnCount, ColumnSummary, Dialect, Excerpt, Finding, PreviousVersion, Severity,
    Unlisted, ViolationMap, Written, is_default,
};

/// The verdict on a file or a run. A worse one compares as greater.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// No violation. There may be warnings.
    #[default]
    Pass,
    /// The data is at fault: a broken rule, or a malformed or empty file.
    Fail,
    /// It could not be checked.
    Error,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Status::Pass => "pass",
            Status::Fail => "fail",
            Status::Error => "error",
        }
    }
}

/// The outcome for one file. It serializes as that file's line in a `jsonl` report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "file")]
pub struct FileResult {
    pub(crate) path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) file: Option<Box<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) part: Option<Box<str>>,
    pub(crate) status: Status,
    pub(crate) rows: u64,
    pub(crate) columns: u64,
    pub(crate) violations: u64,
    pub(crate) warnings: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) accepted: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) fixed: u64,
    #[serde(default)]
    pub(crate) findings: Vec<Finding>,
    /// Only for a rule and column that has two or more findings listed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unlisted: Vec<Unlisted>,
    /// Only for a rule and column that has more findings than are listed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) by_column: Vec<ColumnCount>,
    #[serde(default)]
    pub(crate) dialect: Dialect,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<Failure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) config: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) unmatched: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) previous: Vec<PreviousVersion>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) deleted: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) by_rule: BTreeMap<Cow<'static, str>, u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) excerpt: Option<Box<Excerpt>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) map: Option<Box<ViolationMap>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) profile: Vec<ColumnSummary>,
    /// 0 unless it was too large to audit in one piece.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) audit_parts: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) unreported_doubts: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) written: Option<Box<Written>>,
    /// Whether `--fail-fast` left part of the file unread.
    #[serde(skip)]
    pub(crate) is_cut_short: bool,
    /// Those of all violations, listed or not. Only `init --update` gathers them.
    #[serde(skip)]
    pub(crate) breaches: Option<Box<Breaches>>,
}

impl FileResult {
    pub(crate) fn failure(kind: FailureKind, message: String) -> FileResult {
        let error = Some(Failure { kind, message });
        FileResult { status: Status::Error, error, ..FileResult::default() }
    }

    pub(crate) fn unreadable(error: &std::io::Error) -> FileResult {
        FileResult::failure(FailureKind::Io, format!("cannot be read: {error}"))
    }

    pub(crate) fn set_part(&mut self, file: String, part: &str) {
        (self.file, self.part) = (Some(file.into()), Some(part.into()));
    }

    /// The path as given plus the path below it, with `/` and no leading `./`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The file on disk: the [path](Self::path), or the workbook or archive that the table is in.
    pub fn file(&self) -> &str {
        self.file.as_deref().unwrap_or(&self.path)
    }

    /// The name of the sheet, or of the archive's member.
    pub fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    /// The verdict.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The number of data rows, without the header and skipped rows.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The number of data columns, without row labels.
    pub fn columns(&self) -> u64 {
        self.columns
    }

    /// The number of findings of severity [`Severity::Error`], listed or not.
    pub fn violations(&self) -> u64 {
        self.violations
    }

    /// The number of findings of severity [`Severity::Warning`], listed or not.
    pub fn warnings(&self) -> u64 {
        self.warnings
    }

    /// The number of faults that a baseline accepts. They are not among the violations.
    pub fn accepted(&self) -> u64 {
        self.accepted
    }

    /// The number of faults that a baseline lists for this file, and that are no violations any more.
    pub fn fixed(&self) -> u64 {
        self.fixed
    }

    /// The listed findings, by line, column and rule.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Why the file could not be checked, if its status is [`Status::Error`].
    pub fn error(&self) -> Option<&str> {
        self.error.as_ref().map(|failure| failure.message.as_str())
    }

    /// Why the file could not be checked, as `io` or `limit`, if its status is [`Status::Error`].
    pub fn error_kind(&self) -> Option<&str> {
        self.error.as_ref().map(|failure| failure.kind.name())
    }

    /// How the file was read.
    pub fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    /// The rules file or descriptor that governs the file.
    pub fn config(&self) -> Option<&str> {
        self.config.as_deref()
    }

    /// Whether no check matched the file, so that only its structure was checked.
    pub fn unmatched(&self) -> bool {
        self.unmatched
    }

    /// What the table was compared with. It is empty if no rule asks for a previous version.
    pub fn previous(&self) -> &[PreviousVersion] {
        &self.previous
    }

    /// Whether the table is gone, and only its previous version is left.
    pub fn deleted(&self) -> bool {
        self.deleted
    }

    /// Each rule's id and its number of findings, listed or not, in the order of the ids.
    pub fn by_rule(&self) -> impl Iterator<Item = (&str, u64)> {
        self.by_rule.iter().map(|(rule, &count)| (&**rule, count))
    }

    /// The cells around the first violation.
    pub fn excerpt(&self) -> Option<&Excerpt> {
        self.excerpt.as_deref()
    }

    /// Where the violations lie.
    pub fn map(&self) -> Option<&ViolationMap> {
        self.map.as_deref()
    }

    /// What each column holds, row labels included. Only an [audit](crate::Checker::audit) fills it in.
    pub fn profile(&self) -> &[ColumnSummary] {
        &self.profile
    }

    /// What was written of its rows, if the run [writes any](crate::Checker::good_rows).
    pub fn written(&self) -> Option<&Written> {
        self.written.as_deref()
    }

    pub(crate) fn needs_attention(&self) -> bool {
        self.status != Status::Pass || self.warnings > 0 || !self.findings.is_empty()
    }

    /// Whether it has nothing to tell but its path, size and dialect.
    pub(crate) fn is_plain_pass(&self) -> bool {
        // No `..`, so that a new field cannot be forgotten.
        let FileResult {
            path: _,
            rows: _,
            columns: _,
            dialect: _,
            is_cut_short: _,
            breaches: _,
            file: None,
            part: None,
            status: Status::Pass,
            violations: 0,
            warnings: 0,
            accepted: 0,
            fixed: 0,
            error: None,
            config: None,
            unmatched: false,
            deleted: false,
            previous,
            excerpt: None,
            map: None,
            written: None,
            audit_parts: 0,
            unreported_doubts: 0,
            findings,
            unlisted,
            by_column,
            by_rule,
            profile,
        } = self
        else {
            return false;
        };
        findings.is_empty()
            && unlisted.is_empty()
            && by_column.is_empty()
            && by_rule.is_empty()
            && profile.is_empty()
            && previous.is_empty()
    }

    /// Each rule's id, and how many of its violations and warnings are not listed.
    pub(crate) fn unlisted_by_rule(&self) -> BTreeMap<&str, u64> {
        let mut counts = BTreeMap::from_iter(self.by_rule());
        for finding in self.findings.iter().filter(|finding| finding.severity != Severity::Accepted)
        {
            counts.entry(finding.rule()).and_modify(|count| *count = count.saturating_sub(1));
        }
        counts.retain(|_, count| *count > 0);
        counts
    }

    /// How many findings are counted but not listed.
    pub(crate) fn unlisted(&self) -> u64 {
        let lists_accepted =
            self.findings.iter().any(|finding| finding.severity == Severity::Accepted);
        let accepted = if lists_accepted { self.accepted } else { 0 };
        let counted = self.violations.saturating_add(self.warnings).saturating_add(accepted);
        counted.saturating_sub(self.findings.len() as u64)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FailureKind {
    Io,
    Limit,
}

impl FailureKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            FailureKind::Io => "io",
            FailureKind::Limit => "limit",
        }
    }
}
