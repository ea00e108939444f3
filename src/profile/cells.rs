//! The cells of a column, copied out of their blocks and hashed.

use std::borrow::Cow;

use crate::keys::KeyList;
use crate::read::{Block, DataRow};
use crate::value::{Notation, trim};

#[derive(Default)]
pub(crate) struct ColumnCells {
    /// Those that are not empty, with their outer spaces.
    pub(super) filled: KeyList,
    /// The place of each of those among all.
    pub(super) places: Vec<u32>,
    pub(super) len: usize,
    /// The most bytes that it has held.
    peak: usize,
}

impl ColumnCells {
    /// Adds the cells that `rows` have in `column`, as a text file in `notation` would spell them.
    /// `replace` gets each with its place in `rows`, and may give another text for it.
    #[inline]
    pub(crate) fn extend(
        &mut self,
        (block, rows): (&Block, &[DataRow]),
        column: usize,
        notation: Notation,
        replace: impl Fn(usize, &[u8]) -> Option<Vec<u8>>,
    ) {
        let (bytes, span_of) = (block.bytes(), block.spans_from(column));
        let may_respell = notation.point != b'.';
        let ColumnCells { filled, places, len, .. } = self;
        filled.extend(|texts| {
            for (at, row) in rows.iter().enumerate() {
                let (first, place) = (row.first_cell as usize, (*len + at) as u32);
                let span = span_of(first);
                let mut text = Cow::Borrowed(&bytes[span.clone()]);
                if may_respell {
                    text = block.kind(first + column).in_notation(&bytes[span.clone()], notation);
                }
                if let Some(other) = replace(at, &text) {
                    text = Cow::Owned(other);
                }
                if trim(&text).is_empty() {
                    continue;
                }
                places.push(place);
                match (&text, bytes[span.start..].first_chunk::<32>()) {
                    // A copy of a fixed length takes no call and no branch.
                    (Cow::Borrowed(text), Some(more)) if text.len() <= more.len() => {
                        texts.push_with(|out| {
                            let end = out.len() + text.len();
                            out.extend_from_slice(more);
                            out.truncate(end);
                        });
                    }
                    _ => texts.push(&text),
                }
            }
        });
        *len += rows.len();
    }

    /// Of their texts.
    pub(crate) fn bytes(&self) -> usize {
        self.filled.bytes()
    }

    /// Keeps its memory for the next cells, unless these needed far less of it.
    pub(crate) fn clear(&mut self) {
        const ALWAYS_KEPT: usize = 1 << 16;
        self.peak = self.peak.max(self.bytes());
        if self.peak > ALWAYS_KEPT && self.bytes() < self.peak / 2 {
            *self = ColumnCells::default();
        }
        self.filled.clear();
        self.places.clear();
        self.len = 0;
    }
}
