//! A table for all cells of a column. Most cells are short, and each of those is copied, hashed and
//! compared as one number.

use std::hash::BuildHasher;

use super::buckets::{AHEAD, Buckets, FREE};
use super::list::{SEED, hash};

/// A short text, filled up with zeros, and its length in the last byte. For any other text, where
/// it starts and ends in [`Texts::long`], and [`LONG`] in the last byte.
type Packed = [u8; 16];
const LONG: u8 = u8::MAX;

/// By the length of a short text, the bits that it takes.
const MASKS: [u128; 16] = {
    let (mut masks, mut len) = ([0; 16], 0);
    while len < masks.len() {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// The first `len` bytes of `padded`, if those are short, and their hash.
#[inline(always)]
fn pack(padded: &[u8], len: usize) -> (Option<Packed>, u32) {
    let Some(mask) = MASKS.get(len) else { return (None, hash(&padded[..len])) };
    let bytes = padded.first_chunk().copied().unwrap_or_else(|| {
        let mut bytes = Packed::default();
        bytes[..len].copy_from_slice(&padded[..len]);
        bytes
    });
    let packed = u128::from_le_bytes(bytes) & mask | (len as u128) << 120;
    (Some(packed.to_le_bytes()), (SEED.hash_one(packed) as u32).max(FREE + 1))
}

#[derive(Default)]
struct Texts {
    packed: Vec<Packed>,
    long: Vec<u8>,
}

impl Texts {
    #[inline(always)]
    fn get(&self, at: usize) -> &[u8] {
        let packed = &self.packed[at];
        packed.get(..packed[15].into()).unwrap_or_else(|| {
            let [start, end]: [u64; 2] = bytemuck::cast(*packed);
            &self.long[u64::from_le(start) as usize..(u64::from_le(end) << 8 >> 8) as usize]
        })
    }

    fn push_long(&mut self, text: &[u8]) {
        let start = self.long.len() as u128;
        self.long.extend_from_slice(text);
        let packed = start | (self.long.len() as u128) << 64 | u128::from(LONG) << 120;
        self.packed.push(packed.to_le_bytes());
    }

    fn clear(&mut self) {
        self.packed.clear();
        self.long.clear();
    }

    fn memory(&self) -> usize {
        size_of_val(&self.packed[..]) + self.long.len()
    }
}

/// Texts with their hashes, which any thread can work out for any table.
#[derive(Default)]
pub(crate) struct TextList {
    texts: Texts,
    hashes: Vec<u32>,
}

impl TextList {
    /// Adds the first `len` bytes of `padded`. It is quicker if more bytes follow them.
    #[inline(always)]
    pub(crate) fn push(&mut self, padded: &[u8], len: usize) {
        let (short, hash) = pack(padded, len);
        match short {
            Some(packed) => self.texts.packed.push(packed),
            None => self.texts.push_long(&padded[..len]),
        }
        self.hashes.push(hash);
    }

    pub(crate) fn clear(&mut self) {
        self.texts.clear();
        self.hashes.clear();
    }

    pub(crate) fn memory(&self) -> usize {
        self.texts.memory() + size_of_val(&self.hashes[..])
    }
}

/// Numbers distinct texts from 0, in the order in which they come. The empty text gets no number.
#[derive(Default)]
pub(crate) struct TextTable {
    buckets: Buckets,
    texts: Texts,
}

impl TextTable {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.texts.packed.len()
    }

    /// Adds the texts in `list`, and appends the number of each to `numbers`.
    pub(crate) fn add_all(&mut self, list: &TextList, numbers: &mut Vec<Option<u32>>) {
        let TextTable { buckets, texts } = self;
        let is_large = !buckets.fits_in_cache();
        let listed = list.texts.packed.iter().zip(&list.hashes).enumerate();
        numbers.extend(listed.map(|(at, (packed, &hash))| {
            if is_large {
                buckets.prefetch(list.hashes.get(at + AHEAD));
            }
            let found = match packed[15] {
                0 => return None,
                LONG => buckets.find(hash, |number| texts.get(number) == list.texts.get(at)),
                _ => buckets.find(hash, |number| texts.packed[number] == *packed),
            };
            let number = found.unwrap_or_else(|free| {
                buckets.add(free, hash, texts.packed.len());
                match packed[15] {
                    LONG => texts.push_long(list.texts.get(at)),
                    _ => texts.packed.push(*packed),
                }
                texts.packed.len() - 1
            });
            Some(number as u32)
        }));
    }

    /// The number of the first `len` bytes of `padded`.
    #[inline(always)]
    pub(crate) fn find(&self, padded: &[u8], len: usize) -> Option<usize> {
        let TextTable { buckets, texts } = self;
        match pack(padded, len) {
            (Some(packed), hash) => {
                buckets.find(hash, |number| texts.packed[number] == packed).ok()
            }
            (None, hash) => buckets.find(hash, |number| *texts.get(number) == padded[..len]).ok(),
        }
    }

    #[inline(always)]
    pub(crate) fn text(&self, number: usize) -> &[u8] {
        self.texts.get(number)
    }

    pub(crate) fn clear(&mut self) {
        self.buckets.clear();
        self.texts.clear();
    }

    /// Bytes in use.
    pub(crate) fn memory(&self) -> usize {
        self.texts.memory() + self.buckets.memory()
    }
}
