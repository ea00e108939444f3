//! What a rules file says of other files: one lookup for each that it mentions, and which files
//! have keys in common.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::Entry;
use super::{FileChoice, RulesFile, join};
use crate::paths::{GlobIndex, Globs, absolute};
use crate::plan::{Check, Lookup, Mention};

/// A lookup, with the first place in the rules file that asks for it.
pub(crate) struct NamedLookup {
    pub lookup: Lookup,
    pub name: String,
    pub span: Range<usize>,
    /// If there are any, they choose the files, and `lookup` has only what is wanted.
    pub globs: Option<Globs>,
    patterns: Vec<String>,
}

pub(super) fn group(rules: &RulesFile, mentions: Vec<Mention>) -> Vec<NamedLookup> {
    let mut by_path: BTreeMap<(PathBuf, bool), NamedLookup> = BTreeMap::new();
    for Mention { file, globs, patterns, span, wanted } in mentions {
        let path = absolute(&rules.folder, Path::new(&file));
        let named = by_path.entry((path.clone(), globs.is_some())).or_insert_with(|| NamedLookup {
            lookup: rules.lookup_of(path),
            name: file,
            span,
            globs,
            patterns,
        });
        named.lookup.wanted.push(wanted);
    }
    by_path.into_values().collect()
}

/// Finds the lookups whose globs may match a path.
pub(super) fn index(lookups: &[NamedLookup]) -> GlobIndex {
    // No path has a NUL, which keeps out the lookups that have no globs.
    let patterns = lookups.iter().map(|named| match named.globs {
        Some(_) => named.patterns.iter().map(String::as_str).collect(),
        None => vec!["\0"],
    });
    GlobIndex::new(&Vec::from_iter(patterns))
}

impl RulesFile {
    /// The globs of those `lookups` that may match a [relative](Self::relative) path, each with its
    /// place there.
    pub(crate) fn referring_globs(
        &self,
        relative: &Path,
    ) -> impl Iterator<Item = (usize, &Globs)> + use<'_> {
        let candidates = self.lookup_index.candidates(relative).into_iter();
        candidates.filter_map(|at| Some((at, self.lookups[at].globs.as_ref()?)))
    }

    /// The checks that apply to a relative path.
    pub(crate) fn choices_of(
        &self,
        relative: &Path,
    ) -> impl Iterator<Item = (&FileChoice, &Check)> + use<'_> {
        let entries = self.matching(relative).into_iter().map(|at| &self.entries[at]);
        entries.map(|entry| (&entry.choice, &*entry.check.check))
    }

    /// A file is read with the options and the types that the rules file gives it.
    pub(crate) fn lookup_of(&self, path: PathBuf) -> Lookup {
        let matching = self.matching(&self.relative(&path));
        let entries: Vec<&Entry> = matching.iter().map(|&at| &self.entries[at]).collect();
        Lookup {
            paths: vec![path],
            options: join::options(&entries, None),
            checks: join::checks(&entries, None).iter().map(|all| Arc::clone(&all.check)).collect(),
            needs_whole_file: true,
            ..Lookup::default()
        }
    }
}
