//! The rules of a column of numbers: its range, its centre and its spread.
//!
//! A bound must hold for a delivery that has not been seen, so each has room for chance and for
//! drift. The faults that they are for, such as another unit or a placeholder, lie far beyond both.

use super::column::Column;
use super::presence::{ERRORS, share_above};
use crate::infer::draft::Proposal;
use crate::infer::names;
use crate::infer::round::roundest;
use crate::infer::rule::{Bounds, Pattern, Rule, Statistic};
use crate::infer::study::ENOUGH_ROWS;
use crate::profile::Quantiles;
use crate::value::Kind;

/// So many cells on the highest value show that it is the end of a scale, and not of a tail.
const PILE: u64 = 30;

struct Distribution<'a> {
    column: &'a Column<'a>,
    quantiles: Quantiles,
    /// The lowest and the highest number, each with its count.
    lowest: (f64, u64),
    highest: (f64, u64),
    /// How many times the usual room it needs, because its level moves.
    drift: f64,
}

pub(super) fn propose(column: &Column, files: usize) -> Vec<Proposal> {
    let Some(numbers) = Distribution::of(column, files) else { return Vec::new() };
    let range = |min, max| Bounds::new(min, max).map(Rule::Range);
    let rules = if numbers.are_years() {
        let years = Rule::Pattern(Pattern { regex: "[0-9]{4}".into(), has_prefix: false });
        vec![Some(years), range(numbers.floor(), f64::INFINITY)]
    } else if numbers.grows(files) {
        let floor = range(0.0, f64::INFINITY).filter(|_| numbers.lowest.0 >= 0.0);
        let floor = floor.map(|floor| Proposal::because(floor, "it may grow, so it has no `max`"));
        return floor.into_iter().chain(numbers.decimals().map(Proposal::from)).collect();
    } else if let Some(scale) = numbers.scale() {
        vec![range(scale, numbers.highest.0)]
    } else if column.has_enough_values() && column.evidence.distinct.least >= 6.0 {
        let range = range(numbers.floor(), numbers.ceiling());
        vec![range, numbers.centre(), numbers.spread(), numbers.decimals()]
    } else {
        vec![range(numbers.floor(), numbers.ceiling())]
    };
    rules.into_iter().flatten().map(Proposal::from).collect()
}

impl<'a> Distribution<'a> {
    fn of(column: &'a Column<'a>, files: usize) -> Option<Distribution<'a>> {
        let numbers = &column.evidence.profile.numbers;
        let is_value = |(number, _): &(f64, u64)| !column.placeholders.contains(number);
        let (lowest, highest) =
            (numbers.lowest().find(is_value)?, numbers.highest().find(is_value)?);
        let quantiles = numbers.quantiles(&column.placeholders)?;
        if numbers.count < ENOUGH_ROWS as u64 || !(highest.0 - lowest.0).is_finite() {
            return None;
        }
        // One smooth stretch of a series says little of the next, unless several files agree.
        let middle_half = quantiles.at(0.75) - quantiles.at(0.25);
        let files_agree = files >= 3 && column.evidence.median.width() <= middle_half / 2.0;
        let drift = if !files_agree && is_smooth(column) { 3.0 } else { 1.0 };
        Some(Distribution { column, quantiles, lowest, highest, drift })
    }

    fn are_years(&self) -> bool {
        let name = self.column.name.to_lowercase();
        let is_named_so = ["year", "yr", "season"].iter().any(|word| name.contains(word));
        let likely = if is_named_so { 1000.0..=2200.0 } else { 1850.0..=2100.0 };
        self.column.kind == Kind::Integer
            && likely.contains(&self.lowest.0)
            && likely.contains(&self.highest.0)
    }

    /// Whether it counts, tells the time or adds up, so that no upper bound would last.
    fn grows(&self, files: usize) -> bool {
        let (name, evidence) = (&self.column.name, self.column.evidence);
        let is_whole = self.column.kind == Kind::Integer;
        let is_flag = (self.lowest.0, self.highest.0) == (0.0, 1.0) && files > 1;
        let is_epoch = [1e9..3e9, 1e12..3e12]
            .iter()
            .any(|now| now.contains(&self.lowest.0) && now.contains(&self.highest.0));
        // Days and months that each file runs through alike are a cycle.
        let is_cycle =
            files >= 3 && evidence.median.width() < evidence.interquartile_range.least / 2.0;
        let is_calendar = names::is_time(name) && !name.to_lowercase().ends_with("time");
        let is_named_so = names::is_counter(name) || (is_calendar && !is_cycle);
        let levels = &evidence.levels;
        let climbs = files > 1
            && levels.windows(2).all(|pair| pair[0].least <= pair[1].least)
            && levels[0].most < levels[levels.len() - 1].least;
        // Several files that are each sorted, and cover the same ground, were only sorted by it.
        let is_one_sorted_file =
            files == 1 && self.column.present().filter_map(|cell| cell.approximate()).is_sorted();
        (is_whole && is_named_so && !is_flag) || is_epoch || climbs || is_one_sorted_file
    }

    /// The lower bound of flags and of ratings: a few whole numbers, of which the highest is common.
    fn scale(&self) -> Option<f64> {
        let ((lowest, _), (highest, times)) = (self.lowest, self.highest);
        let is_flag = (lowest, highest) == (0.0, 1.0);
        let is_common =
            times >= PILE && (is_flag || times * 10 >= self.column.evidence.profile.numbers.count);
        let is_scale = self.column.kind == Kind::Integer
            && lowest >= 0.0
            && lowest < highest
            && highest <= 10.0
            && !names::is_time(&self.column.name);
        let start = if self.lowest.1 >= PILE && lowest == 1.0 { 1.0 } else { 0.0 };
        (is_scale && is_common).then_some(start)
    }

    /// How far past `end` the next delivery may go. A long tail and few rows each ask for more.
    fn room(&self, end: f64, shoulder: f64) -> f64 {
        let median = self.quantiles.at(0.5);
        let reach = (end - median).abs().max((self.highest.0 - self.lowest.0) / 10.0);
        let reach = if reach > 0.0 { reach } else { end.abs().max(1.0) };
        let tail = reach / (self.quantiles.at(shoulder) - median).abs();
        // Amounts that span orders of magnitude vary by factors.
        let factor = if self.lowest.0 >= 0.0 && median > 0.0 { end / median } else { 0.0 };
        let tail = tail.max(factor).clamp(2.0, 50.0);
        let doubt = 1.0 + (100.0 / self.column.evidence.profile.numbers.count as f64).sqrt();
        reach * tail * doubt * self.drift
    }

    fn floor(&self) -> f64 {
        let (lowest, highest, median) = (self.lowest.0, self.highest.0, self.quantiles.at(0.5));
        if lowest < 0.0 {
            let room = self.room(lowest, 0.1);
            return roundest(lowest - room, lowest - 1.5 * room);
        }
        // Amounts and counts lean on zero. Temperatures and scores only happen to be above it.
        let leans_on_zero = (lowest == 0.0 && self.lowest.1 >= PILE / 6)
            || highest - median > 2.0 * (median - lowest);
        let thins_out = self.quantiles.at(0.1) - lowest > (median - lowest) / 4.0;
        let may_cross = self.column.kind == Kind::Number
            && !leans_on_zero
            && (thins_out || self.drift > 1.0)
            && lowest < (median - lowest) * self.drift / 2.0;
        if may_cross {
            return roundest(-median * self.drift, -2.0 * median * self.drift);
        }
        let room = self.room(lowest, 0.1);
        roundest((lowest - room).max(0.0), (lowest - 1.5 * room).max(0.0))
    }

    fn ceiling(&self) -> f64 {
        let (highest, times) = self.highest;
        let is_whole_of = |all: f64| highest == all && times >= PILE / 3 && self.lowest.0 >= 0.0;
        if is_whole_of(100.0) || (is_whole_of(1.0) && self.column.kind == Kind::Number) {
            return highest;
        }
        if (self.lowest.0, highest) == (0.0, 1.0) && self.column.kind == Kind::Integer {
            // A rare flag, or a small count.
            return 5.0;
        }
        let room = self.room(highest, 0.9);
        roundest(highest + room, highest + 1.5 * room)
    }

    /// The median stays within the middle half of today's numbers, give or take.
    fn centre(&self) -> Option<Rule> {
        let evidence = self.column.evidence;
        let reach = (ERRORS * evidence.noise()).max(0.25);
        let low = self.quantiles.at(0.5 - reach).min(evidence.median.least);
        let high = self.quantiles.at(0.5 + reach).max(evidence.median.most);
        let room = ((high - low) / 2.0 + evidence.median.width()) * self.drift;
        if room == 0.0 {
            return None;
        }
        let mut min = roundest(low - room, low - 1.5 * room);
        if low > 0.0 && self.floor() >= 0.0 && min < low / 4.0 {
            min = roundest(low / 3.0, low / 6.0);
        }
        let max = roundest(high + room, high + 1.5 * room);
        // The range already says as much.
        let min = if min > self.floor() { min } else { f64::NAN };
        let max = if max < self.ceiling() { max } else { f64::NAN };
        Some(Rule::Statistic(Statistic::Median, Bounds::new(min, max)?))
    }

    /// Catches a column that is stuck, or that has been scaled down.
    fn spread(&self) -> Option<Rule> {
        let evidence = self.column.evidence;
        // The next quartiles are sure to lie outside of some stretch as wide as this.
        let width = 0.5 - ERRORS * evidence.noise();
        let starts = (0..=10).map(|step| 0.15 + (0.7 - width) * f64::from(step) / 10.0);
        let stretches =
            starts.map(|start| self.quantiles.at(start + width) - self.quantiles.at(start));
        let narrowest = stretches.fold(evidence.interquartile_range.least, f64::min) / self.drift;
        if width < 0.1 || narrowest <= 0.0 {
            return None;
        }
        let min = roundest(narrowest / 2.0, narrowest / 5.0);
        Some(Rule::Statistic(Statistic::InterquartileRange, Bounds::at_least(min)?))
    }

    /// Catches a column that has been rounded.
    fn decimals(&self) -> Option<Rule> {
        let evidence = self.column.evidence;
        let max = share_above(evidence.integer_share.most, evidence.present.least).max(0.5);
        let bounds = Bounds::of_share(0.0, max).filter(|_| self.column.has_enough_values())?;
        Some(Rule::Statistic(Statistic::IntegerShare, bounds))
    }
}

/// Whether each number is close to the one above it, as in a series over time.
fn is_smooth(column: &Column) -> bool {
    let (mut near, mut far) = (0.0, 0.0);
    for cells in &column.files {
        let numbers: Vec<f64> = cells.iter().filter_map(|cell| cell.approximate()).collect();
        let further_down = numbers.iter().cycle().skip(numbers.len() / 3);
        for (pair, distant) in numbers.windows(2).zip(further_down) {
            near += (pair[1] - pair[0]).abs();
            far += (distant - pair[0]).abs();
        }
    }
    near < far / 3.0
}
