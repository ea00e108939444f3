//! Text to chunks of whole records: the part of reading that must run in order.

use std::io::Read;

use encoding_rs::UTF_8;

use crate::read::decode::{SAMPLE_BYTES, Text};
use crate::read::guess::{self, MAX_SAMPLE_LINES, Sample, Skipped};
use crate::read::lines::first_line;
use crate::read::notes::NoteFinder;
use crate::read::split::{SHOWN_OF_UNCLOSED, not_utf8};
use crate::read::{
    Block, Buffer, Delimiter, Expectation, Flaw, Layout, Limits, Position, SkippedNotes, Stop,
    Syntax, TextEncoding, sniff,
};
use crate::source::Compression;
use crate::value::trim;

pub(crate) struct TextReader<'a> {
    text: Text<'a>,
    /// Text that has been read, and not yet handed out.
    ahead: &'a mut Buffer,
    /// Where in `ahead` that starts, once the table has begun.
    taken: usize,
    syntax: Syntax,
    limits: Limits,
    footer_lines: u64,
    note_finder: Option<NoteFinder>,
    /// Once the end has been reached.
    skipped_notes: Option<SkippedNotes>,
}

impl<'a> TextReader<'a> {
    /// `ahead` is scratch space.
    pub(super) fn open(
        input: &'a mut (dyn Read + Send),
        expected: &Expectation<'a>,
        ahead: &'a mut Buffer,
    ) -> Result<TextReader<'a>, Stop> {
        let options = expected.options;
        ahead.set_len(0);
        Ok(TextReader {
            text: Text::open(input, options.encoding, expected, ahead)?,
            ahead,
            taken: 0,
            syntax: options
                .syntax(options.delimiter.unwrap_or(Delimiter::of_name(expected.is_tsv))),
            limits: expected.limits,
            footer_lines: options.skip_footer.unwrap_or(0),
            note_finder: None,
            skipped_notes: None,
        })
    }

    /// Works out the file's layout from its start, and moves on to the table's first row. `scratch`
    /// is overwritten.
    pub(super) fn find_table(
        &mut self,
        expected: &Expectation,
        scratch: &mut Block,
    ) -> Result<Layout, Stop> {
        let mut skipped = self.skip_lines(expected.options.skip_lines.unwrap_or(0))?;
        let (is_utf8, encoding) = (self.is_utf8(), self.encoding());
        let sample = self.sample()?;
        if skipped.count == 0
            && let Some(other) = sniff::document(sample.text, sample.is_whole)
        {
            return Err(Stop::NotCsv(other.into()));
        }
        let (layout, start) = guess::layout_of_text(&sample, &mut skipped, expected, scratch);
        let origin = Position { row: skipped.count + 1, line: skipped.count + 1 };
        if is_utf8
            && let Some((_, stop)) = not_utf8::find(sample.text, origin, &layout.syntax, encoding)
        {
            return Err(stop);
        }
        (self.taken, self.syntax) = (start, layout.syntax);
        self.note_finder = layout.notes.map(|signs| NoteFinder::new(signs, layout.syntax));
        Ok(layout)
    }

    fn skip_lines(&mut self, count: u64) -> Result<Skipped, Stop> {
        let (mut skipped, mut at) = (Skipped::default(), 0);
        while skipped.count < count && !(self.text.has_ended() && at == self.ahead.len()) {
            let (line, next) = first_line(&self.ahead[at..]);
            if line.len() > self.limits.row_bytes.max(SAMPLE_BYTES) {
                return Err(Stop::RowTooLong);
            } else if at + next < self.ahead.len() || self.text.has_ended() {
                let origin = Position { row: skipped.count + 1, line: skipped.count + 1 };
                if self.is_utf8()
                    && let Some((_, stop)) =
                        not_utf8::find(line, origin, &self.syntax, self.encoding())
                {
                    return Err(stop);
                }
                skipped.count += 1;
                if !trim(line).is_empty() {
                    let last = skipped.last.get_or_insert_default();
                    last.load(line);
                    last.origin = origin;
                }
                at += next;
            } else {
                self.ahead.remove(0..std::mem::take(&mut at));
                self.text.fill(self.ahead, self.ahead.len() * 2 + SAMPLE_BYTES);
            }
        }
        self.ahead.remove(0..at);
        Ok(skipped)
    }

    /// The first 64 KiB in whole lines, or as much more as two records take.
    fn sample(&mut self) -> Result<Sample<'_>, Stop> {
        let mut len = SAMPLE_BYTES;
        let (end, is_whole) = loop {
            self.text.fill(self.ahead, len + 1);
            let is_whole = self.ahead.len() <= len;
            if is_whole && let Some(stop) = self.text.failure.take() {
                return Err(stop);
            }
            let text = &self.ahead[..self.ahead.len().min(len)];
            let text = &text[..before_footer(text, self.footer_lines)];
            if is_whole {
                let end = if len > SAMPLE_BYTES { self.after_two_records(text) } else { None };
                let end = end.unwrap_or(text.len());
                break (end, end == text.len());
            }
            let whole = self.syntax.whole_records(text);
            if let Some(end) = self.after_two_records(&text[..whole]) {
                break (if len == SAMPLE_BYTES { whole } else { end }, false);
            } else if text.len() - whole > self.limits.row_bytes || len / 2 > self.limits.row_bytes
            {
                break (whole, false);
            }
            len += len.min(16 << 20);
        };
        Ok(Sample { text: &self.ahead[..end], is_whole })
    }

    /// Blank lines and comments do not count, unless there are so many that the search must end.
    fn after_two_records(&self, text: &[u8]) -> Option<usize> {
        let (mut at, mut count) = (0, 0);
        for _ in 0..MAX_SAMPLE_LINES {
            if count == 2 {
                break;
            }
            let frame = (at < text.len()).then(|| self.syntax.record(text, at, |_| {}))?;
            let record = trim(&text[at..frame.end]);
            count += usize::from(!record.is_empty() && !record.starts_with(b"# "));
            at = frame.next;
        }
        Some(at)
    }

    pub(super) fn has_more(&self) -> bool {
        !self.is_drained() || self.text.failure.is_some()
    }

    fn is_drained(&self) -> bool {
        self.text.has_ended() && self.taken == self.ahead.len()
    }

    /// Appends to `text` until it holds `len` bytes, or there are no more.
    fn fill(&mut self, text: &mut Buffer, len: usize) {
        let end = self.ahead.len().min(self.taken + len.saturating_sub(text.len()));
        text.extend(&self.ahead[std::mem::replace(&mut self.taken, end)..end]);
        self.text.fill(text, len);
    }

    /// Undoes the reading of `rest`, the last bytes that `fill` gave.
    fn put_back(&mut self, rest: &[u8]) {
        if self.taken < self.ahead.len() {
            self.taken -= rest.len();
        } else {
            self.taken = 0;
            self.ahead.set_len(0);
            self.ahead.extend(rest);
        }
    }

    /// Loads `block` with about `len` bytes of records, or with the reason why there are none.
    pub(super) fn next(&mut self, block: &mut Block, len: usize) {
        block.stop = self.take_records(&mut block.text, len).err();
        if block.stop.is_some() {
            block.text.set_len(0);
        }
        block.seal();
        self.describe(block);
    }

    /// Whether `block` already holds the last block, split. The guess leaves a small file so.
    pub(super) fn is_rest_in(&self, block: &Block, len: usize) -> bool {
        let rest = &self.ahead[self.taken..];
        self.text.has_ended()
            && self.text.failure.is_none()
            && self.footer_lines == 0
            && rest.len() <= len
            && block.is_split_from(rest)
            && self.note_finder.as_ref().is_none_or(|it| it.find(rest, rest.len()).is_none())
    }

    /// Like [`TextReader::next`], for a block that [holds the rest](TextReader::is_rest_in).
    pub(super) fn end_with(&mut self, block: &mut Block) {
        self.taken = self.ahead.len();
        self.describe(block);
    }

    fn describe(&self, block: &mut Block) {
        block.stops_at_bad_byte = self.is_utf8();
        block.notes.clone_from(&self.skipped_notes);
        (block.encoding, block.is_last) = (self.encoding(), !self.has_more());
    }

    fn take_records(&mut self, text: &mut Buffer, mut len: usize) -> Result<(), Stop> {
        text.set_len(0);
        let usual_len = len;
        loop {
            self.fill(text, len);
            let is_last = self.is_drained() && text.len() <= len;
            let usable = before_footer(&text[..text.len().min(len)], self.footer_lines);
            // After one long row, short ones must not fill a block of its size with cells.
            let long_row =
                (len > usual_len).then(|| self.syntax.record(&text[..usable], 0, |_| {}).next);
            let long_row = long_row.filter(|&end| end > usual_len && end + usual_len < usable);
            // A long note stays with the notes below it.
            let long_row = long_row.filter(|&end| {
                let finder = self.note_finder.as_mut();
                finder.is_none_or(|finder| finder.settled(&text[..end], text.len() - end) > 0)
            });
            if is_last && self.text.failure.is_none() && long_row.is_none() {
                let notes = self.note_finder.as_ref().and_then(|finder| finder.find(text, usable));
                let end = notes.as_ref().map_or(usable, |&(start, _)| start);
                // A footer that is not UTF-8 stays, for splitting to find.
                if !self.is_utf8() || str::from_utf8(&text[end..]).is_ok() {
                    text.set_len(end);
                }
                self.skipped_notes = notes.map(|(_, notes)| notes);
                return Ok(());
            }
            let whole = long_row.unwrap_or_else(|| self.syntax.whole_records(&text[..usable]));
            if whole > 0 {
                let settled = match &mut self.note_finder {
                    Some(finder) if !is_last => finder.settled(&text[..whole], text.len() - whole),
                    _ => whole,
                };
                if settled > 0 {
                    self.put_back(&text[settled..]);
                    text.set_len(settled);
                    return Ok(());
                }
            } else if is_last {
                return self.text.failure.take().map_or(Ok(()), Err);
            } else if usable > self.limits.row_bytes + 1 {
                return self.drain_open_quote(text, usable);
            } else if len / 2 > self.limits.row_bytes.max(SAMPLE_BYTES) {
                // What is held back as a possible footer counts as a row.
                return Err(Stop::RowTooLong);
            }
            len += len.min(16 << 20);
        }
    }

    /// A row past the limit is most often a quote left open. If nothing ever closes it, that is
    /// a fault to report; `text` is then cut down to the start of the row.
    fn drain_open_quote(&mut self, text: &mut Buffer, usable: usize) -> Result<(), Stop> {
        let mut open = None;
        self.syntax.record(&text[..self.limits.row_bytes.min(usable)], 0, |field| {
            open = (field.flaw == Some(Flaw::UnclosedQuote)).then_some(field.range.start);
        });
        let open = open.ok_or(Stop::RowTooLong)?;
        let shown = (open + 1 + first_line(&text[open + 1..usable]).0.len())
            .min(open + 1 + SHOWN_OF_UNCLOSED);
        // Half a character would be taken for a bad byte.
        let shown = match str::from_utf8(&text[..shown]) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => shown,
        };
        let start = text[..shown].to_vec();
        let mut at = open + 1;
        loop {
            at = match self.syntax.closing_quote(text, at) {
                Ok(close) if close + 1 < text.len() || self.is_drained() => {
                    return Err(Stop::RowTooLong);
                }
                Err(_) if self.is_drained() => break,
                Ok(undecided) | Err(undecided) => undecided,
            };
            text.remove(0..std::mem::take(&mut at));
            self.fill(text, SAMPLE_BYTES);
        }
        text.set_len(0);
        text.extend(&start);
        // The cut may have split a doubled quote, whose first half would then close the field.
        if self.syntax.closing_quote(text, open + 1).is_ok() {
            text.extend(&start[shown - 1..]);
        }
        self.text.failure.take().map_or(Ok(()), Err)
    }

    pub(super) fn encoding(&self) -> TextEncoding {
        self.text.encoding
    }

    fn is_utf8(&self) -> bool {
        self.text.encoding.encoding == UTF_8
    }

    pub(super) fn compression(&self) -> Option<Compression> {
        self.text.compression
    }
}

/// Where the last `lines` lines of `text` start. Blank lines after them are not counted.
fn before_footer(text: &[u8], lines: u64) -> usize {
    if lines == 0 {
        return text.len();
    }
    let mut rest = text.trim_ascii_end();
    for _ in 1..lines {
        let Some(end) = memchr::memrchr2(b'\n', b'\r', rest) else { return 0 };
        rest = &rest[..end - usize::from(rest[..=end].ends_with(b"\r\n"))];
    }
    memchr::memrchr2(b'\n', b'\r', rest).map_or(0, |end| end + 1)
}
