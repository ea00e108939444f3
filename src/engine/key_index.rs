//! Where each key of a dataset was first seen, for keys that must be unique across its files.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::value::{KeyList, KeyTable};

/// Stands for one key of one check, in all files that the check applies to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DatasetKey {
    id: u64,
    /// The files of a table in parts. Otherwise they are found by the check's globs.
    pub parts: Option<Arc<[PathBuf]>>,
}

impl DatasetKey {
    pub(crate) fn new(parts: Option<Arc<[PathBuf]>>) -> DatasetKey {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        DatasetKey { id: NEXT.fetch_add(1, Ordering::Relaxed), parts }
    }
}

/// A line of one of an index's files. There is one for each key, so it is packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub(crate) struct Sighting {
    pub file: u32,
    pub line: u64,
}

/// The earliest sightings of one key, by the numbers of the files and not by when they were read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sightings {
    pub first: Sighting,
    /// The first in any other file.
    second: Option<Sighting>,
}

impl Sightings {
    fn only(first: Sighting) -> Sightings {
        Sightings { first, second: None }
    }

    fn add(&mut self, here: Sighting) {
        let later = here.max(self.first);
        self.first = here.min(self.first);
        if later.file != self.first.file {
            self.second = Some(self.second.map_or(later, |second| second.min(later)));
        }
    }
}

/// Files may add their keys in any order, and at the same time.
#[derive(Default)]
pub(crate) struct KeyIndex {
    /// As messages name them.
    pub files: Vec<String>,
    /// How many of them are the dataset's. The rest are files that only this run came across.
    pub members: u32,
    keys: KeyTable,
    /// For each of `keys`, the place where it was first added.
    places: Vec<Sighting>,
    /// The keys that came more than once. As a rule they are few, and quick to search.
    repeated: KeyTable,
    /// For each of `repeated`.
    repeats: Vec<Sightings>,
}

impl KeyIndex {
    /// `place` tells where each key of `list` is.
    pub(crate) fn add(&mut self, list: &KeyList, place: impl Fn(usize) -> Sighting) {
        let KeyIndex { keys, places, repeated, repeats, .. } = self;
        keys.add_each(list, |at, known| {
            let Some(key) = known else { return places.push(place(at)) };
            let repeat = repeated.find_or_add(list.get(at)).unwrap_or_else(|| {
                repeats.push(Sightings::only(places[key]));
                repeats.len() - 1
            });
            repeats[repeat].add(place(at));
        });
    }

    /// Passes `each` the keys of `list` that were added more than once.
    pub(crate) fn find_repeats(&self, list: &KeyList, mut each: impl FnMut(usize, Sightings)) {
        if !self.repeats.is_empty() {
            self.repeated.find_each(list, |at, known| {
                if let Some(repeat) = known {
                    each(at, self.repeats[repeat]);
                }
            });
        }
    }

    pub(crate) fn find(&self, key: &[u8]) -> Option<Sightings> {
        let only = Sightings::only(self.places[self.keys.find(key)?]);
        Some(self.repeated.find(key).map_or(only, |repeat| self.repeats[repeat]))
    }

    /// Where a file other than `own` has a key. Files that were added after `own` was handed out
    /// do not count, as the answer would depend on timing.
    pub(crate) fn elsewhere(&self, seen: Sightings, own: u32) -> Option<Sighting> {
        let other = if seen.first.file == own { seen.second? } else { seen.first };
        (other.file < self.members.max(own)).then_some(other)
    }

    pub(crate) fn memory(&self) -> usize {
        let (places, repeats) = (size_of_val(&self.places[..]), size_of_val(&self.repeats[..]));
        self.keys.memory() + places + self.repeated.memory() + repeats
    }
}

/// What one file has to do with an index.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    /// It is being read to fill the index.
    Surveying,
    Surveyed,
    /// It can be read only once, so its keys are not in the index.
    Stream,
}

/// One file's use of an index that its run shares.
#[derive(Clone)]
pub(crate) struct IndexUse {
    pub key: DatasetKey,
    pub index: SharedIndex,
    pub file: u32,
    pub standing: Standing,
}

#[derive(Clone, Default)]
pub(crate) struct SharedIndex(Arc<RwLock<KeyIndex>>);

impl SharedIndex {
    pub(crate) fn read(&self) -> RwLockReadGuard<'_, KeyIndex> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn write(&self) -> RwLockWriteGuard<'_, KeyIndex> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn sightings_do_not_depend_on_their_order(
            places in prop::collection::vec((0..4_u32, 0..5_u64), 1..8),
        ) {
            let mut all = Vec::from_iter(places.into_iter().map(|(file, line)| Sighting { file, line }));
            let (mut index, mut list) = (KeyIndex::default(), KeyList::default());
            list.fill(|keys| all.iter().for_each(|_| keys.push(b"key")));
            index.add(&list, |at| all[at]);
            all.sort();
            let second = all.iter().copied().find(|other| other.file != all[0].file);
            assert_eq!(index.find(b"key"), Some(Sightings { first: all[0], second }));
        }
    }
}
