//! A profile, cut down to what a result carries.

use super::{ColumnProfile, Quantiles};
use crate::read::{Class, classify};
use crate::result::ColumnSummary;
use crate::words::{SHOWN, shorten};

const BINS: usize = 10;
const COMMONEST: usize = 5;

impl ColumnProfile {
    /// `dates` are the column's earliest and latest, if they are known.
    pub(crate) fn summary(
        &self,
        name: Option<&str>,
        dates: Option<(&[u8], &[u8])>,
    ) -> ColumnSummary {
        let mut values = self.values.commonest();
        values.retain(|(text, _)| classify(text) != Class::Marker);
        let mut summary = ColumnSummary {
            name: name.map(|name| shorten(name.as_bytes(), SHOWN)),
            kind: self.kind().into(),
            missing: self.empty + self.markers,
            distinct: values.len() as u64,
            more_distinct: !self.values.is_complete(),
            ..ColumnSummary::default()
        };
        match (self.kind(), dates) {
            ("integer" | "number", _) => self.describe_numbers(&mut summary),
            ("date", Some((first, last))) => {
                (summary.min, summary.max) =
                    (Some(shorten(first, SHOWN)), Some(shorten(last, SHOWN)));
            }
            _ => {}
        }
        if summary.histogram.is_empty() {
            let commonest = values.iter().take(COMMONEST);
            summary.commonest =
                commonest.map(|&(text, count)| (shorten(text, SHOWN), count)).collect();
        }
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

    fn describe_numbers(&self, summary: &mut ColumnSummary) {
        let numbers = &self.numbers;
        let (Some((low, _)), Some((high, _))) = (numbers.lowest().next(), numbers.highest().next())
        else {
            return;
        };
        (summary.min, summary.max) = (Some(plain_number(low)), Some(plain_number(high)));
        let Some(sample) = numbers.quantiles(&[]) else { return };
        summary.median = Some(plain_number(sample.at(0.5)));
        // A few different numbers say more as a list.
        if summary.more_distinct || summary.distinct > COMMONEST as u64 {
            summary.histogram = histogram(&sample, (low, high), numbers.count);
        }
    }
}

/// The sample's share of each bin, scaled up to `count` numbers.
fn histogram(sample: &Quantiles, (low, high): (f64, f64), count: u64) -> Vec<u64> {
    let mut bins = [0u64; BINS];
    for number in &sample.sorted {
        // Halves, as the widest range does not fit in a float.
        let share = (number / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0);
        bins[((share * BINS as f64) as usize).min(BINS - 1)] += 1;
    }
    let scale = count as f64 / sample.sorted.len() as f64;
    bins.iter().map(|&bin| (bin as f64 * scale).round() as u64).collect()
}

/// A number without the noise of binary arithmetic, and with an exponent only if it needs one.
pub(crate) fn plain_number(number: f64) -> String {
    let rounded = format!("{number:.14e}").parse().ok().filter(|rounded: &f64| rounded.is_finite());
    let number = rounded.unwrap_or(number);
    if number == 0.0 || (1e-6..1e15).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}
