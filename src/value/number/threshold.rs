//! A bound that most numbers pass by one comparison of integers, whatever their exponents.

use std::cmp::Ordering;

use crate::value::{Small, Value};

/// 19 would be enough: past that, the limit is zero or does not fit. More places save small floats
/// a branch.
const PLACES: usize = 31;

pub(crate) struct Threshold {
    exponent: i32,
    /// The limit at that exponent and at each lower one, or the nearest that fits.
    mantissas: [i64; PLACES + 1],
    is_minimum: bool,
}

impl Threshold {
    /// For numbers that must lie on `side` of `limit`. `None` unless that fits one word.
    pub(crate) fn new(limit: Value, side: Ordering) -> Option<Threshold> {
        let Value::Number(limit) = limit else { return None };
        let mut mantissas = [limit.mantissa; PLACES + 1];
        for at in 1..=PLACES {
            mantissas[at] = mantissas[at - 1].saturating_mul(10);
        }
        Some(Threshold { exponent: limit.exponent, mantissas, is_minimum: side.is_gt() })
    }

    /// How many of `values`, from the first on, are missing or surely within the bound.
    #[inline(never)]
    pub(crate) fn count_clear(&self, values: &[Value]) -> usize {
        // A loop for each side, with nothing else in it.
        if self.is_minimum { self.count(values, i64::gt) } else { self.count(values, i64::lt) }
    }

    #[inline(always)]
    fn count(&self, values: &[Value], is_on_side: impl Fn(&i64, &i64) -> bool + Copy) -> usize {
        // Most columns have only the exponent of their limit, and need no other look.
        let is_plain = |value: &Value| match *value {
            Value::Number(Small { mantissa, exponent }) => {
                exponent == self.exponent && is_on_side(&mantissa, &self.mantissas[0])
            }
            _ => false,
        };
        let eights = values.as_chunks::<8>().0.iter();
        let plain = 8 * eights.take_while(|eight| eight.iter().all(is_plain)).count();
        plain + values[plain..].iter().take_while(|value| self.passes(value, is_on_side)).count()
    }

    /// Whether `value` is missing, or surely on the right side and not on the limit.
    #[inline(always)]
    fn passes(&self, value: &Value, is_on_side: impl Fn(&i64, &i64) -> bool) -> bool {
        let Value::Number(number) = value else { return matches!(value, Value::Missing) };
        let places = self.exponent - number.exponent;
        match self.mantissas.get(places as usize) {
            Some(limit) => is_on_side(&{ number.mantissa }, limit),
            None => places > 0 && is_on_side(&{ number.mantissa }, &self.mantissas[PLACES]),
        }
    }
}
