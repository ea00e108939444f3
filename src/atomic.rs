//! Files that take the place of earlier ones only once they are whole.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const DRAFT_PREFIX: &str = ".gridcheck-draft-";

/// A hidden file in `folder`, which is deleted unless it is given its name.
pub(crate) fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    // `tempfile` would make the file private, so it is created with the usual permissions.
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))
}

pub(crate) fn is_draft(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
}

/// A file, such as a report, that stays as it was until [`AtomicFile::commit`]. If its name is a
/// link, the link stays and its target is replaced. A pipe or a device is written to at once.
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("report.txt");
/// let mut file = gridcheck::AtomicFile::create(&path)?;
/// file.write_all(b"whole")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"whole");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct AtomicFile {
    /// As the user gave it.
    name: PathBuf,
    /// Has no name until the commit, so an interrupted run leaves nothing behind.
    content: BufWriter<File>,
    delivery: Delivery,
}

/// How the content gets to where it belongs.
#[derive(Debug)]
enum Delivery {
    /// A pipe or a device is written to directly.
    Direct,
    Replace(PathBuf),
    /// For a file whose folder takes no new one.
    Overwrite(PathBuf),
    Append(PathBuf),
}

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn naming(name: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot write {}: {error}", name.display()))
}

impl AtomicFile {
    /// Fails at once, and not after a long run, if `name` cannot be written.
    pub fn create(name: &Path) -> io::Result<AtomicFile> {
        let (content, delivery) = prepare(name).map_err(naming(name))?;
        Ok(AtomicFile { name: name.into(), content: BufWriter::new(content), delivery })
    }

    /// Keeps the text that the file has, and adds to it after a blank line.
    #[must_use]
    pub fn appending(self) -> AtomicFile {
        let delivery = match self.delivery {
            Delivery::Replace(target) | Delivery::Overwrite(target) => Delivery::Append(target),
            other => other,
        };
        AtomicFile { delivery, ..self }
    }

    /// The file that writing to `name` would write to. It need not exist, also behind a link.
    pub fn destination(name: &Path) -> PathBuf {
        if let Ok(real) = name.canonicalize() {
            return real;
        }
        let mut path = name.to_owned();
        for _ in 0..MAX_LINKS {
            let Ok(next) = path.read_link() else { break };
            path = folder_of(&path).join(next);
        }
        // A final slash asks for a folder, and must not get lost.
        let is_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        match (folder_of(&path).canonicalize(), path.file_name()) {
            (Ok(folder), Some(name)) if !is_folder => folder.join(name),
            _ => path,
        }
    }

    /// Puts what has been written in its place.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        let content = self.content.get_mut();
        let outcome = match &self.delivery {
            Delivery::Direct => Ok(()),
            Delivery::Replace(target) => replace(target, content),
            Delivery::Overwrite(target) => overwrite(target, content),
            Delivery::Append(target) => append(target, content),
        };
        outcome.map_err(naming(&self.name))
    }
}

fn prepare(name: &Path) -> io::Result<(File, Delivery)> {
    let open = || File::options().append(true).open(name);
    let is_stream =
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| name.starts_with(stream));
    let target = AtomicFile::destination(name);
    // Only a loop of links ends in a link, and opening it gives the error for that.
    if is_stream || (name.exists() && !name.is_file()) || target.is_symlink() {
        return Ok((open()?, Delivery::Direct));
    }
    match tempfile::tempfile_in(folder_of(&target)) {
        Ok(content) => Ok((content, Delivery::Replace(target))),
        Err(_) if open().is_ok() => Ok((tempfile::tempfile()?, Delivery::Overwrite(target))),
        Err(error) => Err(error),
    }
}

fn copy(content: &mut File, to: &mut File) -> io::Result<()> {
    content.rewind()?;
    io::copy(content, to).map(drop)
}

fn overwrite(target: &Path, content: &mut File) -> io::Result<()> {
    copy(content, &mut File::options().write(true).truncate(true).open(target)?)
}

fn append(target: &Path, content: &mut File) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).open(target)?;
    // The earlier text may lack its line end, and Markdown needs a blank line after some blocks.
    if file.metadata()?.len() > 0 {
        file.write_all(b"\n\n")?;
    }
    copy(content, &mut file)
}

fn replace(target: &Path, content: &mut File) -> io::Result<()> {
    let mut named = draft_in(folder_of(target))?;
    if let Ok(earlier) = target.metadata() {
        named.as_file().set_permissions(earlier.permissions())?;
    }
    copy(content, named.as_file_mut())?;
    named.as_file().sync_all()?;
    match named.persist(target) {
        Ok(_) => Ok(()),
        // A file that is mounted into a container can be written, but not replaced.
        Err(_) if target.is_file() => overwrite(target, content),
        Err(failure) => Err(failure.error),
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.content.write(bytes).map_err(naming(&self.name))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.content.flush().map_err(naming(&self.name))
    }
}
