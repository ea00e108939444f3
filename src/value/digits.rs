//! Decimal digits read eight at a time, and the long floats that are made of them.

use super::number::POWERS;
use super::{Notation, Small};

/// A 1 in each byte of a word.
pub(super) const EACH: u64 = u64::MAX / 255;
pub(super) const ZEROS: u64 = EACH * b'0' as u64;

const KEEP_LAST: [u8; 48] = keep_last();

/// Zeros and then as many `0xFF`. The half that starts at place `count` is a mask that keeps the
/// last `count` bytes.
pub(super) const fn keep_last<const LEN: usize>() -> [u8; LEN] {
    let mut mask = [0; LEN];
    let mut at = LEN / 2;
    while at < LEN {
        mask[at] = 0xFF;
        at += 1;
    }
    mask
}

#[inline(always)]
fn word_at(text: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(at..)?.first_chunk()?))
}

/// Takes eight bytes, each XORed with `'0'`. Returns 0 if all were digits. Otherwise the lowest set
/// bit lies in the first byte that was not.
#[inline(always)]
pub(super) fn strays(digits: u64) -> u64 {
    (digits.wrapping_add(EACH * 0x76) | digits) & (EACH * 0x80)
}

/// The number that eight bytes from 0 to 9 spell, the lowest byte first.
#[inline(always)]
pub(super) fn join_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The value of the digits, up to eight, that `word` starts with, and how many they are.
#[inline(always)]
fn first_digits(word: u64) -> (u64, usize) {
    let digits = word ^ ZEROS;
    let count = strays(digits).trailing_zeros() / 8;
    (join_digits(digits.unbounded_shl(64 - 8 * count)), count as usize)
}

/// As [`first_digits`], for those at `at` in `text`. `None` if `text` is shorter than a word.
#[inline(always)]
pub(super) fn digits_at(text: &[u8], at: usize) -> Option<(u64, usize)> {
    let start = at.min(text.len().checked_sub(8)?);
    Some(first_digits(word_at(text, start)?.unbounded_shr(8 * (at - start) as u32)))
}

/// The value of the first eight bytes, if all are digits.
#[inline(always)]
pub(super) fn eight_digits(text: &[u8]) -> Option<u64> {
    let digits = word_at(text, 0)? ^ ZEROS;
    (strays(digits) == 0).then(|| join_digits(digits))
}

/// The value of the `count` bytes before `end`, if they are digits and it fits.
#[inline(always)]
fn digits_before(text: &[u8], end: usize, count: usize) -> Option<u64> {
    let window: &[u8; 24] = text.get(..end)?.last_chunk()?;
    let mask: &[u8; 24] = KEEP_LAST.get(count..)?.first_chunk()?;
    let word = |at: usize| Some((word_at(window, at)? ^ ZEROS) & word_at(mask, at)?);
    let low = word(16)?;
    if count <= 8 {
        return (strays(low) == 0).then(|| join_digits(low));
    }
    let (high, middle) = (word(0)?, word(8)?);
    if strays(high) | strays(middle) | strays(low) != 0 {
        return None;
    }
    let rest = join_digits(middle) * 100_000_000 + join_digits(low);
    join_digits(high).checked_mul(10_u64.pow(16))?.checked_add(rest)
}

/// Reads `-1.2345678901234567e-05`, `1,234,567.89` and their like, looking at whole words of the
/// text around them.
#[derive(Clone, Copy)]
pub(super) struct FloatReader {
    /// `None` if numbers have neither a fraction nor an exponent.
    point: Option<u8>,
    thousands: Option<u8>,
}

impl FloatReader {
    /// A `notation` whose point is a digit stands for integers only.
    pub(super) fn new(notation: Notation) -> FloatReader {
        let usual = |mark: &u8| b".,' _".contains(mark);
        let thousands = notation.thousands.and_then(|mark| u8::try_from(mark).ok()).filter(usual);
        let point = Some(notation.point).filter(|point| usual(point) && thousands != Some(*point));
        FloatReader { point, thousands }
    }

    /// The decimal point, if numbers have one and their digits are not grouped.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn only_mark(self) -> Option<u8> {
        self.point.filter(|_| self.thousands.is_none())
    }

    /// The number in `text[start..end]`. `None` leaves it to the plain parser.
    #[inline(always)]
    pub(super) fn read(self, text: &[u8], start: usize, end: usize) -> Option<Small> {
        let is_negative = *text.get(start)? == b'-';
        let from = start + usize::from(is_negative);
        let (mut size, after_whole) = self.read_whole(text, from, end)?;
        let mut exponent = 0;
        if after_whole != end {
            let (point, (to, power)) = (self.point?, split_exponent(text, after_whole, end)?);
            exponent = power;
            if after_whole < to {
                let count = to - after_whole - 1;
                let fraction =
                    digits_before(text, to, count).filter(|_| text[after_whole] == point)?;
                let scale = POWERS.get(count).map_or(u64::MAX, |&power| power as u64);
                size = size.checked_mul(scale)?.checked_add(fraction)?;
                exponent -= count as i32;
            }
        }
        let size = i64::try_from(size).ok()?;
        let mantissa = std::hint::select_unpredictable(is_negative, -size, size);
        Some(Small { mantissa, exponent }.canonical())
    }

    /// The digits before the point, of which there must be one, and where they end.
    #[inline(always)]
    fn read_whole(self, text: &[u8], from: usize, end: usize) -> Option<(u64, usize)> {
        let (mut size, mut count) = first_digits(word_at(text, from)?);
        let mut at = from + count;
        while count == 8 && at < end {
            let more;
            (more, count) = first_digits(word_at(text, at)?);
            size = size.checked_mul(POWERS[count] as u64)?.checked_add(more)?;
            at += count;
        }
        if let Some(mark) = self.thousands.filter(|_| (1..=3).contains(&(at - from))) {
            while at < end && text[at] == mark {
                let (group, 3) = first_digits(word_at(text, at + 1)?) else { return None };
                size = size.checked_mul(1000)?.checked_add(group)?;
                at += 4;
            }
        }
        (from < at && at <= end).then_some((size, at))
    }
}

/// Where an exponent starts in `text[from..end]`, and its value. Without one, `end` and 0.
#[inline(always)]
pub(super) fn split_exponent(text: &[u8], from: usize, end: usize) -> Option<(usize, i32)> {
    let last_word = end.checked_sub(8)?;
    let in_cell = word_at(&KEEP_LAST, 16 + end.checked_sub(from)?.min(8))?;
    // Of all that a number is made of, only the `e` has this bit.
    let letters = word_at(text, last_word)? & in_cell & (EACH * 0x40);
    if letters == 0 {
        return Some((end, 0));
    }
    let at = last_word + letters.trailing_zeros() as usize / 8;
    let (sign, count) = match &text[at..end] {
        [b'e' | b'E', b'-', digits @ ..] => (-1, digits.len()),
        [b'e' | b'E', b'+', digits @ ..] | [b'e' | b'E', digits @ ..] => (1, digits.len()),
        _ => return None,
    };
    let size = digits_before(text, end, count).filter(|_| count > 0)?;
    Some((at, sign * size as i32))
}
