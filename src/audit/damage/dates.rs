//! A second date format, and what is no date among dates.

use super::day_shape::{DayShape, FieldShape};
use super::evidence::{Claim, Detector, Observed, Suspects};
use crate::audit::doubt::cells;
use crate::profile::ColumnProfile;
use crate::read::Class;
use crate::words::quoted;

const MAX_FORMATS: usize = 8;
const MIN_DATES: u64 = 5;
const DATES_A_STRAY: u64 = 20;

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

    fn judge_order(&self) -> Option<Claim> {
        let mut orders = [(&self.day_first, "day"), (&self.month_first, "month")];
        orders.sort_by_key(|(suspects, _)| suspects.count);
        let [(rare, rare_field), (usual, usual_field)] = orders;
        let usual = cells(usual.count);
        let claim =
            format!("has its {rare_field} first, but the {usual_field} is first in {usual}");
        let hint = "dates up to the 12th may be the wrong way round too, which cannot be seen";
        (rare.count > 0).then(|| rare.claim(claim, Some(hint)))
    }
}

impl Detector for DateFormats {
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

    fn judge(&self, _: &str, _: &ColumnProfile) -> Vec<Claim> {
        let dates: u64 = self.formats.iter().map(|(_, suspects)| suspects.count).sum();
        let commonest = self.formats.iter().rev().max_by_key(|(_, suspects)| suspects.count);
        let Some((format, usual)) = commonest else { return Vec::new() };
        if usual.count < MIN_DATES || dates < 4 * self.others.count {
            return Vec::new();
        }
        let example = quoted(usual.example.as_bytes());
        let evidence = format!("{} are written like {example}", cells(usual.count));
        let rare = self.formats.iter().filter(|(other, _)| other != format);
        let claim = format!("is in another date format: {evidence}");
        let mut claims: Vec<_> = rare.map(|(_, suspects)| suspects.claim(&claim, None)).collect();
        claims.extend(self.judge_order());
        if self.others.are_outnumbered(dates, DATES_A_STRAY) {
            let claim = format!("is not a date like the others: {evidence}");
            claims.push(self.others.claim(claim, None));
        }
        claims
    }
}
