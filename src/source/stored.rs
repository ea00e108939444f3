//! The bytes of a workbook or an archive, as a file that is opened only while it is read. A run
//! may know of more containers at once than it may have open files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::{NamedTempFile, TempPath};

use super::stamp::Stamp;
use crate::cancel::Cancel;

/// Enough to tell any format: a tar's signature is in its first block.
const HEAD_BYTES: u64 = 512;

#[derive(Clone)]
pub(crate) struct StoredFile {
    path: PathBuf,
    stamp: Option<Stamp>,
    /// Deletes the file, if it was unpacked from an archive.
    _temporary: Option<Arc<TempPath>>,
}

impl StoredFile {
    pub(super) fn at(path: &Path) -> io::Result<StoredFile> {
        let stamp = Stamp::of(&File::open(path)?, 0)?;
        Ok(StoredFile { path: path.into(), stamp, _temporary: None })
    }

    /// A temporary copy of `input`.
    pub(super) fn copy_of(input: impl Read, cancel: &Cancel) -> io::Result<StoredFile> {
        let mut file = NamedTempFile::with_prefix("gridcheck-").map_err(no_temporary_file)?;
        copy(input, &mut file, cancel)?;
        let path = file.into_temp_path();
        let stored = StoredFile::at(&path)?;
        Ok(StoredFile { _temporary: Some(Arc::new(path)), ..stored })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn len(&self) -> u64 {
        self.stamp.map_or(0, |stamp| stamp.len)
    }

    /// Fails if the file is not as it was, since the places of its members may have moved.
    pub(super) fn open(&self) -> io::Result<File> {
        let file = File::open(&self.path)?;
        if Stamp::of(&file, 0)? != self.stamp {
            return Err(io::Error::other("it was changed while it was being read"));
        }
        Ok(file)
    }

    pub(super) fn head(&self) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.open()?.take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(head)
    }
}

/// Like [`io::copy`] to a temporary file, but it can be cancelled.
pub(super) fn copy(
    mut input: impl Read,
    mut output: impl Write,
    cancel: &Cancel,
) -> io::Result<u64> {
    let (mut buffer, mut total) = ([0; 16 << 10], 0);
    while let len @ 1.. = input.read(&mut buffer)? {
        cancel.check_io()?;
        output.write_all(&buffer[..len]).map_err(no_temporary_file)?;
        total += len as u64;
    }
    Ok(total)
}

pub(super) fn no_temporary_file(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(format!("unpacking it to {} failed: {error}", folder.display()))
}
