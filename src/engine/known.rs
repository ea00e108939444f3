//! The faults that a baseline knows in one file, and what makes two faults the same.
//!
//! Baselines are kept for years, so the digests must never change.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use crate::read::Layout;
use crate::result::Finding;

/// A fault, wherever in its file it stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FaultId {
    pub rule: String,
    /// Its name, else its number after `#`, and `-` for none.
    pub column: String,
    pub digest: u64,
}

pub(crate) type FaultCounts = BTreeMap<FaultId, u64>;

impl FaultId {
    /// `row` is the [digest](digest_of) of the row that `finding` is about. A finding about the
    /// whole table has none. It is the same as long as its message, which holds the measured
    /// value, and the header are.
    pub(super) fn new(finding: &Finding, row: Option<u64>, layout: &Layout) -> FaultId {
        let column = match finding.place.column {
            Some(column) => {
                layout.name(column as usize - 1).map_or_else(|| format!("#{column}"), Into::into)
            }
            None => "-".into(),
        };
        let digest = row.unwrap_or_else(|| {
            let names = layout.names().iter();
            digest_of([&finding.message].into_iter().chain(names).map(|text| text.as_bytes()))
        });
        let column = column.replace("\r\n", "\n").replace('\r', "\n");
        FaultId { rule: finding.rule.to_string(), column, digest }
    }
}

/// The first 64 bits of the SHA-256 of the cells, each followed by a NUL, which no cell holds.
/// Every kind of line break in a cell counts as a line feed.
pub(super) fn digest_of<'c>(cells: impl Iterator<Item = &'c [u8]>) -> u64 {
    let mut hasher = Sha256::new();
    for mut rest in cells {
        while let Some(at) = memchr::memchr(b'\r', rest) {
            hasher.update(&rest[..at]);
            rest = &rest[at + 1..];
            if !rest.starts_with(b"\n") {
                hasher.update(b"\n");
            }
        }
        hasher.update(rest);
        hasher.update([0]);
    }
    hasher.finalize().iter().take(8).fold(0, |digest, &byte| digest << 8 | u64::from(byte))
}

/// What a baseline tells the check of one file, and what it hears back.
#[derive(Debug, Default)]
pub(crate) struct KnownFaults {
    pub listed: FaultCounts,
    /// Whether every fault is accepted, as the baseline is being written.
    pub accepts_all: bool,
    /// The entries that the file still needs. It stays unset if the file cannot be read.
    pub remaining: OnceLock<FaultCounts>,
}

impl KnownFaults {
    /// How many copies of a fault are accepted.
    pub(super) fn copies(&self, id: &FaultId) -> u64 {
        if self.accepts_all { u64::MAX } else { self.listed.get(id).copied().unwrap_or(0) }
    }

    /// How many of the listed faults are not among `met`.
    pub(super) fn fixed(&self, met: &FaultCounts) -> u64 {
        let gone =
            self.listed.iter().map(|(id, count)| count.saturating_sub(*met.get(id).unwrap_or(&0)));
        gone.fold(0, u64::saturating_add)
    }
}

#[test]
fn a_digest_tells_cells_apart_but_not_line_breaks() {
    let of = |cells: &[&str]| digest_of(cells.iter().map(|cell| cell.as_bytes()));
    assert_eq!(of(&["a\r\nb\rc", "d"]), of(&["a\nb\nc", "d"]));
    assert_ne!(of(&["a\r\r\nb"]), of(&["a\nb"]));
    assert_ne!(of(&["ab", "c"]), of(&["a", "bc"]));
    assert_ne!(of(&["a"]), of(&["a", ""]));
}
