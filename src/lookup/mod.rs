//! Reads what rules need from other files: their keys, their headers and their hashes.

mod collector;
mod search;
mod survey;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use collector::Extract;
pub(crate) use search::Search;
use survey::Survey;

use crate::config::{Resolver, RulesFile};
use crate::document::{Globs, shown};
use crate::engine::{DatasetKey, FileKeys, KeySet, Lookup, Plan, Settings, Wanted};
use crate::error::{Error, RulesError};
use crate::read::ReadOptions;
use crate::rules::descriptor::refusal;
use crate::source::{Digest, Source};

/// The files that a run has read for the sake of others.
pub(crate) struct Lookups<'a> {
    flags: &'a ReadOptions,
    settings: &'a Settings,
    known: HashMap<PathBuf, Vec<Extract>>,
    surveys: HashMap<DatasetKey, Survey>,
    /// The walked folders, if the rules come from `--config` and so may lie somewhere else.
    pub further: Vec<PathBuf>,
}

impl<'a> Lookups<'a> {
    pub(crate) fn new(flags: &'a ReadOptions, settings: &'a Settings) -> Lookups<'a> {
        Lookups {
            flags,
            settings,
            known: HashMap::new(),
            surveys: HashMap::new(),
            further: Vec::new(),
        }
    }

    /// The plan for `source`, ready to run, or why that table cannot be checked.
    pub(crate) fn plan(
        &mut self,
        resolver: &mut Resolver,
        source: &Source,
    ) -> Result<Result<Arc<Plan>, String>, Error> {
        let plan = match self.plan_alone(resolver, source.name())? {
            Ok(plan) => self.with_indexes(resolver, source, plan)?,
            unusable => unusable,
        };
        Ok(plan.and_then(|plan| refusal(&plan.notes, &plan.severities).map_or(Ok(plan), Err)))
    }

    /// The plan with its lookups filled in, but without the indexes of keys across files.
    fn plan_alone(
        &mut self,
        resolver: &mut Resolver,
        path: &Path,
    ) -> Result<Result<Arc<Plan>, String>, Error> {
        let plan = resolver.plan(path)?;
        self.catch_up(resolver)?;
        Ok(plan.and_then(|plan| {
            for (lookup, purpose) in &plan.lookups {
                self.fill(lookup).map_err(|why| format!("{purpose} cannot be checked: {why}"))?;
            }
            Ok(plan)
        }))
    }

    /// Fills in the lookups of the rules files that `resolver` has loaded since the last call.
    pub(crate) fn catch_up(&mut self, resolver: &mut Resolver) -> Result<(), RulesError> {
        resolver.take_newly_loaded().iter().try_for_each(|rules| self.serve(rules))
    }

    pub(crate) fn serve(&mut self, rules: &RulesFile) -> Result<(), RulesError> {
        for named in &rules.lookups {
            let outcome = match &named.globs {
                Some(globs) => named
                    .lookup
                    .outcome
                    .get_or_init(|| self.fill_from_matches(rules, globs, &named.lookup.wanted))
                    .clone(),
                None => self.fill(&named.lookup),
            };
            outcome.map_err(|why| rules.unusable(named, &why))?;
        }
        Ok(())
    }

    /// Gathers keys from all files that match. Each has its own header and is read its own way.
    fn fill_from_matches(
        &mut self,
        rules: &RulesFile,
        globs: &Globs,
        wanted: &[Wanted],
    ) -> Result<(), String> {
        let tables = Search { rules, further: &[], settings: self.settings }.of_globs(globs)?;
        if tables.is_empty() {
            return Err("no file matches".into());
        }
        let mut keys: Vec<Vec<FileKeys>> = wanted.iter().map(|_| Vec::new()).collect();
        let compares_text = self.settings.compares_text;
        for path in tables.iter().map(Source::name) {
            let lookup = Lookup { wanted: wanted.to_vec(), ..rules.lookup_of(path.into()) };
            self.extract(path, &self.flags.or(&lookup.options), &lookup, None)
                .map_err(|why| format!("{}: {why}", shown(rules.relative(path))))?
                .add_keys(&lookup, compares_text, &mut keys);
        }
        fill_key_slots(wanted, keys);
        Ok(())
    }

    fn fill(&mut self, lookup: &Lookup) -> Result<(), String> {
        lookup.outcome.get_or_init(|| self.fill_slots(lookup)).clone()
    }

    fn fill_slots(&mut self, lookup: &Lookup) -> Result<(), String> {
        let mut keys: Vec<Vec<FileKeys>> = lookup.wanted.iter().map(|_| Vec::new()).collect();
        let mut options = self.flags.or(&lookup.options);
        if lookup.wanted.iter().any(|wanted| matches!(wanted, Wanted::Header(_))) {
            options.header.get_or_insert(true);
        }
        let reads_cells = lookup.wanted.iter().any(|wanted| !matches!(wanted, Wanted::Digest(..)));
        let mut names = None;
        let tables = if reads_cells { &lookup.paths[..] } else { &[] };
        for path in tables {
            let compares_text = self.settings.compares_text;
            let extract = self.extract(path, &options, lookup, names.as_deref())?;
            extract.add_keys(lookup, compares_text, &mut keys);
            names.get_or_insert_with(|| extract.names().to_vec());
        }
        fill_key_slots(&lookup.wanted, keys);
        for wanted in &lookup.wanted {
            match wanted {
                Wanted::Header(slot) => _ = slot.set(names.clone().unwrap_or_default()),
                Wanted::Keys(..) => {}
                Wanted::Digest(algorithm, slot) => {
                    let digest = Digest::of(&lookup.paths, *algorithm, &self.settings.cancel);
                    _ = slot.set(digest.map_err(|error| format!("cannot be read: {error}"))?);
                }
            }
        }
        Ok(())
    }

    /// Reads the file once, and not at all if an earlier lookup took the same from it.
    fn extract(
        &mut self,
        path: &Path,
        options: &ReadOptions,
        lookup: &Lookup,
        inherited: Option<&[String]>,
    ) -> Result<&Extract, String> {
        let extracts = self.known.entry(path.into()).or_default();
        let known = extracts.iter().position(|extract| extract.serves(options, lookup));
        if known.is_none() {
            extracts.push(Extract::read(path, options, lookup, inherited, self.settings)?);
        }
        Ok(&extracts[known.unwrap_or(extracts.len() - 1)])
    }
}

/// `keys` has a list for each thing that is wanted.
fn fill_key_slots(wanted: &[Wanted], keys: Vec<Vec<FileKeys>>) {
    for (wanted, keys) in wanted.iter().zip(keys) {
        if let Wanted::Keys(_, slot) = wanted {
            _ = slot.set(KeySet::new(keys));
        }
    }
}
