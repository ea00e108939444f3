//! Notes below a table. They can be told only at the end of the file, so the reader holds back the
//! lines that could be notes until it knows whether a row follows.

mod signs;
mod wording;

use std::ops::Range;

use super::lines::{first_line, line_breaks};
use super::{Flaw, SkippedNotes, Syntax};
use crate::source::Rows;
use signs::LastLine;
pub(crate) use signs::NoteSigns;

/// A longer run of lines that could be notes is read as data.
const MAX_RECORDS: usize = 1000;
const MAX_BYTES: usize = 256 << 10;

pub(super) struct NoteFinder {
    signs: NoteSigns,
    syntax: Syntax,
    /// Whether the text that was last let go ended in a run that is too long for notes.
    is_in_long_run: bool,
}

impl NoteFinder {
    pub(super) fn new(signs: NoteSigns, syntax: Syntax) -> NoteFinder {
        NoteFinder { signs, syntax, is_in_long_run: false }
    }

    /// How much of `text`, which is whole records, is surely not notes. `pending` bytes follow it.
    pub(super) fn settled(&mut self, text: &[u8], pending: usize) -> usize {
        if self.signs.are_pinned {
            return text.len();
        }
        let run = self.run_at_end(text, pending);
        self.is_in_long_run = run.is_none();
        run.map_or(text.len(), |run| run.first().map_or(text.len(), |&(start, _)| start))
    }

    /// Where the notes start in `text`, which is the end of the file. A pinned footer starts at `footer`.
    pub(super) fn find(&self, text: &[u8], footer: usize) -> Option<(usize, SkippedNotes)> {
        if self.signs.are_pinned {
            return Some((footer, self.signs.lost_row(self.footer_lines(&text[footer..]))?));
        }
        let run = self.run_at_end(text, 0)?;
        self.signs.first_note(&run, |start| line_breaks(text[start..].trim_ascii_end()) + 1)
    }

    /// Each record of `footer`, with the number of lines above it, and whether it has a line end.
    fn footer_lines<'a>(
        &self,
        footer: &'a [u8],
    ) -> impl Iterator<Item = (LastLine<'a>, usize, bool)> {
        let (mut at, mut above) = (0, 0);
        std::iter::from_fn(move || {
            let rest = Some(&footer[at..]).filter(|rest| !rest.is_empty())?;
            let record = &rest[..self.syntax.record(rest, 0, |_| {}).next];
            let found = (self.read_line(record), above, first_line(rest).0.len() < rest.len());
            (at, above) = (at + record.len(), above + line_breaks(record));
            Some(found)
        })
    }

    /// The records at the end of `text` that are blank or could be notes, with their starts. `None`
    /// if there are too many.
    fn run_at_end<'a>(&self, text: &'a [u8], pending: usize) -> Option<Vec<(usize, LastLine<'a>)>> {
        let (mut run, mut end) = (Vec::new(), text.len());
        while end > 0 {
            let line = text[..end].strip_suffix(b"\n").unwrap_or(&text[..end]);
            let start = self.syntax.closed_records(line.strip_suffix(b"\r").unwrap_or(line));
            let line = self.read_line(&text[start..end]);
            if !self.signs.fits_among_notes(&line) {
                break;
            } else if run.len() == MAX_RECORDS || text.len() + pending - start > MAX_BYTES {
                return None;
            }
            run.push((start, line));
            end = start;
        }
        run.reverse();
        (end > 0 || !self.is_in_long_run).then_some(run)
    }

    fn read_line<'a>(&self, record: &'a [u8]) -> LastLine<'a> {
        let mut line = LastLine::new();
        self.syntax.record(record, 0, |field| {
            line.is_sound &= !field.flaw.is_some_and(Flaw::is_bad_quote);
            line.push(field.content(record));
        });
        line
    }
}

/// Whether these typed rows are too many to be notes.
pub(super) fn are_too_many(rows: &Rows, run: Range<usize>) -> bool {
    run.len() > MAX_RECORDS || rows.size(run) > MAX_BYTES
}

impl NoteSigns {
    /// Like [`NoteFinder::find`] for the last `rows` of typed cells. The footer follows `table`.
    pub(super) fn find_in(
        self,
        rows: &Rows,
        table: Range<usize>,
        width: usize,
        is_comment: impl Fn(usize) -> bool,
    ) -> Option<(usize, SkippedNotes)> {
        let line = |row: usize| {
            let mut line = LastLine::new();
            rows.row(row)
                .filter(|_| !is_comment(row))
                .for_each(|cell| line.push(cell.text.as_bytes()));
            LastLine { width: line.width.max(width), ..line }
        };
        if self.are_pinned {
            let footer = (table.end..rows.len()).map(|row| (line(row), row - table.end, true));
            return Some((table.end, self.lost_row(footer)?));
        }
        let lines = table.clone().rev().take(MAX_RECORDS + 1).map(|row| (row, line(row)));
        let mut run = Vec::from_iter(lines.take_while(|(_, line)| self.fits_among_notes(line)));
        run.reverse();
        if are_too_many(rows, run.first()?.0..table.end) {
            return None;
        }
        self.first_note(&run, |start| table.end - start)
    }

    fn fits_among_notes(self, line: &LastLine) -> bool {
        line.is_sound && (line.cells.is_empty() || self.could_be_note(line))
    }

    /// Where the notes start in the `run` at the end of a file. `lines_from` counts the lines from
    /// such a start on.
    fn first_note(
        self,
        run: &[(usize, LastLine)],
        lines_from: impl FnOnce(usize) -> usize,
    ) -> Option<(usize, SkippedNotes)> {
        let first = (0..run.len()).find(|&at| {
            let follows_blank = at > 0 && run[at - 1].1.cells.is_empty();
            self.opens_notes(&run[at].1, follows_blank)
        })?;
        let mut cells = run[first..].iter().flat_map(|(_, line)| &line.cells);
        if cells.any(|(_, text)| wording::reports_trouble(text)) {
            return None;
        }
        let (start, opener) = &run[first];
        let lines = lines_from(*start) as u64;
        Some((*start, SkippedNotes { lines, text: opener.first().into(), lost_row: None }))
    }

    /// A pinned footer takes rows from a file that has fewer notes, or that was cut off.
    fn lost_row<'a>(
        self,
        footer: impl Iterator<Item = (LastLine<'a>, usize, bool)>,
    ) -> Option<SkippedNotes> {
        let mut filled = footer.filter(|(line, ..)| !line.cells.is_empty()).enumerate();
        let (_, (line, above, _)) = filled
            .find(|(at, (line, _, is_ended))| self.could_be_row(line, *at == 0, *is_ended))?;
        Some(SkippedNotes { lines: 0, text: line.first().into(), lost_row: Some(above as u64) })
    }
}
