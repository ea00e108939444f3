//! What a source yields, and the formats that are known by their names and name their own columns.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

#[cfg(feature = "parquet")]
use super::parquet::read as read_parquet;
use super::shared_file::{Rereadable, SharedFile};
use super::stored::{copy, no_temporary_file};
use super::{Cells, Columns, ContainerLimits};
use crate::paths::Format;

pub(crate) enum Input<'a> {
    /// Text, which is still to be unpacked, decoded and split.
    Bytes(&'a mut (dyn Read + Send)),
    /// As `Bytes`, but it takes two passes.
    JsonLines(Rereadable),
    Cells(Cells),
    Columns(Columns<'a>),
}

impl<'a> Input<'a> {
    /// The table in a stream, in the format that `name` says. Only delimited text is read in one
    /// pass, so any other stream is first copied to a temporary file.
    pub(crate) fn of_stream(
        name: &Path,
        stream: &'a mut (dyn Read + Send),
        limits: impl FnOnce() -> ContainerLimits,
    ) -> io::Result<Input<'a>> {
        let Some(format) = Format::of(name) else { return Ok(Input::Bytes(stream)) };
        let limits = limits();
        open(format, temporary_copy(stream, &limits)?, &limits)
    }

    /// The table in a file, which may be a pipe.
    pub(crate) fn of_file(
        format: Format,
        file: File,
        limits: &ContainerLimits,
    ) -> io::Result<Self> {
        let metadata = file.metadata()?;
        let file = if metadata.is_file() {
            SharedFile::new(file, metadata.len())
        } else {
            temporary_copy(file, limits)?
        };
        open(format, file, limits)
    }
}

fn open<'a>(format: Format, file: SharedFile, limits: &ContainerLimits) -> io::Result<Input<'a>> {
    match format {
        Format::JsonLines => Ok(Input::JsonLines(Rereadable(file))),
        Format::Parquet => read_parquet(file, limits).map(Input::Columns),
    }
}

#[cfg(not(feature = "parquet"))]
fn read_parquet<'a>(_: SharedFile, _: &ContainerLimits) -> io::Result<Columns<'a>> {
    Err(super::refusal::unsupported("this gridcheck was built without its `parquet` feature"))
}

fn temporary_copy(input: impl Read, limits: &ContainerLimits) -> io::Result<SharedFile> {
    let mut file = tempfile::tempfile().map_err(no_temporary_file)?;
    let len = copy(input, &mut file, &limits.cancel)?;
    Ok(SharedFile::new(file, len))
}
