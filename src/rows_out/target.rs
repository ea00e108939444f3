//! The place of one output, which holds a whole file or none.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use tempfile::NamedTempFile;

use crate::document::{Container, shown};
use crate::result::WrittenFile;

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub folder: PathBuf,
    /// Below the folder, with no `..` in it.
    pub name: PathBuf,
}

impl Target {
    pub(super) fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    /// A hidden file, which is deleted unless it is [delivered](Target::deliver).
    pub(super) fn draft(&self) -> io::Result<NamedTempFile> {
        // Created as any file is, since a temporary one is for its owner's eyes only.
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
        let path = self.path();
        // The tables of a workbook or an archive are in a folder of its name.
        let containers = [path.clone(), path.with_extension("")];
        let mut containers = containers.iter().filter(|path| Container::of(path).is_some());
        if let Some(folder) = containers.find(|path| path.is_dir()) {
            return fs::remove_dir_all(folder);
        }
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
