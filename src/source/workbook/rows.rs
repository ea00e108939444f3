//! Gathers cells into blocks of rows, and measures the sheet on the way.

use std::io;
use std::mem;

use super::bounds::{self, MAX_COLUMNS, MAX_MERGES, MAX_ROWS};
use super::errors::{self, damaged, too_large};
use crate::source::expansion::Expansion;
use crate::source::{CellKind, ContainerLimits, Rows, TypedCell};
use crate::value::trim;

/// A cell's place, counted from 0. Places are ordered as they are read.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CellPlace {
    pub row: u64,
    pub column: u64,
}

/// Cells that are shown as one, from the top left to the bottom right.
pub(super) struct Merge {
    pub first: CellPlace,
    pub last: CellPlace,
}

/// What is known of a sheet only once all of it has been read.
#[derive(Default)]
pub(super) struct SheetShape {
    pub width: u64,
    /// The leftmost column with a value.
    pub first_column: Option<u64>,
    /// For each column, the number of the last row that has more than spaces in it.
    pub last_rows: Vec<u64>,
    pub merges: Vec<Merge>,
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
    emit: &'a mut dyn FnMut(Rows) -> io::Result<()>,
    block: Rows,
    /// The row being written, and its cells and bytes so far.
    row: u64,
    cells: u64,
    row_bytes: usize,
    values: u64,
    text_bytes: u64,
    file_len: u64,
}

impl<'a> RowWriter<'a> {
    /// `shape` is what an earlier reading of the sheet found, if there was one.
    pub(super) fn new(
        shape: SheetShape,
        file_len: u64,
        emit: &'a mut dyn FnMut(Rows) -> io::Result<()>,
    ) -> RowWriter<'a> {
        RowWriter {
            shape,
            emit,
            block: Rows::default(),
            row_bytes: 0,
            row: 0,
            cells: 0,
            values: 0,
            text_bytes: 0,
            file_len,
        }
    }

    /// Adds a cell after those before it. Empty text is no value.
    pub(super) fn put(&mut self, place: CellPlace, cell: TypedCell) -> io::Result<()> {
        if cell.text.is_empty() {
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
        (self.cells..place.column).for_each(|_| self.block.push(TypedCell::NULL));
        if cell.text.contains('\0') {
            self.block.push(TypedCell { text: &cell.text.replace('\0', "\u{FFFD}"), ..cell });
        } else {
            self.block.push(cell);
        }
        self.cells = place.column + 1;
        let last_rows = &mut self.shape.last_rows;
        last_rows.resize(last_rows.len().max(self.cells as usize), 0);
        if !trim(cell.text.as_bytes()).is_empty() {
            last_rows[place.column as usize] = place.row + 1;
        }
        self.values += 1;
        self.text_bytes += cell.text.len() as u64;
        self.row_bytes += cell.text.len();
        errors::check_row_len(self.row_bytes)
    }

    /// Merges may come in any order, and before or after their cells.
    pub(super) fn merge(&mut self, first: CellPlace, last: CellPlace) {
        if self.shape.merges.len() < MAX_MERGES && last.column < MAX_COLUMNS {
            self.shape.merges.push(Merge { first, last });
        }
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
            return self.put(place, TypedCell::new(CellKind::Date, &format!("{text}T00:00:00")));
        }
        dates.has_bare_date |= is_bare_date;
        dates.has_time |= text.contains('T');
        self.put(place, TypedCell::new(CellKind::Date, text))
    }

    pub(super) fn finish(mut self) -> io::Result<SheetShape> {
        if self.cells > 0 {
            self.move_to(self.row + 1)?;
            (self.emit)(self.block)?;
        }
        Ok(self.shape)
    }

    /// Ends the current row, and each empty one between it and `row`.
    fn move_to(&mut self, row: u64) -> io::Result<()> {
        self.shape.width = self.shape.width.max(self.cells);
        self.check_size()?;
        for _ in self.row..row {
            self.block.end_row();
            if self.block.is_full() {
                (self.emit)(mem::take(&mut self.block))?;
            }
        }
        (self.row, self.cells, self.row_bytes) = (row, 0, 0);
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

/// An open workbook of one format. Many threads may read its sheets at once.
pub(super) trait SheetReader: Send + Sync {
    /// Each sheet's name, and whether it is hidden.
    fn names(&self) -> Vec<(&str, bool)>;

    fn is_empty(&self, sheet: usize, limits: &ContainerLimits) -> io::Result<bool>;

    /// Hands `rows` every value of the sheet in reading order, and its merges.
    fn read(&self, sheet: usize, rows: &mut RowWriter, limits: &ContainerLimits) -> io::Result<()>;
}
