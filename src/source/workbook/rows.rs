//! Turns cells into lines of CSV, and measures the sheet on the way.

use std::io;
use std::mem;

use super::bounds::{self, MAX_COLUMNS, MAX_ROWS};
use super::errors::{self, damaged, too_large};
use crate::source::ContainerLimits;
use crate::source::expansion::Expansion;

/// What stands for a line feed within a cell. UTF-8 never has this byte.
const LINE_FEED: u8 = 0xFE;
/// What stands for a carriage return.
const CARRIAGE_RETURN: u8 = 0xFD;
/// Each of those, with what it stands for.
pub(crate) const CODED_BREAKS: [(u8, u8); 2] = [(LINE_FEED, b'\n'), (CARRIAGE_RETURN, b'\r')];
/// Rows are handed on in blocks of about this size.
const BLOCK_BYTES: usize = 64 * 1024;

/// A cell's place, counted from 0. Places are ordered as they are read.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CellPlace {
    pub row: u64,
    pub column: u64,
}

/// Whole lines, of which each is empty or has `width` cells.
#[derive(Default)]
pub(super) struct RowBlock {
    pub bytes: Vec<u8>,
    pub width: u64,
}

/// What is known of a sheet only once all of it has been read.
#[derive(Default)]
pub(super) struct SheetShape {
    pub width: u64,
    /// The leftmost column with a value.
    pub first_column: Option<u64>,
    dates: Vec<ColumnDates>,
}

/// What the dates of unknown format in a column were written as.
#[derive(Clone, Copy, Default)]
struct ColumnDates {
    has_bare_date: bool,
    has_time: bool,
}

impl SheetShape {
    /// Whether a midnight was written as a bare date, in a column that turned out to have times.
    pub(super) fn has_mixed_dates(&self) -> bool {
        self.dates.iter().any(|column| column.has_bare_date && column.has_time)
    }
}

pub(super) struct RowWriter<'a> {
    shape: SheetShape,
    emit: &'a mut dyn FnMut(RowBlock) -> io::Result<()>,
    block: RowBlock,
    /// The row being written, and its number of cells so far.
    line: Vec<u8>,
    row: u64,
    cells: u64,
    values: u64,
    text_bytes: u64,
    file_len: u64,
}

impl<'a> RowWriter<'a> {
    /// `shape` is what an earlier reading of the sheet found, if there was one.
    pub(super) fn new(
        shape: SheetShape,
        file_len: u64,
        emit: &'a mut dyn FnMut(RowBlock) -> io::Result<()>,
    ) -> RowWriter<'a> {
        RowWriter {
            shape,
            emit,
            block: RowBlock::default(),
            line: Vec::new(),
            row: 0,
            cells: 0,
            values: 0,
            text_bytes: 0,
            file_len,
        }
    }

    /// Adds a cell after those before it. Empty text is no value.
    pub(super) fn put(&mut self, place: CellPlace, text: &str) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        if place.row >= MAX_ROWS || place.column >= MAX_COLUMNS {
            return Err(too_large(format!("a value lies past row {MAX_ROWS} or column XFD")));
        }
        if (place.row, place.column) < (self.row, self.cells) {
            return Err(damaged(format!("the cells of row {} are out of order", place.row + 1)));
        }
        if place.row > self.row {
            self.move_to(place.row)?;
        }
        if self.shape.first_column.is_none_or(|first| place.column < first) {
            self.shape.first_column = Some(place.column);
        }
        push_commas(&mut self.line, place.column + 1 - self.cells.max(1));
        push_cell(&mut self.line, text.as_bytes());
        self.cells = place.column + 1;
        self.values += 1;
        self.text_bytes += text.len() as u64;
        errors::check_row_len(self.line.len())
    }

    /// Adds an ISO date whose number format is unknown. If its column has times, so does it.
    pub(super) fn put_date(&mut self, place: CellPlace, text: &str) -> io::Result<()> {
        let column = place.column.min(MAX_COLUMNS) as usize;
        if self.shape.dates.len() <= column {
            self.shape.dates.resize(column + 1, ColumnDates::default());
        }
        let dates = &mut self.shape.dates[column];
        let is_bare_date = matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _]);
        if is_bare_date && dates.has_time {
            return self.put(place, &format!("{text}T00:00:00"));
        }
        dates.has_bare_date |= is_bare_date;
        dates.has_time |= text.contains('T');
        self.put(place, text)
    }

    pub(super) fn finish(mut self) -> io::Result<SheetShape> {
        if self.cells > 0 {
            self.move_to(self.row + 1)?;
            (self.emit)(self.block)?;
        }
        Ok(self.shape)
    }

    /// Ends the current row, and adds an empty line for each row between it and `row`.
    fn move_to(&mut self, row: u64) -> io::Result<()> {
        self.shape.width = self.shape.width.max(self.cells);
        self.check_size()?;
        if self.block.width != self.shape.width || self.block.bytes.len() >= BLOCK_BYTES {
            let next = RowBlock { bytes: Vec::new(), width: self.shape.width };
            (self.emit)(mem::replace(&mut self.block, next))?;
        }
        let bytes = &mut self.block.bytes;
        if self.cells > 0 {
            bytes.append(&mut self.line);
            push_commas(bytes, self.shape.width - self.cells);
        }
        bytes.resize(bytes.len() + (row - self.row) as usize, b'\n');
        (self.row, self.cells) = (row, 0);
        Ok(())
    }

    fn check_size(&self) -> io::Result<()> {
        let (rows, columns, values) = (self.row + 1, self.shape.width, self.values);
        if rows * columns > bounds::max_area(values) {
            return Err(too_large(format!(
                "a sheet spans {rows} rows and {columns} columns, but has values in only {values} \
                 of those cells"
            )));
        }
        Expansion::WORKBOOK.check(self.file_len, self.text_bytes)
    }
}

pub(super) fn push_commas(line: &mut Vec<u8>, count: u64) {
    line.resize(line.len() + count as usize, b',');
}

fn push_cell(line: &mut Vec<u8>, text: &[u8]) {
    // Without quotes, these would be taken for a comment and for a byte order mark.
    let has_special_start = text.starts_with(b"#") || text.starts_with("\u{FEFF}".as_bytes());
    let is_special = |byte: &u8| matches!(byte, b',' | b'"' | b'\n' | b'\r' | 0);
    if !has_special_start && !text.iter().any(is_special) {
        return line.extend_from_slice(text);
    }
    line.push(b'"');
    for &byte in text {
        match byte {
            b'"' => line.extend_from_slice(b"\"\""),
            b'\n' => line.push(LINE_FEED),
            b'\r' => line.push(CARRIAGE_RETURN),
            0 => line.extend_from_slice("\u{FFFD}".as_bytes()),
            _ => line.push(byte),
        }
    }
    line.push(b'"');
}

/// An open workbook of one format. Many threads may read its sheets at once.
pub(super) trait SheetReader: Send + Sync {
    /// Each sheet's name, and whether it is hidden.
    fn names(&self) -> Vec<(&str, bool)>;

    fn is_empty(&self, sheet: usize, limits: &ContainerLimits) -> io::Result<bool>;

    /// Hands `rows` every value of the sheet, in reading order.
    fn read(&self, sheet: usize, rows: &mut RowWriter, limits: &ContainerLimits) -> io::Result<()>;
}
