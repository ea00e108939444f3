//! One small letter in a column of capitals, as in `MAlN ST`.

use crate::audit::doubt::{Cells, Doubt, cells};
use crate::audit::stretch::{Distinct, StretchColumn};
use crate::profile::Letters;
use crate::read::Class;

const CELLS_A_SLIP: u64 = 10;
/// A shorter word may be a symbol, such as `pH` or `mRNA`.
const MIN_CAPITALS: usize = 4;
const SURENESS: f64 = 0.9;

pub(super) fn search(at: usize, column: &StretchColumn) -> Vec<Doubt> {
    let (mut capitals, mut others, mut slips) = (0, 0, Vec::new());
    for value in column.values_of(Class::Name) {
        if !value.letters.has(Letters::SMALL) {
            capitals += value.count * u64::from(value.letters.has(Letters::CAPITAL));
            continue;
        }
        others += value.count;
        if value.count == 1 && has_one_small_letter(value.text) {
            slips.push(value);
        }
    }
    if others * CELLS_A_SLIP > capitals {
        return Vec::new();
    }
    let claim = format!("has one small letter, but {} are all in capitals", cells(capitals));
    let doubt =
        |value: &Distinct| Doubt::new(at, Cells::Values(vec![value.id]), claim.clone(), SURENESS);
    slips.iter().map(doubt).collect()
}

fn has_one_small_letter(text: &[u8]) -> bool {
    let is_slipped = |word: &[u8]| {
        // `McDONALD`, `d'ARC` and `DVDs` are written so on purpose.
        word.iter().any(u8::is_ascii_lowercase)
            && word.len() > MIN_CAPITALS
            && !word.starts_with(b"Mc")
            && !word.ends_with(b"s")
    };
    text.iter().filter(|byte| byte.is_ascii_lowercase()).count() == 1
        && text.split(|byte| !byte.is_ascii_alphabetic()).any(is_slipped)
}
