//! A second date format, and what is no date among dates.

use super::evidence::{Charge, Observed, Suspects, Suspicion, cells};
use crate::profile::ColumnProfile;
use crate::read::Class;
use crate::words::quoted;

const MAX_FORMATS: usize = 8;
const MIN_DATES: u64 = 5;
const DATES_A_STRAY: u64 = 20;

#[derive(Clone, Copy, PartialEq)]
enum FieldShape {
    Year,
    /// A day, a month or a short year.
    Short(u8),
    MonthName,
}

/// How a day is written. Its time is left out, as programs drop a midnight or a fraction.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DayShape {
    fields: [FieldShape; 3],
    mark: u8,
}

impl DayShape {
    /// For a cell of the class of a date, which a version or a phone number has too.
    pub(super) fn of(text: &[u8]) -> Option<DayShape> {
        use FieldShape::{MonthName, Short, Year};
        let is_mark = |byte: &u8| matches!(byte, b'-' | b'/' | b'.' | b',' | b' ' | b'T');
        let mark = *text.iter().find(|byte| is_mark(byte) && **byte != b'T')?;
        // The T of `OCT` is no mark.
        let has_month = text.iter().take(8).any(u8::is_ascii_alphabetic);
        let parts = text.split(|byte| is_mark(byte) && !(has_month && *byte == b'T'));
        let mut parts = parts.filter(|part| !part.is_empty());
        let mut may_be_leap = true;
        let mut field = || match parts.next()? {
            [b'0'..=b'2', b'0'..=b'9', tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
                may_be_leap = ((tens - b'0') * 10 + (ones - b'0')).is_multiple_of(4);
                Some(Year)
            }
            [first, _, _, ..] if first.is_ascii_alphabetic() => Some(MonthName),
            part @ ([_] | [_, _]) => part
                .iter()
                .try_fold(0, |number, digit| {
                    digit.is_ascii_digit().then(|| number * 10 + (digit - b'0'))
                })
                .map(Short),
            _ => None,
        };
        let fields = [field()?, field()?, field()?];
        let is_whole = parts.next().is_none() || text.contains(&b':');
        let is_day_and_month = |a, b| has_day(a, b, may_be_leap) || has_day(b, a, may_be_leap);
        let is_day = match fields {
            [Year, Short(a), Short(b)] | [Short(a), Short(b), Year] => is_day_and_month(a, b),
            // `1.2.3` is a version.
            [Short(a), Short(b), Short(c)] => {
                (mark == b'/' || text.len() >= 8)
                    && (is_day_and_month(a, b) || is_day_and_month(b, c))
            }
            [Short(_) | Year, MonthName, Short(_) | Year]
            | [MonthName, Short(_), Short(_) | Year] => true,
            _ => false,
        };
        (is_whole && is_day).then_some(DayShape { fields, mark })
    }

    /// The same for all days in one format.
    fn format(self) -> DayShape {
        let blank =
            |field| if let FieldShape::Short(_) = field { FieldShape::Short(0) } else { field };
        DayShape { fields: self.fields.map(blank), ..self }
    }
}

fn has_day(month: u8, day: u8, may_be_leap: bool) -> bool {
    let days = match month {
        2 => 28 + u8::from(may_be_leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}

#[derive(Default)]
pub(super) struct DateFormats {
    formats: Vec<(DayShape, Suspects)>,
    /// Dates such as `31/01/2024`, and such as `01/31/2024`.
    day_first: Suspects,
    month_first: Suspects,
    others: Suspects,
    /// The earliest and the latest of the dates that start as `2024-01-31` does.
    range: Option<(Vec<u8>, Vec<u8>)>,
}

impl DateFormats {
    pub(super) fn range(&self) -> Option<(&[u8], &[u8])> {
        self.range.as_ref().map(|(first, last)| (&first[..], &last[..]))
    }

    fn extend_range(&mut self, text: &[u8]) {
        let (first, last) = self.range.get_or_insert_with(|| (text.into(), text.into()));
        if text < &first[..] {
            text.clone_into(first);
        } else if text > &last[..] {
            text.clone_into(last);
        }
    }

    fn judge_order(&self) -> Option<Charge> {
        let mut orders = [(&self.day_first, "day"), (&self.month_first, "month")];
        orders.sort_by_key(|(suspects, _)| suspects.count);
        let [(rare, rare_field), (usual, usual_field)] = orders;
        let claim = format!(
            "has its {rare_field} first, but the {usual_field} is first in {}",
            cells(usual.count)
        );
        let hint = "dates up to the 12th may be the wrong way round too, which cannot be seen";
        (rare.count > 0).then(|| rare.charge(claim, Some(hint)))
    }
}

impl Suspicion for DateFormats {
    #[inline]
    fn see(&mut self, cell: &Observed, _: &ColumnProfile) {
        use FieldShape::{Short, Year};
        if cell.class == Class::Marker {
            return;
        }
        let Some(shape) = cell.day else { return self.others.add(cell) };
        match shape.fields {
            [Short(13..), Short(_), Year] => self.day_first.add(cell),
            [Short(_), Short(13..), Year] => self.month_first.add(cell),
            [Year, Short(_), Short(_)] if cell.text.get(7) == Some(&b'-') => {
                self.extend_range(cell.text);
            }
            _ => {}
        }
        let format = shape.format();
        let at = self.formats.iter().position(|(known, _)| *known == format);
        if at.is_none() && self.formats.len() < MAX_FORMATS {
            self.formats.push((format, Suspects::default()));
        }
        let last = self.formats.len() - 1;
        self.formats[at.unwrap_or(last)].1.add(cell);
    }

    fn judge(&self, _: &str, _: &ColumnProfile) -> Vec<Charge> {
        let dates: u64 = self.formats.iter().map(|(_, suspects)| suspects.count).sum();
        let commonest = self.formats.iter().rev().max_by_key(|(_, suspects)| suspects.count);
        let Some((format, usual)) = commonest else { return Vec::new() };
        if usual.count < MIN_DATES || dates < 4 * self.others.count {
            return Vec::new();
        }
        let example = quoted(usual.first[0].1.as_bytes());
        let evidence = format!("{} are written like {example}", cells(usual.count));
        let rare = self.formats.iter().filter(|(other, _)| other != format);
        let claim = format!("is in another date format: {evidence}");
        let mut charges: Vec<_> = rare.map(|(_, suspects)| suspects.charge(&claim, None)).collect();
        charges.extend(self.judge_order());
        if self.others.are_outnumbered(dates, DATES_A_STRAY) {
            charges.push(
                self.others.charge(format!("is not a date like the others: {evidence}"), None),
            );
        }
        charges
    }
}
