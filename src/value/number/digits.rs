//! Decimal digits read eight at a time.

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
pub(super) fn word_at(text: &[u8], at: usize) -> Option<u64> {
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
pub(super) fn first_digits(word: u64) -> (u64, usize) {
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
pub(super) fn digits_before(text: &[u8], end: usize, count: usize) -> Option<u64> {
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
