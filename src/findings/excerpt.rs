//! Keeps the cells around a file's first violation, wherever the blocks happen to end.

use csv::ByteRecord;

use super::list::List;
use crate::read::{Block, Layout, Position, Records};
use crate::result::{Excerpt, ExcerptRow, FileResult, Severity};
use crate::value::trim;
use crate::words::{EXCERPT_CHARACTERS, shorten};

pub(crate) const ROWS_AROUND: usize = 2;
const COLUMNS: usize = 8;

#[derive(Default)]
pub(crate) struct ExcerptBuilder {
    /// The last data rows of earlier blocks, until there is a violation.
    recent: Vec<(Position, ByteRecord)>,
    /// With the row of the violation.
    excerpt: Option<(Excerpt, u64)>,
}

impl ExcerptBuilder {
    /// `violation` is the row and column of the block's first one.
    pub(crate) fn add(
        &mut self,
        layout: &Layout,
        block: &Block,
        rows: &Records,
        violation: Option<(u64, u64)>,
    ) {
        if self.excerpt.is_none() {
            if violation.is_some() || !block.is_last {
                let row = violation.map_or(u64::MAX, |(row, _)| row);
                let records = data_records_near(block, rows, row);
                let above = records.partition_point(|&record| block.row(record) < row);
                self.remember(block, &records[above.saturating_sub(ROWS_AROUND)..above]);
            }
            let Some((row, column)) = violation else { return };
            let first = if column as usize <= COLUMNS {
                0
            } else {
                (column as usize - (COLUMNS / 2 + 1)).min(layout.width.saturating_sub(COLUMNS))
            };
            let names = layout.names().iter().skip(first).take(COLUMNS);
            let recent = self.recent.iter();
            let excerpt = Excerpt {
                first_column: first as u64 + 1,
                names: names.map(|name| shorten(name.as_bytes(), EXCERPT_CHARACTERS)).collect(),
                rows: recent.map(|(position, cells)| cut(*position, cells.iter(), first)).collect(),
                ..Excerpt::default()
            };
            self.excerpt = Some((excerpt, row));
        }
        let Some((excerpt, row)) = &mut self.excerpt else { return };
        let wanted =
            1 + ROWS_AROUND - excerpt.rows.iter().filter(|shown| shown.row >= *row).count();
        if wanted == 0 {
            return;
        }
        let (records, first) = (data_records_near(block, rows, *row), excerpt.first_column - 1);
        for record in records.into_iter().filter(|&record| block.row(record) >= *row).take(wanted) {
            excerpt.rows.push(cut(block.position(record, 0), block.cells(record), first as usize));
        }
    }

    fn remember(&mut self, block: &Block, records: &[usize]) {
        for &record in records {
            let mut cells = if self.recent.len() == ROWS_AROUND {
                self.recent.remove(0).1
            } else {
                ByteRecord::new()
            };
            cells.clear();
            for cell in block.cells(record).map(trim) {
                cells.push_field(&cell[..cell.len().min(8 * EXCERPT_CHARACTERS)]);
            }
            self.recent.push((block.position(record, 0), cells));
        }
    }

    /// Rows whose violations are not all known are left out, as they could look faultless.
    pub(crate) fn finish(
        &mut self,
        result: &FileResult,
        list: &List,
        layout: &Layout,
    ) -> Option<Excerpt> {
        let (mut excerpt, row) = self.excerpt.take()?;
        let faulty = &list.faulty_cells;
        let last = if result.is_cut_short { row } else { faulty.horizon };
        excerpt.rows.retain(|shown| shown.row <= last);
        if !excerpt.rows.iter().any(|shown| shown.row == row) {
            return None;
        }
        let at = result.findings.iter().position(|finding| {
            finding.severity == Severity::Error
                && finding.place.row == Some(row)
                && finding.place.column.is_none_or(|column| excerpt.offset(column).is_some())
        })?;
        let finding = &result.findings[at];
        let other_column = finding.other().and_then(|other| other.column);
        let far_column = other_column.filter(|&column| excerpt.offset(column).is_none());
        let drawn = (excerpt.first_column..=excerpt.last_column()).chain(far_column);
        for shown in &mut excerpt.rows {
            let columns = [0].into_iter().chain(drawn.clone());
            shown.faulty = columns.filter(|&column| faulty.has((shown.row, column))).collect();
        }
        let far_name = far_column.and_then(|column| layout.name(column as usize - 1));
        Some(Excerpt {
            finding: Some(at),
            other_name: far_name.map(|name| shorten(name.as_bytes(), EXCERPT_CHARACTERS)),
            contrast: finding.contrast.as_deref().cloned(),
            ..excerpt
        })
    }
}

/// Enough of the data records on either side of row number `row` for an excerpt, in order.
fn data_records_near(block: &Block, rows: &Records, row: u64) -> Vec<usize> {
    let at = row.saturating_sub(block.origin.row).min(block.len() as u64) as usize;
    let near = |split: usize, len: usize| {
        split.saturating_sub(ROWS_AROUND)..len.min(split + 1 + ROWS_AROUND)
    };
    let good = near(rows.good.partition_point(|good| (good.record as usize) < at), rows.good.len());
    let broken =
        near(rows.broken.partition_point(|&record| (record as usize) < at), rows.broken.len());
    let records = rows.good[good].iter().map(|good| &good.record).chain(&rows.broken[broken]);
    let mut records: Vec<usize> = records.map(|&record| record as usize).collect();
    records.sort_unstable();
    records
}

fn cut<'a>(
    position: Position,
    cells: impl ExactSizeIterator<Item = &'a [u8]>,
    first: usize,
) -> ExcerptRow {
    let more = cells.len() > first + COLUMNS;
    let shown = cells.skip(first).take(COLUMNS);
    let cells = shown.map(|cell| shorten(trim(cell), EXCERPT_CHARACTERS)).collect();
    ExcerptRow { line: position.line, row: position.row, cells, more, faulty: Vec::new() }
}
