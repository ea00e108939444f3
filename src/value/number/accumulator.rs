//! The exact sum of many numbers, however different their sizes.

use std::ops::AddAssign;

use bigdecimal::BigDecimal;
use foldhash::HashMap;

use super::Decimal;
use super::wide::Wide;

#[derive(Clone, Default)]
pub(crate) struct Accumulator {
    /// Numbers with the same exponent add up as integers.
    by_exponent: HashMap<i32, i128>,
    /// What did not fit there.
    rest: BigDecimal,
}

impl AddAssign<&Decimal> for Accumulator {
    #[inline]
    fn add_assign(&mut self, number: &Decimal) {
        let Some(Wide { mantissa, exponent }) = number.wide() else {
            return self.rest += number.big();
        };
        let sum = self.by_exponent.entry(exponent).or_default();
        match sum.checked_add(mantissa) {
            Some(more) => *sum = more,
            None => {
                self.rest += Wide { mantissa: std::mem::replace(sum, mantissa), exponent }.big()
            }
        }
    }
}

impl Accumulator {
    pub(crate) fn total(&self) -> BigDecimal {
        let parts = self.by_exponent.iter();
        parts.fold(self.rest.clone(), |total, (&exponent, &mantissa)| {
            total + Wide { mantissa, exponent }.big()
        })
    }
}
