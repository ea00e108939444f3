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
mod datum;
mod estimates;
mod fraction;
mod kernels;
mod lanes;
mod literals;
mod message;
mod parser;
mod row;
mod sorts;
mod term;
mod tokens;

use std::borrow::Cow;

use crate::document::Mistake;
use crate::value::{Cell, Decimal, Kind, Value};
use datum::Why;
use term::Term;

/// A compiled condition on a row.
pub(crate) struct Expression {
    text: String,
    root: Term,
    /// The columns that it reads, each once.
    pub variables: Vec<Variable>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Variable {
    pub column: String,
    /// Whether it is read in the row above.
    pub is_above: bool,
}

impl Expression {
    /// The span of a mistake is one of `text`.
    pub(crate) fn parse(text: &str, allows_above: bool) -> Result<Expression, Mistake> {
        let (root, variables) = parser::parse(text, allows_above)?;
        Ok(Expression { text: text.into(), root, variables })
    }
}

/// The cells of one [`Variable`], by row.
pub(crate) struct VariableCells<'a> {
    pub kind: &'a Kind,
    pub values: Cow<'a, [Value]>,
    pub raw: Box<dyn Fn(usize) -> &'a [u8] + 'a>,
}

impl<'a> VariableCells<'a> {
    fn cell(&self, row: usize) -> Cell<'a> {
        Cell { value: self.values[row], raw: (self.raw)(row) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    True,
    False,
    Null,
    /// It needs a cell that is not of its column's type.
    Mistyped,
    Incomputable,
}

/// An expression on one batch of rows.
pub(crate) struct Evaluation<'a> {
    expression: &'a Expression,
    variables: Vec<VariableCells<'a>>,
    rows: usize,
    tolerance: Option<&'a Decimal>,
}

impl<'a> Evaluation<'a> {
    /// `variables` are in the order of the expression's, and each has `rows` cells.
    pub(crate) fn new(
        expression: &'a Expression,
        variables: Vec<VariableCells<'a>>,
        rows: usize,
        tolerance: Option<&'a Decimal>,
    ) -> Evaluation<'a> {
        Evaluation { expression, variables, rows, tolerance }
    }

    /// Passes `each` the rows for which the expression is anything but true, in order.
    pub(crate) fn for_each_untrue(&self, mut each: impl FnMut(usize, Answer)) {
        for (row, truth) in self.truths(&self.expression.root).into_iter().enumerate() {
            match truth {
                kernels::TRUE => {}
                kernels::FALSE => each(row, Answer::False),
                kernels::NULL => each(row, Answer::Null),
                _ => match self.answer(row) {
                    Answer::True => {}
                    answer => each(row, answer),
                },
            }
        }
    }

    /// The type of the first column that has a `timezone`. Dates in the expression are in that zone.
    fn local_kind(&self) -> &'a Kind {
        let mut kinds = self.variables.iter().map(|variable| variable.kind);
        kinds.find(|kind| kind.zone().is_some()).unwrap_or(&Kind::Sortable)
    }

    fn answer(&self, row: usize) -> Answer {
        match self.truth(&self.expression.root, row) {
            Ok(Some(true)) => Answer::True,
            Ok(Some(false)) => Answer::False,
            Ok(None) => Answer::Null,
            Err(obstacle) if obstacle.why == Why::Mistyped => Answer::Mistyped,
            Err(_) => Answer::Incomputable,
        }
    }
}

#[cfg(test)]
mod tests;
