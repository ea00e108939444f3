//! The keys of other files, parsed for the cells that refer to them.

use super::file_keys::{FileKeys, read_key};
use super::table::{ByteList, KeyList, KeyTable};
use super::whole_set::WholeSet;
use crate::source::CellKind;
use crate::spill::{ByKey, Dictionary, Disk, encode, keep_first};
use crate::value::{Cell, Kind, Parser, Value};

/// A set of keys, ready for the cells of some referring columns.
pub(crate) struct KeyMatcher {
    groups: Vec<Group>,
    keeps_spaces: bool,
    /// The keys of the groups that are on disk, each followed by the place of its group.
    pub spilled: Option<Dictionary>,
}

/// The keys of those files that ask for the same reading of the referring cells.
struct Group {
    keys: Parsed,
    /// For each column, the type to read it again by, if its own is not the one that is compared.
    rereads: Vec<Option<Kind>>,
}

enum Parsed {
    Wholes(WholeSet),
    Keys(KeyTable),
    Spilled,
}

/// Some files, and how their keys are read.
struct Files<'a> {
    files: Vec<&'a FileKeys>,
    own_kinds: &'a [Kind],
    keeps_spaces: bool,
}

impl KeyMatcher {
    pub(super) fn new(all: &[FileKeys], own_kinds: &[Kind], keeps_spaces: bool) -> KeyMatcher {
        let mut alike: Vec<(_, Vec<&FileKeys>)> = Vec::new();
        for file in all {
            let rereads = file.rereads(own_kinds);
            match alike.iter_mut().find(|(known, _)| *known == rereads) {
                Some((_, files)) => files.push(file),
                None => alike.push((rereads, vec![file])),
            }
        }
        let (disk, mut spilled) = (all.iter().find_map(|file| file.texts.disk()), None);
        let groups = alike.into_iter().enumerate().map(|(place, (rereads, files))| {
            let files = Files { files, own_kinds, keeps_spaces };
            let keys = match (files.wholes(disk.map(Disk::buffer_bytes)), disk) {
                // Without all of its numbers, a set would give wrong answers and no error.
                (Some(set), _) if disk.is_none_or(|disk| disk.check().is_ok()) => {
                    Parsed::Wholes(set)
                }
                (_, Some(disk)) => {
                    let spilled = spilled.get_or_insert_with(|| ByKey::on(disk));
                    files.for_each_list(Some(place), |list| {
                        list.keys().for_each(|key| spilled.push(key, &()))
                    });
                    Parsed::Spilled
                }
                (_, None) => {
                    let mut table = KeyTable::default();
                    files.for_each_list(None, |list| table.add_each(list, |_, _| {}));
                    Parsed::Keys(table)
                }
            };
            Group { keys, rereads }
        });
        let groups = groups.collect();
        let spilled = spilled.map(|keys: ByKey| keys.into_dictionary(keep_first, |_| {}));
        KeyMatcher { groups, keeps_spaces, spilled }
    }

    /// Leaves in `rows` those that have no key. `cell` and `cell_kind` take a row, and a place among
    /// `parsers`. `lacks` is asked about the [spilled](KeyMatcher::spilled) keys. Which keys those
    /// are does not depend on its answers.
    pub(crate) fn keep_absent<'a>(
        &self,
        parsers: &[Parser],
        (cell, cell_kind): (impl Fn(usize, usize) -> Cell<'a>, impl Fn(usize, usize) -> CellKind),
        mut lacks: impl FnMut(&[u8]) -> bool,
        rows: &mut Vec<usize>,
    ) {
        let cell = |group: &Group, row: usize, at: usize| match &group.rereads[at] {
            Some(kind) => {
                let raw = (cell_kind(row, at), cell(row, at).raw);
                read_key(Parser { kind, ..parsers[at] }, raw, self.keeps_spaces)
            }
            None => cell(row, at),
        };
        let write_key = |group: &Group, row: usize, key: &mut Vec<u8>| {
            (0..parsers.len()).for_each(|at| cell(group, row, at).write_key(key))
        };
        for group in &self.groups {
            match &group.keys {
                Parsed::Wholes(set) => rows.retain(|&row| {
                    !cell(group, row, 0).value.whole_key().is_some_and(|whole| set.has(whole))
                }),
                Parsed::Keys(table) => {
                    let (mut list, all) = (KeyList::default(), std::mem::take(rows));
                    list.fill(|keys| {
                        all.iter().for_each(|&row| keys.push_with(|key| write_key(group, row, key)))
                    });
                    table.find_each(&list, |at, known| {
                        rows.extend(known.is_none().then_some(all[at]))
                    });
                }
                Parsed::Spilled => {}
            }
        }
        let (groups, mut key) = (self.groups.iter().enumerate(), Vec::new());
        let spilled = Vec::from_iter(groups.filter(|(_, own)| matches!(own.keys, Parsed::Spilled)));
        rows.retain(|&row| {
            let mut is_absent = true;
            for &(place, group) in &spilled {
                key.clear();
                write_key(group, row, &mut key);
                encode(&place, &mut key);
                is_absent &= lacks(&key);
            }
            is_absent
        });
    }
}

impl Files<'_> {
    /// Passes `each` the cells of some keys at a time, with the parser of each column. It stops
    /// once that returns `None`.
    fn try_for_each(&self, mut each: impl FnMut(&[Cell], &[Parser]) -> Option<()>) -> Option<()> {
        self.files.iter().try_for_each(|file| {
            let parsers = file.parsers(self.own_kinds);
            file.try_for_each(&parsers, self.keeps_spaces, |cells| each(cells, &parsers))
        })
    }

    /// `None` unless each key is one whole number, and they lie close together.
    fn wholes(&self, most_bytes: Option<usize>) -> Option<WholeSet> {
        let for_each = |each: &mut dyn FnMut(i64)| {
            self.try_for_each(|cells, _| {
                let mut values = cells.iter().filter(|cell| cell.value != Value::Missing);
                values.try_for_each(|cell| cell.value.whole_key().map(&mut *each))
            })
        };
        (self.own_kinds.len() == 1).then(|| WholeSet::of(for_each, most_bytes))?
    }

    /// Each key is followed by `place`, if there is one.
    fn for_each_list(&self, place: Option<usize>, mut each: impl FnMut(&KeyList)) {
        let (mut list, mut end) = (KeyList::default(), Vec::new());
        place.inspect(|place| encode(place, &mut end));
        self.try_for_each(|cells, parsers| {
            list.fill(|keys| {
                cells.chunks(parsers.len()).for_each(|row| push_keys(row, parsers, &end, keys))
            });
            each(&list);
            Some(())
        });
    }
}

/// Pushes the key of `cells`, and once more with the second reading of local times that come twice.
fn push_keys(cells: &[Cell], parsers: &[Parser], end: &[u8], keys: &mut ByteList) {
    if cells.iter().all(|cell| cell.value == Value::Missing) {
        return;
    }
    keys.push_with(|key| {
        cells.iter().for_each(|cell| cell.write_key(key));
        key.extend(end);
    });
    let seconds = cells.iter().zip(parsers).map(|(cell, parser)| {
        parser.kind.zone().and_then(|zone| zone.readings(cell.value)).map(|[_, second]| second)
    });
    if seconds.clone().any(|second| second.is_some()) {
        keys.push_with(|key| {
            for (&cell, second) in cells.iter().zip(seconds) {
                Cell { value: second.unwrap_or(cell.value), ..cell }.write_key(key);
            }
            key.extend(end);
        });
    }
}
