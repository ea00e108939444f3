//! A file in an archive, and how its bytes are read.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use super::directory::Directory;
use super::errors::from_decoder;
use super::spool::Spool;
use crate::cancel::Cancel;
use crate::source::expansion::Exact;
use crate::source::refusal::{SharedError, unsupported};
use crate::source::stored::StoredFile;

pub(crate) struct Member {
    pub name: String,
    /// Whether the name is not stored as UTF-8, so that `name` may spell it wrongly.
    pub is_in_code_page: bool,
    pub content: Content,
}

/// Where the bytes of a member are.
#[derive(Clone)]
pub(crate) enum Content {
    Zipped(Arc<Directory>, usize),
    /// In a tar that is not compressed.
    Plain(Arc<StoredFile>, Range<u64>),
    /// In a compressed tar. The range is that in the spool.
    Spooled(Arc<Spool>, Range<u64>),
    /// In the member that has this name.
    Link(String),
    Unreadable(SharedError),
}

impl Content {
    pub(crate) fn read<T>(
        &self,
        cancel: &Cancel,
        read: impl FnOnce(&mut (dyn Read + Send)) -> T,
    ) -> io::Result<T> {
        match self {
            Content::Zipped(directory, index) => directory.read(*index, read),
            Content::Plain(file, range) => Ok(read(&mut section(file.open()?, range)?)),
            Content::Spooled(spool, range) => Ok(read(&mut section(spool.open(cancel)?, range)?)),
            Content::Link(_) => Err(unsupported("it is a link to no file in its archive")),
            Content::Unreadable(error) => Err(error.get()),
        }
    }
}

fn section<R: Read + Seek>(mut file: R, range: &Range<u64>) -> io::Result<impl Read + use<R>> {
    file.seek(SeekFrom::Start(range.start))?;
    let len = range.end - range.start;
    Ok(Exact { input: file.take(len), left: len, blame: from_decoder })
}
