//! The options that choose each table's previous version.

use std::path::PathBuf;

use super::Checker;

/// Options for the rules that compare with the previous version.
impl Checker {
    /// Takes each table's previous version from the same path below this folder.
    pub fn previous(mut self, folder: impl Into<PathBuf>) -> Checker {
        self.setup.selection.previous = Some(folder.into());
        self
    }

    /// Takes each table's previous version from this commit, branch or tag of its git repository.
    /// A check fails with [`Error::Usage`](crate::Error::Usage) if [`Checker::previous`] is set too.
    pub fn since(mut self, revision: impl Into<String>) -> Checker {
        self.setup.selection.since = Some(revision.into());
        self
    }
}
