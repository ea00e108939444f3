//! Records in the order in which they came.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::disk::Disk;
use super::encode;
use super::record::{self, Place, Record};

/// It stays in memory until it is told to [spill](Log::spill).
#[derive(Default)]
pub(crate) struct Log {
    disk: Option<Disk>,
    /// Each holds whole records.
    pages: Vec<Range<u64>>,
    /// The records that are in no page yet.
    tail: Vec<u8>,
}

impl Log {
    pub(crate) fn on(disk: &Disk) -> Log {
        Log { disk: Some(disk.clone()), ..Log::default() }
    }

    #[inline]
    pub(crate) fn push(&mut self, note: &impl Serialize) {
        record::write(&mut self.tail, |_| {}, |bytes| encode(note, bytes));
        self.turn_full_page();
    }

    #[inline]
    pub(crate) fn push_record(&mut self, Record { key, note }: Record) {
        record::write(
            &mut self.tail,
            |bytes| bytes.extend_from_slice(key),
            |bytes| bytes.extend_from_slice(note),
        );
        self.turn_full_page();
    }

    /// Takes what [`record::write`] wrote.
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
        let Log { disk, pages, tail } = self;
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
    current: Place,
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
        self.current = Place::at(&self.page, self.current.end);
        true
    }

    #[inline(always)]
    pub(super) fn current(&self) -> Record<'_> {
        self.current.record(&self.page)
    }

    /// See [`Place::order`].
    #[inline(always)]
    pub(super) fn current_order(&self) -> u128 {
        self.current.order(&self.page)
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
        (self.next_page, self.current.end) = (page, self.page.len());
    }

    #[cold]
    fn load_page(&mut self) -> bool {
        let (Some(disk), Some(place)) = (&self.disk, self.pages.get(self.next_page)) else {
            return false;
        };
        let is_read = disk.read(place, Arc::make_mut(&mut self.page)).is_some();
        if is_read {
            (self.next_page, self.current) = (self.next_page + 1, Place::default());
        } else {
            self.skip_to(self.pages.len());
        }
        is_read
    }
}
