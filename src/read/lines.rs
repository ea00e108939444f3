//! Lines of text, and places in a file.

use serde::{Deserialize, Serialize};

/// A row as a spreadsheet counts it, and a physical line. Both count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Position {
    pub row: u64,
    pub line: u64,
}

/// The first line of `text` without its line end, and where the next line starts.
pub(super) fn first_line(text: &[u8]) -> (&[u8], usize) {
    let end = memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len());
    (&text[..end], after_line_end(text, end))
}

pub(super) fn after_line_end(text: &[u8], end: usize) -> usize {
    text.len().min(end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
}

/// A CRLF counts once.
pub(super) fn line_breaks(text: &[u8]) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n")).count()
}
