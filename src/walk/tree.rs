//! The entries of one folder tree that a run takes, in path order.

use std::path::{Path, PathBuf};

use super::Walk;
use super::state::{Found, NOT_A_FILE, Tree};
use crate::error::Error;
use crate::lookup::lister::{Entry, Lister, is_hidden, on_disk};

const NOT_FOLLOWED: &str = "is a link to a folder that holds tables; check them with --follow-links, or leave it out with --exclude";

impl Walk<'_> {
    pub(super) fn next_in(&mut self, tree: &mut Tree) -> Result<Option<(PathBuf, Found)>, Error> {
        let Tree { root, entries } = tree;
        while let Some((path, entry)) = entries.next() {
            self.options.cancel.check()?;
            // What cannot be looked into may be a folder full of data, whatever its name.
            let as_folder = !matches!(entry, Entry::File | Entry::Special);
            let is_root = as_folder && path == *root;
            if !is_root && !self.selection.takes(&path, root, as_folder, &mut self.resolver)? {
                entries.prune();
                continue;
            }
            if !is_root && as_folder && self.versions.holds_old_files(&path) {
                entries.prune();
                continue;
            }
            let found = match entry {
                Entry::File => Found::File,
                Entry::Folder => Found::Folder,
                Entry::Special => Found::Unreadable(NOT_A_FILE.into()),
                Entry::Link if !self.selection.follows_links => {
                    if !self.hides_tables(&path, root)? {
                        continue;
                    }
                    Found::Unreadable(NOT_FOLLOWED.into())
                }
                Entry::Link if is_loop(&path, root) => {
                    Found::Unreadable("is a link that loops back to a folder above it".into())
                }
                Entry::Link => Found::Root(root.clone()),
                Entry::BrokenLink(error) => Found::Unreadable(format!("is a broken link: {error}")),
                Entry::Unreadable(error) => {
                    let why =
                        error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    Found::Unreadable(format!("cannot be read: {why}"))
                }
            };
            return Ok(Some((path, found)));
        }
        Ok(None)
    }

    /// How many levels below `folder` the walk of `root` may go, if any.
    pub(super) fn depth_below(&self, folder: &Path, root: &Path) -> Option<usize> {
        let depth = folder.components().count() - root.components().count();
        self.selection.max_depth.unwrap_or(usize::MAX).checked_sub(depth).filter(|&left| left > 0)
    }

    /// Whether a link that is not followed leads to a table that the run would miss.
    fn hides_tables(&mut self, link: &Path, root: &Path) -> Result<bool, Error> {
        let Ok(target) = link.canonicalize() else { return Ok(true) };
        let Some(depth) = self.depth_below(link, root) else { return Ok(false) };
        if self.is_walked(&target) {
            return Ok(false);
        }
        let mut entries = Lister::new(link, depth, true);
        while let Some((path, entry)) = entries.next() {
            self.options.cancel.check()?;
            if matches!(entry, Entry::Unreadable(_)) {
                continue;
            }
            let is_folder = matches!(entry, Entry::Folder);
            let is_taken = self.selection.takes(&path, root, is_folder, &mut self.resolver)?;
            if is_taken && !is_folder {
                return Ok(true);
            } else if !is_taken || path.canonicalize().is_ok_and(|real| self.is_walked(&real)) {
                entries.prune();
            }
        }
        Ok(false)
    }

    /// Whether the run comes to this folder under its own name.
    fn is_walked(&self, real: &Path) -> bool {
        self.roots.iter().filter_map(|root| on_disk(root).canonicalize().ok()).any(|root| {
            let below = real.strip_prefix(root);
            below.is_ok_and(|below| self.selection.takes_hidden || !is_hidden(below))
        })
    }
}
fn is_loop(link: &Path, root: &Path) -> bool {
    let mut passed = link
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(root))
        .filter_map(|folder| on_disk(folder).canonicalize().ok());
    link.canonicalize().is_ok_and(|target| passed.any(|folder| folder.starts_with(&target)))
}
