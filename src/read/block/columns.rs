//! A block that is filled from a batch of columns.

use std::ops::Range;

use super::Block;
use crate::read::split::Span;
use crate::read::{Limits, Stop};
use crate::source::{Batch, CellKind, Column, Entries};
use crate::value::{Kind, Parser, Small, Value};

/// Copying this many bytes of a dictionary whole costs about as much as copying one entry by itself.
const BYTES_A_PICK: usize = 64;

const CELLS_A_TILE: usize = 1024;
const MIN_ROWS_A_TILE: usize = 64;

/// Where a column's text has been put in a block.
enum Placed {
    /// All of its entries, from this byte on.
    Whole { base: u32 },
    /// Each row's cell by itself.
    Each(Vec<Span>),
}

impl Block {
    /// Turns the batch, if one is waiting, into cells.
    pub(in crate::read) fn decode_batch(&mut self, limits: &Limits) {
        if let Some(batch) = self.batch.take() {
            self.stop = self.fill(batch, limits).err();
        }
    }

    /// Whether it came as columns. Each of its records is then a well-formed row.
    pub(in crate::read) fn is_batch(&self) -> bool {
        !self.columns.is_empty()
    }

    fn fill(&mut self, batch: Batch, limits: &Limits) -> Result<(), Stop> {
        let columns = (batch.decode)()?;
        let width = columns.len();
        // A row is measured as it would be in a text file, with its delimiters.
        let too_long = match (limits.row_bytes + 1).checked_sub(width) {
            Some(bytes) => Column::first_row_over(bytes, &columns, batch.rows),
            None => Some(0),
        };
        let rows = too_long.unwrap_or(batch.rows);
        if rows > 0 {
            self.cells.starts.extend((1..rows as u32 + 1).map(|row| row * width as u32));
            let columns_in_text =
                Vec::from_iter(columns.iter().map(|column| self.put_text(column)));
            self.put_spans(&columns, &columns_in_text, rows);
            // So that a whole word can be loaded at the last cell.
            self.text.spare(8);
            self.put_kinds(&columns, rows);
            self.columns = columns;
        }
        too_long.map_or(Ok(()), |_| Err(Stop::RowTooLong))
    }

    fn put_text(&mut self, column: &Column) -> Placed {
        let (Entries { text, spans, .. }, base) = (column.entries(), self.text.len() as u32);
        match column {
            Column::Picked { picks, .. } if text.len() > picks.len() * BYTES_A_PICK => {
                Placed::Each(Vec::from_iter(picks.iter().map(|&pick| {
                    let (span, start) = (&spans[pick as usize], self.text.len() as u32);
                    self.text.extend(&text[span.start as usize..span.end as usize]);
                    Span { start, end: self.text.len() as u32 }
                })))
            }
            _ => {
                self.text.extend(text);
                Placed::Whole { base }
            }
        }
    }

    /// Turns columns into rows, a few rows at a time, so that those stay in the nearest cache.
    fn put_spans(&mut self, columns: &[Column], placed: &[Placed], rows: usize) {
        let (width, all) = (columns.len(), &mut self.cells.spans);
        let rows_a_tile = (CELLS_A_TILE / width).max(MIN_ROWS_A_TILE);
        for first in (0..rows).step_by(rows_a_tile) {
            all.resize(rows.min(first + rows_a_tile) * width, Span::default());
            for (at, (column, placed)) in columns.iter().zip(placed).enumerate() {
                let cells = all[first * width..].chunks_exact_mut(width).map(|row| &mut row[at]);
                let spans = &column.entries().spans[..];
                let moved = |span: &Range<u32>, base| Span {
                    start: base + span.start,
                    end: base + span.end,
                };
                match (placed, column) {
                    (Placed::Each(own), _) => {
                        cells.zip(&own[first..]).for_each(|(cell, span)| *cell = *span)
                    }
                    (&Placed::Whole { base }, Column::Listed(_)) => {
                        cells
                            .zip(&spans[first..])
                            .for_each(|(cell, span)| *cell = moved(span, base));
                    }
                    (&Placed::Whole { base }, Column::Picked { picks, .. }) => {
                        for (cell, &pick) in cells.zip(&picks[first..]) {
                            *cell = moved(&spans[pick as usize], base);
                        }
                    }
                }
            }
        }
    }

    /// Most columns have one kind, so the first row is repeated, and the others are then put right.
    fn put_kinds(&mut self, columns: &[Column], rows: usize) {
        let (width, usual) = (columns.len(), Vec::from_iter(columns.iter().map(Column::kind)));
        self.kinds.extend(usual.iter().map(|kind| (kind.unwrap_or(CellKind::Null), None)));
        while let missing @ 1.. = rows * width - self.kinds.len() {
            self.kinds.extend_from_within(..missing.min(self.kinds.len()));
        }
        for (at, column) in columns.iter().enumerate().filter(|&(at, _)| usual[at].is_none()) {
            let kinds = &column.entries().kinds;
            for (row, cells) in self.kinds.chunks_exact_mut(width).enumerate() {
                cells[at].0 = kinds[column.entry_of(row)];
            }
        }
    }

    /// The first record with each of the different cells in `column`, if a dictionary shows that
    /// those are few.
    pub(crate) fn distinct_records(&self, column: usize) -> Option<Vec<usize>> {
        let Column::Picked { dictionary, picks, has_nulls } = self.columns.get(column)? else {
            return None;
        };
        let entries = Some(dictionary.entries.spans.len()).filter(|&len| len <= self.len() / 2)?;
        let (mut is_seen, mut records) = (vec![false; entries], Vec::new());
        for (record, &pick) in picks[..self.len()].iter().enumerate() {
            if !is_seen[pick as usize] {
                is_seen[pick as usize] = true;
                records.push(record);
                if records.len() + usize::from(!has_nulls) == entries {
                    break;
                }
            }
        }
        Some(records)
    }

    /// Like [`Block::parse_column`] for all rows of a block that came as columns. Returns whether
    /// that is the case.
    pub(super) fn parse_whole_column(
        &self,
        column: usize,
        (reading, parser): (usize, Parser),
        values: &mut [Value],
    ) -> bool {
        match self.columns.get(column).filter(|_| values.len() == self.len()) {
            Some(Column::Listed(entries)) => parse(entries, parser, values),
            Some(Column::Picked { dictionary, picks, .. }) => {
                let parsed =
                    dictionary.values(reading, |all| parse(&dictionary.entries, parser, all));
                values.iter_mut().zip(picks).for_each(|(to, &pick)| *to = parsed[pick as usize]);
            }
            None => return false,
        }
        true
    }
}

fn parse(entries: &Entries, parser: Parser, values: &mut [Value]) {
    let reads_as_stored = match parser.kind {
        Kind::Integer => entries.are_whole,
        kind => matches!(kind, Kind::Number | Kind::Untyped | Kind::Sortable),
    };
    if reads_as_stored && !parser.missing.has_digits && entries.scaled.len() == values.len() {
        for (value, &mantissa) in values.iter_mut().zip(&entries.scaled) {
            *value = Value::Number(Small { mantissa, ..Small::USUAL_ONE });
        }
    } else {
        parser.parse_column(&entries.text, entries.ranges(), values);
    }
    if entries.kind().is_some_and(|kind| kind.reads_as_text(parser)) {
        return;
    }
    for ((value, kind), cell) in values.iter_mut().zip(&entries.kinds).zip(entries.ranges()) {
        if !kind.reads_as_text(parser) {
            *value = kind.own_value(&entries.text[cell], parser).unwrap_or(*value);
        }
    }
}
