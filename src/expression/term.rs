//! The tree of an expression.

use std::cmp::Ordering;
use std::ops::Range;

use super::datum::Interval;
use crate::value::{Decimal, Value};

/// A compiled condition on a row.
pub(crate) struct Expression {
    pub(super) text: String,
    pub(super) root: Term,
    /// The columns that it reads, each once.
    pub variables: Vec<Variable>,
}

pub(super) struct Term {
    pub operation: Operation,
    pub operands: Vec<Term>,
    /// In the expression's text.
    pub span: Range<usize>,
    pub ty: Type,
    /// The parser limits it, so that every walk of the tree may recurse.
    pub height: usize,
}

/// The type of a term.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    /// It depends on the cells.
    Unknown,
    /// Also unknown, but neither text nor a condition.
    Calculated,
    Truth,
    Number,
    Text,
    Date,
    Interval,
}

pub(super) enum Operation {
    Variable(usize),
    Number(Decimal),
    Quoted(String),
    Truth(bool),
    /// Only as a result of `case`.
    Null,
    Moment(Value),
    Interval(Interval),
    Negate,
    Calculate(Arithmetic),
    Compare(Comparator),
    /// The first operand is one of the others.
    In,
    Between,
    IsNull,
    Not,
    And,
    Or,
    Abs,
    /// To so many decimal places.
    Round(i32),
    Length,
    Lower,
    Upper,
    Substring,
    Concatenate,
    /// With its escape character.
    Like(Option<char>),
    Coalesce,
    /// [`Branches`] tells the operands apart.
    Case {
        has_subject: bool,
    },
}

/// The operands of a `case`.
pub(super) struct Branches<'a> {
    /// What each `when` is compared with, in `case x when 1 then …`.
    pub subject: Option<&'a Term>,
    /// Each `when` with its `then`.
    pub pairs: &'a [[Term; 2]],
    pub otherwise: Option<&'a Term>,
}

impl<'a> Branches<'a> {
    pub(super) fn of(operands: &'a [Term], has_subject: bool) -> Branches<'a> {
        let (subject, rest) = operands.split_at(has_subject.into());
        let (pairs, otherwise) = rest.as_chunks();
        Branches { subject: subject.first(), pairs, otherwise: otherwise.first() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comparator {
    Less,
    AtMost,
    Equal,
    Different,
    AtLeast,
    Greater,
}

impl Comparator {
    #[inline]
    pub(super) fn accepts(self, order: Ordering) -> bool {
        match self {
            Comparator::Less => order.is_lt(),
            Comparator::AtMost => order.is_le(),
            Comparator::Equal => order.is_eq(),
            Comparator::Different => order.is_ne(),
            Comparator::AtLeast => order.is_ge(),
            Comparator::Greater => order.is_gt(),
        }
    }

    pub(super) fn needs_order(self) -> bool {
        !matches!(self, Comparator::Equal | Comparator::Different)
    }

    /// As with bounds, tolerance leaves `<` and `>` exact.
    pub(super) fn is_tolerant(self) -> bool {
        !matches!(self, Comparator::Less | Comparator::Greater)
    }

    pub(super) fn words(self) -> &'static str {
        match self {
            Comparator::Less => "less than",
            Comparator::AtMost => "at most",
            Comparator::Equal => "equal to",
            Comparator::Different => "different from",
            Comparator::AtLeast => "at least",
            Comparator::Greater => "greater than",
        }
    }
}

impl Term {
    /// The terms in this one that read a cell, from left to right.
    pub(super) fn variables(&self) -> Vec<&Term> {
        match self.operation {
            Operation::Variable(_) => vec![self],
            _ => self.operands.iter().flat_map(Term::variables).collect(),
        }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Variable {
    pub column: String,
    pub row: Row,
}

/// Where a variable is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Row {
    Own,
    Above,
    /// The same row in the previous version.
    Previous,
}
