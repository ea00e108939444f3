//! One group, as its rows come in.

use serde::{Deserialize, Serialize};

use super::condition::{Aggregate, Condition};
use super::total::{self, Function, Total};
use crate::engine::RowBatch;
use crate::expression::{Computed, Evaluation};
use crate::plan::BoundCheck;
use crate::read::{Position, looks_like_a_value};
use crate::rules::assertion::explain;
use crate::value::{Cell, OwnedCell, Value};

#[derive(Serialize, Deserialize)]
pub(super) struct Group {
    /// Its first row. The whole table has none.
    pub start: Option<Position>,
    /// The numbers of its later rows, if anything needs them.
    pub other_rows: Vec<u64>,
    /// Its cells in the columns of `group-by`.
    pub key: Vec<OwnedCell>,
    /// By aggregate. Otherwise the first row that one of them could not take.
    pub totals: Result<Vec<Total>, Box<Fault>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Fault {
    pub aggregate: usize,
    pub row: u64,
    pub cause: Cause,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Cause {
    pub message: String,
    pub hint: Option<String>,
}

/// What one row gives one aggregate.
pub(super) type Argument = Result<Computed, Cause>;

impl Group {
    pub(super) fn empty(condition: &Condition) -> Group {
        let totals = Ok(vec![Total::EMPTY; condition.aggregates.len()]);
        Group { start: None, other_rows: Vec::new(), key: Vec::new(), totals }
    }

    /// `row` is yet to be [added](Group::add).
    pub(super) fn starting_at(condition: &Condition, batch: &RowBatch, row: usize) -> Group {
        let cell =
            |&target| batch.columns(target).next().map_or(Cell::MISSING, |at| batch.cell(row, at));
        let key = Vec::from_iter(batch.check.group_by.iter().map(cell).map(OwnedCell::from));
        let start = (!key.is_empty()).then(|| batch.position(row, 0));
        Group { start, key, ..Group::empty(condition) }
    }

    /// Takes the row of that number, with an argument for each aggregate.
    pub(super) fn add(
        &mut self,
        aggregates: &[Aggregate],
        row: u64,
        arguments: impl Iterator<Item = Argument>,
    ) {
        let Ok(totals) = &mut self.totals else { return };
        for (at, argument) in arguments.enumerate() {
            let added = argument.and_then(|value| match value {
                Computed::Null => Ok(()),
                _ => totals[at]
                    .add(aggregates[at].function, value)
                    .map_err(|message| Cause { message, hint: None }),
            });
            if let Err(cause) = added {
                return self.totals = Err(Box::new(Fault { aggregate: at, row, cause }));
            }
        }
    }

    pub(super) fn memory(&self) -> usize {
        let key = self.key.iter().map(|cell| size_of::<OwnedCell>() + cell.raw.len().max(16));
        let totals = match &self.totals {
            Ok(totals) => totals.iter().map(|total| size_of::<Total>() + total.memory()).sum(),
            Err(fault) => size_of::<Fault>() + 2 * fault.cause.message.len(),
        };
        // Those of a failing group are copied on their way to the bad rows.
        let rows = 4 * size_of::<u64>() * self.other_rows.len();
        size_of::<Group>() + key.sum::<usize>() + totals + rows
    }

    /// Such as ` for entry "B"`.
    pub(super) fn name(&self, bound: &BoundCheck) -> String {
        let cells = self.key.iter().zip(&bound.check.group_by);
        let subjects = Vec::from_iter(cells.filter_map(|(cell, &target)| {
            Some(bound.subject(cell.cell(), bound.columns(target).next()?))
        }));
        if subjects.is_empty() {
            String::new()
        } else {
            format!(" for {}", subjects.join(" with "))
        }
    }
}

/// A `count(distinct x)` is given null, unless `is_new` accepts the key of its value.
pub(super) fn argument_of(
    aggregate: &Aggregate,
    argument: &Evaluation,
    batch: &RowBatch,
    row: usize,
    is_new: impl FnOnce(&[u8]) -> bool,
) -> Argument {
    let value = argument.subject(row).ok_or_else(|| why_incomputable(argument, batch, row))?;
    if is_unordered(aggregate, &value, batch) {
        let message = format!("{} would be ordered as text", total::show(&value));
        return Err(Cause { message, hint: Some("give the column a `type`".into()) });
    }
    if aggregate.function == Function::CountDistinct && !matches!(value, Computed::Null) {
        let mut key = Vec::new();
        total::write_key(&value, &mut key);
        if !is_new(&key) {
            return Ok(Computed::Null);
        }
    }
    Ok(value)
}

/// Whether this asks for the least or the greatest of texts such as `$9` and `$10`.
fn is_unordered(aggregate: &Aggregate, value: &Computed, bound: &BoundCheck) -> bool {
    let Computed::Cell(OwnedCell { value: Value::Verbatim, raw }) = value else { return false };
    matches!(aggregate.function, Function::Min | Function::Max)
        && aggregate.kind(bound).is_untyped()
        && looks_like_a_value(raw)
}

fn why_incomputable(argument: &Evaluation, batch: &RowBatch, row: usize) -> Cause {
    let whole = explain(argument, batch, row);
    let cause = whole.message().split_once(" cannot be computed: ").map(|(_, cause)| cause);
    let message = cause.unwrap_or("a value is out of range").into();
    Cause { message, hint: whole.hint().map(Into::into) }
}
