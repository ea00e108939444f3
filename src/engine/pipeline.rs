//! Takes a file's blocks through their steps, on one thread or on several.
//!
//! ```text
//! read ─▶ split ─▶ number ─▶ parse, and rules on single rows ─▶ rules that remember rows
//! in order         in order                                     in order
//! ```
//!
//! If a column has a time zone, its [`LocalTimes`] are settled in order between parsing and rules.
//! If rows are written out, two steps follow: they are rendered, and then written in order.
//!
//! One thread takes a block all the way, so the block stays in that core's cache.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, TryLockError};

use super::allowance::Origin;
use super::local_times::LocalTimes;
use super::row_keys::PreparedKeys;
use super::storage::BatchStorage;
use super::tally::Tally;
use super::turnstile::{self, Turnstile};
use super::{Context, Findings, Groups, Room, RowSink, Table, TableRows, excerpt};
use crate::read::{Block, BlockReader, Buffer, Position, Records};
use crate::result::FileResult;

/// A thread's buffers, which outlive each file: for a small file, allocating them would cost
/// more than checking it.
#[derive(Default)]
pub(super) struct Workspace {
    pub ahead: Buffer,
    pub worker: Worker,
}

#[derive(Default)]
pub(super) struct Worker {
    pub block: Block,
    pub records: Records,
    pub storage: BatchStorage,
    pub keys: PreparedKeys,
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

pub(super) struct Pipeline<'a> {
    context: &'a Context<'a>,
    /// With the next block's ticket.
    reader: Mutex<(BlockReader<'a>, u64)>,
    origin: Turnstile<Position>,
    local_times: Option<Turnstile<LocalTimes<'a>>>,
    /// What the list still took after some earlier block. Findings that it would not take are not
    /// built.
    room: Mutex<Room>,
    /// Boxed, because moving it would take a noticeable share of a small file's time.
    tally: Turnstile<Box<Tally<'a>>>,
    filing: Turnstile<()>,
    is_over: AtomicBool,
}

impl<'a> Pipeline<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        reader: BlockReader<'a>,
        sinks: Vec<&'a mut dyn RowSink>,
    ) -> Pipeline<'a> {
        let tally = Tally::new(context, reader.encoding(), sinks);
        Pipeline {
            context,
            is_over: AtomicBool::new(tally.is_over()),
            room: Mutex::new(tally.room()),
            reader: Mutex::new((reader, 0)),
            origin: Turnstile::new(context.table.layout.origin),
            local_times: LocalTimes::of(context.table).map(Turnstile::new),
            tally: Turnstile::new(tally),
            filing: Turnstile::new(()),
        }
    }

    pub(super) fn run(&mut self, worker: &mut Worker) -> FileResult {
        // Most files are a single block, and never come near another thread.
        if self.step(worker) {
            let Table { plan, settings, .. } = self.context.table;
            // An audit calls rayon within an ordered step, which could deadlock with helpers. See
            // `turnstile`.
            let is_audit = plan.checks.iter().any(|check| check.is_audit);
            let helpers = if is_audit { 0 } else { settings.helpers };
            match (helpers, &settings.pool) {
                (0, _) => self.work(worker),
                (_, Some(pool)) => pool.in_place_scope(|scope| self.work_together(scope, worker)),
                (_, None) => rayon::in_place_scope(|scope| self.work_together(scope, worker)),
            }
        }
        let (reader, _) = self.reader.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.tally.get_mut().finish(reader)
    }

    fn work_together<'s>(&'s self, scope: &rayon::Scope<'s>, worker: &mut Worker) {
        for _ in 0..self.context.table.settings.helpers {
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
        let Context { table: Table { plan, layout, settings, .. }, has_sinks, .. } = self.context;
        let is_last = worker.block.is_last;
        let allows_folding = plan.allows_folding && !has_sinks && self.local_times.is_none();
        // The first block is not folded if it holds the header.
        if allows_folding && (ticket > 0 || layout.header.is_none()) {
            // A fault in the block before or after needs these rows for its excerpt.
            let kept = if ticket == 0 && is_last { 1 } else { 2 * (excerpt::ROWS_AROUND + 1) };
            worker.block.split_folding(kept, &layout.syntax, &settings.limits);
        } else {
            worker.block.split(&layout.syntax, &settings.limits);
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
            worker.block.split(&layout.syntax, &settings.limits);
            self.parse(worker);
            findings = self.check_rows(worker);
        }
        let (is_over, mut docket) = self.tally.pass(ticket, |tally| {
            tally.add(worker, findings, remembered);
            if !is_last {
                *self.room.lock().unwrap_or_else(PoisonError::into_inner) = tally.room();
            }
            (tally.is_over(), tally.docket.take())
        });
        if let Some(dossier) = &settings.dossier {
            let rows = TableRows {
                table: self.context.table,
                block: &worker.block,
                records: &worker.records,
            };
            let file = docket.as_mut().map(|docket| dossier.file_block(docket, &rows));
            self.filing.pass(ticket, |()| file.map(|file| file()));
        }
        !(self.is_over.fetch_or(is_over, Ordering::Relaxed) || is_over || is_last)
    }

    /// Loads the next block, and returns its ticket.
    fn read(&self, block: &mut Block) -> Option<u64> {
        turnstile::spin_while(|| matches!(self.reader.try_lock(), Err(TryLockError::WouldBlock)));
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
        let table = self.context.table;
        records.sort(block, table.layout, &table.plan.options);
        table.set_aside_unsaved(block, records);
        storage.parse(TableRows { table, block, records });
    }

    /// Returns how many bytes this step remembers.
    fn settle_local_times(
        &self,
        ticket: u64,
        Worker { block, records, storage, .. }: &mut Worker,
    ) -> usize {
        let Some(local_times) = &self.local_times else { return 0 };
        let rows = TableRows { table: self.context.table, block, records };
        local_times.pass(ticket, |local_times| local_times.settle(storage, rows))
    }

    /// Everything that needs no other block.
    fn check_rows(&self, Worker { block, records, storage, keys }: &mut Worker) -> Findings<'a> {
        let table = self.context.table;
        let mut out =
            self.context.new_findings(&self.room.lock().unwrap_or_else(PoisonError::into_inner));

        if let Some(log) = &mut out.log {
            log.enter(block);
        }
        let rows = TableRows { table, block, records };
        table.plan.table_rules.iter().for_each(|rule| rule.check_records(&rows, &mut out));
        keys.clear();
        for (at, bound) in table.checks().enumerate() {
            out.check_severity = bound.check.severity;
            out.origin = Origin::of_cells(at, bound.check);
            storage.select(at, bound, rows, &mut out);
            let batch = storage.batch(at, bound, rows);
            table.plan.table_rules.iter().for_each(|rule| rule.check_batch(&batch, &mut out));
            for (place, rule) in table.plan.rules_of(bound.check) {
                out.origin = Origin::of_rule(at, bound.check, place);
                rule.check(&batch, &mut out);
                if let Some(key) = rule.key(&bound) {
                    keys.prepare(at, &batch, key);
                }
            }
            if !table.plan.is_survey
                && let Some(key) = Groups::key_of(&bound)
            {
                keys.prepare(at, &batch, key);
            }
        }
        out
    }
}

/// Turns a bug on one thread into a panic, and not into a hang of the others.
struct ReleaseOthers<'p, 'a>(&'p Pipeline<'a>);

impl Drop for ReleaseOthers<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.is_over.store(true, Ordering::Relaxed);
            self.0.origin.abandon();
            self.0.local_times.iter().for_each(Turnstile::abandon);
            self.0.tally.abandon();
            self.0.filing.abandon();
        }
    }
}
