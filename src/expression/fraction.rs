//! Exact numbers of any size, in which division loses nothing.

use std::cmp::Ordering;
use std::fmt;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, Signed, ToPrimitive, Zero};

use crate::value::Decimal;

/// About 10,000 digits, which bounds the cost of each operation.
const MAX_BITS: u64 = 33_220;

/// It is not reduced, which would cost more than it saves.
#[derive(Clone)]
pub(super) struct Fraction {
    pub numerator: BigInt,
    /// Positive.
    pub denominator: BigInt,
}

impl Fraction {
    pub(super) fn whole(number: impl Into<BigInt>) -> Fraction {
        Fraction { numerator: number.into(), denominator: 1.into() }
    }

    pub(super) fn of(number: &Decimal) -> Fraction {
        let number = number.small().map_or(number.clone(), |small| Decimal::Small(small.reduced()));
        let (digits, places) = number.big().into_bigint_and_exponent();
        Fraction::whole(digits).times(&Fraction::power_of_ten(-places))
    }

    fn power_of_ten(exponent: i64) -> Fraction {
        let power = BigInt::from(10).pow(exponent.unsigned_abs() as u32);
        if exponent < 0 {
            Fraction { numerator: 1.into(), denominator: power }
        } else {
            Fraction::whole(power)
        }
    }

    pub(super) fn is_too_long(&self) -> bool {
        self.numerator.bits().max(self.denominator.bits()) > MAX_BITS
    }

    pub(super) fn to_integer(&self) -> Option<i128> {
        let is_whole = (&self.numerator % &self.denominator).is_zero();
        if is_whole { (&self.numerator / &self.denominator).to_i128() } else { None }
    }

    pub(super) fn negated(&self) -> Fraction {
        Fraction { numerator: -&self.numerator, denominator: self.denominator.clone() }
    }

    pub(super) fn abs(self) -> Fraction {
        Fraction { numerator: self.numerator.abs(), ..self }
    }

    pub(super) fn plus(&self, other: &Fraction) -> Fraction {
        if self.denominator == other.denominator {
            let numerator = &self.numerator + &other.numerator;
            return Fraction { numerator, denominator: self.denominator.clone() };
        }
        Fraction {
            numerator: &self.numerator * &other.denominator + &other.numerator * &self.denominator,
            denominator: &self.denominator * &other.denominator,
        }
    }

    pub(super) fn minus(&self, other: &Fraction) -> Fraction {
        self.plus(&other.negated())
    }

    pub(super) fn times(&self, other: &Fraction) -> Fraction {
        Fraction {
            numerator: &self.numerator * &other.numerator,
            denominator: &self.denominator * &other.denominator,
        }
    }

    /// `None` for a divisor of 0.
    pub(super) fn over(&self, divisor: &Fraction) -> Option<Fraction> {
        (!divisor.numerator.is_zero()).then(|| Fraction {
            numerator: &self.numerator * &divisor.denominator * divisor.numerator.signum(),
            denominator: &self.denominator * divisor.numerator.abs(),
        })
    }

    /// It has the sign of this number. `None` for a divisor of 0.
    pub(super) fn remainder(&self, divisor: &Fraction) -> Option<Fraction> {
        let quotient = self.over(divisor)?;
        Some(
            self.minus(&divisor.times(&Fraction::whole(quotient.numerator / quotient.denominator))),
        )
    }

    /// A half goes away from zero.
    pub(super) fn rounded(&self, places: i32) -> Fraction {
        let Fraction { numerator, denominator } =
            self.times(&Fraction::power_of_ten(places.into()));
        let units = (&numerator * 2 + &denominator * numerator.signum()) / (denominator * 2);
        Fraction::whole(units).times(&Fraction::power_of_ten((-places).into()))
    }

    pub(super) fn compare(&self, other: &Fraction) -> Ordering {
        (&self.numerator * &other.denominator).cmp(&(&other.numerator * &self.denominator))
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [numerator, denominator] =
            [&self.numerator, &self.denominator].map(|part| BigDecimal::from(part.clone()));
        let quotient = &numerator / &denominator;
        if &quotient * denominator == numerator {
            write!(f, "{}", Decimal::Big(quotient))
        } else {
            write!(f, "about {}", Decimal::Big(quotient.with_prec(20)))
        }
    }
}
