//! Times that move with the clock, such as `today` and `now - 2d`.

use jiff::civil::{DateTime, Time};
use jiff::{Span, Timestamp};

use super::moment::EPOCH;
use super::{DateFormat, Zone};
use crate::value::{Moment, Offset, Value};

pub(crate) struct RelativeTime {
    is_from_today: bool,
    shift: Span,
}

/// What a [`RelativeTime`] comes to in one run and one zone.
pub(crate) struct ResolvedTime {
    /// Its first and last instants, which differ if it is a whole day.
    pub first: Value,
    pub last: Value,
    pub shown: String,
}

impl RelativeTime {
    pub(crate) fn parse(text: &str) -> Option<RelativeTime> {
        let (word, rest) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let is_from_today = match word.trim().to_lowercase().as_str() {
            "today" => true,
            "now" => false,
            _ => return None,
        };
        let shift = match rest.split_at_checked(1) {
            None => Span::new(),
            Some((sign, length)) => {
                let length: Span = length.trim().parse().ok()?;
                if length.is_negative() {
                    return None;
                }
                if sign == "-" { length.negate() } else { length }
            }
        };
        Some(RelativeTime { is_from_today, shift })
    }

    /// Days and months follow the calendar of `zone`.
    pub(crate) fn resolve(&self, now: Timestamp, zone: &Zone) -> ResolvedTime {
        let now = now.to_zoned_datetime(zone.0.clone());
        if self.is_from_today && self.shifts_by_whole_days() {
            let day = now.date().saturating_add(self.shift);
            let start = |time: DateTime| zone.localize(as_written(time));
            let last = match day.tomorrow().map(|next| start(next.into())) {
                Ok(Value::Date(Moment { seconds, .. }, offset)) => {
                    Value::Date(Moment { seconds: seconds - 1, nanos: 999_999_999 }, offset)
                }
                _ => start(day.to_datetime(Time::MAX)),
            };
            return ResolvedTime { first: start(day.into()), last, shown: day.to_string() };
        }
        let base = if self.is_from_today { now.start_of_day().unwrap_or(now) } else { now };
        let time = base.saturating_add(self.shift);
        let utc = as_written(jiff::tz::Offset::UTC.to_datetime(time.timestamp()));
        let shown = time.timestamp().display_with_offset(time.offset()).to_string();
        ResolvedTime { first: utc, last: utc, shown }
    }

    fn shifts_by_whole_days(&self) -> bool {
        self.shift.years(0).months(0).weeks(0).days(0).is_zero()
    }
}

/// The value of a cell that says `time`, and gives no offset.
fn as_written(time: DateTime) -> Value {
    let seconds = time.date().duration_since(EPOCH).as_secs()
        + time.time().duration_since(Time::midnight()).as_secs();
    Value::Date(Moment { seconds, nanos: time.subsec_nanosecond() as u32 }, Offset::NONE)
}

/// A date, or a date and time, in ISO 8601. No offset means UTC.
pub(crate) fn parse_instant(text: &str) -> Option<Timestamp> {
    let Value::Date(moment, _) = DateFormat::Iso.parse(text.as_bytes(), None)? else { return None };
    Timestamp::new(moment.seconds, moment.nanos as i32).ok()
}
