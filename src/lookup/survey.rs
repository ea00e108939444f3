//! Reads all files of a dataset for their keys, before any of them is checked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::Lookups;
use super::dataset::{Dataset, Members};
use super::index_sink::IndexSink;
use crate::config::{Resolver, RulesFile};
use crate::engine::{CheckRules, Options, Program, Threads, read_into};
use crate::error::Error;
use crate::keys::SharedIndex;
use crate::plan::{Check, DatasetKey, IndexUse, Plan};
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

/// A table of a dataset, with its program.
type Member = (Source, Arc<Program>);

fn keys_of(program: &Program) -> impl Iterator<Item = &DatasetKey> {
    program.checks.iter().flat_map(|check| check.keys())
}

impl Lookups<'_> {
    /// `program` with the indexes that its rules need, or why the table cannot be checked.
    pub(super) fn with_indexes(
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
        let found = rules.as_ref().map(|rules| self.dataset_of(resolver, rules, source));
        let can_be_reread = source.part().is_some()
            || self.options.frame_of(source).is_some()
            || (matches!(source, Source::File(_)) && path.is_file());
        for check in &program.checks {
            let dataset = match (check.keys().next(), &found) {
                (Some(key), _) if key.parts.is_some() => Ok(Dataset::Parts(key.clone())),
                (Some(_), Some(found)) => found.clone(),
                _ => continue,
            };
            let mut faults = Vec::new();
            match dataset {
                Ok(dataset) => {
                    let surveys = self.surveys(resolver, dataset, rules.as_deref(), check)?;
                    for key in check.keys() {
                        let survey = &surveys.0[key];
                        let index = survey.used_by(key, &path, can_be_reread);
                        faults.extend(survey.fault_for(index.file));
                        own.plan.indexes.push(index);
                    }
                }
                Err(why) => faults.push(why),
            }
            let Some(fault) = faults.first() else { continue };
            let message = format!("its keys cannot be compared with those of other files: {fault}");
            match check.severity.unwrap_or(severity) {
                Severity::Error => return Ok(Err(message)),
                _ => own.plan.notes.push((&ACROSS_FILES_WARNING, message)),
            }
        }
        own.plan.indexes.sort_by_key(|shared| shared.key.id);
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
            self.options.cancel.check()?;
            let name = source.name();
            // Of what a plan looks up, only the header of an earlier part has a say in the keys.
            match resolver.plan(name)? {
                Ok(program) => {
                    let mut needed =
                        program.plan.lookups.iter().filter(|(lookup, _)| lookup.wants_header());
                    match needed.try_for_each(|(lookup, _)| self.fill(lookup)) {
                        Ok(()) => {
                            let program = self.fit_to_frame(&source, program);
                            members.push((source, program));
                        }
                        Err(why) => unread.extend(unread_keys(resolver, name, &why)?),
                    }
                }
                Err(why) => unread.extend(unread_keys(resolver, name, &why)?),
            }
        }
        let mut surveys = Surveys(keys.into_iter().map(|key| (key, Survey::default())).collect());
        surveys.read(resolver, &members, self.options, self.threads);
        // How the files type their keys is known only now.
        let mixed = surveys.0.values().filter(|survey| survey.index.write().settle_kinds());
        if mixed.count() > 0 {
            surveys.read(resolver, &members, self.options, self.threads);
        }
        for (key, why) in unread {
            if let Some(survey) = surveys.0.get_mut(&key) {
                survey.fault.get_or_insert(why);
            }
        }
        self.options.cancel.check()?;
        Ok(surveys)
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

impl Survey {
    fn used_by(&self, key: &DatasetKey, path: &Path, can_be_reread: bool) -> IndexUse {
        let number = self.numbers.get(path).copied();
        IndexUse {
            key: key.clone(),
            index: self.index.clone(),
            file: number.unwrap_or(self.numbers.len() as u32),
            is_indexed: can_be_reread && number.is_some(),
        }
    }

    /// Why the index may lack keys that the file numbered `own` must be compared with.
    fn fault_for(&self, own: u32) -> Option<String> {
        self.fault.clone().or_else(|| self.index.read().gap_elsewhere(own))
    }
}

impl Surveys {
    fn read(
        &mut self,
        resolver: &Resolver,
        members: &[Member],
        options: &Options,
        threads: Threads,
    ) {
        if self.read_together(resolver, members, options, threads) {
            return;
        }
        // One file at a time, so that an error always names the same file.
        self.empty();
        for (source, program) in members.iter().take_while(|_| !options.cancel.is_cancelled()) {
            let indexes = self.enrol(resolver, source, program);
            if let Err(why) = fill(&indexes, source, program, options, threads) {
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
        options: &Options,
        threads: Threads,
    ) -> bool {
        let Some(pool) = threads.pool.filter(|_| threads.helpers > 0) else {
            return false;
        };
        self.empty();
        let indexes = Vec::from_iter(
            members.iter().map(|(source, program)| self.enrol(resolver, source, program)),
        );
        let is_read = pool.install(|| {
            let files = members.par_iter().zip(indexes);
            files.all(|((source, program), indexes)| {
                fill(&indexes, source, program, options, threads).is_ok()
            })
        });
        let memory: usize = self.0.values().map(|survey| survey.index.read().memory()).sum();
        is_read && memory <= options.max_memory
    }

    fn empty(&mut self) {
        for Survey { index, numbers, fault } in self.0.values_mut() {
            index.write().clear();
            numbers.clear();
            *fault = None;
        }
    }

    /// Gives a table its number in the index of each of its keys.
    fn enrol(&mut self, resolver: &Resolver, source: &Source, program: &Program) -> Vec<IndexUse> {
        let mut indexes = Vec::new();
        for key in keys_of(program) {
            if let Some(Survey { index, numbers, fault: None }) = self.0.get_mut(key)
                && !numbers.contains_key(source.name())
            {
                let file = numbers.len() as u32;
                numbers.insert(source.name().into(), file);
                index.write().files.push(resolver.shown(source.name()));
                let (key, index) = (key.clone(), index.clone());
                indexes.push(IndexUse { key, index, file, is_indexed: true });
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
    program: &Program,
    options: &Options,
    threads: Threads,
) -> Result<(), String> {
    if indexes.is_empty() {
        return Ok(());
    }
    let options = &Options { max_findings: Options::default().max_findings, ..options.clone() };
    // Only the rules that every table is held to run, as they tell whether all rows were read.
    let without_rules = |all: &Arc<CheckRules>| {
        Arc::new(CheckRules {
            check: Arc::clone(&all.check),
            filter: all.filter.clone(),
            rules: Vec::new(),
        })
    };
    let program = Program {
        plan: Plan { reads_only_keys: true, has_allowances: false, ..program.plan.clone() },
        checks: program.checks.iter().map(without_rules).collect(),
        sinks: Vec::new(),
        ..*program
    };
    let result = read_into(source, &program, &mut IndexSink(indexes), options, threads);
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
