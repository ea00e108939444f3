//! Keeps a small archive from unpacking into a huge one.

use std::io::{self, Read};

use super::errors::damaged;
use crate::source::Refusal;

/// Any archive may unpack to this many bytes.
const FREE_BYTES: u64 = 1 << 30;
/// A larger member may be this many times as large as the file on disk.
const MAX_MEMBER_EXPANSION: u64 = 200;
/// All members together may be this many times as large, which is more than deflate can do.
const MAX_EXPANSION: u64 = 1100;
/// What each member counts for besides its bytes, so that their number is bounded too.
const BYTES_A_MEMBER: u64 = 4096;

/// What a file on disk may still unpack to. The archives within it share one budget.
pub(crate) struct Budget {
    largest_member: u64,
    left: u64,
}

impl Budget {
    pub(crate) fn new(packed_len: u64) -> Budget {
        let times = |expansion: u64| FREE_BYTES.max(packed_len.saturating_mul(expansion));
        Budget { largest_member: times(MAX_MEMBER_EXPANSION), left: times(MAX_EXPANSION) }
    }

    pub(super) fn allow_member(&self, len: u64) -> io::Result<()> {
        if len > self.largest_member {
            let size = len >> 20;
            return Err(too_large(format!(
                "it unpacks to {size} MiB, out of all proportion to its archive"
            )));
        }
        Ok(())
    }

    /// Counts one member.
    pub(crate) fn spend(&mut self, len: u64) -> io::Result<()> {
        self.left = self.left.checked_sub(len.saturating_add(BYTES_A_MEMBER)).ok_or_else(|| {
            too_large(format!(
                "the archive unpacks to more than 1 GiB and {MAX_EXPANSION} times its size"
            ))
        })?;
        Ok(())
    }
}

fn too_large(why: String) -> io::Error {
    Refusal::TooLarge(format!("{why}; unpack it to check it, or leave it out with --exclude"))
        .into()
}

/// Holds a member to the size that it declares, since the limits were checked against that.
pub(super) struct Exact<R> {
    pub input: R,
    pub left: u64,
}

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(out)?;
        match self.left.checked_sub(len as u64) {
            Some(left) if len > 0 || left == 0 || out.is_empty() => self.left = left,
            _ => return Err(damaged("a member is not as long as it says")),
        }
        Ok(len)
    }
}
