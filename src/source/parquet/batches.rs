//! Cuts a file's row groups into batches.

use std::io;
use std::sync::Arc;

use super::errors::damaged;
use super::file::ParquetFile;
use super::flat::{Flat, Piece};
use super::group::RowGroup;
use super::leaf::Leaf;
use super::nested::{JsonWriter, check_row_len, row_too_long};
use super::pages::Backlog;
use super::schema::{Field, Shape};
use crate::source::expansion::Expansion;
use crate::source::{Batch, CellKind, Column, Entries, TypedCell};

/// Whatever the footer says of sizes, only a batch of one row holds more of plain columns, or much
/// more of lists and maps.
const MAX_BATCH_BYTES: usize = 4 << 20;
/// The next row group is opened this many rows early, so that its pages can be unpacked ahead.
const ROWS_AHEAD: u64 = 1 << 16;

pub(super) struct Batches {
    file: ParquetFile,
    columns: Vec<Field>,
    backlog: Arc<Backlog>,
    group: Option<Group>,
    /// The group after that. If it cannot be opened, that counts only once it is reached.
    upcoming: Option<io::Result<Group>>,
    opened_groups: usize,
    /// The size of all batches so far.
    unpacked: u64,
    has_ended: bool,
}

struct Group {
    group: RowGroup,
    readers: Vec<Reader>,
    /// The rows that the leaves have decoded, and that have not been taken.
    rows_at_hand: usize,
}

enum Reader {
    Flat(Box<Flat>),
    /// The leaves of a list or a map.
    Nested(Vec<Leaf>),
}

impl Batches {
    pub(super) fn new(file: ParquetFile, columns: Vec<Field>, backlog: Arc<Backlog>) -> Batches {
        let has_ended = columns.is_empty();
        let (group, upcoming) = (None, None);
        Batches {
            file,
            columns,
            backlog,
            group,
            upcoming,
            opened_groups: 0,
            unpacked: 0,
            has_ended,
        }
    }

    fn open_next_group(&mut self) -> Option<io::Result<Group>> {
        let stored = self.file.metadata.row_groups().get(self.opened_groups)?;
        self.opened_groups += 1;
        let open = || {
            let group = self.file.row_group(stored, 0..stored.num_columns())?;
            let pages = |leaf| group.pages(stored.column(leaf), Some(Arc::clone(&self.backlog)));
            let described = |leaf| stored.column(leaf).column_descr_ptr();
            let reader = |Field { leaves, shape, .. }: &Field| {
                if let Shape::Value = shape {
                    let flat = Flat::new(described(leaves.start), pages(leaves.start)?)?;
                    return Ok(Reader::Flat(flat.into()));
                }
                let leaf = |leaf| Leaf::new(described(leaf), Box::new(pages(leaf)?));
                leaves.clone().map(leaf).collect::<io::Result<_>>().map(Reader::Nested)
            };
            let readers = self.columns.iter().map(reader).collect::<io::Result<_>>()?;
            Ok(Group { group, readers, rows_at_hand: 0 })
        };
        Some(open())
    }

    fn next_batch(&mut self) -> io::Result<Option<Batch>> {
        let max_row_bytes = self.file.max_memory / 8;
        let (rows, pieces) = loop {
            let rows_left = self.group.as_ref().map_or(0, |group| group.group.rows_left);
            if self.upcoming.is_none() && rows_left <= ROWS_AHEAD {
                self.upcoming = self.open_next_group();
            }
            if let Some(group) = &mut self.group
                && group.has_rows()?
            {
                break group.take(&self.columns, max_row_bytes)?;
            }
            self.group = self.upcoming.take().transpose()?;
            if self.group.is_none() {
                return Ok(None);
            }
        };
        self.unpacked += pieces.iter().map(|piece| (piece.text_size + rows) as u64).sum::<u64>();
        Expansion::PARQUET.check(self.file.len, self.unpacked)?;
        let decode = move || {
            let columns = pieces.into_iter().map(Piece::decode).collect::<io::Result<Vec<_>>>()?;
            match Column::first_row_over(max_row_bytes, &columns, rows) {
                Some(_) => Err(row_too_long(max_row_bytes)),
                None => Ok(columns),
            }
        };
        Ok(Some(Batch { rows, decode: Box::new(decode) }))
    }
}

impl Iterator for Batches {
    type Item = io::Result<Batch>;

    fn next(&mut self) -> Option<io::Result<Batch>> {
        if self.has_ended {
            return None;
        }
        let batch = self.next_batch().transpose();
        self.has_ended = !matches!(batch, Some(Ok(_)));
        // That would also be the cause of any damage.
        if self.has_ended
            && let Err(change) = self.file.confirm_unchanged()
        {
            return Some(Err(change));
        }
        batch
    }
}

impl Group {
    fn has_rows(&mut self) -> io::Result<bool> {
        if self.rows_at_hand == 0 {
            let leaves = self.readers.iter_mut().flat_map(|reader| match reader {
                Reader::Flat(_) => &mut [][..],
                Reader::Nested(leaves) => leaves,
            });
            self.rows_at_hand = self.group.next_batch(leaves)?;
        }
        Ok(self.rows_at_hand > 0)
    }

    /// Takes at least one row, and stops where any plain column's page ends.
    fn take(&mut self, columns: &[Field], max_row_bytes: usize) -> io::Result<(usize, Vec<Piece>)> {
        let (mut rows, mut longest_row) = (self.rows_at_hand, 1);
        for reader in &mut self.readers {
            if let Reader::Flat(flat) = reader {
                let (rows_in_page, longest) = flat.prepare()?;
                (rows, longest_row) = (rows.min(rows_in_page), longest_row + longest);
            }
        }
        let rows = rows.min((MAX_BATCH_BYTES / longest_row).max(1));
        let (rows, nested) = self.take_nested(rows, columns, max_row_bytes)?;
        self.rows_at_hand -= rows;
        let mut nested = nested.into_iter();
        let pieces = self.readers.iter_mut().map(|reader| match reader {
            Reader::Flat(flat) => flat.take(rows),
            Reader::Nested(_) => Ok(Piece::listed(nested.next().unwrap_or_default())),
        });
        Ok((rows, pieces.collect::<io::Result<_>>()?))
    }

    /// Writes up to `rows` of each list and map as JSON. Returns how many there was room for.
    fn take_nested(
        &mut self,
        rows: usize,
        columns: &[Field],
        max_row_bytes: usize,
    ) -> io::Result<(usize, Vec<Entries>)> {
        let mut nested = Vec::new();
        for (reader, column) in self.readers.iter_mut().zip(columns) {
            if let Reader::Nested(leaves) = reader {
                nested.push((leaves, column, Entries::default()));
            }
        }
        let (scratch, out) = (&mut String::new(), &mut Vec::new());
        let (mut taken, mut bytes) = (if nested.is_empty() { rows } else { 0 }, 0);
        while taken < rows && bytes < MAX_BATCH_BYTES {
            let row_start = bytes;
            for (leaves, column, entries) in &mut nested {
                out.clear();
                let first_leaf = column.leaves.start;
                JsonWriter { leaves, first_leaf, scratch, out, max_row_bytes }.write(column)?;
                bytes += out.len();
                check_row_len(bytes - row_start, max_row_bytes)?;
                entries.push(match str::from_utf8(out).map_err(damaged)? {
                    "null" => TypedCell::NULL,
                    json => TypedCell::new(CellKind::Text, json),
                });
            }
            taken += 1;
        }
        Ok((taken, nested.into_iter().map(|(_, _, entries)| entries).collect()))
    }
}
