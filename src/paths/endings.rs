//! What the end of a file's name says about it.

use std::borrow::Cow;
use std::path::Path;

/// The endings that only say how a file is compressed.
pub(crate) const COMPRESSED: [&str; 7] = [".gz", ".zst", ".bz2", ".xz", ".bgz", ".gzip", ".zstd"];

/// `a.csv` for `a.csv.gz`, and any other path as it is.
pub(crate) fn unpacked(path: &Path) -> Cow<'_, Path> {
    if has_ending(path, &COMPRESSED) { path.with_extension("").into() } else { path.into() }
}

/// A format of tables other than delimited text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    JsonLines,
    Parquet,
}

impl Format {
    /// By the name alone. Parquet has compression of its own.
    pub(crate) fn of(path: &Path) -> Option<Format> {
        if has_ending(&unpacked(path), &[".jsonl", ".ndjson"]) {
            Some(Format::JsonLines)
        } else {
            has_ending(path, &[".parquet", ".parq", ".pq"]).then_some(Format::Parquet)
        }
    }
}

/// Whether the name is that of a file with one table, compressed or not.
pub(crate) fn is_table_name(path: &Path) -> bool {
    has_ending(&unpacked(path), &[".csv", ".tsv", ".tab", ".psv"]) || Format::of(path).is_some()
}

pub(crate) fn is_tsv_name(path: &Path) -> bool {
    has_ending(&unpacked(path), &[".tsv", ".tab"])
}

/// Whether `path` ends in one of `endings`, in any letter case. Those are in small letters.
#[inline(always)]
pub(super) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    let last = |count: usize| &bytes[bytes.len().saturating_sub(count)..];
    // Each file is asked about dozens of endings, and its last letter rules out most.
    let letter = bytes.last().map(u8::to_ascii_lowercase);
    endings
        .iter()
        .map(|end| end.as_bytes())
        .any(|end| end.last().copied() == letter && last(end.len()).eq_ignore_ascii_case(end))
}
