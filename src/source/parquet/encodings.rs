//! Checks that a page holds as many levels and values as it claims. The crate's decoders take that
//! on trust, and would allocate for the claim or panic.

use std::io;

use parquet::basic::{Encoding, Type};
use parquet::schema::types::ColumnDescriptor;

use super::errors::{damaged, ensure};
use super::thrift::{varint, zigzag};

pub(super) const TOO_FEW: &str = "a page has fewer values than it claims";
const BAD_DELTAS: &str = "a page's deltas are malformed";
/// Writers use 128 to 2,048.
const MAX_DELTAS_A_BLOCK: u64 = 1 << 24;
/// Between the lowest and the highest difference of two 32-bit integers.
const MAX_DELTA_BITS: u8 = 33;

fn take<'a>(data: &mut &'a [u8], len: u64) -> io::Result<&'a [u8]> {
    data.split_off(..len.try_into().unwrap_or(usize::MAX)).ok_or_else(|| damaged(TOO_FEW))
}

/// Takes bytes that come after their length.
pub(super) fn take_sized<'a>(data: &mut &'a [u8]) -> io::Result<&'a [u8]> {
    let (len, rest) = data.split_first_chunk().ok_or_else(|| damaged(TOO_FEW))?;
    *data = rest;
    take(data, u32::from_le_bytes(*len).into())
}

/// The length of the first `count` values that come after their lengths, if they are all there and
/// equally long, as codes are. Unlike a walk from each to the next, no step waits for another.
pub(super) fn even_length(data: &[u8], count: usize) -> Option<u32> {
    let head: [u8; 4] = *data.first_chunk()?;
    let len = u32::from_le_bytes(head);
    let step = (len as usize).checked_add(head.len())?;
    let mut values = data.get(..step.checked_mul(count)?)?.chunks_exact(step);
    values.all(|value| value.starts_with(&head)).then_some(len)
}

pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// The first `count` numbers of `width` bits, which is at most 56.
fn unpacked(packed: &[u8], width: u64, count: u64) -> impl Iterator<Item = u64> {
    (0..count).map(move |at| {
        let bits = at * width..(at + 1) * width;
        let bytes = &packed[(bits.start / 8) as usize..bits.end.div_ceil(8) as usize];
        little_endian(bytes) >> (bits.start % 8) & ((1 << width) - 1)
    })
}

/// Checks `count` levels in runs, and returns how many are at `max`, which is above 0.
pub(super) fn check_levels(mut runs: &[u8], max: i16, count: u32) -> io::Result<u32> {
    let (max, width) = (max as u64, u64::from(max.ilog2()) + 1);
    let (mut left, mut at_max) = (u64::from(count), 0);
    while left > 0 {
        let head = varint(&mut runs)?;
        let mut add = |level: u64, times: u64| {
            at_max += if level == max { times } else { 0 };
            ensure(level <= max, "a value nests deeper than the schema")
        };
        if head & 1 == 0 {
            let len = left.min(head >> 1);
            add(little_endian(take(&mut runs, width.div_ceil(8))?), len)?;
            left -= len;
            continue;
        }
        let len = left.min((head >> 1).saturating_mul(8));
        let packed = take(&mut runs, (len * width).div_ceil(8))?;
        if width == 1 && len % 8 == 0 {
            add(1, packed.iter().map(|byte| u64::from(byte.count_ones())).sum())?;
        } else {
            unpacked(packed, width, len).try_for_each(|level| add(level, 1))?;
        }
        left -= len;
    }
    Ok(at_max as u32)
}

/// Of the values in a page whose lengths vary.
#[derive(Default)]
pub(super) struct Sizes {
    /// The bytes that they take from each other when they are decoded.
    pub copied: u64,
    /// None has more bytes.
    pub longest: u64,
}

/// Checks `count` values.
pub(super) fn check_values(
    mut data: &[u8],
    encoding: Encoding,
    column: &ColumnDescriptor,
    count: u32,
) -> io::Result<Sizes> {
    let (data, count, mut sizes) = (&mut data, u64::from(count), Sizes::default());
    match encoding {
        Encoding::PLAIN => match bits_a_value(column) {
            Some(bits) => _ = take(data, count.saturating_mul(bits).div_ceil(8))?,
            None => match even_length(data, count as usize).filter(|_| count > 0) {
                Some(len) => sizes.longest = len.into(),
                None => {
                    for _ in 0..count {
                        sizes.longest = sizes.longest.max(take_sized(data)?.len() as u64);
                    }
                }
            },
        },
        Encoding::DELTA_BINARY_PACKED => _ = delta_blocks(data, count)?,
        Encoding::DELTA_LENGTH_BYTE_ARRAY => (_, sizes.longest) = lengths(data, count)?,
        Encoding::DELTA_BYTE_ARRAY => {
            let (prefixes, longest_prefix) = lengths(data, count)?;
            let (suffixes, longest_suffix) = lengths(data, count)?;
            take(data, suffixes)?;
            ensure(prefixes <= suffixes * count, BAD_DELTAS)?;
            sizes = Sizes { copied: prefixes, longest: longest_prefix + longest_suffix };
        }
        // The crate checks the others.
        _ => {}
    }
    Ok(sizes)
}

fn bits_a_value(column: &ColumnDescriptor) -> Option<u64> {
    match column.physical_type() {
        Type::BOOLEAN => Some(1),
        Type::INT32 | Type::FLOAT => Some(32),
        Type::INT64 | Type::DOUBLE => Some(64),
        Type::INT96 => Some(96),
        Type::FIXED_LEN_BYTE_ARRAY => Some(8 * column.type_length() as u64),
        Type::BYTE_ARRAY => None,
    }
}

/// Reads how deltas are laid out: the miniblocks in a block, and the deltas in a miniblock.
fn delta_blocks(data: &mut &[u8], count: u64) -> io::Result<(u64, u64)> {
    let (block_len, miniblocks) = (varint(data)?, varint(data)?);
    ensure(block_len <= MAX_DELTAS_A_BLOCK && (1..=block_len).contains(&miniblocks), BAD_DELTAS)?;
    ensure(varint(data)? == count, "a page has more or fewer values than it claims")?;
    Ok((miniblocks, block_len / miniblocks))
}

/// Takes `count` lengths that are written as deltas. Returns their sum, and the greatest.
fn lengths(data: &mut &[u8], count: u64) -> io::Result<(u64, u64)> {
    let (mut sum, mut greatest) = (0, 0);
    let padding = read_deltas(data, count, |length| {
        (sum, greatest) = (sum + u64::from(length), greatest.max(length.into()));
    })?;
    take(data, padding).map(|_| (sum, greatest))
}

/// Decodes `count` 32-bit integers to the plain encoding. DuckDB works out their deltas in 64 bits,
/// which the crate takes for damage.
pub(super) fn deltas_to_plain(mut data: &[u8], count: u32) -> io::Result<Vec<u8>> {
    let mut plain = Vec::new();
    read_deltas(&mut data, count.into(), |value| plain.extend(value.to_le_bytes()))?;
    Ok(plain)
}

/// Takes `count` values, of which there is at least one. Returns the bytes of padding that follow.
fn read_deltas(data: &mut &[u8], count: u64, mut each: impl FnMut(u32)) -> io::Result<u64> {
    let (miniblocks, miniblock_len) = delta_blocks(data, count)?;
    ensure(miniblock_len % 32 == 0, BAD_DELTAS)?;
    let (mut value, mut left, mut padding) = (zigzag(data)? as u32, count - 1, 0);
    each(value);
    while left > 0 {
        let least = zigzag(data)? as u32;
        for &width in take(data, miniblocks)? {
            if left == 0 {
                break;
            }
            ensure(width <= MAX_DELTA_BITS, BAD_DELTAS)?;
            let (width, len) = (u64::from(width), left.min(miniblock_len));
            let packed = take(data, (len * width).div_ceil(8))?;
            for delta in unpacked(packed, width, len) {
                value = value.wrapping_add(least).wrapping_add(delta as u32);
                each(value);
            }
            (left, padding) = (left - len, miniblock_len * width / 8 - packed.len() as u64);
        }
    }
    Ok(padding)
}
