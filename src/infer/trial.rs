//! Tries the drafts with the ordinary check, and weakens what fails until all files pass.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::draft::{Draft, NearMiss, Proposal, Subject};
use super::render;
use super::rule::{Previous, Relation, Rule};
use super::study::{Group, MAX_MARKERS, changed, is_near_miss};
use crate::batch::Setup;
use crate::config::{NamedRules, RulesFile};
use crate::document::Document;
use crate::error::Error;
use crate::paths::{Globs, RULES_FILE, absolute, file_on_disk, shown};
use crate::read::{Class, classify};
use crate::result::{FileResult, Finding, Severity, Status};

/// More failing files of one group add little.
const JUDGED_FAILURES: usize = 20;

/// The drafts as a check reads them. Their globs start from `folder`.
pub(super) fn compile(drafts: &[Draft], folder: &Path) -> Result<NamedRules, Error> {
    let rules = RulesFile::parse(
        Document::new(RULES_FILE.into(), &render::trial_file(drafts)),
        absolute(&std::env::current_dir().unwrap_or_default(), folder),
    )?;
    Ok(NamedRules::Compiled(Arc::new(rules)))
}

/// There is one draft for each group. Those at the places `doubtful` are tried.
pub(super) fn weaken_until_true(
    mut setup: Setup,
    folder: &Path,
    groups: &[Group],
    drafts: &mut [Draft],
    mut doubtful: Vec<usize>,
) -> Result<(), Error> {
    let mut group_of = HashMap::new();
    for (at, group) in groups.iter().enumerate() {
        group_of.extend(group.paths.iter().map(|path| (shown(path), at)));
    }
    while !doubtful.is_empty() {
        setup.origins.rules = Some(compile(drafts, folder)?);
        let mut failures: Vec<Vec<FileResult>> = vec![Vec::new(); groups.len()];
        // A workbook or an archive is given whole, so that it is opened once for all its parts.
        let paths = doubtful.iter().flat_map(|&at| &groups[at].paths);
        let mut paths: Vec<PathBuf> = paths.map(|path| file_on_disk(path).into()).collect();
        paths.dedup();
        let outcome = crate::batch::run(&setup, &paths, &mut |result| {
            if result.status != Status::Pass
                && let Some(&at) = group_of.get(&result.path)
                && failures[at].len() < JUDGED_FAILURES
            {
                failures[at].push(result);
            }
            Ok(())
        });
        // A malformed file among those that a column refers to stops the whole run.
        let is_reference = |rule: &Rule| matches!(rule, Rule::References(..));
        if matches!(outcome, Err(Error::Rules(_))) && drop_rules(drafts, is_reference) {
            continue;
        }
        outcome?;
        doubtful.retain(|&at| !failures[at].is_empty());
        // No glob tells apart two names that are not UTF-8, so another check may be at fault.
        let has_plain_names = |at: usize| groups[at].paths.iter().all(|it| it.to_str().is_some());
        let is_settled =
            |at: usize| has_plain_names(at) && only_keys_fail(&drafts[at], &failures[at]);
        let unsettled = doubtful.iter().copied().filter(|&at| !is_settled(at)).collect();
        for at in std::mem::replace(&mut doubtful, unsettled) {
            let path = Path::new(&failures[at][0].path);
            let path = path.strip_prefix(folder).unwrap_or(path);
            let applies = |files: &[String]| Globs::new(files).is_ok_and(|all| all.matches(path));
            if !weaken(&mut drafts[at], &failures[at])
                && !drafts.iter_mut().any(|draft| applies(&draft.files) && weaken(draft, &[]))
            {
                return Err(changed(&failures[at][0].path));
            }
        }
    }
    Ok(())
}

/// Returns whether there were any.
fn drop_rules(drafts: &mut [Draft], is_dropped: impl Fn(&Rule) -> bool) -> bool {
    let sections = drafts.iter_mut().flat_map(|draft| draft.sections.values_mut());
    sections.map(|section| section.remove(&is_dropped)).sum::<usize>() > 0
}

/// Whether all that fails are rules on keys, which a sample cannot vouch for. No other rule rests on
/// one of those, so the files will pass without them, and need not be read again to show it.
fn only_keys_fail(draft: &Draft, failures: &[FileResult]) -> bool {
    let is_explained = |finding: &Finding| {
        let Some(column) = finding.place.column else { return false };
        let subject = Subject::Column(column as usize - 1);
        let Some(section) = draft.sections.get(&subject) else { return false };
        let is_key = |one: &Proposal| {
            matches!(one.rule, Rule::Unique | Rule::DeterminedBy(_) | Rule::References(..))
                && one.fallbacks.is_empty()
        };
        // A column that lost its last rule would be unknown to `other-columns`.
        !section.proposals.iter().all(is_key)
            && section
                .proposals
                .iter()
                .any(|one| is_key(one) && breaks(finding, subject, &one.rule))
    };
    // No rule and column gets a second place on the list until all have one.
    let lists_each_kind = |result: &FileResult| {
        let kinds =
            HashSet::<_>::from_iter(violations(result).map(|it| (it.rule(), it.place.column)));
        kinds.len() < violations(result).count() || kinds.len() as u64 == result.violations
    };
    failures.len() < JUDGED_FAILURES
        && !draft.proposals().any(|one| one.rule.needs_previous())
        && failures.iter().all(|it| it.error.is_none() && lists_each_kind(it))
        && failures.iter().flat_map(violations).all(is_explained)
}

fn violations(result: &FileResult) -> impl Iterator<Item = &Finding> {
    result.findings.iter().filter(|finding| finding.severity == Severity::Error)
}

/// Weakens the rules that these files break. Returns false if there is nothing left to give up.
fn weaken(draft: &mut Draft, failures: &[FileResult]) -> bool {
    let violations = Vec::from_iter(failures.iter().flat_map(violations));
    // The other rules have passed a trial of their own.
    if draft.proposals().any(|one| one.rule.needs_previous()) {
        weaken_movement(draft, &violations);
        return true;
    }
    let marker = (violations.iter().filter(|finding| finding.rule == TYPE))
        .filter_map(|finding| finding.place.value())
        .find(|cell| classify(cell.as_bytes()) == Class::Marker && !draft.markers.contains(*cell));
    if let Some(marker) = marker.filter(|_| draft.markers.len() < MAX_MARKERS) {
        return draft.markers.insert(marker.into());
    }
    let has_blank_rows = violations.iter().any(|finding| finding.rule == BLANK_ROW);
    let is_past_limit = failures.iter().any(|result| result.error.is_some());
    let mut has_changed = false;
    for (&subject, section) in &mut draft.sections {
        let has_statistics = section.rules().any(|rule| matches!(rule, Rule::Statistic(..)));
        let is_broken = |rule: &Rule| match rule {
            Rule::Required | Rule::MissingShare(_) if has_blank_rows => true,
            // Its findings look like those of the other statistics, which are given up first.
            Rule::MissingShare(_) if has_statistics => false,
            // These remember rows.
            Rule::Unique | Rule::UniqueAcrossFiles(_) if is_past_limit => true,
            Rule::Symmetric | Rule::Statistic(..) | Rule::DeterminedBy(_) if is_past_limit => true,
            _ => violations.iter().any(|finding| breaks(finding, subject, rule)),
        };
        let mut has_lost_type = false;
        for proposal in take(&mut section.proposals) {
            if !is_broken(&proposal.rule) {
                section.proposals.push(proposal);
                continue;
            }
            has_changed = true;
            let Proposal { rule, fallbacks, is_grouped, reason } = proposal;
            has_lost_type |= fallbacks.is_empty() && matches!(rule, Rule::Type(..));
            section.add(Proposal::first_of(fallbacks).map(|next| Proposal {
                is_grouped,
                reason,
                ..next
            }));
            let rows = count_faults(failures, subject, &rule);
            if rows.is_some_and(|rows| is_near_miss(rows, draft.rows)) {
                section.near_misses.push(NearMiss { rule, rows, example: None });
            }
        }
        // The other rules of a column rest on its type.
        if has_lost_type {
            section.remove(|rule| !matches!(rule, Rule::Required | Rule::MissingShare(_)));
        }
    }
    // If no rule explains the failure, all are dropped, and then the reading options too.
    has_changed
        || drop_rules(std::slice::from_mut(draft), |_| true)
        || !take(&mut draft.options).is_empty()
}

/// If no rule between versions explains the failure, as in a shallow clone, all of them are dropped.
fn weaken_movement(draft: &mut Draft, violations: &[&Finding]) {
    let (mut has_changed, mut has_lost_key) = (false, false);
    for (&subject, section) in &mut draft.sections {
        let is_broken = |one: &mut Proposal| {
            one.rule.needs_previous()
                && violations.iter().any(|finding| breaks(finding, subject, &one.rule))
        };
        for broken in Vec::from_iter(section.proposals.extract_if(.., is_broken)) {
            has_lost_key |= matches!(&broken.rule, Rule::Change(change) if !change.has_bounds());
            section.add(Proposal::first_of(broken.fallbacks));
            has_changed = true;
        }
    }
    if has_lost_key || !has_changed {
        drop_rules(std::slice::from_mut(draft), Rule::needs_previous);
    }
}

/// How many rows break a rule, if it is about rows and `failures` list them all.
fn count_faults(failures: &[FileResult], subject: Subject, rule: &Rule) -> Option<u64> {
    let is_statistic = matches!(rule, Rule::Statistic(..) | Rule::MissingShare(_));
    let is_shape = matches!(rule, Rule::Rows(_) | Rule::Columns(_) | Rule::Square);
    let are_all_listed = |result: &FileResult| {
        let listed = result.findings.iter().filter(|finding| finding.rule == id(rule));
        result.by_rule.get(id(rule)).is_none_or(|&all| all <= listed.count() as u64)
    };
    let findings = failures.iter().flat_map(|result| &result.findings);
    let is_complete = failures.len() < JUDGED_FAILURES && failures.iter().all(are_all_listed);
    (!is_statistic && !is_shape && !rule.needs_previous() && is_complete)
        .then(|| findings.filter(|finding| breaks(finding, subject, rule)).count() as u64)
}

fn breaks(finding: &Finding, subject: Subject, rule: &Rule) -> bool {
    let is_elsewhere =
        matches!(subject, Subject::Column(at) if finding.place.column != Some(at as u64 + 1));
    // A `message` has its spaces evened out.
    let words = finding.check_message().unwrap_or_default().split_whitespace();
    let is_another = matches!(rule, Rule::Assert(own) if !words.eq(own.split_whitespace()));
    !is_elsewhere && !is_another && finding.rule == id(rule)
}

const TYPE: &str = "type";
const BLANK_ROW: &str = "blank-row";

/// The id that the findings of a rule bear.
fn id(rule: &Rule) -> &'static str {
    match rule {
        Rule::NoOtherColumns => "extra-column",
        Rule::ColumnOrder => "column-order",
        Rule::UniqueAcrossFiles(_) => "unique-across-files",
        Rule::Assert(_) => "assert",
        Rule::Rows(_) | Rule::RowsChange(_) | Rule::Columns(_) | Rule::Square => "shape",
        Rule::Symmetric => "symmetric",
        Rule::Diagonal(_) => "diagonal",
        Rule::LabelsMatch => "labels-match",
        Rule::Sum(_) => "sum",
        Rule::Type(..) => TYPE,
        Rule::Required => "required",
        Rule::Unique => "unique",
        Rule::Range(_) | Rule::FromYear(_) => "range",
        Rule::MissingShare(_) | Rule::Statistic(..) | Rule::MedianChange(_) => "statistic",
        Rule::OneOf(_) => "one-of",
        Rule::SpelledAs(_) => "spelling",
        Rule::Pattern(_) => "pattern",
        Rule::References(..) => "reference",
        Rule::DeterminedBy(_) => "determined-by",
        Rule::Below(Relation::Equal) => "below-equal",
        Rule::Below(Relation::Increasing) => "below-increasing",
        Rule::Below(Relation::Decreasing) => "below-decreasing",
        Rule::Below(Relation::NonDecreasing) => "below-non-decreasing",
        Rule::Below(Relation::Step(_) | Relation::Period(_)) => "below-step",
        Rule::RightDifferent => "right-different",
        Rule::Change(_) => "change",
        Rule::MostlyRising(_) => "having",
        Rule::Previous(Previous::Equal, _) => "previous-equal",
        Rule::Previous(Previous::NonDecreasing, _) => "previous-non-decreasing",
        Rule::Previous(Previous::MaxChange(_), _) => "previous-max-change",
        Rule::Previous(Previous::MaxDecrease(_), _) => "previous-max-decrease",
    }
}
