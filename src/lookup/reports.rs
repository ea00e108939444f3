//! Where a run's reports go, so that none is taken for a table.

use std::path::{Path, PathBuf};

use super::lister::on_disk;
use crate::paths::folder_and_name;

/// Links to folders are resolved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reports(pub Vec<PathBuf>);

impl Reports {
    /// Adds `path`, which may be a link, and the file that it leads to.
    pub(crate) fn add(&mut self, path: &Path) {
        self.0.extend(real_paths(path));
    }

    pub(crate) fn has(&self, path: &Path) -> bool {
        self.0.iter().any(|report| {
            folder_and_name(report).1 == folder_and_name(path).1
                && real_paths(path).any(|real| real == *report)
        })
    }
}

/// `path` with the links in its folder resolved, and with all of them resolved.
fn real_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    let place = || Some(on_disk(path.parent()?).canonicalize().ok()?.join(path.file_name()?));
    place().into_iter().chain(path.canonicalize().ok())
}
