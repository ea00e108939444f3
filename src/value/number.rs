//! Numbers that fit a machine word, and the notations in which numbers are written.

use std::cmp::Ordering;

use super::digits::{ZEROS, eight_digits, join_digits, strays};
use super::long::Long;
use super::{Value, Wide};

/// The last fits only without a sign.
const UNSIGNED_POWERS: [u64; 20] = {
    let mut powers = [1; 20];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

pub(super) const POWERS: [i64; 19] = {
    let mut powers = [1; 19];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = UNSIGNED_POWERS[at] as i64;
        at += 1;
    }
    powers
};

/// The exponent that every number is given if it can be. Everyday numbers then compare and
/// subtract as plain integers.
const USUAL_EXPONENT: i32 = -8;

/// `mantissa` × 10^`exponent`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(Rust, packed(4))]
pub(crate) struct Small {
    pub mantissa: i64,
    pub exponent: i32,
}

impl Small {
    /// Keeps the difference of two exponents within an `i32`.
    pub(super) const MAX_EXPONENT: i32 = 1_000_000_000;

    /// The canonical spelling of 1.
    pub(super) const USUAL_ONE: Small =
        Small { mantissa: POWERS[-USUAL_EXPONENT as usize], exponent: USUAL_EXPONENT };

    pub(crate) const fn integer(mantissa: i64) -> Small {
        Small { mantissa, exponent: 0 }
    }

    /// Both mantissas at the lower of the two exponents.
    fn aligned(self, other: Small) -> Option<(i128, i128)> {
        let gap = self.exponent - other.exponent;
        let scale = |mantissa: i64, by: i32| {
            Some(i128::from(mantissa) * i128::from(*POWERS.get(by.max(0) as usize)?))
        };
        Some((scale(self.mantissa, gap)?, scale(other.mantissa, -gap)?))
    }

    #[inline(always)]
    pub(crate) fn compare(self, other: Small) -> Ordering {
        if self.exponent == other.exponent {
            return { self.mantissa }.cmp(&{ other.mantissa });
        }
        let (a, b) = self.comparable(other);
        a.cmp(&b)
    }

    /// Integers in the same order as the two numbers. It has no branch, since the exponents of long
    /// floats follow no pattern.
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
            self.aligned(other).map(|(a, b)| a + b)?.try_into().ok()?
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

    #[inline]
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
    pub(super) fn canonical(self) -> Small {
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
    pub(super) fn parse_integer_word(word: u64, len: usize) -> Option<Small> {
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
    pub(super) fn parse_word(word: u64, len: usize, point: u8) -> Option<Small> {
        const EACH: u64 = u64::MAX / 255;
        let negative = word as u8 == b'-';
        // Each byte becomes its digit. The sign, and what follows the cell, become zeros.
        let digits = (word ^ (EACH * u64::from(b'0')))
            & (u64::MAX >> (64 - 8 * len))
            & !(u64::from(negative) * 0xFF);
        let unit = ((digits.wrapping_add(EACH * 0x76) | digits) >> 7) & EACH;
        let whole = unit.wrapping_sub(1);
        let is_point =
            digits & unit.wrapping_mul(0xFF) == unit.wrapping_mul(u64::from(point ^ b'0'));
        if !is_point || unit & whole != 0 || len <= usize::from(negative) + usize::from(unit != 0) {
            return None;
        }
        let scale = POWERS[len.min(unit.trailing_zeros() as usize / 8)];
        let digits = (digits & whole) | ((digits >> 8) & !whole);
        let scale = std::hint::select_unpredictable(negative, -scale, scale);
        Some(Small { mantissa: join_digits(digits) as i64 * scale, exponent: USUAL_EXPONENT })
    }
}

/// How a file writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Notation {
    pub point: u8,
    pub thousands: Option<char>,
    /// Whether `thousands` may stand between any digits, and not only before groups of three.
    pub any_grouping: bool,
}

impl Notation {
    pub(crate) const POINT: Notation =
        Notation { point: b'.', thousands: None, any_grouping: false };

    /// A [`Value::Number`] or a [`Value::Long`], if all of `text` is a number.
    pub(crate) fn parse(self, text: &[u8]) -> Option<Value> {
        let mut digits = Digits { rest: unsigned(text), sum: 0, count: 0 };
        let whole = digits.take();
        if let Some(separator) = self.thousands.filter(|_| whole > 0) {
            self.take_groups(&mut digits, separator, whole)?;
        }
        let fraction = if digits.skip_byte(self.point) { digits.take() } else { 0 };
        if digits.count == 0 {
            return None;
        }
        let mut power = Digits { rest: digits.rest, sum: 0, count: 0 };
        let mut power_sign = 1;
        if power.skip_byte(b'e') || power.skip_byte(b'E') {
            power_sign = sign(power.rest);
            power.rest = unsigned(power.rest);
            if power.take() == 0 {
                return None;
            }
        }
        if !power.rest.is_empty() {
            return None;
        }
        if digits.count <= 19
            && power.count <= 8
            && let Ok(magnitude) = i64::try_from(digits.sum)
        {
            let exponent = (power_sign * power.sum as i64) as i32 - fraction as i32;
            return Some(Value::Number(
                Small { mantissa: sign(text) * magnitude, exponent }.canonical(),
            ));
        }
        // Equal numbers must be of one variant, so that they make the same key.
        let long =
            Value::Long { from: 0, to: text.len() as u32, point: self.point, is_negated: false };
        let ends = (unsigned(text).first(), text[..text.len() - digits.rest.len()].last());
        if digits.count > 19 && matches!(ends, (Some(b'1'..=b'9'), Some(b'1'..=b'9'))) {
            return Some(long);
        }
        let small = match Wide::scan(text, self.point) {
            Some(leading) => leading.exact().and_then(Wide::small),
            None => Long::scan(text, self.point).small(),
        };
        Some(small.map_or(long, |small| Value::Number(small.canonical())))
    }

    #[inline]
    fn take_groups(self, digits: &mut Digits, separator: char, first: usize) -> Option<()> {
        let mut last = None;
        while digits.skip_separator(separator) {
            let group = digits.take();
            // Groups of two are the Indian way: 12,34,567.
            if group == 0 || !(self.any_grouping || (first <= 3 && matches!(group, 2 | 3))) {
                return None;
            }
            last = Some(group);
        }
        (self.any_grouping || last != Some(2)).then_some(())
    }
}

struct Digits<'a> {
    rest: &'a [u8],
    /// Meaningless once `count` passes 19.
    sum: u64,
    count: usize,
}

impl Digits<'_> {
    #[inline]
    fn take(&mut self) -> usize {
        let before = self.count;
        while let Some(eight) = eight_digits(self.rest) {
            self.sum = self.sum.wrapping_mul(100_000_000).wrapping_add(eight);
            self.count += 8;
            self.rest = &self.rest[8..];
        }
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            self.sum = self.sum.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.count += 1;
            self.rest = rest;
        }
        self.count - before
    }

    #[inline]
    fn skip_byte(&mut self, byte: u8) -> bool {
        self.skip(usize::from(self.rest.first() == Some(&byte)))
    }

    #[inline]
    fn skip_separator(&mut self, separator: char) -> bool {
        match separator {
            // The plain, no-break, narrow and thin spaces look alike, so each stands for them all.
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' => self.skip(match self.rest {
                [b' ', ..] => 1,
                [0xC2, 0xA0, ..] => 2,
                [0xE2, 0x80, 0xAF | 0x89, ..] => 3,
                _ => 0,
            }),
            _ if separator.is_ascii() => self.skip_byte(separator as u8),
            _ => {
                self.rest.starts_with(separator.encode_utf8(&mut [0; 4]).as_bytes())
                    && self.skip(separator.len_utf8())
            }
        }
    }

    /// Returns whether that is any bytes at all.
    #[inline]
    fn skip(&mut self, len: usize) -> bool {
        self.rest = &self.rest[len..];
        len > 0
    }
}

fn sign(text: &[u8]) -> i64 {
    if text.starts_with(b"-") { -1 } else { 1 }
}

fn unsigned(text: &[u8]) -> &[u8] {
    if let [b'+' | b'-', rest @ ..] = text { rest } else { text }
}
