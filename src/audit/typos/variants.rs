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
    let is_text = |value: &Distinct| value.class == Class::Name && value.raw.len() <= MAX_BYTES;
    let mut values: Vec<Distinct> = column.values().filter(is_text).collect();
    let total: u64 = values.iter().map(|value| value.count).sum();
    let common = values.iter().map(|value| value.count).filter(|&count| count >= DOUBTFUL_FACTOR);
    if values.len() as u64 * CELLS_A_CATEGORY > total && 4 * common.sum::<u64>() < total {
        return Vec::new();
    }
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
