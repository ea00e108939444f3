//! An expression beside the cells that it reads.

use std::borrow::Cow;

use super::term::{Expression, Operation, Term};
use crate::value::{Cell, Decimal, Kind, Value};

/// The cells of one [`Variable`], by row.
pub(crate) struct VariableCells<'a> {
    pub kind: &'a Kind,
    pub values: Cow<'a, [Value]>,
    pub raw: Box<dyn Fn(usize) -> &'a [u8] + 'a>,
}

impl<'a> VariableCells<'a> {
    pub(super) fn cell(&self, row: usize) -> Cell<'a> {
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
    pub(super) expression: &'a Expression,
    pub(super) variables: Vec<VariableCells<'a>>,
    pub(super) rows: usize,
    pub(super) tolerance: Option<&'a Decimal>,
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

    /// The type of the first column that has a `timezone`. Dates in the expression are in that zone.
    pub(super) fn local_kind(&self) -> &'a Kind {
        let mut kinds = self.variables.iter().map(|variable| variable.kind);
        kinds.find(|kind| kind.zone().is_some()).unwrap_or(&Kind::Sortable)
    }

    pub(super) fn cells_of(&self, term: &Term) -> Option<&VariableCells<'a>> {
        if let Operation::Variable(at) = term.operation { Some(&self.variables[at]) } else { None }
    }
}
