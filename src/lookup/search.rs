//! Finds the files that a rule is about, whichever files the run itself checks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::config::{FileChoice, RulesFile};
use crate::document::{Container, Globs, absolute, is_lock_file, is_table_name, shown};
use crate::engine::Settings;
use crate::source::{Part, Source};

pub(crate) struct Search<'a> {
    pub rules: &'a RulesFile,
    /// Absolute folders to look in besides the rules file's own.
    pub further: &'a [PathBuf],
    pub settings: &'a Settings,
}

impl Search<'_> {
    /// The tables that a check applies to, as a walk with no flags finds them.
    pub(crate) fn of_check(&self, choice: &FileChoice) -> Result<Vec<Source>, String> {
        let (rules, everywhere) = (self.rules, [PathBuf::new()]);
        let starts = choice.files.as_ref().map_or(&everywhere[..], Globs::starts);
        let mut found =
            self.tables(starts, &rules.exclude, &|path| rules.names(path), &choice.sheets)?;
        found.retain(|source| choice.matches(&rules.relative(source.name())));
        Ok(found)
    }

    /// The tables that `globs` match. Those that the walk leaves out may still be referred to.
    pub(crate) fn of_globs(&self, globs: &Globs) -> Result<Vec<Source>, String> {
        let mut found =
            self.tables(globs.starts(), &Globs::default(), &|path| globs.names(path), &[])?;
        found.retain(|source| globs.matches(&self.rules.relative(source.name())));
        Ok(found)
    }

    /// `names` brings in a relative path whose extension is not that of a table.
    fn tables(
        &self,
        starts: &[PathBuf],
        exclude: &Globs,
        names: &dyn Fn(&Path) -> bool,
        sheets: &[String],
    ) -> Result<Vec<Source>, String> {
        let mut tables = Vec::new();
        for file in self.files(starts, exclude)? {
            if !is_table_name(&file) && !names(&self.rules.relative(&file)) {
                continue;
            }
            // One that cannot be opened is still a file, and says so when it is read.
            let Ok(Some(parts)) = Part::list(&file, &self.settings.container_limits()) else {
                tables.push(Source::File(file));
                continue;
            };
            for part in parts {
                let relative = self.rules.relative(&part.path);
                let is_named =
                    !part.is_sheet() && Container::of(&relative).is_none() && names(&relative);
                if (part.is_table() || is_named || sheets.contains(&part.name))
                    && !exclude.matches(&relative)
                {
                    tables.push(Source::Part(Box::new(part)));
                }
            }
        }
        Ok(tables)
    }

    fn holds_output(&self, folder: &Path) -> bool {
        let mut outputs = self.settings.output_folders.iter();
        outputs.any(|output| folder.canonicalize().is_ok_and(|real| real.starts_with(output)))
    }

    fn files(&self, starts: &[PathBuf], exclude: &Globs) -> Result<BTreeSet<PathBuf>, String> {
        let folders = starts.iter().map(|start| absolute(&self.rules.folder, start));
        let folders: BTreeSet<PathBuf> = folders.chain(self.further.iter().cloned()).collect();
        let is_seen = |entry: &walkdir::DirEntry| {
            let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
            let is_excluded = exclude.excludes(&self.rules.relative(path), is_folder)
                || (is_folder && self.holds_output(path));
            !entry.file_name().as_encoded_bytes().starts_with(b".") && !is_excluded
        };
        let mut files = BTreeSet::new();
        for folder in folders.iter().filter(|folder| folder.is_dir() && !self.holds_output(folder))
        {
            for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_seen) {
                self.settings.cancel.check().map_err(|error| error.to_string())?;
                let entry = entry
                    .map_err(|error| format!("{} cannot be searched: {error}", shown(folder)))?;
                if entry.path().is_file() && !is_lock_file(entry.path()) {
                    files.insert(entry.into_path());
                }
            }
        }
        Ok(files)
    }
}
