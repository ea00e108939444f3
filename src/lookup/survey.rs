//! Reads all files of a dataset for their keys, before any of them is checked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::Lookups;
use super::dataset::{Dataset, Members};
use crate::config::{Resolver, RulesFile};
use crate::engine::{
    Check, DatasetKey, IndexUse, Plan, Settings, SharedIndex, Standing, read_into,
};
use crate::error::Error;
use crate::result::{FileResult, Severity};
use crate::rules::across_files::{ACROSS_FILES, ACROSS_FILES_WARNING};
use crate::source::Source;

/// The rules whose findings mean that some of a file's rows were not read.
const DAMAGE: [&str; 6] =
    ["not-csv", "unsaved-formula", "encoding", "bad-quote", "ragged-row", "skipped-data"];

/// A dataset's indexes, one for each key.
pub(super) struct Surveys(HashMap<DatasetKey, Survey>);

#[derive(Default)]
struct Survey {
    index: SharedIndex,
    /// Each file's number in the index, by its absolute path.
    numbers: HashMap<PathBuf, u32>,
    /// Why a file could not be read at all.
    fault: Option<String>,
}

/// A table of a dataset, with its plan.
type Member = (Source, Arc<Plan>);

fn keys_of(plan: &Plan) -> impl Iterator<Item = &DatasetKey> {
    plan.checks.iter().flat_map(|check| &check.dataset_keys)
}

impl Lookups<'_> {
    /// `plan` with the indexes that its rules need, or why the table cannot be checked.
    pub(super) fn with_indexes(
        &mut self,
        resolver: &mut Resolver,
        source: &Source,
        plan: Arc<Plan>,
    ) -> Result<Result<Arc<Plan>, String>, Error> {
        let chosen = plan.severities.iter().find(|(id, _)| id == ACROSS_FILES.id);
        let severity = chosen.map_or(Some(Severity::Error), |&(_, severity)| severity);
        let (Some(severity), Some(_)) = (severity, keys_of(&plan).next()) else {
            return Ok(Ok(plan));
        };
        let (mut own, path) = (Plan::clone(&plan), resolver.absolute(source.name()));
        let rules = resolver.rules_over(source.name())?;
        let found = rules.as_ref().map(|rules| self.dataset_of(resolver, rules, source));
        let can_be_reread = source.part().is_some()
            || self.settings.frame_of(source).is_some()
            || (matches!(source, Source::File(_)) && path.is_file());
        for check in &plan.checks {
            let dataset = match (check.dataset_keys.first(), &found) {
                (Some(key), _) if key.parts.is_some() => Ok(Dataset::Parts(key.clone())),
                (Some(_), Some(found)) => found.clone(),
                _ => continue,
            };
            let mut faults = Vec::new();
            match dataset {
                Ok(dataset) => {
                    let surveys = self.surveys(resolver, dataset, rules.as_deref(), check)?;
                    for key in &check.dataset_keys {
                        let survey = &surveys.0[key];
                        let index = survey.used_by(key, &path, can_be_reread);
                        faults.extend(survey.fault_for(index.file));
                        own.indexes.push(index);
                    }
                }
                Err(why) => faults.push(why),
            }
            let Some(fault) = faults.first() else { continue };
            let message = format!("its keys cannot be compared with those of other files: {fault}");
            match check.severity.unwrap_or(severity) {
                Severity::Error => return Ok(Err(message)),
                _ => own.notes.push((&ACROSS_FILES_WARNING, message)),
            }
        }
        own.indexes.sort_by_key(|shared| shared.key.id);
        Ok(Ok(Arc::new(own)))
    }

    /// Reads the dataset, unless that has been done. `check` is one that has a key of it.
    fn surveys(
        &mut self,
        resolver: &mut Resolver,
        dataset: Dataset,
        rules: Option<&RulesFile>,
        check: &Check,
    ) -> Result<&Surveys, Error> {
        if !self.surveys.contains_key(&dataset) {
            let members = match (&dataset, rules) {
                (Dataset::Found { further, extras, .. }, Some(rules)) => {
                    self.search(resolver, rules, *further, extras)
                }
                _ => self.parts(check),
            };
            let surveys = self.survey(resolver, members)?;
            self.surveys.insert(dataset.clone(), surveys);
        }
        Ok(&self.surveys[&dataset])
    }

    fn survey(&mut self, resolver: &mut Resolver, members: Members) -> Result<Surveys, Error> {
        let Members { keys, tables, mut unread } = members;
        let mut members = Vec::new();
        for source in tables {
            self.settings.cancel.check()?;
            let name = source.name();
            // Of what a plan looks up, only the header of an earlier part has a say in the keys.
            match resolver.plan(name)? {
                Ok(plan) => {
                    let mut needed =
                        plan.lookups.iter().filter(|(lookup, _)| lookup.wants_header());
                    match needed.try_for_each(|(lookup, _)| self.fill(lookup)) {
                        Ok(()) => {
                            let plan = self.fit_to_frame(&source, plan);
                            members.push((source, plan));
                        }
                        Err(why) => unread.extend(unread_keys(resolver, name, &why)?),
                    }
                }
                Err(why) => unread.extend(unread_keys(resolver, name, &why)?),
            }
        }
        let mut surveys = Surveys(keys.into_iter().map(|key| (key, Survey::default())).collect());
        surveys.read(resolver, &members, self.settings);
        // How the files type their keys is known only now.
        let mixed = surveys.0.values().filter(|survey| survey.index.write().settle_kinds());
        if mixed.count() > 0 {
            surveys.read(resolver, &members, self.settings);
        }
        for (key, why) in unread {
            if let Some(survey) = surveys.0.get_mut(&key) {
                survey.fault.get_or_insert(why);
            }
        }
        self.settings.cancel.check()?;
        Ok(surveys)
    }
}

/// The keys that the rules file gives a table which has no plan.
fn unread_keys(
    resolver: &mut Resolver,
    table: &Path,
    why: &str,
) -> Result<Vec<(DatasetKey, String)>, Error> {
    let Some(rules) = resolver.rules_over(table)? else { return Ok(Vec::new()) };
    let why = format!("{}: {why}", resolver.shown(table));
    let keys = rules.choices_of(&rules.relative(table)).flat_map(|(_, check)| &check.dataset_keys);
    Ok(keys.map(|key| (key.clone(), why.clone())).collect())
}

impl Survey {
    fn used_by(&self, key: &DatasetKey, path: &Path, can_be_reread: bool) -> IndexUse {
        let number = self.numbers.get(path).copied();
        IndexUse {
            key: key.clone(),
            index: self.index.clone(),
            file: number.unwrap_or(self.numbers.len() as u32),
            standing: if can_be_reread && number.is_some() {
                Standing::Surveyed
            } else {
                Standing::Stream
            },
        }
    }

    /// Why the index may lack keys that the file numbered `own` must be compared with.
    fn fault_for(&self, own: u32) -> Option<String> {
        self.fault.clone().or_else(|| self.index.read().gap_elsewhere(own))
    }
}

impl Surveys {
    fn read(&mut self, resolver: &Resolver, members: &[Member], settings: &Settings) {
        if self.read_together(resolver, members, settings) {
            return;
        }
        // One file at a time, so that an error always names the same file.
        self.empty();
        for (source, plan) in members.iter().take_while(|_| !settings.cancel.is_cancelled()) {
            let indexes = self.enrol(resolver, source, plan);
            if let Err(why) = fill(&indexes, source, plan, settings) {
                let why = format!("{}: {why}", resolver.shown(source.name()));
                for IndexUse { key, .. } in indexes {
                    self.0.entry(key).or_default().fault = Some(why.clone());
                }
            }
        }
    }

    /// Reads `members` in parallel. Returns whether that was possible, and all went well.
    fn read_together(
        &mut self,
        resolver: &Resolver,
        members: &[Member],
        settings: &Settings,
    ) -> bool {
        let Some(pool) = settings.pool.as_ref().filter(|_| settings.helpers > 0) else {
            return false;
        };
        self.empty();
        let indexes =
            Vec::from_iter(members.iter().map(|(source, plan)| self.enrol(resolver, source, plan)));
        let is_read = pool.install(|| {
            let files = members.par_iter().zip(indexes);
            files.all(|((source, plan), indexes)| fill(&indexes, source, plan, settings).is_ok())
        });
        let memory: usize = self.0.values().map(|survey| survey.index.read().memory()).sum();
        is_read && memory <= settings.max_memory
    }

    fn empty(&mut self) {
        for Survey { index, numbers, fault } in self.0.values_mut() {
            index.write().clear();
            numbers.clear();
            *fault = None;
        }
    }

    /// Gives a table its number in the index of each of its keys.
    fn enrol(&mut self, resolver: &Resolver, source: &Source, plan: &Plan) -> Vec<IndexUse> {
        let mut indexes = Vec::new();
        for key in keys_of(plan) {
            if let Some(Survey { index, numbers, fault: None }) = self.0.get_mut(key)
                && !numbers.contains_key(source.name())
            {
                let file = numbers.len() as u32;
                numbers.insert(source.name().into(), file);
                index.write().files.push(resolver.shown(source.name()));
                let (key, index) = (key.clone(), index.clone());
                indexes.push(IndexUse { key, index, file, standing: Standing::Surveying });
            }
        }
        indexes.sort_by_key(|shared| shared.key.id);
        indexes
    }
}

/// Adds a table's keys to `indexes`.
fn fill(
    indexes: &[IndexUse],
    source: &Source,
    plan: &Plan,
    settings: &Settings,
) -> Result<(), String> {
    if indexes.is_empty() {
        return Ok(());
    }
    let settings = Settings { max_findings: Settings::default().max_findings, ..settings.clone() };
    let survey = Plan { table_rules: plan.table_rules, ..plan.for_survey(indexes.to_vec()) };
    let result = read_into(source, &survey, &settings, &mut []);
    if let Some(why) = result.error() {
        return Err(why.into());
    }
    if let Some(why) = damage(&result) {
        indexes.iter().for_each(|shared| shared.index.write().add_gap(shared.file, &why));
    }
    Ok(())
}

fn damage(result: &FileResult) -> Option<String> {
    let rule = DAMAGE.into_iter().find(|&rule| result.by_rule.contains_key(rule))?;
    let finding = result.findings.iter().find(|finding| finding.rule() == rule);
    let line =
        finding.and_then(|finding| finding.place.line).map(|line| format!(" on line {line}"));
    Some(format!("has a fault{} that may hide keys [{rule}]", line.unwrap_or_default()))
}
