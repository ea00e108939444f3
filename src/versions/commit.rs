//! The files of the commit that holds the previous versions, and what has become of them.
//!
//! All paths start at the top of the repository.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::base::Base;
use super::blobs::Blobs;
use super::old_file::Content;
use crate::cancel::Cancel;
use crate::paths::{absolute, path_of, shown};
use crate::source::Repository;

/// More links in a row than this are a loop.
const MAX_LINKS: usize = 40;

pub(super) struct Commit {
    pub name: String,
    blobs: Arc<Blobs>,
    entries: HashMap<PathBuf, Entry>,
    /// The tracked files that git does not know to be as they were, added and deleted ones too.
    changed: HashSet<PathBuf>,
    /// Those of them that a sparse checkout may lack.
    sparse: HashSet<PathBuf>,
    renames: OnceCell<Result<Renames, String>>,
    untracked: OnceCell<Result<HashSet<PathBuf>, String>>,
}

enum Entry {
    File(String),
    Link(String),
    Submodule,
}

#[derive(Default)]
struct Renames {
    old_names: HashMap<PathBuf, PathBuf>,
    new_names: HashMap<PathBuf, PathBuf>,
}

impl Commit {
    pub(super) fn read(repository: Repository, base: Base) -> Result<Commit, String> {
        let blobs = Arc::new(Blobs::new(repository, base.commit));
        let entries = blobs.list(&["ls-tree", "-r", "-z", &blobs.commit])?;
        let entries = entries.iter().filter_map(|record| entry(record)).collect();
        let diff = ["diff-index", "-z", "--name-only", "--ignore-submodules", &blobs.commit, "--"];
        let mut changed = HashSet::from_iter(blobs.list(&diff)?.iter().map(|name| path_of(name)));
        let mut sparse = HashSet::new();
        // Each record is "TAG PATH". With any tag but H, git may not have looked at the file.
        for record in blobs.list(&["ls-files", "-z", "-v"])? {
            if let [tag, b' ', name @ ..] = &record[..]
                && *tag != b'H'
            {
                changed.insert(path_of(name));
                sparse.extend(tag.eq_ignore_ascii_case(&b'S').then(|| path_of(name)));
            }
        }
        let (renames, untracked) = Default::default();
        Ok(Commit { name: base.name, blobs, entries, changed, sparse, renames, untracked })
    }

    pub(super) fn top(&self) -> &Path {
        self.blobs.repository.top()
    }

    /// What `path` was called, and what it held.
    pub(super) fn find(
        &self,
        path: &Path,
        cancel: &Cancel,
    ) -> Result<Option<(PathBuf, Content)>, String> {
        if let Some(content) = self.content(path, path, cancel)? {
            return Ok(Some((path.into(), content)));
        }
        let Some(old) = self.renames()?.old_names.get(path) else { return Ok(None) };
        Ok(self.content(old, path, cancel)?.map(|content| (old.clone(), content)))
    }

    /// `new` is what `path` is called now. Links lead to where they led in the commit.
    fn content(&self, path: &Path, new: &Path, cancel: &Cancel) -> Result<Option<Content>, String> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let found = path.ancestors().find_map(|above| self.entries.get_key_value(above));
            let (link, id) = match found {
                Some((file, Entry::File(id))) if *file == path => {
                    return Ok(Some(if self.changed.contains(file) {
                        let (blobs, new) = (Arc::clone(&self.blobs), self.top().join(new));
                        Content::Blob { blobs, id: id.clone(), new }
                    } else {
                        Content::Unchanged(self.top().join(file))
                    }));
                }
                Some((link, Entry::Link(id))) => (link, id),
                Some((folder, Entry::Submodule)) => {
                    return Err(self.out_of_reach(folder, "a submodule"));
                }
                _ => return Ok(None),
            };
            let target = path_of(self.blobs.read(id, link, cancel)?.bytes().unwrap_or_default());
            let target = absolute(&self.top().join(link).with_file_name(""), &target);
            let below = path.strip_prefix(link).unwrap_or(&path);
            path = match target.strip_prefix(self.top()) {
                Ok(target) if !target.starts_with(".git") => target.iter().chain(below).collect(),
                _ => return Err(self.out_of_reach(link, "a link out of the repository")),
            };
        }
        Ok(None)
    }

    fn out_of_reach(&self, path: &Path, what: &str) -> String {
        format!(
            "{} was {what} in {}; give the old files with --previous DIR",
            shown(path),
            self.name
        )
    }

    /// Whether git has the file as added or untracked. It may also ignore it, or spell it otherwise.
    pub(super) fn is_new(&self, path: &Path) -> Result<bool, String> {
        if self.changed.contains(path) {
            return Ok(true);
        }
        let untracked = self.untracked.get_or_init(|| {
            let names = self.blobs.list(&["ls-files", "-z", "--others", "--exclude-standard"])?;
            Ok(names.iter().map(|name| path_of(name)).collect())
        });
        Ok(untracked.as_ref()?.contains(path))
    }

    /// The files of the commit that may be gone.
    pub(super) fn changed_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.changed.difference(&self.sparse).filter(|path| self.entries.contains_key(*path))
    }

    pub(super) fn new_name(&self, path: &Path) -> Result<Option<&PathBuf>, String> {
        Ok(self.renames()?.new_names.get(path))
    }

    fn renames(&self) -> Result<&Renames, String> {
        let read = || {
            let flags = ["diff-index", "-z", "--cached", "-M", "--diff-filter=R", "--name-status"];
            let records = self.blobs.list(&[&flags[..], &[&self.blobs.commit, "--"]].concat())?;
            let mut renames = Renames::default();
            for [_status, old, new] in records.as_chunks().0 {
                renames.old_names.insert(path_of(new), path_of(old));
                renames.new_names.insert(path_of(old), path_of(new));
            }
            Ok(renames)
        };
        let renames: &Result<_, String> = self.renames.get_or_init(read);
        renames.as_ref().map_err(|why| format!("git cannot tell what was renamed: {why}"))
    }
}

/// A record of `git ls-tree` is "MODE TYPE ID\tPATH".
fn entry(record: &[u8]) -> Option<(PathBuf, Entry)> {
    let tab = memchr::memchr(b'\t', record)?;
    let fields = str::from_utf8(&record[..tab]).ok()?;
    let id = fields.rsplit(' ').next()?.into();
    let entry = match fields.split(' ').next()? {
        "120000" => Entry::Link(id),
        "160000" => Entry::Submodule,
        _ => Entry::File(id),
    };
    Some((path_of(&record[tab + 1..]), entry))
}
