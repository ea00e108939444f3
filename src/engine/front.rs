//! The steps that make a block ready for the rules: read, split, number, parse and pair.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, TryLockError};

use super::in_order::{InOrder, spin_while};
use super::local_times::LocalTimes;
use super::program::Program;
use super::run::Threads;
use super::table::{Table, TableRows};
use super::worker::{Worker, share};
use crate::findings::ROWS_AROUND;
use crate::read::{Block, BlockReader, Position};
use crate::snapshot::{PairAnswers, PairQuestions};
use crate::source::ReadAhead;

pub(super) struct Front<'a> {
    table: &'a Table<'a>,
    program: &'a Program,
    /// With the next block's ticket.
    reader: Mutex<(BlockReader<'a>, u64)>,
    read_ahead: Option<ReadAhead>,
    /// While this is set, no more blocks are read.
    pub is_halted: AtomicBool,
    allows_folding: bool,
    origin: InOrder<Position>,
    local_times: Option<InOrder<LocalTimes<'a>>>,
    /// For each check whose previous version is on disk, with its place.
    spilled_pairs: Option<InOrder<Vec<(usize, PairAnswers)>>>,
}

impl<'a> Front<'a> {
    pub(super) fn new(
        table: &'a Table<'a>,
        program: &'a Program,
        reader: BlockReader<'a>,
        has_sinks: bool,
    ) -> Front<'a> {
        let local_times = LocalTimes::of(table, program).map(InOrder::new);
        Front {
            table,
            program,
            read_ahead: reader.read_ahead(),
            reader: Mutex::new((reader, 0)),
            is_halted: AtomicBool::new(false),
            allows_folding: program.allows_folding && !has_sinks && local_times.is_none(),
            origin: InOrder::new(table.layout.origin),
            local_times,
            spilled_pairs: None,
        }
    }

    pub(super) fn reader(&mut self) -> &mut BlockReader<'a> {
        &mut self.reader.get_mut().unwrap_or_else(PoisonError::into_inner).0
    }

    /// Gives `worker` the next block. Returns its ticket, and the bytes that these steps remember.
    pub(super) fn next(&self, worker: &mut Worker) -> Option<(u64, usize)> {
        let ticket = self.read(&mut worker.block)?;
        let (Table { layout, options, .. }, block) = (self.table, &mut worker.block);
        // The first block is not folded if it holds the header.
        if self.allows_folding && (ticket > 0 || layout.header.is_none()) {
            // A violation in the block before or after needs these rows for its excerpt.
            let kept = if ticket == 0 && block.is_last { 1 } else { 2 * (ROWS_AROUND + 1) };
            block.split_folding(kept, &layout.syntax, &options.limits);
        } else {
            block.split(&layout.syntax, &options.limits);
        }
        self.origin.pass(ticket, |origin| {
            block.place(*origin);
            *origin = block.end();
        });
        self.parse(worker);
        let Worker { block, records, storage, .. } = worker;
        let rows = TableRows { table: self.table, block, records };
        let settle =
            |times: &InOrder<LocalTimes>| times.pass(ticket, |it| it.settle(storage, rows));
        let remembered = self.local_times.as_ref().map_or(0, settle);
        storage.pair(rows);
        if let Some(pairs) = &self.spilled_pairs {
            pairs.pass(ticket, |pairs| {
                for (at, answers) in pairs {
                    storage.with_pairing(*at, rows, |own, all| own.find(all, Some(answers)));
                }
            });
        }
        Some((ticket, remembered))
    }

    /// Splits all rows of a block that was folded.
    pub(super) fn unfold(&self, worker: &mut Worker) {
        worker.block.split(&self.table.layout.syntax, &self.table.options.limits);
        self.parse(worker);
    }

    /// Loads the next block, and returns its ticket.
    fn read(&self, block: &mut Block) -> Option<u64> {
        // No thread waits for this one while it has no ticket.
        self.read_ahead.iter().for_each(|work| work());
        spin_while(|| matches!(self.reader.try_lock(), Err(TryLockError::WouldBlock)));
        let mut guard = self.reader.lock().ok()?;
        let (reader, tickets) = &mut *guard;
        if !reader.has_more() || self.is_halted.load(Relaxed) {
            return None;
        }
        reader.next(block);
        self.is_halted.fetch_or(block.stop.is_some(), Relaxed);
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

    /// Goes through the rest of the table, and comes back to where it was. Each block is passed to
    /// `prepare` on any thread, and then to `look` in order.
    pub(super) fn preview(
        &mut self,
        (worker, threads): (&mut Worker, Threads),
        prepare: impl Fn(&mut Worker) + Sync,
        look: impl FnMut(&mut Worker) + Send,
    ) {
        let (disk, (reader, tickets)) =
            (self.table.disk(), self.reader.get_mut().unwrap_or_else(PoisonError::into_inner));
        reader.mark(disk);
        let start = *tickets;
        let earlier = (
            self.origin.copy(),
            self.local_times.as_mut().map(InOrder::copy),
            self.spilled_pairs.as_mut().map(InOrder::copy),
        );
        let look = InOrder::starting_at(start, look);
        let step = |worker: &mut Worker| {
            let Some((ticket, _)) = self.next(worker) else { return false };
            prepare(worker);
            look.pass(ticket, |look| look(worker));
            let is_over = worker.block.stop.is_some() || disk.check().is_err();
            !(self.is_halted.fetch_or(is_over, Relaxed) || is_over)
        };
        share(threads, worker, step, || {
            self.abandon();
            look.abandon();
        });
        let (reader, tickets) = self.reader.get_mut().unwrap_or_else(PoisonError::into_inner);
        reader.rewind();
        (*tickets, *self.is_halted.get_mut()) = (start, false);
        (self.origin, self.local_times, self.spilled_pairs) = earlier;
    }

    /// Spills what these steps remember, until that is at most `room` bytes. Returns what is left.
    pub(super) fn spill(&mut self, room: usize, worker: &mut Worker, threads: Threads) -> usize {
        let table = self.table;
        while let Some(mut trails) = self.local_times().and_then(|it| it.spill(room, table.disk()))
        {
            let take = |Worker { block, records, storage, .. }: &mut Worker| {
                trails.take(storage, TableRows { table, block, records })
            };
            self.preview((worker, threads), |_| {}, take);
            self.local_times().expect("they have just spilled").end_preview(trails);
        }
        self.local_times().map_or(0, |times| times.memory())
    }

    fn local_times(&mut self) -> Option<&mut LocalTimes<'a>> {
        self.local_times.as_mut().map(InOrder::get_mut)
    }

    /// Finds all rows' old selves at once, in those previous versions that are on disk.
    pub(super) fn look_up_spilled_pairs(&mut self, worker: &mut Worker, threads: Threads) {
        let mut questions =
            Vec::from_iter(self.table.checks().enumerate().filter_map(|(at, bound)| {
                let old = bound.previous()?.index.spilled.as_ref()?;
                Some((at, PairQuestions::new(old, self.table.disk())))
            }));
        if questions.is_empty() {
            return;
        }
        let ask = |worker: &mut Worker| {
            questions.iter_mut().for_each(|(at, own)| own.ask(worker.storage.ids(*at)))
        };
        self.preview((worker, threads), |_| {}, ask);
        let answers = questions.into_iter().map(|(at, own)| (at, own.answer()));
        self.spilled_pairs = Some(InOrder::new(answers.collect()));
    }

    /// Lets all threads pass, once one of them has panicked.
    pub(super) fn abandon(&self) {
        self.is_halted.store(true, Relaxed);
        self.origin.abandon();
        self.local_times.iter().for_each(InOrder::abandon);
        self.spilled_pairs.iter().for_each(InOrder::abandon);
    }
}
