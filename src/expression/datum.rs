//! What a term comes to in one row, or why it comes to nothing.

use std::borrow::Cow;
use std::fmt;

use jiff::{Span, SpanRelativeTo};

use super::fraction::Fraction;
use crate::value::{Cell, Kind, Moment, Offset, Value, describe_nanos, parse_boolean};
use crate::words::quoted;

const SECOND: i128 = 1_000_000_000;

#[derive(Clone)]
pub(super) enum Datum<'a> {
    Null,
    /// A cell that is present, with its column's type. What it is taken for depends on its use:
    /// `007` is 7 in a sum, and has a `length` of 3.
    Cell(Cell<'a>, &'a Kind),
    /// Text in the expression, which may also spell a date or a number.
    Quoted(&'a str),
    Text(Cow<'a, [u8]>),
    Truth(bool),
    Number(Fraction),
    /// In nanoseconds since 1970.
    Date(i128, Offset),
    /// In nanoseconds since midnight.
    Time(i128),
    Interval(Interval),
}

#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub months: i128,
    pub nanos: i128,
}

/// Why a term has no value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Why {
    Mistyped,
    NotNumber,
    NotWhole,
    NegativeLength,
    /// What the pattern of a `like` does wrong.
    Pattern(&'static str),
    NotText,
    NotTruth,
    /// Text such as `$10`, which would be put in the wrong order.
    Unordered,
    CellTooLong,
    ResultTooLong,
    OutOfRange,
    DivisionByZero,
    /// The operands do not go together.
    Mismatch,
}

impl Interval {
    pub(super) fn parse(text: &str) -> Option<Interval> {
        let span: Span = text.trim().parse().ok()?;
        let fixed =
            span.years(0).months(0).to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        let months = i128::from(span.get_years()) * 12 + i128::from(span.get_months());
        Some(Interval { months, nanos: fixed.as_nanos() })
    }

    pub(super) fn fixed(nanos: i128) -> Interval {
        Interval { months: 0, nanos }
    }
}

#[inline]
pub(super) fn nanos_of(moment: Moment) -> i128 {
    moment.nanos_since(Moment { seconds: 0, nanos: 0 })
}

/// What a clock at `offset` shows, if the calendar reaches that far.
pub(super) fn wall_clock(nanos: i128, offset: Offset) -> Option<jiff::civil::DateTime> {
    // Half the range leaves room to add the offset.
    let seconds = i64::try_from(nanos.div_euclid(SECOND) * 2).ok()? / 2;
    Moment { seconds, nanos: nanos.rem_euclid(SECOND) as u32 }.local(offset)
}

impl<'a> Datum<'a> {
    pub(super) fn of_cell(cell: Cell<'a>) -> Result<Datum<'a>, Why> {
        Ok(match cell.value {
            Value::Missing => Datum::Null,
            Value::Invalid => return Err(Why::Mistyped),
            Value::NotFinite(_) => return Err(Why::NotNumber),
            Value::Text | Value::Verbatim => Datum::Text(cell.normal_text()),
            Value::Boolean(truth) => Datum::Truth(truth),
            Value::Number(_) | Value::Long { .. } => {
                Datum::Number(Fraction::of(&cell.decimal().ok_or(Why::CellTooLong)?))
            }
            Value::Date(moment, offset) => Datum::Date(nanos_of(moment), offset),
            Value::Time(moment) => Datum::Time(nanos_of(moment)),
        })
    }

    /// A cell as its value, and quoted text as text.
    pub(super) fn plain(self) -> Result<Datum<'a>, Why> {
        match self {
            Datum::Cell(Cell { value: Value::Time(length), .. }, Kind::Duration) => {
                Ok(Datum::Interval(Interval::fixed(nanos_of(length))))
            }
            Datum::Cell(cell, _) => Datum::of_cell(cell),
            Datum::Quoted(text) => Ok(Datum::Text(text.as_bytes().into())),
            plain => Ok(plain),
        }
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self, Datum::Null)
    }

    pub(super) fn is_text(&self) -> bool {
        match self {
            Datum::Cell(cell, _) => matches!(cell.value, Value::Text | Value::Verbatim),
            _ => matches!(self, Datum::Quoted(_) | Datum::Text(_)),
        }
    }

    /// Whether this is a cell of a column that has no type.
    pub(super) fn is_untyped(&self) -> bool {
        matches!(self, Datum::Cell(_, kind) if kind.is_untyped())
    }

    /// Text, or any cell as it is written.
    pub(super) fn spelling(&self) -> Option<Cow<'a, [u8]>> {
        match self {
            Datum::Cell(cell, _) => Some(cell.normal_text()),
            Datum::Quoted(text) => Some(text.as_bytes().into()),
            Datum::Text(text) => Some(text.clone()),
            _ => None,
        }
    }

    pub(super) fn to_truth(&self) -> Result<Option<bool>, Why> {
        match *self {
            Datum::Null => Ok(None),
            Datum::Truth(truth) | Datum::Cell(Cell { value: Value::Boolean(truth), .. }, _) => {
                Ok(Some(truth))
            }
            Datum::Cell(cell, _) => parse_boolean(cell.text()).map(Some).ok_or(Why::NotTruth),
            _ => Err(Why::NotTruth),
        }
    }
}

impl fmt::Display for Datum<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Datum::Null => f.write_str("null"),
            Datum::Cell(cell, _) => f.write_str(&cell.shown()),
            Datum::Quoted(text) => f.write_str(&quoted(text.as_bytes())),
            Datum::Text(text) => f.write_str(&quoted(text)),
            Datum::Truth(truth) => write!(f, "{truth}"),
            Datum::Number(number) => write!(f, "{number}"),
            Datum::Date(nanos, offset) => {
                let Some(clock) = wall_clock(*nanos, *offset) else { return f.write_str("a date") };
                let minutes = offset.minutes();
                if *offset != Offset::NONE {
                    let sign = if minutes < 0 { '-' } else { '+' };
                    write!(f, "{clock}{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
                } else if clock == clock.start_of_day() {
                    write!(f, "{}", clock.date())
                } else {
                    write!(f, "{clock}")
                }
            }
            Datum::Time(nanos) => match wall_clock(*nanos, Offset::NONE) {
                Some(clock) if (0..86_400 * SECOND).contains(nanos) => {
                    write!(f, "{}", clock.time())
                }
                _ => write!(f, "{} from midnight", Datum::Interval(Interval::fixed(*nanos))),
            },
            Datum::Interval(Interval { months, nanos }) => {
                let sign = if *nanos < 0 { "-" } else { "" };
                match (months, nanos) {
                    (0, _) => write!(f, "{sign}{}", describe_nanos(*nanos)),
                    (_, 0) => write!(f, "{months}mo"),
                    _ => write!(f, "{months}mo {sign}{}", describe_nanos(*nanos)),
                }
            }
        }
    }
}
