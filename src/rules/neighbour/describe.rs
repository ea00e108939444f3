//! The message for two neighbours that break a relation.

use std::cmp::Ordering;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::chain::Neighbours;
use super::relation::{Amount, Relation};
use crate::read::Layout;
use crate::result::{Finding, Need};
use crate::rules::near_miss::near_miss;
use crate::value::{Cell, Decimal, Offset, Small, TOO_LONG, Value, describe_nanos};
use crate::words::counted;

/// `whereabouts` says where `before` is, such as "above it (line 3)".
pub(super) fn finding(
    Neighbours { relation, setting, .. }: &Neighbours,
    subject: String,
    cell: Cell,
    before: Cell,
    whereabouts: &str,
    layout: &Layout,
) -> Finding {
    explain(relation, subject, cell, before, whereabouts, layout)
        .with_facts(terms(relation))
        .with_breach(setting.map(|setting| setting.needs(exception(relation, before, cell))))
}

fn exception(relation: &Relation, before: Cell, cell: Cell) -> Need {
    let weaker = match (relation, cell.order(before)) {
        (Relation::Order { side: Ordering::Greater, .. }, Some(Ordering::Equal)) => {
            Some("non-decreasing")
        }
        (Relation::Order { .. }, Some(Ordering::Equal)) => Some("non-increasing"),
        (Relation::Step(step), Some(Ordering::Greater))
            if !written(step).starts_with('-') && written(step) != "0" =>
        {
            Some("increasing")
        }
        _ => None,
    };
    let numbers = before.approximate().zip(cell.approximate());
    let change = numbers.and_then(|(old, new)| match relation {
        Relation::MaxChange(Amount::Number(_)) => Some((new - old).abs()),
        Relation::MaxShare(margin) | Relation::MaxDecrease(margin) => {
            Some(margin.in_unit((new - old).abs(), old))
        }
        Relation::Order { side: Ordering::Greater, is_strict: false } => {
            Some(100.0 * (old - new) / old.abs())
        }
        _ => None,
    });
    Need::Exception { weaker, change }
}

fn terms(relation: &Relation) -> Option<String> {
    match relation {
        Relation::Step(amount) | Relation::MaxChange(amount) => Some(written(amount)),
        Relation::MaxShare(margin) | Relation::MaxDecrease(margin) => Some(margin.to_string()),
        Relation::MaxRepeat(limit) => Some(limit.to_string()),
        _ => None,
    }
}

fn written(amount: &Amount) -> String {
    match amount {
        Amount::Number(number) => number.to_string(),
        Amount::Time(_, written) => written.clone(),
    }
}

fn explain(
    relation: &Relation,
    subject: String,
    cell: Cell,
    before: Cell,
    whereabouts: &str,
    layout: &Layout,
) -> Finding {
    let other = format!("{} {whereabouts}", before.shown());
    let message = match relation {
        Relation::Equal => {
            return Finding::new(format!("{subject} differs from {other}"))
                .with_hint(near_miss(cell, before, layout));
        }
        Relation::Different => format!("{subject} is the same as {other}"),
        Relation::MaxRepeat(limit) => format!(
            "{subject} repeats {other}, which makes a run of more than {}",
            counted(*limit, "equal cell")
        ),
        Relation::Order { .. } if cell.order(before).is_none() => {
            format!("{subject} cannot be put in order with {other}, as they are of different kinds")
        }
        Relation::Order { side, is_strict } => {
            let is_time = matches!(cell.value, Value::Date(..) | Value::Time(_));
            let word = |side: Ordering| match (is_time, side.is_gt()) {
                (false, false) => "less than",
                (false, true) => "greater than",
                (true, false) => "before",
                (true, true) => "after",
            };
            if *is_strict {
                format!("{subject} is not {} {other}", word(*side))
            } else {
                format!("{subject} is {} {other}", word(side.reverse()))
            }
        }
        Relation::Step(_)
        | Relation::MaxChange(_)
        | Relation::MaxShare(_)
        | Relation::MaxDecrease(_) => {
            let Some(change) = change(before, cell) else {
                let is_too_long = before.value.is_number() && cell.value.is_number();
                let why = if is_too_long {
                    format!("one of them {TOO_LONG}")
                } else {
                    "they are of different kinds".into()
                };
                return Finding::new(format!(
                    "{subject} cannot be measured against {other}: {why}"
                ));
            };
            let wanted = terms(relation).unwrap_or_default();
            match relation {
                Relation::Step(amount) => format!(
                    "{subject} is {change} {other}, but the step is {wanted}{}",
                    gap(amount, before, cell).unwrap_or_default()
                ),
                Relation::MaxDecrease(_) => {
                    format!("{subject} is {change} {other}, but may fall by at most {wanted}")
                }
                _ => format!("{subject} is {change} {other}, but may change by at most {wanted}"),
            }
        }
    };
    let hint = clock_change(before.value, cell.value);
    Finding::new(message).with_hint(hint.filter(|_| is_off_by_an_hour(relation, before, cell)))
}

/// Whether `relation` would hold if the clocks had moved by an hour between the two cells.
fn is_off_by_an_hour(relation: &Relation, before: Cell, cell: Cell) -> bool {
    const HOUR: i128 = 3600 * 1_000_000_000;
    let Some(change) = cell.value.nanos_since(before.value) else { return false };
    match relation {
        Relation::Step(Amount::Time(step, _)) => {
            step.nanos.is_some_and(|step| (change - step).abs() == HOUR)
        }
        Relation::MaxChange(Amount::Time(limit, _)) => {
            limit.nanos.is_some_and(|limit| change.abs() - HOUR <= limit)
        }
        Relation::Order { .. } | Relation::Different => change.abs() <= HOUR,
        _ => false,
    }
}

/// Such as "2m after", or "0.5 less than".
fn change(before: Cell, cell: Cell) -> Option<String> {
    let order = cell.order(before)?;
    let (size, [down, up]) = match cell.value.nanos_since(before.value) {
        Some(nanos) => (describe_nanos(nanos), ["before", "after"]),
        None => (
            cell.decimal()?.minus(&before.decimal()?).abs().to_string(),
            ["less than", "more than"],
        ),
    };
    Some(match order {
        Ordering::Less => format!("{size} {down}"),
        Ordering::Equal => "the same as".into(),
        Ordering::Greater => format!("{size} {up}"),
    })
}

/// How many values are missing, if the change is a whole number of steps.
fn gap(step: &Amount, before: Cell, cell: Cell) -> Option<String> {
    let one = Decimal::Small(Small::integer(1));
    let steps = match step {
        Amount::Number(step) => cell.decimal()?.minus(&before.decimal()?).multiple_of(step)?,
        Amount::Time(period, _) => {
            Decimal::Small(Small::integer(period.count(before.value, cell.value)?.try_into().ok()?))
        }
    };
    let missing = steps.minus(&one);
    (missing >= one).then(|| {
        format!(": {missing} {} missing", if missing == one { "step is" } else { "steps are" })
    })
}

/// For two local times that lie around the small hours of a day on which clocks change.
fn clock_change(a: Value, b: Value) -> Option<String> {
    let local = |value: Value| match value {
        Value::Date(moment, Offset::NONE) => moment.local(Offset::NONE),
        _ => None,
    };
    let (a, b) = (local(a)?, local(b)?);
    let (early, late) = (a.min(b), a.max(b));
    let mut days = early.date().series(1.day()).take(8);
    let day = days.find(|&day| {
        is_day_of_clock_change(day) && early <= day.at(4, 0, 0, 0) && late >= day.at(1, 0, 0, 0)
    })?;
    Some(format!(
        "in some countries the clocks change for daylight saving on {day}; for local times, give the column type = \"datetime\" and a `timezone`, such as \"Europe/Berlin\""
    ))
}

/// The Sundays that Europe, North America, Australia and New Zealand use.
fn is_day_of_clock_change(day: Date) -> bool {
    let week = (day.day() + 6) / 7;
    let is_last = day.day() + 7 > day.days_in_month();
    day.weekday() == Weekday::Sunday
        && match day.month() {
            3 => week == 2 || is_last,
            4 | 11 => week == 1,
            9 => is_last,
            10 => week == 1 || is_last,
            _ => false,
        }
}
