//! Where a path lies in a series, by the dates and numbers in it.

use std::ops::RangeInclusive;

const YEARS: RangeInclusive<u128> = 1900..=2099;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A way to read the dates whose order is not plain to see, such as `01-02-2025` and `24-12-23`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    YearFirst,
    DayFirst,
    MonthFirst,
    /// Only `2025-01-02` and the like are dates. Other numbers count from left to right.
    Numbers,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    /// The date, from the year down, or else all the numbers.
    pub main: Vec<u128>,
    /// The numbers in front of the date, which may tell a store or a sensor.
    pub before: Vec<u128>,
    /// The numbers after it, such as the time.
    pub after: Vec<u128>,
    /// That of a whole date.
    pub year: Option<u128>,
}

#[derive(Clone, Copy)]
struct Number {
    value: u128,
    /// 0 for the name of a month.
    digits: usize,
    /// How many folders and containers come before it.
    step: usize,
}

impl Number {
    fn is_year(self) -> bool {
        self.digits == 4 && YEARS.contains(&self.value)
    }

    fn is_month_name(self) -> bool {
        self.digits == 0
    }

    /// The digits from `start` on.
    fn cut(self, start: usize, digits: usize) -> Number {
        let value = self.value / 10u128.pow((self.digits - start - digits) as u32);
        Number { value: value % 10u128.pow(digits as u32), digits, ..self }
    }
}

/// The words and numbers of a path.
pub(super) struct Name {
    /// In lower case, without the months.
    pub words: String,
    numbers: Vec<Number>,
}

/// Numbers that some reading takes as a date.
struct Date {
    start: usize,
    len: usize,
    parts: [Number; 3],
    /// The digits that follow it without a break.
    time: Option<u128>,
}

impl Name {
    pub(super) fn new(path: &str) -> Name {
        let mut name = Name { words: String::new(), numbers: Vec::new() };
        for (step, text) in path.split(['/', '#']).enumerate() {
            let chars = Vec::from_iter(text.chars());
            let is_one = |a: &char, b: &char| {
                (a.is_ascii_digit() && b.is_ascii_digit())
                    || (a.is_alphabetic()
                        && b.is_alphabetic()
                        && (a.is_uppercase() || !b.is_uppercase()))
            };
            for run in chars.chunk_by(is_one) {
                let text = String::from_iter(run).to_lowercase();
                let is_month = |month: &&str| {
                    *month == text
                        || month[..3] == text
                        || (text == "sept" && month.starts_with(&text))
                };
                if run[0].is_ascii_digit() {
                    let value = text.parse().unwrap_or(u128::MAX);
                    name.numbers.push(Number { value, digits: run.len(), step });
                } else if let Some(at) = MONTHS.iter().position(is_month) {
                    name.numbers.push(Number { value: at as u128 + 1, digits: 0, step });
                } else if run[0].is_alphabetic() && !["st", "nd", "rd", "th"].contains(&&*text) {
                    name.words += &text;
                }
            }
        }
        name
    }

    pub(super) fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// Whether its date is written as `311224` is.
    pub(super) fn has_six_digits(&self) -> bool {
        self.date().is_some_and(|date| self.numbers[date.start].digits == 6)
    }

    /// Whether it has a date, or a number that may be a year.
    pub(super) fn has_year(&self) -> bool {
        self.numbers.iter().any(|number| number.is_year()) || self.date().is_some()
    }

    /// Whether it has what can only be meant as a date, and a number may be its day or its month.
    pub(super) fn needs_reading(&self) -> bool {
        self.date().is_some_and(|date| {
            date.len == 3
                && date.parts[2].is_year()
                && !date.parts.iter().any(|part| part.is_month_name())
        })
    }

    /// `None` if this reading makes no date of it. `has_years` is whether all names have a year.
    pub(super) fn position(&self, reading: Reading, has_years: bool) -> Option<Position> {
        let values = |numbers: &[Number]| Vec::from_iter(numbers.iter().map(|number| number.value));
        let plain = Position { main: values(&self.numbers), ..Position::default() };
        let Some(Date { start, len, parts, time }) = self.date() else {
            let has_digit_run = self.numbers.iter().any(|number| matches!(number.digits, 6 | 8));
            return match reading {
                Reading::Numbers => Some(self.partial(reading, has_years).unwrap_or(plain)),
                // Then its like in other names are counters too.
                _ if has_digit_run && !has_years => None,
                _ => self.partial(reading, has_years),
            };
        };
        let Some(date) = read_date(parts, reading) else {
            return (reading == Reading::Numbers).then_some(plain);
        };
        if reading == Reading::Numbers && len == 1 && !has_years {
            return Some(plain);
        }
        // In `2024/12/31-12-2024.csv`, the folders only repeat the date.
        let mut before = self.numbers[..start].to_vec();
        before.retain(|number| number.step == parts[0].step || !date.contains(&number.value));
        Some(Position {
            main: date.into(),
            before: values(&before),
            after: time.into_iter().chain(values(&self.numbers[start + len..])).collect(),
            year: Some(date[0]),
        })
    }

    /// The first whole date in the last step of the path that has one.
    fn date(&self) -> Option<Date> {
        let mut dates = Vec::new();
        for (start, &number) in self.numbers.iter().enumerate() {
            if let Some(&parts) = self.numbers[start..].first_chunk::<3>()
                && parts[2].step == number.step
            {
                dates.push(Date { start, len: 3, parts, time: None });
            }
            let widths: &[[usize; 3]] = match number.digits {
                6 => &[[2, 2, 2]],
                8 | 12 | 14 => &[[4, 2, 2], [2, 2, 4]],
                10 => &[[4, 2, 2]],
                _ => &[],
            };
            for &[a, b, c] in widths {
                let parts = [number.cut(0, a), number.cut(a, b), number.cut(a + b, c)];
                let time = number.cut(a + b + c, number.digits - a - b - c).value;
                dates.push(Date { start, len: 1, parts, time: Some(time) });
            }
        }
        dates.retain(|date| {
            let readings = [Reading::YearFirst, Reading::DayFirst, Reading::MonthFirst];
            readings.into_iter().any(|reading| read_date(date.parts, reading).is_some())
        });
        let is_long = |date: &Date| date.parts.iter().any(|part| part.is_year());
        dates
            .into_iter()
            .rev()
            .max_by_key(|date| (is_long(date), date.parts[0].step, date.parts[0].is_year()))
    }

    /// For a name with no whole date: the year, the month, and then the other numbers.
    fn partial(&self, reading: Reading, has_years: bool) -> Option<Position> {
        let mut rest = self.numbers.clone();
        let year = rest.iter().rposition(|number| has_years && number.is_year());
        let year = year.map(|at| rest.remove(at));
        rest.retain(|number| {
            year.is_none_or(|year| !number.is_year() || number.value != year.value)
        });
        let month =
            rest.iter().rposition(|number| number.is_month_name()).map(|at| rest.remove(at));
        let mut numbers = Vec::from_iter(month.iter().chain(&rest).map(|number| number.value));
        match (month, &rest[..], reading) {
            (_, _, Reading::Numbers) => {}
            // As in `jan-24`, which may also be a day.
            (Some(_), [number], Reading::YearFirst) if year.is_none() && number.digits == 2 => {
                numbers = vec![full_year(number.value), numbers[0]];
            }
            (Some(_), [day], _) if year.is_none() && day.digits == 2 && day.value > 31 => {
                return None;
            }
            (Some(_), [_], Reading::YearFirst) if year.is_none() => return None,
            // As in `2024/31-12`.
            (None, [a, b], _)
                if (a.digits, b.digits) == (2, 2)
                    && a.step == b.step
                    && year.is_none_or(|year| year.step < a.step) =>
            {
                if reading == Reading::DayFirst {
                    numbers.reverse();
                }
                if !is_day(numbers[0], numbers[1]) {
                    return None;
                }
            }
            _ => {}
        }
        let main = year.map(|year| year.value).into_iter().chain(numbers).collect();
        Some(Position { main, ..Position::default() })
    }
}

/// The year, the month and the day.
fn read_date([a, b, c]: [Number; 3], reading: Reading) -> Option<[u128; 3]> {
    let [year, month, day] = match reading {
        _ if a.is_year() && c.is_month_name() => [a, c, b],
        _ if a.is_year() => [a, b, c],
        _ if a.is_month_name() => [c, a, b],
        _ if b.is_month_name() && (c.is_year() || reading != Reading::YearFirst) => [c, b, a],
        Reading::YearFirst => [a, b, c],
        Reading::DayFirst => [c, b, a],
        Reading::MonthFirst => [c, a, b],
        Reading::Numbers => return None,
    };
    // `1.2.10` is a version.
    let is_padded = month.is_month_name() || (month.digits, day.digits) == (2, 2);
    let is_date = (year.is_year() || (year.digits == 2 && is_padded))
        && month.digits <= 2
        && matches!(day.digits, 1 | 2)
        && is_day(month.value, day.value);
    is_date.then(|| [full_year(year.value), month.value, day.value])
}

fn is_day(month: u128, day: u128) -> bool {
    (1..=12).contains(&month) && (1..=31).contains(&day)
}

/// Two digits are read as POSIX reads them.
fn full_year(year: u128) -> u128 {
    match year {
        0..69 => year + 2000,
        69..100 => year + 1900,
        _ => year,
    }
}
