//! Finds the mistakes of type that show without any data, such as `'a' + 1`.

use super::term::{Arithmetic, Branches, Operation, Term, Type};
use crate::document::Mistake;

impl Type {
    fn noun(self) -> &'static str {
        match self {
            Type::Unknown => "a cell",
            Type::Calculated => "a calculation",
            Type::Truth => "a condition",
            Type::Number => "a number",
            Type::Text => "text",
            Type::Date => "a date",
            Type::Interval => "an interval",
        }
    }

    fn may_be(self, other: Type) -> bool {
        match (self, other) {
            (Type::Unknown, _) | (_, Type::Unknown) => true,
            (Type::Calculated, ty) | (ty, Type::Calculated) => {
                !matches!(ty, Type::Truth | Type::Text)
            }
            _ => self == other,
        }
    }
}

pub(super) fn of_result(operation: &Operation, operands: &[Term]) -> Result<Type, Mistake> {
    let (allowed, result): (&[Type], _) = match operation {
        Operation::Variable(_) | Operation::Null | Operation::Coalesce => return Ok(Type::Unknown),
        Operation::Case { has_subject } => return of_case(&Branches::of(operands, *has_subject)),
        Operation::Number(_) => return Ok(Type::Number),
        Operation::Quoted(_) => return Ok(Type::Text),
        Operation::Truth(_) | Operation::IsNull => return Ok(Type::Truth),
        Operation::Moment(_) => return Ok(Type::Date),
        Operation::Interval(_) => return Ok(Type::Interval),
        Operation::Compare(_) | Operation::In | Operation::Between => {
            operands[1..].iter().try_for_each(|other| expect_comparable(&operands[0], other))?;
            return Ok(Type::Truth);
        }
        Operation::Calculate(Arithmetic::Add | Arithmetic::Subtract) => {
            (&[Type::Number, Type::Date, Type::Interval], Type::Calculated)
        }
        Operation::Calculate(_) | Operation::Negate | Operation::Abs => {
            (&[Type::Number, Type::Interval], Type::Calculated)
        }
        Operation::Not | Operation::And | Operation::Or => (&[Type::Truth], Type::Truth),
        Operation::Round(_) => (&[Type::Number], Type::Number),
        Operation::Length => (&[Type::Text], Type::Number),
        Operation::Lower | Operation::Upper => (&[Type::Text], Type::Text),
        Operation::Concatenate => {
            let help = "`||` joins text; the logical operators are `and`, `or` and `not`";
            for operand in operands {
                expect(operand, &[Type::Text]).map_err(|mistake| mistake.help(help))?;
            }
            return Ok(Type::Text);
        }
        Operation::Like(_) => {
            refuse_fixed_texts(&operands[0], &operands[1])?;
            (&[Type::Text], Type::Truth)
        }
        Operation::Substring => {
            expect(&operands[0], &[Type::Text])?;
            operands[1..].iter().try_for_each(|operand| expect(operand, &[Type::Number]))?;
            return Ok(Type::Text);
        }
    };
    operands.iter().try_for_each(|operand| expect(operand, allowed))?;
    Ok(result)
}

fn of_case(branches: &Branches) -> Result<Type, Mistake> {
    for [when, _] in branches.pairs {
        match branches.subject {
            Some(subject) => expect_comparable(subject, when)?,
            None => expect(when, &[Type::Truth])?,
        }
    }
    let results = || branches.pairs.iter().map(|[_, then]| then).chain(branches.otherwise);
    let Some(ty) = results().map(|result| result.ty).find(|&ty| ty != Type::Unknown) else {
        return Ok(Type::Unknown);
    };
    results().try_for_each(|result| expect(result, &[ty]))?;
    Ok(if results().all(|result| result.ty == ty) { ty } else { Type::Unknown })
}

/// The message names the first of `allowed`.
pub(super) fn expect(term: &Term, allowed: &[Type]) -> Result<(), Mistake> {
    if allowed.iter().any(|&ty| term.ty.may_be(ty)) {
        return Ok(());
    }
    let message = format!("expected {}, found {}", allowed[0].noun(), term.ty.noun());
    let mistake = Mistake::new(term.span.clone(), message);
    Err(if is_quoted(term) { mistake.help(QUOTES) } else { mistake })
}

const QUOTES: &str =
    "single quotes make text; a column is written \"unit price\", and a date is date '2024-01-31'";

fn is_quoted(term: &Term) -> bool {
    matches!(term.operation, Operation::Quoted(_))
}

fn refuse_fixed_texts(left: &Term, right: &Term) -> Result<(), Mistake> {
    if is_quoted(left) && is_quoted(right) {
        return Err(Mistake::new(left.span.clone(), "this compares two fixed texts").help(QUOTES));
    }
    Ok(())
}

fn expect_comparable(left: &Term, right: &Term) -> Result<(), Mistake> {
    refuse_fixed_texts(left, right)?;
    // Quoted text may spell a date.
    let spells_date = |a: &Term, b: &Term| is_quoted(a) && b.ty.may_be(Type::Date);
    if spells_date(left, right) || spells_date(right, left) {
        Ok(())
    } else if is_quoted(left) {
        expect(left, &[right.ty])
    } else {
        expect(right, &[left.ty])
    }
}
