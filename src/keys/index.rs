//! Where each key of a dataset was first seen, for keys that must be unique across its files.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use serde::{Deserialize, Serialize};

use super::table::{KeyList, KeyTable};
use crate::spill::{ByKey, Dictionary, Disk, Record, decode, encode};
use crate::value::Kind;

/// A line of one of an index's files. There is one for each key, so it is packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(Rust, packed(4))]
pub(crate) struct Occurrence {
    pub file: u32,
    pub line: u64,
}

/// The earliest occurrences of one key, by the numbers of the files and not by when they were read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Occurrences {
    pub first: Occurrence,
    /// The first in any other file.
    second: Option<Occurrence>,
}

impl Occurrences {
    fn only(first: Occurrence) -> Occurrences {
        Occurrences { first, second: None }
    }

    /// Reads a note of a [spilled](KeyIndex::spilled) index.
    pub(crate) fn of_note(note: &[u8]) -> Occurrences {
        decode::<(bool, Occurrences)>(note).1
    }

    /// Where a file other than `own` has the key.
    pub(crate) fn elsewhere(self, own: u32) -> Option<Occurrence> {
        if self.first.file == own { self.second } else { Some(self.first) }
    }

    fn add(&mut self, here: Occurrence) {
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
    /// The files that may have more keys than were read, each with the reason.
    gaps: BTreeMap<u32, String>,
    /// Each way in which a file has typed the key's columns.
    seen_kinds: Vec<Vec<Kind>>,
    /// The same, once all files have been read.
    kinds: Vec<Vec<Kind>>,
    keys: KeyTable,
    /// For each of `keys`, the place where it was first added.
    places: Vec<Occurrence>,
    /// The keys that came more than once. As a rule they are few, and quick to search.
    repeated: KeyTable,
    /// For each of `repeated`.
    repeats: Vec<Occurrences>,
    /// Takes the place of all four while files are read, once they have outgrown memory.
    spilling: Option<(ByKey, Disk)>,
    /// Takes the place of `keys` after that: whether each came more than once, and its occurrences.
    pub spilled: Option<Dictionary>,
    /// Whether not even `repeated` fits in memory.
    lacks_repeats: bool,
}

impl KeyIndex {
    /// Forgets all but the settled kinds.
    pub(crate) fn clear(&mut self) {
        *self = KeyIndex { kinds: std::mem::take(&mut self.kinds), ..KeyIndex::default() };
    }

    pub(crate) fn add_gap(&mut self, file: u32, why: &str) {
        self.gaps.insert(file, why.into());
    }

    /// Says which file other than `own` may have more keys than were read.
    pub(crate) fn gap_elsewhere(&self, own: u32) -> Option<String> {
        let (&file, why) = self.gaps.iter().find(|&(&file, _)| file != own)?;
        let file = &self.files[file as usize];
        Some(format!("{file} {why}; mend it, or exclude it in the rules file"))
    }

    pub(crate) fn add_kinds(&mut self, kinds: Vec<Kind>) {
        if !self.seen_kinds.contains(&kinds) {
            self.seen_kinds.push(kinds);
        }
    }

    /// Returns whether the files must be read again, to add their keys by [other kinds](Self::other_kinds).
    pub(crate) fn settle_kinds(&mut self) -> bool {
        self.kinds.clone_from(&self.seen_kinds);
        self.kinds.iter().any(|own| !self.other_kinds(own).is_empty())
    }

    /// The further ways in which a file must read its key, to meet files that type it otherwise.
    pub(crate) fn other_kinds(&self, own: &[Kind]) -> Vec<Vec<Kind>> {
        let is_known = self.kinds.iter().any(|known| known == own);
        let mut all = Vec::new();
        for theirs in &self.kinds {
            let shared =
                own.iter().zip(theirs).map(|(own, theirs)| shared_kind(own, theirs).clone());
            // The others cannot come half way to meet a stream that they have not heard of.
            let kinds = if is_known { shared.collect() } else { theirs.clone() };
            if kinds != own && !all.contains(&kinds) {
                all.push(kinds);
            }
        }
        all
    }

    /// `place` tells where each key of `list` is.
    pub(crate) fn add(&mut self, list: &KeyList, place: impl Fn(usize) -> Occurrence) {
        if let Some((all, _)) = &mut self.spilling {
            return list.keys().enumerate().for_each(|(at, key)| all.push(key, &place(at)));
        }
        let KeyIndex { keys, places, repeated, repeats, .. } = self;
        keys.add_each(list, |at, known| {
            let Some(key) = known else { return places.push(place(at)) };
            let repeat = repeated.find_or_add(list.get(at)).unwrap_or_else(|| {
                repeats.push(Occurrences::only(places[key]));
                repeats.len() - 1
            });
            repeats[repeat].add(place(at));
        });
    }

    pub(crate) fn spill(&mut self, disk: &Disk) {
        if self.spilling.is_some() {
            return;
        }
        let (all, _) = self.spilling.insert((ByKey::on(disk), disk.clone()));
        let (keys, places) = (std::mem::take(&mut self.keys), std::mem::take(&mut self.places));
        keys.keys().zip(&places).for_each(|(key, place)| all.push(key, place));
        let repeated = std::mem::take(&mut self.repeated);
        for (key, Occurrences { first, second }) in repeated.keys().zip(self.repeats.drain(..)) {
            [first].iter().chain(&second).for_each(|place| all.push(key, place));
        }
    }

    /// Runs once all files have been read. The keys that repeat stay in memory if they fit in `room`.
    pub(crate) fn finish(&mut self, room: usize) -> Result<(), String> {
        let Some((all, disk)) = self.spilling.take() else { return Ok(()) };
        let add = |known: &mut Vec<u8>, note: &[u8]| {
            let (here, repeats) = (decode(note), !known.is_empty());
            let mut all =
                if repeats { Occurrences::of_note(known) } else { Occurrences::only(here) };
            all.add(here);
            known.clear();
            encode(&(repeats, all), known);
        };
        let keep_repeat = |Record { key, note }: Record| {
            if !self.lacks_repeats
                && let (true, all) = decode(note)
            {
                self.repeated.find_or_add(key);
                self.repeats.push(all);
                if self.memory() > room {
                    (self.repeated, self.repeats, self.lacks_repeats) =
                        (KeyTable::default(), Vec::new(), true);
                }
            }
        };
        self.spilled = Some(all.into_dictionary(add, keep_repeat));
        disk.check()
    }

    /// Whether a file's keys must be looked up on disk.
    pub(crate) fn is_needed_on_disk(&self, is_indexed: bool) -> bool {
        self.spilled.is_some() && (self.lacks_repeats || !is_indexed)
    }

    /// Passes `each` the keys of `list` that were added more than once.
    pub(crate) fn find_repeats(&self, list: &KeyList, mut each: impl FnMut(usize, Occurrences)) {
        if !self.repeats.is_empty() {
            self.repeated.find_each(list, |at, known| {
                if let Some(repeat) = known {
                    each(at, self.repeats[repeat]);
                }
            });
        }
    }

    pub(crate) fn find(&self, key: &[u8]) -> Option<Occurrences> {
        let only = Occurrences::only(self.places[self.keys.find(key)?]);
        Some(self.repeated.find(key).map_or(only, |repeat| self.repeats[repeat]))
    }

    pub(crate) fn memory(&self) -> usize {
        let (places, repeats) = (size_of_val(&self.places[..]), size_of_val(&self.repeats[..]));
        self.keys.memory() + places + self.repeated.memory() + repeats
    }
}

/// The type by which cells of type `own` are read, to be compared with cells of type `other`.
fn shared_kind<'a>(own: &'a Kind, other: &'a Kind) -> &'a Kind {
    match (own, other) {
        _ if own == other => own,
        (Kind::Text | Kind::Verbatim, _) | (_, Kind::Text | Kind::Verbatim) => &Kind::Text,
        (_, Kind::Untyped) | (Kind::Untyped | Kind::Sortable, Kind::Integer | Kind::Number) => own,
        (Kind::Untyped | Kind::Sortable, _) => other,
        (_, Kind::Sortable) | (Kind::Moment(..), Kind::Moment(..)) => own,
        _ if own.serves(&Kind::Number) && other.serves(&Kind::Number) => own,
        _ => &Kind::Text,
    }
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
            let mut all = Vec::from_iter(places.into_iter().map(|(file, line)| Occurrence { file, line }));
            let (mut index, mut list) = (KeyIndex::default(), KeyList::default());
            list.fill(|keys| all.iter().for_each(|_| keys.push(b"key")));
            index.add(&list, |at| all[at]);
            all.sort();
            let second = all.iter().copied().find(|other| other.file != all[0].file);
            assert_eq!(index.find(b"key"), Some(Occurrences { first: all[0], second }));
        }
    }
}
