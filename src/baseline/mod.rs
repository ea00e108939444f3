//! Baselines: files that list the violations which a run accepts.
//!
//! Each table is given its entries before it is checked, and tells which of them it still has. The
//! entries of files that the run did not look at are kept, unless those files are gone.

mod file;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use file::BaselineFile;
pub(crate) use file::BaselineMode;
use text::Entries;

use crate::error::Error;
use crate::findings::{KnownViolations, ViolationCounts};
use crate::paths::{absolute, relative, shown, shown_from};
use crate::plan::Plan;
use crate::presence::{Finder, Presence};
use crate::result::Summary;
use crate::source::ContainerLimits;

/// What a run is told about baselines.
#[derive(Clone, Debug, Default)]
pub(crate) struct BaselineOptions {
    /// For every file, in place of those that rules files name.
    pub path: Option<PathBuf>,
    pub mode: BaselineMode,
}

/// The baselines of one run.
pub(crate) struct Baselines<'a> {
    options: &'a BaselineOptions,
    cwd: PathBuf,
    in_use: Vec<BaselineInUse>,
}

struct BaselineInUse {
    file: BaselineFile,
    entries: Entries,
    /// The tables of this run that have entries, or are to get some.
    taken: Vec<(String, Arc<KnownViolations>)>,
}

impl<'a> Baselines<'a> {
    pub(crate) fn new(options: &'a BaselineOptions) -> Result<Baselines<'a>, Error> {
        let mut baselines = Baselines { options, cwd: PathBuf::new(), in_use: Vec::new() };
        if let Some(path) = &options.path {
            baselines.open(path)?;
        }
        Ok(baselines)
    }

    /// Returns its place among those in use.
    fn open(&mut self, path: &Path) -> Result<usize, Error> {
        if let Some(at) = self.in_use.iter().rposition(|baseline| baseline.file.path == path) {
            return Ok(at);
        }
        self.cwd = std::env::current_dir().unwrap_or_default();
        let path = absolute(&self.cwd, path);
        let file =
            BaselineFile { name: shown_from(&self.cwd, &path), path, mode: self.options.mode };
        if file.mode != BaselineMode::Read {
            file.check_writable()?;
        }
        self.in_use.push(BaselineInUse { entries: file.read()?, file, taken: Vec::new() });
        Ok(self.in_use.len() - 1)
    }

    /// What the check of the table `name` must know. `None` lets it run as if there were no baseline.
    pub(crate) fn take(
        &mut self,
        name: &Path,
        plan: &Plan,
    ) -> Result<Option<Arc<KnownViolations>>, Error> {
        let at = match (&self.options.path, &plan.baseline) {
            (Some(_), _) => 0,
            (None, Some(path)) => self.open(path)?,
            (None, None) => return Ok(None),
        };
        let BaselineInUse { file, entries, taken } = &mut self.in_use[at];
        let accepts_all = file.mode == BaselineMode::Write;
        if entries.is_empty() && !accepts_all {
            return Ok(None);
        }
        let path = shown(relative(file.folder(), &absolute(&self.cwd, name)));
        let listed = match entries.get(&path) {
            Some(listed) => listed.clone(),
            None if accepts_all => ViolationCounts::new(),
            None => return Ok(None),
        };
        let known = Arc::new(KnownViolations { listed, accepts_all, ..KnownViolations::default() });
        taken.push((path, Arc::clone(&known)));
        Ok(Some(known))
    }

    /// Counts the entries of deleted files as fixed, and saves what was to be written or pruned.
    /// `is_in_scope` says whether the run would have come across a file, given its absolute path
    /// and its path in the baseline.
    pub(crate) fn conclude(
        self,
        is_in_scope: impl Fn(&Path, &str) -> bool,
        limits: &ContainerLimits,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        if self.options.mode == BaselineMode::Prune && self.in_use.is_empty() {
            summary.problems.push("there is no baseline to prune; name it with --baseline, or with `baseline` in the rules file".into());
        }
        if self.options.mode == BaselineMode::Write && summary.violations > 0 {
            summary.notes.push("no baseline accepts a file that is absent or cannot be read to its end, or a faulty descriptor".into());
        }
        let mut finder = Finder::new(limits.clone());
        for BaselineInUse { file, entries: mut gone, taken } in self.in_use {
            taken.iter().for_each(|(path, _)| drop(gone.remove(path)));
            gone.retain(|path, _| {
                let whole = absolute(file.folder(), Path::new(path));
                // A name that is not UTF-8 is spelled with `\x`, and cannot be looked up.
                !path.contains("\\x")
                    && is_in_scope(&whole, path)
                    && finder.find(&whole) == Presence::Gone
            });
            let deleted = gone.values().flat_map(ViolationCounts::values);
            summary.fixed = deleted.copied().fold(summary.fixed, u64::saturating_add);
            if file.mode != BaselineMode::Read {
                file.update(|entries| {
                    entries.retain(|path, _| !gone.contains_key(path));
                    keep_remaining(entries, &taken);
                })?;
                summary.saved_baselines.insert(file.name);
            }
        }
        Ok(())
    }
}

/// Gives each table that could be read the entries that it still needs.
fn keep_remaining(entries: &mut Entries, taken: &[(String, Arc<KnownViolations>)]) {
    for (path, known) in taken {
        if let Some(remaining) = known.remaining.get() {
            entries.insert(path.clone(), remaining.clone());
        }
    }
}
