//! The shape that a column's codes share, such as `R[0-9]{6,}` for `R000123`.

use std::collections::{BTreeSet, HashMap};

use super::column::Column;
use crate::infer::names;
use crate::infer::rule::Pattern;
use crate::infer::study::{ENOUGH_ROWS, SURE_CELLS, is_code, is_near_miss};
use crate::value::shape::{CAPITAL, DIGIT, SMALL_LETTER, by_mask, class_of, outline, runs};

const MAX_RUNS: usize = 8;
const MIN_CODES: usize = 10;

/// A shape that nearly all codes have is proposed too, so that it ends as a near miss.
pub(super) fn pattern(column: &Column) -> Option<Pattern> {
    let counts = column.counts();
    let cells: usize = counts.values().sum();
    let are_amounts = column.evidence.profile.numbers.count > column.evidence.profile.words()
        && !column.present().any(is_code);
    if cells < ENOUGH_ROWS || counts.len() < MIN_CODES || are_amounts {
        return None;
    }
    let codes: Vec<&[u8]> = counts.keys().copied().collect();
    if let Some(regex) = hexadecimal(&codes) {
        return Some(Pattern { regex, has_prefix: false });
    }
    let mut by_shape: HashMap<Vec<u8>, Vec<&[u8]>> = HashMap::new();
    for (mask, alike) in by_mask(codes, |code| code, class_of) {
        by_shape.entry(outline(&mask)).or_default().extend(alike);
    }
    let (shape, alike) = by_shape.iter().max_by_key(|&(shape, alike)| (alike.len(), shape))?;
    // Capitals alone may be words, of which the next one is longer.
    let is_sure = column.evidence.profile.cells >= SURE_CELLS || names::is_key(&column.name);
    if !shape.contains(&DIGIT) && !is_sure {
        return None;
    }
    let others = cells - alike.iter().map(|code| counts[code]).sum::<usize>();
    (others == 0 || is_near_miss(others as u64, cells as u64)).then(|| of_shape(shape, alike))?
}

/// Hashes and UUIDs, in which digits and letters take turns at random.
fn hexadecimal(codes: &[&[u8]]) -> Option<String> {
    let lengths =
        |code: &[u8]| code.split(|&byte| byte == b'-').map(<[u8]>::len).collect::<Vec<_>>();
    let first = lengths(codes[0]);
    let bytes: BTreeSet<u8> =
        codes.iter().copied().flatten().copied().filter(|&byte| byte != b'-').collect();
    let (_, class) = [(b"0123456789abcdef", "[0-9a-f]"), (b"0123456789ABCDEF", "[0-9A-F]")]
        .into_iter()
        .find(|(digits, _)| bytes.iter().eq(digits.iter()))?;
    let parts: Vec<String> = first.iter().map(|length| format!("{class}{{{length}}}")).collect();
    (codes[0].len() >= 8 && codes.iter().all(|code| lengths(code) == first))
        .then(|| parts.join("-"))
}

/// `None` for words, which have no digits and no one length.
fn of_shape(shape: &[u8], codes: &[&[u8]]) -> Option<Pattern> {
    let last_digits = shape.iter().rposition(|&run| run == DIGIT);
    let is_abbreviation =
        shape == [CAPITAL] && codes.iter().all(|code| code.len() == codes[0].len());
    if shape.len() > MAX_RUNS || !codes[0].is_ascii() || (last_digits.is_none() && !is_abbreviation)
    {
        return None;
    }
    let (mut regex, mut has_prefix) = (String::new(), false);
    for (at, &run) in shape.iter().enumerate() {
        let texts: BTreeSet<&[u8]> = codes.iter().filter_map(|code| runs(code).nth(at)).collect();
        let first = *texts.first()?;
        let class = match run {
            DIGIT => "[0-9]",
            // A prefix that never changes belongs to the code. Digits that never change may be a year.
            _ if texts.len() == 1 => {
                has_prefix |= at == 0;
                regex += &regex_syntax::escape(&String::from_utf8_lossy(first)).replace("\\-", "-");
                continue;
            }
            CAPITAL => "[A-Z]",
            SMALL_LETTER => "[a-z]",
            _ => return None,
        };
        let length = first.len();
        regex += class;
        if length == 1 || texts.iter().any(|text| text.len() != length) {
            regex += "+";
        } else if Some(at) == last_digits {
            // A serial number outgrows its digits.
            regex += &format!("{{{length},}}");
        } else {
            regex += &format!("{{{length}}}");
        }
    }
    Some(Pattern { regex, has_prefix })
}
