//! A copy of a table's bytes, made as they are read: unpacked, and not yet decoded. Typed cells
//! have no bytes, so their copy is CSV.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Bytes stay in memory until this many are waiting. Only then do they go to the file.
const MAX_HELD_BYTES: usize = 4 << 20;
const TAKEN_FROM_FILE: u64 = 128 << 10;

/// What is written out comes from this copy and not from a second reading, so it is what was
/// checked, also if the file changes or is a pipe.
#[derive(Debug)]
pub(crate) struct Transcript {
    head: OnceLock<Vec<u8>>,
    /// `None` if only the head is wanted.
    backlog: Option<Mutex<Backlog>>,
}

/// The bytes that have not been taken: first those in the file, and then those that are held.
#[derive(Debug)]
struct Backlog {
    /// A byte has the same offset here as in the table.
    file: File,
    in_file: Range<u64>,
    held: Vec<u8>,
    /// The check goes on without the copy.
    failure: Option<io::Error>,
}

impl Backlog {
    fn store(&mut self) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.in_file.end))?;
        self.file.write_all(&self.held)?;
        self.in_file.end += self.held.len() as u64;
        self.held.clear();
        Ok(())
    }
}

impl Transcript {
    pub(crate) fn new(file: Option<File>) -> Transcript {
        let backlog = |file| Backlog { file, in_file: 0..0, held: Vec::new(), failure: None };
        Transcript { head: OnceLock::new(), backlog: file.map(backlog).map(Mutex::new) }
    }

    fn backlog(&self) -> Option<MutexGuard<'_, Backlog>> {
        Some(self.backlog.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Copies `head`, and then all that is read from `rest`.
    pub(super) fn follow<'a>(
        &'a self,
        head: &[u8],
        rest: Box<dyn Read + Send + 'a>,
    ) -> Box<dyn Read + Send + 'a> {
        self.copy(self.head.get_or_init(|| head.into()));
        Box::new(Transcribed { input: rest, transcript: self })
    }

    /// Whether more than the head is wanted.
    pub(super) fn is_whole(&self) -> bool {
        self.backlog.is_some()
    }

    /// Copies typed rows, each as one record.
    pub(super) fn copy_rows<'a>(&self, rows: impl Iterator<Item = impl Iterator<Item = &'a [u8]>>) {
        if !self.is_whole() {
            return;
        }
        let mut csv = String::new();
        for row in rows {
            for text in row.map(String::from_utf8_lossy) {
                // Without quotes, these starts would be taken for a comment and a byte order mark.
                if text.starts_with(['#', '\u{FEFF}']) || text.contains([',', '"', '\n', '\r']) {
                    csv.extend(["\"", &text.replace('"', "\"\""), "\","]);
                } else {
                    csv.extend([&text, ","]);
                }
            }
            csv.pop();
            csv.push('\n');
        }
        self.copy(csv.as_bytes());
    }

    fn copy(&self, bytes: &[u8]) {
        let Some(mut backlog) = self.backlog().filter(|backlog| backlog.failure.is_none()) else {
            return;
        };
        backlog.held.extend_from_slice(bytes);
        if backlog.held.len() > MAX_HELD_BYTES {
            backlog.failure = backlog.store().err();
        }
    }

    /// The first bytes.
    pub(crate) fn head(&self) -> &[u8] {
        self.head.get().map_or(&[], Vec::as_slice)
    }

    /// Moves the next bytes to the end of `out`. There are none only if all that has been read so
    /// far has been taken. Their place in the file is then free for other use.
    pub(crate) fn take(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let Some(mut backlog) = self.backlog() else { return Ok(()) };
        let Backlog { file, in_file, held, failure } = &mut *backlog;
        if let Some(error) = failure.take() {
            return Err(error);
        }
        if !in_file.is_empty() {
            let (start, len) = (out.len(), TAKEN_FROM_FILE.min(in_file.end - in_file.start));
            out.resize(start + len as usize, 0);
            file.seek(SeekFrom::Start(in_file.start))?;
            file.read_exact(&mut out[start..])?;
            in_file.start += len;
        }
        if in_file.is_empty() {
            in_file.end += held.len() as u64;
            in_file.start = in_file.end;
            if out.is_empty() { std::mem::swap(out, held) } else { out.append(held) }
        }
        Ok(())
    }

    /// Puts all that has not been taken in the file.
    pub(crate) fn store(&self) -> io::Result<()> {
        let Some(mut backlog) = self.backlog() else { return Ok(()) };
        backlog.failure.take().map_or_else(|| backlog.store(), Err)
    }
}

struct Transcribed<'a> {
    input: Box<dyn Read + Send + 'a>,
    transcript: &'a Transcript,
}

impl Read for Transcribed<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(out)?;
        self.transcript.copy(&out[..len]);
        Ok(len)
    }
}

#[test]
fn bytes_are_taken_in_order_whether_they_were_held_or_stored() {
    let bytes: Vec<u8> = (0..=250).cycle().take(3 * MAX_HELD_BYTES).collect();
    let (transcript, mut taken) = (Transcript::new(tempfile::tempfile().ok()), Vec::new());
    let mut has_stored = false;
    for (at, piece) in bytes.chunks(MAX_HELD_BYTES / 10).enumerate() {
        transcript.copy(piece);
        has_stored |= !transcript.backlog().unwrap().in_file.is_empty();
        if !(3..=16).contains(&at) {
            transcript.take(&mut taken).unwrap();
        }
    }
    (0..100).for_each(|_| transcript.take(&mut taken).unwrap());
    assert!(has_stored && taken == bytes);
}
