//! A column of long floats, read with AVX2: all the digits of a cell at once.
//!
//! The work is done in three short passes, so that the processor overlaps many cells and no branch
//! asks whether a cell has an exponent.

use std::arch::x86_64::*;
use std::hint::select_unpredictable;
use std::ops::Range;

use super::digits::{keep_last, split_exponent};
use super::small::store;
use crate::value::{Small, Value};

/// So many cells go through each pass at a time.
const BATCH: usize = 64;

static KEEP_LAST: [u8; 64] = keep_last();

/// A cell, and what the passes have found in it.
#[derive(Clone, Copy)]
struct FloatParts {
    /// As [`gather`] gives them.
    digits: __m256i,
    /// Where the digits and their point lie in the text.
    from: usize,
    to: usize,
    power: i32,
    is_negative: bool,
}

/// Reads `cells`, which lie in `text`, into `values`. A cell that is not a plain float of at most
/// 19 digits becomes invalid, for another reader to look at. Returns whether there was none, or
/// `None` if the processor cannot do this.
pub(crate) fn read_floats(
    text: &[u8],
    cells: impl Iterator<Item = Range<usize>>,
    point: u8,
    values: &mut [Value],
) -> Option<bool> {
    if !is_x86_feature_detected!("avx2") || !is_x86_feature_detected!("lzcnt") {
        return None;
    }
    // SAFETY: the processor has every feature that `with_avx2` is compiled for.
    #[allow(unsafe_code)]
    Some(unsafe { with_avx2(text, cells, point, values) })
}

#[target_feature(enable = "avx2,lzcnt")]
fn with_avx2(
    text: &[u8],
    mut cells: impl Iterator<Item = Range<usize>>,
    point: u8,
    values: &mut [Value],
) -> bool {
    let blank = FloatParts { digits: no_digits(), from: 0, to: 0, power: 0, is_negative: false };
    let (mut batch, mut with_letters, mut is_done) = ([blank; BATCH], [0_u8; BATCH], true);
    for values in values.chunks_mut(BATCH) {
        let mut count = 0;
        for (at, cell) in (0..BATCH).zip(&mut cells) {
            let is_negative = text.get(cell.start) == Some(&b'-');
            let (from, to) = (cell.start + usize::from(is_negative), cell.end);
            let digits = gather(text, from, to);
            batch[at] = FloatParts { digits, from, to, power: 0, is_negative };
            with_letters[count % BATCH] = at as u8;
            // Of all that a number is made of, only the `e` has the second highest bit.
            count += usize::from(_mm256_movemask_epi8(_mm256_slli_epi16::<1>(digits)) != 0);
        }
        for &at in &with_letters[..count] {
            let parts = &mut batch[usize::from(at)];
            if let Some((to, power)) = exponent(text, parts.from, parts.to) {
                (parts.digits, parts.to, parts.power) = (gather(text, parts.from, to), to, power);
            }
        }
        for (slot, parts) in values.iter_mut().zip(&batch) {
            match join(parts, point) {
                Some(number) => store(number.canonical(), slot),
                None => (*slot, is_done) = (Value::Invalid, false),
            }
        }
    }
    is_done
}

/// As [`split_exponent`], and quicker for the way that C and Python write one.
#[inline(always)]
fn exponent(text: &[u8], from: usize, end: usize) -> Option<(usize, i32)> {
    match *text.get(from..end)? {
        [.., b'e' | b'E', sign @ (b'-' | b'+'), tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
            let size = i32::from((tens - b'0') * 10 + (ones - b'0'));
            Some((end - 4, select_unpredictable(sign == b'-', -size, size)))
        }
        _ => split_exponent(text, from, end),
    }
}

/// `text[from..to]` with each digit turned into its value, after as many zeros as make 32 bytes.
#[target_feature(enable = "avx2,lzcnt")]
#[inline]
fn gather(text: &[u8], from: usize, to: usize) -> __m256i {
    let len = to.wrapping_sub(from);
    if !(1..=32).contains(&len) || to < 32 || to > text.len() {
        return no_digits();
    }
    let digits = _mm256_xor_si256(load(text, to - 32), _mm256_set1_epi8(b'0' as i8));
    _mm256_and_si256(digits, load(&KEEP_LAST, len))
}

/// A value that [`join`] refuses, and that does not look as if it had an exponent.
#[target_feature(enable = "avx2,lzcnt")]
#[inline]
fn no_digits() -> __m256i {
    _mm256_set1_epi8(i8::MIN)
}

#[target_feature(enable = "avx2,lzcnt")]
#[inline]
fn join(parts: &FloatParts, point: u8) -> Option<Small> {
    let digits = parts.digits;
    let points = _mm256_cmpeq_epi8(digits, _mm256_set1_epi8((point ^ b'0') as i8));
    // 32 if there is no point.
    let after_point = (_mm256_movemask_epi8(points) as u32).leading_zeros() as usize;
    // The digits before the last point move one place on, and over it.
    let moved = _mm256_alignr_epi8::<15>(digits, _mm256_permute2x128_si256::<8>(digits, digits));
    let digits = _mm256_blendv_epi8(moved, digits, load(&KEEP_LAST, after_point));
    let strays = _mm256_movemask_epi8(_mm256_adds_epu8(digits, _mm256_set1_epi8(0x76)));

    let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    let fours =
        _mm_packus_epi32(_mm256_castsi256_si128(fours), _mm256_extracti128_si256::<1>(fours));
    let eights = _mm_madd_epi16(fours, _mm_set1_epi32(1 << 16 | 10_000));
    let upper_eights = _mm_mul_epu32(eights, _mm_set1_epi64x(10_i64.pow(8)));
    let sixteens = _mm_add_epi64(upper_eights, _mm_srli_epi64::<32>(eights));
    let (high, low) = (_mm_cvtsi128_si64(sixteens), _mm_extract_epi64::<1>(sixteens));

    let is_lone_point = parts.from + 1 == parts.to && after_point == 0;
    if strays != 0 || high >= i64::MAX / 10_i64.pow(16) || is_lone_point {
        return None;
    }
    let size = high * 10_i64.pow(16) + low;
    Some(Small {
        mantissa: select_unpredictable(parts.is_negative, -size, size),
        exponent: parts.power - (after_point % 32) as i32,
    })
}

/// The 32 bytes from `at` on.
#[target_feature(enable = "avx2,lzcnt")]
#[inline]
fn load(bytes: &[u8], at: usize) -> __m256i {
    // This compiles to one plain load, and needs no pointer.
    let words = bytes[at..at + 32].as_chunks::<8>().0;
    let word = |at: usize| i64::from_le_bytes(words[at]);
    _mm256_set_epi64x(word(3), word(2), word(1), word(0))
}
