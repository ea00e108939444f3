//! References from a column of one table to the key of another.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::column::Column;
use super::keys::is_key;
use crate::infer::draft::{Draft, Section, Subject};
use crate::infer::names;
use crate::infer::rule::Rule;
use crate::infer::study::{ENOUGH_ROWS, Group, undated};
use crate::value::Kind;
use crate::words::words_of;

/// A column that two tables may be joined on.
pub(super) struct JoinColumn {
    at: usize,
    /// The words of its name, run together.
    name: String,
    /// If its codes have a prefix of their own.
    regex: Option<String>,
    is_key: bool,
}

impl JoinColumn {
    pub(super) fn of(column: &Column, section: &Section) -> Option<JoinColumn> {
        // A table too short to show a key by itself can still be what another refers to.
        let profile = &column.evidence.profile;
        let is_short_list =
            profile.cells < ENOUGH_ROWS as u64 && profile.values.len() as u64 == profile.cells;
        matches!(column.kind, Kind::Text | Kind::Integer).then(|| JoinColumn {
            at: column.at,
            name: words_of(&column.name).concat(),
            regex: section.rules().find_map(|rule| match rule {
                Rule::Pattern(pattern) if pattern.has_prefix => Some(pattern.regex.clone()),
                _ => None,
            }),
            is_key: is_key(column) || (column.at == 0 && is_short_list),
        })
    }
}

/// Proposes a reference wherever a column has the name or the codes of just one other table's key.
/// Whether the values agree is left to the trial. Each list has one entry for each table.
pub(super) fn propose(groups: &[Group], columns: &[Vec<JoinColumn>], drafts: &mut [Draft]) {
    let path = |table: usize| &groups[table].paths[0];
    let tables = columns.iter().enumerate();
    let columns = tables.flat_map(|(table, all)| all.iter().map(move |column| (table, column)));
    let (keys, others): (Vec<_>, Vec<_>) = columns.partition(|(_, column)| column.is_key);
    let (mut by_name, mut by_regex) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (table, key) in keys {
        for name in referring_names(&key.name, path(table)) {
            by_name.entry(name).or_default().push((table, key.at));
        }
        if let Some(regex) = &key.regex {
            by_regex.entry(regex).or_default().push((table, key.at));
        }
    }
    for (table, column) in others {
        let keys = by_name.get(&column.name).or_else(|| by_regex.get(column.regex.as_ref()?));
        let mut near = (keys.into_iter().flatten())
            .filter(|&&(other, _)| other != table && are_near(path(table), path(other)));
        let (Some(&(other, key)), None) = (near.next(), near.next()) else { continue };
        let rule =
            Rule::References(drafts[other].files.clone(), drafts[other].columns[key].clone());
        let section = drafts[table].section(Subject::Column(column.at));
        // The other table is the list of values, and may grow.
        section.remove(|rule| matches!(rule, Rule::OneOf(_) | Rule::SpelledAs(_) | Rule::Range(_)));
        section.add([rule]);
    }
}

/// `id` in `customers.csv` is referred to as `customer_id` or `customer`, and `sku` also as `sku`.
fn referring_names(key: &str, path: &Path) -> HashSet<String> {
    let mut names =
        HashSet::from_iter((key != "id" && names::is_key_word(key)).then(|| key.to_owned()));
    for part in path.iter().rev().take(2) {
        let words = words_of(&part.to_string_lossy());
        let Some(table) = words.iter().find(|word| word.chars().all(char::is_alphabetic)) else {
            continue;
        };
        let singular = match table.strip_suffix("ies") {
            Some(stem) => format!("{stem}y"),
            None => table.strip_suffix('s').unwrap_or(table).to_owned(),
        };
        names.extend(key.starts_with(&singular).then(|| key.to_owned()));
        names.extend([format!("{singular}{key}"), singular]);
    }
    names
}

/// Whether two files lie in one folder, or in folders right below it.
fn are_near(a: &Path, b: &Path) -> bool {
    let (a, b) = (undated(a), undated(b));
    let shared = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    a.iter().count().max(b.iter().count()) <= shared + 1
}
