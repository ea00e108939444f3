//! Evaluates a term in one row. This is what an expression means.

use super::datum::{Datum, Why};
use super::fraction::Fraction;
use super::like::Pattern;
use super::term::{Branches, Comparator, Operation, Term};
use super::{Answer, Evaluation, arithmetic};
use crate::value::{Cell, Value};

pub(super) struct Error<'a> {
    pub term: &'a Term,
    pub why: Why,
}

impl Why {
    pub(super) fn at(self, term: &Term) -> Error<'_> {
        Error { term, why: self }
    }
}

/// True, false or null, unless something is in the way.
type Logic<'a> = Result<Option<bool>, Error<'a>>;

impl<'a> Evaluation<'a> {
    pub(super) fn answer(&self, row: usize) -> Answer {
        match self.truth(&self.expression.root, row) {
            Ok(Some(true)) => Answer::True,
            Ok(Some(false)) => Answer::False,
            Ok(None) => Answer::Null,
            Err(error) if error.why == Why::Mistyped => Answer::Mistyped,
            Err(_) => Answer::Incomputable,
        }
    }

    pub(super) fn datum(&self, term: &'a Term, row: usize) -> Result<Datum<'a>, Error<'a>> {
        let operand = |at: usize| self.quantity(&term.operands[at], row);
        match &term.operation {
            Operation::Variable(at) => match self.variables[*at].cell(row) {
                Cell { value: Value::Missing, .. } => Ok(Datum::Null),
                Cell { value: Value::Invalid, .. } => Err(Why::Mistyped.at(term)),
                cell => Ok(Datum::Cell(cell, self.variables[*at].kind)),
            },
            Operation::Number(number) => Ok(Datum::Number(Fraction::of(number))),
            Operation::Quoted(text) => Ok(Datum::Quoted(text)),
            Operation::Truth(truth) => Ok(Datum::Truth(*truth)),
            &Operation::Moment(value) => {
                Datum::of_cell(self.local_kind().localize(Cell { value, raw: &[] }))
                    .map_err(|why| why.at(term))
            }
            Operation::Interval(interval) => Ok(Datum::Interval(*interval)),
            unary @ (Operation::Negate | Operation::Abs | Operation::Round(_)) => {
                arithmetic::apply(unary, operand(0)?).map_err(|why| why.at(&term.operands[0]))
            }
            Operation::Calculate(operator) => {
                arithmetic::calculate(*operator, operand(0)?, operand(1)?)
                    .map_err(|why| why.at(term))
            }
            Operation::Length | Operation::Lower | Operation::Upper => self.of_text(term, row),
            Operation::Concatenate | Operation::Like(_) => self.of_two_texts(term, row),
            Operation::Substring => self.substring(&term.operands, row),
            Operation::Null => Ok(Datum::Null),
            Operation::Case { has_subject } => match self.branch(term, *has_subject, row)? {
                Some(result) => self.datum(result, row),
                None => Ok(Datum::Null),
            },
            Operation::Coalesce => self.first_present(&term.operands, row),
            Operation::Compare(_)
            | Operation::In
            | Operation::Between
            | Operation::IsNull
            | Operation::Not
            | Operation::And
            | Operation::Or => Ok(self.truth(term, row)?.map_or(Datum::Null, Datum::Truth)),
        }
    }

    pub(super) fn truth(&self, term: &'a Term, row: usize) -> Logic<'a> {
        let operands = &term.operands;
        match term.operation {
            Operation::Not => Ok(self.truth(&operands[0], row)?.map(|truth| !truth)),
            Operation::And => join(false, operands.iter().map(|side| self.truth(side, row))),
            Operation::Or => join(true, operands.iter().map(|side| self.truth(side, row))),
            Operation::IsNull => Ok(Some(self.datum(&operands[0], row)?.is_null())),
            Operation::Compare(comparator) => self.compare_with(term, &[comparator], row),
            Operation::Between => {
                self.compare_with(term, &[Comparator::AtLeast, Comparator::AtMost], row)
            }
            Operation::In => self.is_among(term, row),
            _ => self.datum(term, row)?.to_truth().map_err(|why| why.at(term)),
        }
    }

    /// An operand of arithmetic. A word is refused here, before a null beside it could hide it.
    fn quantity(&self, term: &'a Term, row: usize) -> Result<Datum<'a>, Error<'a>> {
        match self.datum(term, row)?.plain().map_err(|why| why.at(term))? {
            Datum::Text(_) | Datum::Truth(_) => Err(Why::NotNumber.at(term)),
            quantity => Ok(quantity),
        }
    }

    /// The result of a `case` that applies. The branches after it are not computed.
    pub(super) fn branch(
        &self,
        term: &'a Term,
        has_subject: bool,
        row: usize,
    ) -> Result<Option<&'a Term>, Error<'a>> {
        let branches = Branches::of(&term.operands, has_subject);
        let subject = branches.subject.map(|subject| self.datum(subject, row)).transpose()?;
        for [when, then] in branches.pairs {
            let applies = match &subject {
                Some(subject) => self
                    .compare(Comparator::Equal, subject, &self.datum(when, row)?)
                    .map_err(|why| why.at(term))?,
                None => self.truth(when, row)?,
            };
            if applies == Some(true) {
                return Ok(Some(then));
            }
        }
        Ok(branches.otherwise)
    }

    /// An operand that is text, or any cell as it is written. `None` stands for null.
    fn text(&self, term: &'a Term, row: usize) -> Result<Option<String>, Error<'a>> {
        let datum = self.datum(term, row)?;
        if datum.is_null() {
            return Ok(None);
        }
        let bytes = datum.spelling().ok_or(Why::NotText.at(term))?;
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn whole_number(&self, term: &'a Term, row: usize) -> Result<Option<i128>, Error<'a>> {
        match self.quantity(term, row)? {
            Datum::Null => Ok(None),
            Datum::Number(number) => number.to_integer().map(Some).ok_or(Why::NotWhole.at(term)),
            _ => Err(Why::NotNumber.at(term)),
        }
    }

    fn of_text(&self, term: &'a Term, row: usize) -> Result<Datum<'a>, Error<'a>> {
        let Some(text) = self.text(&term.operands[0], row)? else { return Ok(Datum::Null) };
        Ok(match term.operation {
            Operation::Lower => Datum::Text(text.to_lowercase().into_bytes().into()),
            Operation::Upper => Datum::Text(text.to_uppercase().into_bytes().into()),
            _ => Datum::Number(Fraction::whole(text.chars().count())),
        })
    }

    /// `||` or `like`.
    fn of_two_texts(&self, term: &'a Term, row: usize) -> Result<Datum<'a>, Error<'a>> {
        let (left, right) =
            (self.text(&term.operands[0], row)?, self.text(&term.operands[1], row)?);
        let (Some(left), Some(right)) = (left, right) else { return Ok(Datum::Null) };
        match term.operation {
            Operation::Like(escape) => match Pattern::parse(&right, escape) {
                Ok(pattern) => Ok(Datum::Truth(pattern.matches(&left))),
                Err(fault) => Err(Why::Pattern(fault).at(term)),
            },
            _ => Ok(Datum::Text((left + &right).into_bytes().into())),
        }
    }

    fn substring(&self, operands: &'a [Term], row: usize) -> Result<Datum<'a>, Error<'a>> {
        let (text, start) = (self.text(&operands[0], row)?, self.whole_number(&operands[1], row)?);
        let length = match operands.get(2) {
            Some(length) => self.whole_number(length, row)?,
            None => Some(i128::MAX),
        };
        let (Some(text), Some(start), Some(length)) = (text, start, length) else {
            return Ok(Datum::Null);
        };
        if length < 0 {
            return Err(Why::NegativeLength.at(&operands[2]));
        }
        let count = text.chars().count() as i128;
        let from = if start < 0 { count + start } else { start - 1 };
        let [from, to] = [from, from.saturating_add(length)].map(|at| at.clamp(0, count) as usize);
        let part: String = text.chars().take(to).skip(from).collect();
        Ok(Datum::Text(part.into_bytes().into()))
    }

    fn first_present(&self, terms: &'a [Term], row: usize) -> Result<Datum<'a>, Error<'a>> {
        for term in terms {
            let datum = self.datum(term, row)?;
            if !datum.is_null() {
                return Ok(datum);
            }
        }
        Ok(Datum::Null)
    }

    /// Whether the first operand stands to each other one as its comparator says.
    fn compare_with(&self, term: &'a Term, comparators: &[Comparator], row: usize) -> Logic<'a> {
        let subject = self.datum(&term.operands[0], row)?;
        let results = comparators.iter().zip(&term.operands[1..]).map(|(&comparator, other)| {
            self.compare(comparator, &subject, &self.datum(other, row)?).map_err(|why| why.at(term))
        });
        join(false, results)
    }

    /// A list may mix words and numbers, so only a value that is like none of them is refused.
    fn is_among(&self, term: &'a Term, row: usize) -> Logic<'a> {
        let subject = self.datum(&term.operands[0], row)?;
        let (mut has_null, mut has_alike, mut has_unlike) = (false, false, false);
        for item in &term.operands[1..] {
            match self.compare(Comparator::Equal, &subject, &self.datum(item, row)?) {
                Ok(Some(true)) => return Ok(Some(true)),
                Ok(Some(false)) => has_alike = true,
                Ok(None) => has_null = true,
                Err(Why::Mismatch) => has_unlike = true,
                Err(why) => return Err(why.at(term)),
            }
        }
        if has_unlike && !has_alike {
            return Err(Why::Mismatch.at(term));
        }
        Ok(if has_null { None } else { Some(false) })
    }
}

/// `or` if true is `decisive`, and `and` if false is. What follows a decisive side is not computed.
fn join<'a>(decisive: bool, sides: impl Iterator<Item = Logic<'a>>) -> Logic<'a> {
    let mut result = Some(!decisive);
    for side in sides {
        match side? {
            Some(truth) if truth == decisive => return Ok(Some(decisive)),
            Some(_) => {}
            None => result = None,
        }
    }
    Ok(result)
}
