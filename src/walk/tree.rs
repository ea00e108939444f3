//! The entries of one folder tree that a run takes, in path order.

use std::path::{Path, PathBuf};

use super::links::NOT_FOLLOWED;
use super::{Found, NOT_A_FILE, Walk, on_disk};
use crate::error::Error;

pub(super) struct Tree {
    pub root: PathBuf,
    pub entries: walkdir::IntoIter,
}

impl Walk<'_> {
    pub(super) fn next_in(&mut self, tree: &mut Tree) -> Result<Option<(PathBuf, Found)>, Error> {
        let in_report = |path: PathBuf| {
            if tree.root.as_os_str().is_empty() {
                path.strip_prefix(".").map(Into::into).unwrap_or(path)
            } else {
                path
            }
        };
        while let Some(entry) = tree.entries.next() {
            self.options.cancel.check()?;
            let (path, found) = match entry {
                Ok(entry) => {
                    let found = self.identify(&entry, &tree.root);
                    (in_report(entry.into_path()), found)
                }
                Err(error) => {
                    let why =
                        error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    (
                        in_report(error.path().unwrap_or(&tree.root).into()),
                        Found::Unreadable(format!("cannot be read: {why}")),
                    )
                }
            };
            // What cannot be looked into may be a folder full of data, whatever its name.
            let is_closed = matches!(&found, Found::Unreadable(why) if why != NOT_A_FILE);
            let as_folder = is_closed || found.is_folder();
            if (is_closed && path == tree.root)
                || self.selection.takes(&path, &tree.root, as_folder, &mut self.resolver)?
            {
                let is_link = matches!(&found, Found::Unreadable(why) if why == NOT_FOLLOWED);
                if !is_link || self.hides_tables(&path, &tree.root)? {
                    return Ok(Some((path, found)));
                }
            } else if matches!(found, Found::Folder) {
                tree.entries.skip_current_dir();
            }
        }
        Ok(None)
    }

    /// Links are followed here and not by `walkdir`, which reports the bad ones out of order.
    fn identify(&self, entry: &walkdir::DirEntry, root: &Path) -> Found {
        if entry.file_type().is_file() {
            return Found::File;
        } else if entry.file_type().is_dir() {
            return Found::Folder;
        }
        match entry.path().metadata() {
            Ok(target) if target.is_file() => Found::File,
            Ok(target) if !target.is_dir() => Found::Unreadable(NOT_A_FILE.into()),
            Ok(_) if !self.selection.follows_links => Found::Unreadable(NOT_FOLLOWED.into()),
            Ok(_) if is_loop(entry.path(), root) => {
                Found::Unreadable("is a link that loops back to a folder above it".into())
            }
            Ok(_) => Found::Root(root.into()),
            Err(error) if entry.file_type().is_symlink() => {
                Found::Unreadable(format!("is a broken link: {error}"))
            }
            Err(error) => Found::Unreadable(format!("cannot be read: {error}")),
        }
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
