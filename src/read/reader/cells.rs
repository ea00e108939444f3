//! Typed cells to blocks. Nothing is decoded or split, but the table is found as it is in text.

use std::iter::repeat;

use crate::cancel::Cancel;
use crate::read::decode::SAMPLE_BYTES;
use crate::read::guess::{self, MAX_SAMPLE_LINES, Sample, Skipped};
use crate::read::notes::{self, NoteSigns};
use crate::read::{
    Block, Expectation, Layout, Limits, Position, SkippedNotes, Stop, Syntax, Transcript,
};
use crate::source::{CellKind, Cells, Rows, Sheet, TypedCell};

pub(crate) struct CellReader<'a> {
    source: Cells,
    /// Rows that have been read. The first `taken` have been handed out or skipped.
    ahead: Rows,
    taken: usize,
    /// Where the table ends in `ahead`, once the source has ended.
    end: Option<usize>,
    /// Why the source ended early. The rows before that point are delivered first.
    failure: Option<Stop>,
    footer_rows: usize,
    note_signs: Option<NoteSigns>,
    skipped_notes: Option<SkippedNotes>,
    keeps_blank_rows: bool,
    syntax: Syntax,
    limits: Limits,
    cancel: &'a Cancel,
    transcript: Option<&'a Transcript>,
}

impl<'a> CellReader<'a> {
    pub(super) fn new(source: Cells, expected: &Expectation<'a>) -> CellReader<'a> {
        let options = expected.options;
        CellReader {
            source,
            ahead: Rows::default(),
            taken: 0,
            end: None,
            failure: None,
            footer_rows: options.skip_footer.unwrap_or(0).try_into().unwrap_or(usize::MAX),
            note_signs: None,
            skipped_notes: None,
            keeps_blank_rows: options.keeps_blank_rows(),
            syntax: Syntax { comment: options.comment, ..Syntax::CSV },
            limits: expected.limits,
            cancel: expected.cancel,
            transcript: expected.transcript,
        }
    }

    /// Works out the layout from the first rows, and moves on to the table's first row.
    pub(super) fn find_table(
        &mut self,
        expected: &Expectation,
        sample: &mut Block,
    ) -> Result<Layout, Stop> {
        let mut layout = Layout {
            syntax: self.syntax,
            is_typed: true,
            is_sheet: self.source.sheet.is_some(),
            ..Layout::plain(0)
        };
        let mut skipped = self.skip_rows(expected.options.skip_lines.unwrap_or(0));
        let (mut row, mut has_comments) = (skipped.count + 1, false);
        while expected.options.guesses_layout() && self.has_row(0) && self.is_aside(self.taken) {
            has_comments |= self.is_comment(self.taken);
            layout.blank_above = (!has_comments).then_some(Position { row, line: row });
            (row, self.taken) = (row + 1, self.taken + 1);
        }
        let is_whole = self.load_sample(sample);
        if is_whole && let Some(stop) = self.failure.take() {
            return Err(stop);
        }
        sample.origin = Position { row, line: row };
        let no_text = Sample { text: b"", is_whole };
        guess::find_table(sample, &no_text, None, &mut skipped, expected, &mut layout);
        self.taken += (layout.origin.row - row) as usize;
        self.note_signs = layout.notes;
        if self.end.is_some() {
            self.find_end();
        }
        self.keep_filled_columns(&mut layout);
        Ok(layout)
    }

    /// A column that is empty in the sample is dropped from text, and a value in it makes its row
    /// ragged. A sheet knows if there is such a value, and keeps the column.
    fn keep_filled_columns(&self, layout: &mut Layout) {
        let Some(Sheet { last_rows, .. }) = &self.source.sheet else { return };
        let last = match self.end {
            Some(end) => layout.origin.row + (end - self.taken) as u64 - 1,
            None => last_rows.iter().max().unwrap_or(&0).saturating_sub(self.footer_rows as u64),
        };
        let data = layout.origin.row.max(layout.last_skipped_row.saturating_add(1))..=last;
        let mut dropped = last_rows.iter().skip(layout.width).take(layout.padding);
        let Some(kept) = dropped.rposition(|row| data.contains(row)).map(|at| at + 1) else {
            return;
        };
        (layout.width, layout.padding) = (layout.width + kept, layout.padding - kept);
        if let Some(header) = &mut layout.header {
            header.names.resize(layout.width, String::new());
        }
        layout.guessed.retain(|&guess| guess != "dropped_columns" || layout.padding > 0);
    }

    fn skip_rows(&mut self, count: u64) -> Skipped {
        let mut skipped = Skipped::default();
        while skipped.count < count && self.has_row(0) {
            skipped.count += 1;
            if !self.ahead.is_empty_row(self.taken) {
                let last = skipped.last.get_or_insert_default();
                last.start_typed();
                last.push_typed(self.cells(self.taken));
                last.origin = Position { row: skipped.count, line: skipped.count };
            }
            self.taken += 1;
        }
        skipped
    }

    /// Loads about as much as a sample of text holds, and at least two rows. Returns whether that
    /// is all of the table.
    fn load_sample(&mut self, sample: &mut Block) -> bool {
        sample.start_typed();
        let mut filled = 0;
        while self.has_row(sample.len()) {
            let row = self.taken + sample.len();
            let is_enough = sample.text.len() >= SAMPLE_BYTES
                && (filled >= 2 || sample.len() >= MAX_SAMPLE_LINES);
            if is_enough || self.load_row(row, sample).is_err() {
                return false;
            }
            filled += usize::from(!self.is_aside(row));
        }
        true
    }

    pub(super) fn has_more(&self) -> bool {
        self.end.is_none_or(|end| self.taken < end)
            || self.failure.is_some()
            || self.skipped_notes.is_some()
    }

    /// Loads `block` with about `bytes` of the next rows, and with the reason why none follow.
    pub(super) fn next(&mut self, block: &mut Block, bytes: usize) {
        block.start_typed();
        while self.has_row(0) && block.text.len() < bytes && block.stop.is_none() {
            block.stop = self.load_row(self.taken, block).err();
            self.taken += 1;
        }
        block.notes = None;
        if block.stop.is_none() && !self.has_row(0) {
            (block.stop, block.notes) = (self.failure.take(), self.skipped_notes.take());
        }
        block.is_last = !self.has_more();
    }

    fn load_row(&self, row: usize, block: &mut Block) -> Result<(), Stop> {
        if self.ahead.size(row..row + 1).saturating_sub(1) > self.limits.row_bytes {
            return Err(Stop::RowTooLong);
        } else if self.width_of(row) > self.limits.columns {
            return Err(Stop::TooManyColumns);
        }
        block.push_typed(self.cells(row).take(if self.is_comment(row) { 0 } else { usize::MAX }));
        Ok(())
    }

    /// A row at its full width.
    fn cells(&self, row: usize) -> impl Iterator<Item = TypedCell<'_>> {
        self.ahead.row(row).chain(repeat(TypedCell::NULL)).take(self.width_of(row))
    }

    /// An empty row that is no data is one null, like an empty line.
    fn width_of(&self, row: usize) -> usize {
        let is_skipped = !self.keeps_blank_rows && self.ahead.is_empty_row(row);
        if is_skipped { 1 } else { self.ahead.row(row).len().max(self.source.width).max(1) }
    }

    /// Only a sheet has comments, and none that start with `#`, as its errors do.
    fn is_comment(&self, row: usize) -> bool {
        let Some((mark, first)) = self.syntax.comment.zip(self.ahead.row(row).next()) else {
            return false;
        };
        self.source.sheet.is_some()
            && first.kind == CellKind::Text
            && first.text.as_bytes().starts_with(mark.as_bytes())
            && !first.text.starts_with('#')
    }

    /// Whether the row is a comment, or is empty and no data.
    fn is_aside(&self, row: usize) -> bool {
        self.is_comment(row) || (!self.keeps_blank_rows && self.ahead.is_empty_row(row))
    }

    /// Whether the table has a row `offset` places after those that were taken. It reads on until
    /// that row can be neither in the footer nor a note.
    fn has_row(&mut self, offset: usize) -> bool {
        loop {
            let (row, len) = (self.taken + offset, self.ahead.len());
            if let Some(end) = self.end {
                return row < end;
            } else if row.saturating_add(self.footer_rows) < len
                && (self.note_signs.is_none() || notes::are_too_many(&self.ahead, row + 1..len))
            {
                return true;
            }
            self.failure = self.read().err();
            if self.failure.is_some() {
                self.find_end();
            }
        }
    }

    fn read(&mut self) -> Result<(), Stop> {
        self.cancel.check_io()?;
        let held = self.taken..self.ahead.len();
        // What is held back as a possible footer counts as a row.
        if self.ahead.size(held.clone()) > self.limits.row_bytes.max(Limits::default().row_bytes) {
            return Err(Stop::RowTooLong);
        } else if self.taken > held.len() {
            let old = std::mem::take(&mut self.ahead);
            self.ahead.append(&old, held);
            self.taken = 0;
        }
        let Some(rows) = self.source.blocks.next().transpose()? else {
            self.find_end();
            return Ok(());
        };
        let start = self.ahead.len();
        self.ahead.append(&rows, 0..rows.len());
        if let Some(transcript) = self.transcript {
            let texts = |row| self.cells(row).map(|cell| cell.text.as_bytes());
            transcript.copy_rows((start..self.ahead.len()).map(texts));
        }
        Ok(())
    }

    fn find_end(&mut self) {
        let footer = self.ahead.len().saturating_sub(self.footer_rows).max(self.taken);
        let signs = self.note_signs.filter(|_| self.failure.is_none());
        let (rows, width) = (self.taken..footer, self.source.width);
        let is_comment = |row| self.is_comment(row);
        let notes = signs.and_then(|signs| signs.find_in(&self.ahead, rows, width, is_comment));
        self.end = Some(notes.as_ref().map_or(footer, |&(start, _)| start));
        self.skipped_notes = notes.map(|(_, notes)| notes);
    }
}
