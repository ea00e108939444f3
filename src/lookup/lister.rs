//! Lists what lies below a folder, for the walk of a run and for the searches of its rules.

use std::io;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::paths::{Container, folder_and_name, is_table_name};

pub(crate) enum Entry {
    /// A file, or a link to one.
    File,
    Folder,
    /// A link to a folder, if links are not followed.
    Link,
    /// If links are followed, it is `Unreadable` instead.
    BrokenLink(io::Error),
    /// A pipe, a socket or a device.
    Special,
    Unreadable(walkdir::Error),
}

/// Yields entries in path order.
pub(crate) struct Lister {
    folder: PathBuf,
    entries: walkdir::IntoIter,
    is_at_folder: bool,
}

impl Lister {
    /// `max_depth` is at least 1.
    pub(crate) fn new(folder: &Path, max_depth: usize, follows_links: bool) -> Lister {
        let walk = WalkDir::new(on_disk(folder)).min_depth(1).max_depth(max_depth);
        let entries = walk.follow_links(follows_links).sort_by_file_name().into_iter();
        Lister { folder: folder.into(), entries, is_at_folder: false }
    }

    pub(crate) fn next(&mut self) -> Option<(PathBuf, Entry)> {
        let (mut path, entry) = match self.entries.next()? {
            Ok(found) => {
                let entry = identify(&found);
                (found.into_path(), entry)
            }
            Err(error) => (error.path().unwrap_or(&self.folder).into(), Entry::Unreadable(error)),
        };
        if self.folder.as_os_str().is_empty() {
            path = path.strip_prefix(".").map(Into::into).unwrap_or(path);
        }
        self.is_at_folder = matches!(entry, Entry::Folder);
        Some((path, entry))
    }

    /// Leaves out whatever lies below the last entry.
    pub(crate) fn prune(&mut self) {
        if self.is_at_folder {
            self.entries.skip_current_dir();
        }
    }
}

fn identify(entry: &walkdir::DirEntry) -> Entry {
    if entry.file_type().is_file() {
        return Entry::File;
    } else if entry.file_type().is_dir() {
        return Entry::Folder;
    }
    match entry.path().metadata() {
        Ok(target) if target.is_file() => Entry::File,
        Ok(target) if target.is_dir() => Entry::Link,
        Err(error) if entry.file_type().is_symlink() => Entry::BrokenLink(error),
        _ => Entry::Special,
    }
}

/// Whether an entry is left out for the dot that its name starts with.
pub(crate) fn is_skipped_name(path: &Path, takes_hidden: bool) -> bool {
    let name = folder_and_name(path).1.as_encoded_bytes();
    name.starts_with(b".") && (!takes_hidden || name == b".git")
}

/// Whether a file of this name is taken without being asked for.
pub(crate) fn is_data_name(path: &Path) -> bool {
    is_table_name(path) || Container::of(path).is_some()
}

pub(crate) fn is_hidden(path: &Path) -> bool {
    let is_dotted =
        |step| matches!(step, Component::Normal(name) if name.as_encoded_bytes().starts_with(b"."));
    path.components().any(is_dotted)
}

/// The current folder is spelled as the empty path, which the system does not accept.
pub(crate) fn on_disk(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}
