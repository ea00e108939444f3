//! Writes everyday numbers eight digits at a time, with no branch on their length. Each gets a slot
//! of fixed size, and its text is a part of that.

use std::ops::Range;

pub(super) type Slot = [u8; SLOT_BYTES];
/// A sign, sixteen digits and a point.
pub(super) const SLOT_BYTES: usize = 18;

/// Where the text is in its slot, and the number in hundred-millionths if that has at most 18 digits.
pub(super) type Written = (Range<u32>, Option<i64>);

const HUNDRED_MILLION: u64 = 100_000_000;
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// `None` if it has more than sixteen digits.
#[inline(always)]
pub(super) fn write_integer(number: i64, slot: &mut Slot) -> Option<Written> {
    let size = number.unsigned_abs();
    let start = if size < HUNDRED_MILLION {
        write_whole(size, 9, slot)
    } else if size < HUNDRED_MILLION * HUNDRED_MILLION {
        write_whole(size % HUNDRED_MILLION, 9, slot);
        write_whole(size / HUNDRED_MILLION, 1, slot)
    } else {
        return None;
    };
    let scaled = (size < 100 * HUNDRED_MILLION).then(|| number * HUNDRED_MILLION as i64);
    Some((add_sign(number < 0, start, slot)..17, scaled))
}

/// `None` unless it is below ten million, and some decimal with eight places rounds to it. That one
/// has at most 15 digits, so no other as short does, and it is the shortest.
#[inline(always)]
pub(super) fn write_float(number: f64, slot: &mut Slot) -> Option<Written> {
    let (size, scale) = (number.abs(), HUNDRED_MILLION as f64);
    let scaled = (size * scale + 0.5) as i64;
    if size >= 1e7 || scaled as f64 / scale != size {
        return None;
    }
    let start = write_whole(scaled as u64 / HUNDRED_MILLION, 1, slot);
    let fraction = eight_digits(scaled as u64 % HUNDRED_MILLION);
    slot[9] = b'.';
    slot[10..].copy_from_slice(&(fraction | ZEROS).to_le_bytes());
    let end = 18 - fraction.leading_zeros() / 8 - u32::from(fraction == 0);
    Some((
        add_sign(number < 0.0, start, slot)..end,
        Some(if number < 0.0 { -scaled } else { scaled }),
    ))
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

/// One digit a byte, with the first in the lowest. Each step halves all groups of digits at once.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    let number = number as u32;
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x7F_0000_007F;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = (twos * 103) >> 10 & 0x000F_000F_000F_000F;
    tens | (twos - tens * 10) << 8
}

#[test]
fn numbers_get_the_text_that_the_general_way_gives_them() {
    use crate::source::parquet::values::{Meaning, Stored};
    use crate::value::{Cell, Notation, Small, Value};

    let (mut random, mut slot, mut written) = (fastrand::Rng::with_seed(1), [0; SLOT_BYTES], 0);
    let mut compare = |value: Stored| {
        let span = match value {
            Stored::Int64(number) => write_integer(number, &mut slot),
            Stored::Double(number) => write_float(number, &mut slot),
            _ => None,
        };
        if let Some((Range { start, end }, scaled)) = span {
            let text = str::from_utf8(&slot[start as usize..end as usize]).unwrap();
            assert_eq!(text, Meaning::Plain.cell(value, &mut String::new()).unwrap().text);
            let parsed = Cell::untyped(text.as_bytes(), Notation::POINT);
            let value = |mantissa| Value::Number(Small { mantissa, ..Small::USUAL_ONE });
            assert!(scaled.is_none_or(|scaled| {
                parsed.equals(Cell { value: value(scaled), ..parsed }, None)
            }));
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
    [f64::NAN, f64::INFINITY].map(Stored::Double).into_iter().for_each(&mut compare);
    assert!(written > 50_000);
}
