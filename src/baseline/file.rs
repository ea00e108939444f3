//! One baseline on disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::text::{self, Entries};
use crate::atomic::AtomicFile;
use crate::error::Error;
use crate::paths::{Container, RULES_FILE, is_descriptor, is_table_name};
use crate::value::without_bom;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum BaselineMode {
    #[default]
    Read,
    Prune,
    Write,
}

pub(super) struct BaselineFile {
    /// Absolute.
    pub path: PathBuf,
    /// As messages show it.
    pub name: String,
    pub mode: BaselineMode,
}

impl BaselineFile {
    /// What its paths are relative to.
    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn error(&self, why: impl std::fmt::Display) -> Error {
        Error::Usage(format!("the baseline {} {why}", self.name))
    }

    /// Only a baseline can be read, so nothing else is ever written over.
    pub(super) fn read(&self) -> Result<Entries, Error> {
        let text = match self.path.metadata() {
            Ok(metadata) if !metadata.is_file() => return Err(self.error("is not a file")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                if self.mode != BaselineMode::Write {
                    return Err(self.error("does not exist; --write-baseline makes one"));
                }
                String::new()
            }
            _ => fs::read_to_string(&self.path)
                .map_err(|error| self.error(format!("cannot be read: {error}")))?,
        };
        text::parse(without_bom(&text[..]), self.mode != BaselineMode::Read)
            .map_err(|why| self.error(why))
    }

    /// Finds out now, and not after a long run, whether it can be written.
    pub(super) fn check_writable(&self) -> Result<(), Error> {
        let target = AtomicFile::destination(&self.path);
        let is_input = |path: &Path| {
            is_table_name(path)
                || Container::of(path).is_some()
                || path.ends_with(RULES_FILE)
                || is_descriptor(path)
        };
        if is_input(&self.path) || is_input(&target) {
            return Err(self.error(
                "has the name of a table or of rules; choose one such as gridcheck.baseline",
            ));
        }
        Ok(AtomicFile::create(&self.path).map(drop)?)
    }

    /// Reads the file anew, lets `change` alter it, and replaces it in one step.
    pub(super) fn update(&self, change: impl FnOnce(&mut Entries)) -> Result<(), Error> {
        let target = AtomicFile::destination(&self.path);
        let folder = target.parent().unwrap_or(&target);
        // Shards that run side by side take turns, on systems that can lock a folder.
        let _turn = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
        let mut entries = self.read()?;
        change(&mut entries);
        let text = text::render(&entries);
        if fs::read(&target).is_ok_and(|earlier| earlier == text.as_bytes()) {
            return Ok(());
        }
        let mut file = AtomicFile::create(&self.path)?;
        file.write_all(text.as_bytes())?;
        Ok(file.commit()?)
    }
}
