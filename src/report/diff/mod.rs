//! A diff as text. JSON lines have all of it. The other formats draw the same `view` of it.

mod cells;
mod html;
mod jsonl;
mod markdown;
mod table;
mod view;

use std::fmt;
use std::io::{self, Write};

use super::format::{Format, Look};
use crate::diff::{DiffSummary, TableDiff};
use crate::error::Error;
use view::{Room, View};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Table,
    Jsonl,
    Markdown,
    Html,
}

/// Writes the differences of tables as they come.
///
/// ```
/// use gridcheck::{Checker, DiffReport};
///
/// let mut report = DiffReport::new("markdown".parse()?, Vec::new())?;
/// let (old, new) = ("fixtures/diff/old.csv", "fixtures/diff/new.csv");
/// let summary = Checker::new().diff(old, new, |table| report.add(&table))?;
/// let text = String::from_utf8(report.finish(&summary)?)?;
/// assert!(text.contains("<del>Turkey</del> → <ins>Türkiye</ins>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct DiffReport<W> {
    style: Style,
    look: Look,
    max_rows: Option<usize>,
    /// How many tables have been shown.
    shown: usize,
    /// A page starts with the totals, so its tables wait here.
    sections: Vec<String>,
    out: W,
}

impl<W: Write> DiffReport<W> {
    /// A report with no colour. The format is `table`, `jsonl`, `markdown` or `html`.
    pub fn new(format: Format, out: W) -> Result<DiffReport<W>, Error> {
        let style = match format.name {
            "table" => Style::Table,
            "jsonl" => Style::Jsonl,
            "markdown" => Style::Markdown,
            "html" => Style::Html,
            name => {
                let why =
                    format!("a diff has no format {name}; use table, jsonl, markdown or html");
                return Err(Error::Usage(why));
            }
        };
        let look = Look::default();
        Ok(DiffReport { style, look, max_rows: None, shown: 0, sections: Vec::new(), out })
    }

    /// Makes a table use ANSI colours.
    #[must_use]
    pub fn color(self, has_color: bool) -> DiffReport<W> {
        DiffReport { look: Look { has_color, ..self.look }, ..self }
    }

    /// Lists so many rows of each kind, in each table. With 0, nothing is left out or cut short.
    /// JSON lines always have all rows.
    #[must_use]
    pub fn max_rows(self, count: usize) -> DiffReport<W> {
        DiffReport { max_rows: Some(count), ..self }
    }

    /// Takes the next table.
    pub fn add(&mut self, table: &TableDiff) -> io::Result<()> {
        let room = match self.style {
            Style::Jsonl => return jsonl::table(table, &mut self.out),
            Style::Table => table::ROOM,
            Style::Markdown => markdown::ROOM,
            Style::Html => html::ROOM,
        };
        let room = match self.max_rows {
            Some(0) => Room::ALL,
            Some(rows) => Room { rows, lines: usize::MAX, ..room },
            None if self.shown >= room.tables => Room { rows: 0, ..room },
            None => room,
        };
        let Some(view) = View::of(table, room) else { return Ok(()) };
        self.shown += 1;
        match self.style {
            Style::Markdown => self.sections.push(markdown::section(&view)),
            Style::Html => self.sections.push(html::section(&view)),
            _ => self.out.write_all(table::section(&view, self.look).as_bytes())?,
        }
        Ok(())
    }

    /// Ends the report, flushes it and returns where it went.
    pub fn finish(mut self, summary: &DiffSummary) -> io::Result<W> {
        let text = match self.style {
            Style::Table => table::totals(summary, self.look).into_bytes(),
            Style::Jsonl => jsonl::summary(summary)?,
            Style::Markdown => markdown::page(summary, &self.sections, self.max_rows).into_bytes(),
            Style::Html => html::page(summary, &self.sections).into_bytes(),
        };
        self.out.write_all(&text)?;
        self.out.flush()?;
        Ok(self.out)
    }
}

impl<W> fmt::Debug for DiffReport<W> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("DiffReport").field("format", &self.style).finish_non_exhaustive()
    }
}
