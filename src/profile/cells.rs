//! The cells of a column, copied out of their blocks and hashed.

use std::borrow::Cow;

use crate::keys::TextList;
use crate::read::{Block, DataRow};
use crate::value::{Notation, trim};

#[derive(Default)]
pub(crate) struct ColumnCells {
    /// With their outer spaces, unless they have nothing else.
    pub(super) texts: TextList,
    /// The most memory that it has needed.
    peak: usize,
}

impl ColumnCells {
    /// Adds the cells that `rows` have in `column`, as a text file in `notation` would spell them.
    /// `replace` gets each with its place in `rows`, and may give another text for it.
    #[inline(always)]
    pub(crate) fn extend(
        &mut self,
        (block, rows): (&Block, &[DataRow]),
        column: usize,
        notation: Notation,
        replace: impl Fn(usize, &[u8]) -> Option<Vec<u8>>,
    ) {
        let (bytes, span_of) = (block.bytes(), block.spans_from(column));
        let may_respell = notation.point != b'.';
        for (at, row) in rows.iter().enumerate() {
            let (first, span) = (row.first_cell as usize, span_of(row.first_cell as usize));
            let (padded, raw) = (&bytes[span.start..], &bytes[span]);
            if may_respell
                && let Cow::Owned(text) = block.kind(first + column).in_notation(raw, notation)
            {
                self.push_other(replace(at, &text).unwrap_or(text));
            } else if let Some(other) = replace(at, raw) {
                self.push_other(other);
            } else {
                self.push(padded, raw);
            }
        }
    }

    /// `padded` starts with `raw`.
    #[inline(always)]
    pub(super) fn push(&mut self, padded: &[u8], raw: &[u8]) {
        let is_blank = raw.first().is_some_and(|&first| first <= b' ') && trim(raw).is_empty();
        self.texts.push(padded, if is_blank { 0 } else { raw.len() });
    }

    #[inline(never)]
    fn push_other(&mut self, raw: Vec<u8>) {
        self.push(&raw, &raw);
    }

    pub(crate) fn memory(&self) -> usize {
        self.texts.memory()
    }

    /// Keeps its memory for the next cells, unless these needed far less of it.
    pub(crate) fn clear(&mut self) {
        const ALWAYS_KEPT: usize = 1 << 16;
        self.peak = self.peak.max(self.memory());
        if self.peak > ALWAYS_KEPT && self.memory() < self.peak / 2 {
            *self = ColumnCells::default();
        }
        self.texts.clear();
    }
}
