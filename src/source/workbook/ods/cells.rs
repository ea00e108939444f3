//! Reads the cells of one `<table:table>`, in which a row or a cell may stand for many.

use std::io;

use jiff::{Span, SpanRelativeTo, Unit};
use quick_xml::events::BytesStart;

use crate::source::workbook::bounds::{MAX_COLUMNS, MAX_REPEATED_CELLS};
use crate::source::workbook::dates::{ShownAs, write_clock, write_iso};
use crate::source::workbook::errors::{self, damaged, too_large};
use crate::source::workbook::numbers::write_stored;
use crate::source::workbook::rows::{CellPlace, RowWriter};
use crate::source::workbook::xml::{
    XmlCursor, XmlNode, attribute, each_attribute, local_name, unescaped, whole_number,
};
use crate::source::{CellKind, Formatting, TypedCell};

/// Equal cells side by side.
struct CellRun {
    column: u64,
    count: u64,
    text: String,
    kind: CellKind,
    /// Whether it is a time or a duration, which has no day.
    is_clock: bool,
    formatting: Option<Formatting>,
    /// How many more rows and columns are merged with it.
    merged: CellPlace,
}

pub(super) struct TableScanner<'x, 'a> {
    xml: &'x mut XmlCursor<'a>,
    table_depth: usize,
    /// The values of the last row.
    runs: Vec<CellRun>,
}

impl<'x, 'a> TableScanner<'x, 'a> {
    /// `xml` has just entered the table.
    pub(super) fn new(xml: &'x mut XmlCursor<'a>) -> Self {
        TableScanner { table_depth: xml.depth(), xml, runs: Vec::new() }
    }

    /// Leaves the table, too.
    pub(super) fn holds_nothing(mut self) -> io::Result<bool> {
        while self.runs.is_empty() && self.next_row()?.is_some() {}
        while self.xml.depth() >= self.table_depth {
            self.xml.next()?;
        }
        Ok(self.runs.is_empty())
    }

    pub(super) fn write_all(mut self, rows: &mut RowWriter) -> io::Result<()> {
        let (mut row, mut repeated) = (0_u64, 0_u64);
        while let Some(count) = self.next_row()? {
            let end = row.saturating_add(count);
            if !self.runs.is_empty() {
                let values: u64 = self.runs.iter().map(|run| run.count).sum();
                let added = values.saturating_mul(count) - self.runs.len() as u64;
                repeated = repeated.saturating_add(added);
                if repeated > MAX_REPEATED_CELLS {
                    let most = MAX_REPEATED_CELLS;
                    return Err(too_large(format!("a sheet repeats more than {most} cells")));
                }
                // Inclusive, so that a row whose number has saturated is still seen and refused.
                for row in row..=(end - 1).max(row) {
                    self.write_row(row, rows)?;
                }
            }
            row = end;
        }
        Ok(())
    }

    fn write_row(&self, row: u64, rows: &mut RowWriter) -> io::Result<()> {
        for run in &self.runs {
            for column in run.column..run.column + run.count {
                let place = CellPlace { row, column };
                let CellRun { kind, ref text, formatting, merged, .. } = *run;
                if kind == CellKind::Date && !run.is_clock {
                    rows.put_date(place, text)?;
                } else {
                    rows.put(place, TypedCell { kind, text, formatting })?;
                }
                if merged != CellPlace::default() {
                    rows.merge(
                        place,
                        CellPlace { row: row + merged.row, column: column + merged.column },
                    );
                }
            }
        }
        Ok(())
    }

    /// Reads a row into `runs`, and returns how many rows it stands for.
    fn next_row(&mut self) -> io::Result<Option<u64>> {
        while self.xml.depth() >= self.table_depth {
            let XmlNode::Open(tag) = self.xml.next()? else { continue };
            match local_name(&tag) {
                "table-row" => {
                    let count = repeat_count(&tag, "number-rows-repeated")?;
                    self.read_row()?;
                    return Ok(Some(count));
                }
                "table-rows" | "table-header-rows" | "table-row-group" => {}
                _ => self.xml.skip_element()?,
            }
        }
        Ok(None)
    }

    fn read_row(&mut self) -> io::Result<()> {
        self.runs.clear();
        let (mut column, mut bytes, mut shown) = (0_u64, 0, String::new());
        let depth = self.xml.depth();
        while self.xml.depth() >= depth {
            let XmlNode::Open(tag) = self.xml.next()? else { continue };
            if !matches!(local_name(&tag), "table-cell" | "covered-table-cell") {
                continue;
            }
            let (mut run, is_formula) = parse_cell(&tag, column)?;
            let is_whole =
                run.kind == CellKind::Number && run.text.bytes().all(|byte| byte.is_ascii_digit());
            if !run.text.is_empty() && !is_whole {
                self.xml.skip_element()?;
            } else {
                shown.clear();
                // A program that calculates a formula also saves its result as it is shown.
                let is_shown = read_paragraphs(self.xml, &mut shown)?;
                if !is_shown && is_formula && matches!(&*run.text, "" | "0") {
                    (run.kind, run.text) =
                        (CellKind::UnsavedFormula, TypedCell::UNSAVED.text.into());
                } else if run.text.is_empty() {
                    (run.kind, run.text) = (CellKind::Text, std::mem::take(&mut shown));
                } else if is_padded(&run.text, &shown) {
                    run.formatting = Some(Formatting::ZeroPadded);
                }
            }
            column = column.saturating_add(run.count);
            if !run.text.is_empty() {
                if column > MAX_COLUMNS {
                    return Err(too_large("a value lies past column XFD"));
                }
                bytes += run.text.len();
                errors::check_row_len(bytes)?;
                self.runs.push(run);
            }
        }
        Ok(())
    }
}

/// Whether a whole number is `shown` with more zeros in front of its `digits`.
fn is_padded(digits: &str, shown: &str) -> bool {
    let shown_digits = || shown.bytes().filter(u8::is_ascii_digit);
    if digits == "0" {
        return shown.starts_with("00");
    }
    shown_digits().next() == Some(b'0')
        && shown_digits().skip_while(|&digit| digit == b'0').eq(digits.bytes())
}

fn repeat_count(tag: &BytesStart, name: &str) -> io::Result<u64> {
    let Some(text) = attribute(tag, name)? else { return Ok(1) };
    match whole_number(&text, "a repeat count")? {
        0 => Err(damaged("a repeat count is 0")),
        count => Ok(count),
    }
}

/// The text stays empty if the cell's value is in its paragraphs. Also says whether it has a
/// formula whose result may be lacking.
fn parse_cell(tag: &BytesStart, column: u64) -> io::Result<(CellRun, bool)> {
    let count = repeat_count(tag, "number-columns-repeated")?;
    let mut run = CellRun {
        column,
        count,
        text: String::new(),
        kind: CellKind::Text,
        is_clock: false,
        formatting: None,
        merged: CellPlace::default(),
    };
    // LibreOffice gives a cell a second type, which alone tells an error.
    let (mut kind, mut is_formula) = (None, false);
    each_attribute(tag, |name, attribute| {
        let more = || attribute.value.parse::<u32>().unwrap_or(0).saturating_sub(1).into();
        match name {
            "formula" => is_formula = true,
            "number-rows-spanned" => run.merged.row = more(),
            "number-columns-spanned" => run.merged.column = more(),
            _ => {}
        }
        if name == "value-type" && (kind.is_none() || attribute.value == "error") {
            kind = Some(unescaped(&attribute)?);
        }
        Ok(())
    })?;
    let name = match kind.as_deref() {
        Some("float" | "percentage" | "currency") => "value",
        Some("date") => "date-value",
        Some("time") => "time-value",
        Some("boolean") => "boolean-value",
        Some("string") => "string-value",
        _ => return Ok((run, is_formula)),
    };
    let Some(value) = attribute(tag, name)? else { return Ok((run, is_formula)) };
    errors::check_cell_len(value.len())?;
    (run.kind, run.is_clock) = match name {
        "value" => (CellKind::Number, false),
        "date-value" | "time-value" => (CellKind::Date, name == "time-value"),
        _ => (CellKind::Text, false),
    };
    match (name, value.trim_ascii()) {
        ("value", text) => match text.parse() {
            Ok(number) => write_stored(text, number, &mut run.text),
            Err(_) => (run.kind, run.text) = (CellKind::Text, value),
        },
        ("date-value", text) => write_iso(text, ShownAs::Date, &mut run.text),
        ("time-value", text) => match duration_millis(text) {
            Some(millis) => write_clock(millis, 2, &mut run.text),
            None => run.text = value,
        },
        ("boolean-value", "true" | "1") => run.text.push_str("TRUE"),
        ("boolean-value", "false" | "0") => run.text.push_str("FALSE"),
        _ => run.text = value,
    }
    // An empty string is a result too.
    Ok((run, is_formula && name != "string-value"))
}

/// Reads a duration such as `PT14H30M00S`, which is how a time of day is stored too.
fn duration_millis(text: &str) -> Option<i64> {
    let span: Span = text.parse().ok()?;
    let millis = span.total((Unit::Millisecond, SpanRelativeTo::days_are_24_hours())).ok()?;
    Some(millis.round() as i64)
}

/// Leaves a cell, and appends its paragraphs. Its comments and drawings are not its text.
/// Returns whether it has any.
fn read_paragraphs(xml: &mut XmlCursor, out: &mut String) -> io::Result<bool> {
    let cell_depth = xml.depth();
    let mut is_first = true;
    while xml.depth() >= cell_depth {
        let is_in_paragraph = xml.depth() > cell_depth;
        match xml.next()? {
            XmlNode::Text(text) if is_in_paragraph => out.push_str(&text),
            XmlNode::Open(tag) => match local_name(&tag) {
                "p" | "h" if is_first => is_first = false,
                "p" | "h" | "line-break" => out.push('\n'),
                "tab" => out.push('\t'),
                "s" => {
                    let count = attribute(&tag, "c")?.unwrap_or_else(|| "1".into());
                    let count = whole_number(&count, "a count of spaces")?;
                    let count = usize::try_from(count).unwrap_or(usize::MAX);
                    errors::check_cell_len(count)?;
                    out.extend(std::iter::repeat_n(' ', count));
                }
                "annotation" | "ruby-text" | "frame" | "table" => xml.skip_element()?,
                "list" | "list-item" => {}
                _ if !is_in_paragraph => xml.skip_element()?,
                _ => {}
            },
            _ => {}
        }
        errors::check_cell_len(out.len())?;
    }
    Ok(!is_first)
}
