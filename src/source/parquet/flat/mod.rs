//! A column with one value a row, which is read without looking at each value.
//!
//! [`Flat::take`] runs in order, and only cuts a [`Piece`] from the current page. Any thread can
//! then give that its text. A small dictionary gets its text once, for all rows that pick from it.

mod digits;
mod page;
mod plain;
mod runs;

use std::io;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use parquet::basic::{Encoding, Type};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescPtr;

use page::OwnValues;
use plain::{Plain, ValueType};
use runs::Runs;

use super::encodings::TOO_FEW;
use super::errors::{damaged, ensure};
use super::leaf::WRONG_ROW_COUNT;
use super::pages::Pages;
use super::values::Meaning;
use crate::source::{CellKind, Column, Dictionary, Entries};

/// The entries of a larger dictionary seldom repeat, and one thread would have to write them all.
const MAX_SHARED_ENTRIES: usize = 16 << 10;
const MAX_SHARED_BYTES: usize = 256 << 10;
/// About what a shared entry takes beside its text: its place, its kind and its parsed value.
const BYTES_AN_ENTRY: usize = 32;
const SHORT_ENTRY_BYTES: usize = 32;

pub(super) struct Flat {
    pages: Pages,
    column: ColumnDescPtr,
    of: ValueType,
    dictionary: Option<StoredDictionary>,
    /// What is left of the current page. It has no `definitions` if it has no nulls.
    rows_left: usize,
    definitions: Option<Runs>,
    values: Values,
    /// No value of that page has more bytes.
    longest: usize,
}

enum Values {
    Own(OwnValues),
    Picks(Runs),
}

struct StoredDictionary {
    values: Plain,
    longest: usize,
    shared: Option<Arc<Dictionary>>,
}

impl Flat {
    pub(super) fn new(column: ColumnDescPtr, pages: Pages) -> io::Result<Flat> {
        let stored = column.physical_type();
        let width = match stored {
            Type::BOOLEAN => Some(1),
            Type::INT32 | Type::FLOAT => Some(4),
            Type::INT64 | Type::DOUBLE => Some(8),
            Type::INT96 => Some(12),
            Type::FIXED_LEN_BYTE_ARRAY => Some(column.type_length() as usize),
            Type::BYTE_ARRAY => None,
        };
        Ok(Flat {
            of: ValueType { stored, meaning: Meaning::of(&column)?, width },
            pages,
            column,
            dictionary: None,
            rows_left: 0,
            definitions: None,
            values: Values::Own(OwnValues::Plain(Bytes::new())),
            longest: 0,
        })
    }

    /// Moves on to a page that has rows left. Returns how many, and the bytes of its longest value.
    pub(super) fn prepare(&mut self) -> io::Result<(usize, usize)> {
        while self.rows_left == 0 {
            match self.pages.next_page()? {
                Some(Page::DictionaryPage { buf, num_values, encoding, .. }) => {
                    self.load_dictionary(buf, num_values, encoding)?;
                }
                Some(Page::DataPageV2 {
                    mut buf,
                    num_values,
                    encoding,
                    num_nulls,
                    def_levels_byte_len,
                    rep_levels_byte_len,
                    ..
                }) => {
                    // Levels of a kind that the column cannot have are skipped.
                    buf.advance(rep_levels_byte_len as usize);
                    let levels = buf.split_to(def_levels_byte_len as usize);
                    let width = (16 - self.column.max_def_level().leading_zeros()) as u8;
                    self.definitions =
                        (num_nulls > 0).then(|| Runs::new(levels, width)).transpose()?;
                    self.load_values(buf, num_values - num_nulls, encoding)?;
                    self.rows_left = num_values as usize;
                }
                _ => return Err(damaged(WRONG_ROW_COUNT)),
            }
        }
        Ok((self.rows_left, self.longest))
    }

    fn load_dictionary(&mut self, page: Bytes, count: u32, encoding: Encoding) -> io::Result<()> {
        ensure(self.dictionary.is_none(), "a column has more than one dictionary")?;
        let is_plain = encoding == Encoding::PLAIN || picks_from_dictionary(encoding);
        ensure(is_plain, "a dictionary is not in the plain encoding")?;
        let values = OwnValues::new(page, count, Encoding::PLAIN, &self.column)?
            .take(count as usize, self.of)?;
        let is_small = values.len() <= MAX_SHARED_ENTRIES && values.text_size() <= MAX_SHARED_BYTES;
        // An entry that cannot be read is damage only once a row picks it.
        let entries = is_small.then(|| values.entries().ok()).flatten();
        if let Some(Entries { text, spans, .. }) = &entries {
            self.pages.keep((text.len() + spans.len() * BYTES_AN_ENTRY) as u64)?;
        }
        let shared = entries.map(|entries| Arc::new(Dictionary::new(entries)));
        self.dictionary = Some(StoredDictionary { values, longest: self.pages.longest, shared });
        Ok(())
    }

    fn load_values(&mut self, mut data: Bytes, count: u32, encoding: Encoding) -> io::Result<()> {
        (self.values, self.longest) = if picks_from_dictionary(encoding) {
            let width = data.try_get_u8().map_err(|_| damaged(TOO_FEW))?;
            (Values::Picks(Runs::new(data, width)?), stored(&self.dictionary)?.longest)
        } else {
            (Values::Own(OwnValues::new(data, count, encoding, &self.column)?), self.pages.longest)
        };
        Ok(())
    }

    /// Takes at most the rows that [`Flat::prepare`] has offered.
    pub(super) fn take(&mut self, rows: usize) -> io::Result<Piece> {
        self.rows_left -= rows;
        let full = self.column.max_def_level() as u32;
        let levels = self.definitions.as_mut().map(|runs| runs.take(rows)).transpose()?;
        let are_present = Vec::from_iter(levels.iter().flatten().map(|&level| level == full));
        let count = rows - are_present.iter().filter(|&&is_present| !is_present).count();
        let are_present = (count < rows).then_some(are_present);
        let values = match &mut self.values {
            Values::Own(values) => values.take(count, self.of)?,
            Values::Picks(runs) => {
                let (picks, dictionary) = (runs.take(count)?, stored(&self.dictionary)?);
                let len = dictionary.values.len().min(u32::MAX as usize) as u32;
                let are_within = picks.iter().fold(true, |all, &pick| all & (pick < len));
                ensure(are_within, "a value is not in its dictionary")?;
                if let Some(shared) = &dictionary.shared {
                    return Ok(Piece::picked(shared, picks, are_present));
                }
                let picked = picks.iter().map(|&pick| dictionary.values.get(pick as usize));
                Plain::collect(picked, self.of)
            }
        };
        Ok(Piece { text_size: values.text_size(), cells: Cells::Stored { values, are_present } })
    }
}

fn picks_from_dictionary(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY)
}

fn stored(dictionary: &Option<StoredDictionary>) -> io::Result<&StoredDictionary> {
    dictionary.as_ref().ok_or_else(|| damaged("a column lacks its dictionary"))
}

/// One column of a batch.
pub(super) struct Piece {
    /// About the bytes of its cells' text.
    pub text_size: usize,
    cells: Cells,
}

enum Cells {
    /// `are_present` has a place for each row, if any is null.
    Stored {
        values: Plain,
        are_present: Option<Vec<bool>>,
    },
    Decoded(Column),
}

impl Piece {
    pub(super) fn listed(entries: Entries) -> Piece {
        Piece { text_size: entries.text.len(), cells: Cells::Decoded(Column::Listed(entries)) }
    }

    fn picked(dictionary: &Arc<Dictionary>, picks: Vec<u32>, present: Option<Vec<bool>>) -> Piece {
        let spans = &dictionary.entries.spans;
        let len = |&pick: &u32| spans[pick as usize].len();
        // Rows that pick short entries cost little more than nulls, and adding up their sizes takes time.
        let text_size =
            if dictionary.longest <= SHORT_ENTRY_BYTES { 0 } else { picks.iter().map(len).sum() };
        let (dictionary, has_nulls) = (Arc::clone(dictionary), present.is_some());
        let picks = match present {
            Some(are_present) => spread(picks, &are_present, spans.len() as u32 - 1),
            None => picks,
        };
        Piece { text_size, cells: Cells::Decoded(Column::Picked { dictionary, picks, has_nulls }) }
    }

    pub(super) fn decode(self) -> io::Result<Column> {
        let (values, are_present) = match self.cells {
            Cells::Decoded(column) => return Ok(column),
            Cells::Stored { values, are_present } => (values, are_present),
        };
        let mut entries = values.entries()?;
        if let Some(are_present) = are_present {
            entries.spans = spread(entries.spans, &are_present, 0..0);
            entries.kinds = spread(entries.kinds, &are_present, CellKind::Null);
            if !entries.scaled.is_empty() {
                entries.scaled = spread(entries.scaled, &are_present, 0);
            }
        }
        Ok(Column::Listed(entries))
    }
}

/// Puts a `null` among the `items` for each row that has none. Nulls follow no pattern, so it does
/// not branch on them.
fn spread<T: Clone>(mut items: Vec<T>, are_present: &[bool], null: T) -> Vec<T> {
    let (mut next, null_at) = (0, items.len());
    items.push(null);
    Vec::from_iter(are_present.iter().map(|&is_present| {
        let at = std::hint::select_unpredictable(is_present, next, null_at);
        next += usize::from(is_present);
        items[at].clone()
    }))
}
