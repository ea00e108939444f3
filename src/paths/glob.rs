//! Globs as `.gitignore` reads them: one with no `/` matches a name at any depth, a leading `!`
//! takes a match back, and the last glob that matches decides.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder, GlobSet};

use super::parts::splits;
use super::{Container, split_innermost, split_part, unpacked};

/// More archives than this are never opened, but a member's name may spell any number.
const MAX_NESTING: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Globs {
    set: GlobSet,
    /// One for each glob of the set.
    traits: Vec<Traits>,
    /// What stands before the `#` in the globs that choose parts of files.
    containers: GlobSet,
    /// For each glob that is not negated, the folder that all its matches lie in.
    starts: Vec<PathBuf>,
    /// The verdict on a path that no glob matches.
    takes_others: bool,
}

#[derive(Clone, Copy, Debug)]
struct Traits {
    is_negated: bool,
    /// Whether matching a folder matches all that is in it.
    reaches_inside: bool,
    /// Whether it spells out an extension, as `*.txt` does and `logs/*` does not.
    names_files: bool,
}

impl Globs {
    /// Globs that choose files. If the first is negated, all others are chosen. The error has the
    /// glob's index.
    pub(crate) fn new(patterns: &[impl AsRef<str>]) -> Result<Globs, (usize, String)> {
        let (mut globs, mut traits, mut containers) = (Vec::new(), Vec::new(), Vec::new());
        let mut starts = Vec::new();
        for (at, pattern) in patterns.iter().map(AsRef::as_ref).enumerate() {
            if pattern.len() > 4096 || pattern.matches('{').count() > 32 {
                return Err((at, "this glob is too long".into()));
            }
            let body = pattern.strip_prefix('!').unwrap_or(pattern);
            let stem = body.trim_end_matches('/');
            // A `/` within an archive does not tie the archive to one folder.
            let file =
                split_part(Path::new(stem)).map_or(stem, |(file, _)| file.to_str().unwrap_or(stem));
            let whole = if file.contains('/') {
                stem.trim_start_matches("./").trim_start_matches('/').to_owned()
            } else {
                format!("**/{stem}")
            };
            let invalid = |error: globset::Error| {
                (at, format!("the glob {pattern:?} is not valid: {}", error.kind()))
            };
            globs.push(compile(&whole).map_err(invalid)?);
            if !pattern.starts_with('!') {
                starts.push(start_of(&whole));
                containers.extend(
                    whole.match_indices('#').filter_map(|(at, _)| compile(&whole[..at]).ok()),
                );
            }
            let name = body.rsplit('/').next().unwrap_or(body);
            traits.push(Traits {
                is_negated: pattern.starts_with('!'),
                // `logs/*` means what is directly in `logs`, and `*.csv` no folder that is named so.
                reaches_inside: !stem.contains('*') || body.ends_with('/'),
                names_files: name.contains('.') && !name.ends_with('*'),
            });
        }
        let takes_others = traits.first().is_some_and(|first| first.is_negated);
        Ok(Globs {
            set: GlobSet::new(globs).map_err(|error| (0, error.to_string()))?,
            traits,
            starts: if takes_others { vec![PathBuf::new()] } else { starts },
            containers: GlobSet::new(containers).map_err(|error| (0, error.to_string()))?,
            takes_others,
        })
    }

    /// The same globs, for leaving files out. A negated one only ever brings files back.
    pub(crate) fn excluding(mut self) -> Globs {
        self.takes_others = false;
        // The walk must enter every folder, so a glob that would have kept it out now acts on the files.
        if self.has_negations() {
            self.traits.iter_mut().for_each(|traits| traits.reaches_inside = true);
        }
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    /// Folders that between them hold all matches.
    pub(crate) fn starts(&self) -> &[PathBuf] {
        &self.starts
    }

    fn has_negations(&self) -> bool {
        self.traits.iter().any(|traits| traits.is_negated)
    }

    /// The places of the globs that match, negated or not. A part is also matched by what matches its
    /// file or an archive around that, and a member as if its archives were folders.
    pub(crate) fn matching(&self, path: &Path) -> Vec<usize> {
        let mut found = self.matching_name(path);
        for (container, _) in splits(path).take(MAX_NESTING) {
            found.extend(self.matching_name(container));
        }
        if let Some((file, part)) = split_part(path)
            && Container::of(file) == Some(Container::Archive)
            && splits(path).count() <= MAX_NESTING
        {
            found.extend(self.matching(&file.join(part.trim_start_matches('/'))));
        }
        found
    }

    /// `*.csv` also matches `a.CSV` and `a.csv.gz`.
    fn matching_name(&self, path: &Path) -> Vec<usize> {
        if self.is_empty() {
            return Vec::new();
        }
        let path = path.strip_prefix("/").unwrap_or(path);
        let mut found = self.set.matches(path);
        let unpacked = unpacked(path);
        if let Some(extension) = unpacked.extension() {
            let plain = unpacked.with_extension(extension.to_ascii_lowercase());
            if plain != path {
                found.extend(self.set.matches(plain));
            }
        }
        if self.traits.iter().any(|traits| traits.reaches_inside) {
            for folder in path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()) {
                let matches = self.set.matches(folder).into_iter();
                found.extend(matches.filter(|&at| self.traits[at].reaches_inside));
            }
        }
        found
    }

    pub(crate) fn matches(&self, path: &Path) -> bool {
        self.decide(&self.matching(path))
    }

    /// Whether a path would match, but for a negated glob.
    pub(crate) fn takes_back(&self, path: &Path) -> bool {
        let matching = self.matching(path);
        let is_taken = self.takes_others || matching.iter().any(|&at| !self.traits[at].is_negated);
        is_taken && !self.decide(&matching)
    }

    /// The verdict on a path, from the globs [matching](Self::matching) it.
    fn decide(&self, matching: &[usize]) -> bool {
        matching.iter().max().map_or(self.takes_others, |&last| !self.traits[last].is_negated)
    }

    /// Whether a glob with an extension matches, and none takes that back. One that names an archive
    /// does not name all that is in it.
    pub(crate) fn names(&self, path: &Path) -> bool {
        let matching = self.matching(path);
        let of_file =
            split_innermost(path).map(|(file, _)| self.matching(file)).unwrap_or_default();
        let is_naming = |at: &usize| {
            self.traits[*at].names_files && !self.traits[*at].is_negated && !of_file.contains(at)
        };
        (self.decide(&matching) && matching.iter().any(is_naming)) || self.reaches_into(path)
    }

    /// Whether `path` is a workbook or an archive, and a glob chooses parts of it.
    pub(crate) fn reaches_into(&self, path: &Path) -> bool {
        Container::of(path).is_some()
            && self.containers.is_match(path.strip_prefix("/").unwrap_or(path))
    }

    /// Whether a walk that excludes these globs passes over a file, or over a whole folder.
    pub(crate) fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        if is_folder { self.covers(path) } else { self.matches(path) }
    }

    /// Whether all that could be in a folder matches.
    fn covers(&self, folder: &Path) -> bool {
        // No real name has a NUL, so only wildcards can match these.
        !self.has_negations()
            && (self.matches(folder)
                || (self.matches(&folder.join("\0")) && self.matches(&folder.join("\0/\0"))))
    }
}

fn compile(glob: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build()
}

/// The folders at the start of a glob that are plain names.
fn start_of(glob: &str) -> PathBuf {
    let plain = glob.split(['*', '?', '[', '{', '\\', '#']).next().unwrap_or_default();
    plain.rsplit_once('/').map(|(folder, _)| folder.into()).unwrap_or_default()
}
