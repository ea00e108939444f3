//! Splits a group whose files share a header, but hold other data in each folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::evidence::{ColumnEvidence, ENOUGH_ROWS, Evidence};
use super::group::{Group, Study};
use crate::batch::Setup;
use crate::error::Error;
use crate::infer::names;

/// More checks than this would be read by nobody.
const MAX_FOLDERS: usize = 12;
const COMPARED_FILES: usize = 3;

/// A file's folder, without those that only say when it came, such as `2025` or `dt=2025-01`.
pub(crate) fn undated(file: &Path) -> PathBuf {
    let is_date = |name: &str| {
        let mut numbers = name.split(|c: char| !c.is_ascii_digit());
        let value = name.rsplit('=').next().unwrap_or(name);
        !value.contains(char::is_alphabetic)
            || numbers.any(|digits| digits.len() >= 4 && ["19", "20"].contains(&&digits[..2]))
    };
    let folders = file.parent().unwrap_or(Path::new("")).iter();
    folders.filter(|name| !is_date(&name.to_string_lossy())).collect()
}

pub(super) fn split(group: Group, setup: &Setup) -> Result<Vec<Group>, Error> {
    let mut folders: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for path in &group.paths {
        folders.entry(undated(path)).or_default().push(path.clone());
    }
    if group.matrix.is_some() || !(2..=MAX_FOLDERS).contains(&folders.len()) {
        return Ok(vec![group]);
    }
    let part = |paths| Group { paths, options: group.options.clone(), ..Group::default() };
    let mut kinds: Vec<(Evidence, Vec<PathBuf>)> = Vec::new();
    for paths in folders.into_values() {
        let first_files = paths.iter().take(COMPARED_FILES).cloned().collect();
        let Study { samples, evidence, .. } = part(first_files).study(setup, None)?;
        let names = samples[0].selectors();
        let is_alike = |other: &Evidence| {
            let mut columns = evidence.columns.iter().zip(&other.columns).zip(&names);
            columns.all(|((a, b), name)| {
                names::is_counter(name) || names::is_time(name) || !differ(a, b)
            })
        };
        match kinds.iter_mut().find(|(other, _)| is_alike(other)) {
            Some((_, alike)) => alike.extend(paths),
            None => kinds.push((evidence, paths)),
        }
    }
    if kinds.len() == 1 {
        return Ok(vec![group]);
    }
    Ok(kinds.into_iter().map(|(_, paths)| part(paths)).collect())
}

/// Whether one set of rules for both would be much weaker than one for each.
fn differ(a: &ColumnEvidence, b: &ColumnEvidence) -> bool {
    let (a, b) = (&a.profile, &b.profile);
    if a.cells.min(b.cells) < ENOUGH_ROWS as u64 / 2 {
        return false;
    }
    [(a, b), (b, a)].into_iter().any(|(a, b)| {
        let is_other_type = a.words() * 2 > a.cells && b.words() == 0 && b.empty < b.cells;
        let is_unused = a.empty == a.cells && b.empty == 0;
        let is_lower = match (a.numbers.quantiles(&[]), b.numbers.quantiles(&[])) {
            (Some(low), Some(high)) => low.at(0.9) < high.at(0.1),
            _ => false,
        };
        let has_other_categories = a.words().min(b.words())
            >= 5 * a.values.len().max(b.values.len()).max(1) as u64
            && a.values.commonest().iter().all(|(text, _)| b.values.count(text) == 0);
        is_other_type || is_unused || is_lower || has_other_categories
    })
}
