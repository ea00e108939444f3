//! A table's blocks in order, whether its source has delimited text, JSON lines, typed cells or columns.

mod cells;
mod columns;
mod json_lines;
mod tape;
mod text;

use cells::CellReader;
use columns::ColumnReader;
use json_lines::JsonReader;
use tape::Tape;
use text::TextReader;

use crate::read::{Block, Buffer, Expectation, Layout, Stop, TextEncoding};
use crate::result::Dialect;
use crate::source::{Input, ReadAhead};
use crate::spill::Disk;

pub(crate) struct BlockReader<'a> {
    rows: Reader<'a>,
    block_bytes: usize,
    /// How many times the usual size its blocks have.
    scale: usize,
    footer_lines: u64,
    tape: Option<Box<Tape>>,
}

enum Reader<'a> {
    Text(TextReader<'a>),
    Cells(Box<CellReader<'a>>),
    Columns(Box<ColumnReader<'a>>),
    JsonLines(JsonReader<'a>),
}

impl<'a> BlockReader<'a> {
    /// `ahead` is scratch space.
    pub(crate) fn open<'input: 'a>(
        input: Input<'input>,
        expected: &Expectation<'a>,
        ahead: &'a mut Buffer,
    ) -> Result<BlockReader<'a>, Stop> {
        Ok(BlockReader {
            rows: match input {
                Input::Bytes(bytes) => Reader::Text(TextReader::open(bytes, expected, ahead)?),
                Input::JsonLines(file) => {
                    Reader::JsonLines(JsonReader::open(&file, expected, ahead)?)
                }
                Input::Cells(cells) => Reader::Cells(CellReader::new(cells, expected).into()),
                Input::Columns(columns) => {
                    Reader::Columns(ColumnReader::new(columns, expected).into())
                }
            },
            block_bytes: expected.limits.block_bytes,
            scale: 1,
            tape: None,
            footer_lines: expected.options.skip_footer.unwrap_or(0),
        })
    }

    /// Works out the table's layout from its start, and moves on to its first row. `scratch` is
    /// overwritten.
    pub(crate) fn find_table(
        &mut self,
        expected: &Expectation,
        scratch: &mut Block,
    ) -> Result<Layout, Stop> {
        let layout = match &mut self.rows {
            Reader::Text(text) => text.find_table(expected, scratch),
            Reader::Cells(cells) => cells.find_table(expected, scratch),
            Reader::Columns(columns) => columns.find_table(),
            Reader::JsonLines(lines) => Ok(lines.layout()),
        };
        // Rules go down one column at a time, which pays only if a block has several rows.
        layout.inspect(|layout| self.scale = (layout.width / 512).clamp(1, 16))
    }

    /// Work that threads can do for this reader without having it to themselves.
    pub(crate) fn read_ahead(&self) -> Option<ReadAhead> {
        let Reader::Columns(columns) = &self.rows else { return None };
        Some(columns.read_ahead.clone())
    }

    /// Whether [`BlockReader::next`] has anything more to give, be it only an error.
    pub(crate) fn has_more(&self) -> bool {
        if let Some(tape) = self.tape.as_ref().filter(|tape| tape.is_playing()) {
            return tape.has_more();
        }
        match &self.rows {
            Reader::Text(text) => text.has_more(),
            Reader::Cells(cells) => cells.has_more(),
            Reader::Columns(columns) => columns.has_more(),
            Reader::JsonLines(lines) => lines.has_more(),
        }
    }

    /// Loads `block` with the next records, or with the reason why there are none.
    pub(crate) fn next(&mut self, block: &mut Block) {
        if let Some(tape) = self.tape.as_mut().filter(|tape| tape.is_playing()) {
            return tape.play(block);
        }
        // The main cost of a folded block is taking the reader's lock, so such blocks are made
        // larger.
        let bytes = self.block_bytes * self.scale.max(if block.folded() > 0 { 4 } else { 1 });
        match &mut self.rows {
            // A tape takes only blocks that are not split.
            Reader::Text(text) if self.tape.is_none() && text.is_rest_in(block, bytes) => {
                text.end_with(block);
            }
            Reader::Text(text) => text.next(block, bytes),
            Reader::Cells(cells) => cells.next(block, bytes),
            Reader::Columns(columns) => columns.next(block, self.tape.is_some()),
            Reader::JsonLines(lines) => lines.next(block, bytes),
        }
        self.tape.iter_mut().for_each(|tape| tape.record(block));
    }

    /// Notes this place, for [`BlockReader::rewind`]. The blocks from here on are kept on `disk`.
    pub(crate) fn mark(&mut self, disk: &Disk) {
        match &mut self.tape {
            Some(tape) => tape.mark(),
            None => self.tape = Some(Tape::on(disk).into()),
        }
    }

    /// Goes back to the mark. The table then ends with the last block that has been read.
    pub(crate) fn rewind(&mut self) {
        self.tape.iter_mut().for_each(|tape| tape.rewind());
    }

    pub(crate) fn encoding(&self) -> TextEncoding {
        match &self.rows {
            Reader::Text(text) => text.encoding(),
            Reader::Cells(_) | Reader::Columns(_) => TextEncoding::default(),
            Reader::JsonLines(lines) => lines.text().encoding,
        }
    }

    pub(crate) fn dialect(&self, layout: &Layout, encoding: TextEncoding) -> Dialect {
        let compression = match &self.rows {
            Reader::Text(text) => text.compression(),
            Reader::Cells(_) | Reader::Columns(_) => None,
            Reader::JsonLines(lines) => lines.text().compression,
        };
        let skipped_footer = if layout.is_named { 0 } else { self.footer_lines };
        Dialect { skipped_footer, ..layout.dialect(encoding, compression) }
    }
}
