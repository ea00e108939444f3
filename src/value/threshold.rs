//! A bound that most numbers pass by one comparison of integers, whatever their exponents.

use std::cmp::Ordering;

use super::Value;

/// So many places down, a mantissa is zero or too large to fit.
const PLACES: usize = 19;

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

    /// Whether `value` is surely on the right side, and not on the limit.
    #[inline(always)]
    pub(crate) fn clears(&self, value: &Value) -> bool {
        let Value::Number(number) = value else { return false };
        let Ok(places) = usize::try_from(self.exponent - number.exponent) else { return false };
        let limit = self.mantissas[places.min(PLACES)];
        if self.is_minimum { number.mantissa > limit } else { number.mantissa < limit }
    }
}
