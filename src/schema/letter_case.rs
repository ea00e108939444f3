//! How a package's files are spelled on disk.
//!
//! macOS and Windows open `Data.csv` where the disk has `data.csv`, but a walk finds only the
//! second. Each path is therefore given the disk's spelling, on every system alike.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// The entries of one folder, by their folded names.
type FolderEntries = HashMap<String, Vec<OsString>>;

#[derive(Default)]
pub(super) struct DiskNames {
    listed: RefCell<HashMap<PathBuf, FolderEntries>>,
}

impl DiskNames {
    /// The path `below` the folder `root`, as the disk spells it. A name stays as it is unless it
    /// is absent and exactly one entry is like it.
    pub(super) fn spelling(&self, root: &Path, below: &Path) -> PathBuf {
        let mut listed = self.listed.borrow_mut();
        let mut found = PathBuf::new();
        for name in below {
            let entries = listed.entry(root.join(&found)).or_insert_with_key(|path| list(path));
            match entries.get(&folded(name)).map(Vec::as_slice) {
                Some([only]) => found.push(only),
                _ => found.push(name),
            }
        }
        found
    }
}

/// Without letter case, and with accents composed, as macOS may store them apart.
pub(super) fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase().nfc().collect()
}

/// A folder that cannot be listed counts as empty. Opening the file then tells what is wrong.
fn list(folder: &Path) -> FolderEntries {
    let mut entries = FolderEntries::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        entries.entry(folded(&entry.file_name())).or_default().push(entry.file_name());
    }
    entries
}
