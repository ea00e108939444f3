//! The number in a cell. One that is too long for a [`Value`] is read again from the cell's text.

use std::cmp::Ordering;

use super::long::Long;
use super::wide::{Leading, Wide};
use super::{Decimal, Notation};
use crate::value::{Cell, Value, trim};

impl<'a> Cell<'a> {
    /// Reads `raw` as the built-in rule does: a number if it is one, or else text.
    pub(crate) fn untyped(raw: &'a [u8], notation: Notation) -> Cell<'a> {
        Cell { value: notation.parse(trim(raw)).unwrap_or(Value::Text), raw }
    }

    pub(in crate::value) fn long_order(self, other: Cell) -> Option<Ordering> {
        if self.value.is_number() && self.value == other.value && self.raw == other.raw {
            return Some(Ordering::Equal);
        }
        let by_first_digits = || self.leading()?.compare(other.leading()?);
        by_first_digits().or_else(|| Some(self.long()?.compare(&other.long()?)))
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
    #[inline(always)]
    pub(crate) fn approximate(self) -> Option<f64> {
        let number = match self.value {
            Value::Number(number) => number.approximate(),
            _ => self.long()?.approximate(),
        };
        Some(number.clamp(f64::MIN, f64::MAX))
    }

    /// The first digits of a number, which settle most questions without an allocation.
    #[inline(always)]
    pub(super) fn leading(self) -> Option<Leading> {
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

    pub(in crate::value) fn long(self) -> Option<Long> {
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

impl Decimal {
    pub(crate) fn parse(text: &str) -> Option<Decimal> {
        Cell::untyped(text.as_bytes(), Notation::POINT).decimal()
    }
}
