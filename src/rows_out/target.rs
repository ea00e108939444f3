//! The place of one output, which holds a whole file or none.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::folders::Folder;
use super::record::{Content, Entry, Kind, Occupant, StoredPath};
use crate::atomic::draft_in;
use crate::paths::{relative, shown};
use crate::result::WrittenFile;

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub folder: Folder,
    /// The output's name below the folder, with no `..` in it.
    pub name: PathBuf,
    /// Absolute. `None` for standard input.
    pub table: Option<PathBuf>,
}

impl Target {
    /// Where drafts and other scratch files go.
    pub(super) fn scratch(&self) -> &Path {
        &self.folder.record.folder
    }

    fn shown(&self) -> String {
        shown(self.folder.given.join(&self.name))
    }

    /// A hidden file, which is deleted unless it is [delivered](Target::deliver).
    pub(super) fn draft(&self) -> io::Result<NamedTempFile> {
        draft_in(self.scratch())
    }

    pub(super) fn deliver(&self, draft: NamedTempFile, rows: u64) -> io::Result<WrittenFile> {
        let record = &self.folder.record;
        let content = Content::of(draft.path())?;
        self.refuse(record.occupant(&self.name)?)?;
        record.add(&Entry {
            output: StoredPath::new(&self.name),
            kind: self.folder.kind,
            table: self.table.as_ref().map(|path| StoredPath::new(&relative(&record.folder, path))),
            content,
        })?;
        let (draft, path) = (draft.into_temp_path(), record.folder.join(&self.name));
        move_into_place(&draft, &path).map_err(|error| self.explain(error))?;
        draft.keep()?;
        Ok(WrittenFile { path: self.shown(), rows })
    }

    /// Removes what an earlier run has left here, as there is no output this time.
    pub(super) fn clear(&self) -> io::Result<()> {
        let left = self.folder.record.remove(&self.name).map_err(|error| self.explain(error))?;
        // The next step would take any file here for good rows.
        if self.folder.kind == Kind::GoodRows && self.scratch().join(&self.name).is_file() {
            self.refuse(left)?;
        }
        Ok(())
    }

    fn refuse(&self, occupant: Occupant) -> io::Result<()> {
        let why = match occupant {
            Occupant::Nothing | Occupant::Output => return Ok(()),
            Occupant::Edited => "it has changed since gridcheck wrote it",
            Occupant::Foreign => "gridcheck has no record of writing it",
        };
        let advice = "move or delete it, or choose another folder";
        Err(io::Error::other(format!("{} is in the way, and {why}; {advice}", self.shown())))
    }

    /// Names the file that stands where a folder must be, if that is the cause.
    fn explain(&self, error: io::Error) -> io::Error {
        let mut above = self.name.ancestors().skip(1).map(|step| self.folder.given.join(step));
        io::Error::other(match above.find(|step| step.is_file()) {
            Some(file) => format!("{} is in the way of {}", shown(file), self.shown()),
            None => format!("{}: {error}", self.shown()),
        })
    }
}

/// Another thread or run may remove the new folder while it is empty, so this tries a few times.
fn move_into_place(draft: &Path, path: &Path) -> io::Result<()> {
    let attempt = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(draft, path)
    };
    for _ in 0..8 {
        match attempt() {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::AlreadyExists) => {}
            outcome => return outcome,
        }
    }
    attempt()
}
