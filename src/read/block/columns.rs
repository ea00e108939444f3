//! A block that is filled from a batch of columns.

use std::ops::Range;

use super::Block;
use crate::read::split::Span;
use crate::read::{Limits, Stop};
use crate::source::{Batch, CellKind, Column, Entries};
use crate::value::{Kind, Parser, Small, Value};

/// Copying this many bytes of a dictionary whole costs about as much as copying one entry by itself.
const BYTES_A_PICK: usize = 64;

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
            self.cells.spans.resize(rows * width, Span::default());
            self.cells.starts.extend((1..rows as u32 + 1).map(|row| row * width as u32));
            columns.iter().enumerate().for_each(|(at, column)| self.put_text(column, at, width));
            // So that a whole word can be loaded at the last cell.
            self.text.spare(8);
            self.put_kinds(&columns, rows);
            self.columns = columns;
        }
        too_long.map_or(Ok(()), |_| Err(Stop::RowTooLong))
    }

    fn put_text(&mut self, column: &Column, at: usize, width: usize) {
        let (Entries { text, spans, .. }, base) = (column.entries(), self.text.len() as u32);
        let cells = self.cells.spans.chunks_exact_mut(width).map(|row| &mut row[at]);
        let moved = |span: &Range<u32>| Span { start: base + span.start, end: base + span.end };
        match column {
            Column::Listed(_) => cells.zip(spans).for_each(|(cell, span)| *cell = moved(span)),
            Column::Picked { picks, .. } if text.len() <= picks.len() * BYTES_A_PICK => {
                cells.zip(picks).for_each(|(cell, &pick)| *cell = moved(&spans[pick as usize]));
            }
            Column::Picked { picks, .. } => {
                for (cell, &pick) in cells.zip(picks) {
                    let (span, start) = (&spans[pick as usize], self.text.len() as u32);
                    self.text.extend(&text[span.start as usize..span.end as usize]);
                    *cell = Span { start, end: self.text.len() as u32 };
                }
                return;
            }
        }
        self.text.extend(text);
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
