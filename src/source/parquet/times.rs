//! Writes dates, times and intervals as in ISO 8601.

use std::fmt::Write;

use jiff::Timestamp;
use jiff::tz::Offset;

const DAY_SECONDS: i64 = 86_400;
const SECOND_NANOS: i64 = 1_000_000_000;
/// The calendar repeats after 400 years, which have this many days.
const CYCLE_DAYS: i64 = 146_097;
const JULIAN_DAY_OF_1970: i64 = 2_440_588;

/// Counts from 1970. A year that does not fit in four digits gets a sign.
pub(super) fn write_date(days: i64, out: &mut String) {
    let in_first_cycle = Timestamp::from_second(days.rem_euclid(CYCLE_DAYS) * DAY_SECONDS);
    let date = Offset::UTC.to_datetime(in_first_cycle.expect("it is before the year 2370"));
    match i64::from(date.year()) + 400 * days.div_euclid(CYCLE_DAYS) {
        year @ 0..=9999 => write_digits::<4>(year as u64, out),
        year => _ = write!(out, "{year:+07}"),
    }
    for part in [date.month(), date.day()] {
        out.push('-');
        write_digits::<2>(part as u64, out);
    }
}

/// A time outside the day is written as it is, for the rules to find.
pub(super) fn write_time(ticks: i64, per_second: i64, out: &mut String) {
    if ticks < 0 {
        out.push('-');
    }
    let (ticks, per_second) = (ticks.unsigned_abs(), per_second as u64);
    let seconds = ticks / per_second;
    match seconds / 3600 {
        hours @ 0..100 => write_digits::<2>(hours, out),
        hours => _ = write!(out, "{hours}"),
    }
    for part in [seconds / 60 % 60, seconds % 60] {
        out.push(':');
        write_digits::<2>(part, out);
    }
    write_fraction(ticks % per_second * (SECOND_NANOS as u64 / per_second), out);
}

pub(super) fn write_timestamp(ticks: i64, per_second: i64, out: &mut String) {
    write_days_and_ticks(0, ticks, per_second, out);
}

/// Nanoseconds in two words, and then the Julian day.
pub(super) fn write_int96(words: [u32; 3], out: &mut String) {
    let nanos = i64::from(words[1]) << 32 | i64::from(words[0]);
    write_days_and_ticks(i64::from(words[2] as i32) - JULIAN_DAY_OF_1970, nanos, SECOND_NANOS, out);
}

fn write_days_and_ticks(days: i64, ticks: i64, per_second: i64, out: &mut String) {
    let per_day = per_second * DAY_SECONDS;
    write_date(days + ticks.div_euclid(per_day), out);
    out.push('T');
    write_time(ticks.rem_euclid(per_day), per_second, out);
}

/// Months, days and milliseconds, in four bytes each.
pub(super) fn write_interval(bytes: &[u8], out: &mut String) {
    let [months, days, millis] = [0, 1, 2].map(|at| u32::from_le_bytes(bytes.as_chunks().0[at]));
    let _ = write!(out, "P{months}M{days}DT{}", millis / 1000);
    write_fraction(u64::from(millis % 1000) * 1_000_000, out);
    out.push('S');
}

/// It takes as few groups of three digits as it needs, so a moment has one text in every unit.
fn write_fraction(nanos: u64, out: &mut String) {
    if nanos > 0 {
        out.push('.');
        write_digits::<9>(nanos, out);
        while out.ends_with("000") {
            out.truncate(out.len() - 3);
        }
    }
}

fn write_digits<const LEN: usize>(mut number: u64, out: &mut String) {
    let mut digits = ['0'; LEN];
    for digit in digits.iter_mut().rev() {
        *digit = char::from(b'0' + (number % 10) as u8);
        number /= 10;
    }
    out.extend(digits);
}
