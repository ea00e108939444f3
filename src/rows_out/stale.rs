//! Tells which outputs of earlier runs no longer stand for a table.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::presence::{Finder, Presence, enclosing};

/// What a run has come across, in any shard. All paths are absolute.
#[derive(Default)]
pub(super) struct Seen {
    /// Its PATHs. What is gone from elsewhere is none of its business.
    pub roots: HashSet<PathBuf>,
    /// Its tables, and the files and folders that it cannot open.
    pub leaves: HashSet<PathBuf>,
    pub containers: HashSet<PathBuf>,
}

impl Seen {
    /// For an output of `table` whose name this run does not use.
    pub(super) fn outdates(&self, table: &Path, finder: &mut Finder) -> bool {
        let is_in = |places: &HashSet<PathBuf>| enclosing(table).any(|path| places.contains(path));
        // A table that is there but was left out, as by `--exclude`, keeps its output.
        is_in(&self.leaves)
            || self.containers.contains(table)
            || (is_in(&self.roots) && finder.find(table) != Presence::There)
    }
}
