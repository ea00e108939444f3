//! The value of a term, for a rule that keeps it beyond its row.

use bigdecimal::num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::Evaluation;
use super::datum::{Datum, Interval};
use crate::value::{Moment, OwnedCell, Value};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Computed {
    Null,
    /// A numerator and a positive denominator.
    Number(BigInt, BigInt),
    /// In nanoseconds.
    Interval(i128),
    /// Text, a date, a time or a boolean.
    Cell(OwnedCell),
}

impl Evaluation<'_> {
    /// The value of `x`, if the expression is `x is null`. `None` if it cannot be computed.
    pub(crate) fn subject(&self, row: usize) -> Option<Computed> {
        let datum = self.datum(&self.expression.root.operands[0], row).ok()?.plain().ok()?;
        let moment = |nanos: i128| {
            let seconds = nanos.div_euclid(1_000_000_000).try_into().ok()?;
            Some(Moment { seconds, nanos: nanos.rem_euclid(1_000_000_000) as u32 })
        };
        let (value, raw) = match datum {
            Datum::Null => return Some(Computed::Null),
            Datum::Number(it) => return Some(Computed::Number(it.numerator, it.denominator)),
            Datum::Interval(Interval { months: 0, nanos }) => {
                return Some(Computed::Interval(nanos));
            }
            Datum::Text(text) => (Value::Verbatim, text.into_owned()),
            Datum::Truth(truth) => (Value::Boolean(truth), datum.to_string().into()),
            Datum::Date(at, offset) => (Value::Date(moment(at)?, offset), datum.to_string().into()),
            Datum::Time(at) => (Value::Time(moment(at)?), datum.to_string().into()),
            _ => return None,
        };
        Some(Computed::Cell(OwnedCell { value, raw }))
    }
}
