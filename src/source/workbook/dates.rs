//! Writes dates, times and durations. Excel stores each as a count of days, and only the cell's
//! number format says which it is.

use std::fmt::Write;

use jiff::civil::{Date, DateTime, date};
use jiff::{SignedDuration, Unit};

use super::numbers::write_number;
use crate::source::CellKind;

const DAY_MILLIS: i64 = 86_400_000;
/// More days than lie between any two dates with a year of four digits.
const MAX_DAYS: f64 = 4e6;
/// More zeros than any format has. It bounds the time that an absurd one takes.
const MAX_ZEROS: usize = 32;

/// What a number format shows a number as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ShownAs {
    Number,
    Date,
    DateTime,
    Time,
    Duration,
}

impl ShownAs {
    /// For the formats that a workbook uses without defining them (ECMA-376, 18.8.30).
    pub(super) fn of_built_in(id: u64) -> ShownAs {
        match id {
            14..=17 | 27..=31 | 36 | 50..=58 | 71..=74 | 81 => ShownAs::Date,
            18..=21 | 32..=35 | 45 | 47 | 75 | 76 | 78 | 80 => ShownAs::Time,
            22 | 77 => ShownAs::DateTime,
            46 | 79 => ShownAs::Duration,
            _ => ShownAs::Number,
        }
    }

    /// For a format code such as `yyyy-mm-dd hh:mm`.
    pub(super) fn of_code(code: &str) -> ShownAs {
        let Some(symbols) = format_symbols(code) else { return ShownAs::Duration };
        let symbols = symbols.replace("general", "#").replace("e+", "").replace("e-", "");
        let has_time = symbols.contains(['h', 's']);
        // Beside hours or seconds, `m` is the minute. `e` is the year of an era.
        let has_date = symbols.contains(['y', 'd'])
            || symbols.contains("mmm")
            || (!has_time && symbols.contains(['m', 'e']));
        match (has_date, has_time) {
            _ if has_digits(&symbols) => ShownAs::Number,
            (true, true) => ShownAs::DateTime,
            (true, false) => ShownAs::Date,
            (false, true) => ShownAs::Time,
            (false, false) => ShownAs::Number,
        }
    }
}

/// To how many digits a format code pads a whole number, as `00000` and `000-0000` do.
pub(super) fn padded_digits(code: &str) -> usize {
    let symbols = format_symbols(code).unwrap_or_default();
    symbols.split(['.', 'e', '/']).next().unwrap_or_default().matches('0').count()
}

/// Whether the symbols show a number, so that their letters are a unit, as in `0.0 m` or `EUR 0.00`.
fn has_digits(symbols: &str) -> bool {
    // In a time, zeros are the fraction of a second. After a date, they are a fixed time of day.
    let is_digit = |(at, _)| {
        let before = symbols[..at].trim_end_matches('0');
        let before = before.strip_suffix(['.', ',']).unwrap_or(before);
        !(before.ends_with("ss")
            || before.ends_with(":s")
            || before == "s"
            || before.contains("yy"))
    };
    symbols.contains(['#', '?']) || symbols.match_indices('0').take(MAX_ZEROS).any(is_digit)
}

/// The code's first section in lower case, without literal text, colours and locales. `None` if
/// it counts elapsed time, as `[h]` does.
fn format_symbols(code: &str) -> Option<String> {
    let mut symbols = String::new();
    let mut rest = code.chars().map(|symbol| symbol.to_ascii_lowercase());
    while let Some(symbol) = rest.next() {
        match symbol {
            ';' => break,
            '\\' | '_' | '*' => _ = rest.next(),
            '"' => _ = rest.find(|&symbol| symbol == '"'),
            '[' => {
                let inside: String = rest.by_ref().take_while(|&symbol| symbol != ']').collect();
                if ["h", "hh", "hhh", "m", "mm", "s", "ss"].contains(&inside.as_str()) {
                    return None;
                }
            }
            _ => symbols.push(symbol),
        }
    }
    Some(symbols)
}

/// Writes a count of days as its format shows it, but keeps a day or a time that the format hides.
/// What is no date at all is written as a number.
pub(super) fn write_serial(days: f64, shown: ShownAs, is_1904: bool, out: &mut String) -> CellKind {
    if shown == ShownAs::Number || days.is_nan() || days.abs() > MAX_DAYS {
        write_number(days, out);
        return CellKind::Number;
    }
    let millis = (days * DAY_MILLIS as f64).round() as i64;
    if shown == ShownAs::Duration || (shown == ShownAs::Time && millis < 0) {
        write_clock(millis, 1, out);
        return CellKind::Date;
    }
    let (day, time) = (millis.div_euclid(DAY_MILLIS), millis.rem_euclid(DAY_MILLIS));
    // Day 0 is 1 January 1904 under that epoch, and no day under the other.
    if day == 0 && (shown == ShownAs::Time || !is_1904) {
        write_clock(time, 2, out);
        return CellKind::Date;
    }
    if day == 60 && !is_1904 {
        // Excel counts this day, which never was. A rule for dates should see it as it is shown.
        out.push_str("1900-02-29");
    } else if let Some(date) = calendar_date(day, is_1904) {
        let _ = write!(out, "{date}");
    } else {
        write_number(days, out);
        return CellKind::Number;
    }
    if time != 0 || shown != ShownAs::Date {
        out.push('T');
        write_clock(time, 2, out);
    }
    CellKind::Date
}

fn calendar_date(day: i64, is_1904: bool) -> Option<Date> {
    let epoch = match day {
        _ if is_1904 => date(1904, 1, 1),
        1..60 => date(1899, 12, 31),
        _ => date(1899, 12, 30),
    };
    let date = epoch.checked_add(SignedDuration::from_hours(day * 24)).ok()?;
    (date.year() > 0).then_some(date)
}

/// Writes `h:mm:ss`, with at least `hour_digits` for the hours, and milliseconds if there are any.
pub(super) fn write_clock(millis: i64, hour_digits: usize, out: &mut String) {
    let sign = if millis < 0 { "-" } else { "" };
    let (seconds, millis) = (millis.unsigned_abs() / 1000, millis.unsigned_abs() % 1000);
    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    let _ = write!(out, "{sign}{hours:0hour_digits$}:{minutes:02}:{seconds:02}");
    if millis != 0 {
        let _ = write!(out, ".{millis:03}");
    }
}

/// Writes a date that is stored as ISO 8601 text, rounded like any other. Text with a time zone,
/// and text that is no date, stays as it is.
pub(super) fn write_iso(text: &str, shown: ShownAs, out: &mut String) {
    let has_zone = text.get(10..).is_some_and(|time| time.contains(['Z', '+', '-', '[']));
    match text.parse::<DateTime>().and_then(|moment| moment.round(Unit::Millisecond)) {
        Ok(moment) if !has_zone => {
            let _ = write!(out, "{}", moment.date());
            let time = moment.time().duration_since(jiff::civil::Time::midnight());
            if !time.is_zero() || shown == ShownAs::DateTime {
                out.push('T');
                write_clock(time.as_millis() as i64, 2, out);
            }
        }
        _ => out.push_str(text),
    }
}
