//! Says why an expression is false in a row, or cannot be computed, with the row's values.

use std::ops::Range;

use super::Evaluation;
use super::datum::{Datum, Why};
use super::row::Error;
use super::term::{Branches, Comparator, Operation, Row, Term, Type};
use crate::result::Finding;
use crate::value::{Cell, Kind, TOO_LONG, Value};
use crate::words::shorten;

/// How many characters of an expression a message shows.
const SHOWN: usize = 120;
const LISTED_VALUES: usize = 8;

impl<'a> Evaluation<'a> {
    /// For a row whose answer is neither true nor null. `advise` is asked for a hint about a word
    /// that stands in the way, with the type of its column.
    pub(crate) fn explain(
        &self,
        row: usize,
        advise: impl Fn(Cell, &Kind) -> Option<String>,
    ) -> Finding {
        let variables = self.expression.variables.iter().zip(&self.variables);
        let of_other_rows = variables.filter(|(variable, _)| variable.row != Row::Own);
        self.describe(row, advise)
            .with_facts(self.expression.text.split_whitespace())
            .with_facts(of_other_rows.map(|(_, cells)| cells.cell(row).text()))
    }

    fn describe(&self, row: usize, advise: impl Fn(Cell, &Kind) -> Option<String>) -> Finding {
        let root = &self.expression.root;
        let Err(error) = self.truth(root, row) else {
            return Finding::new(self.why_false(root, row));
        };
        let columns = error.term.variables().into_iter().filter_map(|term| self.cells_of(term));
        let mut words =
            columns.filter(|cells| matches!(cells.values[row], Value::Text | Value::Invalid));
        let cause = self.why_incomputable(&error, row);
        Finding::new(format!("{} cannot be computed: {cause}", self.source(root)))
            .with_hint(self.advice(&error, row))
            .with_hint(words.find_map(|cells| advise(cells.cell(row), cells.kind)))
    }

    fn why_false(&self, term: &'a Term, row: usize) -> String {
        if let Operation::Case { has_subject } = term.operation
            && let Ok(Some(result)) = self.branch(term, has_subject, row)
            && !result.variables().is_empty()
        {
            return self.why_false(result, row);
        }
        match (&term.operation, &term.operands[..]) {
            (Operation::And, [left, right]) => {
                let is_left = matches!(self.truth(left, row), Ok(Some(false)));
                self.why_false(if is_left { left } else { right }, row)
            }
            (&Operation::Compare(comparator), [left, right]) if !left.variables().is_empty() => {
                let (left, words) = (self.statement(left, row), comparator.words());
                if right.variables().is_empty() {
                    let words = if comparator == Comparator::Equal { "" } else { words };
                    let wanted = format!("{words} {}", self.source(right));
                    format!("{left}, but should be {}", wanted.trim())
                } else if comparator == Comparator::Equal {
                    format!("{left}, but {}", self.statement(right, row))
                } else {
                    let (source, working) = (self.source(right), self.working(right, row));
                    format!("{left}, but should be {words} {source}, which is {working}")
                }
            }
            _ => format!("{} is false{}", self.source(term), self.values(term, row)),
        }
    }

    fn why_incomputable(&self, &Error { term, why }: &Error<'a>, row: usize) -> String {
        let is_not = |noun: &str| format!("{}, which is not {noun}", self.statement(term, row));
        let subject = |fault: &str| {
            let is_whole = term.span == self.expression.root.span;
            let subject = if is_whole { "it".into() } else { self.source(term) };
            format!("{subject} {fault}{}", self.values(term, row))
        };
        match why {
            Why::Mistyped => {
                is_not(&self.cells_of(term).map(|cells| cells.kind.describe()).unwrap_or_default())
            }
            Why::NotNumber if term.ty != Type::Truth => is_not("a number"),
            Why::NotNumber => subject("needs a finite number"),
            Why::NotWhole => is_not("a whole number of up to 38 digits"),
            Why::NegativeLength => is_not("a length of 0 or more"),
            Why::Pattern(fault) => subject(&format!("has a pattern that {fault}")),
            Why::NotText => is_not("text"),
            Why::NotTruth => is_not("true or false"),
            Why::Unordered => subject("would put amounts or dates in order as text"),
            Why::CellTooLong => subject(&format!("needs a number that {TOO_LONG}")),
            Why::ResultTooLong => subject("needs more than 10,000 digits"),
            Why::OutOfRange => subject("gives a date or an interval that does not exist"),
            Why::DivisionByZero => subject("divides by zero"),
            Why::Mismatch => {
                let mut nouns: Vec<&str> =
                    combined(term).into_iter().map(|operand| self.noun(operand, row)).collect();
                nouns.dedup();
                subject(&format!("does not work on {}", nouns.join(" and ")))
            }
        }
    }

    fn advice(&self, error: &Error<'a>, row: usize) -> Option<&'static str> {
        let has =
            |noun: &str| combined(error.term).into_iter().any(|it| self.noun(it, row) == noun);
        match error.why {
            Why::Unordered => {
                Some("give the column a `type`; \"text\" says that this order is meant")
            }
            Why::Mismatch if has("a number") && (has("a date") || has("an interval")) => {
                Some("a length of time is written as in interval '30d'")
            }
            Why::Mismatch if has("months") => {
                Some("months differ in length, so add them to a date: a <= b + interval '1mo'")
            }
            _ => None,
        }
    }

    fn noun(&self, term: &'a Term, row: usize) -> &'static str {
        match self.datum(term, row).ok().and_then(|datum| datum.plain().ok()) {
            Some(Datum::Null) => "null",
            Some(Datum::Truth(_)) => "true or false",
            Some(Datum::Number(_)) | None => "a number",
            Some(Datum::Date(..)) => "a date",
            Some(Datum::Time(_)) => "a time",
            Some(Datum::Interval(interval)) if interval.months != 0 => "months",
            Some(Datum::Interval(_)) => "an interval",
            Some(Datum::Text(_) | Datum::Quoted(_) | Datum::Cell(..)) => "text",
        }
    }

    /// Such as `qty * price is 2 * 5 = 10`.
    fn statement(&self, term: &'a Term, row: usize) -> String {
        format!("{} is {}", self.source(term), self.working(term, row))
    }

    /// Such as `2 * 5 = 10`, or just `2` for a column.
    fn working(&self, term: &'a Term, row: usize) -> String {
        match self.cells_of(term).map(|cells| cells.cell(row)) {
            Some(Cell { value: Value::Missing, .. }) => return "null".into(),
            Some(cell) => return cell.shown(),
            None => {}
        }
        let (mut filled, mut from) = (String::new(), term.span.start);
        for variable in term.variables() {
            filled += &self.piece(from..variable.span.start);
            filled += &self.working(variable, row);
            from = variable.span.end;
        }
        filled += &self.piece(from..term.span.end);
        let filled = shorten(filled.as_bytes(), SHOWN);
        match self.datum(term, row) {
            Ok(result) => format!("{filled} = {result}"),
            Err(_) => filled,
        }
    }

    /// Such as `, where qty is 2 and price is 5`.
    fn values(&self, term: &'a Term, row: usize) -> String {
        let mut listed = Vec::new();
        for variable in term.variables() {
            let statement = self.statement(variable, row);
            if listed.len() == LISTED_VALUES {
                listed.push("so on".into());
                break;
            } else if !listed.contains(&statement) {
                listed.push(statement);
            }
        }
        match listed.split_last() {
            None => String::new(),
            Some((only, [])) => format!(", where {only}"),
            Some((last, others)) => format!(", where {} and {last}", others.join(", ")),
        }
    }

    fn source(&self, term: &Term) -> String {
        shorten(self.piece(term.span.clone()).as_bytes(), SHOWN)
    }

    /// A piece of the expression, on one line.
    fn piece(&self, span: Range<usize>) -> String {
        let mut lines = self.expression.text[span].split('\n');
        let mut piece = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            piece.truncate(piece.trim_end().len());
            piece = piece + " " + line.trim_start();
        }
        piece
    }
}

/// The operands that must go together. The results of a `case` are not among them.
fn combined(term: &Term) -> Vec<&Term> {
    let Operation::Case { has_subject } = term.operation else {
        return term.operands.iter().collect();
    };
    let Branches { subject, pairs, .. } = Branches::of(&term.operands, has_subject);
    subject.into_iter().chain(pairs.iter().map(|[when, _]| when)).collect()
}
