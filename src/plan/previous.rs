//! Matches a table's columns with those of its previous version.

use std::collections::{HashMap, VecDeque};
use std::ops::Deref;
use std::sync::Arc;

use crate::read::Layout;
use crate::snapshot::Snapshot;

/// A check's snapshot, bound to the table that follows it.
pub(crate) struct Previous {
    snapshot: Arc<Snapshot>,
    /// By new column.
    pub old_columns: Vec<Option<usize>>,
    /// By old column.
    pub new_columns: Vec<Option<usize>>,
}

impl Deref for Previous {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Previous {
    /// `found` has the places of the check's named columns.
    pub(super) fn new(
        snapshot: Arc<Snapshot>,
        layout: &Layout,
        found: &[Option<usize>],
    ) -> Previous {
        let named = snapshot.found.iter().zip(found).filter_map(|(&old, &new)| old.zip(new));
        let (old, new) = ((&snapshot.names[..], snapshot.width), (layout.names(), layout.width));
        let new_columns = match_columns(old, new, named);
        let mut old_columns = vec![None; layout.width];
        for (old, new) in new_columns.iter().enumerate().filter_map(|(old, &new)| Some((old, new?)))
        {
            old_columns[new] = Some(old);
        }
        Previous { snapshot, old_columns, new_columns }
    }
}

/// For each old column, the new one. Both tables are given by their names and their width. The
/// `known` pairs come first, then equal names, then names that differ only in letter case.
/// Namesakes are matched in their order, and so are all columns if either table has no header.
pub(crate) fn match_columns(
    (old_names, old_width): (&[String], usize),
    (new_names, new_width): (&[String], usize),
    known: impl Iterator<Item = (usize, usize)>,
) -> Vec<Option<usize>> {
    let (mut matches, mut is_taken) = (vec![None; old_width], vec![false; new_width]);
    for (old, new) in known {
        if matches[old].is_none() && !is_taken[new] {
            (matches[old], is_taken[new]) = (Some(new), true);
        }
    }
    let has_names = !old_names.is_empty() && !new_names.is_empty();
    for spell in [str::to_owned, str::to_lowercase] {
        let name = |names: &[String], at: usize| {
            names.get(at).filter(|_| has_names).map(|name| spell(name))
        };
        let mut free: HashMap<_, VecDeque<usize>> = HashMap::new();
        for new in (0..new_width).filter(|&new| !is_taken[new]) {
            free.entry(name(new_names, new)).or_default().push_back(new);
        }
        for (old, found) in matches.iter_mut().enumerate().filter(|(_, found)| found.is_none()) {
            if let Some(new) = free.get_mut(&name(old_names, old)).and_then(VecDeque::pop_front) {
                (*found, is_taken[new]) = (Some(new), true);
            }
        }
    }
    matches
}
