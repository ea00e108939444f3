//! Evaluates a term for a whole batch, a column at a time. A condition that has no shortcut here is
//! evaluated row by row.

use super::comparison::read_literal;
use super::datum::{Interval, nanos_of};
use super::kernels::{self, FALSE, Lane, NULL, TRUE, UNSURE};
use super::term::{Arithmetic, Comparator, Operation, Term, Type};
use super::{Answer, Evaluation, VariableCells};
use crate::value::{Cell, Kind, Small, Value};

/// A number with more decimal places is left to the plain evaluator, so that it does not make the
/// rest of its column overflow.
const LOWEST_EXPONENT: i32 = -20;

/// Numbers, or else dates or intervals in nanoseconds.
type TypedLane = (Type, Lane);

impl<'a> Evaluation<'a> {
    /// Passes `each` the rows for which the expression is anything but true, in order.
    pub(crate) fn for_each_untrue(&self, mut each: impl FnMut(usize, Answer)) {
        for (row, truth) in self.truths(&self.expression.root).into_iter().enumerate() {
            match truth {
                TRUE => {}
                FALSE => each(row, Answer::False),
                NULL => each(row, Answer::Null),
                _ => match self.answer(row) {
                    Answer::True => {}
                    answer => each(row, answer),
                },
            }
        }
    }

    /// For each row [`TRUE`], [`FALSE`], [`NULL`] or [`UNSURE`].
    fn truths(&self, term: &'a Term) -> Vec<i128> {
        let Some(mut truths) = self.estimated_truths(term) else { return self.exact_truths(term) };
        if truths.contains(&UNSURE) {
            for (truth, exact) in truths.iter_mut().zip(self.exact_truths(term)) {
                if *truth == UNSURE {
                    *truth = exact;
                }
            }
        }
        truths
    }

    fn exact_truths(&self, term: &'a Term) -> Vec<i128> {
        self.quick_truths(term).unwrap_or_else(|| {
            let truth = |row| match self.truth(term, row) {
                Ok(truth) => truth.map_or(NULL, i128::from),
                Err(_) => UNSURE,
            };
            (0..self.rows).map(truth).collect()
        })
    }

    fn quick_truths(&self, term: &'a Term) -> Option<Vec<i128>> {
        let (first, others) = term.operands.split_first()?;
        let join = |decisive| kernels::join(decisive, self.truths(first), &self.truths(&others[0]));
        match term.operation {
            Operation::Not => Some(negated(self.truths(first))),
            Operation::And => Some(join(FALSE)),
            Operation::Or => Some(join(TRUE)),
            Operation::IsNull => self.are_missing(first),
            Operation::In | Operation::Compare(Comparator::Equal) => self.are_among(first, others),
            Operation::Compare(Comparator::Different) => self.are_among(first, others).map(negated),
            Operation::Compare(comparator) => {
                self.compare_lanes(first, self.lane(first)?, comparator, &others[0])
            }
            Operation::Between => {
                let lane = self.lane(first)?;
                let low =
                    self.compare_lanes(first, lane.clone(), Comparator::AtLeast, &others[0])?;
                let high = self.compare_lanes(first, lane, Comparator::AtMost, &others[1])?;
                Some(kernels::join(FALSE, low, &high))
            }
            _ => None,
        }
    }

    fn are_missing(&self, term: &Term) -> Option<Vec<i128>> {
        let is_missing = |value: &Value| match value {
            Value::Missing => TRUE,
            Value::Invalid => UNSURE,
            _ => FALSE,
        };
        Some(self.cells_of(term)?.values.iter().map(is_missing).collect())
    }

    fn are_among(&self, subject: &Term, items: &[Term]) -> Option<Vec<i128>> {
        if let Some(truths) = self.are_among_words(subject, items) {
            return Some(truths);
        }
        let lanes = std::iter::repeat_n(self.lane(subject)?, items.len());
        let equal = |(lane, item)| self.compare_lanes(subject, lane, Comparator::Equal, item);
        let mut each = lanes.zip(items).map(equal);
        let first = each.next()??;
        each.try_fold(first, |earlier, truths| Some(kernels::join(TRUE, earlier, &truths?)))
    }

    /// For a column of text and a list of quoted texts.
    fn are_among_words(&self, subject: &Term, items: &[Term]) -> Option<Vec<i128>> {
        let cells = self.cells_of(subject)?;
        if !matches!(first_present(cells), Some(Value::Text | Value::Verbatim)) {
            return None;
        }
        let mut words = Vec::new();
        for item in items {
            let Operation::Quoted(word) = &item.operation else { return None };
            words.push(word.as_bytes());
        }
        let is_listed = |row| match cells.values[row] {
            Value::Missing => NULL,
            Value::Text | Value::Verbatim => {
                words.contains(&&*cells.cell(row).normal_text()).into()
            }
            _ => UNSURE,
        };
        Some((0..self.rows).map(is_listed).collect())
    }

    fn compare_lanes(
        &self,
        subject: &Term,
        (ty, left): TypedLane,
        comparator: Comparator,
        other: &Term,
    ) -> Option<Vec<i128>> {
        let (other_type, right) = match &other.operation {
            Operation::Quoted(text) => {
                self.date(read_literal(text, self.kind_of(subject)?).value)?
            }
            _ => self.lane(other)?,
        };
        if ty != other_type {
            return None;
        }
        let tolerance = match self.tolerance {
            Some(tolerance) if ty == Type::Number && comparator.is_tolerant() => tolerance,
            _ => return left.compare(comparator, right),
        };
        let tolerance = Lane::constant(tolerance.small()?, self.rows)?;
        let mut excess = left.combine(right, i128::checked_sub)?;
        match comparator {
            Comparator::AtMost => {}
            Comparator::AtLeast => kernels::map(&mut excess.values, i128::checked_neg),
            _ => kernels::map(&mut excess.values, i128::checked_abs),
        }
        excess.compare(Comparator::AtMost, tolerance)
    }

    /// The type that quoted text is read as beside `term`, if it is the same in each row.
    fn kind_of(&self, term: &Term) -> Option<&'a Kind> {
        match term.operation {
            Operation::Variable(at) => Some(self.variables[at].kind),
            Operation::Calculate(_) => Some(&Kind::Sortable),
            _ => None,
        }
    }

    fn lane(&self, term: &Term) -> Option<TypedLane> {
        let operand = |at: usize| self.lane(&term.operands[at]);
        match &term.operation {
            Operation::Variable(at) => column_lane(&self.variables[*at]),
            Operation::Number(number) => {
                Some((Type::Number, Lane::constant(number.small()?, self.rows)?))
            }
            Operation::Moment(value) => self.date(*value),
            &Operation::Interval(Interval { months: 0, nanos }) => {
                Some((Type::Interval, Lane::new(vec![nanos; self.rows], 0)))
            }
            Operation::Negate => with_sign(operand(0)?, i128::checked_neg),
            Operation::Abs => with_sign(operand(0)?, i128::checked_abs),
            Operation::Round(places) => match operand(0)? {
                (Type::Number, lane) => Some((Type::Number, lane.rounded(*places)?)),
                _ => None,
            },
            Operation::Calculate(operator) => calculate(*operator, operand(0)?, operand(1)?),
            Operation::Length => self.cells_of(&term.operands[0]).map(lengths),
            Operation::Coalesce => {
                let (ty, mut lane) = operand(0)?;
                for at in 1..term.operands.len() {
                    let (_, next) = operand(at).filter(|(next_type, _)| *next_type == ty)?;
                    lane = lane.or(next)?;
                }
                Some((ty, lane))
            }
            _ => None,
        }
    }

    fn date(&self, value: Value) -> Option<TypedLane> {
        let local = self.local_kind().localize(Cell { value, raw: &[] });
        let Value::Date(moment, _) = local.value else { return None };
        Some((Type::Date, Lane::new(vec![nanos_of(moment); self.rows], 0)))
    }
}

fn negated(mut truths: Vec<i128>) -> Vec<i128> {
    kernels::map(&mut truths, |truth| Some(TRUE - truth));
    truths
}

fn first_present(cells: &VariableCells) -> Option<Value> {
    cells.values.iter().copied().find(|value| value.is_present())
}

/// The first cell decides whether it is a lane of numbers or of dates.
fn column_lane(cells: &VariableCells) -> Option<TypedLane> {
    match first_present(cells) {
        None => Some(numbers(&cells.values, 0)),
        Some(Value::Number(Small { exponent, .. })) => {
            Some(numbers(&cells.values, exponent.clamp(LOWEST_EXPONENT, 0)))
        }
        Some(Value::Date(..)) => {
            let nanos = cells.values.iter().map(|value| match *value {
                Value::Date(moment, _) => nanos_of(moment),
                Value::Missing => NULL,
                _ => UNSURE,
            });
            Some((Type::Date, Lane::new(nanos.collect(), 0)))
        }
        Some(_) => None,
    }
}

/// Most columns have one `exponent` throughout. A column that has several is read again, at its
/// lowest.
fn numbers(values: &[Value], exponent: i32) -> TypedLane {
    let mut lowest = exponent;
    let units = values.iter().map(|value| match *value {
        Value::Number(number) if number.exponent == exponent => number.mantissa.into(),
        Value::Number(number) => {
            lowest = lowest.min(number.exponent.max(LOWEST_EXPONENT));
            kernels::in_units(number, exponent)
        }
        Value::Missing => NULL,
        _ => UNSURE,
    });
    let lane = Lane::new(units.collect(), exponent);
    if lowest < exponent { numbers(values, lowest) } else { (Type::Number, lane) }
}

fn lengths(cells: &VariableCells) -> TypedLane {
    let length = |row| {
        let cell = cells.cell(row);
        match cell.value {
            Value::Missing => NULL,
            value if value.is_present() && cell.raw.is_ascii() => cell.text().len() as i128,
            _ => UNSURE,
        }
    };
    (Type::Number, Lane::new((0..cells.values.len()).map(length).collect(), 0))
}

fn with_sign(
    (ty, mut lane): TypedLane,
    change: impl Fn(i128) -> Option<i128>,
) -> Option<TypedLane> {
    kernels::map(&mut lane.values, change);
    (ty != Type::Date).then_some((ty, lane))
}

fn calculate(
    operator: Arithmetic,
    (left_type, left): TypedLane,
    (right_type, right): TypedLane,
) -> Option<TypedLane> {
    let ty = match (operator, left_type, right_type) {
        (_, Type::Number, Type::Number) => Type::Number,
        (Arithmetic::Add | Arithmetic::Subtract, Type::Date | Type::Interval, Type::Interval) => {
            left_type
        }
        (Arithmetic::Subtract, Type::Date, Type::Date) => Type::Interval,
        _ => return None,
    };
    let lane = match operator {
        Arithmetic::Add => left.combine(right, i128::checked_add),
        Arithmetic::Subtract => left.combine(right, i128::checked_sub),
        Arithmetic::Multiply => left.times(right),
        Arithmetic::Divide => left.times(right.inverted()),
        Arithmetic::Remainder => left.combine(right, i128::checked_rem),
    };
    Some((ty, lane?))
}
