//! Instants, times of day and UTC offsets.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};

use crate::value::{Moment, Offset};

pub(super) const EPOCH: Date = date(1970, 1, 1);

impl Moment {
    #[inline]
    pub(crate) fn nanos_since(self, earlier: Moment) -> i128 {
        i128::from(self.seconds - earlier.seconds) * 1_000_000_000 + i128::from(self.nanos)
            - i128::from(earlier.nanos)
    }

    /// What a clock at `offset` shows.
    pub(crate) fn local(self, offset: Offset) -> Option<DateTime> {
        let since =
            SignedDuration::new(self.seconds + i64::from(offset.minutes()) * 60, self.nanos as i32);
        DateTime::from(EPOCH).checked_add(since).ok()
    }
}

impl Offset {
    /// The cell gave no offset, and is read as UTC.
    pub(crate) const NONE: Offset = Offset(i16::MIN);
    /// The cell is a local time that its zone has twice. For now, its moment is the first of the two.
    pub(crate) const UNSETTLED: Offset = Offset(i16::MIN + 1);

    pub(crate) fn east(minutes: i16) -> Offset {
        Offset(minutes)
    }

    #[inline(always)]
    pub(crate) fn minutes(self) -> i16 {
        if self.0 <= Offset::UNSETTLED.0 { 0 } else { self.0 }
    }
}

/// A time of day from 00:00 to 24:00, which is the end of the day.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    seconds: i64,
    nanos: u32,
}

impl Clock {
    pub(super) const MIDNIGHT: Clock = Clock { seconds: 0, nanos: 0 };

    /// None of the parts is negative.
    #[inline(always)]
    pub(super) fn new(hour: i64, minute: i64, second: i64, nanos: u32) -> Option<Clock> {
        let seconds = hour * 3600 + minute * 60 + second;
        let is_within_day = hour < 24 || (seconds == 86_400 && nanos == 0);
        (is_within_day && minute < 60 && second < 60).then_some(Clock { seconds, nanos })
    }

    #[inline(always)]
    pub(super) fn on(self, day: Date, offset: Offset) -> Moment {
        let local = days_since_epoch(day) * 86_400 + self.seconds;
        Moment { seconds: local - i64::from(offset.minutes()) * 60, nanos: self.nanos }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Date,
    Time,
    DateTime,
}

impl Form {
    /// As `type` spells it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Form::Date => "date",
            Form::Time => "time",
            Form::DateTime => "datetime",
        }
    }
}

/// What `day.duration_since(EPOCH)` gives, in a third of the time.
#[inline(always)]
fn days_since_epoch(day: Date) -> i64 {
    // Years start in March, so that a leap day comes last, and are moved up to be positive.
    let is_early = u32::from(day.month() <= 2);
    let (year, month) =
        ((day.year() + 10_000) as u32 - is_early, day.month() as u32 + 12 * is_early - 3);
    i64::from(
        365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day.day() as u32,
    ) - 4_371_894
}
