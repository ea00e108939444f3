//! Arithmetic on numbers, dates and intervals. The operands are [plain](Datum::plain).

use jiff::Span;

use super::datum::{Datum, Interval, Why, wall_clock};
use super::fraction::Fraction;
use super::term::{Arithmetic, Operation};
use crate::value::Offset;

/// Some 30 billion years. Sums of the longest chain of such intervals still fit in an `i128`.
const MAX_NANOS: u128 = 1 << 90;

pub(super) fn calculate<'a>(
    operator: Arithmetic,
    left: Datum<'a>,
    right: Datum<'a>,
) -> Result<Datum<'a>, Why> {
    use Arithmetic::{Add, Divide, Multiply, Subtract};
    match (operator, left, right) {
        (_, Datum::Null, _) | (_, _, Datum::Null) => Ok(Datum::Null),
        (_, Datum::Number(a), Datum::Number(b)) => on_numbers(operator, &a, &b).map(Datum::Number),
        (Subtract, Datum::Date(a, _), Datum::Date(b, _))
        | (Subtract, Datum::Time(a), Datum::Time(b)) => Ok(Datum::Interval(Interval::fixed(a - b))),
        (Add, other, Datum::Interval(by)) | (Add, Datum::Interval(by), other) => shift(other, by),
        (Subtract, other, Datum::Interval(by)) => shift(other, reversed(by)),
        (Multiply, Datum::Interval(interval), Datum::Number(factor))
        | (Multiply, Datum::Number(factor), Datum::Interval(interval)) => scale(interval, &factor),
        (Divide, Datum::Interval(interval), Datum::Number(divisor)) => {
            scale(interval, &on_numbers(Divide, &Fraction::whole(1), &divisor)?)
        }
        (Divide, Datum::Interval(a), Datum::Interval(b)) if a.months == 0 && b.months == 0 => {
            on_numbers(Divide, &Fraction::whole(a.nanos), &Fraction::whole(b.nanos))
                .map(Datum::Number)
        }
        _ => Err(Why::Mismatch),
    }
}

/// A minus sign, `abs` or `round`.
pub(super) fn apply<'a>(operation: &Operation, datum: Datum<'a>) -> Result<Datum<'a>, Why> {
    Ok(match (operation, datum) {
        (_, Datum::Null) => Datum::Null,
        (Operation::Negate, Datum::Number(number)) => Datum::Number(number.negated()),
        (Operation::Negate, Datum::Interval(interval)) => Datum::Interval(reversed(interval)),
        (Operation::Abs, Datum::Number(number)) => Datum::Number(number.abs()),
        (Operation::Abs, Datum::Interval(Interval { months: 0, nanos })) => {
            Datum::Interval(Interval::fixed(nanos.abs()))
        }
        (Operation::Round(places), Datum::Number(number)) => Datum::Number(number.rounded(*places)),
        _ => return Err(Why::NotNumber),
    })
}

fn on_numbers(operator: Arithmetic, a: &Fraction, b: &Fraction) -> Result<Fraction, Why> {
    let result = match operator {
        Arithmetic::Add => a.plus(b),
        Arithmetic::Subtract => a.minus(b),
        Arithmetic::Multiply => a.times(b),
        Arithmetic::Divide => a.over(b).ok_or(Why::DivisionByZero)?,
        Arithmetic::Remainder => a.remainder(b).ok_or(Why::DivisionByZero)?,
    };
    if result.is_too_long() { Err(Why::ResultTooLong) } else { Ok(result) }
}

fn reversed(interval: Interval) -> Interval {
    Interval { months: -interval.months, nanos: -interval.nanos }
}

fn shift(datum: Datum, by: Interval) -> Result<Datum, Why> {
    match datum {
        Datum::Date(nanos, offset) => {
            let months = length_of_months(nanos, offset, by.months).ok_or(Why::OutOfRange)?;
            Ok(Datum::Date(nanos + months + by.nanos, offset))
        }
        Datum::Time(nanos) if by.months == 0 => Ok(Datum::Time(nanos + by.nanos)),
        Datum::Interval(Interval { months, nanos }) => {
            Ok(Datum::Interval(Interval { months: months + by.months, nanos: nanos + by.nanos }))
        }
        _ => Err(Why::Mismatch),
    }
}

/// In nanoseconds, from the given date on. A short month clamps the day.
fn length_of_months(from: i128, offset: Offset, months: i128) -> Option<i128> {
    if months == 0 {
        return Some(0);
    }
    let clock = wall_clock(from, offset)?;
    let span = Span::new().try_months(i64::try_from(months).ok()?).ok()?;
    Some(clock.checked_add(span).ok()?.duration_since(clock).as_nanos())
}

fn scale<'a>(interval: Interval, factor: &Fraction) -> Result<Datum<'a>, Why> {
    let scaled = |part: i128| match Fraction::whole(part).times(factor).to_integer() {
        Some(part) if part.unsigned_abs() <= MAX_NANOS => Ok(part),
        _ => Err(Why::OutOfRange),
    };
    let (months, nanos) = (scaled(interval.months)?, scaled(interval.nanos)?);
    Ok(Datum::Interval(Interval { months, nanos }))
}
