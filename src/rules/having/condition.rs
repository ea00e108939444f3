//! One condition of `having`: its aggregates, and what it makes of their values.

use std::ops::Range;

use super::calls;
use super::total::{Function, show};
use crate::document::{Data, Mistake, Node};
use crate::expression::{Answer, Computed, Evaluation, Expression, Row, VariableCells};
use crate::plan::{BoundCheck, Check, ColumnRef, Selector};
use crate::result::{Breach, Finding};
use crate::rules::assertion::Formula;
use crate::value::{Cell, Kind, OwnedCell};
use crate::words::shorten;

const MAX_AGGREGATES: usize = 100;

pub(super) struct Condition {
    pub text: String,
    pub aggregates: Vec<Aggregate>,
    /// The names that stand outside any aggregate, each with its place in `group-by`.
    bare_columns: Vec<(String, usize)>,
    /// That of a group for which it is not true.
    breach: Breach,
}

pub(super) struct Aggregate {
    pub function: Function,
    pub argument: Formula,
    span: Range<usize>,
}

/// The variable that stands for an aggregate. No column has such a name.
fn variable_name(at: usize) -> String {
    format!("\0{at}")
}

fn kind_of<'a>(bound: &BoundCheck<'a>, target: Option<&ColumnRef>) -> &'a Kind {
    let column = target.and_then(|&target| bound.columns(target).next());
    column.map_or(&Kind::Sortable, |column| bound.parser(column).kind)
}

impl Aggregate {
    /// The type of the first column that it reads.
    pub(super) fn kind<'a>(&self, bound: &BoundCheck<'a>) -> &'a Kind {
        kind_of(bound, self.argument.columns.first())
    }
}

impl Condition {
    pub(super) fn read(node: &Node, check: &mut Check) -> Result<Condition, Mistake> {
        let text = node.text()?;
        let parse = |text: &str| Expression::parse(text, true).map_err(|it| it.inside(node));
        let calls = calls::find(text).map_err(|mistake| mistake.inside(node))?;
        if calls.len() > MAX_AGGREGATES {
            return Err(node.mistake(format!("this has more than {MAX_AGGREGATES} aggregates")));
        }
        let mut aggregates = Vec::new();
        for calls::Call { function, span, argument } in calls {
            if parse(&argument)?.variables.iter().any(|variable| variable.row == Row::Above) {
                return Err(Mistake::new(span, "`having` cannot use `above`").inside(node));
            }
            let argument = Node { span: node.span.clone(), data: Data::Text(argument) };
            let argument = Formula::read(&argument, check, false)?;
            aggregates.push(Aggregate { function, argument, span });
        }
        let breach = check.written.exception_to(node);
        let mut condition =
            Condition { text: text.into(), aggregates, bare_columns: Vec::new(), breach };
        let outer = parse(&condition.filled_in(&[]))?;
        for variable in outer.variables {
            let name = variable.column;
            if variable.row != Row::Own {
                return Err(node.mistake("a group has no row above it, and no previous version"));
            } else if (0..condition.aggregates.len()).any(|at| variable_name(at) == name) {
                continue;
            }
            let column = check.column(Selector::parse(&name));
            let Some(place) = check.group_by.iter().position(|&key| key == column) else {
                return Err(node
                    .mistake(format!("`{name}` is neither in `group-by` nor in an aggregate"))
                    .help("use `count`, `sum`, `avg`, `min` or `max`, or `assert` for each row"));
            };
            check.typing(column).needed.get_or_insert(Kind::Sortable);
            condition.bare_columns.push((name, place));
        }
        if condition.aggregates.is_empty() {
            return Err(node
                .mistake("this condition has no aggregate, such as `count(*)` or `sum(amount)`")
                .help("a condition on each row belongs in `assert`"));
        }
        Ok(condition)
    }

    /// The text without its aggregates. No cell holds a third or an interval, so such `values`
    /// are written out. Any other aggregate becomes a variable of the same width.
    fn filled_in(&self, values: &[Computed]) -> String {
        let (mut text, mut from) = (String::new(), 0);
        for (at, Aggregate { span, .. }) in self.aggregates.iter().enumerate() {
            text += &self.text[from..span.start];
            text += &match values.get(at) {
                Some(Computed::Number(numerator, unit)) => format!("({numerator}/{unit})"),
                Some(Computed::Interval(nanos)) => format!("(interval '1ns' * {nanos})"),
                _ => format!("{:1$}", format!("\"{}\"", variable_name(at)), span.len()),
            };
            from = span.end;
        }
        text + &self.text[from..]
    }

    /// For a group with these `group-by` cells, which the empty table lacks.
    pub(super) fn answer(
        &self,
        bound: &BoundCheck,
        key: &[OwnedCell],
        values: &[Computed],
    ) -> Answer {
        let Ok(expression) = Expression::parse(&self.filled_in(values), false) else {
            return Answer::Incomputable;
        };
        let variables = expression.variables.iter().map(|variable| {
            let bare = self.bare_columns.iter().find(|(name, _)| *name == variable.column);
            let aggregate = (0..values.len()).find(|&at| variable_name(at) == variable.column);
            let (cell, kind) = if let Some(&(_, at)) = bare
                && let Some(cell) = key.get(at)
            {
                (cell.cell(), kind_of(bound, bound.check.group_by.get(at)))
            } else if let Some(at) = aggregate
                && let Computed::Cell(cell) = &values[at]
            {
                (cell.cell(), self.aggregates[at].kind(bound))
            } else {
                (Cell::MISSING, &Kind::Sortable)
            };
            VariableCells {
                kind,
                values: vec![cell.value].into(),
                raw: Box::new(move |_| cell.raw),
            }
        });
        let mut answer = Answer::True;
        Evaluation::new(&expression, variables.collect(), 1, bound.tolerance())
            .for_each_untrue(|_, untrue| answer = untrue);
        answer
    }

    /// The aggregate at `at`, as it is written.
    pub(super) fn source(&self, at: usize) -> String {
        one_line(&self.text[self.aggregates[at].span.clone()])
    }

    /// `group` is such as ` for entry "B"`.
    pub(super) fn describe(&self, answer: Answer, group: &str, values: &[Computed]) -> Finding {
        let (verdict, hint) = match answer {
            Answer::False => ("is false", None),
            Answer::Null => {
                ("is null", Some("an aggregate of no values is null; `coalesce(sum(x), 0)` is 0"))
            }
            _ => ("cannot be computed", None),
        };
        let mut listed = Vec::new();
        for (at, value) in values.iter().enumerate() {
            let statement = format!("{} is {}", self.source(at), one_line(&show(value)));
            if !listed.contains(&statement) {
                listed.push(statement);
            }
        }
        Finding::new(format!("{} {verdict}{group}: {}", one_line(&self.text), listed.join(", ")))
            .with_hint(hint)
            .with_facts(values.iter().map(show))
            .with_breach(Some(self.breach.clone()))
    }
}

fn one_line(text: &str) -> String {
    shorten(Vec::from_iter(text.lines().map(str::trim)).join(" ").as_bytes(), 120)
}
