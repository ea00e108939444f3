//! `--previous DIR`: which folder of the data DIR is the old copy of.
//!
//! The PATHs of a run do not say, as `new`, `new/sub` and `new/sub/a.csv` must all lead to the same
//! old file. So DIR stands for that folder above a table with which it has the most tables in common.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use super::old_file::{Content, Gone, OldFile, Past};
use crate::config::RulesFile;
use crate::paths::{Container, absolute, is_table_name, relative, shown, without_dots};

pub(crate) struct Mirror {
    /// DIR, as it was given.
    folder: PathBuf,
    /// DIR with its links followed, or why it is of no use.
    real: Result<PathBuf, String>,
    cwd: PathBuf,
    /// The PATHs of the run, absolute.
    named: HashSet<PathBuf>,
    /// By the folder of a rules file and a folder of data, the tables that DIR has in common with it.
    counts: HashMap<(Option<PathBuf>, PathBuf), Option<usize>>,
}

impl Mirror {
    pub(crate) fn new(folder: &Path, paths: &[PathBuf]) -> Mirror {
        let cwd = std::env::current_dir().unwrap_or_default();
        let real = fs::read_dir(folder).and_then(|_| folder.canonicalize()).map_err(|error| {
            format!("--previous needs a folder, and {} cannot be listed: {error}", shown(folder))
        });
        let named = paths.iter().map(|path| absolute(&cwd, path)).collect();
        Mirror { folder: without_dots(folder), real, cwd, named, counts: HashMap::new() }
    }

    /// Whether `folder` is DIR.
    pub(crate) fn is_at(&self, folder: &Path) -> bool {
        self.real.as_ref().is_ok_and(|real| folder.canonicalize().is_ok_and(|own| own == *real))
    }

    pub(crate) fn past_of(
        &mut self,
        file: &Path,
        rules: Option<&RulesFile>,
    ) -> Result<Past, String> {
        let (whole, version) = (absolute(&self.cwd, file), shown(&self.folder));
        let Some(old) = self.counterpart(&whole, false, rules)? else {
            return Err(if whole.ancestors().any(|above| self.is_at(above)) {
                format!(
                    "--previous {version} is the data's own folder; give the folder of the old files"
                )
            } else {
                format!(
                    "no table here has a counterpart in {version}; --previous takes a folder that has the old files under the same names"
                )
            });
        };
        let file = match old.symlink_metadata() {
            Ok(entry) if !entry.is_dir() => Some(OldFile::new(old, Content::OnDisk)),
            Err(error) if !is_absent(&error) => return Err(unreadable(&old, error)),
            _ => None,
        };
        Ok(Past { version: Some(version), file })
    }

    /// The files that are gone from `path`, and from the folders below it that are gone too. `path`
    /// is a folder, or is itself gone.
    pub(crate) fn gone_from(
        &mut self,
        path: &Path,
        rules: Option<&RulesFile>,
    ) -> Result<Vec<Gone>, String> {
        let whole = absolute(&self.cwd, path);
        let old = self.counterpart(&whole, whole.is_dir(), rules)?;
        let Some(old) = old.map(|old| self.cwd.join(old)).filter(|old| old.exists()) else {
            return Ok(Vec::new());
        };
        let is_gone = |entry: &walkdir::DirEntry| {
            let new = whole.join(relative(&old, entry.path()));
            if entry.file_type().is_dir() {
                // The new files may lie within DIR.
                entry.depth() == 0 || !(new.is_dir() || whole.starts_with(entry.path()))
            } else {
                new.symlink_metadata().ok().is_none_or(|new| new.is_dir())
            }
        };
        let mut gone = Vec::new();
        for entry in WalkDir::new(&old).into_iter().filter_entry(is_gone) {
            let entry = entry.map_err(|error| unreadable(&old, error))?;
            if entry.path().is_file() {
                let path = path.iter().chain(&relative(&old, entry.path())).collect();
                gone.push(Gone { path, renamed_to: None });
            }
        }
        Ok(gone)
    }

    /// Where in DIR the absolute `path` would be. `None` if DIR is like no folder above it.
    fn counterpart(
        &mut self,
        path: &Path,
        is_folder: bool,
        rules: Option<&RulesFile>,
    ) -> Result<Option<PathBuf>, String> {
        let real = self.real.clone()?;
        let mut folders = Vec::new();
        for folder in path.ancestors().skip(usize::from(!is_folder)) {
            let Some(count) = self.count(folder, &real, rules) else { break };
            folders.push((count, folder));
        }
        let has = |folder: &Path, path: &Path| real.join(relative(folder, path)).exists();
        if folders.iter().all(|(count, _)| *count == 0) {
            // What is not on disk was not counted.
            let is_emptied = || self.named.contains(path) && !holds_tables(path);
            folders.retain(|(_, folder)| has(folder, path) && (*folder != path || is_emptied()));
        }
        let is_of_rules = |folder: &Path| rules.is_some_and(|rules| rules.folder == folder);
        // Of equals, the last is taken, which is the outermost.
        let best = folders.iter().max_by_key(|(count, folder)| {
            (*count, is_of_rules(folder), folder.starts_with(&self.cwd))
        });
        let Some(&(_, mut anchor)) = best else { return Ok(None) };
        // A PATH that DIR resembles must not pass as all new because a folder above it does so too.
        let is_above_cwd = self.cwd.starts_with(anchor);
        if is_above_cwd || !is_of_rules(anchor) {
            let is_own_folder = |folder: &Path| {
                is_above_cwd
                    && !is_folder
                    && self.named.contains(path)
                    && path.parent() == Some(folder)
            };
            let named = folders.iter().rfind(|(count, folder)| {
                *count > 0 && (self.named.contains(*folder) || is_own_folder(folder))
            });
            if let Some((_, named)) = named
                && named.starts_with(anchor)
                && !has(anchor, named)
            {
                anchor = named;
            }
        }
        Ok(Some(self.folder.iter().chain(&relative(anchor, path)).collect()))
    }

    /// The tables below `folder` that are also below DIR. `None` if it is DIR.
    fn count(&mut self, folder: &Path, real: &Path, rules: Option<&RulesFile>) -> Option<usize> {
        let key = (rules.map(|rules| rules.folder.clone()), folder.to_owned());
        if let Some(&count) = self.counts.get(&key) {
            return count;
        }
        let is_table = |path: &Path| {
            is_table_name(path)
                || Container::of(path).is_some()
                || rules.is_some_and(|rules| rules.names(&rules.relative(path)))
        };
        let is_shared = |entry: &walkdir::DirEntry| {
            (entry.depth() == 0 || entry.file_type().is_dir() || is_table(entry.path()))
                && real.join(relative(folder, entry.path())).exists()
        };
        let count = (!self.is_at(folder)).then(|| {
            let shared = WalkDir::new(folder).into_iter().filter_entry(is_shared).flatten();
            shared.filter(|entry| entry.depth() > 0 && !entry.file_type().is_dir()).count()
        });
        self.counts.insert(key, count);
        count
    }
}

fn holds_tables(folder: &Path) -> bool {
    let mut entries = WalkDir::new(folder).into_iter().flatten();
    entries.any(|entry| is_table_name(entry.path()) || Container::of(entry.path()).is_some())
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{} cannot be read: {error}", shown(path))
}
