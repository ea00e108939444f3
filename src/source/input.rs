//! Opening and reading a run's files. For a small file, the system calls are most of the cost.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use walkdir::cursor::Dir;

use super::stamp::Stamp;
use super::{Columns, ContainerLimits, Input, Source};
use crate::paths::{Format, folder_and_name};
use crate::progress::Progress;

/// From this size on, a file's bytes count towards the progress.
const LARGE_FILE_BYTES: u64 = 1 << 20;

/// Keeps a folder open from its second file on, so that the path to it is looked up only once.
#[derive(Default)]
pub(crate) struct Opener {
    folder: PathBuf,
    handle: Option<Dir>,
}

impl Opener {
    /// Calls `read` with the table's bytes or cells. Each kind of source has an arm here.
    pub(crate) fn read<T>(
        &mut self,
        source: &Source,
        limits: impl FnOnce() -> ContainerLimits,
        progress: &Progress,
        read: impl FnOnce(Input) -> T,
    ) -> io::Result<T> {
        let name = source.name();
        let mut input = match source {
            Source::File(path) => match Format::of(path) {
                Some(format) => {
                    let input = Input::of_file(format, self.open_file(path)?, &limits())?;
                    return Ok(read(match input {
                        Input::Columns(columns) => Input::Columns(watch(columns, progress)),
                        other => other,
                    }));
                }
                None => self.open(path, progress)?,
            },
            Source::Stdin(_) => {
                let file = stdin_as_file();
                let stamp = file.as_ref().map(|file| Stamp::of(file, 0)).transpose()?.flatten();
                Watched { stamp, ..Watched::new(file, true, progress) }
            }
            Source::Part(part) => return part.read(&limits(), read),
            Source::Saved(saved) => {
                return Input::of_stream(name, &mut saved.open()?, limits).map(read);
            }
        };
        Input::of_stream(name, &mut input, limits).map(read)
    }

    pub(super) fn open<'a>(
        &mut self,
        path: &Path,
        progress: &'a Progress,
    ) -> io::Result<Watched<'a>> {
        let mut file = self.open_file(path)?;
        // A seek tells the length for far less than the metadata costs. It fails on a pipe.
        let unread_len = file.seek(SeekFrom::End(0)).ok().filter(|&len| len > 0);
        Ok(Watched { unread_len, ..Watched::new(Some(file), false, progress) })
    }

    fn open_file(&mut self, path: &Path) -> io::Result<File> {
        let (folder, name) = folder_and_name(path);
        if folder.as_os_str() != self.folder.as_os_str() {
            *self = Opener { folder: folder.into(), handle: None };
        } else if self.handle.is_none() && !folder.as_os_str().is_empty() {
            self.handle = Dir::open(folder).ok();
        }
        // The handle refuses some files, such as links. Those are opened by their paths.
        let quickly = self.handle.as_ref().and_then(|handle| handle.open_file(name).ok());
        quickly.map_or_else(|| File::open(path), Ok)
    }
}

/// Makes each batch of a large file count for its share of the bytes.
fn watch<'a>(columns: Columns<'a>, progress: &'a Progress) -> Columns<'a> {
    let Columns { len, rows, .. } = columns;
    if len < LARGE_FILE_BYTES || rows == 0 {
        return columns;
    }
    progress.large_bytes.fetch_add(len, Relaxed);
    let (mut rows_read, mut reported) = (0, 0);
    let batches = columns.batches.inspect(move |batch| {
        rows_read += batch.as_ref().map_or(0, |batch| batch.rows as u128);
        let bytes = (rows_read * u128::from(len) / u128::from(rows)) as u64;
        progress.large_bytes_read.fetch_add(bytes - reported, Relaxed);
        reported = bytes;
    });
    Columns { batches: Box::new(batches), ..columns }
}

/// A second handle on standard input, which may be a file that the shell opened.
#[cfg(unix)]
fn stdin_as_file() -> Option<File> {
    std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().ok().map(File::from)
}

#[cfg(not(unix))]
fn stdin_as_file() -> Option<File> {
    None
}

/// Reads from the top of a file, wherever its position is.
#[cfg(unix)]
fn read_start(file: &mut File, out: &mut [u8]) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, out, 0)
}

#[cfg(not(unix))]
fn read_start(file: &mut File, out: &mut [u8]) -> io::Result<usize> {
    file.rewind()?;
    file.read(out)
}

/// An input that reports its progress, and fails if its file is truncated under it.
pub(super) struct Watched<'a> {
    file: Option<File>,
    is_stdin: bool,
    /// The length of a file that has been measured and not yet read. Its position is then its end.
    unread_len: Option<u64>,
    stamp: Option<Stamp>,
    has_ended: bool,
    count: u64,
    progress: &'a Progress,
}

impl<'a> Watched<'a> {
    fn new(file: Option<File>, is_stdin: bool, progress: &'a Progress) -> Watched<'a> {
        Watched {
            file,
            is_stdin,
            unread_len: None,
            stamp: None,
            has_ended: false,
            count: 0,
            progress,
        }
    }

    fn report(&mut self, len: u64) {
        let (progress, was_large) = (self.progress, self.count >= LARGE_FILE_BYTES);
        self.count += len;
        if was_large {
            progress.large_bytes_read.fetch_add(len, Relaxed);
        } else if self.count >= LARGE_FILE_BYTES {
            progress.large_bytes.fetch_add(self.stamp.map_or(0, |stamp| stamp.len), Relaxed);
            progress.large_bytes_read.fetch_add(self.count, Relaxed);
        }
    }

    fn confirm_end(&mut self) -> io::Result<()> {
        let (Some(file), Some(stamp)) = (&mut self.file, self.stamp) else { return Ok(()) };
        // Standard input need not have started at the top.
        let end = if self.is_stdin { file.stream_position()? } else { self.count };
        stamp.confirm(file, end)
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.has_ended || out.is_empty() {
            return Ok(0);
        }
        let len = match (&mut self.file, self.unread_len) {
            (Some(file), Some(whole)) => {
                let len = read_start(file, out)?;
                // One read that brings exactly the file's length, with room to spare, has brought it all.
                self.has_ended = len as u64 == whole && len < out.len();
                if !self.has_ended {
                    file.seek(SeekFrom::Start(len as u64))?;
                    self.stamp = Stamp::of(file, whole)?;
                }
                self.unread_len = None;
                len
            }
            (Some(file), None) if !self.is_stdin => file.read(out)?,
            _ => io::stdin().read(out)?,
        };
        if len == 0 {
            self.confirm_end()?;
        }
        self.has_ended |= len == 0;
        self.report(len as u64);
        Ok(len)
    }
}
