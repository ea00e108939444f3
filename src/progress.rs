//! Counters for a progress bar.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How far a run has got. Any thread may look while it runs.
#[derive(Debug, Default)]
pub struct Progress {
    pub(crate) found: AtomicU64,
    pub(crate) done: AtomicU64,
    pub(crate) large_bytes: AtomicU64,
    pub(crate) large_bytes_read: AtomicU64,
}

impl Progress {
    /// The files that are done, and those that have been found so far.
    pub fn files(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.found.load(Relaxed))
    }

    /// The bytes read of large files, and the size of those that have been opened so far.
    pub fn bytes(&self) -> (u64, u64) {
        (self.large_bytes_read.load(Relaxed), self.large_bytes.load(Relaxed))
    }
}
