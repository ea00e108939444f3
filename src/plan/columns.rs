//! Finds the columns that a check names in one file's header.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::check::{Check, Selector};
use super::name_glob::NameGlob;
use crate::read::Layout;

/// Where a check's columns are, by their places in the check.
#[derive(Default)]
pub(super) struct FoundColumns {
    /// `None` for a column that is absent, and for a glob.
    pub single: Vec<Option<usize>>,
    /// The columns of each glob.
    pub matches: BTreeMap<usize, Vec<usize>>,
}

pub(super) struct ColumnFinder<'a> {
    width: usize,
    has_labels: bool,
    /// The keys of JSON have none.
    has_order: bool,
    names: &'a [String],
    exact: OnceCell<HashMap<&'a str, usize>>,
    /// Without letter case.
    loose: OnceCell<HashMap<String, usize>>,
}

impl<'a> ColumnFinder<'a> {
    pub(super) fn new(layout: &'a Layout) -> ColumnFinder<'a> {
        ColumnFinder {
            width: layout.width,
            has_labels: layout.has_labels,
            has_order: !layout.is_json_lines,
            names: layout.names(),
            exact: OnceCell::new(),
            loose: OnceCell::new(),
        }
    }

    pub(super) fn find_all(&self, check: &Check) -> FoundColumns {
        let matches = check.globs.iter().map(|(&at, glob)| (at, self.matching(glob))).collect();
        FoundColumns { single: self.find_single(check), matches }
    }

    /// Row labels without a name are no column to a glob, not even to `*`.
    fn matching(&self, glob: &NameGlob) -> Vec<usize> {
        let skipped =
            usize::from(self.has_labels && self.names.first().is_some_and(String::is_empty));
        let names = self.names.iter().enumerate().take(self.width).skip(skipped);
        names.filter(|(_, name)| glob.matches(name)).map(|(at, _)| at).collect()
    }

    fn find_single(&self, check: &Check) -> Vec<Option<usize>> {
        if check.columns.is_empty() {
            return Vec::new();
        }
        let mut found: Vec<Option<usize>> =
            check.columns.iter().map(|column| self.find(&column.selector)).collect();
        // A field whose name is not there keeps its position, unless another field's name is in it.
        let taken: HashSet<usize> = found.iter().flatten().copied().collect();
        for (found, column) in found.iter_mut().zip(&check.columns) {
            if let (None, Selector::Field { position, .. }) = (*found, &column.selector) {
                *found = position.filter(|at| self.has_order && !taken.contains(at));
            }
            *found = found.filter(|&at| at < self.width);
        }
        found
    }

    fn find(&self, selector: &Selector) -> Option<usize> {
        match selector {
            Selector::Name(name) => self.by_name(name, true),
            Selector::Position(at) => Some(*at),
            Selector::Glob(_) => None,
            Selector::Field { name, position: Some(at), .. }
                if self.names.get(*at) == Some(name) =>
            {
                Some(*at)
            }
            Selector::Field { name, ignore_case, .. } => self.by_name(name, *ignore_case),
        }
    }

    fn by_name(&self, name: &str, ignore_case: bool) -> Option<usize> {
        // In reverse, so that the first of a repeated name stays.
        let names = || self.names.iter().enumerate().rev();
        let exact =
            self.exact.get_or_init(|| names().map(|(at, name)| (name.as_str(), at)).collect());
        if exact.contains_key(name) || !ignore_case {
            return exact.get(name).copied();
        }
        let loose = self
            .loose
            .get_or_init(|| names().map(|(at, name)| (name.trim().to_lowercase(), at)).collect());
        loose.get(&name.trim().to_lowercase()).copied()
    }
}
