//! Walks that read no data, for the rare questions that the run's own walk cannot answer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Found, Selection, Walk};
use crate::config::RuleOrigins;
use crate::engine::Options;
use crate::error::Error;
use crate::lookup::Search;
use crate::paths::{absolute, file_on_disk, shown};
use crate::source::Source;

/// Fails if a report would replace a file that the run depends on. It is a walk of its own, so
/// that the answer comes before any output, and also if `--fail-fast` ends the run early.
pub(crate) fn protect_inputs(
    paths: &[PathBuf],
    selection: &Selection,
    options: &Options,
    origins: &RuleOrigins,
) -> Result<(), Error> {
    let at_risk: Vec<_> = selection.at_risk.iter().filter_map(|path| identity(path)).collect();
    if at_risk.is_empty() {
        return Ok(());
    }
    Walk::new(paths, selection, options, origins)?.dry_run(|input, _| {
        if identity(input).is_some_and(|file| at_risk.contains(&file)) {
            return Err(Error::Usage(format!(
                "{} is both an input and a report; send the report elsewhere",
                shown(input)
            )));
        }
        Ok(())
    })
}

/// What is the same for every name of a file.
#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// What a run will come across besides its tables.
#[derive(Default)]
pub(crate) struct Preview {
    /// The workbooks and archives that can be opened.
    pub containers: Vec<PathBuf>,
    /// The files, parts and folders that are absent or cannot be opened.
    pub failures: Vec<PathBuf>,
}

impl Walk<'_> {
    /// Shows `visit` the tables that a run would check, in all of its shards.
    pub(crate) fn preview(
        &mut self,
        mut visit: impl FnMut(Source) -> Result<(), Error>,
    ) -> Result<Preview, Error> {
        let mut preview = Preview::default();
        while let Some((path, found)) = self.next_path()? {
            match found {
                Found::File => visit(Source::File(path))?,
                Found::Stdin => visit(Source::Stdin(path))?,
                Found::Part(part) => visit(Source::Part(part))?,
                Found::Skipped => preview.containers.push(path),
                Found::Root(_) | Found::Folder | Found::Descriptor(_) => {}
                _ => preview.failures.push(path),
            }
        }
        Ok(preview)
    }

    /// Shows `visit` the files that a run would read: tables, rules files and what they refer to.
    /// It is also told whether the walk came across the file as a table.
    pub(crate) fn dry_run(
        &mut self,
        mut visit: impl FnMut(&Path, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        while let Some((path, found)) = self.pop_distinct()? {
            match found {
                Found::Skipped | Found::Root(_) | Found::Folder | Found::Deleted(_) => continue,
                Found::Stdin => visit(Path::new("/dev/stdin"), false)?,
                Found::Descriptor(_) => visit(&path, false)?,
                _ => visit(file_on_disk(&path), true)?,
            }
            if matches!(found, Found::File | Found::Stdin | Found::Part(_))
                && let Ok(plan) = self.resolver.plan(&path)?
            {
                for place in plan.plan.siblings().flat_map(|sibling| sibling.places(&path)) {
                    visit(file_on_disk(&place), false)?;
                }
                for (lookup, _) in &plan.plan.lookups {
                    lookup.paths.iter().try_for_each(|path| visit(file_on_disk(path), false))?;
                }
            }
        }
        let mut visit = |path: &Path| visit(path, false);
        for rules in self.resolver.take_newly_loaded() {
            visit(Path::new(&rules.document.name))?;
            rules.extended.iter().try_for_each(|file| visit(&file.path))?;
            rules.baseline.iter().try_for_each(|baseline| visit(baseline))?;
            let reports = &self.selection.reports;
            let found =
                Search { rules: &rules, further: &[], options: self.options, reports }.of_lookups();
            for (at, named) in rules.lookups.iter().enumerate() {
                if let Some(globs) = &named.globs {
                    // A glob that starts in an output folder would read the rows being written.
                    for start in globs.starts() {
                        visit(&absolute(&rules.folder, start))?;
                    }
                    let tables = &found.as_ref().map_err(|why| rules.unusable(named, why))?[at];
                    tables.iter().try_for_each(|table| visit(file_on_disk(table.name())))?;
                }
                named.lookup.paths.iter().try_for_each(|path| visit(file_on_disk(path)))?;
            }
        }
        Ok(())
    }

    /// The checks that match no file. One that matches only files that were left out does not count.
    pub(super) fn unmatched_checks(&self) -> Vec<String> {
        let mut unmatched = self.resolver.unmatched_checks(&self.walked);
        if unmatched.is_empty() || self.selection.left_out.is_empty() {
            return unmatched;
        }
        let everything = Selection { left_out: HashSet::new(), ..self.selection.clone() };
        if let Ok(mut walk) = Walk::new(&self.walked, &everything, self.options, self.origins)
            && walk.dry_run(|_, _| Ok(())).is_ok()
        {
            let still_unmatched = walk.resolver.unmatched_checks(&self.walked);
            unmatched.retain(|check| still_unmatched.contains(check));
        }
        unmatched
    }
}
