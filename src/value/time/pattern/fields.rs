//! What a pattern found in a cell, and the one date and time that agrees with all of it.

use jiff::Span;
use jiff::civil::{Date, date};

use super::zones::ZONES;
use crate::value::time::moment::{Clock, EPOCH};
use crate::value::{Form, Moment, Offset, Value};

#[derive(Clone, Copy, Debug)]
pub(super) enum Field {
    Year,
    Century,
    ShortYear,
    /// The year that an ISO week belongs to.
    WeekYear,
    ShortWeekYear,
    Quarter,
    Month,
    Day,
    DayOfYear,
    IsoWeek,
    MondayWeek,
    SundayWeek,
    /// Monday is 1.
    Weekday,
    DaysSinceSunday,
    Hour,
    Hour12,
    /// AM is 1 and PM is 2.
    HalfOfDay,
    Minute,
    Second,
    Nanos,
    /// In minutes east of UTC.
    UtcOffset,
    /// A place in the table of zones.
    Zone,
    /// Seconds from 1970, in the direction of `TimestampSign`.
    Timestamp,
    TimestampSign,
}

use Field::*;

/// The fields that follow from a date, each with what strftime writes for it on a day.
const OF_A_DATE: [(Field, OfDay); 14] = [
    (Year, |day| day.year()),
    (Century, |day| day.year() / 100),
    (ShortYear, |day| day.year() % 100),
    (WeekYear, |day| day.iso_week_date().year()),
    (ShortWeekYear, |day| day.iso_week_date().year() % 100),
    (Quarter, |day| (i16::from(day.month()) + 2) / 3),
    (Month, |day| day.month().into()),
    (Day, |day| day.day().into()),
    (DayOfYear, |day| day.day_of_year()),
    (IsoWeek, |day| day.iso_week_date().week().into()),
    (MondayWeek, |day| (day.day_of_year() + 6 - since_monday(day)) / 7),
    (SundayWeek, |day| (day.day_of_year() + 6 - since_sunday(day)) / 7),
    (Weekday, |day| since_monday(day) + 1),
    (DaysSinceSunday, since_sunday),
];

type OfDay = fn(Date) -> i16;

/// The year of a date that names none. It is a leap year, so 29 February is a date.
const DEFAULT_YEAR: i64 = 2000;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct FieldSet(u32);

impl FieldSet {
    /// The fields of a date come first in their enum.
    pub(super) const DATE: FieldSet = FieldSet((1 << OF_A_DATE.len()) - 1);
    pub(super) const YEAR: FieldSet = FieldSet::of(&[Year, Century, ShortYear]);
    pub(super) const WEEK_YEAR: FieldSet = FieldSet::of(&[WeekYear, ShortWeekYear]);
    pub(super) const PART_OF_YEAR: FieldSet = FieldSet::of(&[Quarter, Month, Day, DayOfYear]);
    pub(super) const WEEK: FieldSet = FieldSet::of(&[IsoWeek, MondayWeek, SundayWeek]);
    pub(super) const WEEKDAY: FieldSet = FieldSet::of(&[Weekday, DaysSinceSunday]);
    pub(super) const CLOCK: FieldSet = FieldSet::of(&[Hour, Hour12, HalfOfDay, Minute, Second]);

    const fn of(fields: &[Field]) -> FieldSet {
        match fields {
            [] => FieldSet(0),
            [first, rest @ ..] => FieldSet(1 << *first as u32 | FieldSet::of(rest).0),
        }
    }

    #[inline(always)]
    pub(super) fn has(self, field: Field) -> bool {
        self.0 >> field as u32 & 1 == 1
    }

    /// Whether the two sets have a field in common.
    pub(super) fn meets(self, other: FieldSet) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Field> for FieldSet {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> FieldSet {
        FieldSet(fields.into_iter().fold(0, |set, field| set | 1 << field as u32))
    }
}

#[derive(Clone, Default)]
pub(super) struct Fields {
    given: FieldSet,
    values: [i64; TimestampSign as usize + 1],
}

impl Fields {
    /// `None` if the cell has already given this field another value.
    #[inline(always)]
    pub(super) fn set(&mut self, field: Field, value: i64) -> Option<()> {
        if self.get(field).is_some_and(|earlier| earlier != value) {
            return None;
        }
        self.given.0 |= 1 << field as u32;
        self.values[field as usize] = value;
        Some(())
    }

    #[inline(always)]
    pub(super) fn get(&self, field: Field) -> Option<i64> {
        self.given.has(field).then_some(self.values[field as usize])
    }

    #[inline(always)]
    pub(super) fn value(&self, form: Option<Form>) -> Option<Value> {
        let offset = self.offset()?;
        if let Some(seconds) = self.get(Timestamp) {
            return self.timestamp(seconds, offset, form);
        }
        // A time of day has no use for the date, but the date must still be one.
        let (day, clock) = (self.date()?, self.clock()?);
        Some(if form == Some(Form::Time) {
            Value::Time(clock.on(EPOCH, offset))
        } else {
            Value::Date(clock.on(day, offset), offset)
        })
    }

    /// `None` if the name and the digits disagree, or the name alone has several meanings.
    #[inline(always)]
    fn offset(&self) -> Option<Offset> {
        let written = self.get(UtcOffset).map(|minutes| minutes as i16);
        let meanings = self.get(Zone).map(|at| ZONES[at as usize].1);
        match (written, meanings) {
            (None, None) => Some(Offset::NONE),
            (Some(minutes), None) | (None, Some(&[minutes])) => Some(Offset::east(minutes)),
            (Some(minutes), Some(meanings)) if meanings.contains(&minutes) => {
                Some(Offset::east(minutes))
            }
            _ => None,
        }
    }

    fn timestamp(&self, seconds: i64, offset: Offset, form: Option<Form>) -> Option<Value> {
        const SECOND: i128 = 1_000_000_000;
        let size = i128::from(seconds) * SECOND + i128::from(self.get(Nanos).unwrap_or(0));
        let since = size * i128::from(self.get(TimestampSign)?);
        let (seconds, nanos) = (since.div_euclid(SECOND) as i64, since.rem_euclid(SECOND) as u32);
        // Milliseconds that are taken for seconds lie beyond the year 9999.
        Moment { seconds, nanos }.local(offset)?;
        Some(if form == Some(Form::Time) {
            Value::Time(Moment { seconds: seconds.rem_euclid(86_400), nanos })
        } else {
            Value::Date(Moment { seconds, nanos }, Offset::east(offset.minutes()))
        })
    }

    #[inline(always)]
    fn clock(&self) -> Option<Clock> {
        let part = |field: Field| self.get(field).unwrap_or(0);
        Clock::new(self.hour()?, part(Minute), part(Second), part(Nanos) as u32)
    }

    #[inline(always)]
    fn hour(&self) -> Option<i64> {
        let (hour, half) = (self.get(Hour), self.get(HalfOfDay));
        let on_the_dial = self.get(Hour12);
        if let Some(dial) = on_the_dial
            && (!(1..=12).contains(&dial) || hour.is_some_and(|hour| hour % 12 != dial % 12))
        {
            return None;
        }
        let Some(half) = half else {
            return hour.or(on_the_dial.map(|dial| dial % 12)).or(Some(0));
        };
        let start = (half - 1) * 12;
        match hour.or(on_the_dial).unwrap_or(12) {
            dial @ 1..=12 => Some(start + dial % 12),
            // `%H` may say 13:00 PM, but not 13:00 AM.
            hour => (start..start + 12).contains(&hour).then_some(hour),
        }
    }

    #[inline(always)]
    fn date(&self) -> Option<Date> {
        const PLAIN: FieldSet = FieldSet::of(&[Year, Month, Day]);
        const OTHERS: u32 = FieldSet::DATE.0 & !PLAIN.0;
        let year = match (self.given.0 & OTHERS, self.get(ShortYear)) {
            (0, _) => self.get(Year),
            (others, Some(short @ 0..100))
                if others == 1 << ShortYear as u32 && !self.given.has(Year) =>
            {
                Some(full_year(short))
            }
            _ => return self.agreeing_date(),
        };
        self.calendar_day(year)
    }

    /// A period, such as a month or a week, stands for its first day that agrees with every field.
    fn agreeing_date(&self) -> Option<Date> {
        let (mut day, length) = self.period()?;
        for _ in 0..length {
            let agrees =
                |field, of: OfDay| self.get(field).is_none_or(|given| given == i64::from(of(day)));
            if OF_A_DATE.iter().all(|&(field, of)| agrees(field, of)) {
                return Some(day);
            }
            day = day.tomorrow().ok()?;
        }
        None
    }

    /// The first day that the fields could mean, and how many days from there on they could.
    fn period(&self) -> Option<(Date, u8)> {
        let year = self.get(Year).or_else(|| match (self.get(Century), self.get(ShortYear)) {
            (Some(century), short) => Some(century * 100 + short.unwrap_or(0)),
            (None, short) => short.map(full_year),
        });
        if self.given.has(Month) && self.given.has(Day) {
            Some((self.calendar_day(year)?, 1))
        } else if let Some(day) = self.get(DayOfYear) {
            Some((days_after(january(year.unwrap_or(DEFAULT_YEAR), 1)?, day - 1)?, 1))
        } else if self.given.meets(FieldSet::WEEK) {
            Some((self.start_of_week(year)?, 7))
        } else if self.given.meets(FieldSet::WEEKDAY) {
            // A weekday alone lies in a week that starts on Sunday for `%w`, and else on Monday.
            Some((date(2000, 1, if self.given.has(DaysSinceSunday) { 2 } else { 3 }), 7))
        } else {
            Some((self.calendar_day(year)?, 1))
        }
    }

    #[inline(always)]
    fn calendar_day(&self, year: Option<i64>) -> Option<Date> {
        let month = self.get(Month).or_else(|| Some(self.get(Quarter)? * 3 - 2));
        Date::new(
            year.unwrap_or(DEFAULT_YEAR).try_into().ok()?,
            month.unwrap_or(1).try_into().ok()?,
            self.get(Day).unwrap_or(1).try_into().ok()?,
        )
        .ok()
    }

    /// A week with no year lies in a year that has every week of its kind.
    fn start_of_week(&self, year: Option<i64>) -> Option<Date> {
        // Week 1 is the week of 4 January in ISO 8601, and otherwise that of 7 January.
        let (week, in_week_one, weekday) = if let Some(week) = self.get(IsoWeek) {
            let year = self.get(WeekYear).or(self.get(ShortWeekYear).map(full_year));
            let day = january(year.unwrap_or(2004), 4)?;
            (week, day, since_monday(day))
        } else if let Some(week) = self.get(MondayWeek) {
            let day = january(year.unwrap_or(2012), 7)?;
            (week, day, since_monday(day))
        } else {
            let day = january(year.unwrap_or(2000), 7)?;
            (self.get(SundayWeek)?, day, since_sunday(day))
        };
        days_after(in_week_one, (week - 1) * 7 - i64::from(weekday))
    }
}

fn since_monday(day: Date) -> i16 {
    day.weekday().to_monday_zero_offset().into()
}

fn since_sunday(day: Date) -> i16 {
    day.weekday().to_sunday_zero_offset().into()
}

/// As in POSIX, two digits name a year from 1969 to 2068.
fn full_year(short: i64) -> i64 {
    if short < 69 { 2000 + short } else { 1900 + short }
}

fn january(year: i64, day: i8) -> Option<Date> {
    Date::new(year.try_into().ok()?, 1, day).ok()
}

fn days_after(day: Date, count: i64) -> Option<Date> {
    day.checked_add(Span::new().try_days(count).ok()?).ok()
}
