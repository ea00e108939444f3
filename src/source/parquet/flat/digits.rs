//! Writes everyday numbers eight digits at a time, with no branch on their length. Each gets a slot
//! of fixed size, and its text is a part of that.

use std::ops::Range;

pub(super) type Slot = [u8; SLOT_BYTES];
/// A sign, sixteen digits and a point.
pub(super) const SLOT_BYTES: usize = 18;

/// Stands for a number that has no everyday form.
pub(super) const UNSCALED: i64 = i64::MIN;

const HUNDRED_MILLION: u64 = 100_000_000;
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// In hundred-millionths, if that takes at most 18 digits.
#[inline(always)]
pub(super) fn scale_integer(number: i64) -> i64 {
    let fits = number.unsigned_abs() < 100 * HUNDRED_MILLION;
    if fits { number * HUNDRED_MILLION as i64 } else { UNSCALED }
}

/// In hundred-millionths, if it is below ten million and some decimal with eight places rounds to
/// it. That one has at most 15 digits, so no other as short does, and it is the shortest.
#[inline(always)]
pub(super) fn scale_float(number: f64) -> i64 {
    // From here up, the last bits of a float count ones. Unlike a cast, that takes two floats at once.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let rounded = number * HUNDRED_MILLION as f64 + ROUNDER;
    let is_exact = (number.abs() < 1e7) & ((rounded - ROUNDER) / HUNDRED_MILLION as f64 == number);
    let scaled = rounded.to_bits().wrapping_sub(ROUNDER.to_bits()) as i64;
    if is_exact { scaled } else { UNSCALED }
}

/// Returns where the text is in its slot. It is empty if there are more than sixteen digits.
#[inline(always)]
pub(super) fn write_integer(number: i64, slot: &mut Slot) -> Range<u32> {
    let size = number.unsigned_abs();
    let start = if size < HUNDRED_MILLION {
        write_whole(size, 9, slot)
    } else if size < HUNDRED_MILLION * HUNDRED_MILLION {
        write_whole(size % HUNDRED_MILLION, 9, slot);
        write_whole(size / HUNDRED_MILLION, 1, slot)
    } else {
        return 0..0;
    };
    add_sign(number < 0, start, slot)..17
}

/// Like [`write_integer`], for what [`scale_float`] gives.
#[inline(always)]
pub(super) fn write_scaled(scaled: i64, slot: &mut Slot) -> Range<u32> {
    let size = scaled.unsigned_abs();
    if size >= HUNDRED_MILLION * HUNDRED_MILLION {
        return 0..0;
    }
    let start = write_whole(size / HUNDRED_MILLION, 1, slot);
    let fraction = eight_digits(size % HUNDRED_MILLION);
    slot[9] = b'.';
    slot[10..].copy_from_slice(&(fraction | ZEROS).to_le_bytes());
    let end = fraction.checked_ilog2().map_or(9, |last_bit| 11 + last_bit / 8);
    add_sign(scaled < 0, start, slot)..end
}

/// Writes eight digits from `at`, and returns where they start without their leading zeros.
#[inline(always)]
fn write_whole(number: u64, at: usize, slot: &mut Slot) -> usize {
    let digits = eight_digits(number);
    slot[at..at + 8].copy_from_slice(&(digits | ZEROS).to_le_bytes());
    at + (digits | 1 << 56).trailing_zeros() as usize / 8
}

#[inline(always)]
fn add_sign(is_negative: bool, start: usize, slot: &mut Slot) -> u32 {
    slot[start - 1] = b'-';
    start as u32 - u32::from(is_negative)
}

/// One digit a byte, with the first in the lowest.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    static FOURS: [u32; 10_000] = {
        let (mut fours, mut at) = ([0; 10_000], 0);
        while at < 10_000 {
            fours[at as usize] =
                (at / 1000) | (at / 100 % 10) << 8 | (at / 10 % 10) << 16 | (at % 10) << 24;
            at += 1;
        }
        fours
    };
    let number = number as u32;
    let [high, low] = [number / 10_000, number % 10_000].map(|four| FOURS[four as usize]);
    u64::from(high) | u64::from(low) << 32
}

#[test]
fn numbers_get_the_text_that_the_general_way_gives_them() {
    use crate::source::parquet::values::{Meaning, Stored};
    use crate::value::{Cell, Notation, Small, Value};

    let (mut random, mut slot, mut written) = (fastrand::Rng::with_seed(1), [0; SLOT_BYTES], 0);
    let mut compare = |value: Stored| {
        let (Range { start, end }, scaled) = match value {
            Stored::Int64(number) => (write_integer(number, &mut slot), scale_integer(number)),
            Stored::Double(number) => {
                (write_scaled(scale_float(number), &mut slot), scale_float(number))
            }
            _ => (0..0, UNSCALED),
        };
        if start < end {
            let text = str::from_utf8(&slot[start as usize..end as usize]).unwrap();
            assert_eq!(text, Meaning::Plain.cell(value, &mut String::new()).unwrap().text);
            let parsed = Cell::untyped(text.as_bytes(), Notation::POINT);
            let value = |mantissa| Value::Number(Small { mantissa, ..Small::USUAL_ONE });
            assert!(
                scaled == UNSCALED || parsed.equals(Cell { value: value(scaled), ..parsed }, None)
            );
            written += 1;
        }
    };
    let powers = (0..19).flat_map(|power| [-1, 0, 1].map(|step| 10i64.pow(power) + step));
    let any = (0..20_000).map(|_| random.i64(..) >> random.u32(..64));
    for number in powers.chain([i64::MIN, i64::MAX]).chain(any) {
        compare(Stored::Int64(number));
        for float in [1.0, -1e2, 1e5, 1e8, 1e9].map(|scale| number as f64 / scale) {
            [float, float.next_up()].map(Stored::Double).into_iter().for_each(&mut compare);
        }
    }
    [f64::NAN, f64::INFINITY, -0.0].map(Stored::Double).into_iter().for_each(&mut compare);
    assert!(written > 50_000);
}
