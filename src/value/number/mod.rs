//! Exact numbers: how they are written, read and added up.
//!
//! Most fit one machine word, as a `Small`. Longer ones are read into two words when a rule needs
//! them, and only those of more than 37 digits allocate.

mod accumulator;
mod amount;
mod cell;
mod decimal;
mod digits;
mod estimate;
#[cfg(target_arch = "x86_64")]
mod float_column;
mod float_reader;
mod long;
mod measure;
mod notation;
mod small;
mod threshold;
mod unit;
mod wide;

pub(crate) use accumulator::Accumulator;
pub(super) use amount::Amount;
pub(crate) use amount::{has_doubtful_sign, is_minus};
pub(crate) use decimal::{Decimal, TOO_LONG};
pub(crate) use estimate::Estimate;
#[cfg(target_arch = "x86_64")]
pub(super) use float_column::read_floats;
pub(super) use float_reader::FloatReader;
pub(crate) use measure::Measure;
pub(crate) use notation::Notation;
pub(super) use small::store;
pub(crate) use threshold::Threshold;
pub(crate) use unit::Unit;

#[cfg(test)]
mod tests;
