//! Keeps two outputs of one run from having the same path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::paths::{shown, shown_from};

/// What a path is for.
#[derive(Clone, PartialEq)]
pub(super) enum Owner {
    /// As the run names it.
    Table(PathBuf),
    /// In words, such as "a report".
    Other(&'static str),
}

impl Owner {
    /// One file may be named in two ways.
    fn is_same(&self, other: &Owner) -> bool {
        match (self, other) {
            (Owner::Table(a), Owner::Table(b)) if a != b => {
                a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
            }
            _ => self == other,
        }
    }

    fn describe(&self) -> String {
        match self {
            Owner::Table(name) => format!("the rows of {}", shown(name)),
            Owner::Other(what) => (*what).into(),
        }
    }
}

/// All paths are absolute, with the links in their folders resolved.
#[derive(Default)]
pub(super) struct Claims {
    files: HashMap<PathBuf, Owner>,
    /// Each folder above those files, with the first owner that needs it.
    folders: HashMap<PathBuf, Owner>,
}

impl Claims {
    pub(super) fn has(&self, file: &Path) -> bool {
        self.files.contains_key(file)
    }

    pub(super) fn is_held_by(&self, file: &Path, owner: &Owner) -> bool {
        self.files.get(file) == Some(owner)
    }

    pub(super) fn claim(&mut self, file: PathBuf, owner: &Owner) -> Result<(), Error> {
        match self.files.get(&file).or_else(|| self.folders.get(&file)) {
            Some(first) if first.is_same(owner) => return Ok(()),
            Some(first) => return Err(clash(&file, first, owner)),
            None => {}
        }
        for folder in file.ancestors().skip(1) {
            if let Some(first) = self.files.get(folder) {
                return Err(clash(folder, first, owner));
            } else if self.folders.contains_key(folder) {
                break;
            }
            self.folders.insert(folder.into(), owner.clone());
        }
        self.files.insert(file, owner.clone());
        Ok(())
    }
}

fn clash(path: &Path, first: &Owner, second: &Owner) -> Error {
    let path = shown_from(&std::env::current_dir().unwrap_or_default(), path);
    let (first, second) = (first.describe(), second.describe());
    Error::Usage(format!("{first} and {second} would both go to {path}; rename one"))
}
