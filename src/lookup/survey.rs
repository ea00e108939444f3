//! Reads all files of a dataset for their keys, before any of them is checked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Lookups, Search};
use crate::config::Resolver;
use crate::engine::{DatasetKey, IndexUse, Plan, Settings, SharedIndex, Standing, read_into};
use crate::error::Error;
use crate::source::Source;

/// A run's index for one key.
#[derive(Default)]
pub(super) struct Survey {
    index: SharedIndex,
    /// Each file's number in the index, by its absolute path.
    numbers: HashMap<PathBuf, u32>,
    /// Why keys may be lacking.
    fault: Option<String>,
}

/// The keys that come from one resource or rules file, and the tables that have them.
struct Dataset {
    keys: Vec<DatasetKey>,
    tables: Result<Vec<Source>, String>,
}

fn keys_of(plan: &Plan) -> impl Iterator<Item = &DatasetKey> {
    plan.checks.iter().flat_map(|check| &check.dataset_keys)
}

fn keys_among<'a>(plan: &'a Plan, keys: &[DatasetKey]) -> impl Iterator<Item = &'a DatasetKey> {
    keys_of(plan).filter(|key| keys.contains(key))
}

impl Lookups<'_> {
    /// `plan` with the indexes that its rules need, or why the table cannot be checked.
    pub(super) fn with_indexes(
        &mut self,
        resolver: &mut Resolver,
        source: &Source,
        plan: Arc<Plan>,
    ) -> Result<Result<Arc<Plan>, String>, Error> {
        if keys_of(&plan).next().is_none() {
            return Ok(Ok(plan));
        }
        for key in keys_of(&plan) {
            if !self.surveys.contains_key(key) {
                let dataset = self.dataset(resolver, source.name(), &plan, key)?;
                self.survey_dataset(resolver, dataset)?;
            }
        }
        let path = resolver.absolute(source.name());
        let can_be_reread =
            source.part().is_some() || (matches!(source, Source::File(_)) && path.is_file());
        if can_be_reread {
            // Flags may have brought in a file that the search does not find.
            let indexes = self.enrol(resolver, source, keys_of(&plan));
            self.survey_table(resolver, source, &plan, indexes);
        }
        let mut indexes = Vec::new();
        for key in keys_of(&plan) {
            let Survey { index, numbers, fault } = self.surveys.entry(key.clone()).or_default();
            if let Some(fault) = fault {
                return Ok(Err(format!(
                    "its keys cannot be compared with those of other files: {fault}"
                )));
            }
            indexes.push(IndexUse {
                key: key.clone(),
                index: index.clone(),
                file: numbers.get(&path).copied().unwrap_or(numbers.len() as u32),
                standing: if can_be_reread { Standing::Surveyed } else { Standing::Stream },
            });
        }
        Ok(Ok(Arc::new(Plan { indexes, ..Plan::clone(&plan) })))
    }

    /// The dataset that has `key`. Its other keys come along, so that each file is read only once.
    fn dataset(
        &self,
        resolver: &mut Resolver,
        member: &Path,
        plan: &Plan,
        key: &DatasetKey,
    ) -> Result<Dataset, Error> {
        if let Some(parts) = &key.parts {
            let keys = keys_of(plan).filter(|other| other.parts == key.parts).cloned().collect();
            return Ok(Dataset {
                keys,
                tables: Ok(parts.iter().cloned().map(Source::File).collect()),
            });
        }
        let Some(rules) = resolver.rules_over(member)? else {
            return Ok(Dataset { keys: Vec::new(), tables: Ok(Vec::new()) });
        };
        let search = Search { rules: &rules, further: &self.further, settings: self.settings };
        let with_keys = || rules.choices().filter(|(_, check)| !check.dataset_keys.is_empty());
        let tables: Result<Vec<_>, _> =
            with_keys().map(|(choice, _)| search.of_check(choice)).collect();
        Ok(Dataset {
            keys: with_keys().flat_map(|(_, check)| check.dataset_keys.clone()).collect(),
            tables: tables.map(|tables| tables.concat()),
        })
    }

    fn survey_dataset(
        &mut self,
        resolver: &mut Resolver,
        Dataset { keys, tables }: Dataset,
    ) -> Result<(), Error> {
        let fault = tables.as_ref().err().cloned();
        let mut members = Vec::new();
        for source in tables.unwrap_or_default() {
            if let Ok(plan) = self.plan_alone(resolver, source.name())? {
                members.push((source, plan));
            }
            self.settings.cancel.check()?;
        }
        self.start_surveys(&keys, &fault);
        if !self.survey_together(resolver, &members, &keys) {
            // Start again, one file at a time, so that an error always names the same file.
            self.start_surveys(&keys, &fault);
            for (source, plan) in &members {
                self.settings.cancel.check()?;
                let indexes = self.enrol(resolver, source, keys_among(plan, &keys));
                self.survey_table(resolver, source, plan, indexes);
            }
        }
        for survey in keys.iter().map(|key| &self.surveys[key]) {
            survey.index.write().members = survey.numbers.len() as u32;
        }
        self.settings.cancel.check()
    }

    fn start_surveys(&mut self, keys: &[DatasetKey], fault: &Option<String>) {
        for key in keys {
            self.surveys.insert(key.clone(), Survey { fault: fault.clone(), ..Survey::default() });
        }
    }

    /// Reads `members` in parallel. Returns whether that was possible, and all went well.
    fn survey_together(
        &mut self,
        resolver: &Resolver,
        members: &[(Source, Arc<Plan>)],
        keys: &[DatasetKey],
    ) -> bool {
        let settings = self.settings;
        let Some(pool) = settings.pool.as_ref().filter(|_| settings.helpers > 0) else {
            return false;
        };
        let enrol = |(source, plan): &(Source, Arc<Plan>)| {
            self.enrol(resolver, source, keys_among(plan, keys))
        };
        let indexes: Vec<_> = members.iter().map(enrol).collect();
        let is_read = pool.install(|| {
            let files = members.par_iter().zip(indexes);
            files.all(|((source, plan), indexes)| fill(indexes, source, plan, settings).is_ok())
        });
        let memory: usize = keys.iter().map(|key| self.surveys[key].index.read().memory()).sum();
        is_read && memory <= settings.max_memory
    }

    /// Gives a table its number in those of the indexes of `keys` that do not have it yet.
    fn enrol<'k>(
        &mut self,
        resolver: &Resolver,
        source: &Source,
        keys: impl Iterator<Item = &'k DatasetKey>,
    ) -> Vec<IndexUse> {
        let (path, mut indexes) = (resolver.absolute(source.name()), Vec::new());
        for key in keys {
            let Survey { index, numbers, fault } = self.surveys.entry(key.clone()).or_default();
            if fault.is_none() && !numbers.contains_key(&path) {
                let file = numbers.len() as u32;
                numbers.insert(path.clone(), file);
                index.write().files.push(resolver.shown(&path));
                indexes.push(IndexUse {
                    key: key.clone(),
                    index: index.clone(),
                    file,
                    standing: Standing::Surveying,
                });
            }
        }
        indexes
    }

    /// If the table cannot be read, each of its `indexes` is marked as incomplete.
    fn survey_table(
        &mut self,
        resolver: &Resolver,
        source: &Source,
        plan: &Plan,
        indexes: Vec<IndexUse>,
    ) {
        if let Err(why) = fill(indexes.clone(), source, plan, self.settings) {
            let shown = resolver.shown(&resolver.absolute(source.name()));
            for IndexUse { key, .. } in indexes {
                self.surveys.entry(key).or_default().fault = Some(format!("{shown}: {why}"));
            }
        }
    }
}

/// Adds a table's keys to `indexes`.
fn fill(
    indexes: Vec<IndexUse>,
    source: &Source,
    plan: &Plan,
    settings: &Settings,
) -> Result<(), String> {
    if indexes.is_empty() {
        return Ok(());
    }
    let settings = Settings { max_findings: 1, ..settings.clone() };
    let result = read_into(source, &plan.for_survey(indexes), &settings, &mut []);
    result.error().map_or(Ok(()), |why| Err(why.into()))
}
