//! What a cell means: exact numbers, dates and text, and how they compare.
//!
//! A [`Parser`] reads each cell once into a small [`Value`]. Text and very long numbers do not
//! fit in one, so rules that may meet them take a [`Cell`]: the value beside its bytes.

mod cell;
mod column;
mod key;
mod kind;
mod number;
mod order;
mod parser;
mod sort_key;
mod text;
mod time;

pub(crate) use cell::{Cell, Moment, Offset, OwnedCell, Small, Value};
pub(crate) use kind::{Custom, Kind};
pub(crate) use number::{
    Accumulator, Decimal, Estimate, Measure, Notation, TOO_LONG, Threshold, Unit,
    has_doubtful_sign, is_minus,
};
pub(crate) use parser::{Parser, parse_boolean};
pub(crate) use text::{
    Missing, Slip, Spelling, as_formula, composed, count_characters, is_upper_case,
    may_start_formula, shape, trim, without_bom,
};
pub(crate) use time::{
    DateFormat, Form, LocalFormat, Period, RelativeTime, Zone, describe_nanos, parse_any_format,
    parse_instant,
};

#[cfg(test)]
mod tests;
