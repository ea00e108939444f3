//! Keeps a small file from unpacking into a huge one.

use std::io::{self, Read};

use super::Refusal;

/// How far packed bytes may grow.
#[derive(Clone, Copy)]
pub(super) struct Expansion {
    /// Any number of them may unpack to this many MiB.
    free_mib: u64,
    /// Beyond that, they may grow this many times.
    times: u64,
    advice: &'static str,
}

impl Expansion {
    /// A compressed stream, or all members of an archive. It is more than deflate can do.
    pub(super) const WHOLE: Expansion = Expansion {
        free_mib: 1024,
        times: 1100,
        advice: "unpack it to check it, or leave it out with --exclude",
    };
    /// One member, against the size of its archive.
    pub(super) const MEMBER: Expansion = Expansion { times: 200, ..Expansion::WHOLE };
    /// A workbook, one of its parts, or the text of a sheet. Real ones grow about 30 times.
    pub(super) const WORKBOOK: Expansion =
        Expansion { free_mib: 128, times: 200, advice: "save it as CSV to check it" };
    /// The text of a Parquet file's cells. A column with one value throughout takes almost no room.
    #[cfg(feature = "parquet")]
    pub(super) const PARQUET: Expansion =
        Expansion { times: 100_000, advice: "save it as CSV to check it", ..Expansion::WHOLE };

    pub(super) fn check(self, packed: u64, unpacked: u64) -> io::Result<()> {
        let Expansion { free_mib, times, advice } = self;
        if unpacked > packed.saturating_mul(times).max(free_mib << 20) {
            let why = format!("it unpacks to more than {free_mib} MiB and {times} times its size");
            return Err(Refusal::TooLarge(format!("{why}; {advice}")).into());
        }
        Ok(())
    }
}

/// What an archive on disk has unpacked to. The archives within it share one budget.
pub(super) struct Budget {
    packed: u64,
    unpacked: u64,
}

impl Budget {
    /// What each member counts for besides its bytes, so that their number is bounded too.
    const BYTES_A_MEMBER: u64 = 4096;

    pub(super) fn new(packed: u64) -> Budget {
        Budget { packed, unpacked: 0 }
    }

    pub(super) fn allow_member(&self, len: u64) -> io::Result<()> {
        Expansion::MEMBER.check(self.packed, len)
    }

    /// Counts one member.
    pub(super) fn spend(&mut self, len: u64) -> io::Result<()> {
        self.unpacked = self.unpacked.saturating_add(len).saturating_add(Budget::BYTES_A_MEMBER);
        Expansion::WHOLE.check(self.packed, self.unpacked)
    }
}

/// Holds a member to the size that it declares, since the limits were checked against that.
pub(super) struct Exact<R> {
    pub input: R,
    pub left: u64,
    /// Words an error of the decoder, or a wrong size, as damage to the archive or the workbook.
    pub blame: fn(io::Error) -> io::Error,
}

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(out).map_err(self.blame)?;
        match self.left.checked_sub(len as u64) {
            Some(left) if len > 0 || left == 0 || out.is_empty() => self.left = left,
            _ => return Err((self.blame)(io::Error::other("a member is not as long as it says"))),
        }
        Ok(len)
    }
}
