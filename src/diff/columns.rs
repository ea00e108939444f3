//! Matches the columns of two versions: by name, and then by what they hold.

use std::collections::{HashMap, HashSet};

use super::result::ColumnDiff;
use super::sample::{Sample, SampledColumn};
use super::version::Head;
use crate::plan::match_columns;

/// With more added or removed columns than this, the search for renamed ones costs too much.
const MAX_RENAMED: usize = 50;

/// Where a column is in each version.
#[derive(Clone, Copy)]
pub(super) struct Places {
    pub old: Option<usize>,
    pub new: Option<usize>,
}

/// The new columns, and then those that were removed.
pub(super) struct Columns(pub Vec<Places>);

impl Columns {
    pub(super) fn of(old: &Sample, new: &Sample) -> Columns {
        let (before, after) = (&old.head, &new.head);
        let mut matches = match_columns(
            (&before.names, before.width),
            (&after.names, after.width),
            std::iter::empty(),
        );
        match_renamed(&mut matches, old, new);
        let mut all =
            Vec::from_iter((0..after.width).map(|at| Places { old: None, new: Some(at) }));
        for (old, new) in matches.into_iter().enumerate() {
            match new {
                Some(new) => all[new].old = Some(old),
                None => all.push(Places { old: Some(old), new: None }),
            }
        }
        Columns(all)
    }

    /// The old and the new place of each column that both versions have.
    pub(super) fn shared(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().filter_map(|places| places.old.zip(places.new))
    }

    /// The old places of some new columns, unless one was added.
    pub(super) fn in_old(&self, new: &[usize]) -> Option<Vec<usize>> {
        new.iter().map(|&at| self.0[at].old).collect()
    }

    pub(super) fn describe(&self, old: &Head, new: &Head) -> Vec<ColumnDiff> {
        let (old_titles, new_titles) = (titles(old), titles(new));
        let describe = |places: &Places| {
            let new_name = places.new.map(|at| new_titles[at].clone());
            // A title may hold a position, and to move is not to be renamed.
            let is_same = |at| places.new.is_some_and(|to| old.names.get(at) == new.names.get(to));
            let old_name = match places.old {
                Some(at) if is_same(at) => new_name.clone(),
                at => at.map(|at| old_titles[at].clone()),
            };
            ColumnDiff { old_name, new_name, edited: 0 }
        };
        self.0.iter().map(describe).collect()
    }
}

/// A name that is empty or taken gets its position.
fn titles(head: &Head) -> Vec<String> {
    let mut taken = HashSet::from([""]);
    let title = |at: usize| match head.names.get(at).map_or("", String::as_str) {
        name if taken.insert(name) => name.into(),
        name => format!("{name}#{}", at + 1),
    };
    (0..head.width).map(title).collect()
}

/// A column was renamed if a new one has nearly all of its values. Few distinct values, such as
/// yes and no, prove that only if it has kept its place.
fn match_renamed(matches: &mut [Option<usize>], old: &Sample, new: &Sample) {
    let taken = HashSet::<usize>::from_iter(matches.iter().flatten().copied());
    let added = (0..new.head.width).filter(|at| !taken.contains(at)).take(MAX_RENAMED);
    let mut added = Vec::from_iter(added.map(|at| (at, value_counts(&new.columns[at]))));
    let removed = matches.iter_mut().enumerate().filter(|(_, found)| found.is_none());
    for (from, found) in removed.take(MAX_RENAMED) {
        let before = value_counts(&old.columns[from]);
        let filled: usize = before.values().sum();
        let is_varied = before.len() > 2 && before.len() * 10 >= filled.min(100);
        let is_alike = |(to, after): &(usize, HashMap<u64, usize>)| {
            let in_both =
                |(hash, &count): (&u64, &usize)| count.min(*after.get(hash).unwrap_or(&0));
            let shared: usize = before.iter().map(in_both).sum();
            let most = filled.min(after.values().sum()) * 4;
            shared > 0 && shared * 5 >= most && (is_varied || from == *to)
        };
        *found = added.iter().position(is_alike).map(|at| added.remove(at).0);
    }
}

fn value_counts(column: &SampledColumn) -> HashMap<u64, usize> {
    let mut counts = HashMap::new();
    for &hash in column.hashes.iter().filter(|&&hash| hash != 0) {
        *counts.entry(hash).or_default() += 1;
    }
    counts
}
