//! Where a table's bytes come from: files, standard input, compressed streams, archives and workbooks.

mod archive;
mod compression;
mod digest;
mod gzip;
mod input;
mod limits;
mod part;
mod refusal;
mod shared_file;
mod stamp;
mod workbook;
mod zstd;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use compression::Compression;
pub(crate) use digest::{Algorithm, Digest};
pub(crate) use input::Opener;
pub(crate) use limits::ContainerLimits;
pub(crate) use part::Part;
pub(crate) use refusal::Refusal;
pub(crate) use workbook::CODED_BREAKS;

use crate::document::as_part;

/// The place of one table.
#[derive(Clone)]
pub(crate) enum Source {
    File(PathBuf),
    /// With the name that it was given, or `-`.
    Stdin(PathBuf),
    Part(Box<Part>),
}

impl Source {
    /// The one table that `path` names: a file, a part, or the only table of a workbook or an archive.
    pub(crate) fn find(path: &Path, limits: &ContainerLimits) -> io::Result<Source> {
        let part = as_part(path);
        let file = part.map_or(path, |(file, _)| file);
        let Some(parts) = Part::list(file, limits)? else { return Ok(Source::File(path.into())) };
        let is_meant =
            |found: &&Part| part.map_or(found.is_table(), |(_, name)| found.name == name);
        match (&parts.iter().filter(is_meant).collect::<Vec<_>>()[..], part) {
            ([found], _) => Ok(Source::Part(Box::new((*found).clone()))),
            (_, Some((_, name))) => Err(Part::absent(name, &parts)),
            ([], None) => Err(Part::no_table(file, &parts)),
            ([first, ..], None) => Err(io::Error::other(format!(
                "it holds several tables; name one by adding #{} to the path",
                first.name
            ))),
        }
    }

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
