//! Good rows: the copy of a file, from which the lines of its bad rows are cut.
//!
//! Nothing is parsed or written anew, so all that stays is as it was. What is kept moves up within
//! the same file, which costs less than filling a second one.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use encoding_rs::Encoding;

use super::lines::LineEnds;
use crate::engine::Judgement;
use crate::read::CODED_BREAKS;

/// Even, so that no unit of UTF-16 is parted.
const CHUNK_BYTES: u64 = 128 << 10;

pub(super) struct LineCutter<'a> {
    file: &'a File,
    ends: LineEnds,
    has_coded_breaks: bool,
    chunk: Vec<u8>,
    /// Where `line` starts or goes on in `chunk`.
    at: usize,
    line: u64,
    /// What has been kept of `chunk`.
    kept: Vec<u8>,
    /// Until something changes, what is kept is already in its place.
    has_changes: bool,
    read_to: u64,
    written_to: u64,
}

impl<'a> LineCutter<'a> {
    pub(super) fn new(file: &'a File, judgement: &Judgement) -> LineCutter<'a> {
        // A byte order mark stays, also if the first line goes.
        let start = Encoding::for_bom(&judgement.head).map_or(0, |(_, len)| len as u64);
        LineCutter {
            file,
            ends: LineEnds::of(judgement.encoding.encoding),
            has_coded_breaks: judgement.layout.syntax.has_coded_breaks,
            chunk: Vec::new(),
            at: 0,
            line: 1,
            kept: Vec::new(),
            has_changes: judgement.layout.syntax.has_coded_breaks,
            read_to: start,
            written_to: start,
        }
    }

    /// Cuts come in order.
    pub(super) fn cut(&mut self, lines: &Range<u64>) -> io::Result<()> {
        self.go_to(lines.start, true)?;
        self.has_changes = true;
        self.go_to(lines.end, false)
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        if !self.has_changes {
            return Ok(());
        }
        loop {
            self.kept.extend_from_slice(&self.chunk[self.at..]);
            if !self.next_chunk()? {
                return self.file.set_len(self.written_to);
            }
        }
    }

    fn go_to(&mut self, line: u64, keeps: bool) -> io::Result<()> {
        while self.line < line && (self.at < self.chunk.len() || self.next_chunk()?) {
            let rest = &self.chunk[self.at..];
            let (len, lines) = self.ends.pass(rest, line - self.line);
            if keeps {
                self.kept.extend_from_slice(&rest[..len]);
            }
            (self.at, self.line) = (self.at + len, self.line + lines);
        }
        Ok(())
    }

    /// Writes what was kept, and returns whether there is more to read.
    fn next_chunk(&mut self) -> io::Result<bool> {
        if self.has_coded_breaks {
            for (code, meaning) in CODED_BREAKS {
                self.kept.iter_mut().filter(|byte| **byte == code).for_each(|byte| *byte = meaning);
            }
        }
        if self.has_changes {
            self.file.seek(SeekFrom::Start(self.written_to))?;
            self.file.write_all(&self.kept)?;
        }
        self.written_to += self.kept.len() as u64;
        self.kept.clear();
        self.chunk.clear();
        self.chunk.reserve(CHUNK_BYTES as usize);
        self.file.seek(SeekFrom::Start(self.read_to))?;
        let len = self.file.take(CHUNK_BYTES).read_to_end(&mut self.chunk)?;
        // A last CR may be half of a CRLF.
        if len as u64 == CHUNK_BYTES && self.chunk.ends_with(self.ends.cr) {
            self.chunk.truncate(len - self.ends.cr.len());
        }
        (self.at, self.read_to) = (0, self.read_to + self.chunk.len() as u64);
        Ok(len > 0)
    }
}
