//! How two cells compare.

use std::cmp::Ordering;

use super::{Cell, Decimal, Value};

impl Value {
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

impl Cell<'_> {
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
}
