//! Floats that carry a bound on their error.
//!
//! Exact arithmetic on long numbers is slow, and most verdicts are nowhere near the limit. An
//! estimate gives a verdict only when the exact one must be the same.

use std::cmp::Ordering;
use std::sync::LazyLock;

use super::Decimal;
use super::wide::Wide;
use crate::value::{Cell, Value};

/// Between these, no mantissa overflows or loses precision.
const LOWEST_EXPONENT: i32 = -300;
const HIGHEST_EXPONENT: i32 = 260;

/// A longer cell may be too long for exact arithmetic, which is a fault that must be found.
const LONGEST_CELL: usize = 100;

/// Parsed, since multiplying would round many times.
static POWERS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let power = |exponent| format!("1e{exponent}").parse().unwrap_or(f64::NAN);
    (LOWEST_EXPONENT..=HIGHEST_EXPONENT).map(power).collect()
});

/// The true number is at most `error` away from `value`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    value: f64,
    error: f64,
}

impl Estimate {
    pub(crate) const ZERO: Estimate = Estimate { value: 0.0, error: 0.0 };
    /// Whatever is calculated from this has no sign.
    pub(crate) const UNKNOWN: Estimate = Estimate { value: f64::NAN, error: f64::NAN };

    /// [`Estimate::UNKNOWN`] for all but a number that fits one word.
    #[inline(always)]
    pub(crate) fn of(value: &Value) -> Estimate {
        match *value {
            Value::Number(number) => Estimate::scaled(number.mantissa as f64, number.exponent),
            _ => Estimate::UNKNOWN,
        }
    }

    pub(crate) fn of_cell(cell: Cell) -> Estimate {
        match cell.leading() {
            Some(leading) if cell.raw.len() <= LONGEST_CELL => Estimate::of_wide(leading.number),
            _ => Estimate::UNKNOWN,
        }
    }

    pub(crate) fn of_decimal(number: &Decimal) -> Estimate {
        number.wide().map_or(Estimate::UNKNOWN, Estimate::of_wide)
    }

    fn of_wide(number: Wide) -> Estimate {
        Estimate::scaled(number.mantissa as f64, number.exponent)
    }

    /// The mantissa, the power and their product are each rounded by up to half an epsilon.
    #[inline(always)]
    fn scaled(mantissa: f64, exponent: i32) -> Estimate {
        let power = POWERS.get((exponent - LOWEST_EXPONENT) as usize).unwrap_or(&f64::NAN);
        let value = mantissa * power;
        Estimate { value, error: value.abs() * (2.0 * f64::EPSILON) }
    }

    /// The result of one operation, which adds its rounding, or its underflow, to the `error`.
    #[inline(always)]
    fn rounded(value: f64, error: f64) -> Estimate {
        Estimate { value, error: error + (value.abs() * f64::EPSILON + f64::MIN_POSITIVE) }
    }

    #[inline(always)]
    pub(crate) fn plus(self, other: Estimate) -> Estimate {
        Estimate::rounded(self.value + other.value, self.error + other.error)
    }

    #[inline(always)]
    pub(crate) fn minus(self, other: Estimate) -> Estimate {
        self.plus(other.negated())
    }

    #[inline(always)]
    pub(crate) fn times(self, other: Estimate) -> Estimate {
        let error = self.value.abs() * other.error + (other.value.abs() + other.error) * self.error;
        Estimate::rounded(self.value * other.value, error)
    }

    #[inline(always)]
    pub(crate) fn over(self, divisor: Estimate) -> Estimate {
        if divisor.sign().is_none() {
            return Estimate::UNKNOWN;
        }
        let (value, least) = (self.value / divisor.value, divisor.value.abs() - divisor.error);
        Estimate::rounded(value, self.error / least + value.abs() * (divisor.error / least))
    }

    #[inline(always)]
    pub(crate) fn negated(self) -> Estimate {
        Estimate { value: -self.value, ..self }
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Estimate {
        Estimate { value: self.value.abs(), ..self }
    }

    /// The side of zero on which the true number surely lies. The error is doubled because it was
    /// itself calculated in floats.
    #[inline(always)]
    pub(crate) fn sign(self) -> Option<Ordering> {
        let side = if self.value < 0.0 { Ordering::Less } else { Ordering::Greater };
        (self.value.abs() > 2.0 * self.error).then_some(side)
    }

    /// Whether the true number is at most `limit` away from zero, if that is sure.
    #[inline(always)]
    pub(crate) fn is_within(self, limit: Estimate) -> Option<bool> {
        self.abs().minus(limit).sign().map(Ordering::is_lt)
    }
}
