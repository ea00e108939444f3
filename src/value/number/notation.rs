//! How a file writes its numbers, and the plain parser for them.

use super::digits::eight_digits;
use super::long::Long;
use super::wide::Wide;
use crate::value::{Small, Value};

/// How a file writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Notation {
    pub point: u8,
    pub thousands: Option<char>,
    /// Whether `thousands` may stand between any digits, and not only before groups of three.
    pub any_grouping: bool,
}

impl Notation {
    pub(crate) const POINT: Notation = Notation::new(b'.', None);

    pub(crate) const fn new(point: u8, thousands: Option<char>) -> Notation {
        Notation { point, thousands, any_grouping: false }
    }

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
