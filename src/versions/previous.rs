//! The previous versions of one table, from where the walk found them to the result of its check.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::old_file::Past;
use super::record::{Version, snapshots};
use crate::engine::{Options, Program, Threads};
use crate::paths::{part_path, shown};
use crate::result::{FailureKind, FileResult, Origin, PreviousVersion};
use crate::snapshot::Snapshot;
use crate::source::Source;
use crate::words::for_shell;

/// The table before another in a series, with its path as shown. `None` for the first.
pub(crate) type Before = Result<Option<(Source, String)>, String>;

/// Nothing of them has been read yet.
pub(crate) struct Previous {
    /// The table's file, and its sheet or member.
    pub file: PathBuf,
    pub part: Option<String>,
    /// Whether `gridcheck diff` can read the table, which it cannot if a program handed it over.
    pub is_on_disk: bool,
    /// `None` if nothing asks for the table's own past.
    pub past: Option<Result<Past, String>>,
    /// Whether that is in git, and not in a folder.
    pub is_in_git: bool,
    pub since: Option<String>,
    /// By the place of a check in the program.
    pub series: Vec<(usize, Before)>,
    /// The program for files, if this table is read with options of its own.
    pub program: Option<Arc<Program>>,
}

impl Previous {
    /// The table's own previous version, for no checks yet. `None` if the table is new.
    pub(crate) fn history(&self, options: &Options) -> Result<Option<Version>, String> {
        let Some(past) = &self.past else { return Ok(None) };
        let past = past.as_ref().map_err(|why| cannot_be_had(why))?;
        let (Some(old), Some(version)) = (&past.file, &past.version) else { return Ok(None) };
        let path = self.in_file(&old.path);
        let name = match self.is_in_git {
            true if old.path == self.file => version.clone(),
            true => format!("{path} at {version}"),
            false => path.clone(),
        };
        let source = old.table(self.part.as_deref(), &options.container_limits());
        let source =
            source.map_err(|why| format!("its previous version, {name}, cannot be read: {why}"))?;
        let advice = match &self.since {
            _ if !self.is_in_git => self.diff_with(&path),
            Some(since) => self.diff().map(|diff| format!("{diff} --since {}", for_shell(since))),
            None => self.diff(),
        };
        Ok(source.map(|source| Version { checks: Vec::new(), source, name, advice }))
    }

    /// Reads the previous versions, and calls `check` with what `Task::previous` takes.
    pub(crate) fn check(
        &self,
        program: &Program,
        options: &Options,
        threads: Threads,
        check: impl FnOnce(&[Option<Arc<Snapshot>>]) -> FileResult,
    ) -> Result<FileResult, Box<FileResult>> {
        let failure = |why| {
            let config = program.plan.config.clone();
            Box::new(FileResult { config, ..FileResult::failure(FailureKind::Io, why) })
        };
        let (versions, previous) = self.versions(program, options).map_err(failure)?;
        let program = self.program.as_deref().unwrap_or(program);
        let snapshots = snapshots(program, &versions, options, threads).map_err(failure)?;
        Ok(FileResult { previous, ..check(&snapshots) })
    }

    fn versions(
        &self,
        program: &Program,
        options: &Options,
    ) -> Result<(Vec<Version>, Vec<PreviousVersion>), String> {
        let (mut versions, mut used) = (Vec::new(), Vec::new());
        let history = self.history(options)?;
        if let Some(Ok(Past { version, file })) = &self.past {
            let old = file.as_ref().filter(|_| history.is_some());
            let path = old.map(|old| self.in_file(&old.path));
            used.push(PreviousVersion { from: Origin::History, version: version.clone(), path });
        }
        let asks =
            |at: &usize| program.checks[*at].comparison.as_ref().is_some_and(|own| !own.is_series);
        let checks = (0..program.checks.len()).filter(asks).collect();
        versions.extend(history.map(|version| Version { checks, ..version }));
        for (at, before) in &self.series {
            let before = before.clone().map_err(|why| cannot_be_had(&why))?;
            let path = before.as_ref().map(|(_, name)| name.clone());
            let previous = PreviousVersion { from: Origin::Series, version: None, path };
            if !used.contains(&previous) {
                used.push(previous);
            }
            if let Some((source, name)) = before {
                let advice = self.diff_with(&name);
                versions.push(Version { checks: vec![*at], source, name, advice });
            }
        }
        Ok((versions, used))
    }

    /// The path of this table, if its file were `file`.
    fn in_file(&self, file: &Path) -> String {
        shown(self.part.as_ref().map_or(file.into(), |part| part_path(file, part)))
    }

    fn diff(&self) -> Option<String> {
        self.is_on_disk.then(|| format!("gridcheck diff {}", for_shell(&self.in_file(&self.file))))
    }

    fn diff_with(&self, old: &str) -> Option<String> {
        let [old, new] = [old, &self.in_file(&self.file)].map(for_shell);
        self.is_on_disk.then(|| format!("gridcheck diff {old} {new}"))
    }
}

fn cannot_be_had(why: &str) -> String {
    format!("its previous version cannot be had: {why}")
}
