//! Records in the order of their keys: sorted runs, which are merged as they are read.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::thread::JoinHandle;

use prefetch_index::prefetch_index;

use super::disk::{Disk, Share};
use super::log::{Log, Reader};
use super::record::{self, Place, Record};

/// A longer run would sort more slowly, as it leaves the processor's caches.
const MOST_RUN_BYTES: usize = 32 << 20;
/// A shorter run is not worth a thread.
const LEAST_BYTES_FOR_A_THREAD: usize = 128 << 10;

/// Records with equal keys keep their order. It stays in memory until it is told to
/// [spill](Sorter::spill).
#[derive(Default)]
pub(crate) struct Sorter {
    share: Option<Share>,
    filling: Unsorted,
    /// The run before that. Its thread is none of rayon's, which may all be waiting for this sorter.
    sorting: Option<JoinHandle<(Reader, Unsorted)>>,
    runs: Vec<Reader>,
}

#[derive(Default)]
struct Unsorted {
    records: Vec<u8>,
    len: usize,
    /// For each record, its [order](Place::order) and its offset. Only the memory is kept.
    entries: Vec<u128>,
}

impl Unsorted {
    /// With what sorting it takes.
    #[inline]
    fn memory(&self) -> usize {
        self.records.len() + self.len * size_of::<u128>()
    }

    /// Moves the records to `run`, and keeps at most `room` bytes for the next ones.
    fn sort_into(mut self, mut run: Log, room: usize) -> (Reader, Unsorted) {
        const AHEAD: usize = 16;
        let (records, entries, mut start) = (&self.records[..], &mut self.entries, 0);
        entries.extend((0..self.len).map(|_| {
            let place = Place::at(records, start);
            place.order(records) | std::mem::replace(&mut start, place.end) as u128
        }));
        entries.sort_unstable();
        let offset = |entry: &u128| (entry % (1 << Place::FREE_BITS)) as usize;
        for alike in entries.chunk_by_mut(|a, b| (a ^ b) >> Place::FREE_BITS == 0) {
            alike.sort_by_key(|entry| &records[Place::at(records, offset(entry)).key]);
        }
        for (at, start) in entries.iter().map(offset).enumerate() {
            entries.get(at + AHEAD).inspect(|later| prefetch_index(records, offset(later)));
            run.push_written(&records[start..Place::at(records, start).end]);
        }
        entries.clear();
        self.records.clear();
        let is_too_large = self.records.capacity() > 2 * room;
        (run.read(), if is_too_large { Unsorted::default() } else { Unsorted { len: 0, ..self } })
    }
}

impl Sorter {
    pub(crate) fn on(disk: &Disk) -> Sorter {
        Sorter { share: Some(disk.share()), ..Sorter::default() }
    }

    #[inline]
    pub(crate) fn push(&mut self, key: &[u8], note: &[u8]) {
        self.push_with(|bytes| bytes.extend_from_slice(key), |bytes| bytes.extend_from_slice(note));
    }

    /// The record is whatever `key` and `note` append.
    #[inline]
    pub(crate) fn push_with(
        &mut self,
        key: impl FnOnce(&mut Vec<u8>),
        note: impl FnOnce(&mut Vec<u8>),
    ) {
        record::write(&mut self.filling.records, key, note);
        self.filling.len += 1;
        // One run fills while another is sorted.
        let held = self.filling.memory();
        let is_full = |share: &Share| held > MOST_RUN_BYTES || share.is_exceeded_by(2 * held);
        if self.share.as_ref().is_some_and(is_full) {
            self.end_run(true);
        }
    }

    pub(crate) fn spill(&mut self, disk: &Disk) {
        if self.share.is_none() {
            self.share = Some(disk.share());
            self.end_run(false);
        }
    }

    /// The bytes that grow with the records.
    pub(crate) fn memory(&self) -> usize {
        if self.share.is_some() { 0 } else { self.filling.memory() }
    }

    fn new_run(&self) -> Log {
        self.share.as_ref().map_or_else(Log::default, |share| Log::on(&share.disk))
    }

    #[cold]
    fn end_run(&mut self, may_go_on: bool) {
        let mut spare = Unsorted::default();
        if let Some(thread) = self.sorting.take() {
            let run;
            (run, spare) = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            self.runs.push(run);
        }
        let full = std::mem::replace(&mut self.filling, spare);
        let (run, room) = (self.new_run(), self.share.as_ref().map_or(0, |own| own.bytes() / 2));
        let wants_thread = may_go_on && full.memory() >= LEAST_BYTES_FOR_A_THREAD;
        match self.share.as_ref().filter(|own| wants_thread && own.disk.allows_threads()) {
            Some(own) => self.sorting = own.disk.spawn(move || full.sort_into(run, room)),
            None => {
                let sorted;
                (sorted, self.filling) = full.sort_into(run, room);
                self.runs.push(sorted);
            }
        }
    }

    pub(crate) fn sorted(mut self) -> Sorted {
        self.end_run(false);
        self.filling = Unsorted::default();
        // Each run that is being merged holds a page in memory.
        let at_once = self.share.as_ref().map_or(1, |own| own.bytes() / own.disk.page_bytes());
        while self.runs.len() > at_once {
            self.runs = self.runs.chunks(at_once).map(|runs| self.merged(runs)).collect();
        }
        Sorted::of(&self.runs)
    }

    fn merged(&self, runs: &[Reader]) -> Reader {
        let (mut sorted, mut run) = (Sorted::of(runs), self.new_run());
        while let Some(record) = sorted.next() {
            run.push_record(record);
        }
        run.read()
    }
}

/// A place among sorted records. A clone goes on from the same place.
#[derive(Clone, Default)]
pub(crate) struct Sorted {
    heads: BinaryHeap<Head>,
    /// Whether the top one has been read.
    is_spent: bool,
}

/// A run that has a current record. The one that comes first is the greatest.
#[derive(Clone)]
struct Head {
    start: u128,
    place: usize,
    run: Box<Reader>,
}

impl Sorted {
    fn of(runs: &[Reader]) -> Sorted {
        let heads = runs.iter().enumerate().filter_map(|(place, run)| {
            let mut run = Box::new(run.clone());
            run.advance().then(|| Head { start: run.current_order(), place, run })
        });
        Sorted { heads: heads.collect(), is_spent: false }
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Option<Record<'_>> {
        self.next_if(|_| true)
    }

    /// The next record, unless `is_wanted` refuses its key.
    #[inline]
    pub(super) fn next_if(&mut self, is_wanted: impl FnOnce(&[u8]) -> bool) -> Option<Record<'_>> {
        if self.is_spent
            && let Some(mut top) = self.heads.peek_mut()
        {
            if top.run.advance() {
                top.start = top.run.current_order();
            } else {
                PeekMut::pop(top);
            }
        }
        let record = self.heads.peek()?.run.current();
        self.is_spent = is_wanted(record.key);
        self.is_spent.then_some(record)
    }
}

impl Ord for Head {
    #[inline]
    fn cmp(&self, other: &Head) -> Ordering {
        if self.start != other.start {
            return other.start.cmp(&self.start);
        }
        (other.run.current().key, other.place).cmp(&(self.run.current().key, self.place))
    }
}

impl PartialOrd for Head {
    #[inline]
    fn partial_cmp(&self, other: &Head) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Head {
    fn eq(&self, other: &Head) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Head {}
