//! A rare respelling of a common category, such as `north` or `Nroth` among many `North`.

use std::cmp::Reverse;

use super::evidence::{Claim, Detector, Observed, Suspects};
use crate::audit::doubt::cells;
use crate::profile::ColumnProfile;
use crate::read::Class;
use crate::value::{Spelling, count_characters};
use crate::words::quoted;

const MAX_RAW_BYTES: usize = 160;
/// Values that come less often than this, on average, are names or free text.
const CELLS_A_CATEGORY: u64 = 3;
/// How many times as common a value must be as its respelling.
const FACTOR: u64 = 5;
/// The same where the respelling could well be another word.
const DOUBTFUL_FACTOR: u64 = 10;
/// Among more values, or more rare ones, two are often a letter apart by chance.
const MAX_VALUES_WITH_SLIPS: usize = 60;
const MAX_RARE_WITH_SLIPS: usize = 5;
const MAX_SLIPS: u64 = 3;

/// Each word as it is written, with its count and first places, until there are too many.
#[derive(Default)]
pub(super) struct Respellings(foldhash::HashMap<Box<[u8]>, Suspects>);

struct Category<'a> {
    raw: &'a [u8],
    spelling: Spelling,
    count: u64,
    suspects: &'a Suspects,
}

impl Category<'_> {
    fn respells(&self, usual: &Category, allows_slips: bool) -> bool {
        let is_rare_by = |factor: u64| self.count * factor <= usual.count;
        if self.spelling == usual.spelling {
            // The case of a letter or two often has a meaning, as in the genotypes `Aa` and `AA`.
            let is_short = count_characters(usual.raw) <= 2;
            return is_rare_by(FACTOR)
                && (!is_short || (is_rare_by(DOUBTFUL_FACTOR) && self.count <= MAX_SLIPS));
        }
        allows_slips
            && self.count <= MAX_SLIPS
            && is_rare_by(DOUBTFUL_FACTOR)
            && self.spelling.resembles(&usual.spelling)
            && differ_in_a_word(self.raw, usual.raw)
    }
}

/// `Stage II` and `Stage III` differ in a numeral, and `AB12` and `ABB12` in a code.
fn differ_in_a_word(a: &[u8], b: &[u8]) -> bool {
    let (a, b) =
        (String::from_utf8_lossy(a).to_lowercase(), String::from_utf8_lossy(b).to_lowercase());
    let is_mark = |letter: char| !letter.is_alphanumeric();
    let is_word = |word: &str| {
        word.chars().count() >= 3
            && word.chars().all(char::is_alphabetic)
            && !word.chars().all(|letter| "ivxabc".contains(letter))
            && !word.chars().all(|letter| "acgt".contains(letter))
    };
    let mut pairs = a.split(is_mark).zip(b.split(is_mark));
    pairs.find(|(a, b)| a != b).is_some_and(|(a, b)| is_word(a) && is_word(b))
}

impl Detector for Respellings {
    #[inline]
    fn see(&mut self, cell: &Observed, profile: &ColumnProfile) {
        if cell.class != Class::Name {
            return;
        }
        if profile.values.count(cell.text) > 0 && cell.raw.len() <= MAX_RAW_BYTES {
            self.0.entry(cell.raw.into()).or_default().add(cell);
        }
    }

    fn judge(&self, _: &str, profile: &ColumnProfile) -> Vec<Claim> {
        let distinct = self.0.len() as u64 + profile.values.others;
        if distinct * CELLS_A_CATEGORY > profile.words() {
            return Vec::new();
        }
        let mut categories = Vec::new();
        for (raw, suspects) in &self.0 {
            categories.push(Category {
                raw,
                spelling: Spelling::of(raw),
                count: suspects.count,
                suspects,
            });
        }
        categories.sort_unstable_by_key(|category| (Reverse(category.count), category.raw));
        let rare = categories.iter().filter(|category| category.count <= MAX_SLIPS).count();
        let allows_slips = distinct <= MAX_VALUES_WITH_SLIPS as u64 && rare <= MAX_RARE_WITH_SLIPS;
        let claim = |rare: &Category| {
            let mut commoner =
                categories.iter().take_while(|usual| usual.count >= FACTOR * rare.count);
            let usual = commoner.find(|usual| rare.respells(usual, allows_slips))?;
            let (text, count) = (quoted(usual.raw), cells(usual.count));
            let claim = format!("may be a respelling of {text}, which is in {count}");
            Some(rare.suspects.claim(claim, None))
        };
        categories.iter().filter_map(claim).collect()
    }
}
