//! Finds the end of a value that is no object, eight bytes at a time. Each function gives up on bad
//! syntax, and may give up near the end of the text.

use serde::de::IgnoredAny;

use crate::read::lines::first_line;

const EACH: u64 = u64::MAX / 255;
const TOP_BITS: u64 = EACH * 0x80;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    /// A string without escapes.
    Text,
    Number,
    Boolean,
    Null,
    /// A list, or a string with escapes.
    Other,
}

/// The value that starts at `at`, and its end. `line_end` remembers where its line ends.
#[inline(always)]
pub(super) fn scan(text: &[u8], at: usize, line_end: &mut Option<usize>) -> Option<(Token, usize)> {
    let word = |token, word: &[u8]| text[at..].starts_with(word).then(|| (token, at + word.len()));
    match *text.get(at)? {
        b'"' => string(text, at + 1),
        b'0'..=b'9' => Some((Token::Number, number_end(text, at)?)),
        b'-' => Some((Token::Number, number_end(text, at + 1)?)),
        b'n' => word(Token::Null, b"null"),
        b't' => word(Token::Boolean, b"true"),
        b'f' => word(Token::Boolean, b"false"),
        b'[' => Some((Token::Other, list_end(text, at, line_end)?)),
        _ => None,
    }
}

#[inline(always)]
fn string(text: &[u8], mut at: usize) -> Option<(Token, usize)> {
    let mut token = Token::Text;
    loop {
        at = find(text, at, |word| {
            let below = |word: u64, limit| word.wrapping_sub(EACH * limit) & !word;
            let equal = |byte| below(word ^ (EACH * u64::from(byte)), 1);
            equal(b'"') | equal(b'\\') | below(word, 0x20)
        })?;
        if text[at] == b'"' {
            return Some((token, at + 1));
        }
        token = Token::Other;
        at += match text[at..].first_chunk()? {
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', _, _, _, _] => 2,
            [b'\\', b'u', digits @ ..] if digits.iter().all(u8::is_ascii_hexdigit) => 6,
            _ => return None,
        };
    }
}

/// `start` is past any sign.
#[inline(always)]
fn number_end(text: &[u8], start: usize) -> Option<usize> {
    let mut end = digits_end(text, start)?;
    if text[start] == b'0' && end > start + 1 {
        return None;
    }
    if text[end] == b'.' {
        end = digits_end(text, end + 1)?;
    }
    if matches!(text[end], b'e' | b'E') {
        let has_sign = matches!(text.get(end + 1)?, b'+' | b'-');
        end = digits_end(text, end + 1 + usize::from(has_sign))?;
    }
    Some(end)
}

/// There must be at least one.
#[inline(always)]
fn digits_end(text: &[u8], start: usize) -> Option<usize> {
    let end = find(text, start, |word| {
        let values = word ^ (EACH * u64::from(b'0'));
        values | values.wrapping_add(EACH * (0x80 - 10))
    })?;
    (end > start).then_some(end)
}

fn list_end(text: &[u8], at: usize, line_end: &mut Option<usize>) -> Option<usize> {
    let line_end = *line_end.get_or_insert_with(|| at + first_line(&text[at..]).0.len());
    let mut values = serde_json::Deserializer::from_slice(&text[at..line_end]).into_iter();
    let IgnoredAny = values.next()?.ok()?;
    Some(at + values.byte_offset())
}

/// The first byte from `at` on whose top bit `mark` sets. Carries may spoil the marks after it.
#[inline(always)]
fn find(text: &[u8], mut at: usize, mark: impl Fn(u64) -> u64) -> Option<usize> {
    loop {
        let marks = mark(u64::from_le_bytes(*text.get(at..)?.first_chunk()?)) & TOP_BITS;
        if marks != 0 {
            return Some(at + marks.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
}
