//! Reads a previous version into a [`Snapshot`] for each check that compares with it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::reread;
use crate::engine::{
    Batches, CheckRules, Options, Program, Recorder, Sink, Table, Threads, read_into,
};
use crate::findings::Verdicts;
use crate::plan::{BoundCheck, ColumnRef, Selector};
use crate::read::ReadOptions;
use crate::result::FileResult;
use crate::snapshot::{KeptCells, Snapshot};
use crate::source::Source;
use crate::spill::Disk;
use crate::value::{Cell, Value};
use crate::words::quoted;

/// The previous version of one table, for some of its checks.
pub(crate) struct Version {
    /// Their places in the program.
    pub checks: Vec<usize>,
    /// It is read more than once.
    pub source: Source,
    /// It follows "since" and "in" in a message, as `HEAD (1a2b3c4)` or `old/a.csv` can.
    pub name: String,
    /// The hint of a `change` finding: the command that shows all changes.
    pub advice: Option<String>,
}

/// What [`Task::previous`](crate::engine::Task::previous) takes, or why a version cannot be read.
pub(crate) fn snapshots(
    program: &Program,
    versions: &[Version],
    options: &Options,
    threads: Threads,
) -> Result<Vec<Option<Arc<Snapshot>>>, String> {
    let mut all = Vec::new();
    for version in versions {
        all.resize(program.checks.len(), None);
        let reader = Reader { program, version, options, threads };
        let snapshots = reader.read().map_err(|why| {
            format!("its previous version, {}, cannot be read: {why}", version.name)
        })?;
        for (&at, snapshot) in version.checks.iter().zip(snapshots) {
            all[at] = Some(Arc::new(snapshot));
        }
    }
    Ok(all)
}

struct Reader<'a> {
    program: &'a Program,
    version: &'a Version,
    options: &'a Options,
    threads: Threads<'a>,
}

impl Reader<'_> {
    fn read(&self) -> Result<Vec<Snapshot>, String> {
        let fits = |outcome: &Result<Vec<Snapshot>, String>| {
            outcome.as_ref().is_ok_and(|all| all.iter().all(|old| old.absent_key.is_none()))
        };
        let (told, guessed) = (&self.program.plan.options, &ReadOptions::default());
        let outcome = self.read_as(told, false);
        if fits(&outcome) || told == guessed {
            return outcome;
        }
        // The delivery that brings a new delimiter or encoding also brings the rules that state it.
        Some(self.read_as(guessed, false)).filter(fits).unwrap_or(outcome)
    }

    fn read_as(
        &self,
        reading: &ReadOptions,
        forces_digests: bool,
    ) -> Result<Vec<Snapshot>, String> {
        let Reader { program, version, options, threads } = *self;
        let recordings = version.checks.iter().map(|&at| Recording {
            at,
            snapshot: Snapshot {
                name: version.name.clone(),
                advice: version.advice.clone(),
                ..Snapshot::default()
            },
            recorders: program.checks[at].rules.iter().flat_map(|rule| rule.recorders()).collect(),
        });
        let mut sink = SnapshotSink { recordings: recordings.collect(), rows: 0, is_whole: false };
        let bare = self.without_rules(reading, forces_digests);
        let result = read_into(&version.source, &bare, &mut sink, options, threads);
        if !sink.is_whole || result.error.is_some() {
            let finding = result.findings.first().map(|finding| finding.message());
            return Err(result.error().or(finding).unwrap_or("it is no table").into());
        }
        let mut all = Vec::from_iter(sink.recordings.into_iter().map(|own| own.snapshot));
        if !forces_digests && all.iter().any(|snapshot| snapshot.index.needs_digests) {
            drop(all);
            return self.read_as(reading, true);
        }
        for snapshot in &mut all {
            (snapshot.rows, snapshot.malformed_rows) = (result.rows, result.rows - sink.rows);
            snapshot.reread = Some(reread::of(&version.source, &bare.plan, options));
        }
        Ok(all)
    }

    /// The checks stay, as they say how each column is read and which rows count.
    fn without_rules(&self, reading: &ReadOptions, forces_digests: bool) -> Program {
        let bare = |(at, own): (usize, &Arc<CheckRules>)| {
            let (check, filter) = (Arc::clone(&own.check), own.filter.clone());
            let mut bare = CheckRules { check, filter, rules: Vec::new() };
            bare.comparison.take_if(|_| !self.version.checks.contains(&at));
            if let Some(comparison) = &mut bare.comparison {
                comparison.has_digests |= forces_digests;
            }
            Arc::new(bare)
        };
        let checks = self.program.checks.iter().enumerate().map(bare).collect();
        let mut program = crate::rules::program(reading.clone(), checks);
        program.plan.inherited_names.clone_from(&self.program.plan.inherited_names);
        (program.plan.is_previous, program.plan.has_allowances) = (true, false);
        program
    }
}

struct SnapshotSink<'a> {
    recordings: Vec<Recording<'a>>,
    /// The well-formed ones.
    rows: u64,
    is_whole: bool,
}

/// For the check at `at`.
struct Recording<'a> {
    at: usize,
    snapshot: Snapshot,
    recorders: Vec<Box<dyn Recorder + 'a>>,
}

impl Sink for SnapshotSink<'_> {
    fn start(&mut self, table: &Table) -> Option<crate::engine::Render> {
        for Recording { at, snapshot, .. } in &mut self.recordings {
            describe_columns(&table.binding.check(*at), snapshot);
        }
        None
    }

    fn take(&mut self, block: &mut Batches, _: &Verdicts, _: &[u8]) {
        self.rows += block.rows.records.good.len() as u64;
        for Recording { at, snapshot, recorders } in &mut self.recordings {
            recorders.iter_mut().for_each(|recorder| recorder.take(&block.of(*at)));
            add_rows(block, *at, snapshot);
        }
    }

    fn finish(&mut self, table: &Table, _: &Verdicts, _: &mut FileResult) {
        self.is_whole = true;
        for Recording { at, snapshot, recorders } in &mut self.recordings {
            snapshot.finish();
            let bound = table.binding.check(*at);
            recorders.iter_mut().for_each(|recorder| recorder.finish(&bound, snapshot));
        }
    }

    fn memory(&self) -> usize {
        let of = |Recording { snapshot, recorders, .. }: &Recording| {
            recorders.iter().fold(snapshot.memory(), |all, one| all.saturating_add(one.memory()))
        };
        self.recordings.iter().map(of).fold(0, usize::saturating_add)
    }

    fn spill(&mut self, disk: &Disk) {
        for Recording { snapshot, recorders, .. } in &mut self.recordings {
            snapshot.spill(disk);
            recorders.iter_mut().for_each(|recorder| recorder.spill(disk));
        }
    }
}

fn describe_columns(bound: &BoundCheck, snapshot: &mut Snapshot) {
    let Some(comparison) = &bound.check.comparison else { return };
    (snapshot.width, snapshot.names) = (bound.layout.width, bound.layout.names().to_vec());
    (snapshot.found, snapshot.compared) = (bound.found().to_vec(), bound.compared_columns());
    snapshot.key = bound.all_columns(&comparison.key).unwrap_or_default();
    let kept = comparison.kept.iter().flat_map(|&target| bound.every_column(target));
    snapshot.kept.columns = BTreeSet::from_iter(kept).into_iter().collect();
    if comparison.compares_all && !comparison.key.is_empty() {
        snapshot.kept.filled_len = snapshot.compared.len().div_ceil(8);
    }
    for &target in comparison.key.iter().filter(|_| bound.layout.width > 0) {
        if let (ColumnRef::Column(at), true) = (target, bound.columns(target).is_empty()) {
            snapshot.absent_key = Some(match &bound.check.columns[at].selector {
                Selector::Position(column) => format!("#{}", column + 1),
                Selector::Name(name) | Selector::Glob(name) | Selector::Field { name, .. } => {
                    quoted(name.as_bytes())
                }
            });
        }
    }
}

fn add_rows(block: &Batches, at: usize, snapshot: &mut Snapshot) {
    let (all, ids, selection) = block.unselected(at);
    if !all.check.comparison.as_ref().is_some_and(|own| own.pairs_rows) {
        return;
    }
    let kept = Vec::from_iter(snapshot.kept.columns.iter().map(|&at| (at, all.values(at))));
    let filled = snapshot.compared.iter().filter(|_| snapshot.kept.filled_len > 0);
    let filled = Vec::from_iter(filled.map(|&column| all.values(column)));
    let keep = |row: usize, bytes: &mut Vec<u8>| {
        for &(column, values) in &kept {
            KeptCells::write(Cell { value: values[row], raw: all.raw(row, column) }, bytes);
        }
        let bit =
            |bits, values: &&[Value]| bits << 1 | u8::from(!matches!(values[row], Value::Missing));
        bytes.extend(filled.chunks(8).map(|eight| eight.iter().rfold(0, bit)));
    };
    let is_selected = |row| selection.is_none_or(|rows| rows.binary_search(&(row as u32)).is_ok());
    snapshot.add(ids, keep, |row| all.row_number(row), is_selected);
}
