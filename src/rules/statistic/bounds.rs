//! The `min` and `max` of a statistic.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, ToPrimitive};

use super::kinds::Statistic;
use crate::document::{Mistake, Node};
use crate::plan::Written;
use crate::result::{Breach, Measured, Need, Overrun, Scale, Setting, is_other_magnitude};
use crate::rules::margin::Margin;
use crate::value::{Decimal, Measure};

/// What is wrong with a statistic.
pub(super) struct Complaint {
    pub words: String,
    pub measured: Measured,
    pub breach: Breach,
}

pub(super) struct Bounds {
    /// The statistic's key in the rules file.
    pub key: &'static str,
    min: Option<Decimal>,
    max: Option<Decimal>,
    /// From the previous version.
    pub max_change: Option<Margin>,
    /// What follows each number in a message.
    unit: &'static str,
    statistic: Statistic,
    /// Those of `min`, `max` and `max-change`.
    pub settings: [Setting; 3],
}

impl Bounds {
    pub(super) fn read(
        key: &'static str,
        node: &Node,
        statistic: Statistic,
        written: &Written,
    ) -> Result<Bounds, Mistake> {
        let help = "write { min = .., max = .. }, one of the two, or { max-change = .. }";
        if node.entries().map_err(|mistake| mistake.help(help))?.is_empty() {
            return Err(node.mistake("there is no bound here").help(help));
        }
        node.allow_only(&["min", "max", "max-change"])?;
        let bound = |key| node.get(key).map(|node| read_bound(node, statistic)).transpose();
        let (min, max) = (bound("min")?, bound("max")?);
        if max.is_some() && min > max {
            return Err(node.min_above_max());
        }
        let max_change = match node.get("max-change") {
            // A share moves by percentage points, as one of 0 could otherwise never move.
            Some(node) if statistic.is_share() => Some(Margin::Number(read_percent(node)?)),
            Some(node) if statistic == Statistic::Distinct => Some(Margin::read_count(node)?),
            node => node.map(Margin::read).transpose()?,
        };
        let settings =
            ["min", "max", "max-change"].map(|key| written.setting(node.get(key).unwrap_or(node)));
        let unit = if statistic.is_share() { "%" } else { "" };
        Ok(Bounds { key, min, max, max_change, unit, statistic, settings })
    }

    /// The count from which on the bounds are sure to hold, however it grows.
    pub(super) fn enough(&self) -> Option<u64> {
        if self.max.is_some() || self.max_change.is_some() {
            return None;
        }
        self.min.as_ref()?.big().to_u64()
    }

    /// Such as `is 11, and was 5 in HEAD, but may change by at most 50%`, if it has moved too far.
    pub(super) fn drift(
        &self,
        measure: &Measure,
        (old, version): (&Measure, &str),
        tolerance: Option<&Decimal>,
    ) -> Option<Complaint> {
        let (margin, tolerance) = (self.max_change.as_ref()?, tolerance.unwrap_or(&Decimal::ZERO));
        let holds = match margin {
            Margin::Number(distance) => measure.is_near(old, &distance.plus(tolerance).big()),
            Margin::Percent(_) => {
                measure.is_within_share(old, &margin.of(1))
                    || measure.is_near(old, &tolerance.big())
            }
        };
        if holds {
            return None;
        }
        let [shown, was] = [measure, old].map(|measure| measure.shown_beside(&Decimal::ZERO));
        let (unit, points) =
            (self.unit, if self.unit.is_empty() { "" } else { " percentage points" });
        let terms = [measure, old].map(Measure::in_lowest_terms).join(" ");
        let measured = self.measured(&shown, format!("max-change {margin} {terms}"));
        let words = format!(
            "is {shown}{unit}, and was {was}{unit} in {version}, but may change by at most {margin}{points}"
        );
        let (new, old) = (measure.approximate(), old.approximate());
        let scale = if self.statistic.is_share() { Scale::Share } else { Scale::Move };
        let is_in_other_unit =
            self.statistic.scale() == Scale::Level && is_other_magnitude(new, old);
        let breach = self.settings[2].needs(margin.overrun(scale, (new - old).abs(), old, true));
        let breach =
            breach.doubted(is_in_other_unit, "it has moved so far that the unit may have changed");
        Some(Complaint { words, measured, breach: self.unless_emptied(breach, new) })
    }

    fn unless_emptied(&self, breach: Breach, figure: f64) -> Breach {
        let is_emptied = self.statistic == Statistic::MissingShare && figure == 100.0;
        breach.doubted(is_emptied, "the column has no value left")
    }

    fn measured(&self, shown: &str, terms: String) -> Measured {
        Measured {
            value: shown.trim_start_matches("about ").into(),
            min: self.min.as_ref().map(Decimal::to_string),
            max: self.max.as_ref().map(Decimal::to_string),
            unit: (!self.unit.is_empty()).then(|| self.unit.into()),
            exact: format!("{} {terms}", self.key),
        }
    }

    /// Such as `is 26.5, but should be at most 10`, if `measure` is out of bounds.
    pub(super) fn overrun(
        &self,
        measure: &Measure,
        tolerance: Option<&Decimal>,
    ) -> Option<Complaint> {
        let (tolerance, unit) = (tolerance.unwrap_or(&Decimal::ZERO), self.unit);
        let describe = |side: &str, words: &str, bound: &Decimal| {
            let shown = measure.shown_beside(bound);
            let measured =
                self.measured(&shown, format!("{side} {bound} {}", measure.in_lowest_terms()));
            let (figure, is_max) = (measure.approximate(), side == "max");
            let limit = bound.big().to_f64().unwrap_or(0.0);
            let need = Need::Bound(Overrun::new(self.statistic.scale(), figure, limit, is_max));
            Complaint {
                words: format!("is {shown}{unit}, but should be {words} {bound}{unit}"),
                measured,
                breach: self.unless_emptied(self.settings[usize::from(is_max)].needs(need), figure),
            }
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
