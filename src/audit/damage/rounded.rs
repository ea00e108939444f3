//! A long code that a spreadsheet took for a number and rounded, as in `4.00638E+12`.

use super::evidence::{Claim, Detector, Observed, Suspects};
use crate::audit::doubt::{cells, has_word};
use crate::profile::{ColumnProfile, Letters};
use crate::read::Class;
use crate::rules::rounded_id::is_rounded_id;

/// A spreadsheet leaves shorter numbers as they are.
const MIN_DIGITS: usize = 12;
const CODE_NAMES: &[&str] = &[
    "id", "code", "barcode", "ean", "upc", "gtin", "isbn", "sku", "imei", "phone", "account",
    "serial", "tracking",
];

#[derive(Default)]
pub(super) struct RoundedCodes {
    rounded: Suspects,
    /// Long strings of digits, and codes with letters in them.
    codes: u64,
}

impl Detector for RoundedCodes {
    #[inline]
    fn see(&mut self, cell: &Observed, _: &ColumnProfile) {
        if is_rounded_id(cell.text) {
            self.rounded.add(cell);
        } else if cell.class == Class::Name {
            self.codes +=
                cell.count * u64::from(cell.letters.has_only(Letters::DIGIT | Letters::ALPHABETIC));
        } else {
            self.codes += cell.count * u64::from(cell.text.len() >= MIN_DIGITS && cell.is_digits());
        }
    }

    fn judge(&self, name: &str, profile: &ColumnProfile) -> Vec<Claim> {
        if self.rounded.count == 0 {
            return Vec::new();
        }
        // Among amounts, such as a country's income, the last digits matter little.
        let others = profile.present() - self.rounded.count;
        let evidence = if self.codes * 2 > others {
            format!("the code is written in full in {}", cells(self.codes))
        } else if has_word(name, CODE_NAMES) {
            "the column is named as codes are".into()
        } else {
            return Vec::new();
        };
        let claim = format!("looks like a code that a spreadsheet rounded: {evidence}");
        let hint = "its last digits are lost; export the column again, as text";
        vec![self.rounded.claim(claim, Some(hint))]
    }
}
