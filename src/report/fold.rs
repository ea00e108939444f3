//! Gathers like findings, so that a report for people can show them as one entry.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::result::{ColumnCount, FileResult, Finding, Severity, Unlisted};
use crate::rules::suspect::SUSPECT;

/// Fewer like findings than this are shown one by one.
const SHORTEST_RUN: u64 = 3;
const NAMED_RANGES: usize = 8;

/// The findings of one kind in one column, or a lone finding.
pub(super) struct Fold<'a> {
    /// Those that are listed, in line order. There is at least one.
    pub findings: Vec<&'a Finding>,
    /// How many there are, listed or not. A lone finding stands only for itself.
    pub count: u64,
    /// False if the result cannot tell how many are not listed, so that `count` may be too low.
    pub is_exact: bool,
    /// The commonest values of all, if some are not listed and the result has counted them.
    counted_values: &'a [(String, u64)],
}

#[derive(Default)]
pub(super) struct Folded<'a> {
    /// In the order of their first findings.
    pub folds: Vec<Fold<'a>>,
    /// The columns with unlisted findings that no fold counts, and the number of those.
    pub rest: Vec<(&'a ColumnCount, u64)>,
}

/// A rule, a severity and a column. A result counts findings by these.
type Group<'a> = (&'a str, Severity, Option<u64>);

fn group(finding: &Finding) -> Group<'_> {
    (finding.rule(), finding.severity, finding.place.column)
}

fn group_of(count: &ColumnCount) -> Group<'_> {
    (&count.rule, count.severity, count.column)
}

pub(super) fn fold<'a>(result: &'a FileResult, findings: &'a [Finding]) -> Folded<'a> {
    let mut runs: Vec<Vec<&Finding>> = Vec::new();
    let mut places = HashMap::new();
    let mut listed: HashMap<Group, u64> = HashMap::new();
    for finding in findings {
        // Findings about a whole file each say something else.
        if finding.place.line.is_none() {
            runs.push(vec![finding]);
            continue;
        }
        *listed.entry(group(finding)).or_default() += 1;
        // An entry shows one message, and must not hide another check's, or another kind of doubt.
        let kind = (group(finding), finding.check_message(), doubt(finding));
        let place = *places.entry(kind).or_insert(runs.len());
        runs.resize_with(runs.len().max(place + 1), Vec::new);
        runs[place].push(finding);
    }
    let mut unlisted = unlisted(result, &listed);
    let values: HashMap<_, _> =
        result.by_column.iter().map(|count| (group_of(count), &count.commonest[..])).collect();
    let uncounted = uncounted(result, &unlisted);

    let mut folds = Vec::new();
    for run in runs {
        let (own, len) = (group(run[0]), run.len() as u64);
        let more = unlisted.get(&own).copied();
        // An unlisted finding is like these only if its column has no other kind.
        let takes_more = own.0 != SUSPECT.id && listed.get(&own) == Some(&len);
        let count = len.saturating_add(more.filter(|_| takes_more).unwrap_or(0));
        // Findings that are all on one line, such as the header, each say something else.
        let is_one_line = len > 1 && run[0].place.line == run[run.len() - 1].place.line;
        if count < SHORTEST_RUN || is_one_line || run[0].place.line.is_none() {
            folds.extend(run.into_iter().map(Fold::lone));
            continue;
        }
        let is_exact = match more {
            _ if own.1 == Severity::Accepted => result.unlisted() == 0,
            Some(_) => takes_more,
            None => uncounted.get(own.0).is_none_or(|&count| count == 0),
        };
        let mut counted_values = &[][..];
        if takes_more {
            unlisted.remove(&own);
            counted_values = values.get(&own).copied().unwrap_or_default();
        }
        folds.push(Fold { findings: run, count, is_exact, counted_values });
    }
    // The order of `findings`, which are one slice.
    folds.sort_by_key(|fold| std::ptr::from_ref(fold.findings[0]));
    let rest = result.by_column.iter();
    let rest = rest.filter_map(|count| Some((count, *unlisted.get(&group_of(count))?)));
    Folded { folds, rest: rest.collect() }
}

/// How many findings of each group are known not to be listed.
fn unlisted<'a>(result: &'a FileResult, listed: &HashMap<Group, u64>) -> HashMap<Group<'a>, u64> {
    let mut unlisted = HashMap::new();
    // A saved run may have these alone.
    for Unlisted { rule, severity, column, count } in &result.unlisted {
        unlisted.insert((&**rule, *severity, *column), *count);
    }
    for all in &result.by_column {
        let listed = listed.get(&group_of(all)).copied().unwrap_or(0);
        unlisted.insert(group_of(all), all.count.saturating_sub(listed));
    }
    unlisted
}

/// How many unlisted findings of each rule are in no known column.
fn uncounted<'a>(result: &'a FileResult, unlisted: &HashMap<Group, u64>) -> HashMap<&'a str, u64> {
    let mut uncounted = HashMap::from_iter(result.unlisted_by_rule());
    for (&(rule, ..), &count) in unlisted {
        if let Some(left) = uncounted.get_mut(rule) {
            *left = left.saturating_sub(count);
        }
    }
    uncounted
}

/// What tells one kind of doubt from another, since all have one rule id: the words of the message,
/// without the cells and the numbers in it.
fn doubt(finding: &Finding) -> Option<String> {
    if finding.rule != SUSPECT.id {
        return None;
    }
    // The cell's own quotes must not be taken for the message's.
    let own = format!("\"{}\"", finding.place.value().unwrap_or_default());
    let message = finding.message.replace(&own, "");
    let words = message.split('"').step_by(2).flat_map(str::split_whitespace);
    let words = words.map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    let words = words.filter(|word| !word.contains(char::is_numeric));
    Some(words.map(|word| word.trim_end_matches('s')).collect())
}

impl<'a> Fold<'a> {
    pub(super) fn lone(finding: &'a Finding) -> Fold<'a> {
        Fold { findings: vec![finding], count: 1, is_exact: true, counted_values: &[] }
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

    /// How many of its findings [`commonest`](Self::commonest) covers: all, or else the listed ones.
    pub(super) fn valued(&self) -> u64 {
        if self.counted_values.is_empty() { self.findings.len() as u64 } else { self.count }
    }

    /// Up to `len` values with their counts.
    pub(super) fn commonest(&self, len: usize) -> Vec<(&'a str, u64)> {
        if !self.counted_values.is_empty() {
            let values = self.counted_values.iter().take(len);
            return values.map(|(value, count)| (value.as_str(), *count)).collect();
        }
        let values = || self.findings.iter().filter_map(|finding| finding.place.value());
        let mut counts: HashMap<&str, u64> = HashMap::new();
        for value in values() {
            *counts.entry(value).or_default() += 1;
        }
        let mut commonest: Vec<_> =
            values().filter_map(|value| counts.remove_entry(value)).collect();
        commonest.sort_by_key(|&(_, count)| Reverse(count));
        commonest.truncate(len);
        commonest
    }
}
