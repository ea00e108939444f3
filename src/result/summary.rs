//! The totals of a run.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{FileResult, PreviousTotals, Status, WrittenTotals};

/// The totals of a run. It serializes as the last line of a `jsonl` report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "summary")]
pub struct Summary {
    pub(crate) version: u64,
    pub(crate) files: u64,
    pub(crate) passed: u64,
    pub(crate) failed: u64,
    pub(crate) errors: u64,
    pub(crate) violations: u64,
    pub(crate) warnings: u64,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub(crate) accepted: u64,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub(crate) fixed: u64,
    /// The baselines that the run wrote or pruned.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) saved_baselines: BTreeSet<String>,
    pub(crate) unmatched: u64,
    pub(crate) by_rule: BTreeMap<String, u64>,
    pub(crate) complete: bool,
    pub(crate) seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shard: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) problems: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) notes: Vec<String>,
    /// The files that were audited, and that no rules govern.
    #[serde(skip)]
    pub(crate) only_audited: u64,
    /// The files that were too large to audit in one piece.
    #[serde(skip)]
    pub(crate) audited_in_parts: u64,
    #[serde(skip)]
    pub(crate) unreported_doubts: u64,
    #[serde(skip)]
    pub(crate) written: WrittenTotals,
    #[serde(skip)]
    pub(crate) previous: PreviousTotals,
}

impl Summary {
    pub(crate) const VERSION: u64 = 1;

    pub(crate) fn new() -> Summary {
        Summary {
            version: Summary::VERSION,
            files: 0,
            passed: 0,
            failed: 0,
            errors: 0,
            violations: 0,
            warnings: 0,
            accepted: 0,
            fixed: 0,
            saved_baselines: BTreeSet::new(),
            unmatched: 0,
            by_rule: BTreeMap::new(),
            complete: true,
            seconds: 0.0,
            shard: None,
            problems: Vec::new(),
            notes: Vec::new(),
            only_audited: 0,
            audited_in_parts: 0,
            unreported_doubts: 0,
            written: WrittenTotals::default(),
            previous: PreviousTotals::default(),
        }
    }

    pub(crate) fn add(&mut self, result: &FileResult) {
        self.files += 1;
        *match result.status {
            Status::Pass => &mut self.passed,
            Status::Fail => &mut self.failed,
            Status::Error => &mut self.errors,
        } += 1;
        // A saved result can hold any number.
        self.violations = self.violations.saturating_add(result.violations);
        self.warnings = self.warnings.saturating_add(result.warnings);
        self.accepted = self.accepted.saturating_add(result.accepted);
        self.fixed = self.fixed.saturating_add(result.fixed);
        self.unmatched += u64::from(result.unmatched);
        self.only_audited += u64::from(!result.profile.is_empty() && result.config.is_none());
        self.audited_in_parts += u64::from(result.audit_parts > 0);
        self.unreported_doubts = self.unreported_doubts.saturating_add(result.unreported_doubts);
        if let Some(written) = result.written() {
            self.written.add(&result.path, written);
        }
        result.previous.iter().for_each(|previous| self.previous.add(previous));
        self.complete &= !result.is_cut_short;
        for (rule, &count) in &result.by_rule {
            let total = self.by_rule.entry(rule.to_string()).or_default();
            *total = total.saturating_add(count);
        }
    }

    /// The worst status of any file, or [`Status::Error`] if there are [problems](Self::problems).
    pub fn status(&self) -> Status {
        match (self.errors > 0 || !self.problems.is_empty(), self.failed > 0) {
            (true, _) => Status::Error,
            (false, true) => Status::Fail,
            (false, false) => Status::Pass,
        }
    }

    /// The number of results.
    pub fn files(&self) -> u64 {
        self.files
    }

    /// The number of files with [`Status::Pass`].
    pub fn passed(&self) -> u64 {
        self.passed
    }

    /// The number of files with [`Status::Fail`].
    pub fn failed(&self) -> u64 {
        self.failed
    }

    /// The number of files with [`Status::Error`].
    pub fn errors(&self) -> u64 {
        self.errors
    }

    /// The violations of all files.
    pub fn violations(&self) -> u64 {
        self.violations
    }

    /// The warnings of all files.
    pub fn warnings(&self) -> u64 {
        self.warnings
    }

    /// The faults of all files that a baseline accepts.
    pub fn accepted(&self) -> u64 {
        self.accepted
    }

    /// The faults in baselines that are no violations any more, those of deleted files included.
    pub fn fixed(&self) -> u64 {
        self.fixed
    }

    /// The number of files that no check matched.
    pub fn unmatched(&self) -> u64 {
        self.unmatched
    }

    /// Each rule's id and its number of findings, in the order of the ids.
    pub fn by_rule(&self) -> impl Iterator<Item = (&str, u64)> {
        self.by_rule.iter().map(|(rule, &count)| (rule.as_str(), count))
    }

    /// False if [`Checker::fail_fast`](crate::Checker::fail_fast) cut the run short.
    pub fn complete(&self) -> bool {
        self.complete
    }

    /// How long the run took.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// `K/N`, if the run was one shard.
    pub fn shard(&self) -> Option<&str> {
        self.shard.as_deref()
    }

    /// The version of the JSON lines format.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Warnings about the run as a whole, such as a name in `files` that no file has.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What is wrong with the run as a whole: it found no file, or a check's `files` matched none.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }
}
