//! How a cell may relate to the one before it. Nothing here knows of rows or columns.

use std::cmp::Ordering;

use crate::value::{Cell, Decimal, Period, Value};

#[derive(Clone, Debug)]
pub(crate) enum Relation {
    Equal,
    Different,
    /// Each cell lies on `side` of the one before or, unless `is_strict`, is equal to it.
    Order {
        side: Ordering,
        is_strict: bool,
    },
    Step(Amount),
    MaxChange(Amount),
    MaxRepeat(u64),
}

#[derive(Clone, Debug)]
pub(crate) enum Amount {
    Number(Decimal),
    /// With the text that it was written as.
    Time(Period, String),
}

/// What a relation does with a cell.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Take {
    Compare,
    /// Compares the next cell with the one before this.
    Skip,
    /// Compares the next cell with nothing.
    Restart,
}

impl Relation {
    /// The verdict on two cells of which it is known only whether they are equal. For
    /// `max-repeat`, false means that the run goes on.
    #[inline(always)]
    pub(crate) fn holds_if_equal(&self, are_equal: bool) -> bool {
        are_equal == matches!(self, Relation::Equal)
    }

    /// Whether the relation still holds between two cells that have others between them.
    #[inline(always)]
    pub(super) fn is_transitive(&self) -> bool {
        matches!(self, Relation::Equal | Relation::Order { .. })
    }

    #[inline(always)]
    pub(super) fn take(&self, value: Value) -> Take {
        let is_comparable = match (value, self) {
            (Value::Number(_), _) | (Value::Missing, Relation::Equal | Relation::Different) => true,
            (Value::Missing | Value::Invalid, _) => false,
            // A column that declares another type is exempt from a step over all cells.
            (Value::Text | Value::Boolean(_), Relation::Step(_) | Relation::MaxChange(_)) => false,
            _ => true,
        };
        match (is_comparable, self.is_transitive()) {
            (true, _) => Take::Compare,
            (false, true) => Take::Skip,
            (false, false) => Take::Restart,
        }
    }

    /// [`Relation::holds`] with no tolerance, if the values alone can tell.
    #[inline(always)]
    pub(super) fn holds_quickly(&self, before: Value, value: Value) -> Option<bool> {
        let change = || match (before, value) {
            (Value::Number(before), Value::Number(value)) => value.plus(before.negated()),
            _ => None,
        };
        match self {
            Relation::Equal | Relation::Different | Relation::MaxRepeat(_) => {
                Some(self.holds_if_equal(value.quick_order(before)?.is_eq()))
            }
            Relation::Order { side, is_strict } => value
                .quick_order(before)
                .map(|order| order == *side || (order.is_eq() && !is_strict)),
            Relation::Step(Amount::Number(step)) => Some(change()?.compare(step.small()?).is_eq()),
            Relation::MaxChange(Amount::Number(limit)) => {
                Some(change()?.abs().compare(limit.small()?).is_le())
            }
            Relation::Step(Amount::Time(period, _)) => Some(period.separates(before, value)),
            Relation::MaxChange(Amount::Time(period, _)) => Some(period.covers(before, value)),
        }
    }

    #[inline]
    pub(super) fn holds(&self, before: Cell, cell: Cell, tolerance: Option<&Decimal>) -> bool {
        let change = || Some(cell.decimal()?.minus(&before.decimal()?));
        let slack = tolerance.unwrap_or(&Decimal::ZERO);
        match self {
            Relation::Equal | Relation::Different | Relation::MaxRepeat(_) => {
                self.holds_if_equal(cell.equals(before, tolerance))
            }
            Relation::Order { side, is_strict } => {
                cell.order(before) == Some(*side) || (!is_strict && cell.equals(before, tolerance))
            }
            Relation::Step(Amount::Number(step)) => {
                change().is_some_and(|change| change.minus(step).abs() <= *slack)
            }
            Relation::MaxChange(Amount::Number(limit)) => {
                change().is_some_and(|change| change.abs() <= limit.plus(slack))
            }
            Relation::Step(_) | Relation::MaxChange(_) => {
                self.holds_quickly(before.value, cell.value) == Some(true)
            }
        }
    }
}
