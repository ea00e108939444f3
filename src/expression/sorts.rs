//! Finds the mistakes of type that show without any data, such as `'a' + 1`.

use super::term::{Arithmetic, Operation, Sort, Term};
use crate::document::Mistake;

impl Sort {
    fn noun(self) -> &'static str {
        match self {
            Sort::Unknown => "a cell",
            Sort::Calculated => "a calculation",
            Sort::Truth => "a condition",
            Sort::Number => "a number",
            Sort::Text => "text",
            Sort::Date => "a date",
            Sort::Interval => "an interval",
        }
    }

    fn may_be(self, other: Sort) -> bool {
        match (self, other) {
            (Sort::Unknown, _) | (_, Sort::Unknown) => true,
            (Sort::Calculated, sort) | (sort, Sort::Calculated) => {
                !matches!(sort, Sort::Truth | Sort::Text)
            }
            _ => self == other,
        }
    }
}

pub(super) fn of_result(operation: &Operation, operands: &[Term]) -> Result<Sort, Mistake> {
    let (allowed, result): (&[Sort], _) = match operation {
        Operation::Variable(_) | Operation::Coalesce => return Ok(Sort::Unknown),
        Operation::Number(_) => return Ok(Sort::Number),
        Operation::Quoted(_) => return Ok(Sort::Text),
        Operation::Truth(_) | Operation::IsNull => return Ok(Sort::Truth),
        Operation::Moment(_) => return Ok(Sort::Date),
        Operation::Interval(_) => return Ok(Sort::Interval),
        Operation::Compare(_) | Operation::In | Operation::Between => {
            operands[1..].iter().try_for_each(|other| expect_comparable(&operands[0], other))?;
            return Ok(Sort::Truth);
        }
        Operation::Calculate(Arithmetic::Add | Arithmetic::Subtract) => {
            (&[Sort::Number, Sort::Date, Sort::Interval], Sort::Calculated)
        }
        Operation::Calculate(_) | Operation::Negate | Operation::Abs => {
            (&[Sort::Number, Sort::Interval], Sort::Calculated)
        }
        Operation::Not | Operation::And | Operation::Or => (&[Sort::Truth], Sort::Truth),
        Operation::Round(_) => (&[Sort::Number], Sort::Number),
        Operation::Length => (&[Sort::Text], Sort::Number),
        Operation::Lower | Operation::Upper => (&[Sort::Text], Sort::Text),
    };
    operands.iter().try_for_each(|operand| expect(operand, allowed))?;
    Ok(result)
}

/// The message names the first of `allowed`.
pub(super) fn expect(term: &Term, allowed: &[Sort]) -> Result<(), Mistake> {
    if allowed.iter().any(|&sort| term.sort.may_be(sort)) {
        return Ok(());
    }
    let message = format!("expected {}, found {}", allowed[0].noun(), term.sort.noun());
    let mistake = Mistake::new(term.span.clone(), message);
    Err(if is_quoted(term) { mistake.help(QUOTES) } else { mistake })
}

const QUOTES: &str =
    "single quotes make text; a column is written \"unit price\", and a date is date '2024-01-31'";

fn is_quoted(term: &Term) -> bool {
    matches!(term.operation, Operation::Quoted(_))
}

fn expect_comparable(left: &Term, right: &Term) -> Result<(), Mistake> {
    if is_quoted(left) && is_quoted(right) {
        return Err(Mistake::new(left.span.clone(), "this compares two fixed texts").help(QUOTES));
    }
    // Quoted text may spell a date.
    let spells_date = |a: &Term, b: &Term| is_quoted(a) && b.sort.may_be(Sort::Date);
    if spells_date(left, right) || spells_date(right, left) {
        Ok(())
    } else if is_quoted(left) {
        expect(left, &[right.sort])
    } else {
        expect(right, &[left.sort])
    }
}
