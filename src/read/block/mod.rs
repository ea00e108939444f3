//! A run of whole records, split into cells that know their true lines.

mod columns;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lines::first_line;
use super::split::json::{self, Columns, JsonFault};
use super::split::{Cells, Mends, Span, general, not_utf8, scan};
use super::{Buffer, Flaw, Limits, Position, Stop, Syntax, TextEncoding, WrongEncoding, sniff};
use crate::source::{Batch, CellKind, Column, Formatting, TypedCell};
use crate::spill::{Log, decode};
use crate::value::{Parser, Value, trim};

#[derive(Debug, Default)]
pub(crate) struct Block {
    /// The chunk as read, followed by the cells that had to be rewritten. A quoted cell is
    /// followed by a quote in both parts.
    pub(super) text: Buffer,
    chunk_len: usize,
    cells: Cells,
    /// Whether its cells have kinds. Only JSON lines and a batch then leave anything to split.
    is_typed: bool,
    pub(super) batch: Option<Batch>,
    /// What the batch was decoded to.
    columns: Vec<Column>,
    json_columns: Option<Arc<Columns>>,
    json_faults: Vec<(u32, JsonFault)>,
    /// One for each cell of a typed block. Other blocks have none.
    kinds: Vec<(CellKind, Option<Formatting>)>,
    mends: Mends,
    quote: Option<u8>,
    /// Whether the fast path split it.
    pub(crate) was_scanned: bool,
    /// How the whole chunk was scanned, if it is valid UTF-8. Such a split need not be repeated.
    split_by: Option<(Syntax, Limits)>,
    /// Records that folding left out of the middle.
    folded: usize,
    /// The first record after them.
    fold_at: usize,
    /// Where the first record is, once the blocks before it have been counted.
    pub origin: Position,
    /// Why nothing follows these records.
    pub stop: Option<Stop>,
    pub encoding: TextEncoding,
    /// Whether a byte that is not UTF-8 ends the file, and is not just a flaw of its cell.
    pub(super) stops_at_bad_byte: bool,
    pub is_last: bool,
    /// What was skipped on a guess, below the last block.
    pub notes: Option<SkippedNotes>,
}

/// A well-formed data row of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DataRow {
    pub record: u32,
    pub first_cell: u32,
}

impl Block {
    pub(crate) fn load(&mut self, text: &[u8]) {
        self.text.set_len(0);
        self.text.extend(text);
        (self.stop, self.stops_at_bad_byte) = (None, false);
        self.seal();
    }

    /// Marks the text as a whole chunk. Its last record gets the line end that it may lack.
    pub(super) fn seal(&mut self) {
        if !matches!(self.text.last(), None | Some(b'\n' | b'\r')) {
            self.text.extend(b"\n");
        }
        (self.chunk_len, self.is_typed, self.split_by) = (self.text.len(), false, None);
        self.kinds.clear();
        (self.batch, self.json_columns) = (None, None);
        self.columns.clear();
        self.json_faults.clear();
    }

    /// Loads whole lines of JSON.
    pub(super) fn load_json(&mut self, lines: &[u8], columns: &Arc<Columns>) {
        self.load(lines);
        (self.is_typed, self.was_scanned, self.quote) = (true, false, None);
        self.json_columns = Some(Arc::clone(columns));
    }

    /// Empties the block, for [`Block::push_typed`] or a batch to fill.
    pub(super) fn start_typed(&mut self) {
        self.load(b"");
        self.cells.clear();
        (self.is_typed, self.was_scanned, self.folded) = (true, false, 0);
        (self.quote, self.encoding) = (Some(b'"'), TextEncoding::default());
    }

    /// Adds a record. Each cell takes a byte more than its text, as it would in a text file.
    pub(super) fn push_typed<'a>(&mut self, cells: impl Iterator<Item = TypedCell<'a>>) {
        for TypedCell { kind, text, formatting } in cells {
            let start = self.text.len() as u32;
            self.text.extend(text.as_bytes());
            self.text.extend(b"\n");
            self.cells.spans.push(Span { start, end: start + text.len() as u32 });
            self.kinds.push((kind, formatting));
        }
        self.cells.starts.push(self.kinds.len() as u32);
    }

    pub(crate) fn split(&mut self, syntax: &Syntax, limits: &Limits) {
        self.split_first(self.chunk_len, syntax, limits);
    }

    /// Splits like [`Block::split`], but of a chunk that is one line over and over, only `kept`
    /// copies from its two ends. Positions still count them all.
    pub(crate) fn split_folding(&mut self, kept: usize, syntax: &Syntax, limits: &Limits) {
        let chunk = &self.text[..self.chunk_len];
        let (_, len) = first_line(chunk);
        let copies = chunk.len().checked_div(len).unwrap_or(0);
        if copies > kept
            && copies * len == chunk.len()
            && chunk[len..] == chunk[..chunk.len() - len]
        {
            self.split_first(kept * len, syntax, limits);
            if self.len() == kept {
                (self.folded, self.fold_at) = (copies - kept, kept.div_ceil(2));
                return;
            }
        }
        self.split(syntax, limits);
    }

    /// Whether the block already holds what loading and splitting `text` would give.
    pub(super) fn is_split_from(&self, text: &[u8]) -> bool {
        let added: &[u8] = if matches!(text.last(), Some(b'\n' | b'\r')) { b"" } else { b"\n" };
        self.split_by.is_some() && self.text[..self.chunk_len].strip_prefix(text) == Some(added)
    }

    fn split_first(&mut self, mut len: usize, syntax: &Syntax, limits: &Limits) {
        if len == self.chunk_len && self.split_by == Some((*syntax, *limits)) {
            return;
        }
        self.split_by = None;
        if let Some(columns) = &self.json_columns {
            self.text.set_len(self.chunk_len);
            self.cells.clear();
            self.kinds.clear();
            self.folded = 0;
            let Block { text, cells, kinds, .. } = self;
            self.json_faults = json::split(text, len, columns, cells, kinds);
        }
        if self.is_typed {
            return self.decode_batch(limits);
        }
        self.text.set_len(self.chunk_len);
        (self.quote, self.folded) = (syntax.quote, 0);
        self.cells.clear();
        if memchr::memchr(0, &self.text[..len]).is_some() {
            self.stop = Some(Stop::NotCsv(sniff::BINARY.into()));
            return;
        }
        // Until the block is placed, positions count from its start.
        if self.stops_at_bad_byte
            && let Some((start, stop)) =
                not_utf8::find(&self.text[..len], Position::default(), syntax, self.encoding)
        {
            (len, self.chunk_len, self.stop) = (start, start, Some(stop));
            self.text.set_len(len);
        }
        let Block { text, cells, mends, .. } = self;
        self.was_scanned =
            len <= limits.row_bytes && scan::split(text, len, syntax, limits.columns, cells, mends);
        if !self.was_scanned {
            self.cells.clear();
            self.stop = general::split(&mut self.text, len, syntax, limits, &mut self.cells)
                .err()
                .or(self.stop.take());
        }
        if !self.stops_at_bad_byte && simdutf8::basic::from_utf8(&self.text[..len]).is_err() {
            self.mark_bad_bytes();
        } else if self.was_scanned && len == self.chunk_len && self.stop.is_none() {
            self.split_by = Some((*syntax, *limits));
        }
    }

    fn mark_bad_bytes(&mut self) {
        // Only the start of an unclosed cell is kept, and it may end within a character.
        let ends_unclosed = matches!(self.flaws().last(), Some((_, Flaw::UnclosedQuote)));
        for cell in 0..self.cells.spans.len() - usize::from(ends_unclosed) {
            if str::from_utf8(self.cell(cell)).is_err() {
                self.cells.flaws.push((cell as u32, Flaw::BadBytes));
            }
        }
        self.cells.flaws.sort_unstable();
    }

    /// Says where the first record is, once the block is split.
    pub(crate) fn place(&mut self, origin: Position) {
        self.origin = origin;
        if let Some(Stop::Encoding(WrongEncoding::NotUtf8(bad))) = &mut self.stop {
            bad.position.row += origin.row;
            bad.position.line += origin.line;
        }
    }

    /// The number of records at hand.
    pub(crate) fn len(&self) -> usize {
        self.cells.starts.len() - 1
    }

    pub(crate) fn folded(&self) -> usize {
        self.folded
    }

    /// Where the next block starts.
    pub(crate) fn end(&self) -> Position {
        let rows = (self.len() + self.folded) as u64;
        Position {
            row: self.origin.row + rows,
            line: self.origin.line + rows + self.cells.breaks.len() as u64,
        }
    }

    /// The cells of a record. A comment has none.
    #[inline]
    pub(crate) fn record(&self, record: usize) -> Range<usize> {
        self.cells.starts[record] as usize..self.cells.starts[record + 1] as usize
    }

    pub(crate) fn record_of(&self, cell: usize) -> usize {
        self.cells.starts.partition_point(|&start| start as usize <= cell) - 1
    }

    /// Where a cell is in [`Block::bytes`].
    #[inline]
    pub(crate) fn span(&self, cell: usize) -> Range<usize> {
        let Span { start, end } = self.cells.spans[cell];
        start as usize..end as usize
    }

    /// Like [`Block::span`] for the cell `column` places after a given one. It holds all that it
    /// needs, so a loop down a column keeps that in registers.
    #[inline]
    pub(crate) fn spans_from(&self, column: usize) -> impl Fn(usize) -> Range<usize> + Copy {
        let spans = self.cells.spans.get(column..).unwrap_or_default();
        move |cell| spans[cell].start as usize..spans[cell].end as usize
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        self.text.padded()
    }

    #[inline]
    pub(crate) fn cell(&self, cell: usize) -> &[u8] {
        &self.bytes()[self.span(cell)]
    }

    pub(crate) fn has_unsaved_formulas(&self) -> bool {
        let is_unsaved = |(kind, _): &(CellKind, _)| *kind == CellKind::UnsavedFormula;
        self.columns.is_empty() && self.kinds.iter().any(is_unsaved)
    }

    /// All cells of a text file are text.
    #[inline]
    pub(crate) fn kind(&self, cell: usize) -> CellKind {
        self.kinds.get(cell).map_or(CellKind::Text, |&(kind, _)| kind)
    }

    pub(crate) fn formatting(&self, cell: usize) -> Option<Formatting> {
        self.kinds.get(cell)?.1
    }

    /// The columns in which a record has a formula with no saved value.
    pub(crate) fn unsaved_formulas(&self, record: usize) -> impl Iterator<Item = usize> {
        let kinds = self.kinds.get(self.record(record)).unwrap_or_default();
        (0..kinds.len()).filter(|&column| kinds[column].0 == CellKind::UnsavedFormula)
    }

    /// Parses one column of the rows that start at `first_cells` into `values`. Throughout a table,
    /// the number `reading` must stand for the same `parser`.
    #[inline]
    pub(crate) fn parse_column(
        &self,
        first_cells: impl Iterator<Item = usize> + Clone,
        column: usize,
        (reading, parser): (usize, Parser),
        values: &mut [Value],
    ) {
        if self.parse_whole_column(column, (reading, parser), values) {
            return;
        }
        parser.parse_column(self.bytes(), first_cells.clone().map(self.spans_from(column)), values);
        if self.is_typed {
            for (cell, value) in first_cells.map(|first| first + column).zip(values) {
                if !self.kind(cell).reads_as_text(parser) {
                    *value = self.kind(cell).own_value(self.cell(cell), parser).unwrap_or(*value);
                }
            }
        }
    }

    /// The record must have a cell, which a comment has not.
    #[inline]
    pub(crate) fn first_cell(&self, record: usize) -> &[u8] {
        self.cell(self.record(record).start)
    }

    pub(crate) fn cells(
        &self,
        record: usize,
    ) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator + Clone {
        self.record(record).map(|cell| self.cell(cell))
    }

    /// In constant time, which `cells(record).nth(column)` is not.
    pub(crate) fn cell_in(&self, record: usize, column: usize) -> Option<&[u8]> {
        self.record(record).nth(column).map(|cell| self.cell(cell))
    }

    /// Typed cells count as quoted, so that none is taken for a conflict marker, or for a line that
    /// should have been split.
    #[inline]
    pub(crate) fn is_quoted(&self, cell: usize) -> bool {
        if self.is_typed {
            return self.quote.is_some() && !trim(self.cell(cell)).is_empty();
        }
        self.quote == Some(self.bytes()[self.span(cell).end])
    }

    /// A lone `""` is not blank: it is how a one-column file holds an empty cell.
    #[inline]
    pub(crate) fn is_blank(&self, record: usize) -> bool {
        !self.starts_with_text(record) && self.has_only_blank_cells(record)
    }

    /// Whether a record starts with a letter or a digit, as most rows do.
    #[inline]
    pub(crate) fn starts_with_text(&self, record: usize) -> bool {
        !self.record(record).is_empty()
            && self.first_cell(record).first().is_some_and(u8::is_ascii_alphanumeric)
    }

    fn has_only_blank_cells(&self, record: usize) -> bool {
        let cells = self.record(record);
        self.cells(record).all(|cell| trim(cell).is_empty())
            && !(cells.len() == 1 && self.is_quoted(cells.start))
    }

    pub(crate) fn filled_cells(&self, record: usize) -> usize {
        self.cells(record).filter(|cell| !trim(cell).is_empty()).count()
    }

    /// The width of a record without the empty cells at its end.
    pub(crate) fn filled_width(&self, record: usize) -> usize {
        self.cells(record).rposition(|cell| !trim(cell).is_empty()).map_or(0, |last| last + 1)
    }

    #[inline]
    pub(crate) fn row(&self, record: usize) -> u64 {
        self.origin.row + (record + if record >= self.fold_at { self.folded } else { 0 }) as u64
    }

    /// Where the cell in `column` (from 0) of a record starts.
    #[inline]
    pub(crate) fn position(&self, record: usize, column: usize) -> Position {
        let cell = self.cells.starts[record] as usize + column;
        let breaks = self.cells.breaks.partition_point(|&holder| (holder as usize) < cell);
        let row = self.row(record);
        Position { row, line: self.origin.line + (row - self.origin.row) + breaks as u64 }
    }

    /// Like [`Block::position`] for each of `rows`, which ascend, but with no search for each.
    #[inline]
    pub(crate) fn positions(
        &self,
        rows: &[DataRow],
        column: usize,
    ) -> impl Iterator<Item = Position> {
        let mut breaks = 0;
        rows.iter().map(move |&DataRow { record, first_cell }| {
            let is_before = |&holder: &u32| (holder as usize) < first_cell as usize + column;
            while self.cells.breaks.get(breaks).is_some_and(is_before) {
                breaks += 1;
            }
            let row = self.row(record as usize);
            Position { row, line: self.origin.line + (row - self.origin.row) + breaks as u64 }
        })
    }

    /// In the order of their cells.
    pub(crate) fn flaws(&self) -> &[(u32, Flaw)] {
        &self.cells.flaws
    }

    /// The records that are lines of JSON and no rows, and why.
    pub(crate) fn json_faults(&self) -> &[(u32, JsonFault)] {
        &self.json_faults
    }

    /// The flaws of one record.
    pub(crate) fn flaws_of(&self, record: usize) -> &[(u32, Flaw)] {
        let cells = self.record(record);
        let before = |end: usize| self.flaws().partition_point(|&(cell, _)| (cell as usize) < end);
        &self.flaws()[before(cells.start)..before(cells.end)]
    }

    /// The cell that holds each line break within quotes, in order.
    pub(crate) fn breaks(&self) -> &[u32] {
        &self.cells.breaks
    }

    /// Roughly the bytes that this block holds on to.
    pub(crate) fn capacity(&self) -> usize {
        self.text.capacity() + self.cells.spans.capacity() * size_of::<Span>()
    }
}

/// A block that is not split yet, as it is kept on disk.
#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    #[serde(with = "serde_bytes")]
    text: &'a [u8],
    is_typed: bool,
    quote: Option<u8>,
    stops_at_bad_byte: bool,
    /// Only typed cells have these before the split.
    spans: Cow<'a, [Span]>,
    starts: Cow<'a, [u32]>,
    kinds: Cow<'a, [(CellKind, Option<Formatting>)]>,
}

/// What is the same in all blocks of a table, or only in its last.
#[derive(Default)]
pub(super) struct Remainder {
    encoding: TextEncoding,
    json_columns: Option<Arc<Columns>>,
    pub stop: Option<Stop>,
    pub notes: Option<SkippedNotes>,
}

impl Block {
    /// Adds a block that is not split yet to `log`, and gives up its `stop`.
    pub(super) fn save(&mut self, log: &mut Log) -> Remainder {
        let has_cells = !self.kinds.is_empty() || (self.is_typed && self.json_columns.is_none());
        log.push(&Saved {
            text: &self.text,
            is_typed: self.is_typed,
            quote: self.quote,
            stops_at_bad_byte: self.stops_at_bad_byte,
            spans: Cow::Borrowed(if has_cells { &self.cells.spans } else { &[] }),
            starts: Cow::Borrowed(if has_cells { &self.cells.starts } else { &[0] }),
            kinds: Cow::Borrowed(&self.kinds),
        });
        Remainder {
            encoding: self.encoding,
            json_columns: self.json_columns.clone(),
            stop: self.stop.take(),
            notes: self.notes.clone(),
        }
    }

    pub(super) fn restore(&mut self, saved: &[u8], remainder: &Remainder) {
        let Saved { text, is_typed, quote, stops_at_bad_byte, spans, starts, kinds } =
            decode(saved);
        self.load(b"");
        self.text.extend(text);
        (self.chunk_len, self.is_typed, self.quote) = (text.len(), is_typed, quote);
        (self.stops_at_bad_byte, self.was_scanned, self.folded) = (stops_at_bad_byte, false, 0);
        self.cells.clear();
        (self.cells.spans, self.cells.starts, self.kinds) =
            (spans.into(), starts.into(), kinds.into());
        (self.encoding, self.notes) = (remainder.encoding, None);
        self.json_columns.clone_from(&remainder.json_columns);
    }
}

/// The lines below the table that call for a warning.
#[derive(Clone, Debug)]
pub(crate) struct SkippedNotes {
    /// How many were skipped on a guess, as `--skip-footer` counts them.
    pub lines: u64,
    /// The first cell of the notes, or of the `lost_row`.
    pub text: String,
    /// How many lines below the table there is what looks like a row, which `--skip-footer` skipped.
    pub lost_row: Option<u64>,
}
