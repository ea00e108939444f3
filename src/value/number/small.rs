//! Numbers that fit a machine word.

use std::cmp::Ordering;

use super::digits::{EACH, ZEROS, join_digits, strays};
use crate::value::{Small, Value};

/// The first `$count` powers of ten, in the integer type that is asked for.
macro_rules! powers_of_ten {
    ($count:literal) => {{
        let mut powers = [1; $count];
        let mut at = 1;
        while at < $count {
            powers[at] = powers[at - 1] * 10;
            at += 1;
        }
        powers
    }};
}
pub(super) use powers_of_ten;

pub(super) const POWERS: [i64; 19] = powers_of_ten!(19);
/// One more fits without a sign.
const UNSIGNED_POWERS: [u64; 20] = powers_of_ten!(20);

/// The masks that keep so many bytes of a word. A load is quicker than a shift by a variable.
const FIRST_BYTES: [u64; 9] = {
    let (mut masks, mut len) = ([0; 9], 1);
    while len < masks.len() {
        masks[len] = u64::MAX >> (64 - 8 * len);
        len += 1;
    }
    masks
};

/// The exponent that every number is given if it can be. Everyday numbers then compare and
/// subtract as plain integers.
const USUAL_EXPONENT: i32 = -8;

impl Small {
    /// Keeps the difference of two exponents within an `i32`.
    pub(super) const MAX_EXPONENT: i32 = 1_000_000_000;

    /// The canonical spelling of 1.
    pub(crate) const USUAL_ONE: Small =
        Small { mantissa: POWERS[-USUAL_EXPONENT as usize], exponent: USUAL_EXPONENT };

    pub(crate) const fn integer(mantissa: i64) -> Small {
        Small { mantissa, exponent: 0 }
    }

    #[inline(always)]
    pub(crate) fn compare(self, other: Small) -> Ordering {
        if self.exponent == other.exponent {
            return { self.mantissa }.cmp(&{ other.mantissa });
        }
        let (a, b) = self.comparable(other);
        a.cmp(&b)
    }

    /// Both mantissas at the lower exponent or, if that is too far, integers in the same order. It
    /// has no branch, since the exponents of long floats follow no pattern.
    #[inline(always)]
    fn comparable(self, other: Small) -> (i128, i128) {
        let gap = self.exponent - other.exponent;
        // Nineteen places apart, the higher exponent outweighs any mantissa.
        let scale = |mantissa: i64, by: i32| {
            i128::from(mantissa) * i128::from(UNSIGNED_POWERS[by.clamp(0, 19) as usize])
        };
        (scale(self.mantissa, gap), scale(other.mantissa, -gap))
    }

    /// `None` if the exact result does not fit.
    #[inline(always)]
    pub(crate) fn plus(self, other: Small) -> Option<Small> {
        let sum = if self.exponent == other.exponent {
            self.mantissa.checked_add(other.mantissa)?
        } else {
            let (a, b) = self.comparable(other);
            let is_exact = self.exponent.abs_diff(other.exponent) < POWERS.len() as u32;
            i64::try_from(a + b).ok().filter(|_| is_exact)?
        };
        (sum != i64::MIN)
            .then_some(Small { mantissa: sum, exponent: self.exponent.min(other.exponent) })
    }

    #[inline(always)]
    pub(crate) fn negated(self) -> Small {
        Small { mantissa: -self.mantissa, ..self }
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Small {
        Small { mantissa: self.mantissa.abs(), ..self }
    }

    #[inline(always)]
    pub(super) fn approximate(self) -> f64 {
        match POWERS.get(self.exponent.unsigned_abs() as usize) {
            Some(&power) if self.exponent < 0 => self.mantissa as f64 / power as f64,
            Some(&power) => self.mantissa as f64 * power as f64,
            None => format!("{}e{}", { self.mantissa }, { self.exponent }).parse().unwrap_or(0.0),
        }
    }

    /// With no zeros at the end of the mantissa.
    #[inline(always)]
    pub(crate) fn reduced(mut self) -> Small {
        while self.mantissa % 10 == 0 && self.mantissa != 0 {
            self = Small { mantissa: self.mantissa / 10, exponent: self.exponent + 1 };
        }
        if self.mantissa == 0 { Small::integer(0) } else { self }
    }

    /// The one spelling that all equal numbers share.
    #[inline(always)]
    pub(crate) fn canonical(self) -> Small {
        if self.exponent < USUAL_EXPONENT && self.mantissa % 10 != 0 {
            return self;
        }
        if let Some(everyday) = self.everyday() {
            return everyday;
        }
        let reduced = self.reduced();
        reduced.everyday().unwrap_or(reduced)
    }

    /// At the usual exponent, if that takes only a multiplication.
    #[inline(always)]
    fn everyday(self) -> Option<Small> {
        let scale = POWERS.get(usize::try_from(self.exponent - USUAL_EXPONENT).ok()?)?;
        Some(Small { mantissa: self.mantissa.checked_mul(*scale)?, exponent: USUAL_EXPONENT })
    }

    /// Whether it has the exponent that most numbers share.
    #[inline(always)]
    pub(crate) fn is_everyday(self) -> bool {
        self.exponent == USUAL_EXPONENT
    }

    #[inline]
    pub(crate) fn is_integer(self) -> bool {
        if self.exponent == USUAL_EXPONENT {
            self.mantissa % POWERS[-USUAL_EXPONENT as usize] == 0
        } else {
            self.reduced().exponent >= 0
        }
    }

    /// As [`Small::parse_word`] for `-125` and its like, in half the steps.
    #[inline(always)]
    pub(crate) fn parse_integer_word(word: u64, len: usize) -> Option<Small> {
        let negative = word as u8 == b'-';
        // The sign becomes a zero, and the shift drops what follows the cell.
        let digits = ((word ^ ZEROS) & !(u64::from(negative) * 0xFF)) << (64 - 8 * len);
        if strays(digits) != 0 || len == usize::from(negative) {
            return None;
        }
        let one = Small::USUAL_ONE.mantissa;
        let scale = std::hint::select_unpredictable(negative, -one, one);
        Some(Small { mantissa: join_digits(digits) as i64 * scale, exponent: USUAL_EXPONENT })
    }

    /// Reads `-12.5` and its like from the low `len` (1 to 8) bytes of `word`. It has no branch
    /// that depends on the number's length, which is what a byte-wise loop pays for.
    #[inline(always)]
    pub(crate) fn parse_word(word: u64, len: usize, point: u8) -> Option<Small> {
        let negative = word as u8 == b'-';
        // Each byte becomes its digit. The sign, and what follows the cell, become zeros.
        let digits = (word ^ ZEROS) & FIRST_BYTES[len] & !(u64::from(negative) * 0xFF);
        let unit = ((digits.wrapping_add(EACH * 0x76) | digits) >> 7) & EACH;
        let whole = unit.wrapping_sub(1);
        let is_point = (digits ^ (EACH * u64::from(point ^ b'0'))) & unit.wrapping_mul(0xFF) == 0;
        if !is_point || unit & whole != 0 || len <= usize::from(negative) + usize::from(unit != 0) {
            return None;
        }
        let scale = POWERS[len.min(unit.trailing_zeros() as usize / 8)];
        let digits = (digits & whole) | ((digits >> 8) & !whole);
        let scale = std::hint::select_unpredictable(negative, -scale, scale);
        Some(Small { mantissa: join_digits(digits) as i64 * scale, exponent: USUAL_EXPONENT })
    }
}

/// Field by field, since a copy of the whole goes through the stack and stalls the processor.
#[inline(always)]
pub(crate) fn store(Small { mantissa, exponent }: Small, slot: &mut Value) {
    *slot = Value::Number(Small { mantissa, exponent });
}
