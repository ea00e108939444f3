//! Reads all files of a dataset for their keys, before any of them is checked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::index_sink::IndexSink;
use crate::config::Resolver;
use crate::engine::{CheckRules, Options, Program, Threads, read_into};
use crate::keys::SharedIndex;
use crate::plan::{DatasetKey, IndexUse, Plan};
use crate::result::FileResult;
use crate::source::Source;

/// The rules whose violations mean that some of a file's rows were not read.
const INCOMPLETE: [&str; 7] = [
    "not-csv",
    "bad-json",
    "unsaved-formula",
    "encoding",
    "bad-quote",
    "ragged-row",
    "skipped-data",
];

/// A dataset's indexes, one for each key.
pub(super) struct KeyScans(pub HashMap<DatasetKey, KeyScan>);

#[derive(Default)]
pub(super) struct KeyScan {
    index: SharedIndex,
    /// Each file's number in the index, by its absolute path.
    numbers: HashMap<PathBuf, u32>,
    /// Why a file could not be read at all.
    error: Option<String>,
}

/// The tables of a dataset, and what it takes to read them.
pub(super) struct Tables<'a> {
    pub members: Vec<(Source, Arc<Program>)>,
    pub resolver: &'a Resolver<'a>,
    pub options: &'a Options,
    pub threads: Threads<'a>,
}

pub(super) fn keys_of(program: &Program) -> impl Iterator<Item = &DatasetKey> {
    program.checks.iter().flat_map(|check| check.keys())
}

impl KeyScan {
    pub(super) fn used_by(&self, key: &DatasetKey, path: &Path, can_be_reread: bool) -> IndexUse {
        let number = self.numbers.get(path).copied();
        IndexUse {
            key: key.clone(),
            index: self.index.clone(),
            file: number.unwrap_or(self.numbers.len() as u32),
            is_indexed: can_be_reread && number.is_some(),
        }
    }

    /// Why the index may lack keys that the file numbered `own` must be compared with.
    pub(super) fn error_for(&self, own: u32) -> Option<String> {
        self.error.clone().or_else(|| self.index.read().gap_elsewhere(own))
    }
}

impl KeyScans {
    /// `unread` are the keys that a file which cannot be read may have, each with the reason.
    pub(super) fn new(
        keys: Vec<DatasetKey>,
        tables: &Tables,
        unread: Vec<(DatasetKey, String)>,
    ) -> KeyScans {
        let mut scans = KeyScans(keys.into_iter().map(|key| (key, KeyScan::default())).collect());
        scans.read(tables);
        // How the files type their keys is known only now.
        let mixed = scans.0.values().filter(|scan| scan.index.write().settle_kinds());
        if mixed.count() > 0 {
            scans.read(tables);
        }
        let room = tables.options.table_bytes() / scans.0.len().max(1);
        for scan in scans.0.values_mut() {
            scan.error = scan.error.take().or(scan.index.write().finish(room).err());
        }
        for (key, why) in unread {
            if let Some(scan) = scans.0.get_mut(&key) {
                scan.error.get_or_insert(why);
            }
        }
        scans
    }

    fn read(&mut self, tables: &Tables) {
        let Tables { ref members, resolver, options, threads } = *tables;
        if self.read_in_parallel(tables) {
            return;
        }
        // One file at a time, so that an error always names the same file.
        self.clear();
        for (source, program) in members.iter().take_while(|_| !options.cancel.is_cancelled()) {
            let indexes = self.register(resolver, source, program);
            if let Err(why) = fill(&indexes, source, program, options, threads) {
                let why = format!("{}: {why}", resolver.shown(source.name()));
                for IndexUse { key, .. } in indexes {
                    self.0.entry(key).or_default().error = Some(why.clone());
                }
            }
        }
    }

    /// Reads them in parallel. Returns whether that was possible, and all went well.
    fn read_in_parallel(&mut self, tables: &Tables) -> bool {
        let Tables { ref members, resolver, options, threads } = *tables;
        let Some(pool) = threads.pool.filter(|_| threads.helpers > 0) else {
            return false;
        };
        self.clear();
        let indexes = Vec::from_iter(
            members.iter().map(|(source, program)| self.register(resolver, source, program)),
        );
        pool.install(|| {
            let files = members.par_iter().zip(indexes);
            files.all(|((source, program), indexes)| {
                fill(&indexes, source, program, options, threads).is_ok()
            })
        })
    }

    fn clear(&mut self) {
        for KeyScan { index, numbers, error } in self.0.values_mut() {
            index.write().clear();
            numbers.clear();
            *error = None;
        }
    }

    /// Gives a table its number in the index of each of its keys.
    fn register(
        &mut self,
        resolver: &Resolver,
        source: &Source,
        program: &Program,
    ) -> Vec<IndexUse> {
        let mut indexes = Vec::new();
        for key in keys_of(program) {
            if let Some(KeyScan { index, numbers, error: None }) = self.0.get_mut(key)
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
    if let Some(why) = why_incomplete(&result) {
        indexes.iter().for_each(|shared| shared.index.write().add_gap(shared.file, &why));
    }
    Ok(())
}

fn why_incomplete(result: &FileResult) -> Option<String> {
    let rule = INCOMPLETE.into_iter().find(|&rule| result.by_rule.contains_key(rule))?;
    let finding = result.findings.iter().find(|finding| finding.rule() == rule);
    let line =
        finding.and_then(|finding| finding.place.line).map(|line| format!(" on line {line}"));
    Some(format!("has a fault{} that may hide keys [{rule}]", line.unwrap_or_default()))
}
