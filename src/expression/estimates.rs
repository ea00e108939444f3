//! Settles comparisons of long floats by estimates. Their exact products would overflow a lane.

use std::cmp::Ordering;

use super::kernels::{self, FALSE, UNSURE};
use super::term::{Arithmetic, Comparator, Operation, Term};
use super::{Evaluation, VariableCells};
use crate::value::{Estimate, Value};

/// So few numbers cannot make a result that the plain evaluator refuses as too long.
const MOST_LEAVES: usize = 16;

impl Evaluation<'_> {
    /// For each row true, false or [`UNSURE`]. `None` if estimates are of no use.
    pub(super) fn estimated_truths(&self, term: &Term) -> Option<Vec<i128>> {
        if !self.variables.iter().any(has_long_numbers) || leaves(term) > MOST_LEAVES {
            return None;
        }
        match (&term.operation, &term.operands[..]) {
            (Operation::Compare(comparator), [left, right]) => {
                self.compare_estimates(left, *comparator, right)
            }
            (Operation::Between, [subject, low, high]) => {
                let low = self.compare_estimates(subject, Comparator::AtLeast, low)?;
                let high = self.compare_estimates(subject, Comparator::AtMost, high)?;
                // A row whose upper bound is unsure may be one that cannot be computed.
                let mut both = kernels::join(FALSE, low, &high);
                both.iter_mut()
                    .zip(high)
                    .filter(|(_, high)| *high == UNSURE)
                    .for_each(|(truth, _)| *truth = UNSURE);
                Some(both)
            }
            _ => None,
        }
    }

    fn compare_estimates(
        &self,
        left: &Term,
        comparator: Comparator,
        right: &Term,
    ) -> Option<Vec<i128>> {
        let tolerance =
            self.tolerance.filter(|_| comparator.is_tolerant()).map(Estimate::of_decimal);
        let order = |gap: Estimate| match tolerance {
            Some(limit) if gap.is_within(limit)? => Some(Ordering::Equal),
            _ => gap.sign(),
        };
        let truth = |gap| order(gap).map_or(UNSURE, |order| comparator.accepts(order).into());
        let gaps = combined(self.estimates(left)?, &self.estimates(right)?, Estimate::minus);
        Some(gaps.into_iter().map(truth).collect())
    }

    fn estimates(&self, term: &Term) -> Option<Vec<Estimate>> {
        let operand = |at: usize| self.estimates(&term.operands[at]);
        Some(match &term.operation {
            Operation::Variable(at) => column_estimates(&self.variables[*at]),
            Operation::Number(number) => vec![Estimate::of_decimal(number); self.rows],
            Operation::Negate => operand(0)?.into_iter().map(Estimate::negated).collect(),
            Operation::Abs => operand(0)?.into_iter().map(Estimate::abs).collect(),
            Operation::Calculate(operator) => {
                let (left, right) = (operand(0)?, operand(1)?);
                match operator {
                    Arithmetic::Add => combined(left, &right, Estimate::plus),
                    Arithmetic::Subtract => combined(left, &right, Estimate::minus),
                    Arithmetic::Multiply => combined(left, &right, Estimate::times),
                    Arithmetic::Divide => combined(left, &right, Estimate::over),
                    Arithmetic::Remainder => return None,
                }
            }
            _ => return None,
        })
    }
}

/// Judged by the first cells. A wrong guess costs only time.
fn has_long_numbers(cells: &VariableCells) -> bool {
    cells.values.iter().take(16).any(|value| match value {
        Value::Number(number) => !number.is_everyday(),
        other => other.is_number(),
    })
}

fn leaves(term: &Term) -> usize {
    term.operands.iter().map(leaves).sum::<usize>().max(1)
}

fn column_estimates(cells: &VariableCells) -> Vec<Estimate> {
    let estimate = |(row, value): (usize, &Value)| match value {
        Value::Long { .. } => Estimate::of_cell(cells.cell(row)),
        _ => Estimate::of(value),
    };
    cells.values.iter().enumerate().map(estimate).collect()
}

fn combined(
    mut left: Vec<Estimate>,
    right: &[Estimate],
    operation: impl Fn(Estimate, Estimate) -> Estimate,
) -> Vec<Estimate> {
    left.iter_mut().zip(right).for_each(|(a, &b)| *a = operation(*a, b));
    left
}
