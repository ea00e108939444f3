//! Records in the order in which they came.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::disk::Disk;
use super::encode;

/// In place of a length that does not fit in a byte, and follows in eight.
const LONG: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub key: &'a [u8],
    pub note: &'a [u8],
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub(super) fn write(self, bytes: &mut Vec<u8>) {
        for len in [self.key.len(), self.note.len()] {
            bytes.push(len.min(LONG.into()) as u8);
            if len >= LONG.into() {
                bytes.extend((len as u64).to_le_bytes());
            }
        }
        bytes.extend_from_slice(self.key);
        bytes.extend_from_slice(self.note);
    }

    /// The record that `bytes` start with, and how many of them it takes.
    #[inline(always)]
    pub(super) fn read(bytes: &'a [u8]) -> (Record<'a>, usize) {
        let mut rest = bytes;
        let (key_len, note_len) = (take_len(&mut rest), take_len(&mut rest));
        let (key, note) = rest[..key_len + note_len].split_at(key_len);
        (Record { key, note }, bytes.len() - rest.len() + key_len + note_len)
    }
}

#[inline(always)]
fn take_len(bytes: &mut &[u8]) -> usize {
    let first = bytes[0];
    *bytes = &bytes[1..];
    if first != LONG {
        return first.into();
    }
    let (long, rest) = bytes.split_at(size_of::<u64>());
    *bytes = rest;
    u64::from_le(bytemuck::pod_read_unaligned(long)) as usize
}

/// It stays in memory until it is told to [spill](Log::spill).
#[derive(Default)]
pub(crate) struct Log {
    disk: Option<Disk>,
    /// Each holds whole records.
    pages: Vec<Range<u64>>,
    /// The records that are in no page yet.
    tail: Vec<u8>,
    /// Used again for each note.
    buffer: Vec<u8>,
}

impl Log {
    pub(crate) fn on(disk: &Disk) -> Log {
        Log { disk: Some(disk.clone()), ..Log::default() }
    }

    #[inline]
    pub(crate) fn push(&mut self, note: &impl Serialize) {
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.clear();
        encode(note, &mut buffer);
        self.push_record(Record { key: &[], note: &buffer });
        self.buffer = buffer;
    }

    #[inline]
    pub(crate) fn push_record(&mut self, record: Record) {
        record.write(&mut self.tail);
        self.turn_full_page();
    }

    /// Takes what [`Record::write`] wrote.
    #[inline]
    pub(super) fn push_written(&mut self, record: &[u8]) {
        self.tail.extend_from_slice(record);
        self.turn_full_page();
    }

    #[inline]
    fn turn_full_page(&mut self) {
        if self.disk.as_ref().is_some_and(|disk| self.tail.len() >= disk.page_bytes()) {
            self.turn_page();
        }
    }

    fn turn_page(&mut self) {
        if let Some(disk) = self.disk.as_ref().filter(|_| !self.tail.is_empty()) {
            self.pages.extend(disk.append(&self.tail));
            self.tail.clear();
        }
    }

    /// Whether the next record will be the first of a page.
    pub(super) fn starts_page(&self) -> bool {
        self.tail.is_empty()
    }

    pub(crate) fn spill(&mut self, disk: &Disk) {
        if self.disk.is_none() {
            let mut earlier = std::mem::replace(self, Log::on(disk)).read();
            while let Some(record) = earlier.next() {
                self.push_record(record);
            }
        }
    }

    /// The bytes that grow with the records.
    pub(crate) fn memory(&self) -> usize {
        if self.disk.is_some() { 0 } else { self.tail.len() }
    }

    pub(crate) fn retain(&mut self, mut is_kept: impl FnMut(Record) -> bool) {
        let empty = Log { disk: self.disk.clone(), ..Log::default() };
        let mut earlier = std::mem::replace(self, empty).read();
        while let Some(record) = earlier.next() {
            if is_kept(record) {
                self.push_record(record);
            }
        }
    }

    /// Records that are pushed later are not among those that it gives.
    pub(crate) fn read_so_far(&mut self) -> Reader {
        self.turn_page();
        let (disk, pages, page) =
            (self.disk.clone(), self.pages[..].into(), self.tail.clone().into());
        Reader { disk, pages, page, ..Reader::default() }
    }

    pub(crate) fn read(mut self) -> Reader {
        self.turn_page();
        let Log { disk, pages, tail, .. } = self;
        let page = if disk.is_some() { Vec::new() } else { tail };
        Reader { disk, pages: pages.into(), page: page.into(), ..Reader::default() }
    }
}

/// A place in a finished log. A clone costs little, and goes on from the same place.
#[derive(Clone, Default)]
pub(crate) struct Reader {
    disk: Option<Disk>,
    pages: Arc<[Range<u64>]>,
    pub(super) next_page: usize,
    page: Arc<Vec<u8>>,
    /// Where the last record that was read lies in `page`.
    current: Range<usize>,
}

impl Reader {
    #[inline]
    pub(crate) fn next(&mut self) -> Option<Record<'_>> {
        self.advance().then(|| self.current())
    }

    /// Moves to the next record, and returns whether there is one.
    #[inline]
    pub(super) fn advance(&mut self) -> bool {
        if self.current.end == self.page.len() && !self.load_page() {
            return false;
        }
        let start = self.current.end;
        self.current = start..start + Record::read(&self.page[start..]).1;
        true
    }

    #[inline]
    pub(super) fn current(&self) -> Record<'_> {
        Record::read(&self.page[self.current.clone()]).0
    }

    pub(crate) fn has_more(&self) -> bool {
        self.current.end < self.page.len() || self.next_page < self.pages.len()
    }

    /// `None` if the log is in memory.
    pub(crate) fn disk(&self) -> Option<&Disk> {
        self.disk.as_ref()
    }

    /// The next record will be the first of that page.
    pub(super) fn skip_to(&mut self, page: usize) {
        (self.next_page, self.current) = (page, self.page.len()..self.page.len());
    }

    fn load_page(&mut self) -> bool {
        let (Some(disk), Some(place)) = (&self.disk, self.pages.get(self.next_page)) else {
            return false;
        };
        let is_read = disk.read(place, Arc::make_mut(&mut self.page)).is_some();
        if is_read {
            (self.next_page, self.current) = (self.next_page + 1, 0..0);
        } else {
            self.skip_to(self.pages.len());
        }
        is_read
    }
}
