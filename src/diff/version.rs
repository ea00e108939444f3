//! One version of a table, and how to read it.

use std::sync::Arc;

use super::result::KeyOrigin;
use crate::engine::{
    Batches, CheckRules, Options, Program, Render, Sink, Table, Task, Threads, check_source,
};
use crate::findings::Verdicts;
use crate::plan::{Check, ColumnRef, Selector};
use crate::progress::Progress;
use crate::read::{Flaw, ReadOptions};
use crate::result::FileResult;
use crate::snapshot::Snapshot;
use crate::source::{Opener, Source};
use crate::value::{Cell, Kind, Value};

/// What holds for every table of a diff.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub options: &'a Options,
    pub threads: Threads<'a>,
    /// The names that `--key` gives.
    pub key: &'a [String],
}

#[derive(Clone)]
pub(crate) struct Version {
    pub source: Source,
    pub name: String,
    /// The rules that say how its cells are read.
    pub rules: Arc<Program>,
    pub reading: ReadOptions,
    /// Known once it has been sampled. Each later reading must find the same.
    pub width: Option<usize>,
    /// By name, how to read the columns that either version stores as dates or booleans.
    pub stored: Vec<(String, Kind)>,
}

/// The columns of a version.
#[derive(Default)]
pub(crate) struct Head {
    /// Empty if there is no header.
    pub names: Vec<String>,
    pub width: usize,
    /// Each key that the flags or the rules state, the strongest first. It has no columns if one is absent.
    pub keys: Vec<(KeyOrigin, Option<Vec<usize>>)>,
}

impl Version {
    pub(crate) fn new(source: Source, name: String, rules: Arc<Program>) -> Version {
        let reading = ReadOptions { guess_text_header: true, ..rules.plan.options.clone() };
        Version { source, name, rules, reading, width: None, stored: Vec::new() }
    }

    pub(super) fn has_rules(&self) -> bool {
        self.rules.plan.config.is_some() && !self.rules.checks.is_empty()
    }

    /// The checks of its rules that apply to all rows.
    fn checks(&self) -> impl Iterator<Item = &Check> {
        let checks = self.rules.plan.checks.iter().map(|check| &**check);
        checks.filter(|check| self.has_rules() && check.condition.is_empty())
    }

    /// `own` comes first, and reads all cells. The other checks have no rules: they lend it their
    /// types and markers, and name the keys.
    pub(crate) fn program(&self, mut own: Check, run: Run) -> Program {
        own.typing(ColumnRef::Cells);
        if own.comparison.is_none() {
            // Row labels are not among the cells, and only a comparison reads them unasked.
            own.column(Selector::Position(0));
        }
        let mut given = Check::default();
        let key = run.key.iter().map(|name| given.column(Selector::parse(name))).collect();
        given.unique_keys.push(key);
        let lenders = self.checks().map(|check| {
            let mut lender = Check { comparison: None, severity: None, ..check.clone() };
            (lender.dataset_keys, lender.allowances) = Default::default();
            if lender.missing.is_some() {
                lender.typing(ColumnRef::Cells);
            }
            lender
        });
        let mut stored = Check::default();
        for (name, kind) in &self.stored {
            let column = stored.column(Selector::Name(name.clone()));
            stored.typing(column).needed = Some(kind.clone());
        }
        let checks = [own, given].into_iter().chain(lenders).chain([stored]);
        let bare = |check| Arc::new(CheckRules { check: Arc::new(check), ..CheckRules::default() });
        let mut program = crate::rules::program(self.reading.clone(), checks.map(bare).collect());
        program.plan.inherited_names.clone_from(&self.rules.plan.inherited_names);
        program
    }

    /// `table` is bound to one of this version's [programs](Version::program).
    fn head(&self, table: &Table) -> Head {
        let given = table.binding.check(1);
        let lenders = || self.checks().zip(table.checks().skip(2));
        let of_change = lenders().filter_map(|(check, bound)| {
            Some((KeyOrigin::Rules, bound, &check.comparison.as_ref()?.key))
        });
        let unique = lenders().flat_map(|(check, bound)| {
            check.unique_keys.iter().map(move |key| (KeyOrigin::Rules, bound, key))
        });
        let keys = [(KeyOrigin::Given, given, &given.check.unique_keys[0])].into_iter();
        let keys = keys.chain(of_change).chain(unique).filter(|(_, _, key)| !key.is_empty());
        Head {
            names: table.layout.names().to_vec(),
            width: table.layout.width,
            keys: keys.map(|(origin, bound, key)| (origin, bound.all_columns(key))).collect(),
        }
    }

    pub(super) fn unsteady(&self) -> String {
        format!("{} changed while it was read", self.name)
    }

    /// Passes each block to `take`, which returns the bytes that it holds, or `None` to stop.
    pub(crate) fn read(
        &self,
        program: &Program,
        previous: Option<Arc<Snapshot>>,
        run: Run,
        take: impl FnMut(&mut Batches) -> Option<usize> + Send,
    ) -> Result<(Head, FileResult), String> {
        let options = &Options { cancel: run.options.cancel.child(), ..run.options.clone() };
        let mut sink = Reader {
            version: self,
            options,
            take,
            head: Head::default(),
            held: 0,
            unclosed_quote: None,
            is_done: false,
        };
        let task = Task { previous: &[previous], sink: Some(&mut sink), ..Task::of(&self.source) };
        let input = (&mut Opener::default(), &Progress::default());
        let result = check_source(&self.source, input, program, task, options, run.threads);
        if let Some(line) = sink.unclosed_quote {
            let name = &self.name;
            Err(format!(
                "{name}: a quote on line {line} never closes, and so hides the rest of the file"
            ))
        } else if sink.is_done && self.width.is_some_and(|width| width != sink.head.width) {
            Err(self.unsteady())
        } else if sink.is_done && (result.error.is_none() || options.cancel.is_cancelled()) {
            Ok((sink.head, result))
        } else {
            Err(format!("{}: {}", self.name, why_unread(&result)))
        }
    }
}

pub(super) fn why_unread(result: &FileResult) -> &str {
    let finding = result.findings.last().map(|finding| finding.message());
    result.error().or(finding).unwrap_or("it is no table")
}

/// The same for cells that are equal by value, and 0 for all that are missing.
pub(crate) fn value_hash(cell: Cell, buffer: &mut Vec<u8>) -> u64 {
    buffer.clear();
    cell.write_key(buffer);
    if cell.value == Value::Missing { 0 } else { crate::hash::stable(buffer) }
}

/// One for the cells that have these hashes, in this order.
pub(crate) fn joint_hash(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(0, |all, hash| all.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ hash)
}

struct Reader<'a, F> {
    version: &'a Version,
    options: &'a Options,
    take: F,
    head: Head,
    held: usize,
    /// Its line.
    unclosed_quote: Option<u64>,
    is_done: bool,
}

impl<F: FnMut(&mut Batches) -> Option<usize> + Send> Sink for Reader<'_, F> {
    fn start(&mut self, table: &Table) -> Option<Render> {
        self.head = self.version.head(table);
        None
    }

    fn take(&mut self, block: &mut Batches, _: &Verdicts, _: &[u8]) {
        if self.is_done || self.version.width.is_some_and(|width| width != self.head.width) {
            return;
        }
        if let Some((record, column, Flaw::UnclosedQuote)) = block.rows.flaws().last() {
            self.unclosed_quote = Some(block.rows.block.position(record, column).line);
        }
        match (self.take)(block) {
            Some(held) => self.held = held,
            None => {
                self.is_done = true;
                self.options.cancel.cancel();
            }
        }
    }

    fn finish(&mut self, _: &Table, _: &Verdicts, _: &mut FileResult) {
        self.is_done = true;
    }

    fn memory(&self) -> usize {
        self.held
    }
}
