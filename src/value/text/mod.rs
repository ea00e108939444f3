//! Text as it is compared: its outer spaces, its Unicode form and its letter case.

mod formula;
mod missing;
pub(crate) mod shape;
mod slip;
mod spelling;

use std::borrow::Cow;
use std::ops::{Index, RangeFrom};

use unicode_normalization::{UnicodeNormalization, is_nfc};

pub(crate) use formula::{as_formula, may_start_formula};
pub(crate) use missing::Missing;
pub(crate) use slip::Slip;
pub(crate) use spelling::Spelling;

/// Strips spaces and tabs, but not line breaks: those are part of a cell.
#[inline]
pub(crate) fn trim(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] = text {
        text = rest;
    }
    while let [rest @ .., b' ' | b'\t'] = text {
        text = rest;
    }
    text
}

pub(crate) fn composed(text: &[u8]) -> Cow<'_, [u8]> {
    // Nothing below U+0300, whose first byte is 0xCC, changes under NFC.
    if text.iter().all(|&byte| byte < 0xCC) {
        return Cow::Borrowed(text);
    }
    match str::from_utf8(text) {
        Ok(text) if !is_nfc(text) => Cow::Owned(text.nfc().collect::<String>().into_bytes()),
        _ => Cow::Borrowed(text),
    }
}

pub(crate) fn count_characters(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

/// Whether a text has a capital letter, and no small one.
pub(crate) fn is_upper_case(text: &[u8]) -> bool {
    if text.iter().any(u8::is_ascii_lowercase) {
        return false;
    }
    if text.is_ascii() {
        return text.iter().any(u8::is_ascii_uppercase);
    }
    let text = String::from_utf8_lossy(text);
    text.chars().any(char::is_uppercase) && !text.chars().any(char::is_lowercase)
}

/// Text or bytes, without a UTF-8 byte order mark at the start.
pub(crate) fn without_bom<T>(text: &T) -> &T
where
    T: AsRef<[u8]> + Index<RangeFrom<usize>, Output = T> + ?Sized,
{
    const BOM: &[u8] = "\u{feff}".as_bytes();
    if text.as_ref().starts_with(BOM) { &text[BOM.len()..] } else { text }
}
