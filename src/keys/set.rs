//! The keys of other files that a rule refers to.

use std::sync::Arc;

use super::file_keys::FileKeys;
use super::matcher::KeyMatcher;
use crate::cache::Cache;
use crate::value::Kind;

/// The keys are kept as they are written, since the referring column's type has a say in how they
/// are read, and is known only once its file is open.
#[derive(Default)]
pub(crate) struct KeySet {
    pub files: Vec<FileKeys>,
    /// By the types of the referring columns, and whether their check has `trim = false`.
    parsed: Cache<(Vec<Kind>, bool), KeyMatcher>,
}

impl KeySet {
    pub(crate) fn new(files: Vec<FileKeys>) -> KeySet {
        KeySet { files, parsed: Cache::default() }
    }

    pub(crate) fn matcher(&self, own_kinds: Vec<Kind>, keeps_spaces: bool) -> Arc<KeyMatcher> {
        let reading = (own_kinds, keeps_spaces);
        self.parsed.get(&reading, || KeyMatcher::new(&self.files, &reading.0, keeps_spaces))
    }
}
