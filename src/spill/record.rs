//! One record as bytes: the length of its key, that of its note, and then the two.

use std::ops::Range;

/// In place of a length that does not fit in a byte, and follows the other's in eight.
const LONG: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub key: &'a [u8],
    pub note: &'a [u8],
}

/// Appends a record of whatever `key` and `note` append.
#[inline(always)]
pub(super) fn write(
    bytes: &mut Vec<u8>,
    key: impl FnOnce(&mut Vec<u8>),
    note: impl FnOnce(&mut Vec<u8>),
) {
    bytes.extend([0, 0]);
    let start = bytes.len();
    key(bytes);
    let middle = bytes.len();
    note(bytes);
    let lens = [middle - start, bytes.len() - middle];
    bytes[start - 2..start].copy_from_slice(&lens.map(|len| len.min(LONG.into()) as u8));
    if lens[0].max(lens[1]) >= LONG.into() {
        let long = lens.into_iter().filter(|&len| len >= LONG.into());
        bytes.splice(start..start, Vec::from_iter(long.flat_map(|len| (len as u64).to_le_bytes())));
    }
}

/// Where a record lies among the bytes of many.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub key: Range<usize>,
    pub end: usize,
}

impl Place {
    /// The lowest bits of [`Place::order`] are left free.
    pub(super) const FREE_BITS: u32 = 40;

    /// Of the record that starts at `start`.
    #[inline(always)]
    pub(super) fn at(bytes: &[u8], start: usize) -> Place {
        let mut next = start + 2;
        let [key_len, note_len] = [bytes[start], bytes[start + 1]].map(|len| {
            if len != LONG {
                return len.into();
            }
            next += size_of::<u64>();
            u64::from_le(bytemuck::pod_read_unaligned(&bytes[next - size_of::<u64>()..next]))
                as usize
        });
        Place { key: next..next + key_len, end: next + key_len + note_len }
    }

    #[inline(always)]
    pub(super) fn record<'a>(&self, bytes: &'a [u8]) -> Record<'a> {
        Record { key: &bytes[self.key.clone()], note: &bytes[self.key.end..self.end] }
    }

    /// The first bytes of the key, as a number that sorts as they do.
    #[inline(always)]
    pub(super) fn order(&self, bytes: &[u8]) -> u128 {
        let rest = &bytes[self.key.start..];
        let word = rest
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        let bits = self.key.len().saturating_mul(8).min((u128::BITS - Place::FREE_BITS) as usize);
        u128::from_be_bytes(word) & !(u128::MAX >> bits)
    }
}
