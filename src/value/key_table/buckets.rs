//! From a key's hash to the numbers of the keys that have that hash.

use std::hint::black_box;

const SLOTS: usize = 8;
/// Past this average, too many keys spill into the next bucket.
const MOST_A_BUCKET: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
struct Bucket {
    hashes: [u32; SLOTS],
    numbers: [u32; SLOTS],
}

/// The top bits of a hash choose its home bucket. If that is full, it goes in the next with room.
#[derive(Debug, Default)]
pub(super) struct Buckets {
    /// None, or a power of two.
    buckets: Vec<Bucket>,
    /// How many slots of each are in use.
    lens: Vec<u8>,
}

impl Buckets {
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, at: usize) -> usize {
        (at + 1) & (self.buckets.len() - 1)
    }

    /// Brings the homes of `hashes` into the cache. These loads do not depend on each other, so
    /// the processor waits for memory once for many of them.
    #[inline]
    pub(super) fn fetch(&self, hashes: &[u32]) {
        black_box(hashes.iter().fold(0, |all, &hash| {
            let at = self.home(hash);
            // A bucket may lie in two cache lines.
            let Bucket { hashes: [first, ..], numbers: [.., last] } = self.buckets[at];
            all | first | last | u32::from(self.lens[at])
        }));
    }

    #[inline(always)]
    pub(super) fn find(&self, hash: u32, is_key: impl Fn(usize) -> bool) -> Option<usize> {
        let mut at = self.home(hash);
        loop {
            let (bucket, len) = (self.buckets.get(at)?, usize::from(self.lens[at]));
            let mut matches = 0_u32;
            for slot in 0..SLOTS {
                matches |= u32::from(bucket.hashes[slot] == hash) << slot;
            }
            matches &= (1 << len) - 1;
            while matches != 0 {
                let number = bucket.numbers[matches.trailing_zeros() as usize] as usize;
                if is_key(number) {
                    return Some(number);
                }
                matches &= matches - 1;
            }
            if len < SLOTS {
                return None;
            }
            at = self.after(at);
        }
    }

    /// Numbers must come in order, from 0.
    #[inline(always)]
    pub(super) fn add(&mut self, hash: u32, number: usize) {
        if number >= self.buckets.len() * MOST_A_BUCKET {
            self.double();
        }
        self.put(self.room_for(hash), hash, number as u32);
    }

    #[inline(always)]
    fn room_for(&self, hash: u32) -> usize {
        let mut at = self.home(hash);
        while usize::from(self.lens[at]) == SLOTS {
            at = self.after(at);
        }
        at
    }

    #[inline(always)]
    fn put(&mut self, at: usize, hash: u32, number: u32) {
        let (bucket, slot) = (&mut self.buckets[at], usize::from(self.lens[at]));
        (bucket.hashes[slot], bucket.numbers[slot]) = (hash, number);
        self.lens[at] += 1;
    }

    /// Works in place, since fresh memory costs more than the moves. Homes move up, so the buckets
    /// are emptied from the last to the first.
    #[cold]
    fn double(&mut self) {
        let old_len = self.buckets.len();
        self.buckets.resize((2 * old_len).max(1), Bucket::default());
        self.lens.resize(self.buckets.len(), 0);
        // The few whose way leads through buckets that are yet to be emptied.
        let mut waiting = Vec::new();
        for at in (0..old_len).rev() {
            let (bucket, len) = (self.buckets[at], std::mem::take(&mut self.lens[at]));
            for (&hash, &number) in bucket.hashes.iter().zip(&bucket.numbers).take(len.into()) {
                let room = self.room_for(hash);
                if (at..=room).contains(&self.home(hash)) {
                    self.put(room, hash, number);
                } else {
                    waiting.push((hash, number));
                }
            }
        }
        for (hash, number) in waiting {
            self.put(self.room_for(hash), hash, number);
        }
    }

    pub(super) fn clear(&mut self) {
        self.lens.fill(0);
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&self.buckets[..]) + self.lens.len()
    }
}
