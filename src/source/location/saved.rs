//! A copy of a file that is not on disk under its name, such as an old version from git.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::cancel::Cancel;
use crate::paths::Container;
use crate::source::stored::StoredFile;
use crate::source::{ContainerLimits, Part};

/// A longer copy goes to a temporary file.
const MAX_BYTES_IN_MEMORY: u64 = 1 << 20;

pub(crate) struct Saved {
    pub name: PathBuf,
    content: Content,
}

enum Content {
    Bytes(Vec<u8>),
    File(StoredFile),
}

impl Saved {
    /// Copies `input` to its end.
    pub(crate) fn new(name: &Path, mut input: impl Read, cancel: &Cancel) -> io::Result<Saved> {
        let mut start = Vec::new();
        let len = input.by_ref().take(MAX_BYTES_IN_MEMORY).read_to_end(&mut start)?;
        let content = if (len as u64) < MAX_BYTES_IN_MEMORY {
            Content::Bytes(start)
        } else {
            Content::File(StoredFile::copy_of(start.chain(input), cancel)?)
        };
        Ok(Saved { name: name.into(), content })
    }

    /// A file that is stored under another name. It is not copied.
    pub(crate) fn at(name: &Path, file: &Path) -> io::Result<Saved> {
        Ok(Saved { name: name.into(), content: Content::File(StoredFile::at(file)?) })
    }

    /// All of its bytes, if it is small.
    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        if let Content::Bytes(bytes) = &self.content { Some(bytes) } else { None }
    }

    /// As [`Part::list`].
    pub(crate) fn parts(&self, limits: &ContainerLimits) -> io::Result<Option<Vec<Part>>> {
        if Container::of(&self.name).is_none() {
            return Ok(None);
        }
        let stored = match &self.content {
            Content::Bytes(bytes) => StoredFile::copy_of(&bytes[..], &limits.cancel)?,
            Content::File(stored) => stored.clone(),
        };
        Part::list_stored(&self.name, stored, limits)
    }

    pub(crate) fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(match &self.content {
            Content::Bytes(bytes) => Box::new(&bytes[..]),
            Content::File(stored) => Box::new(stored.open()?),
        })
    }
}
