//! What a cell means: exact numbers, dates and text, and how they compare.
//!
//! A [`Parser`] reads each cell once into a small [`Value`]. Text and very long numbers do not
//! fit in one, so rules that may meet them take a [`Cell`]: the value beside its bytes.

mod accumulator;
mod amount;
mod column;
mod decimal;
mod digits;
mod estimate;
#[cfg(target_arch = "x86_64")]
mod float_column;
mod key;
mod kind;
mod long;
mod missing;
mod moment;
mod notation;
mod number;
mod parser;
mod pattern;
mod period;
mod relative;
mod text;
mod threshold;
mod unit;
mod wide;
mod zone;

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::{UnicodeNormalization, is_nfc};

pub(crate) use accumulator::Accumulator;
pub(crate) use amount::{has_doubtful_sign, is_minus};
pub(crate) use decimal::{Decimal, TOO_LONG};
pub(crate) use estimate::Estimate;
pub(crate) use kind::{Custom, Kind};
use long::Long;
pub(crate) use missing::Missing;
pub(crate) use moment::{DateFormat, Form, Moment, Offset};
pub(crate) use notation::Notation;
pub(crate) use number::Small;
pub(crate) use parser::{Parser, parse_boolean};
pub(crate) use pattern::parse_any_format;
pub(crate) use period::{Period, describe_nanos};
pub(crate) use relative::{RelativeTime, parse_instant};
pub(crate) use text::{Spelling, count_characters, is_upper_case};
pub(crate) use threshold::Threshold;
pub(crate) use unit::Unit;
use wide::{Leading, Wide};
pub(crate) use zone::{LocalFormat, Zone};

/// A parsed cell, in 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Missing,
    /// Not of its column's type.
    Invalid,
    /// Compared without outer spaces, after Unicode NFC.
    Text,
    /// Compared byte for byte, as Table Schema wants.
    Verbatim,
    Boolean(bool),
    Number(Small),
    /// A number too long for [`Small`], which stays in `from..to` of the trimmed text.
    Long {
        from: u32,
        to: u32,
        point: u8,
        /// Whether a minus stands outside that range, as in `-$5`.
        is_negated: bool,
    },
    /// `NaN` (no side), or an infinity on that side of every number. Table Schema only.
    NotFinite(Option<Ordering>),
    /// A date or a date and time, with the UTC offset that it was written with.
    Date(Moment, Offset),
    /// A time of day.
    Time(Moment),
}

impl Value {
    /// Whether rules look at this cell at all.
    #[inline]
    pub(crate) fn is_present(self) -> bool {
        !matches!(self, Value::Missing | Value::Invalid)
    }

    #[inline]
    pub(crate) fn is_number(self) -> bool {
        matches!(self, Value::Number(_) | Value::Long { .. })
    }

    /// The order of two values, if it can be told without their text.
    #[inline(always)]
    pub(crate) fn quick_order(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Value::Number(a), Value::Number(b)) => Some(a.compare(*b)),
            (Value::Date(a, _), Value::Date(b, _)) | (Value::Time(a), Value::Time(b)) => {
                Some(a.cmp(b))
            }
            _ => None,
        }
    }
}

/// A value and the bytes that it was read from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell<'a> {
    pub value: Value,
    pub raw: &'a [u8],
}

impl<'a> Cell<'a> {
    /// Reads `raw` as the built-in rule does: a number if it is one, or else text.
    pub(crate) fn untyped(raw: &'a [u8], notation: Notation) -> Cell<'a> {
        Cell { value: notation.parse(trim(raw)).unwrap_or(Value::Text), raw }
    }

    #[inline]
    pub(crate) fn text(self) -> &'a [u8] {
        if matches!(self.value, Value::Verbatim) { self.raw } else { trim(self.raw) }
    }

    /// The text in the form in which it is compared.
    #[inline(always)]
    pub(crate) fn normal_text(self) -> Cow<'a, [u8]> {
        let text = self.text();
        if text.is_ascii() || matches!(self.value, Value::Verbatim) {
            Cow::Borrowed(text)
        } else {
            composed(text)
        }
    }

    /// `None` for a pair of mixed kinds, such as a number and a word.
    pub(crate) fn order(self, other: Cell) -> Option<Ordering> {
        use Value::{Boolean, Missing, NotFinite, Text, Verbatim};
        match (self.value, other.value) {
            (Text | Verbatim | Missing, Text | Verbatim | Missing) => {
                Some(self.normal_text().cmp(&other.normal_text()))
            }
            (Boolean(a), Boolean(b)) => Some(a.cmp(&b)),
            (NotFinite(a), NotFinite(b)) => Some(a?.cmp(&b?)),
            (NotFinite(side), b) if b.is_number() => side,
            (a, NotFinite(side)) if a.is_number() => side.map(Ordering::reverse),
            (a, b) => a.quick_order(&b).or_else(|| self.long_order(other)),
        }
    }

    fn long_order(self, other: Cell) -> Option<Ordering> {
        if self.value.is_number() && self.value == other.value && self.raw == other.raw {
            return Some(Ordering::Equal);
        }
        let by_first_digits = || self.leading()?.compare(other.leading()?);
        by_first_digits().or_else(|| Some(self.long()?.compare(&other.long()?)))
    }

    /// Numbers that are at most `tolerance` apart are equal.
    #[inline]
    pub(crate) fn equals(self, other: Cell, tolerance: Option<&Decimal>) -> bool {
        match (self.value, other.value) {
            (Value::Text, Value::Text) if self.raw == other.raw => true,
            _ => {
                self.order(other) == Some(Ordering::Equal)
                    || tolerance.is_some_and(|limit| self.is_near(other, limit))
            }
        }
    }

    fn is_near(self, other: Cell, limit: &Decimal) -> bool {
        matches!((self.decimal(), other.decimal()), (Some(a), Some(b)) if a.minus(&b).abs() <= *limit)
    }

    /// The number to calculate with; `None` if this is no number, or is [`TOO_LONG`].
    #[inline]
    pub(crate) fn decimal(self) -> Option<Decimal> {
        match self.value {
            Value::Number(number) => Decimal::from_small(number),
            _ => self.long_decimal(),
        }
    }

    fn long_decimal(self) -> Option<Decimal> {
        let wide = self.leading().and_then(Leading::exact).and_then(Decimal::from_wide);
        wide.or_else(|| Decimal::from_long(&self.long()?))
    }

    pub(crate) fn is_integer(self) -> bool {
        match self.value {
            Value::Number(number) => number.is_integer(),
            _ => match self.leading().and_then(Leading::exact) {
                Some(number) => number.is_integer(),
                None => self.long().is_some_and(|long| long.is_integer()),
            },
        }
    }

    /// The nearest finite float, for figures that decide no verdict.
    #[inline]
    pub(crate) fn approximate(self) -> Option<f64> {
        let number = match self.value {
            Value::Number(number) => number.approximate(),
            _ => self.long()?.approximate(),
        };
        Some(number.clamp(f64::MIN, f64::MAX))
    }

    /// The first digits of a number, which settle most questions without an allocation.
    #[inline(always)]
    fn leading(self) -> Option<Leading> {
        match self.value {
            Value::Number(number) => Some(Leading { number: number.into(), is_exact: true }),
            Value::Long { from, to, point, is_negated } => {
                let leading = Wide::scan(&self.text()[from as usize..to as usize], point)?;
                let number = if is_negated { leading.number.negated() } else { leading.number };
                Some(Leading { number, ..leading })
            }
            _ => None,
        }
    }

    fn long(self) -> Option<Long> {
        match self.value {
            Value::Number(number) => Some(Long::from(number)),
            Value::Long { from, to, point, is_negated } => {
                let long = Long::scan(&self.text()[from as usize..to as usize], point);
                Some(Long { negative: long.negative != is_negated, ..long })
            }
            _ => None,
        }
    }
}

/// A cell that outlives its block, or a value written in a rules file.
#[derive(Clone, Debug)]
pub(crate) struct OwnedCell {
    pub value: Value,
    pub raw: Vec<u8>,
}

impl OwnedCell {
    pub(crate) fn cell(&self) -> Cell<'_> {
        Cell { value: self.value, raw: &self.raw }
    }
}

impl From<Cell<'_>> for OwnedCell {
    fn from(cell: Cell) -> OwnedCell {
        OwnedCell { value: cell.value, raw: cell.raw.to_vec() }
    }
}

/// Strips spaces and tabs, but not line breaks: those are part of a cell.
#[inline]
pub(crate) fn trim(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] = text {
        text = rest;
    }
    while let [rest @ .., b' ' | b'\t'] = text {
        text = rest;
    }
    text
}

pub(crate) fn composed(text: &[u8]) -> Cow<'_, [u8]> {
    // Nothing below U+0300, whose first byte is 0xCC, changes under NFC.
    if text.iter().all(|&byte| byte < 0xCC) {
        return Cow::Borrowed(text);
    }
    match str::from_utf8(text) {
        Ok(text) if !is_nfc(text) => Cow::Owned(text.nfc().collect::<String>().into_bytes()),
        _ => Cow::Borrowed(text),
    }
}

#[cfg(test)]
mod tests;
