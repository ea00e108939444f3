//! Takes a file's blocks through their steps, on one thread or on several.
//!
//! ```text
//! read ─▶ split ─▶ number ─▶ parse, and rules on single rows ─▶ trackers, excuses ─▶ render ─▶ sinks
//! in order         in order                                     in order                       in order
//! ```
//!
//! One thread takes a block all the way, so the block stays in that core's cache.
//!
//! If the trackers outgrow their memory, the pipeline halts. They spill to disk, preview the rest of
//! the table to learn what they will need to know, and the pipeline goes on from where it was.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::batch::RowBatch;
use super::front::Front;
use super::in_order::InOrder;
use super::keys::{Groups, PreparedKeys};
use super::program::Program;
use super::rule::Rule;
use super::run::Threads;
use super::sink::{Render, Sink};
use super::storage::Batches;
use super::table::{Table, TableRows};
use super::trackers::origin;
use super::tracking::{Tracking, past_memory};
use super::worker::{Worker, share};
use crate::findings::{Findings, KnownViolations, Subject, Verdicts, Wording};
use crate::read::BlockReader;
use crate::result::FileResult;

/// With the error that ended them early.
type Sinks<'a> = (Vec<&'a mut dyn Sink>, Option<Box<FileResult>>);

pub(super) struct Pipeline<'a> {
    table: &'a Table<'a>,
    program: &'a Program,
    front: Front<'a>,
    /// As it was after some earlier block.
    wording: Mutex<Wording<'a>>,
    /// Boxed, because moving it would take a noticeable share of a small file's time.
    tracking: InOrder<Box<Tracking<'a>>>,
    /// One for each sink.
    renders: Vec<Option<Render>>,
    sinks: InOrder<Sinks<'a>>,
}

impl<'a> Pipeline<'a> {
    pub(super) fn new(
        table: &'a Table<'a>,
        program: &'a Program,
        reader: BlockReader<'a>,
        baseline: Option<&'a KnownViolations>,
        mut sinks: Vec<&'a mut dyn Sink>,
    ) -> Pipeline<'a> {
        let tracking = Tracking::new(table, program, baseline, &sinks);
        Pipeline {
            table,
            program,
            front: Front::new(table, program, reader, !sinks.is_empty()),
            wording: Mutex::new(tracking.wording()),
            tracking: InOrder::new(tracking),
            renders: sinks.iter_mut().map(|sink| sink.start(table)).collect(),
            sinks: InOrder::new((sinks, None)),
        }
    }

    pub(super) fn run(&mut self, worker: &mut Worker, threads: Threads) -> FileResult {
        let is_alone = self.sinks.get_mut().0.iter().any(|sink| sink.needs().own_threads);
        let threads = if is_alone { Threads::default() } else { threads };
        if !self.is_over() {
            self.front.look_up_spilled_pairs(worker, threads);
        }
        while !self.is_over() {
            if self.tracking.get_mut().is_full {
                self.spill(worker, threads);
                continue;
            }
            share(threads, worker, |worker| self.step(worker), || self.abandon());
            if !self.tracking.get_mut().is_full {
                break;
            }
        }
        let (sinks, ending) = self.sinks.get_mut();
        self.tracking.get_mut().finish(self.front.reader(), sinks, ending.take())
    }

    fn is_over(&mut self) -> bool {
        self.tracking.get_mut().is_over() || self.sinks.get_mut().1.is_some()
    }

    fn spill(&mut self, worker: &mut Worker, threads: Threads) {
        *self.front.is_halted.get_mut() = false;
        let (table, program, tracking) = (self.table, self.program, self.tracking.get_mut());
        // What stays in memory must leave room to grow, or the next block would halt them again.
        let room = table.options.table_bytes() / 4;
        let waiting = tracking.spill(room, self.front.spill(room, worker, threads));
        if !waiting.is_empty() && !tracking.is_over() {
            let trackers = &mut tracking.trackers;
            let prepare = |worker: &mut Worker| prepare_preview(table, program, &waiting, worker);
            self.front.preview((worker, threads), prepare, |worker| trackers.preview(worker));
            trackers.end_preview();
        }
    }

    /// Checks one block. Returns whether there may be more.
    fn step(&self, worker: &mut Worker) -> bool {
        let Some((ticket, remembered)) = self.front.next(worker) else { return false };
        let mut findings = self.check_rows(worker);
        let is_faultless = findings.is_empty() && worker.records.good.len() == worker.block.len();
        if worker.block.folded() > 0 && !is_faultless {
            // Each copy of a faulty row has its own findings.
            self.front.unfold(worker);
            findings = self.check_rows(worker);
        }
        let is_last = worker.block.is_last;
        let (mut halts, verdicts) = self.tracking.pass(ticket, |tracking| {
            let verdicts = tracking.add(worker, &mut findings, remembered);
            if !is_last {
                *self.wording.lock().unwrap_or_else(PoisonError::into_inner) = tracking.wording();
            }
            (tracking.is_over() || tracking.is_full, verdicts)
        });
        if !self.renders.is_empty() {
            halts |= self.feed_sinks(ticket, worker, verdicts);
        }
        !(self.front.is_halted.fetch_or(halts, Relaxed) || halts || is_last)
    }

    /// Everything that needs no other block.
    fn check_rows(&self, Worker { block, records, storage, keys }: &mut Worker) -> Findings<'a> {
        let (table, Program { table_rules, checks, .. }) = (self.table, self.program);
        let wording = self.wording.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut out = Findings::new(wording, Subject::Row);
        let rows = TableRows { table, block, records };
        table_rules.iter().for_each(|rule| rule.check_records(&rows, &mut out));
        keys.clear();
        for (at, check) in checks.iter().enumerate() {
            check.enter(&mut out);
            out.origin = origin(check, at, None);
            storage.select(at, check.filter.as_deref(), rows, &mut out);
            let batch = storage.batch(at, rows);
            table_rules.iter().for_each(|rule| rule.check_batch(&batch, &mut out));
            for (place, rule) in check.rules.iter().enumerate() {
                out.origin = origin(check, at, Some(place));
                rule.check(&batch, &mut out);
            }
            prepare_keys(at, &batch, &check.rules, keys);
        }
        out
    }

    /// There are no `verdicts` if the check ended before this block. Returns whether the sinks have
    /// ended it.
    fn feed_sinks(&self, ticket: u64, worker: &mut Worker, verdicts: Option<Verdicts>) -> bool {
        let Some(mut verdicts) = verdicts else { return self.sinks.pass(ticket, |_| true) };
        let rows = TableRows { table: self.table, block: &worker.block, records: &worker.records };
        verdicts.sort();
        let render =
            |render: &Option<Render>| render.as_ref().map(|render| render(&rows, &verdicts));
        let rendered = Vec::from_iter(self.renders.iter().map(render));
        let block = &mut Batches { rows, storage: &mut worker.storage };
        self.sinks.pass(ticket, |(sinks, ending)| {
            if ending.is_none() {
                for (sink, rendered) in sinks.iter_mut().zip(rendered) {
                    sink.take(block, &verdicts, &rendered.unwrap_or_default());
                    if sink.memory() > self.table.options.table_bytes() {
                        sink.spill(self.table.disk());
                    }
                }
                *ending = past_memory(sinks.iter().map(|sink| sink.memory()).sum(), self.table);
            }
            ending.is_some()
        })
    }

    fn abandon(&self) {
        self.front.abandon();
        self.tracking.abandon();
        self.sinks.abandon();
    }
}

/// Writes and hashes the keys that the trackers of the check at `at` will ask for.
fn prepare_keys(at: usize, batch: &RowBatch, rules: &[Box<dyn Rule>], keys: &mut PreparedKeys) {
    let of_groups = Groups::key_of(batch).filter(|_| !rules.is_empty());
    for key in rules.iter().filter_map(|rule| rule.key(batch)).chain(of_groups) {
        keys.prepare(at, batch, key);
    }
}

/// Selects the rows of the checks at the places `waiting`, and gets their keys ready.
fn prepare_preview(table: &Table, program: &Program, waiting: &[usize], worker: &mut Worker) {
    let Worker { block, records, storage, keys } = worker;
    let rows = TableRows { table, block, records };
    keys.clear();
    for &at in waiting {
        let check = &program.checks[at];
        storage.select(at, check.filter.as_deref(), rows, &mut Findings::unheard());
        prepare_keys(at, &storage.batch(at, rows), &check.rules, keys);
    }
}
