//! The exact value of a statistic. Only a message ever divides or takes a root.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, Signed, Zero};

use crate::value::Decimal;

/// A fraction, or the square root of one.
pub(super) struct Measure {
    numerator: BigDecimal,
    /// Above zero.
    denominator: BigDecimal,
    is_root: bool,
}

impl Measure {
    pub(super) fn of(number: impl Into<BigDecimal>) -> Measure {
        Measure::fraction(number, 1)
    }

    pub(super) fn fraction(
        numerator: impl Into<BigDecimal>,
        denominator: impl Into<BigDecimal>,
    ) -> Measure {
        Measure { numerator: numerator.into(), denominator: denominator.into(), is_root: false }
    }

    pub(super) fn root(self) -> Measure {
        Measure { is_root: true, ..self }
    }

    pub(super) fn compare(&self, number: &BigDecimal) -> Ordering {
        if !self.is_root {
            self.numerator.cmp(&(number * &self.denominator))
        } else if number.is_negative() {
            Ordering::Greater
        } else {
            self.numerator.cmp(&(number * number * &self.denominator))
        }
    }

    /// Such as `7/3`, which is the same for equal values, however many cells they come from.
    pub(super) fn in_lowest_terms(&self) -> String {
        let parts = [&self.numerator, &self.denominator];
        let scale = parts[0].fractional_digit_count().max(parts[1].fractional_digit_count());
        let [top, bottom] = parts.map(|part| part.with_scale(scale).into_bigint_and_exponent().0);
        let (mut divisor, mut rest) = (bottom.clone(), top.abs());
        while !rest.is_zero() {
            (rest, divisor) = (&divisor % &rest, rest);
        }
        format!("{}/{}", top / &divisor, bottom / &divisor)
    }

    /// The value in full if it is short. Otherwise it is rounded, but never onto or past `bound`.
    pub(super) fn shown_beside(&self, bound: &Decimal) -> String {
        let mut near = &self.numerator / &self.denominator;
        if self.is_root {
            near = near.sqrt().unwrap_or_default();
        }
        let (near, bound) = (near.normalized(), bound.big());
        if near.digits() <= 30 && self.compare(&near).is_eq() {
            return Decimal::Big(near).to_string();
        }
        let side = self.compare(&bound);
        let mut roundings = (6..40).map(|digits| near.with_prec(digits));
        let rounded = roundings.find(|rounded| rounded.cmp(&bound) == side);
        format!("about {}", Decimal::Big(rounded.unwrap_or(near)))
    }
}
