//! Takes a file's blocks through their steps, on one thread or on several.
//!
//! ```text
//! read ─▶ split ─▶ number ─▶ parse, and rules on single rows ─▶ trackers, excuses ─▶ render ─▶ sinks
//! in order         in order                                     in order                       in order
//! ```
//!
//! If a column has a time zone, its [`LocalTimes`] are settled in order between parsing and rules.
//!
//! One thread takes a block all the way, so the block stays in that core's cache.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, TryLockError};

use super::in_order::{InOrder, spin_while};
use super::keys::Groups;
use super::local_times::LocalTimes;
use super::program::Program;
use super::run::Threads;
use super::sink::{Render, Sink};
use super::storage::Batches;
use super::table::{Table, TableRows};
use super::tracking::{Tracking, Wording, Worker, origin, past_memory};
use crate::findings::{Findings, KnownViolations, ROWS_AROUND, Subject, Verdicts};
use crate::read::{Block, BlockReader, Buffer, Position};
use crate::result::FileResult;

/// A thread's buffers, which outlive each file: for a small file, allocating them would cost
/// more than checking it.
#[derive(Default)]
pub(super) struct Workspace {
    pub ahead: Buffer,
    pub worker: Worker,
}

impl Workspace {
    /// Buffers that one huge row has blown up are not kept.
    const MAX_KEPT_BYTES: usize = 8 << 20;

    pub(super) fn with<R>(work: impl FnOnce(&mut Workspace) -> R) -> R {
        thread_local! {
            static KEPT: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
        }
        let mut workspace = KEPT.take().unwrap_or_default();
        let outcome = work(&mut workspace);
        let bytes = workspace.ahead.capacity() + workspace.worker.block.capacity();
        KEPT.set((bytes <= Workspace::MAX_KEPT_BYTES).then_some(workspace));
        outcome
    }
}

/// With the error that ended them early.
type Sinks<'a> = (Vec<&'a mut dyn Sink>, Option<Box<FileResult>>);

pub(super) struct Pipeline<'a> {
    table: &'a Table<'a>,
    program: &'a Program,
    /// With the next block's ticket.
    reader: Mutex<(BlockReader<'a>, u64)>,
    origin: InOrder<Position>,
    local_times: Option<InOrder<LocalTimes<'a>>>,
    /// As it was after some earlier block.
    wording: Mutex<Wording<'a>>,
    /// Boxed, because moving it would take a noticeable share of a small file's time.
    tracking: InOrder<Box<Tracking<'a>>>,
    /// One for each sink.
    renders: Vec<Option<Render>>,
    sinks: InOrder<Sinks<'a>>,
    is_over: AtomicBool,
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
            is_over: AtomicBool::new(tracking.is_over()),
            wording: Mutex::new(tracking.wording()),
            reader: Mutex::new((reader, 0)),
            origin: InOrder::new(table.layout.origin),
            local_times: LocalTimes::of(table, program).map(InOrder::new),
            tracking: InOrder::new(tracking),
            renders: sinks.iter_mut().map(|sink| sink.start(table)).collect(),
            sinks: InOrder::new((sinks, None)),
        }
    }

    pub(super) fn run(&mut self, worker: &mut Worker, threads: Threads) -> FileResult {
        // Most files are a single block, and never come near another thread.
        let mut has_more = self.step(worker);
        while has_more && threads.are_wanted_elsewhere() {
            has_more = self.step(worker);
        }
        if has_more {
            let is_alone = self.sinks.get_mut().0.iter().any(|sink| sink.needs().own_threads);
            match (if is_alone { 0 } else { threads.helpers }, threads.pool) {
                (0, _) => self.work(worker),
                (helpers, Some(pool)) => {
                    pool.in_place_scope(|scope| self.share(scope, helpers, worker))
                }
                (helpers, None) => {
                    rayon::in_place_scope(|scope| self.share(scope, helpers, worker))
                }
            }
        }
        let (reader, _) = self.reader.get_mut().unwrap_or_else(PoisonError::into_inner);
        let (sinks, ending) = self.sinks.get_mut();
        self.tracking.get_mut().finish(reader, sinks, ending.take())
    }

    fn share<'s>(&'s self, scope: &rayon::Scope<'s>, helpers: usize, worker: &mut Worker) {
        for _ in 0..helpers {
            scope.spawn(|_| Workspace::with(|workspace| self.work(&mut workspace.worker)));
        }
        self.work(worker);
    }

    fn work(&self, worker: &mut Worker) {
        let _on_panic = ReleaseOthers(self);
        while self.step(worker) {}
    }

    /// Checks one block. Returns whether there may be more.
    fn step(&self, worker: &mut Worker) -> bool {
        let Some(ticket) = self.read(&mut worker.block) else { return false };
        let (Table { layout, options, .. }, is_last) = (self.table, worker.block.is_last);
        let has_sinks = !self.renders.is_empty();
        let allows_folding =
            self.program.allows_folding && !has_sinks && self.local_times.is_none();
        // The first block is not folded if it holds the header.
        if allows_folding && (ticket > 0 || layout.header.is_none()) {
            // A violation in the block before or after needs these rows for its excerpt.
            let kept = if ticket == 0 && is_last { 1 } else { 2 * (ROWS_AROUND + 1) };
            worker.block.split_folding(kept, &layout.syntax, &options.limits);
        } else {
            worker.block.split(&layout.syntax, &options.limits);
        }
        self.origin.pass(ticket, |origin| {
            worker.block.place(*origin);
            *origin = worker.block.end();
        });
        self.parse(worker);
        let remembered = self.settle_local_times(ticket, worker);
        let mut findings = self.check_rows(worker);
        let is_faultless = findings.is_empty() && worker.records.good.len() == worker.block.len();
        if worker.block.folded() > 0 && !is_faultless {
            // Each copy of a faulty row has its own findings.
            worker.block.split(&layout.syntax, &options.limits);
            self.parse(worker);
            findings = self.check_rows(worker);
        }
        let (mut is_over, outcome) = self.tracking.pass(ticket, |tracking| {
            let outcome = tracking.add(worker, findings, remembered);
            if !is_last {
                *self.wording.lock().unwrap_or_else(PoisonError::into_inner) = tracking.wording();
            }
            (tracking.is_over(), outcome)
        });
        if has_sinks {
            is_over |= self.feed_sinks(ticket, worker, outcome);
        }
        !(self.is_over.fetch_or(is_over, Ordering::Relaxed) || is_over || is_last)
    }

    /// Loads the next block, and returns its ticket.
    fn read(&self, block: &mut Block) -> Option<u64> {
        spin_while(|| matches!(self.reader.try_lock(), Err(TryLockError::WouldBlock)));
        let mut guard = self.reader.lock().ok()?;
        let (reader, tickets) = &mut *guard;
        if !reader.has_more() || self.is_over.load(Ordering::Relaxed) {
            return None;
        }
        reader.next(block);
        self.is_over.fetch_or(block.stop.is_some(), Ordering::Relaxed);
        *tickets += 1;
        Some(*tickets - 1)
    }

    fn parse(&self, Worker { block, records, storage, .. }: &mut Worker) {
        let table = self.table;
        records.sort(block, table.layout, &table.plan.options);
        table.set_aside_unsaved(block, records);
        storage.hint = self.program.hint;
        storage.parse(TableRows { table, block, records });
    }

    /// Returns how many bytes this step remembers.
    fn settle_local_times(
        &self,
        ticket: u64,
        Worker { block, records, storage, .. }: &mut Worker,
    ) -> usize {
        let Some(local_times) = &self.local_times else { return 0 };
        let rows = TableRows { table: self.table, block, records };
        local_times.pass(ticket, |local_times| local_times.settle(storage, rows))
    }

    /// Everything that needs no other block.
    fn check_rows(&self, Worker { block, records, storage, keys }: &mut Worker) -> Findings<'a> {
        let (table, Program { table_rules, checks, .. }) = (self.table, self.program);
        let mut out =
            self.wording.lock().unwrap_or_else(PoisonError::into_inner).start(Subject::Row);
        let rows = TableRows { table, block, records };
        table_rules.iter().for_each(|rule| rule.check_records(&rows, &mut out));
        keys.clear();
        for (at, check) in checks.iter().enumerate() {
            check.enter(&mut out);
            out.origin = origin(check, at, None);
            if check.comparison.is_some() {
                storage.pair(at, rows);
            }
            storage.select(at, check.filter.as_deref(), rows, &mut out);
            let batch = storage.batch(at, rows);
            table_rules.iter().for_each(|rule| rule.check_batch(&batch, &mut out));
            for (place, rule) in check.rules.iter().enumerate() {
                out.origin = origin(check, at, Some(place));
                rule.check(&batch, &mut out);
                if let Some(key) = rule.key(&batch) {
                    keys.prepare(at, &batch, key);
                }
            }
            if let Some(key) = Groups::key_of(&batch).filter(|_| !check.rules.is_empty()) {
                keys.prepare(at, &batch, key);
            }
        }
        out
    }

    /// `outcome` has the block's verdicts and the bytes that the rules remember, unless the check
    /// ended before it. Returns whether the sinks have ended it.
    fn feed_sinks(
        &self,
        ticket: u64,
        worker: &mut Worker,
        outcome: Option<(Verdicts, usize)>,
    ) -> bool {
        let Some((mut verdicts, remembered)) = outcome else {
            return self.sinks.pass(ticket, |_| true);
        };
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
                }
                let memory = remembered + sinks.iter().map(|sink| sink.memory()).sum::<usize>();
                *ending = past_memory(memory, self.table.options);
            }
            ending.is_some()
        })
    }
}

/// Turns a bug on one thread into a panic, and not into a hang of the others.
struct ReleaseOthers<'p, 'a>(&'p Pipeline<'a>);

impl Drop for ReleaseOthers<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.is_over.store(true, Ordering::Relaxed);
            self.0.origin.abandon();
            self.0.local_times.iter().for_each(InOrder::abandon);
            self.0.tracking.abandon();
            self.0.sinks.abandon();
        }
    }
}
