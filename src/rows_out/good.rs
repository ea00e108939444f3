//! Good rows: the copy of a file, from which the lines of its bad rows are cut.
//!
//! Nothing is parsed or written anew, so the kept lines stay byte for byte. They are written over
//! the transcript's own file, which is safe because writing never gets ahead of reading.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::lines::{LineEnds, pass_rows};
use crate::read::{Layout, Transcript};

const WRITTEN_AT_ONCE: usize = 32 << 10;

#[derive(Debug)]
pub(super) struct LineCutter {
    transcript: Arc<Transcript>,
    file: File,
    ends: LineEnds,
    /// For typed cells, in which a line is a row: whether `ahead` starts within quotes.
    is_in_quotes: Option<bool>,
    chunk: Vec<u8>,
    /// The part of `chunk` in which `line` starts or goes on. What follows needs the next chunk.
    ahead: Range<usize>,
    line: u64,
    /// What has been kept, and not yet written.
    kept: Vec<u8>,
    /// The bytes of a byte order mark that have not been passed.
    mark_len: usize,
    written: u64,
}

impl LineCutter {
    pub(super) fn new(
        transcript: Arc<Transcript>,
        file: File,
        layout: &Layout,
        ends: LineEnds,
    ) -> LineCutter {
        LineCutter {
            mark_len: Encoding::for_bom(transcript.head()).map_or(0, |(_, len)| len),
            transcript,
            file,
            ends,
            is_in_quotes: (layout.is_typed && !layout.is_json_lines).then_some(false),
            chunk: Vec::new(),
            ahead: 0..0,
            line: 1,
            kept: Vec::new(),
            written: 0,
        }
    }

    /// Cuts come in order, and only of lines that have been read.
    pub(super) fn cut(&mut self, lines: &Range<u64>) -> io::Result<()> {
        self.keep_to(lines.start)?;
        self.go_to(lines.end, false)
    }

    pub(super) fn keep_to(&mut self, line: u64) -> io::Result<()> {
        self.go_to(line, true)
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        loop {
            self.kept.extend_from_slice(&self.chunk[self.ahead.clone()]);
            if !self.next_chunk()? {
                self.write_kept()?;
                return self.file.set_len(self.written);
            }
        }
    }

    fn go_to(&mut self, line: u64, keeps: bool) -> io::Result<()> {
        while self.line < line && (!self.ahead.is_empty() || self.next_chunk()?) {
            let rest = &self.chunk[self.ahead.clone()];
            let (len, lines) = match &mut self.is_in_quotes {
                Some(is_in_quotes) => pass_rows(rest, line - self.line, is_in_quotes),
                None => self.ends.pass(rest, line - self.line),
            };
            if keeps {
                self.kept.extend_from_slice(&rest[..len]);
            }
            self.ahead.start += len;
            self.line += lines;
        }
        Ok(())
    }

    fn write_kept(&mut self) -> io::Result<()> {
        self.file.write_all(&self.kept)?;
        self.written += self.kept.len() as u64;
        self.kept.clear();
        Ok(())
    }

    /// Returns whether there was more to take.
    fn next_chunk(&mut self) -> io::Result<bool> {
        if self.kept.len() >= WRITTEN_AT_ONCE {
            self.write_kept()?;
        }
        self.chunk.drain(..self.ahead.end);
        self.transcript.take(&mut self.chunk)?;
        // A byte order mark stays, also if the first line goes.
        let start = std::mem::take(&mut self.mark_len).min(self.chunk.len());
        self.kept.extend_from_slice(&self.chunk[..start]);
        // Half a unit of UTF-16 waits for the next chunk. So does a last CR, as LF may follow it.
        let units = &self.chunk[..self.chunk.len() - self.chunk.len() % self.ends.cr.len()];
        let end = units.strip_suffix(self.ends.cr).unwrap_or(units).len();
        // A line is asked for only once what follows it has been read, so this is the file's end.
        self.ahead = start..if end <= start { self.chunk.len() } else { end };
        Ok(!self.ahead.is_empty())
    }
}
