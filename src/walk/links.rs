//! Links to folders that are not followed. The tables behind one must not go unread unnoticed.

use std::path::Path;

use walkdir::WalkDir;

use super::{Walk, on_disk};
use crate::error::Error;
use crate::paths::without_dots;

pub(super) const NOT_FOLLOWED: &str = "is a link to a folder that holds tables; check them with --follow-links, or leave it out with --exclude";

impl Walk<'_> {
    /// Whether `link`, which the walk of `root` met, leads to a table that the run would miss.
    pub(super) fn hides_tables(&mut self, link: &Path, root: &Path) -> Result<bool, Error> {
        let Ok(target) = link.canonicalize() else { return Ok(true) };
        if self.is_walked(&target) {
            return Ok(false);
        }
        let depth = link.components().count() - root.components().count();
        let walk = WalkDir::new(link).follow_links(true).min_depth(1);
        let Some(depth @ 1..) = self.selection.max_depth.checked_sub(depth) else {
            return Ok(false);
        };
        let mut entries = walk.max_depth(depth).into_iter();
        while let Some(entry) = entries.next() {
            self.options.cancel.check()?;
            let Ok(entry) = entry else { continue };
            let (path, is_folder) = (without_dots(entry.path()), entry.file_type().is_dir());
            let is_taken = self.selection.takes(&path, root, is_folder, &mut self.resolver)?;
            if is_taken && !is_folder {
                return Ok(true);
            } else if is_folder
                && (!is_taken || path.canonicalize().is_ok_and(|real| self.is_walked(&real)))
            {
                entries.skip_current_dir();
            }
        }
        Ok(false)
    }

    /// Whether the run comes to this folder under its own name.
    fn is_walked(&self, real: &Path) -> bool {
        let is_hidden = |step: &std::ffi::OsStr| step.as_encoded_bytes().starts_with(b".");
        self.roots.iter().filter_map(|root| on_disk(root).canonicalize().ok()).any(|root| {
            let below = real.strip_prefix(root);
            below.is_ok_and(|below| self.selection.takes_hidden || !below.iter().any(is_hidden))
        })
    }
}
