//! Holds the pages of a row group to `--max-memory`, before they are unpacked or decoded.

use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::errors::too_large;

pub(super) struct Budget {
    most: u64,
    spent: AtomicU64,
    /// The part of `spent` for pages that only the current batch still needs.
    retired: AtomicU64,
}

impl Budget {
    pub(super) fn new(most: usize) -> Budget {
        Budget { most: most as u64, spent: 0.into(), retired: 0.into() }
    }

    pub(super) fn spend(&self, bytes: u64) -> io::Result<()> {
        if self.spent.fetch_add(bytes, Relaxed) + bytes > self.most {
            let most = self.most >> 20;
            return Err(too_large(format!(
                "its pages need more than {most} MiB at once; raise --max-memory"
            )));
        }
        Ok(())
    }

    pub(super) fn retire(&self, bytes: u64) {
        self.retired.fetch_add(bytes, Relaxed);
    }

    pub(super) fn start_batch(&self) {
        self.spent.fetch_sub(self.retired.swap(0, Relaxed), Relaxed);
    }
}
