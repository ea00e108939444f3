//! Records in the order of their keys: sorted runs, which are merged as they are read.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use prefetch_index::prefetch_index;

use super::disk::{Disk, Share};
use super::log::{Log, Reader, Record};

/// A longer run would sort more slowly, as it leaves the processor's caches.
const MOST_RUN_BYTES: usize = 32 << 20;
/// An entry is the first bytes of a key, and below them this many bits of its record's offset.
const OFFSET_BITS: u32 = 40;
const OFFSET_MASK: u128 = (1 << OFFSET_BITS) - 1;

/// Records with equal keys keep their order. It stays in memory until it is told to
/// [spill](Sorter::spill).
#[derive(Default)]
pub(crate) struct Sorter {
    share: Option<Share>,
    records: Vec<u8>,
    entries: Vec<u128>,
    runs: Vec<Reader>,
}

impl Sorter {
    pub(crate) fn on(disk: &Disk) -> Sorter {
        Sorter { share: Some(disk.share()), ..Sorter::default() }
    }

    #[inline]
    pub(crate) fn push(&mut self, key: &[u8], note: &[u8]) {
        self.entries.push(start_of(key) | self.records.len() as u128);
        Record { key, note }.write(&mut self.records);
        let held = self.held();
        let is_full = |share: &Share| held > MOST_RUN_BYTES || share.is_exceeded_by(held);
        if self.share.as_ref().is_some_and(is_full) {
            self.end_run();
        }
    }

    pub(crate) fn spill(&mut self, disk: &Disk) {
        if self.share.is_none() {
            self.share = Some(disk.share());
            self.end_run();
        }
    }

    /// The bytes that grow with the records.
    pub(crate) fn memory(&self) -> usize {
        if self.share.is_some() { 0 } else { self.held() }
    }

    #[inline]
    fn held(&self) -> usize {
        self.records.len() + size_of_val(&self.entries[..])
    }

    fn new_run(&self) -> Log {
        self.share.as_ref().map_or_else(Log::default, |share| Log::on(&share.disk))
    }

    fn end_run(&mut self) {
        const AHEAD: usize = 16;
        let (mut run, room) = (self.new_run(), self.share.as_ref().map_or(0, Share::bytes));
        let Sorter { records, entries, .. } = self;
        let offset = |entry: &u128| (entry & OFFSET_MASK) as usize;
        entries.sort_unstable();
        for alike in entries.chunk_by_mut(|a, b| a >> OFFSET_BITS == b >> OFFSET_BITS) {
            alike.sort_by_key(|entry| Record::read(&records[offset(entry)..]).0.key);
        }
        for (at, entry) in entries.iter().enumerate() {
            entries.get(at + AHEAD).inspect(|later| prefetch_index(&records[..], offset(later)));
            let record = &records[offset(entry)..];
            run.push_written(&record[..Record::read(record).1]);
        }
        // Its share may be smaller than what it has held.
        records.clear();
        records.shrink_to(room);
        entries.clear();
        entries.shrink_to(room / size_of::<u128>());
        self.runs.push(run.read());
    }

    pub(crate) fn sorted(mut self) -> Sorted {
        self.end_run();
        (self.records, self.entries) = Default::default();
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

/// The first bytes of a key, as a number that sorts as they do.
#[inline(always)]
fn start_of(key: &[u8]) -> u128 {
    let bytes = key.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; size_of::<u128>()];
        padded[..key.len()].copy_from_slice(key);
        padded
    });
    u128::from_be_bytes(bytes) & !OFFSET_MASK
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
            Some(Head { start: start_of(run.next()?.key), place, run })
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
            match top.run.next() {
                Some(record) => top.start = start_of(record.key),
                None => _ = PeekMut::pop(top),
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
