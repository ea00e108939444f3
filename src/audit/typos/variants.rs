//! A common value in another case or spacing, such as `north` or `North ` among many `North`.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::audit::doubt::{Cells, Doubt, cells};
use crate::audit::stretch::{Distinct, Stretch, StretchColumn};
use crate::read::Class;
use crate::value::{Spelling, count_characters};
use crate::words::quoted;

const MAX_BYTES: usize = 160;
/// Values that come less often than this, on average, are names or free text.
const CELLS_A_CATEGORY: u64 = 3;
/// How many times as common a value must be as its variant.
const FACTOR: u64 = 5;
/// The same where the variant could well be meant.
const DOUBTFUL_FACTOR: u64 = 10;
const MAX_DOUBTFUL_CELLS: u64 = 3;
const SURENESS: f64 = 0.95;

pub(super) fn search(stretch: &Stretch) -> Vec<Doubt> {
    stretch.columns.iter().enumerate().flat_map(|(at, column)| search_column(at, column)).collect()
}

fn search_column(at: usize, column: &StretchColumn) -> Vec<Doubt> {
    if column.highest_count() < FACTOR {
        return Vec::new();
    }
    let texts = column.values_of(Class::Name).filter(|value| value.raw.len() <= MAX_BYTES);
    let (mut different, mut total, mut common) = (0, 0, 0);
    for Distinct { count, .. } in texts.clone() {
        (different, total) = (different + 1, total + count);
        common += if count >= DOUBTFUL_FACTOR { count } else { 0 };
    }
    if different * CELLS_A_CATEGORY > total && 4 * common < total {
        return Vec::new();
    }
    let mut values = Vec::from_iter(texts);
    values.sort_by_key(|value| Reverse(value.count));
    let mut usual_by_spelling = HashMap::<Spelling, Distinct>::default();
    let mut doubts = Vec::new();
    for value in values {
        let spelling = Spelling::of(value.raw);
        match usual_by_spelling.get(&spelling) {
            Some(usual) if is_rare_beside(&value, usual) => {
                let (text, count) = (quoted(usual.raw), cells(usual.count));
                let claim = format!("may be a respelling of {text}, which is in {count}");
                let doubt = Doubt::new(at, Cells::Values(vec![value.id]), claim, SURENESS);
                doubts.push(doubt.suggesting(Some(usual.raw)));
            }
            None if value.count >= FACTOR => {
                usual_by_spelling.insert(spelling, value);
            }
            _ => {}
        }
    }
    doubts
}

fn is_rare_beside(value: &Distinct, usual: &Distinct) -> bool {
    // The case of a letter or two often has a meaning, as in the genotypes `Aa` and `AA`.
    if count_characters(usual.raw) <= 2 {
        return value.count <= MAX_DOUBTFUL_CELLS && value.count * DOUBTFUL_FACTOR <= usual.count;
    }
    value.count * FACTOR <= usual.count
}
