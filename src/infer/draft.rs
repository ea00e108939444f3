//! One proposed check: its claims, and how they are weakened.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::evidence::Evidence;
use super::keys::Tie;
use super::render::string;
use super::{FileSample, Group, JUDGED_FAILURES, columns, matrix, names, types};
use crate::paths::Globs;
use crate::read::{Class, OPTIONS, Takes, classify};
use crate::result::{FileResult, Finding, Severity};
use crate::rules::statistic::MISSING_SHARE;
use crate::value::{Missing, Unit};
use crate::words::counted;

const MAX_MARKERS: usize = 6;
pub(super) const MAX_NEAR_MISSES: u64 = 50;

/// Something that may be true of the data, in forms from the strongest to the weakest.
pub(super) struct Claim {
    pub subject: Subject,
    /// Each is the id of its rule, and its keys in TOML.
    pub forms: Vec<(&'static str, String)>,
    /// Whether it holds only within the groups of `group-by`.
    pub is_grouped: bool,
    /// For a comment, where the evidence is not obvious.
    pub reason: Option<&'static str>,
    pub shows: Option<Shows>,
}

/// What a claim tells about its column, for the claims that are proposed after it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shows {
    /// Its values differ, so it needs no claim that they do.
    Spread,
    /// Its codes start alike, so another table's column with the same pattern may refer to it.
    Prefix,
}

impl Claim {
    pub(super) fn new(subject: Subject, rule: &'static str, text: impl Into<String>) -> Claim {
        Claim::of_forms(subject, vec![(rule, text.into())])
    }

    /// `forms` must not be empty.
    pub(super) fn of_forms(subject: Subject, forms: Vec<(&'static str, String)>) -> Claim {
        Claim { subject, forms, is_grouped: false, reason: None, shows: None }
    }

    pub(super) fn or(mut self, rule: &'static str, text: impl Into<String>) -> Claim {
        self.forms.push((rule, text.into()));
        self
    }

    pub(super) fn because(self, reason: &'static str) -> Claim {
        Claim { reason: Some(reason), ..self }
    }

    pub(super) fn rule(&self) -> &'static str {
        self.forms[0].0
    }

    pub(super) fn text(&self) -> &str {
        &self.forms[0].1
    }

    /// Whether it is an order in which no value comes twice.
    pub(super) fn is_strict(&self) -> bool {
        ["below-step", "below-increasing", "below-decreasing"].contains(&self.rule())
    }

    /// Whether it limits missing cells, which does not depend on the column's type.
    fn is_about_gaps(&self) -> bool {
        ["required", "missing-share"].contains(&self.rule())
    }

    fn is_broken_by(&self, finding: &Finding) -> bool {
        let is_its_column = match self.subject {
            Subject::Column(column) => finding.place.column == Some(column as u64 + 1),
            Subject::Check | Subject::Key(_) => true,
        };
        match (&*finding.rule, self.rule()) {
            ("blank-row", _) => self.is_about_gaps(),
            ("statistic", "missing-share") => {
                is_its_column && finding.message.contains(MISSING_SHARE)
            }
            (broken, rule) => is_its_column && broken == rule,
        }
    }

    /// How many rows break it, if `failures` list them all.
    fn count_faults(&self, failures: &[FileResult]) -> Option<u64> {
        let mut faults = 0;
        for result in failures {
            let listed = || result.findings.iter().filter(|finding| finding.rule == self.rule());
            if result.by_rule.get(self.rule()).is_some_and(|&all| all > listed().count() as u64) {
                return None;
            }
            faults += listed().filter(|finding| self.is_broken_by(finding)).count() as u64;
        }
        let is_about_rows = !["statistic", "shape"].contains(&self.rule());
        (is_about_rows && failures.len() < JUDGED_FAILURES).then_some(faults)
    }
}

/// Whether so few rows break a rule that they, and not the rule, may be wrong.
pub(super) fn is_near_miss(faults: u64, rows: u64) -> bool {
    (1..=MAX_NEAR_MISSES).contains(&faults) && faults * 50 <= rows
}

pub(super) fn near_miss(rule: &str, faults: u64) -> String {
    format!("{rule} holds for all but {}", counted(faults, "row"))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    /// The check itself. Each claim is a line.
    Check,
    /// A key of the check, such as `cells` or `grid`.
    Key(&'static str),
    Column(usize),
}

#[derive(Default)]
pub(super) struct Draft {
    pub comment: String,
    pub files: Vec<String>,
    /// The value of `expect-files`.
    pub expected: Option<String>,
    pub options: Vec<(String, String)>,
    pub markers: BTreeSet<String>,
    /// The further markers of single columns.
    pub placeholders: BTreeMap<usize, Vec<String>>,
    /// How the rules file names each column.
    pub columns: Vec<String>,
    /// The unit of each column, if the table has amounts.
    pub units: Vec<Option<Unit>>,
    pub tolerance: Option<&'static str>,
    pub group_by: Option<usize>,
    pub claims: Vec<Claim>,
    /// Comments on what is nearly true.
    pub notes: Vec<(Subject, String)>,
    pub ties: Vec<Tie>,
    rows: u64,
}

impl Draft {
    pub(super) fn propose(
        group: &Group,
        samples: &[FileSample],
        evidence: &Evidence,
        files: Vec<String>,
        told: &[(String, String)],
    ) -> Draft {
        let is_text = |name: &str| {
            OPTIONS.iter().any(|&(option, takes, _)| option == name && takes == Takes::Text)
        };
        let told =
            told.iter().filter(|(name, _)| group.options.iter().all(|(pinned, _)| pinned != name));
        let told = told.map(|(name, value)| {
            (name.clone(), if is_text(name) { string(value) } else { value.clone() })
        });
        let first = &samples[0];
        let what = if group.traits.is_some() { "grid" } else { "table" };
        let mut draft = Draft {
            comment: match group.paths.len() {
                1 => format!(
                    "A {what} of {} and {}.",
                    counted(evidence.all_rows, "row"),
                    counted(first.width - usize::from(first.has_labels), "column")
                ),
                count => {
                    let rows = match (evidence.rows.least, evidence.rows.most) {
                        (least, most) if least == most => counted(most as u64, "row"),
                        (least, most) => format!("{least} to {most} rows"),
                    };
                    format!("{count} {what}s of {rows}.")
                }
            },
            files,
            options: group
                .options
                .iter()
                .map(|(name, value)| ((*name).into(), value.clone()))
                .chain(told)
                .collect(),
            markers: types::markers(samples).into_iter().take(MAX_MARKERS).collect(),
            columns: names::selectors(first),
            units: group.amounts.as_ref().map(|amounts| amounts.units.clone()).unwrap_or_default(),
            rows: evidence.all_rows,
            ..Draft::default()
        };
        match &group.traits {
            Some(traits) => matrix::propose(traits, samples, &mut draft),
            None => columns::propose(samples, evidence, &mut draft),
        }
        draft
    }

    /// The rules that a few rows keep out, each with the files and the column that it is about.
    pub(super) fn near_misses(&self) -> impl Iterator<Item = String> {
        self.notes.iter().map(|(subject, note)| match subject {
            Subject::Column(at) => format!("{}: {}: {note}", self.files[0], self.columns[*at]),
            Subject::Check | Subject::Key(_) => format!("{}: {note}", self.files[0]),
        })
    }

    pub(super) fn matches(&self, path: &Path) -> bool {
        Globs::new(&self.files).is_ok_and(|globs| globs.matches(path))
    }

    pub(super) fn awaits_more_files(&self) -> bool {
        self.files.iter().any(|glob| glob.contains(['*', '[', '?']))
    }

    pub(super) fn has_references(&self) -> bool {
        self.claims.iter().any(|claim| claim.rule() == "reference")
    }

    pub(super) fn drop_references(&mut self) {
        self.claims.retain(|claim| claim.rule() != "reference");
    }

    pub(super) fn missing(&self) -> Missing {
        Missing::new(self.markers.iter().cloned().chain([String::new()]).collect())
    }

    /// Weakens the claims that these files break. Returns false if there is nothing left to give
    /// up.
    pub(super) fn weaken(&mut self, failures: &[FileResult]) -> bool {
        let violations: Vec<&Finding> = failures
            .iter()
            .flat_map(|result| &result.findings)
            .filter(|finding| finding.severity == Severity::Error)
            .collect();
        let is_marker = |value: &&str| {
            classify(value.as_bytes()) == Class::Marker && !self.markers.contains(*value)
        };
        let marker = violations
            .iter()
            .filter(|finding| finding.rule == "type")
            .filter_map(|finding| finding.place.value())
            .find(is_marker);
        if let Some(marker) = marker.filter(|_| self.markers.len() < MAX_MARKERS) {
            return self.markers.insert(marker.into());
        }
        let is_past_limit = failures.iter().any(|result| result.error.is_some());
        let is_broken = |claim: &&mut Claim| {
            let remembers_rows =
                ["unique", "unique-across-files", "symmetric", "statistic"].contains(&claim.rule());
            violations.iter().any(|finding| claim.is_broken_by(finding))
                || (is_past_limit && remembers_rows)
        };
        let mut has_changed = false;
        let mut untyped = Vec::new();
        for claim in self.claims.iter_mut().filter(is_broken) {
            if let Some(faults) = claim.count_faults(failures)
                && is_near_miss(faults, self.rows)
            {
                self.notes.push((claim.subject, near_miss(claim.text(), faults)));
            }
            let (rule, _) = claim.forms.remove(0);
            if rule == "type" && claim.forms.is_empty() {
                untyped.push(claim.subject);
            }
            has_changed = true;
        }
        // The other claims on a column rest on its type.
        self.claims.retain(|claim| {
            !claim.forms.is_empty() && (!untyped.contains(&claim.subject) || claim.is_about_gaps())
        });
        // If no claim explains the failure, all claims are dropped. If that is not enough, the
        // reading options are dropped too.
        has_changed
            || !std::mem::take(&mut self.claims).is_empty()
            || !std::mem::take(&mut self.options).is_empty()
    }
}
