//! The keys of other files, and how the cells that refer to them are compared with them.

use std::sync::Arc;

use super::table::{ByteList, KeyList, KeyTable};
use super::whole_set::WholeSet;
use crate::cache::Cache;
use crate::source::CellKind;
use crate::value::{Cell, Kind, Missing, Notation, Parser, Value, trim};

/// Ends each cell of a key. UTF-8 never uses this byte.
const CELL_END: u8 = 0xFF;
/// Nor does it use these, which start a cell that is not text.
const KIND_MARKS: [(u8, CellKind); 4] = [
    (0xFB, CellKind::Boolean),
    (0xFC, CellKind::Null),
    (0xFD, CellKind::Number),
    (0xFE, CellKind::Date),
];

/// The keys are kept as they are written, since the referring column's type has a say in how they
/// are read, and is known only once its file is open.
#[derive(Default)]
pub(crate) struct KeySet {
    pub files: Vec<FileKeys>,
    /// By the types of the referring columns, and whether their check has `trim = false`.
    parsed: Cache<(Vec<Kind>, bool), KeyMatcher>,
}

enum Parsed {
    Wholes(WholeSet),
    Keys(KeyTable),
}

pub(crate) struct FileKeys {
    /// Each distinct key once, as [`FileKeys::write_cell`] writes its cells.
    pub texts: Arc<Vec<u8>>,
    pub notation: Notation,
    /// How the file's own checks read each column of the key.
    pub readings: Vec<(Kind, Missing)>,
}

/// A set of keys, ready for the cells of some referring columns.
pub(crate) struct KeyMatcher {
    groups: Vec<Group>,
    keeps_spaces: bool,
}

/// The keys of those files that ask for the same reading of the referring cells.
struct Group {
    keys: Parsed,
    /// For each column, the type to read it again by, if its own is not the one that is compared.
    rereads: Vec<Option<Kind>>,
}

impl KeySet {
    pub(crate) fn new(files: Vec<FileKeys>) -> KeySet {
        KeySet { files, parsed: Cache::default() }
    }

    pub(crate) fn matcher(&self, own_kinds: Vec<Kind>, keeps_spaces: bool) -> Arc<KeyMatcher> {
        self.parsed.get(&(own_kinds.clone(), keeps_spaces), || {
            let mut groups: Vec<(_, Vec<&FileKeys>)> = Vec::new();
            for file in &self.files {
                let rereads = file.rereads(&own_kinds);
                match groups.iter_mut().find(|(known, _)| *known == rereads) {
                    Some((_, files)) => files.push(file),
                    None => groups.push((rereads, vec![file])),
                }
            }
            let parse =
                |(rereads, files): (_, Vec<_>)| match wholes(&files, &own_kinds, keeps_spaces) {
                    Some(set) => Group { keys: Parsed::Wholes(set), rereads },
                    None => Group {
                        keys: Parsed::Keys(table(&files, &own_kinds, keeps_spaces)),
                        rereads,
                    },
                };
            KeyMatcher { groups: groups.into_iter().map(parse).collect(), keeps_spaces }
        })
    }
}

/// `None` unless each key is one whole number, and they lie close together.
fn wholes(files: &[&FileKeys], own_kinds: &[Kind], keeps_spaces: bool) -> Option<WholeSet> {
    if own_kinds.len() != 1 {
        return None;
    }
    let mut numbers = Vec::new();
    for file in files {
        let parser = file.parsers(own_kinds)[0];
        for value in file.cells().map(|raw| read_key(parser, raw, keeps_spaces).value) {
            if value != Value::Missing {
                numbers.push(value.whole_key()?);
            }
        }
    }
    WholeSet::of(&numbers)
}

fn table(files: &[&FileKeys], own_kinds: &[Kind], keeps_spaces: bool) -> KeyTable {
    const CELLS_A_LIST: usize = 4096;
    let (mut table, mut list) = (KeyTable::default(), KeyList::default());
    for file in files {
        let (parsers, mut raws) = (file.parsers(own_kinds), file.cells().peekable());
        while raws.peek().is_some() {
            let some = raws.by_ref().take(CELLS_A_LIST.next_multiple_of(parsers.len()));
            let cells = some
                .zip(parsers.iter().cycle())
                .map(|(raw, &parser)| read_key(parser, raw, keeps_spaces));
            let cells = Vec::from_iter(cells);
            list.fill(|keys| {
                cells.chunks(parsers.len()).for_each(|row| push_keys(row, &parsers, keys))
            });
            table.add_each(&list, |_, _| {});
        }
    }
    table
}

impl FileKeys {
    #[inline]
    pub(crate) fn write_cell(kind: CellKind, raw: &[u8], key: &mut Vec<u8>) {
        if kind != CellKind::Text {
            key.extend(KIND_MARKS.iter().find(|mark| mark.1 == kind).map(|mark| mark.0));
        }
        key.extend_from_slice(raw);
        key.push(CELL_END);
    }

    fn cells(&self) -> impl Iterator<Item = (CellKind, &[u8])> {
        self.texts.split_inclusive(|&byte| byte == CELL_END).map(|ended| {
            let cell = &ended[..ended.len() - 1];
            match KIND_MARKS.iter().find(|mark| mark.0 == ended[0]) {
                Some(&(_, kind)) => (kind, &cell[1..]),
                None => (CellKind::Text, cell),
            }
        })
    }

    fn rereads(&self, own_kinds: &[Kind]) -> Vec<Option<Kind>> {
        let reread = |(own, (theirs, _)): (&Kind, &(Kind, Missing))| {
            Some(compared_as(own, theirs)).filter(|kind| *kind != own).cloned()
        };
        own_kinds.iter().zip(&self.readings).map(reread).collect()
    }

    fn parsers<'a>(&'a self, own_kinds: &'a [Kind]) -> Vec<Parser<'a>> {
        let parser = |((kind, missing), own): (&'a (Kind, Missing), &'a Kind)| Parser {
            kind: compared_as(kind, own),
            missing,
            notation: self.notation,
        };
        self.readings.iter().zip(own_kinds).map(parser).collect()
    }
}

/// Pushes the key of `cells`, and once more with the second reading of local times that come twice.
fn push_keys(cells: &[Cell], parsers: &[Parser], keys: &mut ByteList) {
    if cells.iter().all(|cell| cell.value == Value::Missing) {
        return;
    }
    keys.push_with(|key| cells.iter().for_each(|cell| cell.write_key(key)));
    let seconds = cells.iter().zip(parsers).map(|(cell, parser)| {
        parser.kind.zone().and_then(|zone| zone.readings(cell.value)).map(|[_, second]| second)
    });
    if seconds.clone().any(|second| second.is_some()) {
        keys.push_with(|key| {
            for (&cell, second) in cells.iter().zip(seconds) {
                Cell { value: second.unwrap_or(cell.value), ..cell }.write_key(key);
            }
        });
    }
}

impl KeyMatcher {
    /// Leaves in `rows` those that have no key. `cell` and `cell_kind` take a row, and a place among `parsers`.
    pub(crate) fn keep_absent<'a>(
        &self,
        parsers: &[Parser],
        cell: impl Fn(usize, usize) -> Cell<'a>,
        cell_kind: impl Fn(usize, usize) -> CellKind,
        rows: &mut Vec<usize>,
    ) {
        for Group { keys, rereads } in &self.groups {
            let cell = |row: usize, at: usize| match &rereads[at] {
                Some(kind) => {
                    let raw = (cell_kind(row, at), cell(row, at).raw);
                    read_key(Parser { kind, ..parsers[at] }, raw, self.keeps_spaces)
                }
                None => cell(row, at),
            };
            match keys {
                Parsed::Wholes(set) => rows.retain(|&row| {
                    !cell(row, 0).value.whole_key().is_some_and(|whole| set.has(whole))
                }),
                Parsed::Keys(table) => {
                    let write_key = |row: usize, key: &mut Vec<u8>| {
                        (0..parsers.len()).for_each(|at| cell(row, at).write_key(key))
                    };
                    let (mut list, all) = (KeyList::default(), std::mem::take(rows));
                    list.fill(|keys| {
                        all.iter().for_each(|&row| keys.push_with(|key| write_key(row, key)))
                    });
                    table.find_each(&list, |at, known| {
                        if known.is_none() {
                            rows.push(all[at]);
                        }
                    });
                }
            }
        }
    }
}

/// The type by which cells of type `kind` are read, to be compared with cells of type `other`.
fn compared_as<'a>(kind: &'a Kind, other: &'a Kind) -> &'a Kind {
    let is_text = |kind: &Kind| matches!(kind, Kind::Text | Kind::Verbatim);
    // A Table Schema's number never equals its string.
    let is_standard = |kind: &Kind| matches!(kind, Kind::Standard { .. });
    match (kind, other) {
        _ if is_text(kind) != is_text(other) && !is_standard(kind) && !is_standard(other) => {
            if is_text(kind) {
                kind
            } else {
                &Kind::Text
            }
        }
        (Kind::Untyped, Kind::Sortable)
        | (Kind::Untyped | Kind::Sortable, Kind::Measured { .. }) => other,
        _ if kind.is_untyped() && !other.is_untyped() && !other.serves(&Kind::Number) => other,
        _ => kind,
    }
}

/// With `keeps_spaces`, a cell that has spaces around it equals only one that is spelled alike.
fn read_key<'a>(parser: Parser, (kind, raw): (CellKind, &'a [u8]), keeps_spaces: bool) -> Cell<'a> {
    if keeps_spaces && trim(raw).len() < raw.len() {
        return Cell { value: Value::Verbatim, raw };
    }
    reread(parser, (kind, raw))
}

/// A cell that does not have the other file's format may still be in ISO 8601.
pub(crate) fn reread<'a>(parser: Parser, (kind, raw): (CellKind, &'a [u8])) -> Cell<'a> {
    let value = match kind.parse(raw, parser) {
        Value::Invalid => kind.parse(raw, Parser { kind: &Kind::Sortable, ..parser }),
        value => value,
    };
    Cell { value, raw }
}
