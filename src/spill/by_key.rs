//! Notes, gathered by their keys. A key is stored behind its hash, so that keys which start alike
//! still sort by their first bytes.

use std::hash::{BuildHasher, Hasher};

use foldhash::SharedSeed;
use foldhash::quality::SeedableRandomState;
use serde::Serialize;

use super::disk::Disk;
use super::encode;
use super::log::{Log, Reader};
use super::record::Record;
use super::sorter::Sorter;

type Hash = [u8; 4];

#[inline]
fn hash(key: &[u8]) -> Hash {
    let mut hasher = SeedableRandomState::with_seed(1, SharedSeed::global_random()).build_hasher();
    hasher.write(key);
    (hasher.finish() as u32).to_be_bytes()
}

/// A step of a fold that keeps a key's first note. The notes must not be empty.
pub(crate) fn keep_first(kept: &mut Vec<u8>, note: &[u8]) {
    if kept.is_empty() {
        kept.extend_from_slice(note);
    }
}

pub(crate) fn keep_last(kept: &mut Vec<u8>, note: &[u8]) {
    note.clone_into(kept);
}

pub(crate) struct ByKey {
    pub(super) disk: Disk,
    sorter: Sorter,
}

impl ByKey {
    pub(crate) fn on(disk: &Disk) -> ByKey {
        ByKey { disk: disk.clone(), sorter: Sorter::on(disk) }
    }

    #[inline]
    pub(crate) fn push(&mut self, key: &[u8], note: &impl Serialize) {
        self.push_with(key, |bytes| encode(note, bytes));
    }

    /// The note is whatever `write` appends.
    #[inline]
    pub(crate) fn push_with(&mut self, key: &[u8], write: impl FnOnce(&mut Vec<u8>)) {
        let write_key = |bytes: &mut Vec<u8>| {
            bytes.extend(hash(key));
            bytes.extend_from_slice(key);
        };
        self.sorter.push_with(write_key, write);
    }

    /// Passes `each` all records of one key in the order in which they came, and then those of
    /// another. It is told whether a record is the first of its key.
    #[inline]
    pub(crate) fn for_each(self, mut each: impl FnMut(Record, bool)) {
        let (mut sorted, mut last) = (self.sorter.sorted(), Vec::new());
        while let Some(Record { key, note }) = sorted.next() {
            let is_first = key != last;
            if is_first {
                key.clone_into(&mut last);
            }
            each(Record { key: &key[size_of::<Hash>()..], note }, is_first);
        }
    }

    /// `step` folds the notes of each key into bytes that start empty. `done` gets what is left.
    pub(crate) fn fold(
        self,
        mut step: impl FnMut(&mut Vec<u8>, &[u8]),
        mut done: impl FnMut(Record),
    ) {
        let (mut key, mut folded, mut has_any) = (Vec::new(), Vec::new(), false);
        self.for_each(|record, is_first| {
            if is_first {
                if std::mem::replace(&mut has_any, true) {
                    done(Record { key: &key, note: &folded });
                }
                record.key.clone_into(&mut key);
                folded.clear();
            }
            step(&mut folded, record.note);
        });
        if has_any {
            done(Record { key: &key, note: &folded });
        }
    }

    /// Like [`ByKey::fold`], and keeps what is left of each key.
    pub(crate) fn into_dictionary(
        self,
        step: impl FnMut(&mut Vec<u8>, &[u8]),
        mut done: impl FnMut(Record),
    ) -> Dictionary {
        let (mut log, mut page_starts) = (Log::on(&self.disk), Vec::new());
        self.fold(step, |record| {
            if log.starts_page() {
                page_starts.push(hash(record.key));
            }
            log.push_record(record);
            done(record);
        });
        Dictionary { records: log.read(), page_starts }
    }
}

/// One note for each key, on disk.
pub(crate) struct Dictionary {
    pub(super) records: Reader,
    /// The hash of each page's first key.
    page_starts: Vec<Hash>,
}

/// Finds keys in the order in which [`ByKey::for_each`] gives them, and reads no page twice.
pub(super) struct Cursor<'a> {
    page_starts: &'a [Hash],
    records: Reader,
    /// The hash of the current record's key, if there is such a record.
    current: Option<Hash>,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(Dictionary { records, page_starts }: &'a Dictionary) -> Cursor<'a> {
        Cursor { page_starts, records: records.clone(), current: None }
    }

    pub(super) fn find(&mut self, key: &[u8]) -> Option<&[u8]> {
        let wanted = hash(key);
        let ahead = self.page_starts.get(self.records.next_page..)?;
        if ahead.first().is_some_and(|&start| start < wanted) {
            let skipped = ahead.partition_point(|&start| start < wanted) - 1;
            self.records.skip_to(self.records.next_page + skipped);
            self.current = None;
        }
        while self.current.is_none_or(|own| (own, self.records.current().key) < (wanted, key)) {
            self.current = self.records.next().map(|record| hash(record.key));
            self.current?;
        }
        let found = self.records.current();
        (found.key == key).then_some(found.note)
    }
}
