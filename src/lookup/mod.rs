//! Reads what rules need from other files: their keys, their headers and their hashes.

mod cache;
mod collector;
mod dataset;
mod index_sink;
mod key_scan;
mod key_texts;
pub(crate) mod lister;
mod outputs;
mod reports;
mod saved_run;
mod search;
mod siblings;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

pub(crate) use cache::Lookups;
use dataset::{Dataset, Members};
use key_scan::{KeyScans, Tables, keys_of};
pub(crate) use outputs::{Content, JOURNAL, StoredPath};
pub(crate) use reports::Reports;
pub(crate) use saved_run::is_saved_run;
pub(crate) use search::Search;

use crate::config::{Resolver, RulesFile};
use crate::engine::Program;
use crate::error::Error;
use crate::plan::{Check, DatasetKey, Plan};
use crate::result::Severity;
use crate::rules::across_files::{ACROSS_FILES, ACROSS_FILES_WARNING};
use crate::rules::descriptor::refusal;
use crate::source::Source;

impl Lookups<'_> {
    /// The plan for `source`, ready to run, or why that table cannot be checked.
    pub(crate) fn plan(
        &mut self,
        resolver: &mut Resolver,
        source: &Source,
    ) -> Result<Result<Arc<Program>, String>, Error> {
        let plan = resolver.plan(source.name())?;
        self.catch_up(resolver)?;
        let plan = match plan.and_then(|plan| self.prepare(&plan.plan).map(|()| plan)) {
            Ok(plan) => self.with_siblings(resolver, source, plan)?,
            unusable => unusable,
        };
        match plan {
            Ok(plan) => self.with_indexes(resolver, source, self.fit_to_frame(source, plan)),
            unusable => Ok(unusable),
        }
    }

    fn fit_to_frame(&self, source: &Source, mut program: Arc<Program>) -> Arc<Program> {
        if self.options.frame_of(source).is_some() {
            let plan = &mut Arc::make_mut(&mut program).plan;
            plan.options = self.frame_options(&plan.options);
            plan.has_nulls = true;
        }
        program
    }

    /// Fills in what a plan's descriptor needs from other files.
    fn prepare(&mut self, plan: &Plan) -> Result<(), String> {
        if let Some(why) = refusal(&plan.notes, &plan.severities) {
            return Err(why);
        }
        for (lookup, purpose) in &plan.lookups {
            self.fill(lookup).map_err(|why| format!("{purpose} cannot be checked: {why}"))?;
        }
        Ok(())
    }

    /// `program` with the indexes that its rules need, or why the table cannot be checked.
    fn with_indexes(
        &mut self,
        resolver: &mut Resolver,
        source: &Source,
        program: Arc<Program>,
    ) -> Result<Result<Arc<Program>, String>, Error> {
        let chosen = program.plan.severities.iter().find(|(id, _)| id == ACROSS_FILES.id);
        let severity = chosen.map_or(Some(Severity::Error), |&(_, severity)| severity);
        let (Some(severity), Some(_)) = (severity, keys_of(&program).next()) else {
            return Ok(Ok(program));
        };
        let (mut own, path) = (Program::clone(&program), resolver.absolute(source.name()));
        let rules = resolver.rules_over(source.name())?;
        let found = rules.as_ref().map(|rules| self.datasets.of(resolver, rules, source));
        let can_be_reread = source.part().is_some()
            || self.options.frame_of(source).is_some()
            || (matches!(source, Source::File(_)) && path.is_file());
        for check in &program.checks {
            let dataset = match (check.keys().next(), &found) {
                (Some(key), _) if key.parts.is_some() => Ok(Dataset::Parts(key.clone())),
                (Some(_), Some(found)) => found.clone(),
                _ => continue,
            };
            let mut errors = Vec::new();
            match dataset {
                Ok(dataset) => {
                    let scans = self.scans(resolver, dataset, rules.as_deref(), check)?;
                    for key in check.keys() {
                        let scan = &scans.0[key];
                        let index = scan.used_by(key, &path, can_be_reread);
                        errors.extend(scan.error_for(index.file));
                        own.plan.indexes.push(index);
                    }
                }
                Err(why) => errors.push(why),
            }
            let Some(error) = errors.first() else { continue };
            let message = format!("its keys cannot be compared with those of other files: {error}");
            match check.severity.unwrap_or(severity) {
                Severity::Error => return Ok(Err(message)),
                _ => own.plan.notes.push((&ACROSS_FILES_WARNING, message)),
            }
        }
        own.plan.indexes.sort_by_key(|shared| shared.key.id);
        Ok(Ok(Arc::new(own)))
    }

    /// Reads the dataset, unless that has been done. `check` is one that has a key of it.
    fn scans(
        &mut self,
        resolver: &mut Resolver,
        dataset: Dataset,
        rules: Option<&RulesFile>,
        check: &Check,
    ) -> Result<&KeyScans, Error> {
        if !self.scans.contains_key(&dataset) {
            let members = self.members(resolver, &dataset, rules, check);
            let scans = self.scan(resolver, members)?;
            self.scans.insert(dataset.clone(), scans);
        }
        Ok(&self.scans[&dataset])
    }

    fn members(
        &self,
        resolver: &Resolver,
        dataset: &Dataset,
        rules: Option<&RulesFile>,
        check: &Check,
    ) -> Members {
        match (dataset, rules) {
            (Dataset::Found { further, extras, .. }, Some(rules)) => {
                let further = &self.datasets.folders(*further, resolver);
                let search =
                    Search { rules, further, options: self.options, reports: self.reports };
                Members::search(&search, resolver, extras)
            }
            _ => Members::of_parts(check, self.options),
        }
    }

    /// The tables whose keys are compared with those of `source`, unless their dataset is in `seen`.
    pub(crate) fn compared_with(
        &mut self,
        resolver: &mut Resolver,
        source: &Source,
        program: &Program,
        seen: &mut HashSet<Dataset>,
    ) -> Result<Vec<Source>, Error> {
        let mut tables = Vec::new();
        for check in &program.checks {
            let Some(key) = check.keys().next() else { continue };
            let rules = resolver.rules_over(source.name())?;
            let dataset = match &rules {
                _ if key.parts.is_some() => Some(Dataset::Parts(key.clone())),
                Some(rules) => self.datasets.of(resolver, rules, source).ok(),
                None => None,
            };
            if let Some(dataset) = dataset.filter(|dataset| seen.insert(dataset.clone())) {
                tables.extend(self.members(resolver, &dataset, rules.as_deref(), check).tables);
            }
        }
        Ok(tables)
    }

    fn scan(&mut self, resolver: &mut Resolver, members: Members) -> Result<KeyScans, Error> {
        let Members { keys, tables, mut unread } = members;
        let mut members = Vec::new();
        for source in tables {
            self.options.cancel.check()?;
            let name = source.name();
            // Of what a plan looks up, only the header of an earlier part has a say in the keys.
            let program = resolver.plan(name)?.and_then(|program| {
                for (lookup, _) in program.plan.lookups.iter().filter(|(one, _)| one.wants_header())
                {
                    self.fill(lookup)?;
                }
                Ok(self.fit_to_frame(&source, program))
            });
            match program {
                Ok(program) => members.push((source, program)),
                Err(why) => unread.extend(unread_keys(resolver, name, &why)?),
            }
        }
        let tables = Tables { members, resolver, options: self.options, threads: self.threads };
        let scans = KeyScans::new(keys, &tables, unread);
        self.options.cancel.check()?;
        Ok(scans)
    }
}

/// The keys that the rules file gives a table which has no program.
fn unread_keys(
    resolver: &mut Resolver,
    table: &Path,
    why: &str,
) -> Result<Vec<(DatasetKey, String)>, Error> {
    let Some(rules) = resolver.rules_over(table)? else { return Ok(Vec::new()) };
    let why = format!("{}: {why}", resolver.shown(table));
    let keys = rules.choices_of(&rules.relative(table)).flat_map(|(_, check)| check.keys());
    Ok(keys.map(|key| (key.clone(), why.clone())).collect())
}
