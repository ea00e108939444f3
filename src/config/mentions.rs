//! From the files that rules mention to one lookup for each.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::entry::Entry;
use super::{RulesFile, join};
use crate::document::{Globs, absolute};
use crate::engine::{Lookup, Mention};

/// A lookup, with the first place in the rules file that asks for it.
pub(crate) struct NamedLookup {
    pub lookup: Lookup,
    pub name: String,
    pub span: Range<usize>,
    /// If there are any, they choose the files, and `lookup` has only what is wanted.
    pub globs: Option<Globs>,
}

pub(super) fn group(rules: &RulesFile, mentions: Vec<Mention>) -> Vec<NamedLookup> {
    let mut by_path: BTreeMap<(PathBuf, bool), NamedLookup> = BTreeMap::new();
    for Mention { file, globs, span, wanted } in mentions {
        let path = absolute(&rules.folder, Path::new(&file));
        let named = by_path.entry((path.clone(), globs.is_some())).or_insert_with(|| NamedLookup {
            lookup: rules.lookup_of(path),
            name: file,
            span,
            globs,
        });
        named.lookup.wanted.push(wanted);
    }
    by_path.into_values().collect()
}

impl RulesFile {
    /// A file is read with the options and the types that the rules file gives it.
    pub(crate) fn lookup_of(&self, path: PathBuf) -> Lookup {
        let matching = self.matching(&self.relative(&path));
        let entries: Vec<&Entry> = matching.iter().map(|&at| &self.entries[at]).collect();
        Lookup {
            paths: vec![path],
            options: join::options(&entries, None),
            checks: join::checks(&entries, None),
            needs_whole_file: true,
            ..Lookup::default()
        }
    }
}
