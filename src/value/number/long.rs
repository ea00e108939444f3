//! Numbers of any length, kept as decimal digits so that comparing them takes linear time.

use std::cmp::Ordering;

use crate::value::Small;

/// ±0.`digits` × 10^`magnitude`, with no zero at either end of `digits`.
#[derive(Debug, Default)]
pub(crate) struct Long {
    pub negative: bool,
    pub digits: Vec<u8>,
    pub magnitude: Magnitude,
}

/// An integer of any length: even an exponent may have a million digits.
#[derive(Debug, Default)]
pub(crate) struct Magnitude {
    pub negative: bool,
    pub digits: Vec<u8>,
}

impl Long {
    /// `text` is known to be a number, so whatever else stands between its digits groups them.
    pub(super) fn scan(text: &[u8], point: u8) -> Long {
        let (mantissa, exponent) = match memchr::memchr2(b'e', b'E', text) {
            Some(at) => (&text[..at], &text[at + 1..]),
            None => (text, &[][..]),
        };
        let whole = mantissa
            .iter()
            .take_while(|&&byte| byte != point)
            .filter(|byte| byte.is_ascii_digit())
            .count();
        let (mut digits, leading_zeros) = significant(mantissa);
        let Some(last) = digits.iter().rposition(|&digit| digit != b'0') else {
            return Long::default();
        };
        digits.truncate(last + 1);
        let exponent =
            Magnitude { negative: exponent.starts_with(b"-"), digits: significant(exponent).0 };
        Long {
            negative: text.starts_with(b"-"),
            digits,
            magnitude: exponent.plus(whole as i128 - leading_zeros as i128),
        }
    }

    /// The power of ten of the last digit.
    pub(super) fn exponent(&self) -> Option<i128> {
        Some(self.magnitude.value()? - self.digits.len() as i128)
    }

    pub(super) fn is_integer(&self) -> bool {
        self.exponent().map_or(!self.magnitude.negative, |exponent| exponent >= 0)
    }

    pub(super) fn small(&self) -> Option<Small> {
        let exponent = i32::try_from(self.exponent()?)
            .ok()
            .filter(|e| e.unsigned_abs() <= Small::MAX_EXPONENT as u32)?;
        Some(Small { mantissa: signed(self.negative, &self.digits)?.try_into().ok()?, exponent })
            .filter(|small| small.mantissa != i64::MIN)
    }

    pub(super) fn approximate(&self) -> f64 {
        let digits = String::from_utf8_lossy(&self.digits[..self.digits.len().min(20)]);
        let far = if self.magnitude.negative { -999 } else { 999 };
        let power = self.magnitude.value().map_or(far, |power| power.clamp(-999, 999));
        let size: f64 = format!("0.{digits}0e{power}").parse().unwrap_or(0.0);
        if self.negative { -size } else { size }
    }

    pub(super) fn compare(&self, other: &Long) -> Ordering {
        let sign =
            |long: &Long| i8::from(!long.digits.is_empty()) * if long.negative { -1 } else { 1 };
        let size =
            self.magnitude.compare(&other.magnitude).then_with(|| self.digits.cmp(&other.digits));
        sign(self).cmp(&sign(other)).then(if self.negative { size.reverse() } else { size })
    }
}

impl From<Small> for Long {
    fn from(Small { mantissa, exponent }: Small) -> Long {
        Long::scan(format!("{mantissa}e{exponent}").as_bytes(), b'.')
    }
}

impl Magnitude {
    fn value(&self) -> Option<i128> {
        signed(self.negative, &self.digits)
    }

    fn plus(mut self, shift: i128) -> Magnitude {
        if let Some(sum) = self.value().map(|value| value + shift) {
            let (digits, _) = significant(sum.to_string().as_bytes());
            return Magnitude { negative: sum < 0, digits };
        }
        // The shift is far smaller than this number, so the sign stays.
        let mut carry = if self.negative { -shift } else { shift };
        self.digits.insert(0, b'0');
        for digit in self.digits.iter_mut().rev() {
            if carry == 0 {
                break;
            }
            let sum = i128::from(*digit - b'0') + carry;
            (*digit, carry) = (b'0' + sum.rem_euclid(10) as u8, sum.div_euclid(10));
        }
        Magnitude { digits: significant(&self.digits).0, ..self }
    }

    fn compare(&self, other: &Magnitude) -> Ordering {
        let size = (self.digits.len(), &self.digits).cmp(&(other.digits.len(), &other.digits));
        other.negative.cmp(&self.negative).then(if self.negative { size.reverse() } else { size })
    }
}

/// The digits of `text` after its leading zeros, and how many of those there were.
fn significant(text: &[u8]) -> (Vec<u8>, usize) {
    let digits = text.iter().copied().filter(u8::is_ascii_digit);
    let zeros = digits.clone().take_while(|&digit| digit == b'0').count();
    (digits.skip(zeros).collect(), zeros)
}

fn signed(negative: bool, digits: &[u8]) -> Option<i128> {
    let value = (digits.len() <= 30)
        .then(|| digits.iter().fold(0, |sum, digit| sum * 10 + i128::from(digit - b'0')))?;
    Some(if negative { -value } else { value })
}
