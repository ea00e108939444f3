//! Finds the files that a rule is about, whichever files the run itself checks.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::lister::{Entry, Lister, is_data_name, is_hidden, is_skipped_name};
use super::outputs::Outputs;
use super::reports::Reports;
use super::saved_run::is_saved_run;
use crate::config::{FileChoice, RulesFile};
use crate::engine::Options;
use crate::paths::{Container, Globs, absolute, is_lock_file, shown, unpacked};
use crate::source::{Part, Source};

pub(crate) struct Search<'a> {
    pub rules: &'a RulesFile,
    /// Absolute folders to look in besides the rules file's own.
    pub further: &'a [PathBuf],
    pub options: &'a Options,
    pub reports: &'a Reports,
}

/// What a search takes besides the tables that a walk with no flags does.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Extras {
    pub hidden: bool,
    /// The rows that gridcheck wrote out.
    pub outputs: bool,
    /// Empty for the files that have none.
    pub extension: Option<OsString>,
}

type PathTest<'a> = &'a dyn Fn(&Path) -> bool;

/// What a search is for. Its paths are relative to the rules file.
struct Query<'a> {
    starts: Vec<&'a PathBuf>,
    exclude: &'a Globs,
    /// Whether a table is wanted.
    matches: PathTest<'a>,
    /// Whether a glob brings in a file whose extension is not that of a table, or a part of it.
    names: PathTest<'a>,
    extras: &'a Extras,
    follows_links: bool,
}

#[derive(Default)]
pub(super) struct Found {
    pub tables: Vec<Source>,
    /// The workbooks and archives that cannot be opened, each with the reason.
    pub unopened: Vec<(PathBuf, String)>,
}

impl Search<'_> {
    /// The tables that a check applies to. A file that cannot be opened counts as one.
    pub(crate) fn of_check(&self, choice: &FileChoice) -> Result<Vec<Source>, String> {
        let (matches, names) =
            (|path: &Path| choice.matches(path), |path: &Path| self.rules.names(path));
        self.tables(starts_of(choice).iter().collect(), &self.rules.exclude, &matches, &names)
    }

    /// The tables that have keys which must be unique across files.
    pub(super) fn of_keys(&self, extras: &Extras) -> Result<Found, String> {
        let rules = self.rules;
        let with_keys = rules.choices().filter(|(_, check)| !check.dataset_keys.is_empty());
        self.find(&Query {
            starts: with_keys.flat_map(|(choice, _)| starts_of(choice)).collect(),
            exclude: &rules.exclude,
            matches: &|path| {
                rules.choices_of(path).any(|(_, check)| !check.dataset_keys.is_empty())
            },
            names: &|path| rules.names(path),
            extras,
            follows_links: true,
        })
    }

    /// The tables that the globs of each lookup match, even if the walk leaves them out.
    pub(crate) fn of_lookups(&self) -> Result<Vec<Vec<Source>>, String> {
        let rules = self.rules;
        let all_globs = rules.lookups.iter().filter_map(|named| named.globs.as_ref());
        let matches =
            |path: &Path| rules.referring_globs(path).any(|(_, globs)| globs.matches(path));
        let names = |path: &Path| rules.referring_globs(path).any(|(_, globs)| globs.names(path));
        let starts = all_globs.flat_map(Globs::starts).collect();
        let tables = self.tables(starts, &Globs::default(), &matches, &names)?;
        let mut of_each = vec![Vec::new(); rules.lookups.len()];
        for table in tables {
            let path = rules.relative(table.name());
            let is_usual = table.part().map_or(is_data_name(&path), Part::is_table);
            for (at, globs) in rules.referring_globs(&path) {
                // Another glob's search may have gone further than this one's would.
                let mut below = globs.starts().iter().flat_map(|start| path.strip_prefix(start));
                if below.any(|below| !is_hidden(below) && !below.starts_with(".."))
                    && globs.matches(&path)
                    && (is_usual || globs.names(&path))
                {
                    of_each[at].push(table.clone());
                }
            }
        }
        Ok(of_each)
    }

    /// A file that cannot be opened says so when it is read.
    fn tables(
        &self,
        starts: Vec<&PathBuf>,
        exclude: &Globs,
        matches: PathTest,
        names: PathTest,
    ) -> Result<Vec<Source>, String> {
        let extras = &Extras::default();
        let query = Query { starts, exclude, matches, names, extras, follows_links: false };
        let Found { mut tables, unopened } = self.find(&query)?;
        let files = unopened.into_iter().map(|(file, _)| file);
        tables.extend(files.filter(|file| matches(&self.rules.relative(file))).map(Source::File));
        Ok(tables)
    }

    fn find(&self, query: &Query) -> Result<Found, String> {
        let mut found = Found::default();
        let frames = &self.options.frames;
        for name in frames.keys().filter(|name| (query.matches)(&self.rules.relative(name))) {
            found.tables.push(Source::Stdin(name.clone()));
        }
        for file in self.files(query)?.into_iter().filter(|file| !frames.contains_key(file)) {
            let path = self.rules.relative(&file);
            let is_wanted = match Container::of(&path) {
                Some(Container::Archive) => true,
                Some(_) => (query.matches)(&path) || (query.names)(&path),
                None => is_data_name(&path) || query.brings_in(&path),
            };
            if !is_wanted {
                continue;
            }
            match Part::list(&file, &self.options.container_limits()) {
                Ok(Some(parts)) => self.add_parts(parts, query, &mut found),
                Ok(None) if (query.matches)(&path) => found.tables.push(Source::File(file)),
                Ok(None) => {}
                Err(error) => found.unopened.push((file, error.to_string())),
            }
        }
        Ok(found)
    }

    fn add_parts(&self, parts: Vec<Part>, query: &Query, found: &mut Found) {
        for part in parts {
            let path = self.rules.relative(&part.path);
            if query.exclude.matches(&path) {
                continue;
            }
            if !part.is_sheet() && Container::of(&path).is_some() {
                found.unopened.push((part.path, "it cannot be opened".into()));
            } else if (part.is_table() || (!part.is_sheet() && query.brings_in(&path)))
                && (query.matches)(&path)
            {
                found.tables.push(Source::Part(Box::new(part)));
            }
        }
    }

    fn files(&self, query: &Query) -> Result<BTreeSet<PathBuf>, String> {
        let folders = query.starts.iter().map(|start| absolute(&self.rules.folder, start));
        let folders: BTreeSet<PathBuf> = folders.chain(self.further.iter().cloned()).collect();
        // A folder that has several names is searched under one of them.
        let mut entered = Vec::from_iter(folders.iter().flat_map(|folder| folder.canonicalize()));
        let mut is_new = |link: &Path| {
            let Ok(real) = link.canonicalize() else { return false };
            let is_new =
                !entered.iter().any(|other| real.starts_with(other) || other.starts_with(&real));
            entered.extend(is_new.then_some(real));
            is_new
        };
        let (mut files, mut outputs) = (BTreeSet::new(), Outputs::default());
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            let mut lister = Lister::new(folder, usize::MAX, query.follows_links);
            while let Some((path, entry)) = lister.next() {
                self.options.cancel.check().map_err(|error| error.to_string())?;
                let is_folder = !matches!(entry, Entry::File) && path.is_dir();
                let is_skipped = is_skipped_name(&path, query.extras.hidden)
                    || query.exclude.excludes(&self.rules.relative(&path), is_folder);
                // A loop leads to nothing new, and a broken link says so when it is read.
                if let Entry::Unreadable(error) = entry
                    && error.loop_ancestor().is_none()
                    && (!path.is_symlink() || (is_folder && !is_skipped))
                {
                    return Err(format!("{} cannot be searched: {error}", shown(folder)));
                } else if is_skipped || (is_folder && path.is_symlink() && !is_new(&path)) {
                    lister.prune();
                } else if (path.is_file() || !path.exists())
                    && !is_lock_file(&path)
                    && !self.reports.has(&path)
                    && !is_saved_run(&path)
                    && (query.extras.outputs || !outputs.has(&path, folder))
                {
                    files.insert(path);
                }
            }
        }
        Ok(files)
    }
}

impl Query<'_> {
    fn brings_in(&self, path: &Path) -> bool {
        (self.names)(path)
            || self.extras.extension.as_ref().is_some_and(|own| *own == extension(path))
    }
}

/// The folders that between them hold the files of a check.
pub(super) fn starts_of(choice: &FileChoice) -> &[PathBuf] {
    static EVERYWHERE: LazyLock<PathBuf> = LazyLock::new(PathBuf::new);
    choice.files.as_ref().map_or(std::slice::from_ref(&EVERYWHERE), Globs::starts)
}

/// That of `a.txt.gz` is `txt`.
pub(super) fn extension(path: &Path) -> OsString {
    unpacked(path).extension().unwrap_or_default().to_ascii_lowercase()
}
