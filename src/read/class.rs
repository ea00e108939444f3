//! What a cell looks like, before any rule says what it should be.

use crate::value::{DateFormat, Notation, trim};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    Empty,
    /// A missing value or a spreadsheet error, such as `NA` or `#DIV/0!`.
    Marker,
    Number,
    Date,
    Name,
}

impl Class {
    pub(crate) fn is_typed(self) -> bool {
        matches!(self, Class::Number | Class::Date)
    }
}

pub(crate) fn classify(cell: &[u8]) -> Class {
    let text = trim(cell);
    if text.is_empty() {
        Class::Empty
    } else if !text.iter().any(u8::is_ascii_digit) {
        if is_marker(text) { Class::Marker } else { Class::Name }
    } else if !text[0].is_ascii_alphabetic()
        && (text.iter().all(u8::is_ascii_digit) || is_number(text))
    {
        Class::Number
    } else if is_marker(text) {
        Class::Marker
    } else if is_date(text) {
        Class::Date
    } else {
        Class::Name
    }
}

/// In any notation, and as an amount or a percentage too.
fn is_number(text: &[u8]) -> bool {
    Notation::POINT.parse(text).is_some() || (could_be_amount(text) && is_amount(text))
}

fn is_amount(text: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(text) else { return false };
    let digits = text.trim_matches(['$', '€', '£', '¥', '%', ' ', '\u{a0}', '-', '−']).as_bytes();
    let notations = [(b'.', ','), (b',', '.'), (b',', '\u{a0}'), (b',', '\u{202f}'), (b'.', '\'')];
    notations.iter().any(|&(point, mark)| Notation::new(point, Some(mark)).parse(digits).is_some())
}

/// Rules out most words, codes and dates at a glance.
fn could_be_amount(text: &[u8]) -> bool {
    let is_known = |byte: &u8| {
        matches!(byte, b'0'..=b'9' | b'e' | b'E' | b'+' | b'-' | b'.' | b',' | b'\'')
            || matches!(byte, b'$' | b'%' | b' ' | 0x80..)
    };
    let is_hyphenated = |three: &[u8]| matches!(three, [b'0'..=b'9', b'-', b'0'..=b'9']);
    text.iter().all(is_known) && !text.windows(3).any(is_hyphenated)
}

fn is_marker(text: &[u8]) -> bool {
    const MISSING: [&str; 7] = ["n/a", "nan", "-nan", "nat", "null", "none", "<na>"];
    const INFINITE: [&str; 5] = ["inf", "-inf", "+inf", "infinity", "-infinity"];
    match text {
        // `Na` is sodium.
        b"NA" | b"na" | b"\\N" | b"-" | b"--" | b"?" | b"." => true,
        b"#N/A" | b"#NV" | b"#N/D" | b"#N/B" | b"#NA" | b"#GETTING_DATA" => true,
        [b'#', name @ .., b'!' | b'?'] => !name.iter().any(u8::is_ascii_lowercase),
        [b'#', b'#', rest @ ..] => rest.iter().all(|&byte| byte == b'#'),
        [b'E', b'r', b'r', b':', code @ ..] => code.iter().all(u8::is_ascii_digit),
        _ => MISSING.iter().chain(&INFINITE).any(|word| word.as_bytes().eq_ignore_ascii_case(text)),
    }
}

/// Three fields or a clock time, made of digits and the names of months. `text` has a digit.
fn is_date(text: &[u8]) -> bool {
    const WORDS: &str =
        "january february march april may june july august september october november december";
    if text.len() > 64 {
        return false;
    }
    let is_digits = |field: &[u8]| {
        field[0].is_ascii_digit()
            && field.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'T' | b'Z'))
    };
    let is_word = |field: &[u8]| {
        let starts = |month: &str| {
            let start = month.as_bytes().get(..field.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(field))
        };
        [&b"am"[..], b"pm", b"utc"].iter().any(|word| word.eq_ignore_ascii_case(field))
            || (field.len() >= 3 && WORDS.split(' ').any(starts))
    };
    let is_mark = |byte: &u8| matches!(byte, b'-' | b'/' | b'.' | b':' | b',' | b' ' | b'+');
    let mut fields = text.split(is_mark).filter(|field| !field.is_empty());
    let needed = || if text.contains(&b':') { 2 } else { 3 };
    DateFormat::Iso.parse(text, None).is_some()
        || (fields.clone().count() >= needed()
            && fields.all(|field| is_digits(field) || is_word(field)))
}

/// Whether a row that starts with this cell was put there by git or by Markdown, and so says
/// nothing of the table around it.
pub(crate) fn is_intruder(first_cell: &[u8]) -> bool {
    is_conflict_marker(first_cell, true) || first_cell.starts_with(b"```")
}

/// Whether a row that starts with this cell is one of git's conflict markers. A row of equals
/// signs could be data, so it counts only if it `is_misfit` in its table.
#[inline]
pub(crate) fn is_conflict_marker(first_cell: &[u8], is_misfit: bool) -> bool {
    match first_cell.split_first_chunk::<7>() {
        Some((b"<<<<<<<" | b">>>>>>>" | b"|||||||", [b' ', ..])) => true,
        Some((b"<<<<<<<" | b">>>>>>>" | b"|||||||" | b"=======", [])) => is_misfit,
        _ => false,
    }
}

/// Whether text would be put in the wrong order as text: any typed class, and also `5 kg`,
/// `USD 12`, `(3.50)`, `03/2024` and `Mar 2024`, but no code such as `A12`.
pub(crate) fn looks_like_a_value(text: &[u8]) -> bool {
    if classify(text).is_typed() {
        return true;
    }
    let Some(text) = str::from_utf8(text).ok().filter(|text| text.len() <= 32) else {
        return false;
    };
    let is_digit = |c: char| c.is_ascii_digit();
    let (Some(first), Some(last)) = (text.find(is_digit), text.rfind(is_digit)) else {
        return false;
    };
    let (before, digits, after) = (&text[..first], &text[first..=last], &text[last + 1..]);
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
    let stands_apart = letters(before) == 0 || (letters(before) <= 3 && before.ends_with(' '));
    stands_apart && letters(digits) == 0 && letters(after) <= 3
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(3000))]

        #[test]
        fn no_amount_is_ruled_out_at_a_glance(
            text in "[-+$€£¥% −\u{a0}a]{0,2}[0-9]{1,3}([-.,' \u{a0}\u{202f}\u{2009}/][0-9]{3}){0,2}([eE][-+]?1)?[-$€% ]?",
        ) {
            prop_assert!(could_be_amount(text.as_bytes()) || !is_amount(text.as_bytes()));
        }
    }
}
