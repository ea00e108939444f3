//! A compressed tar can only be read from its start. So that many members do not cost many passes,
//! the first read of one unpacks all of its kind to a temporary file.

use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use crate::cancel::Cancel;
use crate::source::Compression;
use crate::source::shared_file::SharedFile;
use crate::source::stored::{StoredFile, copy, no_temporary_file};

/// Some members of a compressed tar, one after another.
pub(crate) struct Spool {
    archive: Arc<StoredFile>,
    compression: Compression,
    /// Where the members are in the unpacked tar, in order.
    ranges: Vec<Range<u64>>,
    /// The temporary file, and how many more reads it is kept for.
    unpacked: Mutex<Option<(SharedFile, usize)>>,
}

impl Spool {
    pub(super) fn new(
        archive: Arc<StoredFile>,
        compression: Compression,
        ranges: Vec<Range<u64>>,
    ) -> Spool {
        Spool { archive, compression, ranges, unpacked: Mutex::new(None) }
    }

    /// The file goes after as many reads as it has members, so that a run over thousands of
    /// archives keeps only a few unpacked.
    pub(super) fn open(&self, cancel: &Cancel) -> io::Result<SharedFile> {
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        let (file, reads_left) = match unpacked.take() {
            Some(unpacked) => unpacked,
            None => (self.unpack(cancel)?, self.ranges.len()),
        };
        if reads_left > 1 {
            *unpacked = Some((file.clone(), reads_left - 1));
        }
        Ok(file)
    }

    fn unpack(&self, cancel: &Cancel) -> io::Result<SharedFile> {
        let mut input = self.compression.unpack(self.archive.open()?);
        let mut output = BufWriter::new(tempfile::tempfile().map_err(no_temporary_file)?);
        let (mut position, mut len) = (0, 0);
        for range in &self.ranges {
            copy(input.by_ref().take(range.start - position), io::sink(), cancel)?;
            len += copy(input.by_ref().take(range.end - range.start), &mut output, cancel)?;
            position = range.end;
        }
        output.flush().map_err(no_temporary_file)?;
        Ok(SharedFile::new(output.into_inner()?, len))
    }
}
