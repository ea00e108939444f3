//! The exact sum of a column and of its squares, for the mean and the standard deviation.

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use foldhash::HashMap;

use crate::value::{Accumulator, Decimal, Measure, Small, Value};

#[derive(Default)]
pub(super) struct Sums {
    count: u64,
    /// Numbers with the same exponent add up as integers. Most columns have only one.
    by_exponent: HashMap<i32, MantissaSums>,
    /// Of the numbers that are too long for that.
    long_sum: Accumulator,
    /// `None` unless the standard deviation is wanted.
    long_squares: Option<BigDecimal>,
}

/// No file has enough rows to make these overflow.
#[derive(Clone, Copy, Default)]
struct MantissaSums {
    sum: i128,
    squares: u128,
    /// How often `squares` has wrapped around.
    carries: u64,
}

impl MantissaSums {
    #[inline]
    fn add(&mut self, mantissa: i64) {
        let mantissa = i128::from(mantissa);
        let (squares, has_wrapped) = self.squares.overflowing_add((mantissa * mantissa) as u128);
        self.sum += mantissa;
        self.squares = squares;
        self.carries += u64::from(has_wrapped);
    }
}

impl Sums {
    /// Must be called before any number is added, if the standard deviation is wanted.
    pub(super) fn keep_squares(&mut self) {
        self.long_squares = Some(BigDecimal::default());
    }

    /// Adds the numbers among `values`, which all have this exponent.
    pub(super) fn add_all(&mut self, values: &[Value], exponent: i32) {
        let stored = self.by_exponent.entry(exponent).or_default();
        let (mut sums, mut count) = (*stored, 0);
        for value in values {
            if let Value::Number(number) = *value {
                sums.add(number.mantissa);
                count += 1;
            }
        }
        *stored = sums;
        self.count += count;
    }

    #[inline]
    pub(super) fn add(&mut self, number: &Decimal) {
        self.count += 1;
        match *number {
            Decimal::Small(Small { mantissa, exponent }) => {
                self.by_exponent.entry(exponent).or_default().add(mantissa);
            }
            _ => {
                self.long_sum += number;
                if let Some(squares) = &mut self.long_squares {
                    *squares += number.big().square();
                }
            }
        }
    }

    pub(super) fn mean(&self) -> Option<Measure> {
        (self.count > 0).then(|| Measure::fraction(self.totals().0, self.count))
    }

    /// That of a sample, which takes two numbers.
    pub(super) fn standard_deviation(&self) -> Option<Measure> {
        if self.count < 2 {
            return None;
        }
        let ((sum, squares), count) = (self.totals(), BigDecimal::from(self.count));
        let pairs = &count * BigDecimal::from(self.count - 1);
        Some(Measure::fraction(&count * squares - &sum * &sum, pairs).root())
    }

    /// The sum of all numbers, and that of their squares.
    fn totals(&self) -> (BigDecimal, BigDecimal) {
        let (mut sum, mut squares) =
            (self.long_sum.total(), self.long_squares.clone().unwrap_or_default());
        for (&exponent, part) in &self.by_exponent {
            let scale = -i64::from(exponent);
            sum += BigDecimal::new(part.sum.into(), scale);
            squares +=
                BigDecimal::new((BigInt::from(part.carries) << 128) + part.squares, 2 * scale);
        }
        (sum, squares)
    }

    pub(super) fn memory(&self) -> usize {
        self.by_exponent.len() * size_of::<(i32, MantissaSums)>()
    }
}
