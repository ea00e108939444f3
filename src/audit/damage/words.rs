//! A word among numbers.

use super::errors::is_sheet_error;
use super::evidence::{Claim, Detector, Observed, Suspects};
use crate::audit::doubt::{cells, has_word};
use crate::profile::{ColumnProfile, Letters};
use crate::read::{Class, classify};

/// With fewer numbers for each word, the column may be meant to hold both.
const NUMBERS_A_STRAY: u64 = 10;
/// The same for more words than are listed, which are less likely to be slips.
const NUMBERS_A_COMMON_STRAY: u64 = 20;
/// Chromosomes are numbered, but for X and Y.
const MIXED_NAMES: &[&str] = &["chr", "chrom", "chromosome"];

#[derive(Default)]
pub(super) struct WordsAmongNumbers {
    words: Suspects,
    /// The words that are codes such as `12A`.
    codes: u64,
    /// Marks such as `?`, `n/a` and `<5`, which people type. Many of them are a convention.
    marks: Suspects,
    /// Such as `$5`, `5%`, and numbers in a notation other than the file's.
    amounts: Suspects,
}

/// What programs write for no value, and the signs of statistical offices, such as `(D)` and `..`.
fn is_standard_marker(cell: &Observed) -> bool {
    const ANY_CASE: [&str; 11] =
        ["na", "nan", "nat", "<na>", "null", "\\n", "inf", "infinity", "..", "...", "…"];
    match cell.text {
        b"None" => true,
        // The open end of a scale, such as `10+`.
        [digits @ .., b'0'..=b'9', b'+'] => digits.iter().all(u8::is_ascii_digit),
        [b'(', sign @ .., b')'] | [b'[', sign @ .., b']'] => {
            sign.len() <= 2 && sign.iter().all(u8::is_ascii_alphabetic)
        }
        text if text.len() > "-infinity".len() || cell.letters.has(Letters::DIGIT) => false,
        [b'-' | b'+', word @ ..] | word => {
            ANY_CASE.iter().any(|marker| marker.as_bytes().eq_ignore_ascii_case(word))
        }
    }
}

fn is_mark(cell: &Observed) -> bool {
    cell.class == Class::Marker
        || matches!(cell.text, [b'<' | b'>', ..])
        || cell.text.iter().all(u8::is_ascii_punctuation)
}

fn is_amount(text: &[u8]) -> bool {
    // Most words are told by their first letter, which saves parsing them.
    !text[0].is_ascii_alphabetic() && classify(text) == Class::Number
}

fn is_code(letters: Letters) -> bool {
    letters.has_only(Letters::DIGIT | Letters::ALPHABETIC | Letters::JOINER)
        && letters.has(Letters::DIGIT)
}

impl Detector for WordsAmongNumbers {
    #[inline]
    fn see(&mut self, cell: &Observed, _: &ColumnProfile) {
        if cell.class == Class::Number || is_standard_marker(cell) || is_sheet_error(cell) {
            return;
        }
        if is_mark(cell) {
            self.marks.add(cell);
        } else if cell.class == Class::Name && is_amount(cell.text) {
            self.amounts.add(cell);
        } else {
            self.words.add(cell);
            self.codes += cell.count * u64::from(is_code(cell.letters));
        }
    }

    fn judge(&self, name: &str, profile: &ColumnProfile) -> Vec<Claim> {
        let are_rare = |suspects: &Suspects, numbers: u64| {
            let factor = if suspects.are_many() { NUMBERS_A_COMMON_STRAY } else { NUMBERS_A_STRAY };
            suspects.are_outnumbered(numbers, factor)
        };
        let plain = profile.numbers.count;
        // Some ids and house numbers have a letter in them.
        let are_codes = self.codes == self.words.count && profile.numbers.integers == plain;
        if (self.words.are_many() && are_codes) || has_word(name, MIXED_NAMES) {
            return Vec::new();
        }
        let (mut strays, mut numbers) = (self.words.clone(), plain);
        if are_rare(&self.amounts, plain) {
            strays.merge(&self.amounts);
        } else {
            numbers += self.amounts.count;
        }
        if !self.marks.are_many() {
            strays.merge(&self.marks);
        }
        if !are_rare(&strays, numbers) {
            return Vec::new();
        }
        let which = if numbers + strays.count == profile.cells { "the other " } else { "" };
        let claim = format!("is not a number, but {which}{} are numbers", cells(numbers));
        vec![strays.claim(claim, None)]
    }
}
