//! A copy of a table's bytes, made as they are read: unpacked, and not yet decoded.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::{Mutex, OnceLock, PoisonError};

/// What is written out comes from this copy and not from a second reading, so it is what was
/// checked, also if the file changes or is a pipe.
#[derive(Debug)]
pub(crate) struct Transcript {
    /// `None` if only the head is wanted.
    file: Option<File>,
    head: OnceLock<Vec<u8>>,
    /// The check goes on without the copy.
    failure: Mutex<Option<io::Error>>,
}

impl Transcript {
    pub(crate) fn new(file: Option<File>) -> Transcript {
        Transcript { file, head: OnceLock::new(), failure: Mutex::new(None) }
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

    fn copy(&self, bytes: &[u8]) {
        if let Some(mut file) = self.file.as_ref()
            && let Err(error) = file.write_all(bytes)
        {
            self.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
        }
    }

    /// The first bytes, unless the copy is not whole.
    pub(crate) fn into_head(self) -> io::Result<Vec<u8>> {
        match self.failure.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some(error) => Err(error),
            None => Ok(self.head.into_inner().unwrap_or_default()),
        }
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
