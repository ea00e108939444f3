//! Reads cells, rows and strings that are spelled the way nearly all writers spell them, straight
//! from the bytes. Each function takes its piece off the front of `xml`. It returns `None` for any
//! other spelling and for a piece that is cut off, and the XML parser reads that piece instead.

use crate::source::workbook::rows::CellPlace;

/// A `<c>` with no formula.
pub(super) struct Cell<'a> {
    pub place: Option<CellPlace>,
    pub style: u64,
    /// Its attribute `t`.
    pub type_name: Option<&'a [u8]>,
    pub is_inline: bool,
    pub value: &'a str,
}

#[inline]
pub(super) fn cell<'a>(xml: &mut &'a [u8]) -> Option<Cell<'a>> {
    let mut cell = Cell { place: None, style: 0, type_name: None, is_inline: false, value: "" };
    expect(xml, b"<c")?;
    if eat(xml, b" r=\"") {
        let letters = take_while(xml, |byte| byte.is_ascii_uppercase());
        if !(1..=3).contains(&letters.len()) {
            return None;
        }
        let column = letters.iter().fold(0, |sum, letter| sum * 26 + u64::from(letter - b'A' + 1));
        cell.place = Some(CellPlace { row: number(xml)?.checked_sub(1)?, column: column - 1 });
    }
    if eat(xml, b" s=\"") {
        cell.style = number(xml)?;
    }
    if eat(xml, b" t=\"") {
        cell.type_name = Some(take_while(xml, |byte| byte.is_ascii_alphabetic()));
        expect(xml, b"\"")?;
    }
    if eat(xml, b"><v>") {
        cell.value = text(xml)?;
        expect(xml, b"</v></c>")?;
    } else if eat(xml, b"><is>") {
        (cell.is_inline, cell.value) = (true, text_element(xml)?);
        expect(xml, b"</is></c>")?;
    } else if !eat(xml, b"/>") && !eat(xml, b" />") {
        expect(xml, b"></c>")?;
    }
    Some(cell)
}

/// The end of one `<row>` and the start of the next. Returns the latter's place, counted from 0.
#[inline]
pub(super) fn next_row(xml: &mut &[u8]) -> Option<u64> {
    expect(xml, b"</row><row r=\"")?;
    let row = number(xml)?.checked_sub(1)?;
    while eat(xml, b" ") {
        let name = take_while(xml, |byte| byte.is_ascii_alphanumeric() || byte == b':');
        if matches!(name, [] | [.., b':', b'r'] | b"r") {
            return None;
        }
        expect(xml, b"=\"")?;
        take_while(xml, |byte| byte.is_ascii_alphanumeric() || b":. ".contains(&byte));
        expect(xml, b"\"")?;
    }
    expect(xml, b">").map(|()| row)
}

/// An `<si>` with one run of text.
#[inline]
pub(super) fn shared_string<'a>(xml: &mut &'a [u8]) -> Option<&'a str> {
    expect(xml, b"<si>")?;
    let text = text_element(xml)?;
    expect(xml, b"</si>").map(|()| text)
}

#[inline]
fn text_element<'a>(xml: &mut &'a [u8]) -> Option<&'a str> {
    if !eat(xml, b"<t>") {
        expect(xml, b"<t xml:space=\"preserve\">")?;
    }
    let text = text(xml)?;
    expect(xml, b"</t>").map(|()| text)
}

/// Up to a tag, or to anything that the parser would replace.
#[inline(always)]
fn text<'a>(xml: &mut &'a [u8]) -> Option<&'a str> {
    str::from_utf8(take_while(xml, |byte| !matches!(byte, b'<' | b'&' | b'\r'))).ok()
}

/// The digits that end an attribute, and its quote.
#[inline(always)]
fn number(xml: &mut &[u8]) -> Option<u64> {
    let digits = take_while(xml, |byte| byte.is_ascii_digit());
    expect(xml, b"\"")?;
    let sum = || digits.iter().fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
    (1..=18).contains(&digits.len()).then(sum)
}

#[inline(always)]
fn take_while<'a>(xml: &mut &'a [u8], is_taken: impl Fn(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *xml) = xml.split_at(xml.iter().take_while(|&&byte| is_taken(byte)).count());
    taken
}

#[inline(always)]
fn expect<const N: usize>(xml: &mut &[u8], bytes: &[u8; N]) -> Option<()> {
    *xml = xml.split_first_chunk().filter(|(first, _)| *first == bytes)?.1;
    Some(())
}

#[inline(always)]
fn eat<const N: usize>(xml: &mut &[u8], bytes: &[u8; N]) -> bool {
    expect(xml, bytes).is_some()
}
