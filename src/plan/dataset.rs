//! Keys that must be unique across several files.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::keys::SharedIndex;

/// Stands for one key of one check, in all files that the check applies to.
#[derive(Clone, Debug)]
pub(crate) struct DatasetKey {
    pub id: u64,
    /// The files of a table in parts. Otherwise they are found by the check's globs.
    pub parts: Option<Arc<[PathBuf]>>,
}

impl DatasetKey {
    pub(crate) fn new(parts: Option<Arc<[PathBuf]>>) -> DatasetKey {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        DatasetKey { id: NEXT.fetch_add(1, Ordering::Relaxed), parts }
    }
}

impl PartialEq for DatasetKey {
    fn eq(&self, other: &DatasetKey) -> bool {
        self.id == other.id
    }
}

impl Eq for DatasetKey {}

impl Hash for DatasetKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// One file's use of an index that its run shares.
#[derive(Clone)]
pub(crate) struct IndexUse {
    pub key: DatasetKey,
    pub index: SharedIndex,
    pub file: u32,
    /// Whether its own keys are in it. They are not if it can be read only once, or is excluded.
    pub is_indexed: bool,
}
