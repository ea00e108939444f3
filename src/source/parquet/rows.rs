//! Turns batches of columns into blocks of rows.

use std::io;

use super::errors::damaged;
use super::file::ParquetFile;
use super::group::RowGroup;
use super::nested::{JsonWriter, check_row_len};
use super::schema::{Field, Shape};
use crate::source::expansion::Expansion;
use crate::source::{CellKind, Rows, TypedCell};

pub(super) struct Blocks {
    file: ParquetFile,
    columns: Vec<Field>,
    group: Option<RowGroup>,
    next_group: usize,
    /// The rows of the batch that have not been taken.
    rows_left: usize,
    /// The size of all blocks so far.
    unpacked: u64,
    has_ended: bool,
    scratch: String,
    json: Vec<u8>,
}

impl Blocks {
    pub(super) fn new(file: ParquetFile, columns: Vec<Field>) -> Blocks {
        Blocks {
            has_ended: columns.is_empty(),
            file,
            columns,
            group: None,
            next_group: 0,
            rows_left: 0,
            unpacked: 0,
            scratch: String::new(),
            json: Vec::new(),
        }
    }

    /// It is empty at the end of the file.
    fn next_block(&mut self) -> io::Result<Rows> {
        let mut block = Rows::default();
        while !block.is_full() && self.has_row()? {
            self.take_row(&mut block)?;
        }
        self.unpacked += block.size(0..block.len()) as u64;
        Expansion::PARQUET.check(self.file.len, self.unpacked)?;
        Ok(block)
    }

    fn has_row(&mut self) -> io::Result<bool> {
        while self.rows_left == 0 {
            if let Some(group) = &mut self.group {
                self.rows_left = group.next_batch()?;
                self.group.take_if(|_| self.rows_left == 0);
            } else if let Some(group) = self.file.metadata.row_groups().get(self.next_group) {
                self.group = Some(self.file.read(group, 0..group.num_columns())?);
                self.next_group += 1;
            } else {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn take_row(&mut self, block: &mut Rows) -> io::Result<()> {
        let leaves = &mut self.group.as_mut().expect("there is a row").leaves;
        let (scratch, max_row_bytes, mut len) = (&mut self.scratch, self.file.max_memory / 8, 0);
        for column in &self.columns {
            let cell = if let Shape::Value = column.shape {
                leaves[column.leaves.start].take(scratch)?
            } else {
                self.json.clear();
                JsonWriter { leaves, scratch, out: &mut self.json, max_row_bytes }.write(column)?;
                match str::from_utf8(&self.json).map_err(damaged)? {
                    "null" => TypedCell::NULL,
                    json => TypedCell::new(CellKind::Text, json),
                }
            };
            len += cell.text.len();
            check_row_len(len, max_row_bytes)?;
            block.push(cell);
        }
        block.end_row();
        self.rows_left -= 1;
        Ok(())
    }
}

impl Iterator for Blocks {
    type Item = io::Result<Rows>;

    fn next(&mut self) -> Option<io::Result<Rows>> {
        if self.has_ended {
            return None;
        }
        let block = self.next_block().map(|block| (block.len() > 0).then_some(block)).transpose();
        self.has_ended = !matches!(block, Some(Ok(_)));
        block
    }
}
