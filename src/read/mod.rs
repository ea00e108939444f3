//! Bytes to rows.
//!
//! ```text
//! input ─ unpack ─ decode ─▶ chunks of whole records ─ split ─▶ a Block of cells
//!                               └─ sample ─▶ guess ─▶ Layout
//! ```
//!
//! [`BlockReader`] is the only part that must run in order. Each chunk can be split on any thread:
//! by `scan`, if its quoting is regular, and otherwise by `frame` and the `csv` crate.

mod block;
mod buffer;
mod cut;
mod decode;
mod dialect;
mod frame;
mod general;
mod guess;
mod reader;

mod layout;
mod masks;
mod mend;
mod not_utf8;
mod notes;
mod options;
mod records;
mod scan;
mod sniff;
mod transcript;

use std::io::{self, Read};

pub(crate) use block::{Block, Position};
pub(crate) use buffer::Buffer;
pub(crate) use dialect::TextEncoding;
pub(crate) use frame::{Delimiter, Flaw, Syntax};
pub(crate) use guess::{Class, classify, looks_like_a_value};
pub(crate) use layout::{Doubt, Header, Layout, SkippedLines};
pub(crate) use not_utf8::{BadByte, WrongEncoding};
pub(crate) use notes::{NoteSigns, SkippedNotes};
pub(crate) use options::{OPTIONS, ReadOptions, Takes};
pub(crate) use reader::BlockReader;
pub(crate) use records::{DataRow, Fit, Records};
pub(crate) use transcript::Transcript;

use crate::cancel::Cancel;
use crate::source::Refusal;

/// Why a file cannot be read any further.
#[derive(Debug)]
pub(crate) enum Stop {
    Io(io::Error),
    /// The file is something else, which this describes.
    NotCsv(String),
    Encoding(WrongEncoding),
    RowTooLong,
    TooManyColumns,
    /// Some other limit, which this states.
    TooLarge(String),
    /// The table is not in its workbook or archive, as this says.
    Absent(String),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        match Refusal::within(&error).cloned() {
            Some(Refusal::NotATable(what)) => Stop::NotCsv(what),
            Some(Refusal::TooLarge(why)) => Stop::TooLarge(why),

            Some(Refusal::Absent(why)) => Stop::Absent(why),
            None => Stop::Io(error),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub row_bytes: usize,
    pub columns: usize,
    /// How much text makes a block. Results do not depend on it.
    pub block_bytes: usize,
}

impl Limits {
    /// Cells are found by 32-bit offsets, in a block that may hold a row twice over.
    pub(crate) const MAX_ROW_BYTES: usize = 1 << 30;
}

impl Default for Limits {
    fn default() -> Limits {
        // A block's text, cells and values should fit one core's second-level cache.
        Limits { row_bytes: 64 << 20, columns: 1_000_000, block_bytes: 64 << 10 }
    }
}

pub(crate) type Input<'a> = &'a mut (dyn Read + Send);

/// What is known of a file before its first byte is read.
pub(crate) struct Expectation<'a> {
    pub options: &'a ReadOptions,
    /// Whether the name says that tabs separate the cells.
    pub is_tsv: bool,
    /// Column names that rules use, in lower case and sorted.
    pub names: &'a [String],
    /// The names in an earlier part of the same table.
    pub inherited_names: Option<&'a [String]>,
    pub limits: Limits,
    pub cancel: &'a Cancel,
    /// Where to keep a copy of the bytes that are read.
    pub transcript: Option<&'a Transcript>,
}

/// The first line of `text` without its line end, and where the next line starts.
fn first_line(text: &[u8]) -> (&[u8], usize) {
    let end = memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len());
    (&text[..end], after_line_end(text, end))
}

fn after_line_end(text: &[u8], end: usize) -> usize {
    text.len().min(end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
}

/// A CRLF counts once.
fn line_breaks(text: &[u8]) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n")).count()
}

#[cfg(test)]
mod tests;
