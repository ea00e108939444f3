//! From a path to its plan. Each rules file and descriptor is compiled once, and no data is read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::entry::Entry;
use super::folders::{Folder, Folders};
use super::{NamedRules, RuleOrigins, RulesFile, join};
use crate::document::Mistake;
use crate::engine::Program;
use crate::error::Error;
use crate::paths::{absolute, folder_and_name, shown, shown_from, split_part};
use crate::schema::{Package, Schema};
use crate::words::counted;

/// A rules file, and what this run has made of it.
struct LoadedRules {
    file: Arc<RulesFile>,
    /// For each check that has matched a file, those of its globs that have.
    matched: Vec<Option<HashSet<usize>>>,
    /// By the checks that they are made of, and whether the rules account for the file without any.
    plans: HashMap<(Vec<usize>, bool), Arc<Program>>,
}

pub(crate) struct Resolver<'a> {
    origins: &'a RuleOrigins,
    folders: Folders,
    /// In the order of loading. Named rules are the only ones.
    loaded: Vec<LoadedRules>,
    loaded_by_path: HashMap<PathBuf, usize>,
    newly_loaded: Vec<Arc<RulesFile>>,
    packages: HashMap<PathBuf, Rc<Package>>,
    named_packages: Vec<Rc<Package>>,
    schema: Option<Schema>,
    /// For a file that no rules file and no package governs.
    default_plan: Arc<Program>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(origins: &'a RuleOrigins) -> Result<Resolver<'a>, Error> {
        origins.flags.check().map_err(Error::Usage)?;
        let schema = match &origins.schema {
            Some(path) => Some(Schema::load(path, shown(path), None).map_err(Error::Rules)?),
            None => None,
        };
        let default_plan = match &schema {
            Some(schema) => join::program(origins, None, &[], Some(schema)),
            None => join::without_rules(origins),
        };
        let mut resolver = Resolver {
            origins,
            folders: Folders::new(origins),
            loaded: Vec::new(),
            loaded_by_path: HashMap::new(),
            newly_loaded: Vec::new(),
            packages: HashMap::new(),
            named_packages: Vec::new(),
            schema,
            default_plan: Arc::new(default_plan),
        };
        match &origins.rules {
            Some(NamedRules::File(path)) => {
                let path = resolver.absolute(path);
                resolver.load_rules(&path, &path)?;
            }
            Some(NamedRules::Moved { file, place }) => {
                resolver.load_rules(file, &resolver.absolute(place))?
            }
            Some(NamedRules::Compiled(file)) => resolver.add_rules(Arc::clone(file)),
            None => {}
        }
        Ok(resolver)
    }

    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        absolute(&self.folders.cwd, path)
    }

    fn load_rules(&mut self, path: &Path, place: &Path) -> Result<(), Error> {
        let file = match &self.origins.trial {
            Some(trial) if place.parent() == Some(&trial.rules.folder) => Arc::clone(&trial.rules),
            _ => Arc::new(RulesFile::load(path, place, &self.shown(place))?),
        };
        self.loaded_by_path.insert(place.into(), self.loaded.len());
        self.add_rules(file);
        Ok(())
    }

    fn add_rules(&mut self, file: Arc<RulesFile>) {
        self.newly_loaded.push(Arc::clone(&file));
        let matched = vec![None; file.entries.len()];
        self.loaded.push(LoadedRules { file, matched, plans: HashMap::new() });
    }

    /// The rules files whose lookups have not been handed out yet.
    pub(crate) fn take_newly_loaded(&mut self) -> Vec<Arc<RulesFile>> {
        std::mem::take(&mut self.newly_loaded)
    }

    /// The schemas and descriptors that have been read.
    pub(crate) fn schema_files(&self) -> impl Iterator<Item = &PathBuf> {
        let entries = self.loaded.iter().flat_map(|rules| &rules.file.entries);
        let schemas = entries.filter_map(|entry| entry.schema.as_ref()).chain(&self.schema);
        let parts = self.packages.values().flat_map(|package| &package.part_files);
        schemas.filter_map(|schema| schema.file.as_ref()).chain(self.packages.keys()).chain(parts)
    }

    /// The place in `loaded` of the rules for `folder`.
    fn rules_of(&mut self, folder: &Path) -> Result<Option<usize>, Error> {
        if self.origins.rules.is_some() {
            return Ok(Some(0));
        }
        let Some(path) = self.folders.get(folder).rules_file.clone() else { return Ok(None) };
        if !self.loaded_by_path.contains_key(&path) {
            self.load_rules(&path, &path)?;
        }
        Ok(Some(self.loaded_by_path[&path]))
    }

    /// The rules file that governs what is in `folder`.
    pub(crate) fn rules_in(&mut self, folder: &Path) -> Result<Option<Arc<RulesFile>>, Error> {
        Ok(self.rules_of(folder)?.map(|at| Arc::clone(&self.loaded[at].file)))
    }

    /// The rules file that governs the table at `path`.
    pub(crate) fn rules_over(&mut self, path: &Path) -> Result<Option<Arc<RulesFile>>, Error> {
        self.rules_in(folder_of(path))
    }

    pub(crate) fn shown(&self, absolute: &Path) -> String {
        shown_from(&self.folders.cwd, absolute)
    }

    /// The rules file for `path`, and the path as its globs see it.
    fn rules_for(&mut self, path: &Path) -> Result<Option<(&RulesFile, PathBuf)>, Error> {
        let Some(at) = self.rules_of(folder_of(path))? else { return Ok(None) };
        let file = &self.loaded[at].file;
        Ok(Some((file, file.relative(&self.absolute(path)))))
    }

    pub(crate) fn finds_descriptors(&self) -> bool {
        self.folders.finds_descriptors
    }

    fn load_package(&mut self, descriptor: &Path) -> Rc<Package> {
        let load =
            || Rc::new(Package::load(descriptor, &shown_from(&self.folders.cwd, descriptor)));
        Rc::clone(self.packages.entry(descriptor.into()).or_insert_with(load))
    }

    /// A descriptor given as a PATH. It governs its resources whatever the flags say.
    pub(crate) fn name_package(&mut self, descriptor: &Path) -> Rc<Package> {
        let package = self.load_package(&self.absolute(descriptor));
        self.named_packages.push(Rc::clone(&package));
        package
    }

    /// Reads the rules for a folder that the walk enters, and returns its own descriptor and package.
    pub(crate) fn enter(&mut self, folder: &Path) -> Result<Option<(PathBuf, Rc<Package>)>, Error> {
        self.rules_of(folder)?;
        let Folder { path, descriptors, .. } = self.folders.get(folder);
        let own =
            descriptors.last().filter(|descriptor| descriptor.parent() == Some(path)).cloned();
        Ok(own.map(|descriptor| {
            (folder.join(folder_and_name(&descriptor).1), self.load_package(&descriptor))
        }))
    }

    pub(crate) fn excludes(&mut self, path: &Path, is_folder: bool) -> Result<bool, Error> {
        if self.rules_of(folder_of(path))?.is_none_or(|at| self.loaded[at].file.exclude.is_empty())
        {
            return Ok(false);
        }
        let Some((rules, path)) = self.rules_for(path)? else { return Ok(false) };
        Ok(rules.exclude.excludes(&path, is_folder))
    }

    /// Whether a check or a package names this file, though its extension is not one that is walked.
    pub(crate) fn names(&mut self, path: &Path) -> Result<bool, Error> {
        let packages = self.packages_over(folder_of(path));
        if packages.iter().any(|package| package.has_inner_table(&self.absolute(path))) {
            return Ok(true);
        }
        let Some((rules, path)) = self.rules_for(path)? else { return Ok(false) };
        Ok(rules.names(&path))
    }

    /// The sheets of the workbook at `path` that checks or packages choose, each with whether it must be there.
    pub(crate) fn sheets_of(&mut self, path: &Path) -> Result<Vec<(String, bool)>, Error> {
        let (whole, packages) = (self.absolute(path), self.packages_over(folder_of(path)));
        let of_packages = packages.iter().flat_map(|package| package.inner_tables_of(&whole));
        let mut sheets = Vec::from_iter(of_packages.map(|sheet| (sheet.into(), true)));
        if let Some((rules, path)) = self.rules_for(path)? {
            sheets
                .extend(rules.sheets_of(&path).map(|(sheet, is_needed)| (sheet.into(), is_needed)));
        }
        Ok(sheets)
    }

    /// The packages that may list a file of `folder`: the named ones, and then the nearest first.
    fn packages_over(&mut self, folder: &Path) -> Vec<Rc<Package>> {
        let mut packages = self.named_packages.clone();
        let descriptors = self.folders.get(folder).descriptors.clone();
        packages.extend(descriptors.iter().rev().map(|descriptor| self.load_package(descriptor)));
        packages
    }

    /// The plan for `path`, or why its descriptor does not let it be checked.
    pub(crate) fn plan(&mut self, path: &Path) -> Result<Result<Arc<Program>, String>, Error> {
        let folder = folder_of(path);
        let rules = self.rules_of(folder)?;
        let packages = self.packages_over(folder);
        if rules.is_none() && packages.is_empty() {
            return Ok(Ok(Arc::clone(&self.default_plan)));
        }
        let whole = self.absolute(path);
        let resource = packages
            .iter()
            .find_map(|package| {
                package.governs(&whole).or_else(|| package.governs(split_part(&whole)?.0))
            })
            .transpose();
        let origins = self.origins;
        let Some(LoadedRules { file, matched, plans }) = rules.map(|at| &mut self.loaded[at])
        else {
            return Ok(resource.map(|resource| match resource {
                Some(schema) => Arc::new(join::program(origins, None, &[], Some(schema))),
                None => Arc::clone(&self.default_plan),
            }));
        };
        let relative = file.relative(&whole);
        let matching = file.matching(&relative);
        for &at in &matching {
            let globs = matched[at].get_or_insert_default();
            let choice = &file.entries[at].choice;
            if !choice.literals.is_empty()
                && let Some(files) = &choice.files
            {
                globs.extend(files.matching(&relative));
            }
        }
        let is_excused = matching.is_empty() && file.accounts_for(&relative);
        let join = |matching: &[usize], schema: Option<&Schema>| {
            let entries: Vec<&Entry> = matching.iter().map(|&at| &file.entries[at]).collect();
            let mut plan = join::program(origins, Some(file), &entries, schema);
            plan.plan.is_unmatched &= !is_excused;
            Arc::new(plan)
        };
        Ok(resource.map(|resource| match resource {
            // A resource is one file, so no other shares its plan.
            Some(schema) => join(&matching, Some(schema)),
            None => Arc::clone(
                plans
                    .entry((matching, is_excused))
                    .or_insert_with_key(|(matching, _)| join(matching, self.schema.as_ref())),
            ),
        }))
    }

    /// The checks of the rules files whose whole folder lies in one of `walked`.
    fn walked_checks(
        &self,
        walked: &[PathBuf],
    ) -> impl Iterator<Item = (&RulesFile, &Entry, Option<&HashSet<usize>>)> {
        let loaded = self
            .loaded
            .iter()
            .filter(|rules| walked.iter().any(|root| rules.file.folder.starts_with(root)));
        loaded.flat_map(|LoadedRules { file, matched, .. }| {
            file.entries
                .iter()
                .zip(matched)
                .map(move |(entry, globs)| (&**file, entry, globs.as_ref()))
        })
    }

    /// The checks that matched no file.
    pub(crate) fn unmatched_checks(&self, walked: &[PathBuf]) -> Vec<String> {
        let mut unmatched = Vec::new();
        for (file, entry, matched) in self.walked_checks(walked) {
            if let (None, Some((span, globs))) = (matched, &entry.choice.must_match) {
                let mistake = Mistake::new(span.clone(), format!("no file matches {globs}"))
                    .help("mend the glob, or add `optional = true` to the check");
                unmatched.push(file.brief(mistake));
            }
        }
        unmatched
    }

    /// The names in `files` that no file has, in checks that matched others.
    pub(crate) fn absent_files(&self, walked: &[PathBuf]) -> Vec<String> {
        let mut absent = Vec::new();
        for (file, entry, matched) in self.walked_checks(walked) {
            let Some(matched) = matched else { continue };
            let mut names = entry.choice.literals.iter().filter(|(at, ..)| !matched.contains(at));
            let Some((_, span, name)) = names.next() else { continue };
            let more = match names.count() {
                0 => String::new(),
                count => format!(", nor {}", counted(count, "other")),
            };
            let mistake = Mistake::new(
                span.clone(),
                format!("`files` names {name}, which was not found{more}"),
            )
            .help("mend the name, or add `optional = true` to the check");
            absent.push(file.brief(mistake));
        }
        absent
    }
}

/// The folder on disk, which for a part is that of its workbook or archive.
fn folder_of(path: &Path) -> &Path {
    let folder = folder_and_name(path).0;
    match split_part(folder) {
        Some((file, _)) if file.is_file() => folder_and_name(file).0,
        _ => folder,
    }
}
