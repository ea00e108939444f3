//! The keys of one file as they are written, and the types by which they are compared.

use crate::source::CellKind;
use crate::spill::Reader;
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

pub(crate) struct FileKeys {
    /// Each record has some keys, as [`FileKeys::write_cell`] writes their cells.
    pub texts: Reader,
    pub notation: Notation,
    /// How the file's own checks read each column of the key.
    pub readings: Vec<(Kind, Missing)>,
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

    /// Passes `each` the cells of some keys at a time, until it returns `None`.
    pub(super) fn try_for_each(
        &self,
        parsers: &[Parser],
        keeps_spaces: bool,
        mut each: impl FnMut(&[Cell]) -> Option<()>,
    ) -> Option<()> {
        let mut texts = self.texts.clone();
        while let Some(record) = texts.next() {
            let raws = record.note.split_inclusive(|&byte| byte == CELL_END).map(|ended| {
                let cell = &ended[..ended.len() - 1];
                match KIND_MARKS.iter().find(|mark| mark.0 == ended[0]) {
                    Some(&(_, kind)) => (kind, &cell[1..]),
                    None => (CellKind::Text, cell),
                }
            });
            let cells = raws.zip(parsers.iter().cycle());
            each(&Vec::from_iter(cells.map(|(raw, &parser)| read_key(parser, raw, keeps_spaces))))?;
        }
        Some(())
    }

    pub(super) fn rereads(&self, own_kinds: &[Kind]) -> Vec<Option<Kind>> {
        let reread = |(own, (theirs, _)): (&Kind, &(Kind, Missing))| {
            Some(compared_as(own, theirs)).filter(|kind| *kind != own).cloned()
        };
        own_kinds.iter().zip(&self.readings).map(reread).collect()
    }

    pub(super) fn parsers<'a>(&'a self, own_kinds: &'a [Kind]) -> Vec<Parser<'a>> {
        let parser = |((kind, missing), own): (&'a (Kind, Missing), &'a Kind)| Parser {
            kind: compared_as(kind, own),
            missing,
            notation: self.notation,
        };
        self.readings.iter().zip(own_kinds).map(parser).collect()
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
pub(super) fn read_key<'a>(
    parser: Parser,
    (kind, raw): (CellKind, &'a [u8]),
    keeps_spaces: bool,
) -> Cell<'a> {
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
