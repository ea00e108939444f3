//! A column's numbers, for the median and the quartiles. They are selected from, and never sorted.

use std::cmp::Ordering;
use std::collections::TryReserveError;

use bigdecimal::BigDecimal;

use super::room;
use super::spilled_ranks::SpilledRanks;
use crate::value::{Decimal, Small, Value};

/// An allocator takes memory from the system in pieces of up to this size.
const DIGITS_AHEAD: usize = 128 << 20;

/// The most compact form that holds all numbers so far.
pub(super) enum Ranks {
    SameExponent { exponent: i32, mantissas: Vec<i64> },
    Small(Vec<Small>),
    Any { numbers: Vec<Decimal>, digit_bytes: usize },
}

impl Default for Ranks {
    fn default() -> Ranks {
        Ranks::SameExponent { exponent: 0, mantissas: Vec::new() }
    }
}

impl Ranks {
    /// Adds the numbers among `values`, which all have the exponent `shared`.
    pub(super) fn add_all(&mut self, values: &[Value], shared: i32) -> Result<(), TryReserveError> {
        let mut numbers = values.iter().filter_map(|value| match *value {
            Value::Number(number) => Some(number),
            _ => None,
        });
        match self {
            Ranks::SameExponent { exponent, mantissas }
                if *exponent == shared || mantissas.is_empty() =>
            {
                *exponent = shared;
                room::reserve(mantissas, values.len())?;
                mantissas.extend(numbers.map(|number| number.mantissa));
                Ok(())
            }
            _ => numbers.try_for_each(|number| self.add(Decimal::Small(number))),
        }
    }

    pub(super) fn add(&mut self, number: Decimal) -> Result<(), TryReserveError> {
        match (&mut *self, number) {
            (Ranks::SameExponent { exponent, mantissas }, Decimal::Small(number))
                if *exponent == number.exponent || mantissas.is_empty() =>
            {
                *exponent = number.exponent;
                push(mantissas, number.mantissa)
            }
            (Ranks::Small(numbers), Decimal::Small(number)) => push(numbers, number),
            (Ranks::Any { numbers, digit_bytes }, number) => {
                if let Decimal::Big(long) = &number {
                    *digit_bytes += long.digits() as usize / 2 + size_of::<usize>();
                }
                push(numbers, number)
            }
            (_, number) => {
                self.widen()?;
                self.add(number)
            }
        }
    }

    fn widen(&mut self) -> Result<(), TryReserveError> {
        match self {
            &mut Ranks::SameExponent { exponent, ref mantissas } => {
                *self = Ranks::Small(convert(mantissas, |mantissa| Small { mantissa, exponent })?);
            }
            Ranks::Small(numbers) => {
                *self = Ranks::Any { numbers: convert(numbers, Decimal::Small)?, digit_bytes: 0 };
            }
            Ranks::Any { .. } => {}
        }
        Ok(())
    }

    /// Fails if there may be no room for the digits of another block. Each long number allocates
    /// its own.
    pub(super) fn expect_digits(&self) -> Result<(), TryReserveError> {
        match self {
            Ranks::Any { digit_bytes, .. } => room::expect(*digit_bytes, DIGITS_AHEAD),
            _ => Ok(()),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Ranks::SameExponent { mantissas, .. } => mantissas.len(),
            Ranks::Small(numbers) => numbers.len(),
            Ranks::Any { numbers, .. } => numbers.len(),
        }
    }

    pub(super) fn write_to(self, spilled: &mut SpilledRanks) {
        match self {
            Ranks::SameExponent { exponent, mantissas } => {
                spilled.add_mantissas(exponent, &mantissas)
            }
            Ranks::Small(numbers) => spilled.add_small(&numbers),
            Ranks::Any { numbers, .. } => spilled.add_any(&numbers),
        }
    }

    /// See [`quartile`].
    pub(super) fn quartile(&mut self, which: usize) -> Option<BigDecimal> {
        let big = |number: Small| Decimal::Small(number).big();
        quartile(self.len(), which, |rank, _| {
            Some(match self {
                &mut Ranks::SameExponent { exponent, ref mut mantissas } => {
                    select(mantissas, rank, i64::cmp)
                        .map(|&mantissa| big(Small { mantissa, exponent }))
                }
                Ranks::Small(numbers) => {
                    select(numbers, rank, |a, b| a.compare(*b)).map(|&it| big(it))
                }
                Ranks::Any { numbers, .. } => select(numbers, rank, Decimal::cmp).map(Decimal::big),
            })
        })
    }

    pub(super) fn memory(&self) -> usize {
        match self {
            Ranks::SameExponent { mantissas, .. } => size_of_val(&mantissas[..]),
            Ranks::Small(numbers) => size_of_val(&numbers[..]),
            Ranks::Any { numbers, digit_bytes } => size_of_val(&numbers[..]) + digit_bytes,
        }
    }
}

fn push<T>(numbers: &mut Vec<T>, number: T) -> Result<(), TryReserveError> {
    room::reserve(numbers, 1)?;
    numbers.push(number);
    Ok(())
}

fn convert<T: Copy, U>(numbers: &[T], wider: impl Fn(T) -> U) -> Result<Vec<U>, TryReserveError> {
    let mut converted = Vec::new();
    room::reserve(&mut converted, numbers.len())?;
    converted.extend(numbers.iter().copied().map(wider));
    Ok(converted)
}

/// The number of that rank, and the next if there is one.
fn select<T>(numbers: &mut [T], rank: usize, order: impl Fn(&T, &T) -> Ordering) -> [&T; 2] {
    let (_, low, higher) = numbers.select_nth_unstable_by(rank, &order);
    [low, higher.iter().min_by(|a, b| order(a, b)).unwrap_or(low)]
}

/// The first, second or third quartile of `len` numbers. One that falls between two numbers is
/// interpolated. `select` gives the numbers of a rank and of the next, which is the same for the last.
pub(super) fn quartile(
    len: usize,
    which: usize,
    select: impl FnOnce(usize, usize) -> Option<[BigDecimal; 2]>,
) -> Option<BigDecimal> {
    let quarters = len.checked_sub(1)? * which;
    let [low, high] = select(quarters / 4, (quarters / 4 + 1).min(len - 1))?;
    let weight = BigDecimal::new((25 * (quarters % 4)).into(), 2);
    Some((high - &low) * weight + low)
}
