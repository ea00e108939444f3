//! The sheet that has the table's cells, each in the row and column that findings give it.

use rust_xlsxwriter::{Format, Note, Worksheet, XlsxError};

use super::sheet::{
    LeftOut, MAX_CELL_UNITS, MAX_COLUMNS, MAX_NOTES, MAX_ROWS, fitted, header_format, text_format,
};
use crate::engine::{Batches, Render, Sink, Table, TableRows};
use crate::findings::{Verdicts, Violation};
use crate::read::Layout;
use crate::result::Severity;

/// The violations of rows, in order.
#[derive(Default)]
pub(crate) struct Marks {
    /// Each with its row's first line.
    pub(super) listed: Vec<(u64, Violation)>,
    pub(super) unlisted: u64,
    /// The rows and columns of those that are not listed, but lie on the sheet.
    pub(super) unlisted_cells: Vec<(u32, u32)>,
}

/// The first rows decide how wide the columns are.
const MEASURED_ROWS: u64 = 200;
const MAX_NOTE_UNITS: usize = 2000;

pub(super) struct TableSheet<'a> {
    sheet: &'a mut Worksheet,
    /// What is still to be marked.
    listed: &'a [(u64, Violation)],
    unlisted: &'a [(u32, u32)],
    plain: Format,
    header: Format,
    faulty: Format,
    doubted: Format,
    /// In characters.
    widths: Vec<usize>,
    last_row: u64,
    data_rows: u64,
    notes: u64,
    left_out: LeftOut,
    outcome: Result<(), XlsxError>,
}

impl<'a> TableSheet<'a> {
    pub(super) fn new(sheet: &'a mut Worksheet, marks: &'a Marks) -> TableSheet<'a> {
        TableSheet {
            sheet,
            listed: &marks.listed,
            unlisted: &marks.unlisted_cells,
            plain: text_format(),
            header: header_format(),
            faulty: text_format().set_background_color(0xFFC7CE).set_font_color(0x9C0006),
            doubted: text_format().set_background_color(0xFFEB9C).set_font_color(0x7F4A00),
            widths: Vec::new(),
            last_row: 0,
            data_rows: 0,
            notes: 0,
            left_out: LeftOut::default(),
            outcome: Ok(()),
        }
    }

    fn add_row(&mut self, number: u64, cells: &[&[u8]], layout: &Layout) -> Result<(), XlsxError> {
        if number > MAX_ROWS {
            self.left_out.rows += 1;
            return Ok(());
        }
        let listed = take_row(&mut self.listed, number, |(_, violation)| violation.row);
        let unlisted = take_row(&mut self.unlisted, number, |&(row, _)| row.into());
        let columns_of = |is_error: bool| {
            let alike =
                listed.iter().filter(move |(_, it)| (it.severity == Severity::Error) == is_error);
            alike.map(|(_, violation)| violation.column as usize)
        };
        let (columns, doubted) = (columns_of(true), Vec::from_iter(columns_of(false)));
        let mut faulty = Vec::from_iter(columns.chain(unlisted.iter().map(|&(_, at)| at as usize)));
        faulty.sort_unstable();
        let is_row_faulty = faulty.first() == Some(&0);
        let width = cells.len().max(faulty.last().copied().unwrap_or(0));
        let width = if is_row_faulty { width.max(layout.width) } else { width };
        self.left_out.columns = self.left_out.columns.max(width.saturating_sub(MAX_COLUMNS));
        self.widths.resize(self.widths.len().max(width).min(MAX_COLUMNS), 0);
        self.last_row = number;
        for column in 0..width.min(MAX_COLUMNS) {
            let whole = String::from_utf8_lossy(cells.get(column).copied().unwrap_or_default());
            let text = fitted(&whole, MAX_CELL_UNITS);
            self.left_out.cut_cells += u64::from(text.len() < whole.len());
            if number < layout.origin.row + MEASURED_ROWS {
                self.widths[column] = self.widths[column].max(text.chars().count());
            }
            let format = if is_row_faulty || faulty.binary_search(&(column + 1)).is_ok() {
                &self.faulty
            } else if doubted.first() == Some(&0) || doubted.binary_search(&(column + 1)).is_ok() {
                &self.doubted
            } else if number <= header_row(layout) {
                &self.header
            } else {
                &self.plain
            };
            self.sheet.write_string_with_format(number as u32 - 1, column as u16, text, format)?;
        }
        // A note about a whole row is on its first cell.
        let mut of_cells = listed.chunk_by(|(_, a), (_, b)| a.column.max(1) == b.column.max(1));
        of_cells.try_for_each(|violations| self.add_note(violations))
    }

    fn add_note(&mut self, violations: &[(u64, Violation)]) -> Result<(), XlsxError> {
        let (row, column) = (violations[0].1.row, violations[0].1.column.max(1));
        if column as usize > MAX_COLUMNS {
            return Ok(());
        } else if self.notes == MAX_NOTES {
            self.left_out.notes += 1;
            return Ok(());
        }
        self.notes += 1;
        let reasons = violations.iter().map(|(_, violation)| {
            let (message, hint) = (violation.message(), violation.hint());
            format!("{message} [{}]\n{hint}", violation.rule.id).trim().to_owned()
        });
        let text = Vec::from_iter(reasons).join("\n\n");
        // XML has no way to write these in a note.
        let text =
            text.replace(|c| matches!(c, '\0'..='\t' | '\x0B'..' ' | '\u{FFFE}' | '\u{FFFF}'), " ");
        let text = fitted(&text, MAX_NOTE_UNITS);
        let lines: usize = text.lines().map(|line| line.len() / 50 + 1).sum();
        let note = Note::new(text).set_author("gridcheck").add_author_prefix(false);
        let note = note.set_width(340).set_height(20 + 18 * lines as u32);
        self.sheet.insert_note(row as u32 - 1, column as u16 - 1, &note).map(drop)
    }

    /// Also returns the number of data rows on the sheet.
    pub(super) fn finish(self, layout: &Layout) -> Result<(u64, LeftOut), XlsxError> {
        self.outcome?;
        self.sheet.set_name("Table")?;
        for (column, width) in (0..).zip(&self.widths) {
            // The filter's button takes some room.
            self.sheet.set_column_width(column, (width + 4).clamp(8, 50) as u32)?;
        }
        let header = header_row(layout) as u32;
        if header > 0 && u64::from(header) <= self.last_row.min(MAX_ROWS - 1) {
            let last_column = self.widths.len().saturating_sub(1) as u16;
            self.sheet.set_freeze_panes(header, 0)?;
            self.sheet.autofilter(header - 1, 0, self.last_row as u32 - 1, last_column)?;
        }
        Ok((self.data_rows, self.left_out))
    }
}

impl Sink for TableSheet<'_> {
    /// A header that is written as a comment, or in no row at all, lies above the first block.
    fn start(&mut self, &Table { layout, .. }: &Table) -> Option<Render> {
        if let Some(header) = &layout.header
            && (layout.is_named || (1..layout.origin.row).contains(&header.position.row))
        {
            let names = Vec::from_iter(header.names.iter().map(String::as_bytes));
            self.outcome = self.add_row(header_row(layout), &names, layout);
        }
        None
    }

    fn take(&mut self, block: &mut Batches, _: &Verdicts, _: &[u8]) {
        let TableRows { table, block, records } = block.rows;
        let data = records.good.iter().map(|row| row.record).chain(records.broken.iter().copied());
        let on_sheet = |record| block.row(record) + u64::from(table.layout.is_named);
        self.data_rows += data.filter(|&at| on_sheet(at as usize) <= MAX_ROWS).count() as u64;
        for record in 0..block.len() {
            if self.outcome.is_ok() {
                let cells = Vec::from_iter(block.cells(record));
                self.outcome = self.add_row(on_sheet(record), &cells, table.layout);
            }
        }
    }
}

/// The number of the header's last row, or 0.
fn header_row(layout: &Layout) -> u64 {
    layout.header.as_ref().map_or(0, |header| header.position.row.max(layout.is_named.into()))
}

/// Takes the marks up to row `number` off `rest`, and returns those that are on it.
fn take_row<'a, T>(rest: &mut &'a [T], number: u64, row: impl Fn(&T) -> u64) -> &'a [T] {
    let start = rest.partition_point(|mark| row(mark) < number);
    let end = rest.partition_point(|mark| row(mark) <= number);
    let own = &rest[start..end];
    *rest = &rest[end..];
    own
}
