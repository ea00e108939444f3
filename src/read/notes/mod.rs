//! Notes below a table. They can be told only at the end of the file, so the reader holds back the
//! lines that could be notes until it knows whether a row follows.

mod signs;
mod wording;

use super::class::is_intruder;
use super::lines::{first_line, line_breaks};
use super::{Flaw, SkippedNotes, Syntax};
use crate::value::trim;
use signs::LastLine;
pub(crate) use signs::NoteSigns;

/// A longer run of lines that could be notes is read as data.
const MAX_RECORDS: usize = 1000;
const MAX_BYTES: usize = 256 << 10;
/// A record with more cells that are not empty is no note.
const MAX_CELLS: usize = 8;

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
            return self.find_lost_row(&text[footer..]).map(|lost| (footer, lost));
        }
        let run = self.run_at_end(text, 0)?;
        let first = (0..run.len()).find(|&at| {
            let follows_blank = at > 0 && run[at - 1].1.cells.is_empty();
            self.signs.opens_notes(&run[at].1, follows_blank)
        })?;
        let mut cells = run[first..].iter().flat_map(|(_, line)| &line.cells);
        if cells.any(|(_, text)| wording::reports_trouble(text)) {
            return None;
        }
        let (start, opener) = &run[first];
        let lines = line_breaks(text[*start..].trim_ascii_end()) as u64 + 1;
        Some((*start, SkippedNotes { lines, text: opener.first().into(), lost_row: None }))
    }

    /// A pinned footer takes rows from a file that has fewer notes, or that was cut off.
    fn find_lost_row(&self, footer: &[u8]) -> Option<SkippedNotes> {
        let (mut at, mut is_first) = (0, true);
        while at < footer.len() {
            let frame = self.syntax.record(footer, at, |_| {});
            let (line, _) = self.read_line(&footer[at..frame.next]);
            if !line.cells.is_empty() {
                let is_ended = first_line(&footer[at..]).0.len() < footer.len() - at;
                if self.signs.could_be_row(&line, is_first, is_ended) {
                    let lost_row = Some(line_breaks(&footer[..at]) as u64);
                    return Some(SkippedNotes { lines: 0, text: line.first().into(), lost_row });
                }
                is_first = false;
            }
            at = frame.next;
        }
        None
    }

    /// The records at the end of `text` that are blank or could be notes, with their starts. `None`
    /// if there are too many.
    fn run_at_end<'a>(&self, text: &'a [u8], pending: usize) -> Option<Vec<(usize, LastLine<'a>)>> {
        let (mut run, mut end) = (Vec::new(), text.len());
        while end > 0 {
            let line = text[..end].strip_suffix(b"\n").unwrap_or(&text[..end]);
            let start = self.syntax.closed_records(line.strip_suffix(b"\r").unwrap_or(line));
            let (line, is_sound) = self.read_line(&text[start..end]);
            if !is_sound || !(line.cells.is_empty() || self.signs.could_be_note(&line)) {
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

    /// Also tells whether the record is sound: a fault in it must be seen and reported.
    fn read_line<'a>(&self, record: &'a [u8]) -> (LastLine<'a>, bool) {
        let mut line = LastLine { cells: Vec::new(), width: 0, has_spaced_delimiters: true };
        let mut is_sound = true;
        self.syntax.record(record, 0, |field| {
            is_sound &= !field.flaw.is_some_and(Flaw::is_bad_quote);
            let cell = field.content(record);
            let text = trim(cell);
            line.has_spaced_delimiters &= line.width == 0 || cell.starts_with(b" ");
            if !text.is_empty() && line.cells.len() == MAX_CELLS {
                is_sound = false;
            } else if !text.is_empty() {
                is_sound &= !text.contains(&0)
                    && !is_intruder(text)
                    && (self.syntax.has_coded_breaks || str::from_utf8(text).is_ok());
                line.cells.push((line.width, String::from_utf8_lossy(text)));
            }
            line.width += 1;
        });
        (line, is_sound)
    }
}
