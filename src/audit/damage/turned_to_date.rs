//! A code that a spreadsheet took for a date, as it turns the gene `SEPT2` into `2-Sep`.

use super::evidence::{Claim, Detector, Observed, Suspects};
use crate::audit::doubt::cells;
use crate::profile::{ColumnProfile, Letters};
use crate::read::Class;

const MONTHS: [&[u8]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];
const MAX_CODE_BYTES: usize = 16;
const CODES_A_DATE: u64 = 10;

#[derive(Default)]
pub(super) struct TurnedToDate {
    /// As a spreadsheet shows a date that was typed with no year, or with no day.
    short_dates: Suspects,
    /// As it stores one.
    whole_dates: Suspects,
    codes: u64,
}

fn is_short_date(text: &[u8]) -> bool {
    let is_number = |digits: &[u8]| digits.iter().all(u8::is_ascii_digit);
    match text {
        [day @ .., b'-', _, _, _] if (1..=2).contains(&day.len()) && is_number(day) => {
            MONTHS.contains(&&text[day.len() + 1..])
        }
        [_, _, _, b'-', _, _] => MONTHS.contains(&&text[..3]) && is_number(&text[4..]),
        _ => false,
    }
}

fn is_code(cell: &Observed) -> bool {
    cell.text.len() <= MAX_CODE_BYTES
        && !cell.letters.has(Letters::SPACE)
        && (cell.letters.has(Letters::DIGIT) || !cell.letters.has(Letters::SMALL))
        && cell.letters.has(Letters::ALPHABETIC)
}

impl Detector for TurnedToDate {
    #[inline]
    fn see(&mut self, cell: &Observed, _: &ColumnProfile) {
        match cell.class {
            Class::Name if is_short_date(cell.text) => self.short_dates.add(cell),
            Class::Name => self.codes += cell.count * u64::from(is_code(cell)),
            Class::Date if cell.day.is_some() => self.whole_dates.add(cell),
            _ => {}
        }
    }

    fn judge(&self, _: &str, profile: &ColumnProfile) -> Vec<Claim> {
        let others = profile.words() + profile.numbers.count - self.short_dates.count;
        let mut suspects = Suspects::default();
        if self.short_dates.count + profile.dates <= others {
            suspects.merge(&self.short_dates);
        }
        if self.codes * 2 > others && self.whole_dates.are_outnumbered(self.codes, CODES_A_DATE) {
            suspects.merge(&self.whole_dates);
        }
        if suspects.count == 0 {
            return Vec::new();
        }
        let claim = format!(
            "looks like a value that a spreadsheet turned into a date: there is no date in {}",
            cells(others)
        );
        let hint = "a spreadsheet does this to SEPT2 and to 1-5; import the column as text";
        vec![suspects.claim(claim, Some(hint))]
    }
}
