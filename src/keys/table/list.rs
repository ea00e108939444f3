//! Many short byte strings in one allocation.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use foldhash::quality::RandomState;
use prefetch_index::prefetch_index;

use super::buckets::FREE;

#[derive(Clone, Debug, Default)]
pub(crate) struct ByteList {
    bytes: Vec<u8>,
    /// Where each item ends. Empty while all have the same width, as numbers and most ids do.
    ends: Vec<usize>,
    width: usize,
    len: usize,
}

impl ByteList {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn get(&self, at: usize) -> &[u8] {
        if self.ends.is_empty() {
            &self.bytes[at * self.width..][..self.width]
        } else {
            &self.bytes[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]]
        }
    }

    /// Starts to bring an item into the cache.
    #[inline(always)]
    pub(super) fn prefetch(&self, at: usize) {
        let item = self.get(at);
        prefetch_index(item, 0);
        prefetch_index(item, item.len());
    }

    /// Starts to bring into the cache what tells where an item is.
    #[inline(always)]
    pub(super) fn prefetch_place(&self, at: usize) {
        if !self.ends.is_empty() {
            prefetch_index(&self.ends, at);
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, item: &[u8]) {
        self.push_with(|bytes| bytes.extend_from_slice(item));
    }

    pub(crate) fn push_empty(&mut self, count: usize) {
        if self.bytes.is_empty() {
            (self.width, self.len) = (0, self.len + count);
        } else {
            (0..count).for_each(|_| self.push(&[]));
        }
    }

    /// The item is whatever `write` appends.
    #[inline(always)]
    pub(crate) fn push_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        write(&mut self.bytes);
        if !self.ends.is_empty() {
            self.ends.push(self.bytes.len());
        } else if self.bytes.len() - start != self.width {
            self.end_other_width();
        }
        self.len += 1;
    }

    #[cold]
    fn end_other_width(&mut self) {
        if self.len == 0 {
            self.width = self.bytes.len();
        } else {
            self.ends.extend((1..=self.len).map(|count| count * self.width));
            self.ends.push(self.bytes.len());
        }
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
        self.len = 0;
    }

    pub(crate) fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(&self.ends[..])
    }
}

/// Keys with their hashes, which any thread can work out for any table.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeyList {
    pub(super) keys: ByteList,
    pub(super) hashes: Vec<u32>,
}

impl KeyList {
    /// Replaces the keys with those that `write` pushes.
    #[inline]
    pub(crate) fn fill(&mut self, write: impl FnOnce(&mut ByteList)) {
        self.clear();
        self.extend(write);
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.keys.clear();
        self.hashes.clear();
    }

    /// Adds the keys that `write` pushes.
    #[inline]
    pub(crate) fn extend(&mut self, write: impl FnOnce(&mut ByteList)) {
        let KeyList { keys, hashes } = self;
        write(keys);
        // Hashing a key straight after it is written would stall the processor.
        hashes.extend((hashes.len()..keys.len()).map(|at| hash(keys.get(at))));
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> &[u8] {
        self.keys.get(at)
    }

    pub(crate) fn len(&self) -> usize {
        self.hashes.len()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|at| self.get(at))
    }
}

/// It is random for each process, so no file can be made to collide.
pub(super) static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[inline]
pub(super) fn hash(key: &[u8]) -> u32 {
    let mut hasher = SEED.build_hasher();
    hasher.write(key);
    (hasher.finish() as u32).max(FREE + 1)
}

/// Most keys are two words at most, which are quicker to compare than to call `memcmp` for.
#[inline(always)]
pub(super) fn are_equal(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        len if len != b.len() => false,
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        8..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
        _ => a == b,
    }
}
