//! What a new row is looked up by, and what is found.

use crate::keys::KeyList;

/// What tells the rows of one block apart. A list that is not needed is empty.
#[derive(Default)]
pub(crate) struct RowIds {
    pub keys: KeyList,
    pub digests: KeyList,
}

impl RowIds {
    /// The list that tells entries apart.
    pub(super) fn of_entries(&self, has_digests: bool) -> &KeyList {
        if has_digests { &self.digests } else { &self.keys }
    }
}

/// A new row's entry in a snapshot, if it has one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pair {
    pub(super) entry: Option<u32>,
    /// Only known if the rows have digests.
    pub(super) is_edited: bool,
}

impl Pair {
    #[inline]
    pub(crate) fn entry(self) -> Option<usize> {
        self.entry.map(|entry| entry as usize)
    }
}
