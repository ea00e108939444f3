//! Numbers that fit a machine word, and the notations in which numbers are written.

use std::cmp::Ordering;

use super::Value;
use super::long::Long;

const POWERS: [i64; 19] = {
    let mut powers = [1; 19];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = powers[at - 1] * 10;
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
            { self.mantissa }.cmp(&{ other.mantissa })
        } else {
            self.compare_unaligned(other)
        }
    }

    #[inline(never)]
    fn compare_unaligned(self, other: Small) -> Ordering {
        let (a, b) = (self.mantissa, other.mantissa);
        match self.aligned(other) {
            Some((a, b)) => a.cmp(&b),
            // Nineteen places apart, the higher exponent outweighs any mantissa.
            None if self.exponent > other.exponent && a != 0 => a.cmp(&0),
            None if self.exponent < other.exponent && b != 0 => 0.cmp(&b),
            None => a.cmp(&b),
        }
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
    pub(crate) fn reduced(mut self) -> Small {
        while self.mantissa % 10 == 0 && self.mantissa != 0 {
            self = Small { mantissa: self.mantissa / 10, exponent: self.exponent + 1 };
        }
        if self.mantissa == 0 { Small::integer(0) } else { self }
    }

    /// The one spelling that all equal numbers share.
    #[inline]
    pub(super) fn canonical(self) -> Small {
        if self.exponent == USUAL_EXPONENT {
            return self;
        }
        let Small { mantissa, exponent } = self.reduced();
        let scale =
            usize::try_from(exponent - USUAL_EXPONENT).ok().and_then(|places| POWERS.get(places));
        scale.and_then(|&scale| mantissa.checked_mul(scale)).map_or(
            Small { mantissa, exponent },
            |mantissa| Small { mantissa, exponent: USUAL_EXPONENT },
        )
    }

    #[inline]
    pub(crate) fn is_integer(self) -> bool {
        if self.exponent == USUAL_EXPONENT {
            self.mantissa % POWERS[-USUAL_EXPONENT as usize] == 0
        } else {
            self.reduced().exponent >= 0
        }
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
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
        let eight_digits = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64;
        let scale = std::hint::select_unpredictable(negative, -scale, scale);
        Some(Small { mantissa: eight_digits * scale, exponent: USUAL_EXPONENT })
    }
}

/// The plain, no-break, narrow and thin spaces. They look alike, so each stands for them all.
const GROUP_SPACES: [&str; 4] = [" ", "\u{a0}", "\u{202f}", "\u{2009}"];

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
        let fraction = if digits.skip(&[self.point]) { digits.take() } else { 0 };
        if digits.count == 0 {
            return None;
        }
        let mut power = Digits { rest: digits.rest, sum: 0, count: 0 };
        let mut power_sign = 1;
        if power.skip(b"e") || power.skip(b"E") {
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
        Some(
            Long::scan(text, self.point)
                .small()
                .map_or(long, |small| Value::Number(small.canonical())),
        )
    }

    fn take_groups(self, digits: &mut Digits, separator: char, first: usize) -> Option<()> {
        let is_space = GROUP_SPACES.iter().any(|space| space.starts_with(separator));
        let mut bytes = [0; 4];
        let separator = separator.encode_utf8(&mut bytes).as_bytes();
        let mut last = None;
        while digits.skip(separator)
            || (is_space && GROUP_SPACES.iter().any(|space| digits.skip(space.as_bytes())))
        {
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
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            self.sum = self.sum.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.count += 1;
            self.rest = rest;
        }
        self.count - before
    }

    #[inline]
    fn skip(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }
}

fn sign(text: &[u8]) -> i64 {
    if text.starts_with(b"-") { -1 } else { 1 }
}

fn unsigned(text: &[u8]) -> &[u8] {
    if let [b'+' | b'-', rest @ ..] = text { rest } else { text }
}
