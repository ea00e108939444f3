//! Why reading ends early, and the limits that may end it.

use std::io;

use super::Position;
use crate::source::Refusal;

/// Why a file cannot be read any further.
#[derive(Debug)]
pub(crate) enum Stop {
    Io(io::Error),
    /// The file is something else, which this describes.
    NotCsv(String),
    NotJsonLines(String),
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

#[derive(Clone, Copy, Debug, PartialEq)]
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

/// Why a file is not in the encoding that it is read in.
#[derive(Debug)]
pub(crate) enum WrongEncoding {
    Utf32,
    NotUtf8(Box<BadByte>),
}

/// The first byte that is not UTF-8.
#[derive(Debug)]
pub(crate) struct BadByte {
    pub position: Position,
    /// Counted from 1. It is 0 in a comment.
    pub column: usize,
    /// Its line from a little before it, in quotes.
    pub excerpt: String,
    /// Whether a byte order mark says that the file is UTF-8.
    pub is_marked: bool,
}
