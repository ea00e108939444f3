//! A profile, cut down to what a result carries.

use std::cmp::Reverse;

use super::ColumnProfile;
use super::bins::Bins;
use crate::read::Class;
use crate::result::{ColumnSummary, Figure};
use crate::words::{SHOWN, shorten};

const STEPS: usize = 10;
const COMMONEST: usize = 5;

impl ColumnProfile {
    /// `dates` are the column's earliest and latest, if they are known. The profile must be that of
    /// one file, since a merge forgets the values that were not kept.
    pub(crate) fn summary(
        &self,
        name: Option<&str>,
        dates: Option<(&[u8], &[u8])>,
    ) -> ColumnSummary {
        let present = self.values.iter().filter(|(_, _, meaning)| meaning.class != Class::Marker);
        let mut summary = ColumnSummary {
            name: name.map(|name| shorten(name.as_bytes(), SHOWN)),
            kind: self.kind().into(),
            missing: self.empty + self.markers,
            distinct: present.count() as u64,
            more_distinct: !self.values.is_complete(),
            ..ColumnSummary::default()
        };
        match self.kind() {
            "integer" | "number" => self.describe_numbers(&mut summary),
            "date" => {
                summary.other_type = self.present() - self.dates;
                summary.min = dates.map(|(first, _)| shorten(first, SHOWN));
                summary.max = dates.map(|(_, last)| shorten(last, SHOWN));
            }
            _ => {}
        }
        let (commonest, is_exact) = self.commonest(summary.histogram.is_empty());
        if summary.histogram.is_empty() {
            summary.commonest = commonest;
        } else {
            summary.commonest_words = commonest;
        }
        summary.estimated.extend((!is_exact).then_some(Figure::Commonest));
        summary
    }

    fn kind(&self) -> &'static str {
        let values = self.present();
        let are_most = |count: u64| count * 10 >= values * 9;
        if values == 0 {
            "empty"
        } else if are_most(self.numbers.count) {
            if self.numbers.integers == self.numbers.count { "integer" } else { "number" }
        } else if are_most(self.dates) {
            "date"
        } else {
            "text"
        }
    }

    /// The commonest values, and whether their counts are exact.
    fn commonest(&self, with_numbers: bool) -> (Vec<(String, u64)>, bool) {
        let kept = self.values.iter().map(|(text, count, own)| (text, own.class, count, true));
        let late = self.frequent.iter().flat_map(|frequent| frequent.values());
        let late = late.map(|(text, class, count)| (text, class, count, false));
        let mut values = Vec::from_iter(kept.chain(late));
        values.retain(|&(_, class, count, _)| {
            // A marker that comes once says no more than `missing`. Nor does any value that comes
            // once stand out, if the column has more than were kept.
            let may_be_single = class != Class::Marker && self.values.is_complete();
            (with_numbers || class != Class::Number) && (count > 1 || may_be_single)
        });
        values.sort_unstable_by_key(|&(text, _, count, _)| (Reverse(count), text));
        values.truncate(COMMONEST);
        let counts = values.iter().map(|&(text, _, count, _)| (shorten(text, SHOWN), count));
        (counts.collect(), values.iter().all(|&(.., is_exact)| is_exact))
    }

    fn describe_numbers(&self, summary: &mut ColumnSummary) {
        summary.other_type = self.present() - self.numbers.count;
        let Some((low, high)) = self.numbers.range() else { return };
        let written = |number: f64, digits: Option<&[u8]>| {
            digits.map_or_else(|| plain_number(number), |digits| shorten(digits, SHOWN))
        };
        summary.min = Some(written(low, self.long_integers.lowest(low)));
        summary.max = Some(written(high, self.long_integers.highest(high)));
        // Those are codes, which have no middle and no spread.
        if self.long_integers.count * 2 >= self.numbers.count {
            return;
        }
        summary.median = self.median().map(plain_number);
        if !self.numbers.is_whole() && self.bins.is_some() {
            summary.estimated.push(Figure::Median);
        }
        // A few different numbers say more as a list.
        let are_many = summary.more_distinct || summary.distinct > COMMONEST as u64;
        if are_many && low < high && low.is_finite() && high.is_finite() {
            summary.histogram = self.histogram((low, high));
            summary.estimated.extend(self.bins.as_ref().map(|_| Figure::Histogram));
        }
    }

    /// Each number that is kept, with its count.
    fn kept_numbers(&self) -> impl Iterator<Item = (f64, u64)> {
        let numbers = self.values.iter().filter(|(_, _, meaning)| meaning.class == Class::Number);
        numbers.map(|(_, count, meaning)| (meaning.number, count))
    }

    fn median(&self) -> Option<f64> {
        if let Some(bins) = &self.bins {
            return self.median_of_sample(bins);
        }
        let mut numbers = Vec::from_iter(self.kept_numbers());
        numbers.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let nth = |place: u64| {
            let mut seen = 0;
            for &(number, count) in &numbers {
                seen += count;
                if seen > place {
                    return Some(number);
                }
            }
            None
        };
        Some(nth((self.numbers.count - 1) / 2)?.midpoint(nth(self.numbers.count / 2)?))
    }

    /// The bins tell which number of the sample is nearest the middle, unless an outlier has made them wide.
    fn median_of_sample(&self, bins: &Bins) -> Option<f64> {
        let (sample, range) = (self.numbers.quantiles(&[])?, self.numbers.range()?);
        if self.numbers.is_whole() || bins.width() >= sample.at(0.55) - sample.at(0.45) {
            return Some(sample.at(0.5));
        }
        let count_below = |edge: f64| {
            let kept = self.kept_numbers().filter(|&(number, _)| number < edge);
            kept.map(|(_, count)| count).sum::<u64>() + bins.count_below(edge, range)
        };
        let past =
            sample.sorted.partition_point(|&edge| 2 * count_below(edge) <= self.numbers.count);
        Some(sample.sorted[past.saturating_sub(1)])
    }

    /// The numbers that are kept are placed exactly, and the others by their bins.
    fn histogram(&self, (low, high): (f64, f64)) -> Vec<u64> {
        let mut steps = vec![0; STEPS];
        for (number, count) in self.kept_numbers() {
            // Halves, as the widest range does not fit in a float.
            let share = (number / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0);
            steps[((share * STEPS as f64) as usize).min(STEPS - 1)] += count;
        }
        let Some(bins) = &self.bins else { return steps };
        let mut placed = 0;
        for (at, step) in steps[..STEPS - 1].iter_mut().enumerate() {
            let share = (at + 1) as f64 / STEPS as f64;
            let below = bins.count_below(low * (1.0 - share) + high * share, (low, high));
            *step += below.saturating_sub(placed);
            placed = placed.max(below);
        }
        steps[STEPS - 1] += bins.total() - placed;
        steps
    }
}

/// A number without the noise of binary arithmetic, and with an exponent only if it needs one.
pub(crate) fn plain_number(number: f64) -> String {
    // A float holds these integers exactly, so they have no noise.
    if number.fract() == 0.0 && number.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64 {
        return number.to_string();
    }
    let rounded = format!("{number:.14e}").parse().ok().filter(|rounded: &f64| rounded.is_finite());
    let number = rounded.unwrap_or(number);
    if number == 0.0 || (1e-6..1e15).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}
