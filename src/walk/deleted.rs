//! The tables that the previous version had, and that are gone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Found, Selection, Walk};
use crate::config::RulesFile;
use crate::error::Error;
use crate::paths::{Container, part_path, shown, split_part};
use crate::plan::Check;
use crate::source::Part;
use crate::versions::Gone;

impl Walk<'_> {
    /// Adds what is gone from a folder that the walk of `root` enters.
    pub(super) fn add_deleted_in(&mut self, folder: &Path, root: &Path) -> Result<(), Error> {
        let rules = self.resolver.rules_in(folder)?;
        if !self.looks_for_deleted(rules.as_deref()) {
            return Ok(());
        }
        let outcome = self.versions.gone_from(folder, rules.as_deref());
        for gone in self.listed(outcome).unwrap_or_default() {
            let selection = self.selection_with_untracked();
            if selection.reaches(&gone.path, root, &mut self.resolver)?
                && selection.takes(&gone.path, root, false, &mut self.resolver)?
            {
                self.add_deleted_file(&gone, None)?;
            }
        }
        Ok(())
    }

    /// Adds what was at a PATH that is not there.
    pub(super) fn add_deleted_root(&mut self, root: &Path) -> Result<(), Error> {
        let (file, part) = split_part(root).map_or((root, None), |(file, part)| (file, Some(part)));
        let rules = self.resolver.rules_over(file)?;
        if !self.looks_for_deleted(rules.as_deref()) {
            return Ok(());
        }
        let count = self.heads.len();
        // If this fails, the PATH is an error as it is.
        for gone in self.versions.gone_from(file, rules.as_deref()).unwrap_or_default() {
            if gone.path == file
                || (self.selection.reaches(&gone.path, root, &mut self.resolver)?
                    && self.selection.takes(&gone.path, root, false, &mut self.resolver)?)
            {
                self.add_deleted_file(&gone, part)?;
            }
        }
        if self.heads.len() > count {
            self.deleted.insert(root.into());
        }
        Ok(())
    }

    /// Adds the parts that `file` has lost, or only those in its part `within`.
    pub(super) fn add_deleted_parts(
        &mut self,
        file: &Path,
        within: Option<&str>,
        present: &[Part],
    ) -> Result<(), Error> {
        let rules = self.resolver.rules_over(file)?;
        if !self.looks_for_deleted(rules.as_deref()) {
            return Ok(());
        }
        let present = present.iter().filter(|part| part.is_table() || !part.is_sheet());
        let present = HashSet::<&str>::from_iter(present.map(|part| &*part.name));
        let gone = Gone { path: file.into(), renamed_to: None };
        for name in self.old_tables(file, within)?.unwrap_or_default() {
            if !present.contains(&*name) {
                self.add_if_minded(&gone, Some(&name))?;
            }
        }
        Ok(())
    }

    fn add_deleted_file(&mut self, gone: &Gone, within: Option<&str>) -> Result<(), Error> {
        let count = self.heads.len();
        match self.old_tables(&gone.path, within)? {
            Some(names) => {
                names.iter().try_for_each(|name| self.add_if_minded(gone, Some(name)))?
            }
            None => self.add_if_minded(gone, None)?,
        }
        if self.heads.len() > count {
            self.deleted.insert(gone.path.clone());
        }
        Ok(())
    }

    /// The sheets or members of the old `file` that the run would take. `None` if it had no parts.
    fn old_tables(
        &mut self,
        file: &Path,
        within: Option<&str>,
    ) -> Result<Option<Vec<String>>, Error> {
        if Container::of(file).is_none() {
            return Ok(None);
        }
        let rules = self.resolver.rules_over(file)?;
        let past = self.versions.past_of(file, rules.as_deref());
        let is_meant = self.selection.compares_all
            || rules.is_some_and(|rules| names_parts(&rules, &self.resolver.absolute(file)));
        let past = if is_meant { self.listed(past) } else { past.ok() };
        let Some(old) = past.and_then(|past| past.file).filter(|old| !old.is_unchanged()) else {
            return Ok(Some(Vec::new()));
        };
        let parts = match old.parts(&self.options.container_limits()) {
            Ok(Some(parts)) => parts,
            Ok(None) => return Ok(None),
            // A format that cannot be opened has no tables to lose.
            Err(_) if Container::of(file) == Some(Container::Unsupported) => Vec::new(),
            Err(why) => self.listed(Err(format!("{}: {why}", shown(file)))).unwrap_or_default(),
        };
        let (mut names, selection) = (Vec::new(), self.selection_with_untracked());
        for part in parts {
            let (path, resolver) = (part_path(file, &part.name), &mut self.resolver);
            let rest = within.map_or(Some(""), |within| part.name.strip_prefix(within));
            if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
                && (part.is_table()
                    || (!part.is_sheet() && selection.names_member(&path, resolver)?))
                && selection.takes_part(&path, file, &self.roots, resolver)?
            {
                names.push(part.name.clone());
            }
        }
        Ok(Some(names))
    }

    /// A table that was renamed is not lost, unless it has thereby got away from its rules.
    fn add_if_minded(&mut self, gone: &Gone, part: Option<&str>) -> Result<(), Error> {
        let table = |file: &Path| part.map_or(file.into(), |part| part_path(file, part));
        if let Some(new) = gone.renamed_to.as_ref().filter(|new| new.is_file()) {
            let rules = self.resolver.rules_over(new)?;
            let (usual, resolver) = (Selection::default(), &mut self.resolver);
            let root = rules.as_ref().map_or(new.parent().unwrap_or(new), |rules| &rules.folder);
            if usual.reaches(new, root, resolver)?
                && usual.takes(new, root, false, resolver)?
                && self.is_minded(&table(new))?
            {
                return Ok(());
            }
        }
        let path: PathBuf = table(&gone.path);
        if self.is_minded(&path)? {
            self.push(path, Found::Deleted(None));
        }
        Ok(())
    }

    fn is_minded(&mut self, table: &Path) -> Result<bool, Error> {
        let (rules, whole) = (self.resolver.rules_over(table)?, self.resolver.absolute(table));
        let minds = |rules: &RulesFile| {
            rules.choices_of(&rules.relative(&whole)).any(|(_, check)| minds_deletion(check))
        };
        Ok(self.selection.compares_all || rules.as_deref().is_some_and(minds))
    }

    fn looks_for_deleted(&self, rules: Option<&RulesFile>) -> bool {
        self.selection.compares_all
            || rules.is_some_and(|rules| rules.choices().any(|(_, check)| minds_deletion(check)))
    }

    /// Keeps the first reason why deleted tables could not be listed, for the summary.
    fn listed<T>(&mut self, outcome: Result<T, String>) -> Option<T> {
        outcome.map_err(|why| _ = self.unlisted.get_or_insert(why)).ok()
    }

    /// `--tracked` passes over a folder whose last tracked file was deleted, but not over that file.
    fn selection_with_untracked(&self) -> Rc<Selection> {
        Rc::clone(self.with_untracked.get_or_init(|| {
            let left_out = &self.selection.left_out - &self.selection.untracked;
            Rc::new(Selection { left_out, ..self.selection.clone() })
        }))
    }
}

/// A file of a series has no past of its own.
fn minds_deletion(check: &Check) -> bool {
    check.comparison.as_ref().is_some_and(|own| own.minds_deletion && !own.is_series)
}

/// Whether a check that minds deletion is for the workbook or archive at the absolute path `file`.
fn names_parts(rules: &RulesFile, file: &Path) -> bool {
    let file = rules.relative(file);
    rules.choices().any(|(choice, check)| {
        let files = choice.files.as_ref();
        minds_deletion(check)
            && files.is_some_and(|all| all.matches(&file) || all.reaches_into(&file))
    })
}
