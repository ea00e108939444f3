//! Finds the previous versions that a table's checks ask for. No table is read here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Selection;
use crate::config::{FileChoice, Resolver, RulesFile};
use crate::engine::{Options, Program};
use crate::error::Error;
use crate::lookup::Search;
use crate::paths::{as_part, file_on_disk, folder_and_name};
use crate::plan::Check;
use crate::source::Source;
use crate::versions::{
    Bases, Before, Gone, Mirror, Past, Predecessors, Previous, Repositories, predecessors,
};

const UNNAMED: &str = "the table has no name; give it that of its file, as with --stdin-name";

const NOT_IN_SERIES: &str = "a series leaves out hidden and excluded files, linked folders and unusual extensions; name its folder and its extension in the check's `files`";

pub(crate) struct VersionFinder<'a> {
    selection: &'a Selection,
    options: &'a Options,
    store: Store<'a>,
    /// The file that was last asked about. Its sheets or members share one old file.
    last: Option<(PathBuf, Result<Past, String>)>,
    /// By the address of a check's choice of files, and the folders that were searched besides.
    series: HashMap<(*const FileChoice, Vec<PathBuf>), Result<Series, String>>,
    /// The folders among the PATHs, absolute, if the rules were named and so govern them all.
    pub(super) further: Vec<PathBuf>,
}

enum Store<'a> {
    Git(Repositories<'a>),
    Folder(Mirror),
}

struct Series {
    tables: Vec<Source>,
    /// For each table, its path as the rules file sees it.
    paths: Vec<PathBuf>,
    places: HashMap<PathBuf, usize>,
    predecessors: Predecessors,
}

impl<'a> VersionFinder<'a> {
    pub(crate) fn new(
        paths: &[PathBuf],
        selection: &'a Selection,
        options: &'a Options,
    ) -> Result<VersionFinder<'a>, Error> {
        let store = match (&selection.previous, selection.since.as_deref()) {
            (Some(_), Some(_)) => {
                return Err(Error::Usage("give either --since or --previous, not both".into()));
            }
            (Some(folder), None) => Store::Folder(Mirror::new(folder, paths)),
            (None, since) => {
                let pinned = selection.bases.as_ref();
                Store::Git(Repositories::new(since, pinned, &selection.untracked, &options.cancel))
            }
        };
        let (series, further) = Default::default();
        Ok(VersionFinder { selection, options, store, last: None, series, further })
    }

    /// `None` if nothing asks for a previous version. `is_unnamed` is as in a `Task`.
    pub(crate) fn find(
        &mut self,
        (source, is_unnamed): (&Source, bool),
        program: &Program,
        resolver: &mut Resolver,
    ) -> Result<Option<Box<Previous>>, Error> {
        let mut comparisons = program.checks.iter().filter_map(|check| check.comparison.as_ref());
        if comparisons.clone().next().is_none() && !self.selection.compares_all {
            return Ok(None);
        }
        let (name, rules) = (source.name(), resolver.rules_over(source.name())?);
        let (file, part) = as_part(name).map_or((name, None), |(file, part)| (file, Some(part)));
        let past = if is_unnamed {
            Some(Err(UNNAMED.into()))
        } else if self.selection.compares_all || comparisons.any(|own| !own.is_series) {
            Some(self.past_of(file, rules.as_deref()))
        } else {
            None
        };
        let mut series = Vec::new();
        if let Some(rules) = rules.as_deref().filter(|_| !is_unnamed) {
            let whole = resolver.absolute(name);
            let places = (0..program.checks.len()).filter(|&at| is_series(&program.checks[at]));
            let mut choices = Vec::from_iter(rules.choices_of(&rules.relative(&whole)));
            choices.retain(|(_, check)| is_series(check));
            // The order of a program's checks.
            choices.sort_by_key(|(_, check)| check.is_warning());
            for (at, (choice, _)) in places.zip(choices) {
                series.push((at, self.before(source, rules, choice, resolver)?));
            }
        }
        let is_handed_over = matches!(source, Source::Stdin(_));
        Ok(Some(Box::new(Previous {
            file: file.into(),
            part: part.map(Into::into),
            is_on_disk: !is_handed_over,
            past,
            is_in_git: matches!(self.store, Store::Git(_)),
            since: self.selection.since.clone(),
            series,
            program: if is_handed_over { resolver.plan(name)?.ok() } else { None },
        })))
    }

    pub(super) fn past_of(
        &mut self,
        file: &Path,
        rules: Option<&RulesFile>,
    ) -> Result<Past, String> {
        if let Some((_, past)) = self.last.as_ref().filter(|(last, _)| last == file) {
            return past.clone();
        }
        let past = match &mut self.store {
            Store::Git(repositories) => repositories.past_of(file),
            Store::Folder(mirror) => mirror.past_of(file, rules),
        };
        self.last = Some((file.into(), past.clone()));
        past
    }

    pub(super) fn gone_from(
        &mut self,
        path: &Path,
        rules: Option<&RulesFile>,
    ) -> Result<Vec<Gone>, String> {
        match &mut self.store {
            Store::Git(repositories) => repositories.gone_from(path),
            Store::Folder(mirror) => mirror.gone_from(path, rules),
        }
    }

    pub(super) fn into_bases(self) -> Bases {
        match self.store {
            Store::Git(repositories) => repositories.bases,
            Store::Folder(_) => Bases::new(),
        }
    }

    /// Whether `folder` is the one that `--previous` names.
    pub(super) fn holds_old_files(&self, folder: &Path) -> bool {
        matches!(&self.store, Store::Folder(mirror) if mirror.is_at(folder))
    }

    /// The table before `source` in the series of one check, and its name.
    fn before(
        &mut self,
        source: &Source,
        rules: &RulesFile,
        choice: &FileChoice,
        resolver: &mut Resolver,
    ) -> Result<Before, Error> {
        let (path, mut further) = (&resolver.absolute(source.name()), self.further.clone());
        if !further.iter().chain([&rules.folder]).any(|folder| path.starts_with(folder)) {
            further.push(folder_and_name(file_on_disk(path)).0.into());
        }
        let key = (std::ptr::from_ref(choice), further);
        if !self.series.contains_key(&key) {
            let series = self.search(rules, choice, &key.1, resolver)?;
            self.series.insert(key.clone(), series);
        }
        let series = match &self.series[&key] {
            Ok(series) => series,
            Err(why) => return Ok(Err(why.clone())),
        };
        let is_newcomer = matches!(source, Source::Stdin(_)) || self.selection.is_untracked(path);
        let path = rules.relative(path);
        let before = match series.places.get(&path) {
            Some(&at) => series.predecessors[at].clone(),
            None if !is_newcomer => Err(NOT_IN_SERIES.into()),
            None => predecessors(&[&series.paths[..], &[path]].concat()).pop().unwrap_or(Ok(None)),
        };
        let named = |table: &Source| (table.clone(), resolver.shown(table.name()));
        Ok(before.map(|at| at.map(|at| named(&series.tables[at]))))
    }

    fn search(
        &self,
        rules: &RulesFile,
        choice: &FileChoice,
        further: &[PathBuf],
        resolver: &mut Resolver,
    ) -> Result<Result<Series, String>, Error> {
        let search =
            Search { rules, further, options: self.options, reports: &self.selection.reports };
        let found = match search.of_check(choice) {
            Ok(found) => found,
            Err(why) => return Ok(Err(why)),
        };
        let old = self.selection.previous.as_ref().map(|folder| resolver.absolute(folder));
        let old = old.filter(|old| !rules.folder.starts_with(old));
        let mut tables = Vec::new();
        for table in found {
            let governing = resolver.rules_over(table.name())?;
            if governing.is_some_and(|other| other.folder == rules.folder)
                && !self.selection.is_untracked(table.name())
                && old.as_ref().is_none_or(|old| !table.name().starts_with(old))
            {
                tables.push(table);
            }
        }
        let paths = Vec::from_iter(tables.iter().map(|table| rules.relative(table.name())));
        let places = paths.iter().cloned().zip(0..).collect();
        Ok(Ok(Series { predecessors: predecessors(&paths), tables, paths, places }))
    }
}

fn is_series(check: &Check) -> bool {
    check.comparison.as_ref().is_some_and(|comparison| comparison.is_series)
}
