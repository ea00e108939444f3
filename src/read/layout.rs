//! How a table sits in its file: what guessing yields, and all that reading needs to know.

use std::ops::Range;

use super::{Block, NoteSigns, Position, Syntax, TextEncoding};
use crate::result::Dialect;
use crate::source::Compression;
use crate::value::{Notation, trim};

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// For typed cells, how their rows are written out.
    pub syntax: Syntax,
    /// Whether the source gave cells and not text. Each line is then a row.
    pub is_typed: bool,
    pub is_sheet: bool,
    /// Whether the source names its columns. No row is then a header, blank or skipped.
    pub is_named: bool,
    /// If so, its cells are typed and yet it has bytes to copy, and its columns have no order.
    pub is_json_lines: bool,
    pub notation: Notation,
    /// Where reading starts, below any comments and titles.
    pub origin: Position,
    /// The blank line just above that, if it was skipped.
    pub blank_above: Option<Position>,
    pub header: Option<Header>,
    /// How many rows the names take.
    pub header_rows: u64,
    pub skipped_after_header: u64,
    /// The number of the last row of the header or its units, or 0.
    pub last_skipped_row: u64,
    /// How to tell notes below the table, if they are to be guessed or looked over.
    pub notes: Option<NoteSigns>,
    pub has_labels: bool,
    /// Cells in a row, its label included.
    pub width: usize,
    /// Empty columns after those, which are dropped.
    pub padding: usize,
    /// The first data row of the right width, if the sample has one.
    pub first_row: Option<Position>,
    /// What to suspect if that row fails.
    pub first_row_hint: Option<&'static str>,
    /// The guesses that differ from a plain file's, by their keys in a result's `dialect`.
    pub guessed: Vec<&'static str>,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// One for each column, without outer spaces.
    pub names: Vec<String>,
    /// Its last row. If it is a comment, that is above [`Layout::origin`], and if it is in an
    /// earlier part of the table or in no row at all, 0.
    pub position: Position,
    /// Whether it has no cell above the row labels.
    pub is_short: bool,
    /// The columns whose names have a formula with no saved value.
    pub unsaved_formulas: Vec<usize>,
}

/// A guess or an option that could hide a fault, and so calls for a finding.
#[derive(Clone, Debug)]
pub(crate) enum Doubt {
    Title(SkippedLines),
    HeaderRows(SkippedLines),
    Units(SkippedLines),
    /// The option of this name skipped what looks like a row.
    LostRow(&'static str, SkippedLines),
    /// Nearly every row is ragged. With the likely cause, and what mends it.
    MostlyRagged {
        cause: String,
        mend: String,
    },
    /// A comment that could as well be a row of the table.
    CommentLikeRow {
        position: Position,
        text: String,
    },
    /// One word above one constant column.
    LoneName,
    LoneText {
        position: Position,
        text: String,
    },
    SplitsOn(char),
}

/// Lines that a guess keeps from being data.
#[derive(Clone, Debug)]
pub(crate) struct SkippedLines {
    pub position: Position,
    pub last_line: u64,
    /// The first cell that is not empty.
    pub text: String,
}

impl SkippedLines {
    /// From the record `first` to the end of the record `last`.
    pub(super) fn new(block: &Block, first: usize, last: usize) -> SkippedLines {
        let text = block.cells(first).map(trim).find(|cell| !cell.is_empty()).unwrap_or_default();
        SkippedLines {
            position: block.position(first, 0),
            last_line: block.position(last, block.record(last).len()).line,
            text: String::from_utf8_lossy(text).into(),
        }
    }
}

impl Layout {
    /// A table of plain data from the first line on.
    pub(crate) fn plain(width: usize) -> Layout {
        Layout {
            syntax: Syntax::CSV,
            is_typed: false,
            is_sheet: false,
            is_named: false,
            is_json_lines: false,
            notation: Notation::POINT,
            origin: Position { row: 1, line: 1 },
            blank_above: None,
            header: None,
            header_rows: 0,
            skipped_after_header: 0,
            last_skipped_row: 0,
            notes: None,
            has_labels: false,
            width,
            padding: 0,
            first_row: None,
            first_row_hint: None,
            guessed: Vec::new(),
            doubts: Vec::new(),
        }
    }

    /// The table of a source that names its columns.
    pub(super) fn named(names: &[String]) -> Layout {
        let trimmed = |name: &String| String::from_utf8_lossy(trim(name.as_bytes())).into();
        let header = Header { names: names.iter().map(trimmed).collect(), ..Header::default() };
        let plain = Layout::plain(names.len());
        Layout { is_typed: true, is_named: true, header: Some(header), header_rows: 1, ..plain }
    }

    /// The columns that hold data, counted from 0 as in the file.
    pub(crate) fn data_columns(&self) -> Range<usize> {
        usize::from(self.has_labels).min(self.width)..self.width
    }

    /// Whether a record of `cells` is as wide as the table, with or without its dropped columns.
    pub(crate) fn is_padded_width(&self, cells: usize) -> bool {
        (self.width..=self.width + self.padding).contains(&cells)
    }

    /// Empty if there is no header.
    pub(crate) fn names(&self) -> &[String] {
        self.header.as_ref().map_or(&[], |header| &header.names)
    }

    pub(crate) fn name(&self, column: usize) -> Option<&str> {
        self.names().get(column).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// How the file was read, as its result says it.
    pub(super) fn dialect(
        &self,
        encoding: TextEncoding,
        compression: Option<Compression>,
    ) -> Dialect {
        let header_line = self.header.as_ref().map(|header| header.position.line);
        let header_line = header_line.filter(|&line| line > 0).unwrap_or(u64::MAX);
        Dialect {
            delimiter: match self.syntax.delimiter.as_bytes() {
                b"," => ",".into(),
                b"\t" => "\t".into(),
                other => String::from_utf8_lossy(other).into_owned().into(),
            },
            encoding: encoding.name(),
            header: self.header.is_some(),
            row_labels: self.has_labels,
            skipped_lines: header_line.min(self.origin.line) - 1,
            header_rows: Some(self.header_rows).filter(|&rows| rows > 1),
            skipped_after_header: self.skipped_after_header,
            skipped_footer: 0,
            compression: compression.map(|kind| kind.name().into()),
            decimal: (self.notation.point == b',').then_some(','),
            dropped_columns: self.padding as u64,
            guessed: self.guessed.iter().copied().map(Into::into).collect(),
        }
    }

    pub(crate) fn is_guess(&self, key: &str) -> bool {
        self.guessed.contains(&key)
    }
}
