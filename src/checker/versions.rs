//! The options that choose each table's previous version.

use std::path::PathBuf;

use super::Checker;

/// Options for the rules that compare with the previous version.
impl Checker {
    /// Takes each table's previous version from the same path below this folder.
    pub fn previous(mut self, folder: impl Into<PathBuf>) -> Checker {
        self.setup.previous = Some(folder.into());
        self
    }
}
