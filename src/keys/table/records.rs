//! A table that keeps some bytes beside each key. A search waits for memory twice, for the bucket
//! and for the record, and then has the key, its number and those bytes.

use std::ops::RangeInclusive;

use prefetch_index::prefetch_index;

use super::buckets::{AHEAD, Buckets, TOO_MUCH_MEMORY};
use super::list::{KeyList, are_equal};
use super::pages::Pages;

const CHUNK_BYTES: RangeInclusive<usize> = 1 << 12..=1 << 22;
/// Records start at multiples of this, so that an address has more bits left for the chunk.
const ALIGNMENT: usize = 4;
const PLACES_A_CHUNK: usize = *CHUNK_BYTES.end() / ALIGNMENT;
/// A quarter of the addresses is kept spare, as a quarter of the key numbers is.
const MOST_CHUNKS: usize = (3 << 30) / PLACES_A_CHUNK;
/// A record starts with the key's number and length. The key and its bytes follow.
const HEAD_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Record {
    /// As a [`KeyTable`](super::KeyTable) would number the key.
    pub number: u32,
    address: u32,
}

#[derive(Default)]
pub(crate) struct RecordTable {
    /// These lead to addresses.
    buckets: Buckets,
    chunks: Vec<Pages<u8>>,
    used_in_last: usize,
    bytes: usize,
}

impl RecordTable {
    pub(crate) fn len(&self) -> usize {
        self.buckets.len()
    }

    /// Returns the record of each key. For a new one, `write` is given its place in `list`, and
    /// appends its bytes.
    #[inline]
    pub(crate) fn add(
        &mut self,
        list: &KeyList,
        mut write: impl FnMut(usize, &mut Vec<u8>),
    ) -> Vec<Record> {
        let (mut records, mut bytes) = (Vec::with_capacity(list.len()), Vec::new());
        for (at, &hash) in list.hashes.iter().enumerate() {
            self.buckets.prefetch(list.hashes.get(at + AHEAD));
            let (key, number) = (list.get(at), self.len() as u32);
            records.push(match self.buckets.find(hash, |address| self.has(address, key)) {
                Ok(address) => self.record(address),
                Err(free) => {
                    bytes.clear();
                    write(at, &mut bytes);
                    let address = self.store(number, key, &bytes);
                    self.buckets.add(free, hash, address);
                    Record { number, address: address as u32 }
                }
            });
        }
        records
    }

    /// Passes `each` the place of each key in `list`, and its record if it has one.
    #[inline]
    pub(crate) fn find_each(&self, list: &KeyList, mut each: impl FnMut(usize, Option<Record>)) {
        // The first record that has a key's hash, which is nearly always the key's own.
        let mut likely = [None; AHEAD];
        for next in 0..list.len() + AHEAD {
            self.buckets.prefetch(list.hashes.get(next + AHEAD));
            let ahead = self.buckets.likely(list.hashes.get(next));
            ahead.inspect(|&address| self.prefetch(address));
            let first = std::mem::replace(&mut likely[next % AHEAD], ahead);
            let Some(at) = next.checked_sub(AHEAD) else { continue };
            let key = list.get(at);
            let found = match first {
                Some(address) if !self.has(address, key) => {
                    self.buckets.find(list.hashes[at], |other| self.has(other, key)).ok()
                }
                first => first,
            };
            each(at, found.map(|address| self.record(address)));
        }
    }

    /// Starts to bring a record into the cache, or the first bytes of a long one.
    #[inline(always)]
    fn prefetch(&self, address: usize) {
        let bytes = self.bytes_at(address);
        prefetch_index(bytes, 0);
        prefetch_index(bytes, 47);
    }

    /// What was written for the key, followed by bytes of no meaning.
    #[inline(always)]
    pub(crate) fn bytes(&self, record: Record) -> &[u8] {
        self.split(record.address as usize).2
    }

    /// Each key's number, the key, and its [bytes](RecordTable::bytes), in no order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &[u8], &[u8])> {
        self.buckets.numbers().map(|address| self.split(address))
    }

    #[inline(always)]
    fn has(&self, address: usize, key: &[u8]) -> bool {
        are_equal(self.split(address).1, key)
    }

    #[inline(always)]
    fn record(&self, address: usize) -> Record {
        Record { number: self.split(address).0, address: address as u32 }
    }

    /// A record's number, its key, and the rest of its chunk.
    #[inline(always)]
    fn split(&self, address: usize) -> (u32, &[u8], &[u8]) {
        let (head, rest) = self.bytes_at(address).split_at(HEAD_BYTES);
        let [number, len]: [u32; 2] = bytemuck::pod_read_unaligned(head);
        let (key, rest) = rest.split_at(len as usize);
        (number, key, rest)
    }

    #[inline(always)]
    fn bytes_at(&self, address: usize) -> &[u8] {
        &self.chunks[address / PLACES_A_CHUNK][address % PLACES_A_CHUNK * ALIGNMENT..]
    }

    /// Returns the new record's address.
    #[inline(always)]
    fn store(&mut self, number: u32, key: &[u8], bytes: &[u8]) -> usize {
        let len = (HEAD_BYTES + key.len() + bytes.len()).next_multiple_of(ALIGNMENT);
        if self.chunks.last().is_none_or(|last| last.len() < self.used_in_last + len) {
            let usual =
                self.bytes.next_power_of_two().clamp(*CHUNK_BYTES.start(), *CHUNK_BYTES.end());
            self.chunks.push(Pages::zeroed(usual.max(len)));
            self.used_in_last = 0;
        }
        let (chunk, offset) = (self.chunks.len() - 1, self.used_in_last);
        let (head, rest) = self.chunks[chunk][offset..].split_at_mut(HEAD_BYTES);
        head.copy_from_slice(bytemuck::bytes_of(&[number, key.len() as u32]));
        rest[..key.len()].copy_from_slice(key);
        rest[key.len()..][..bytes.len()].copy_from_slice(bytes);
        self.used_in_last += len;
        self.bytes += len;
        chunk * PLACES_A_CHUNK + offset / ALIGNMENT
    }

    pub(crate) fn memory(&self) -> usize {
        if self.chunks.len() > MOST_CHUNKS {
            return TOO_MUCH_MEMORY;
        }
        self.bytes + self.buckets.memory()
    }
}
