//! The text of the rules file. Nothing else in `infer` writes TOML.

mod keys;

use std::collections::{HashMap, HashSet};

use keys::{column_key, expression, keys, list, long_list, missing, string};

use super::draft::{Draft, ExpectedFiles, NearMiss, Proposal, Subject};
use super::globs;
use super::round::literal;
use super::rule::Rule;
use super::study::LeftOut;
use crate::paths::shown;
use crate::read::{OPTIONS, Takes};
use crate::words::counted;

const PREAMBLE: &str = "\
# Proposed by `gridcheck init`. Every rule holds for today's data, and leaves room for tomorrow's.
# Tighten what you know better, and delete what may change. `gridcheck explain` lists all rules.
";
const MAX_NAMED_FILES: usize = 20;

pub(super) fn rules_file(drafts: &[Draft], left_out: &LeftOut) -> String {
    let files = path_comment(
        "These files are malformed or unreadable, and had no say in the rules",
        left_out.files.iter().map(|file| file.path.clone()).collect(),
    );
    let folders = path_comment(
        "These folders have rules or a repository of their own, and were left out",
        left_out.folders.iter().map(shown).collect(),
    );
    let checks = drafts.iter().map(|draft| check(draft, &assertions(draft)));
    format!("{PREAMBLE}{files}{folders}{}", String::from_iter(checks))
}

/// The same rules, but each assertion has a check of its own, whose `message` is its expression.
/// Nothing else in a finding says which of them failed.
pub(super) fn trial_file(drafts: &[Draft]) -> String {
    let mut text = String::new();
    for draft in drafts {
        text += &check(draft, "");
        for proposal in draft.proposals() {
            if let Rule::Assert(expression) = &proposal.rule {
                let (files, own) = (list(&draft.files), string(expression));
                text += &format!("[[check]]\nfiles = {files}\nassert = {own}\nmessage = {own}\n");
            }
        }
    }
    text
}

/// One key for all, with a line for each.
fn assertions(draft: &Draft) -> String {
    let lines =
        Vec::from_iter(draft.proposals().filter_map(|Proposal { rule, reason, .. }| {
            let Rule::Assert(text) = rule else { return None };
            let comment = reason.as_ref().map(|reason| format!("  # {reason}"));
            Some((expression(text), comment.unwrap_or_default()))
        }));
    match &lines[..] {
        [] => String::new(),
        [(text, comment)] => format!("assert = [{text}]{comment}\n"),
        _ => {
            let lines = lines.iter().map(|(text, comment)| format!("    {text},{comment}\n"));
            format!("assert = [\n{}]\n", String::from_iter(lines))
        }
    }
}

/// A sentence for each near miss, with the files and the column that it is about.
pub(super) fn near_misses(draft: &Draft) -> impl Iterator<Item = String> {
    draft.sections.iter().flat_map(move |(subject, section)| {
        section.near_misses.iter().map(near_miss).map(move |text| match subject {
            Subject::Column(at) => format!("{}: {}: {text}", draft.files[0], draft.columns[*at]),
            _ => format!("{}: {text}", draft.files[0]),
        })
    })
}

fn near_miss(NearMiss { rule, rows, example }: &NearMiss) -> String {
    let rows = rows.map_or("a few rows".into(), |rows| counted(rows, "row"));
    let example = example.as_ref().map(|cell| format!(", such as {}", string(cell)));
    format!("{} holds for all but {rows}{}", keys(rule), example.unwrap_or_default())
}

fn path_comment(heading: &str, paths: Vec<String>) -> String {
    let mut text = if paths.is_empty() { String::new() } else { format!("#\n# {heading}:\n") };
    for path in paths.iter().take(MAX_NAMED_FILES) {
        text += &format!("#   {}\n", path.escape_debug());
    }
    if paths.len() > MAX_NAMED_FILES {
        text += &format!("#   and {} more\n", paths.len() - MAX_NAMED_FILES);
    }
    text
}

fn check(draft: &Draft, assertions: &str) -> String {
    let files = if let [one] = &draft.files[..] { string(one) } else { long_list(&draft.files) };
    let mut text = format!("\n# {}\n[[check]]\nfiles = {files}\n", draft.comment);
    text.extend(draft.expected.as_ref().map(|expected| match expected {
        ExpectedFiles::Named(names) => format!("expect-files = {}\n", long_list(names)),
        ExpectedFiles::AtLeast(count) => format!("expect-files = {{ min = {count} }}\n"),
    }));
    for (name, value) in &draft.options {
        let is_text = OPTIONS.iter().any(|option| option.0 == name && option.1 == Takes::Text);
        text += &format!("{name} = {}\n", if is_text { string(value) } else { value.clone() });
    }
    if !draft.markers.is_empty() {
        text += &format!("{}\n", missing(draft, &[]));
    }
    text.extend(draft.tolerance.map(|tolerance| format!("tolerance = {}\n", literal(tolerance))));

    let is_grouped = |proposal: &&Proposal| proposal.is_grouped;
    let group_by = Vec::from_iter(draft.group_by.iter().map(|&at| draft.columns[at].clone()));
    let group_by = (draft.proposals().any(|one| is_grouped(&one)))
        .then(|| format!("group-by = {}\n", list(&group_by)));
    let rules = || draft.proposals().filter(|one| !one.is_grouped).map(|one| &one.rule);
    // `group-by` changes what every `below` of its check means.
    let needs_two_checks = group_by.is_some() && rules().any(|rule| matches!(rule, Rule::Below(_)));
    let lists_columns =
        rules().any(|rule| matches!(rule, Rule::NoOtherColumns | Rule::ColumnOrder));
    let (shared, globs): (Vec<_>, String) = shared_lines(draft).into_iter().unzip();
    let shared = HashSet::<_>::from_iter(shared.into_iter().flatten().map(Subject::Column));
    let (mut first, mut second) = (Vec::new(), Vec::new());
    for (&subject, section) in &draft.sections {
        let (mut grouped, mut proposals) =
            section.proposals.iter().partition::<Vec<_>, _>(is_grouped);
        if !needs_two_checks {
            proposals.append(&mut grouped);
        }
        proposals.retain(|one| !(one.rule.needs_previous() && shared.contains(&subject)));
        let mut line = Line::new(subject, &proposals);
        if let Some(&number) = section.placeholders.first() {
            line.keys.insert(line.keys.len().min(1), missing(draft, &section.placeholders));
            line.comments.push(format!("{} lies far from all other numbers", literal(number)));
        }
        line.comments.extend(section.near_misses.iter().map(near_miss));
        let is_listed = lists_columns && matches!(subject, Subject::Column(_));
        if is_listed || !line.keys.is_empty() || !line.comments.is_empty() {
            first.push(line);
        }
        second.extend((!grouped.is_empty()).then(|| Line::new(subject, &grouped)));
    }
    let at = first.partition_point(|line| line.subject == Subject::Check);
    let rest = lines(draft, first.split_off(at), &globs);
    let (first, second) = (lines(draft, first, "") + assertions + &rest, lines(draft, second, ""));
    let group_by = group_by.unwrap_or_default();
    if !needs_two_checks {
        return text + &group_by + &first;
    }
    let heading = "\n# The same files, group by group.\n[[check]]";
    format!("{text}{first}{heading}\nfiles = {files}\n{group_by}{second}")
}

/// The keys of one subject, and the comments after them.
#[derive(PartialEq, Eq, Hash)]
struct Line {
    subject: Subject,
    keys: Vec<String>,
    comments: Vec<String>,
}

impl Line {
    fn new(subject: Subject, proposals: &[&Proposal]) -> Line {
        let mut line = Line { subject, keys: Vec::new(), comments: Vec::new() };
        for Proposal { rule, reason, .. } in proposals {
            if matches!(rule, Rule::Assert(_)) {
                continue;
            }
            // Each key of the check itself has a line of its own.
            if let (Subject::Check, Some(reason)) = (subject, reason) {
                line.keys.push(format!("{}  # {reason}", keys(rule)));
            } else {
                line.keys.push(keys(rule));
                line.comments.extend(reason.clone());
            }
        }
        line
    }

    fn text(&self, name: &str) -> String {
        let keys = if self.keys.is_empty() {
            String::new()
        } else {
            format!(" {} ", self.keys.join(", "))
        };
        let mark = if self.comments.is_empty() { "" } else { "  # " };
        format!("{name} = {{{keys}}}{mark}{}\n", self.comments.join("; "))
    }
}

/// The columns that have the same rules between versions, each set with the line that says so.
fn shared_lines(draft: &Draft) -> Vec<(Vec<usize>, String)> {
    let mut alike = HashMap::<Line, Vec<usize>>::new();
    let mut lenient = HashSet::new();
    for (subject, section) in &draft.sections {
        let Subject::Column(at) = *subject else { continue };
        let own = Vec::from_iter(section.proposals.iter().filter(|one| one.rule.needs_previous()));
        if !own.is_empty() && !draft.columns[at].starts_with('#') {
            alike.entry(Line::new(Subject::Cells, &own)).or_default().push(at);
        }
        lenient.extend(
            own.iter().any(|one| matches!(one.rule, Rule::Previous(_, Some(_)))).then_some(at),
        );
    }
    // Under a column's own name, `allow` would cover all of its rules.
    alike.retain(|_, columns| columns.len() > 1 || lenient.contains(&columns[0]));
    let with_text = |(line, columns): (Line, Vec<usize>)| {
        let glob = globs::of_columns(&draft.columns, columns.iter().copied());
        (columns, line.text(&format!("column-glob.{}", column_key(&glob))))
    };
    let mut lines = Vec::from_iter(alike.into_iter().map(with_text));
    lines.sort();
    lines
}

/// `globs` go before the columns.
fn lines(draft: &Draft, lines: Vec<Line>, globs: &str) -> String {
    let (mut text, mut heading) = (String::new(), Some(format!("{globs}\n[check.column]\n")));
    for line in lines {
        let name = match line.subject {
            Subject::Check => {
                text.extend(line.keys.iter().map(|key| format!("{key}\n")));
                text.extend(line.comments.iter().map(|comment| format!("# {comment}\n")));
                continue;
            }
            Subject::Cells => "cells".into(),
            Subject::EachColumn => "each-column".into(),
            Subject::EachRow => "each-row".into(),
            Subject::Grid => "grid".into(),
            Subject::Column(at) => {
                text.extend(heading.take());
                column_key(&draft.columns[at])
            }
        };
        text += &line.text(&name);
    }
    if heading.is_some() { text + globs } else { text }
}
