//! Exact decimal arithmetic: machine integers while the result fits, `bigdecimal` after that.

use std::cmp::Ordering;
use std::fmt;
use std::ops::AddAssign;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

use super::long::Long;
use super::wide::Wide;
use crate::value::Small;

/// Adding `1e999999999` to `1` exactly would take a billion digits. This bound leaves room for
/// any 64-bit float written out in full.
const MAX_PLACES: i128 = 2000;

/// Why a number has no [`Decimal`], in words that follow the number.
pub(crate) const TOO_LONG: &str =
    "has digits more than 2000 places from the decimal point, too far for exact arithmetic";

#[derive(Clone, Debug)]
pub(crate) enum Decimal {
    Small(Small),
    Wide(Wide),
    Big(BigDecimal),
}

impl Decimal {
    pub(crate) const ZERO: Decimal = Decimal::Small(Small::integer(0));

    #[inline]
    pub(super) fn from_small(number: Small) -> Option<Decimal> {
        if i128::from(number.exponent).abs() < MAX_PLACES - 19 {
            return Some(Decimal::Small(number));
        }
        Decimal::from_long(&Long::from(number))
    }

    /// `None` if it is near the limit, which only its digits can settle.
    pub(super) fn from_wide(number: Wide) -> Option<Decimal> {
        (i128::from(number.exponent).abs() < MAX_PLACES - 39).then_some(Decimal::Wide(number))
    }

    pub(super) fn from_long(long: &Long) -> Option<Decimal> {
        let exponent = long
            .exponent()
            .filter(|&e| e >= -MAX_PLACES && e + long.digits.len() as i128 <= MAX_PLACES)?;
        let mantissa = BigInt::parse_bytes(&long.digits, 10).unwrap_or_default();
        Some(Decimal::Big(BigDecimal::new(
            if long.negative { -mantissa } else { mantissa },
            -exponent as i64,
        )))
    }

    #[inline]
    pub(crate) fn small(&self) -> Option<Small> {
        if let Decimal::Small(number) = self { Some(*number) } else { None }
    }

    #[inline]
    pub(super) fn wide(&self) -> Option<Wide> {
        match *self {
            Decimal::Small(number) => Some(number.into()),
            Decimal::Wide(number) => Some(number),
            Decimal::Big(_) => None,
        }
    }

    pub(crate) fn big(&self) -> BigDecimal {
        match self {
            Decimal::Small(number) => Wide::from(*number).big(),
            Decimal::Wide(number) => number.big(),
            Decimal::Big(number) => number.clone(),
        }
    }

    #[inline]
    pub(crate) fn plus(&self, other: &Decimal) -> Decimal {
        let small = self.small().zip(other.small()).and_then(|(a, b)| a.plus(b));
        small.map_or_else(|| self.long_plus(other), Decimal::Small)
    }

    fn long_plus(&self, other: &Decimal) -> Decimal {
        let wide = self.wide().zip(other.wide()).and_then(|(a, b)| a.plus(b));
        wide.map_or_else(|| Decimal::Big(self.big() + other.big()), Decimal::Wide)
    }

    fn long_order(&self, other: &Decimal) -> Ordering {
        let wide = self.wide().zip(other.wide());
        wide.map_or_else(|| self.big().cmp(&other.big()), |(a, b)| a.compare(b))
    }

    pub(crate) fn minus(&self, other: &Decimal) -> Decimal {
        self.plus(&other.negated())
    }

    fn negated(&self) -> Decimal {
        match self {
            Decimal::Small(number) => Decimal::Small(number.negated()),
            Decimal::Wide(number) => Decimal::Wide(number.negated()),
            Decimal::Big(number) => Decimal::Big(-number),
        }
    }

    pub(crate) fn abs(self) -> Decimal {
        if self < Decimal::ZERO { self.negated() } else { self }
    }

    /// How many times `part` goes into this number, if it goes in evenly.
    pub(crate) fn multiple_of(&self, part: &Decimal) -> Option<Decimal> {
        (*part != Decimal::ZERO && self.big() % part.big() == 0)
            .then(|| Decimal::Big(self.big() / part.big()))
    }
}

impl Default for Decimal {
    fn default() -> Decimal {
        Decimal::ZERO
    }
}

impl AddAssign<&Decimal> for Decimal {
    #[inline]
    fn add_assign(&mut self, other: &Decimal) {
        *self = self.plus(other);
    }
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Decimal) -> Ordering {
        self.small()
            .zip(other.small())
            .map_or_else(|| self.long_order(other), |(a, b)| a.compare(b))
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Decimal) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Decimal) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = self.big().normalized();
        let plain = number.to_plain_string();
        let text = if plain.len() <= 40 { plain } else { number.to_scientific_notation() };
        match text.split_once('e') {
            Some((digits, exponent)) if digits.len() > 40 => {
                write!(f, "{}…e{exponent}", &digits[..40])
            }
            _ => f.write_str(&text),
        }
    }
}
