//! Which of the entries that a walk comes across are taken.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::Shard;
use crate::config::Resolver;
use crate::error::Error;
use crate::lookup::lister::{is_data_name, is_skipped_name};
use crate::lookup::{Reports, is_saved_run};
use crate::paths::{DESCRIPTORS, Globs, RULES_FILE, file_on_disk, folder_and_name, is_lock_file};
use crate::read::ReadOptions;
use crate::versions::Bases;

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub include: Globs,
    pub exclude: Globs,
    pub takes_hidden: bool,
    pub follows_links: bool,
    pub max_depth: Option<usize>,
    pub allows_empty: bool,
    pub shard: Option<Shard>,
    /// Paths that count as found by a walk, and not as named.
    pub listed: Vec<PathBuf>,
    /// Files and folders that the walk passes over, absolute.
    pub left_out: HashSet<PathBuf>,
    /// Those of them that git does not track. To `expect-files`, they are not there.
    pub untracked: HashSet<PathBuf>,
    /// The files that git tracks and the disk lacks, absolute.
    pub absent_tracked: Vec<PathBuf>,
    pub stdin_name: Option<PathBuf>,
    /// They beat all other reading options, but only for standard input.
    pub stdin_options: Option<ReadOptions>,
    /// Where the run's reports go, if nothing or an earlier report is there.
    pub reports: Reports,
    /// Where they go if something else is there.
    pub at_risk: Vec<PathBuf>,
    /// The git revision that has the previous versions.
    pub since: Option<String>,
    /// The commits that have them, if they were chosen before the run.
    pub bases: Option<Bases>,
    /// The folder that has them instead.
    pub previous: Option<PathBuf>,
    /// Whether all tables get their previous versions, and all deleted ones a job, whatever the rules ask.
    pub compares_all: bool,
}

impl Selection {
    /// Whether flags keep the walk from some files that a rules file may expect.
    pub(super) fn is_narrowed(&self) -> bool {
        !(self.include.is_empty() && self.exclude.is_empty() && self.max_depth.is_none())
    }

    /// The walk of `root` has already let all folders above `path` through.
    pub(super) fn takes(
        &self,
        path: &Path,
        root: &Path,
        is_folder: bool,
        rules: &mut Resolver,
    ) -> Result<bool, Error> {
        if is_skipped_name(path, self.takes_hidden)
            || self.is_excluded(path, root, is_folder, rules)?
        {
            return Ok(false);
        } else if is_folder {
            // A broken link is treated as a folder. One that a report will be written to is no error.
            return Ok(!self.reports.has(path));
        }
        let name = folder_and_name(path).1;
        let is_rules =
            name == RULES_FILE || DESCRIPTORS.iter().any(|descriptor| name == *descriptor);
        let is_wanted = if self.include.is_empty() {
            is_data_name(path) || rules.names(path)?
        } else {
            either(path, root, |path| self.include.matches(path) || self.include.reaches_into(path))
        };
        let is_report = || self.reports.has(path) || is_saved_run(path);
        Ok(is_wanted && !is_rules && !is_lock_file(path) && !is_report())
    }

    /// Whether the walk of `root` enters all the folders above `path`.
    pub(super) fn reaches(
        &self,
        path: &Path,
        root: &Path,
        rules: &mut Resolver,
    ) -> Result<bool, Error> {
        let folders: Vec<&Path> =
            path.ancestors().skip(1).take_while(|folder| *folder != root).collect();
        for folder in folders.iter().rev() {
            if !self.takes(folder, root, true, rules)? {
                return Ok(false);
            }
        }
        Ok(self.max_depth.is_none_or(|most| folders.len() < most))
    }

    /// Whether a glob names a member whose extension is not one that is walked.
    pub(super) fn names_member(&self, member: &Path, rules: &mut Resolver) -> Result<bool, Error> {
        Ok(self.include.names(member) || rules.names(member)?)
    }

    /// Whether the globs let a part of `container` through. `roots` are the folders that are walked.
    pub(super) fn takes_part(
        &self,
        part: &Path,
        container: &Path,
        roots: &[PathBuf],
        rules: &mut Resolver,
    ) -> Result<bool, Error> {
        let root = roots
            .iter()
            .find(|root| container.starts_with(root))
            .map_or(Path::new(""), PathBuf::as_path);
        // A file that is a PATH is checked whatever the globs say of it, and so are its parts.
        let is_included = !either(container, root, |file| self.include.reaches_into(file))
            || either(part, root, |path| self.include.matches(path));
        let is_excluded = self.is_excluded(part, root, false, rules)?
            && !self.is_excluded(container, root, false, rules)?;
        Ok(is_included && !is_excluded)
    }

    /// `path` is absolute.
    pub(super) fn is_untracked(&self, path: &Path) -> bool {
        !self.untracked.is_empty()
            && file_on_disk(path).ancestors().any(|above| self.untracked.contains(above))
    }

    /// Whether `expect-files` is judged for `path`. That git does not track it is no excuse.
    pub(super) fn expects(
        &self,
        path: &Path,
        root: &Path,
        rules: &mut Resolver,
    ) -> Result<bool, Error> {
        let is_excluded = if self.is_untracked(&rules.absolute(path)) {
            self.is_excluded_by_glob(path, root, false, rules)?
        } else {
            self.is_excluded(path, root, false, rules)?
        };
        Ok(self.includes_resource(path, root) && !is_excluded)
    }

    pub(super) fn is_excluded(
        &self,
        path: &Path,
        root: &Path,
        is_folder: bool,
        rules: &mut Resolver,
    ) -> Result<bool, Error> {
        if !self.left_out.is_empty()
            && rules.absolute(path).ancestors().any(|above| self.left_out.contains(above))
        {
            return Ok(true);
        }
        self.is_excluded_by_glob(path, root, is_folder, rules)
    }

    fn is_excluded_by_glob(
        &self,
        path: &Path,
        root: &Path,
        is_folder: bool,
        rules: &mut Resolver,
    ) -> Result<bool, Error> {
        let matches = |path: &Path| self.exclude.excludes(path, is_folder);
        Ok((!self.exclude.is_empty() && either(path, root, matches))
            || rules.excludes(path, is_folder)?)
    }

    /// A package names its resources, so their extensions do not matter.
    pub(super) fn takes_resource(
        &self,
        path: &Path,
        root: &Path,
        rules: &mut Resolver,
    ) -> Result<bool, Error> {
        Ok(self.includes_resource(path, root) && !self.is_excluded(path, root, false, rules)?)
    }

    fn includes_resource(&self, path: &Path, root: &Path) -> bool {
        let is_included = self.include.is_empty()
            || crate::paths::is_descriptor(path)
            || either(path, root, |path| self.include.matches(path));
        let depth =
            file_on_disk(path).strip_prefix(root).map_or(0, |below| below.components().count());
        is_included && self.max_depth.is_none_or(|most| depth <= most)
    }

    /// A listed path is taken if a walk of the current folder would take it.
    pub(super) fn takes_listed(
        &self,
        path: &Path,
        is_folder: bool,
        is_descriptor: bool,
        rules: &mut Resolver,
    ) -> Result<bool, Error> {
        let (here, root) = (rules.absolute(Path::new("")), Path::new(""));
        let path = path.strip_prefix(here).unwrap_or(path);
        let is_below_here = path.components().all(|part| matches!(part, Component::Normal(_)));
        if is_below_here && !self.reaches(path, root, rules)? {
            return Ok(false);
        }
        if is_descriptor {
            Ok(rules.finds_descriptors() && !self.is_excluded(path, root, false, rules)?)
        } else {
            self.takes(path, root, is_folder, rules)
        }
    }
}

/// A flag's glob may be written from the current folder, or from the PATH that is walked.
fn either(path: &Path, root: &Path, matches: impl Fn(&Path) -> bool) -> bool {
    matches(path) || path.strip_prefix(root).is_ok_and(matches)
}
