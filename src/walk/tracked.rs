//! `--tracked`: the files that git tracks and the walk cannot find, as they are not on disk.

use std::path::Path;

use super::{Found, Walk};
use crate::error::Error;
use crate::lookup::lister::on_disk;
use crate::paths::{RULES_FILE, is_descriptor, relative};

const ABSENT: &str = "is tracked by git, but is not on disk, as in a sparse checkout; check it out, or leave it out with --exclude";

impl Walk<'_> {
    /// Gives an error to each that the walk of `root` would have taken, or taken rules from.
    pub(super) fn add_absent_tracked(&mut self, root: &Path) -> Result<(), Error> {
        let selection = self.selection;
        let Ok(real_root) = on_disk(root).canonicalize() else { return Ok(()) };
        for file in &selection.absent_tracked {
            let is_rules =
                !self.origins.no_config && (file.ends_with(RULES_FILE) || is_descriptor(file));
            let path = root.join(relative(&real_root, file));
            let is_needed = if !file.starts_with(&real_root) {
                is_rules && file.parent().is_some_and(|folder| real_root.starts_with(folder))
            } else if is_rules {
                selection.reaches(&path, root, &mut self.resolver)?
                    && !selection.is_excluded(&path, root, false, &mut self.resolver)?
            } else {
                selection.reaches(&path, root, &mut self.resolver)?
                    && selection.takes(&path, root, false, &mut self.resolver)?
            };
            if is_needed {
                self.push(path, Found::Unreadable(ABSENT.into()));
            }
        }
        Ok(())
    }
}
