//! The place of one output, which holds a whole file or none.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::document::{Container, shown};
use crate::result::WrittenFile;

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub folder: PathBuf,
    /// The table's name below the folder, with no `..` in it.
    pub name: PathBuf,
    /// What this kind of output adds to the name.
    pub ending: &'static str,
}

impl Target {
    pub(super) fn path(&self) -> PathBuf {
        with_ending(&self.folder.join(&self.name), self.ending)
    }

    /// A hidden file, which is deleted unless it is [delivered](Target::deliver).
    pub(super) fn draft(&self) -> io::Result<NamedTempFile> {
        // `tempfile` would make the file private, so it is created with the usual permissions.
        tempfile::Builder::new()
            .prefix(".gridcheck")
            .make_in(&self.folder, |path| File::create_new(path))
    }

    pub(super) fn deliver(&self, draft: NamedTempFile, rows: u64) -> io::Result<WrittenFile> {
        let path = self.path();
        self.refuse_links()?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        draft.persist(&path)?;
        Ok(WrittenFile { path: shown(path), rows })
    }

    /// Removes what an earlier run has left here.
    pub(super) fn clear(&self) -> io::Result<()> {
        self.refuse_links()?;
        // The tables of a workbook or an archive are in a folder of its name.
        let folder = self.folder.join(&self.name);
        if Container::of(&folder).is_some() && folder.is_dir() {
            return fs::remove_dir_all(folder);
        }
        let path = self.path();
        match path.symlink_metadata() {
            Ok(found) if !found.is_dir() => fs::remove_file(path),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(error),
            _ => Ok(()),
        }
    }

    /// A link on the way could lead back to the inputs.
    fn refuse_links(&self) -> io::Result<()> {
        let steps = self.name.ancestors().skip(1).filter(|step| !step.as_os_str().is_empty());
        match steps.map(|step| self.folder.join(step)).find(|step| step.is_symlink()) {
            Some(link) => Err(io::Error::other(format!("{} is a link", shown(link)))),
            None => Ok(()),
        }
    }
}

pub(super) fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut path = OsString::from(path);
    path.push(ending);
    path.into()
}
