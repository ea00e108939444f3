//! A byte buffer that can be read into again and again without being zeroed each time.

use std::io::{self, Read};
use std::ops::{Deref, DerefMut, Range};

#[derive(Debug, Default)]
pub(crate) struct Buffer {
    bytes: Vec<u8>,
    len: usize,
}

impl Buffer {
    /// The next `len` bytes past the end, for [`Buffer::set_len`] to take in once they are written.
    pub(crate) fn spare(&mut self, len: usize) -> &mut [u8] {
        if self.bytes.len() < self.len + len {
            self.bytes.resize(self.len + len, 0);
        }
        &mut self.bytes[self.len..self.len + len]
    }

    pub(crate) fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    pub(crate) fn extend(&mut self, bytes: &[u8]) {
        self.spare(bytes.len()).copy_from_slice(bytes);
        self.len += bytes.len();
    }

    /// Returns the copy.
    pub(crate) fn extend_from_within(&mut self, range: Range<usize>) -> &mut [u8] {
        self.spare(range.len());
        self.bytes.copy_within(range.clone(), self.len);
        self.len += range.len();
        &mut self.bytes[self.len - range.len()..self.len]
    }

    pub(crate) fn remove(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.bytes.copy_within(range.end..self.len, range.start);
            self.len -= range.len();
        }
    }

    /// Reads until the buffer holds `len` bytes. False means that the input ended first.
    pub(crate) fn fill(&mut self, input: &mut dyn Read, len: usize) -> io::Result<bool> {
        while self.len < len {
            match input.read(self.spare(len - self.len)) {
                Ok(0) => return Ok(false),
                Ok(count) => self.len += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    }

    /// The contents, followed by bytes of no meaning that let whole words be loaded near the end.
    pub(crate) fn padded(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.len]
    }
}
