//! Durations such as `60s` and `1mo`, as rules compare them with the time between two cells.

use jiff::civil::DateTime;
use jiff::{Span, SpanRelativeTo};

use crate::value::Value;

#[derive(Clone, Debug)]
pub(crate) struct Period {
    span: Span,
    /// The length, unless months make it vary.
    pub nanos: Option<i128>,
}

impl Period {
    pub(crate) fn parse(text: &str) -> Option<Period> {
        let span: Span = text.parse().ok()?;
        let nanos = span
            .to_duration(SpanRelativeTo::days_are_24_hours())
            .ok()
            .map(|length| length.as_nanos());
        Some(Period { span, nanos })
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.span.is_negative()
    }

    /// Whether `to` is exactly this long after `from`.
    pub(crate) fn separates(&self, from: Value, to: Value) -> bool {
        if self.nanos.is_some() && to.nanos_since(from) == self.nanos {
            return true;
        }
        // Days and months follow the wall clock: a day has 23 hours when summer time starts.
        let Some((from, to)) = local(from).zip(local(to)) else { return false };
        let ahead = from.checked_add(self.span).ok();
        if self.nanos.is_some() {
            return (self.span.get_days() != 0 || self.span.get_weeks() != 0) && ahead == Some(to);
        }
        // A short month clamps the day, so 29 February leads to the 29th, 30th or 31st of March.
        let month_ends =
            from == from.last_of_month() && ahead.map(DateTime::last_of_month) == Some(to);
        ahead == Some(to) || to.checked_sub(self.span).ok() == Some(from) || month_ends
    }

    /// Whether `from` and `to` are at most this far apart.
    pub(crate) fn covers(&self, from: Value, to: Value) -> bool {
        let (early, late) = if from.nanos_since(to) > Some(0) { (to, from) } else { (from, to) };
        let within = match self.nanos {
            Some(limit) => late.nanos_since(early).map(|nanos| nanos <= limit),
            None => local(early)
                .zip(local(late))
                .map(|(a, b)| a.checked_add(self.span).map_or(true, |end| b <= end)),
        };
        within == Some(true) || self.separates(early, late)
    }

    /// How many periods lead from `from` to `to`, if a whole number does.
    pub(crate) fn count(&self, from: Value, to: Value) -> Option<i128> {
        if let Some(length) = self.nanos {
            return to
                .nanos_since(from)
                .filter(|nanos| nanos.checked_rem(length) == Some(0))
                .map(|nanos| nanos / length);
        }
        let month =
            |value: Value| local(value).map(|at| i64::from(at.year()) * 12 + i64::from(at.month()));
        let count = (month(to)? - month(from)?)
            / (i64::from(self.span.get_years()) * 12 + i64::from(self.span.get_months()));
        Period { span: self.span.checked_mul(count).ok()?, nanos: None }
            .separates(from, to)
            .then_some(count.into())
    }
}

impl Value {
    /// The time from `earlier` to this value, if both are dates or both are times of day.
    #[inline]
    pub(crate) fn nanos_since(self, earlier: Value) -> Option<i128> {
        match (earlier, self) {
            (Value::Date(from, _), Value::Date(to, _)) | (Value::Time(from), Value::Time(to)) => {
                Some(to.nanos_since(from))
            }
            _ => None,
        }
    }
}

fn local(value: Value) -> Option<DateTime> {
    if let Value::Date(moment, offset) = value { moment.local(offset) } else { None }
}

/// A length of time such as `1d 2h`, which [`Period::parse`] reads back. The sign is left out.
pub(crate) fn describe_nanos(nanos: i128) -> String {
    const SECOND: u128 = 1_000_000_000;
    let units = [
        ("d", 86_400 * SECOND),
        ("h", 3600 * SECOND),
        ("m", 60 * SECOND),
        ("s", SECOND),
        ("ms", 1_000_000),
        ("us", 1000),
        ("ns", 1),
    ];
    let mut rest = nanos.unsigned_abs();
    let mut parts = Vec::new();
    for (name, length) in units {
        if rest >= length {
            parts.push(format!("{}{name}", rest / length));
            rest %= length;
        }
    }
    if parts.is_empty() { "0s".into() } else { parts.join(" ") }
}
