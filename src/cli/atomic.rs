//! A file that takes the place of an earlier one only once it is whole.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

pub struct AtomicFile {
    /// As the user gave it.
    name: PathBuf,
    /// Has no name until the commit, so an interrupted run leaves nothing behind.
    content: BufWriter<File>,
    /// `None` for a pipe or a device, which is written to directly.
    target: Option<PathBuf>,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn naming(name: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot write {}: {error}", name.display()))
}

impl AtomicFile {
    pub fn create(name: &Path) -> io::Result<AtomicFile> {
        let is_stream =
            ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| name.starts_with(stream));
        let target = (!is_stream && (name.is_file() || !name.exists()))
            .then(|| name.canonicalize().unwrap_or_else(|_| name.into()));
        let content = match &target {
            Some(target) => tempfile::tempfile_in(folder_of(target)),
            None => File::options().append(true).open(name),
        };
        Ok(AtomicFile {
            name: name.into(),
            content: BufWriter::new(content.map_err(naming(name))?),
            target,
        })
    }

    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        self.target
            .as_ref()
            .map_or(Ok(()), |target| replace(target, self.content.get_mut()))
            .map_err(naming(&self.name))
    }
}

fn replace(target: &Path, content: &mut File) -> io::Result<()> {
    // Created as any file is, since a temporary one is for its owner's eyes only.
    let mut named = tempfile::Builder::new()
        .prefix(".gridcheck")
        .make_in(folder_of(target), |path| File::create_new(path))?;
    if let Ok(earlier) = target.metadata() {
        named.as_file().set_permissions(earlier.permissions())?;
    }
    content.rewind()?;
    io::copy(content, named.as_file_mut())?;
    named.persist(target).map(drop).map_err(|failure| failure.error)
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.content.write(bytes).map_err(naming(&self.name))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.content.flush().map_err(naming(&self.name))
    }
}
