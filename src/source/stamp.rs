//! Notices that a file was cut or rewritten while it was read. A read only sees an early end.

use std::fs::File;
use std::io;
use std::time::SystemTime;

/// A regular file's state at one moment.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp {
    pub len: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    /// `earlier_len` is the length a moment ago, or 0 if unknown. If the file has shrunk since, that counts.
    /// `None` for what has no length to go by: a pipe, a device, or a file that says it is empty.
    pub(super) fn of(file: &File, earlier_len: u64) -> io::Result<Option<Stamp>> {
        let metadata = file.metadata()?;
        let stamp =
            Stamp { len: metadata.len().max(earlier_len), modified: metadata.modified().ok() };
        Ok((metadata.is_file() && stamp.len > 0).then_some(stamp))
    }

    /// Fails unless a read that ended at the offset `end` has seen the whole of one version of
    /// `file`. A file may grow meanwhile, as a log does.
    pub(super) fn confirm(self, file: &File, end: u64) -> io::Result<()> {
        let now = file.metadata()?;
        if end < self.len || now.len() < end {
            Err(io::Error::other("it was truncated while it was being read"))
        } else if now.len() == self.len && now.modified().ok() != self.modified {
            Err(io::Error::other("it was changed while it was being read"))
        } else {
            Ok(())
        }
    }
}
