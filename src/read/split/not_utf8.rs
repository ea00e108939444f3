//! Finds where a file that is read as UTF-8 is not. Nothing past that point is checked: the whole
//! file is most likely in another encoding.

use super::Syntax;
use crate::read::lines::{first_line, line_breaks};
use crate::read::{BadByte, Position, Stop, TextEncoding, WrongEncoding, sniff};
use crate::words::quoted;

/// How many bytes before the bad one are shown.
const SHOWN_BEFORE: usize = 24;

/// Where the record with the first bad byte of `text` starts, and the reason to stop there. `text`
/// starts with a record, which is at `origin`.
pub(crate) fn find(
    text: &[u8],
    origin: Position,
    syntax: &Syntax,
    encoding: TextEncoding,
) -> Option<(usize, Stop)> {
    let at = simdutf8::compat::from_utf8(text).err()?.valid_up_to();
    if text.contains(&0) {
        return Some((0, Stop::NotCsv(sniff::BINARY.into())));
    }
    let (mut start, mut row) = (0, origin.row);
    let column = loop {
        let mut column = 0;
        let frame =
            syntax.record(text, start, |field| column += usize::from(field.range.start <= at));
        if frame.next > at {
            break column;
        }
        (start, row) = (frame.next, row + 1);
    };
    let line_start = memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1);
    let is_boundary = |&from: &usize| str::from_utf8(&text[from..at]).is_ok();
    let from = (line_start.max(at.saturating_sub(SHOWN_BEFORE))..at).find(is_boundary);
    let bad = BadByte {
        position: Position { row, line: origin.line + line_breaks(&text[..at]) as u64 },
        column,
        excerpt: quoted(first_line(&text[from.unwrap_or(at)..]).0),
        is_marked: encoding.is_marked,
    };
    Some((start, Stop::Encoding(WrongEncoding::NotUtf8(bad.into()))))
}
