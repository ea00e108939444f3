//! Sorts the records of a block by what they are: rows of the table, malformed or blank.

use super::{Block, DataRow, Flaw, Layout, ReadOptions};

use super::class::{is_conflict_marker, is_intruder};

#[derive(Debug, Default)]
pub(crate) struct Records {
    pub good: Vec<DataRow>,
    /// Data rows that are malformed, and left out of the rules.
    pub broken: Vec<u32>,
    pub blank: Vec<u32>,
    /// The records that took a closer look, and what it showed.
    pub inspected: Vec<(u32, Fit)>,
}

/// How a record fits its table. Its [flaws](Block::flaws_of) are a matter of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fit {
    Row,
    /// A part of the header, or a row whose cells cannot be trusted.
    NotMeasured,
    ConflictMarker,
    Ragged,
}

impl Records {
    pub(crate) fn sort(&mut self, block: &Block, layout: &Layout, options: &ReadOptions) {
        let names_row = layout.header.as_ref().map_or(0, |header| header.position.row);
        let header_row = names_row.max(layout.last_skipped_row);
        let comment_rows = if layout.is_named { &[] } else { options.comment_rows() };
        // Most blocks have nothing in them but rows of the right width.
        let is_simple = block.flaws().is_empty() && comment_rows.is_empty();
        let top_rows = header_row.saturating_add(1).saturating_sub(block.origin.row);
        let is_telling = |byte: &u8| matches!(byte, b' ' | b'\t' | b'<' | b'>' | b'|');
        self.good.clear();
        self.broken.clear();
        self.blank.clear();
        self.inspected.clear();
        if block.is_batch() && layout.width > 0 {
            let row = |record| DataRow { record, first_cell: record * layout.width as u32 };
            return self.good.extend((0..block.len() as u32).map(row));
        }
        for record in 0..block.len() {
            let cells = block.record(record);
            let row = DataRow { record: record as u32, first_cell: cells.start as u32 };
            if is_simple
                && record as u64 >= top_rows
                && cells.len() == layout.width
                && !cells.is_empty()
                && (layout.is_named || !block.cell(cells.start).first().is_none_or(is_telling))
            {
                self.good.push(row);
            } else if cells.is_empty() || comment_rows.binary_search(&block.row(record)).is_ok() {
                continue;
            } else if block.row(record) == names_row
                || (block.row(record) <= header_row && !is_intruder(block.cell(cells.start)))
            {
                self.inspected.push((row.record, Fit::NotMeasured));
            } else if !layout.is_named && !options.keeps_blank_rows() && block.is_blank(record) {
                self.blank.push(row.record);
            } else {
                let fit = measure(block, record, layout);
                self.inspected.push((row.record, fit));
                if fit == Fit::Row {
                    self.good.push(row);
                } else {
                    self.broken.push(row.record);
                }
            }
        }
    }

    /// The first and the last record that are data, be they well-formed or not.
    pub(crate) fn data_ends(&self) -> Option<(u32, u32)> {
        let good =
            [self.good.first(), self.good.last()].into_iter().flatten().map(|row| row.record);
        let ends =
            good.chain([self.broken.first(), self.broken.last()].into_iter().flatten().copied());
        ends.clone().min().zip(ends.max())
    }
}

fn measure(block: &Block, record: usize, layout: &Layout) -> Fit {
    if block.flaws_of(record).iter().any(|&(_, flaw)| flaw != Flaw::StrayQuote) {
        return Fit::NotMeasured;
    }
    let cells = block.record(record);
    let fits = cells.len() == layout.width
        || (layout.is_padded_width(cells.len()) && block.filled_width(record) <= layout.width);
    if is_conflict_marker(block.cell(cells.start), !fits) && !block.is_quoted(cells.start) {
        Fit::ConflictMarker
    } else if fits {
        Fit::Row
    } else {
        Fit::Ragged
    }
}
