//! A diff as JSON lines: each table, then its rows, and at the end the summary.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::diff::{Change, ColumnDiff, DiffSummary, KeyOrigin, RowDiff, TableDiff};
use crate::report::escape;

const VERSION: u32 = 1;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Serialize)]
#[serde(tag = "type", rename = "table")]
struct TableLine<'a> {
    old: Option<&'a str>,
    new: Option<&'a str>,
    change: Option<Change>,
    old_rows: u64,
    new_rows: u64,
    added: usize,
    removed: usize,
    edited: usize,
    key: Vec<&'a str>,
    key_origin: Option<KeyOrigin>,
    columns: Vec<Column<'a>>,
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

#[derive(Serialize)]
struct Column<'a> {
    old: Option<&'a str>,
    new: Option<&'a str>,
    edited: u64,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "row")]
struct RowLine<'a> {
    path: &'a str,
    change: Change,
    line: u64,
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Whole { key: ByColumn<'a, &'a str>, cells: ByColumn<'a, &'a str> },
    Edited { key: ByColumn<'a, &'a str>, edits: ByColumn<'a, Edit<'a>> },
    Malformed { malformed: Vec<&'a str> },
}

#[derive(Serialize)]
struct Edit<'a> {
    old: &'a str,
    new: &'a str,
}

/// An object that keeps the order of the columns.
struct ByColumn<'a, T>(Vec<(&'a str, T)>);

impl<T: Serialize> Serialize for ByColumn<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "summary")]
struct SummaryLine<'a> {
    version: u32,
    #[serde(flatten)]
    totals: &'a DiffSummary,
}

pub(super) fn table<'a>(table: &'a TableDiff, out: &mut impl Write) -> io::Result<()> {
    let column = |own: &'a ColumnDiff| Column {
        old: own.old_name(),
        new: own.new_name(),
        edited: own.edited,
    };
    let line = TableLine {
        old: table.old_name(),
        new: table.new_name(),
        change: table.change(),
        old_rows: table.old_rows,
        new_rows: table.new_rows,
        added: table.rows(Change::Added).count(),
        removed: table.rows(Change::Removed).count(),
        edited: table.rows(Change::Edited).count(),
        key: table.key().collect(),
        key_origin: table.key_origin,
        columns: table.columns.iter().map(column).collect(),
        notes: &table.notes,
        error: table.error(),
    };
    let (path, mut text) = (line.new.or(line.old).unwrap_or_default(), Vec::new());
    add_line(&line, &mut text)?;
    for row in &table.rows {
        let line =
            RowLine { path, change: row.change, line: row.line, content: content(table, row) };
        add_line(&line, &mut text)?;
        if text.len() > BUFFER_BYTES {
            out.write_all(&text)?;
            text.clear();
        }
    }
    out.write_all(&text)
}

fn content<'a>(table: &'a TableDiff, row: &'a RowDiff) -> Content<'a> {
    if row.is_malformed {
        return Content::Malformed { malformed: row.cells().collect() };
    }
    let name = |at: usize| table.columns[at].name();
    let key = ByColumn(table.key.iter().map(|&at| (name(at), row.cell(at))).collect());
    if row.change == Change::Edited {
        let edits = row.edits().map(|(at, old, new)| (name(at), Edit { old, new }));
        return Content::Edited { key, edits: ByColumn(edits.collect()) };
    }
    let cells = table.columns.iter().zip(row.cells()).filter_map(|(column, cell)| {
        let own = if row.change == Change::Removed { column.old_name() } else { column.new_name() };
        Some((own?, cell))
    });
    Content::Whole { key, cells: ByColumn(cells.collect()) }
}

pub(super) fn summary(totals: &DiffSummary) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    add_line(&SummaryLine { version: VERSION, totals }, &mut text)?;
    Ok(text)
}

fn add_line(value: &impl Serialize, text: &mut Vec<u8>) -> io::Result<()> {
    escape::json(value, text)?;
    writeln!(text)
}
