//! Numbers in a declared unit, such as `$640.00`, `($25.00)` and `95 %`.
//!
//! Unlike Table Schema's `bareNumber`, this drops nothing but the unit: `7 EUR` is not in dollars.

use std::ops::Range;

use super::amount::{ends_in_abbreviation, signed_value};
use super::{Notation, is_minus};
use crate::value::Value;

const SPACES: [char; 5] = [' ', '\t', '\u{a0}', '\u{202f}', '\u{2009}'];

/// Text that may stand before or after a number. It may be empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unit(String);

impl Unit {
    const MAX_CHARS: usize = 20;

    /// The error says why `text` cannot be a unit.
    pub(crate) fn new(text: &str) -> Result<Unit, String> {
        let text = text.trim_matches(SPACES);
        if text.chars().count() > Unit::MAX_CHARS {
            return Err(format!("a unit has at most {} characters", Unit::MAX_CHARS));
        }
        let is_of_number = |c: char| c.is_ascii_digit() || is_minus(c) || "+.,()".contains(c);
        if text.starts_with(is_of_number) || text.ends_with(is_minus) {
            return Err("this unit could be taken for a part of the number, or for its sign".into());
        }
        Ok(Unit(text.into()))
    }

    pub(crate) fn text(&self) -> &str {
        &self.0
    }

    pub(crate) fn parse(&self, text: &[u8], notation: Notation) -> Option<Value> {
        let (digits, is_negative) = self.digits(text)?;
        signed_value(text, digits, is_negative, notation)
    }

    /// `text` as a plain number is written: `($1,200)` gives `-1,200`.
    pub(crate) fn signed_digits(&self, text: &[u8]) -> Option<Vec<u8>> {
        let (digits, is_negative) = self.usual_digits(text).or_else(|| self.digits(text))?;
        Some([if is_negative { &b"-"[..] } else { b"" }, &text[digits]].concat())
    }

    /// Where the number lies without its sign, and whether it is negative.
    pub(super) fn digits(&self, text: &[u8]) -> Option<(Range<usize>, bool)> {
        let peeled = self.peel(str::from_utf8(text).ok()?)?;
        Some((peeled.start..peeled.start + peeled.rest.len(), peeled.is_negative))
    }

    /// A shortcut to [`Unit::digits`] for `-$5`, `$ 5`, `-5 €` and a bare `5`.
    #[inline]
    pub(crate) fn usual_digits(&self, text: &[u8]) -> Option<(Range<usize>, bool)> {
        let unit = self.0.as_bytes();
        if unit.last().is_some_and(u8::is_ascii_digit) {
            return None;
        }
        // Units are so short that a call to compare them would cost more than this loop.
        let is_unit = |part: &[u8]| part.iter().zip(unit).all(|(a, b)| a == b);
        let is_negative = text.starts_with(b"-");
        let (mut from, mut to) = (usize::from(is_negative), text.len());
        if is_unit(text.get(from..from + unit.len())?) {
            from += unit.len();
            from += usize::from(text.get(from) == Some(&b' '));
        } else if is_unit(&text[to - unit.len()..]) {
            to -= unit.len();
            to -= usize::from(text[..to].ends_with(b" "));
        }
        let number = text.get(from..to)?;
        (number.first()?.is_ascii_digit() && number.last()?.is_ascii_digit())
            .then_some((from..to, is_negative))
    }

    /// `text` without this unit and its sign.
    pub(crate) fn bare<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.peel(text).map(|peeled| peeled.rest)
    }

    /// Takes off at most one unit and one sign, in either order.
    fn peel<'a>(&self, text: &'a str) -> Option<Peeled<'a>> {
        let mut peeled = Peeled { rest: text, start: 0, is_negative: false };
        let has_unit = peeled.take_unit(&self.0);
        peeled.take_sign();
        if !has_unit {
            peeled.take_unit(&self.0);
        }
        let is_unsigned = peeled.rest.starts_with(|c: char| c.is_ascii_digit() || ".,".contains(c));
        // `Rs.95` is not 0.95.
        (is_unsigned && !ends_in_abbreviation(&text[..=peeled.start])).then_some(peeled)
    }
}

/// What is left of a cell, and where in the cell that starts.
struct Peeled<'a> {
    rest: &'a str,
    start: usize,
    is_negative: bool,
}

impl Peeled<'_> {
    /// Drops so many bytes at each end, and the spaces that this lays bare.
    fn cut(&mut self, front: usize, back: usize) {
        let inner = &self.rest[front..self.rest.len() - back];
        let trimmed = inner.trim_start_matches(SPACES);
        self.start += front + inner.len() - trimmed.len();
        self.rest = trimmed.trim_end_matches(SPACES);
    }

    fn take_unit(&mut self, unit: &str) -> bool {
        // In front, the 2 of `m2` would run into the number.
        if self.rest.starts_with(unit) && !unit.ends_with(|c: char| c.is_ascii_digit()) {
            self.cut(unit.len(), 0);
        } else if self.rest.ends_with(unit) {
            self.cut(0, unit.len());
        } else {
            return false;
        }
        true
    }

    fn take_sign(&mut self) {
        let mut chars = self.rest.chars();
        let (Some(first), Some(last)) = (chars.next(), chars.next_back()) else { return };
        let (front, back) = match (first, last) {
            ('(', ')') => (1, 1),
            _ if first == '+' || is_minus(first) => (first.len_utf8(), 0),
            // `5.-` is a whole amount, and not a negative one.
            _ if is_minus(last) && !chars.as_str().trim_end().ends_with(['.', ',']) => {
                (0, last.len_utf8())
            }
            _ => return,
        };
        self.is_negative = first != '+';
        self.cut(front, back);
    }
}
