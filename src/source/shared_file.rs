//! One open file, read in many places at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

/// An open file of which each clone has its own position.
#[derive(Clone)]
pub(super) struct SharedFile {
    file: Arc<Mutex<File>>,
    len: u64,
    position: u64,
}

impl SharedFile {
    pub(super) fn new(file: File, len: u64) -> SharedFile {
        SharedFile { file: Arc::new(Mutex::new(file)), len, position: 0 }
    }

    #[cfg(feature = "parquet")]
    pub(super) fn stamp(&self) -> io::Result<Option<super::stamp::Stamp>> {
        super::stamp::Stamp::of(&self.file.lock().unwrap_or_else(PoisonError::into_inner), 0)
    }
}

/// A file of which each clone reads the same number of bytes, or fails.
#[derive(Clone)]
pub(crate) struct Rereadable(pub(super) SharedFile);

impl Read for Rereadable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.0.len - self.0.position;
        match self.0.by_ref().take(left).read(buffer)? {
            0 if left > 0 && !buffer.is_empty() => Err(changed()),
            len => Ok(len),
        }
    }
}

pub(crate) fn changed() -> io::Error {
    io::Error::other("it was changed while it was being read")
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A damaged offset may be one that the operating system refuses.
        if self.position >= self.len {
            return Ok(0);
        }
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let len = file.read(buffer)?;
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
