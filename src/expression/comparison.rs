//! How two values compare, and when they cannot be compared.

use std::cmp::Ordering;

use super::Evaluation;
use super::datum::{Datum, Why};
use super::fraction::Fraction;
use super::term::Comparator;
use crate::read::looks_like_a_value;
use crate::value::{Cell, Decimal, Kind, Value};

impl<'a> Evaluation<'a> {
    /// `None` stands for null.
    pub(super) fn compare(
        &self,
        comparator: Comparator,
        left: &Datum<'a>,
        right: &Datum<'a>,
    ) -> Result<Option<bool>, Why> {
        if left.is_null() || right.is_null() {
            return Ok(None);
        }
        let a = read_beside(left, right, comparator, self.local_kind())?;
        let b = read_beside(right, left, comparator, self.local_kind())?;
        let order = match (a, b) {
            (Datum::Number(a), Datum::Number(b)) => match self.tolerance {
                Some(limit) if comparator.is_tolerant() && is_near(&a, &b, limit) => {
                    Ordering::Equal
                }
                _ => a.compare(&b),
            },
            (Datum::Date(a, _), Datum::Date(b, _)) | (Datum::Time(a), Datum::Time(b)) => a.cmp(&b),
            (Datum::Interval(a), Datum::Interval(b)) if a.months == b.months => {
                a.nanos.cmp(&b.nanos)
            }
            (Datum::Truth(a), Datum::Truth(b)) => a.cmp(&b),
            (Datum::Text(a), Datum::Text(b)) => a.cmp(&b),
            // A column without a type may mix codes such as `A1` and `17`.
            _ if !comparator.needs_order() && are_spelled(left, right) => {
                left.spelling().cmp(&right.spelling())
            }
            _ => return Err(Why::Mismatch),
        };
        Ok(Some(comparator.accepts(order)))
    }
}

fn is_near(a: &Fraction, b: &Fraction, limit: &Decimal) -> bool {
    a.minus(b).abs().compare(&Fraction::of(limit)).is_le()
}

fn are_spelled(left: &Datum, right: &Datum) -> bool {
    [left, right].iter().all(|side| side.is_text() || side.is_untyped())
}

/// What `datum` is taken for in a comparison with `other`. Quoted dates are in the zone of `local`.
fn read_beside<'a>(
    datum: &Datum<'a>,
    other: &Datum<'a>,
    comparator: Comparator,
    local: &Kind,
) -> Result<Datum<'a>, Why> {
    let is_ordered = comparator.needs_order();
    match (datum, other) {
        (Datum::Quoted(text), Datum::Interval(_) | Datum::Cell(_, Kind::Duration)) => {
            let literal = Kind::Duration.parse_literal(text);
            if !literal.value.is_present() {
                return Err(Why::Mismatch);
            }
            Datum::Cell(literal, &Kind::Duration).plain()
        }
        (Datum::Quoted(text), _) => {
            let kind = if let Datum::Cell(_, kind) = other { kind } else { &Kind::Sortable };
            let literal = local.localize(read_literal(text, kind));
            let is_text = if other.is_untyped() {
                // `code = '007'` asks for that spelling, but `size > '9'` is no order of words.
                literal.value == Value::Text || (literal.value.is_number() && !is_ordered)
            } else {
                other.is_text()
            };
            if is_text { datum.clone().plain() } else { Datum::of_cell(literal) }
        }
        (Datum::Cell(cell, _), _) if datum.is_untyped() => match other {
            Datum::Truth(_) | Datum::Cell(Cell { value: Value::Boolean(_), .. }, _) => {
                Ok(datum.to_truth().or(Err(Why::Mismatch))?.map_or(Datum::Null, Datum::Truth))
            }
            _ if is_ordered && datum.is_text() && other.is_text() => {
                let is_amount = looks_like_a_value(cell.text());
                if is_amount { Err(Why::Unordered) } else { Datum::of_cell(*cell) }
            }
            _ if !is_ordered && other.is_text() && cell.value.is_number() => {
                Ok(Datum::Text(cell.normal_text()))
            }
            _ => Datum::of_cell(*cell),
        },
        _ => datum.clone().plain(),
    }
}

/// Quoted text as a cell of type `kind`. A date may be written the ISO way whatever the format.
pub(super) fn read_literal<'a>(text: &'a str, kind: &Kind) -> Cell<'a> {
    let typed = kind.parse_literal(text);
    if typed.value.is_present() { typed } else { kind.localize(Kind::Sortable.parse_literal(text)) }
}
