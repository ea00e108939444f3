//! The `min` and `max` of a statistic.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, ToPrimitive};

use super::kinds::Statistic;
use super::measure::Measure;
use crate::document::{Mistake, Node};
use crate::result::Measured;
use crate::value::Decimal;

pub(super) struct Bounds {
    /// The statistic's key in the rules file.
    key: &'static str,
    min: Option<Decimal>,
    max: Option<Decimal>,
    /// What follows each number in a message.
    unit: &'static str,
}

impl Bounds {
    pub(super) fn read(
        key: &'static str,
        node: &Node,
        statistic: Statistic,
    ) -> Result<Bounds, Mistake> {
        let help = "write { min = .., max = .. }, or one of the two";
        if node.entries().map_err(|mistake| mistake.help(help))?.is_empty() {
            return Err(node.mistake("there is no bound here").help(help));
        }
        node.allow_only(&["min", "max"])?;
        let bound = |key| node.get(key).map(|node| read_bound(node, statistic)).transpose();
        let (min, max) = (bound("min")?, bound("max")?);
        if max.is_some() && min > max {
            return Err(node
                .mistake("`min` is above `max`")
                .help("are the two the wrong way round?"));
        }
        Ok(Bounds { key, min, max, unit: if statistic.is_share() { "%" } else { "" } })
    }

    /// The count from which on the bounds are sure to hold, however it grows.
    pub(super) fn enough(&self) -> Option<u64> {
        if self.max.is_some() {
            return None;
        }
        self.min.as_ref()?.big().to_u64()
    }

    /// Such as `is 26.5, but should be at most 10`, if `measure` is out of bounds.
    pub(super) fn breach(
        &self,
        measure: &Measure,
        tolerance: Option<&Decimal>,
    ) -> Option<(String, Measured)> {
        let (tolerance, unit) = (tolerance.unwrap_or(&Decimal::ZERO), self.unit);
        let describe = |side: &str, words: &str, bound: &Decimal| {
            let shown = measure.shown_beside(bound);
            let measured = Measured {
                value: shown.trim_start_matches("about ").into(),
                min: self.min.as_ref().map(Decimal::to_string),
                max: self.max.as_ref().map(Decimal::to_string),
                unit: (!unit.is_empty()).then(|| unit.into()),
                exact: format!("{} {side} {bound} {}", self.key, measure.in_lowest_terms()),
            };
            (format!("is {shown}{unit}, but should be {words} {bound}{unit}"), measured)
        };
        if let Some(min) = &self.min
            && measure.compare(&min.minus(tolerance).big()) == Ordering::Less
        {
            return Some(describe("min", "at least", min));
        }
        if let Some(max) = &self.max
            && measure.compare(&max.plus(tolerance).big()) == Ordering::Greater
        {
            return Some(describe("max", "at most", max));
        }
        None
    }
}

fn read_bound(node: &Node, statistic: Statistic) -> Result<Decimal, Mistake> {
    match statistic {
        Statistic::MissingShare | Statistic::IntegerShare | Statistic::UpperCaseShare => {
            read_percent(node)
        }
        Statistic::Distinct => Ok(Decimal::Big(node.count()?.into())),
        Statistic::Mean | Statistic::Median | Statistic::MeanLength => node.decimal(),
        Statistic::StandardDeviation | Statistic::InterquartileRange => {
            let spread = node.decimal()?;
            if spread < Decimal::ZERO {
                return Err(node.mistake("a spread cannot be negative"));
            }
            Ok(spread)
        }
    }
}

/// `"30%"` and `0.3` are both 30. A bare `30` is refused, since as a `max` it would always hold.
fn read_percent(node: &Node) -> Result<Decimal, Mistake> {
    let text = node.scalar()?;
    let percent = match text.strip_suffix('%') {
        Some(percent) => Decimal::parse(percent).map(|percent| percent.big()),
        None => Decimal::parse(text).map(|share| share.big() * BigDecimal::from(100)),
    };
    match percent {
        Some(percent) if (BigDecimal::from(0)..=100.into()).contains(&percent) => {
            Ok(Decimal::Big(percent))
        }
        _ => Err(node
            .mistake("a share lies between 0 and 1, or between \"0%\" and \"100%\"")
            .help("write 30 percent as \"30%\" or 0.3")),
    }
}
