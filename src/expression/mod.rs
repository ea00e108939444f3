//! The SQL-like language of `assert` and `when`.
//!
//! ```text
//! text ─▶ tokens ─▶ terms ─▶ lanes: a column at a time, in machine integers
//!                     └────▶ row: one row, at any size ─▶ a message
//! ```
//!
//! `row` defines what an expression means. `lanes` is a shortcut that settles most rows of a batch,
//! and leaves the others to `row`. For long floats, it asks `estimates` first.

mod arithmetic;
mod comparison;
mod computed;
mod datum;
mod estimates;
mod evaluation;
mod fraction;
mod kernels;
mod lanes;
mod like;
mod literals;
mod message;
mod parser;
mod row;
mod term;
mod tokens;
mod types;

pub(crate) use computed::Computed;
pub(crate) use evaluation::{Answer, Evaluation, VariableCells};
pub(crate) use term::{Expression, Row};

#[cfg(test)]
mod tests;
