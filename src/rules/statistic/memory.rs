//! What is remembered of one column: only as much as its statistics need.

use std::collections::TryReserveError;

use bigdecimal::BigDecimal;

use super::bounds::Bounds;
use super::distinct::Distinct;
use super::kinds::Statistic;
use super::ranks::{Ranks, quartile};
use super::spilled_ranks::{AT_ONCE, SpilledRanks};
use super::sums::Sums;
use crate::engine::RowBatch;
use crate::spill::Disk;
use crate::value::{Cell, Measure, TOO_LONG, Value, count_characters, is_upper_case};

#[derive(Default)]
pub(super) struct ColumnMemory {
    cells: u64,
    missing: Option<u64>,
    /// The statistics that are the mean of something that each value has.
    averages: Vec<Average>,
    distinct: Option<Distinct>,
    sums: Option<Sums>,
    ranks: Option<Ranks>,
    /// Takes the `ranks` whenever there are enough for a list.
    spilled_ranks: Option<SpilledRanks>,
    /// What is wrong with the first number that cannot be calculated with.
    unusable: Option<String>,
}

struct Average {
    statistic: Statistic,
    total: u64,
    values: u64,
}

impl Average {
    fn add(&mut self, batch: &RowBatch, column: usize) {
        for (_, cell) in batch.present(column) {
            self.values += 1;
            self.total += match self.statistic {
                Statistic::IntegerShare => 100 * u64::from(cell.is_integer()),
                Statistic::UpperCaseShare => 100 * u64::from(is_upper_case(cell.text())),
                _ => count_characters(&cell.normal_text()) as u64,
            };
        }
    }
}

impl ColumnMemory {
    pub(super) fn new<'a>(limits: impl Iterator<Item = (Statistic, &'a Bounds)>) -> ColumnMemory {
        let mut memory = ColumnMemory::default();
        for (statistic, bounds) in limits {
            match statistic {
                Statistic::MissingShare => memory.missing = Some(0),
                Statistic::IntegerShare | Statistic::UpperCaseShare | Statistic::MeanLength => {
                    memory.averages.push(Average { statistic, total: 0, values: 0 });
                }
                Statistic::Distinct => memory.distinct = Some(Distinct::new(bounds.enough())),
                Statistic::Mean => _ = memory.sums.get_or_insert_default(),
                Statistic::StandardDeviation => memory.sums.get_or_insert_default().keep_squares(),
                Statistic::Median | Statistic::InterquartileRange => {
                    memory.ranks = Some(Ranks::default());
                }
            }
        }
        memory
    }

    pub(super) fn add(&mut self, batch: &RowBatch, column: usize) -> Result<(), TryReserveError> {
        let values = batch.values(column);
        self.cells += values.len() as u64;
        if let Some(missing) = &mut self.missing {
            *missing +=
                values.iter().filter(|value| matches!(value, Value::Missing)).count() as u64;
        }
        for average in &mut self.averages {
            average.add(batch, column);
        }
        if let Some(distinct) = &mut self.distinct {
            distinct.add(batch, column)?;
        }
        if self.sums.is_some() || self.ranks.is_some() {
            self.add_numbers(batch, column)?;
        }
        self.move_ranks(AT_ONCE);
        Ok(())
    }

    /// Does nothing unless they have been spilled, and there are at least so many.
    fn move_ranks(&mut self, least: usize) {
        if let (Some(ranks), Some(spilled)) = (&mut self.ranks, &mut self.spilled_ranks)
            && ranks.len() >= least
        {
            std::mem::take(ranks).write_to(spilled);
        }
    }

    pub(super) fn spill(&mut self, disk: &Disk) {
        self.distinct.iter_mut().for_each(|distinct| distinct.spill(disk));
        self.spilled_ranks.get_or_insert_with(|| SpilledRanks::on(disk));
        self.move_ranks(1);
    }

    /// Once it is measured. A spilled column holds a large sample, and the next needs that room.
    pub(super) fn forget(&mut self) {
        *self = ColumnMemory::default();
    }

    fn quartile(&mut self, which: usize) -> Option<BigDecimal> {
        self.move_ranks(1);
        match &mut self.spilled_ranks {
            Some(spilled) => quartile(spilled.len, which, |rank, next| {
                Some([spilled.select(rank)?.big(), spilled.select(next)?.big()])
            }),
            None => self.ranks.as_mut()?.quartile(which),
        }
    }

    fn add_numbers(&mut self, batch: &RowBatch, column: usize) -> Result<(), TryReserveError> {
        if let Some(ranks) = &self.ranks {
            ranks.expect_digits()?;
        }
        let values = batch.values(column);
        let Some(exponent) = shared_exponent(values) else {
            return batch.present(column).try_for_each(|(_, cell)| self.add_number(cell));
        };
        if let Some(sums) = &mut self.sums {
            sums.add_all(values, exponent);
        }
        if let Some(ranks) = &mut self.ranks {
            ranks.add_all(values, exponent)?;
        }
        Ok(())
    }

    fn add_number(&mut self, cell: Cell) -> Result<(), TryReserveError> {
        let Some(number) = cell.decimal() else {
            let why = if cell.value.is_number() { TOO_LONG } else { "is not a finite number" };
            self.unusable.get_or_insert_with(|| format!("{} {why}", cell.shown()));
            return Ok(());
        };
        if let Some(sums) = &mut self.sums {
            sums.add(&number);
        }
        if let Some(ranks) = &mut self.ranks {
            ranks.add(number)?;
        }
        Ok(())
    }

    /// The error says why there is no such value. A share is in percent.
    pub(super) fn measure(&mut self, statistic: Statistic) -> Result<Measure, String> {
        if statistic.needs_numbers()
            && let Some(why) = &self.unusable
        {
            return Err(why.clone());
        }
        let why = match statistic {
            Statistic::StandardDeviation => "there are fewer than two values",
            _ => "there are no values",
        };
        self.compute(statistic).ok_or_else(|| why.into())
    }

    fn compute(&mut self, statistic: Statistic) -> Option<Measure> {
        match statistic {
            Statistic::MissingShare => {
                Some(Measure::fraction(100 * self.missing?, self.cells.max(1)))
            }
            Statistic::Distinct => Some(Measure::of(self.distinct.as_mut()?.count())),
            Statistic::Mean => self.sums.as_ref()?.mean(),
            Statistic::IntegerShare | Statistic::UpperCaseShare | Statistic::MeanLength => {
                let average =
                    self.averages.iter().find(|average| average.statistic == statistic)?;
                (average.values > 0).then(|| Measure::fraction(average.total, average.values))
            }
            Statistic::StandardDeviation => self.sums.as_ref()?.standard_deviation(),
            Statistic::Median => self.quartile(2).map(Measure::of),
            Statistic::InterquartileRange => {
                Some(Measure::of(self.quartile(3)? - self.quartile(1)?))
            }
        }
    }

    pub(super) fn memory(&self) -> usize {
        self.distinct.as_ref().map_or(0, Distinct::memory)
            + self.sums.as_ref().map_or(0, Sums::memory)
            + self.ranks.as_ref().map_or(0, Ranks::memory)
    }
}

/// The exponent of all values that are present, if they are everyday numbers and have the same one.
/// They can then be taken as plain integers.
fn shared_exponent(values: &[Value]) -> Option<i32> {
    let Value::Number(first) = *values.iter().find(|value| value.is_present())? else {
        return None;
    };
    let exponent = Cell { value: Value::Number(first), raw: b"" }.decimal()?.small()?.exponent;
    let fits = |value: &Value| match *value {
        Value::Number(number) => number.exponent == exponent,
        other => !other.is_present(),
    };
    values.iter().all(fits).then_some(exponent)
}
