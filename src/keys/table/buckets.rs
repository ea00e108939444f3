//! From a key's hash to the numbers of the keys that have that hash.

use prefetch_index::prefetch_index;
use wide::u32x8;

use super::pages::Pages;

/// While one key of a list is looked up, memory is fetched for the key this much further on.
pub(super) const AHEAD: usize = 16;
/// So many buckets, and their keys, need no such help.
const STAY_IN_CACHE: usize = 1 << 11;
/// What a table reports when it runs out of numbers, so that the memory limit stops the check.
pub(super) const TOO_MUCH_MEMORY: usize = usize::MAX >> 14;

const SLOTS: usize = 8;
/// Past this average, too many keys spill into the next bucket.
const MOST_A_BUCKET: usize = 6;
/// The hash in a slot that is not in use. No key has it.
pub(super) const FREE: u32 = 0;

/// The hashes, and the numbers that go with them: one cache line. It fills from its first slot.
type Bucket = [[u32; SLOTS]; 2];

/// A free slot, by its bucket and its place there.
pub(super) struct FreeSlot(usize, usize);

/// The top bits of a hash choose its home bucket. If that is full, it goes in the next with room.
#[derive(Clone, Debug, Default)]
pub(super) struct Buckets {
    /// None, or a power of two.
    buckets: Pages<Bucket>,
    len: usize,
}

impl Buckets {
    /// How many slots are in use.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn fits_in_cache(&self) -> bool {
        self.buckets.len() <= STAY_IN_CACHE
    }

    /// Starts to bring a home into the cache, and the bucket that it spills into.
    #[inline(always)]
    pub(super) fn prefetch(&self, hash: Option<&u32>) {
        if let Some(&hash) = hash {
            let (buckets, home) = (&*self.buckets, home(hash, &self.buckets));
            prefetch_index(buckets, home);
            prefetch_index(buckets, home + 1);
        }
    }

    /// The first number that has this hash.
    #[inline(always)]
    pub(super) fn likely(&self, hash: Option<&u32>) -> Option<usize> {
        self.find(*hash?, |_| true).ok()
    }

    /// The key's number, or else the slot for it.
    #[inline(always)]
    pub(super) fn find(
        &self,
        hash: u32,
        is_key: impl Fn(usize) -> bool,
    ) -> Result<usize, FreeSlot> {
        let buckets = &*self.buckets;
        let mut at = home(hash, buckets);
        while let Some([hashes, numbers]) = buckets.get(at) {
            let mut matches = slots_with(hash, hashes);
            while matches != 0 {
                let number = numbers[matches.trailing_zeros() as usize] as usize;
                if is_key(number) {
                    return Ok(number);
                }
                matches &= matches - 1;
            }
            match slots_with(FREE, hashes) {
                0 => at = (at + 1) & (buckets.len() - 1),
                free => return Err(FreeSlot(at, free.trailing_zeros() as usize)),
            }
        }
        Err(FreeSlot(0, 0))
    }

    #[inline(always)]
    pub(super) fn add(&mut self, mut free: FreeSlot, hash: u32, number: usize) {
        if self.len >= self.buckets.len() * MOST_A_BUCKET {
            self.double();
            free = self.find(hash, |_| false).expect_err("no key is accepted");
        }
        let FreeSlot(at, slot) = free;
        let [hashes, numbers] = &mut self.buckets[at];
        (hashes[slot], numbers[slot]) = (hash, number as u32);
        self.len += 1;
    }

    #[cold]
    fn double(&mut self) {
        let len = (2 * self.buckets.len()).max(1);
        let old = std::mem::replace(&mut self.buckets, Pages::zeroed(len));
        let buckets = &mut *self.buckets;
        // Searching a bucket that has just been written would stall the processor.
        let mut lens = vec![0_u8; len];
        for [hashes, numbers] in old.iter() {
            for (&hash, &number) in hashes.iter().zip(numbers).take_while(|slot| *slot.0 != FREE) {
                let mut at = home(hash, buckets);
                while usize::from(lens[at]) == SLOTS {
                    at = (at + 1) & (len - 1);
                }
                let slot = usize::from(lens[at]);
                (buckets[at][0][slot], buckets[at][1][slot]) = (hash, number);
                lens[at] += 1;
            }
        }
    }

    /// In no order.
    pub(super) fn numbers(&self) -> impl Iterator<Item = usize> {
        let slots = self.buckets.iter().flat_map(|[hashes, numbers]| hashes.iter().zip(numbers));
        slots.filter(|slot| *slot.0 != FREE).map(|slot| *slot.1 as usize)
    }

    pub(super) fn clear(&mut self) {
        self.buckets.fill(Bucket::default());
        self.len = 0;
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&*self.buckets)
    }
}

#[inline(always)]
fn home(hash: u32, buckets: &[Bucket]) -> usize {
    ((u64::from(hash) * buckets.len() as u64) >> 32) as usize
}

/// One bit for each slot.
#[inline(always)]
fn slots_with(hash: u32, hashes: &[u32; SLOTS]) -> u32 {
    u32x8::from(*hashes).simd_eq(u32x8::splat(hash)).to_bitmask()
}
