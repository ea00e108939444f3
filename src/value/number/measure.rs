//! The exact value of a statistic. Only a message ever divides or takes a root.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, Signed, ToPrimitive, Zero};

use super::decimal::Decimal;

/// A fraction, or the square root of one.
pub(crate) struct Measure {
    numerator: BigDecimal,
    /// Above zero.
    denominator: BigDecimal,
    is_root: bool,
}

impl Measure {
    pub(crate) fn of(number: impl Into<BigDecimal>) -> Measure {
        Measure::fraction(number, 1)
    }

    pub(crate) fn fraction(
        numerator: impl Into<BigDecimal>,
        denominator: impl Into<BigDecimal>,
    ) -> Measure {
        Measure { numerator: numerator.into(), denominator: denominator.into(), is_root: false }
    }

    pub(crate) fn root(self) -> Measure {
        Measure { is_root: true, ..self }
    }

    pub(crate) fn compare(&self, number: &BigDecimal) -> Ordering {
        if !self.is_root {
            self.numerator.cmp(&(number * &self.denominator))
        } else if number.is_negative() {
            Ordering::Greater
        } else {
            self.numerator.cmp(&(number * number * &self.denominator))
        }
    }

    /// Whether this is at most `distance` away from `old`.
    pub(crate) fn is_near(&self, old: &Measure, distance: &BigDecimal) -> bool {
        let (new, old, denominator) = self.beside(old);
        if !self.is_root {
            return (new - old).abs() <= distance * denominator;
        }
        // Squaring √high ≤ √low + d twice gives (high - low - d²)² ≤ 4 d² low.
        let (low, high) = if old < new { (old, new) } else { (new, old) };
        let square = distance * distance * denominator;
        let excess = high - &low - &square;
        !excess.is_positive() || excess.square() <= square * low * 4
    }

    /// Whether this differs from `old` by at most that `share` of it.
    pub(crate) fn is_within_share(&self, old: &Measure, share: &BigDecimal) -> bool {
        let (new, old, _) = self.beside(old);
        if !self.is_root {
            return (new - &old).abs() <= old.abs() * share;
        }
        let (least, most) = (BigDecimal::from(1) - share, BigDecimal::from(1) + share);
        new <= most.square() * &old && (least.is_negative() || new >= least.square() * old)
    }

    /// The two numerators over their common denominator, and that denominator.
    fn beside(&self, other: &Measure) -> (BigDecimal, BigDecimal, BigDecimal) {
        let Measure { numerator, denominator, .. } = other;
        (
            &self.numerator * denominator,
            numerator * &self.denominator,
            &self.denominator * denominator,
        )
    }

    /// Such as `7/3`, which is the same for equal values, however many cells they come from.
    pub(crate) fn in_lowest_terms(&self) -> String {
        let parts = [&self.numerator, &self.denominator];
        let scale = parts[0].fractional_digit_count().max(parts[1].fractional_digit_count());
        let [top, bottom] = parts.map(|part| part.with_scale(scale).into_bigint_and_exponent().0);
        let (mut divisor, mut rest) = (bottom.clone(), top.abs());
        while !rest.is_zero() {
            (rest, divisor) = (&divisor % &rest, rest);
        }
        format!("{}/{}", top / &divisor, bottom / &divisor)
    }

    pub(crate) fn approximate(&self) -> f64 {
        let near = (&self.numerator / &self.denominator).to_f64().unwrap_or(f64::INFINITY);
        if self.is_root { near.sqrt() } else { near }
    }

    /// The value in full if it is short. Otherwise it is rounded, but never onto or past `bound`.
    pub(crate) fn shown_beside(&self, bound: &Decimal) -> String {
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
