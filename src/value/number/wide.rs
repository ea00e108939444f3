//! Numbers that fit two machine words: cells of up to 37 digits, and sums of long floats.

use std::cmp::Ordering;

use bigdecimal::BigDecimal;

use super::digits::digits_at;
use super::small::powers_of_ten;
use crate::value::Small;

const POWERS: [i128; 39] = powers_of_ten!(39);

/// How many digits [`Wide::scan`] keeps.
const DIGITS: usize = 37;

/// `mantissa` × 10^`exponent`. The mantissa is never `i128::MIN`.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(8))]
pub(crate) struct Wide {
    pub mantissa: i128,
    pub exponent: i32,
}

/// The first digits of a number.
#[derive(Clone, Copy)]
pub(super) struct Leading {
    pub number: Wide,
    /// Whether only zeros follow them.
    pub is_exact: bool,
}

impl From<Small> for Wide {
    #[inline(always)]
    fn from(Small { mantissa, exponent }: Small) -> Wide {
        Wide { mantissa: mantissa.into(), exponent }
    }
}

impl Wide {
    /// `text` is known to be a number, so whatever else stands between its digits groups them.
    /// `None` if it or its exponent is huge.
    #[inline(always)]
    pub(super) fn scan(text: &[u8], point: u8) -> Option<Leading> {
        if text.len() > 100_000 {
            return None;
        }
        let (mut at, mut size, mut exponent) = (0, 0, 0);
        let (mut is_exact, mut is_fraction) = (true, false);
        loop {
            if size < POWERS[DIGITS - 8]
                && let Some((digits, count)) = digits_at(text, at)
            {
                size = size * i128::from(POWERS[count] as u64) + i128::from(digits);
                exponent -= count as i32 * i32::from(is_fraction);
                at += count;
                if count == 8 {
                    continue;
                }
            }
            let Some(&byte) = text.get(at) else { break };
            at += 1;
            match byte {
                b'0'..=b'9' if size < POWERS[DIGITS - 1] => {
                    size = size * 10 + i128::from(byte - b'0');
                    exponent -= i32::from(is_fraction);
                }
                b'0'..=b'9' => {
                    is_exact &= byte == b'0';
                    exponent += i32::from(!is_fraction);
                }
                b'e' | b'E' => {
                    exponent += parse_exponent(&text[at..])?;
                    break;
                }
                _ => is_fraction |= byte == point,
            }
        }
        let mantissa = if text.starts_with(b"-") { -size } else { size };
        Some(Leading { number: Wide { mantissa, exponent }, is_exact })
    }

    /// The mantissa at a lower `exponent`, if it fits.
    #[inline(always)]
    fn in_units(self, exponent: i32) -> Option<i128> {
        if self.exponent == exponent || self.mantissa == 0 {
            return Some(self.mantissa);
        }
        let scale = POWERS.get((self.exponent - exponent) as usize)?.unsigned_abs();
        // Overflow is quicker to detect without a sign.
        let size = i128::try_from(self.mantissa.unsigned_abs().checked_mul(scale)?).ok()?;
        Some(if self.mantissa < 0 { -size } else { size })
    }

    #[inline(always)]
    pub(super) fn compare(self, other: Wide) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        // A mantissa that overflows outweighs the other.
        match (self.in_units(exponent), other.in_units(exponent)) {
            (Some(a), Some(b)) => a.cmp(&b),
            (None, _) => { self.mantissa }.cmp(&0),
            (_, None) => 0.cmp(&{ other.mantissa }),
        }
    }

    /// `None` if the exact result does not fit.
    #[inline]
    pub(super) fn plus(self, other: Wide) -> Option<Wide> {
        let exponent = self.exponent.min(other.exponent);
        let mantissa = self.in_units(exponent)?.checked_add(other.in_units(exponent)?)?;
        (mantissa != i128::MIN).then_some(Wide { mantissa, exponent })
    }

    #[inline]
    pub(super) fn negated(self) -> Wide {
        Wide { mantissa: -self.mantissa, ..self }
    }

    pub(super) fn is_integer(self) -> bool {
        let unit = POWERS.get(self.exponent.unsigned_abs() as usize);
        self.exponent >= 0 || unit.map_or(self.mantissa, |unit| self.mantissa % unit) == 0
    }

    /// The same number, if it fits one word without the zeros at its end.
    pub(super) fn small(self) -> Option<Small> {
        let (mut size, mut exponent) = (self.mantissa.unsigned_abs(), self.exponent);
        while size > i64::MAX as u128 && size % 10 == 0 {
            (size, exponent) = (size / 10, exponent + 1);
        }
        let sign = self.mantissa.signum() as i64;
        Some(Small { mantissa: sign * i64::try_from(size).ok()?, exponent })
    }

    pub(super) fn big(self) -> BigDecimal {
        BigDecimal::new({ self.mantissa }.into(), -i64::from(self.exponent))
    }
}

impl Leading {
    /// `None` if only later digits can tell. Cutting off digits never reverses the order of two
    /// numbers.
    #[inline(always)]
    pub(super) fn compare(self, other: Leading) -> Option<Ordering> {
        let order = self.number.compare(other.number);
        (order.is_ne() || (self.is_exact && other.is_exact)).then_some(order)
    }

    #[inline]
    pub(super) fn exact(self) -> Option<Wide> {
        self.is_exact.then_some(self.number)
    }
}

fn parse_exponent(text: &[u8]) -> Option<i32> {
    if text.len() > 8 { None } else { str::from_utf8(text).ok()?.parse().ok() }
}
