//! Where a table's bytes come from: files, standard input, compressed streams, archives and workbooks.

mod archive;
mod catalog;
mod compression;
mod digest;
mod git;
mod gzip;
mod input;
mod limits;
mod listing;
mod part;
mod refusal;
mod shared_file;
mod stamp;
mod stored;
mod workbook;
mod zstd;

use std::path::{Path, PathBuf};

pub(crate) use catalog::Catalog;
pub(crate) use compression::Compression;
pub(crate) use digest::{Algorithm, Digest};
pub(crate) use git::Repository;
pub(crate) use input::Opener;
pub(crate) use limits::ContainerLimits;
pub(crate) use part::Part;
pub(crate) use refusal::Refusal;
pub(crate) use workbook::CODED_BREAKS;

/// The place of one table.
#[derive(Clone)]
pub(crate) enum Source {
    File(PathBuf),
    /// With the name that it was given, or `-`.
    Stdin(PathBuf),
    Part(Box<Part>),
}

impl Source {
    pub(crate) fn part(&self) -> Option<&Part> {
        if let Source::Part(part) = self { Some(part) } else { None }
    }

    /// What globs match, and what the result is called.
    pub(crate) fn name(&self) -> &Path {
        match self {
            Source::File(name) | Source::Stdin(name) => name,
            Source::Part(part) => &part.path,
        }
    }

    pub(crate) fn into_name(self) -> PathBuf {
        match self {
            Source::File(name) | Source::Stdin(name) => name,
            Source::Part(part) => part.path,
        }
    }

    /// Whether the name says nothing about the data, like the one that a shell gives to `<(...)`.
    pub(crate) fn is_unnamed(&self) -> bool {
        let name = self.name().as_os_str().as_encoded_bytes();
        matches!(name, b"-" | b"/dev/stdin")
            || name.starts_with(b"/dev/fd/")
            || name.starts_with(b"/proc/self/fd/")
    }
}

#[cfg(test)]
mod tests;
