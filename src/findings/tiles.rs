//! Gathers where a file's violations lie, in constant memory.

use crate::read::Block;
use crate::result::ViolationMap;

/// The map while the number of rows is unknown: when a row falls off its end, tiles double in height.
#[derive(Default)]
pub(super) struct Tiles {
    /// Empty until there is a violation.
    bits: Vec<u32>,
    row_shift: u32,
    column_shift: u32,
}

impl Tiles {
    pub(super) fn new(columns: usize) -> Tiles {
        Tiles { column_shift: Tiles::shift_for(columns as u64), ..Tiles::default() }
    }

    fn shift_for(count: u64) -> u32 {
        count.div_ceil(32).next_power_of_two().trailing_zeros()
    }

    #[inline]
    pub(super) fn mark(&mut self, row: u64, column: usize) {
        if (row - 1) >> self.row_shift >= self.bits.len() as u64 {
            self.stretch(Tiles::shift_for(row));
        }
        let tile = column
            .checked_sub(1)
            .map_or(u32::MAX, |column| 1 << (column >> self.column_shift).min(31));
        self.bits[((row - 1) >> self.row_shift) as usize] |= tile;
    }

    /// Marks `rows`, which ascend.
    #[inline]
    pub(super) fn mark_down(
        &mut self,
        mut rows: impl DoubleEndedIterator<Item = u64>,
        column: usize,
    ) {
        let Some(last) = rows.next_back() else { return };
        self.mark(last, column);
        let shift = self.row_shift;
        for row in rows {
            self.mark(row, column);
            // The rest lie in this tile or in the last.
            if ((row - 1) >> shift) + 1 >= (last - 1) >> shift {
                break;
            }
        }
    }

    #[cold]
    fn stretch(&mut self, row_shift: u32) {
        self.bits.resize(32, 0);
        while self.row_shift < row_shift {
            self.bits = self.bits.chunks(2).map(|pair| pair[0] | pair[1]).chain([0; 16]).collect();
            self.row_shift += 1;
        }
    }

    pub(super) fn merge(&mut self, mut other: Tiles) {
        self.stretch(other.row_shift);
        other.stretch(self.row_shift);
        self.bits.iter_mut().zip(other.bits).for_each(|(bits, more)| *bits |= more);
    }

    pub(super) fn into_map(mut self, rows: u64, columns: u64) -> Option<ViolationMap> {
        self.stretch(Tiles::shift_for(rows));
        let (tile_rows, tile_columns) = (1 << self.row_shift, 1 << self.column_shift);
        let within = u32::MAX >> (32 - columns.div_ceil(tile_columns).max(1));
        let mut tiles = self.bits;
        tiles.truncate(rows.div_ceil(tile_rows) as usize);
        tiles.iter_mut().for_each(|bits| *bits &= within);
        let map = ViolationMap {
            rows,
            columns,
            tile_rows,
            tile_columns,
            tiles,
            ..ViolationMap::default()
        };
        map.tiles.iter().any(|&bits| bits != 0).then_some(map)
    }
}

/// The line on which each row of tiles starts. It stays empty until a cell has a line break.
#[derive(Default)]
pub(crate) struct TileLines {
    starts: Vec<u64>,
    row_shift: u32,
    last_line: u64,
}

impl TileLines {
    /// Takes the next block, up to row number `last_row`.
    #[inline]
    pub(crate) fn add(&mut self, block: &Block, last_row: u64) {
        if block.end().line == block.end().row {
            return;
        }
        while self.row_shift < Tiles::shift_for(last_row) {
            self.starts = self.starts.iter().copied().step_by(2).collect();
            self.row_shift += 1;
        }
        let step = 1 << self.row_shift;
        let rows = (self.starts.len() as u64 * step + 1..=last_row).step_by(step as usize);
        self.starts.extend(rows.map(|row| line_of(block, row)));
        self.last_line = line_of(block, last_row + 1) - 1;
    }

    /// See [`ViolationMap::lines`].
    pub(crate) fn lines(&self, last_row: u64) -> Vec<u64> {
        if self.last_line <= last_row {
            return Vec::new();
        }
        [&self.starts[..], &[self.last_line + 1]].concat()
    }
}

/// For a row of this block, the row after it, or a row that no line break comes before.
fn line_of(block: &Block, row: u64) -> u64 {
    if row < block.origin.row {
        return row;
    }
    // A folded block has no line breaks, so any of its records will do.
    let record = (row - block.origin.row) as usize;
    let known = if record < block.len() { block.position(record, 0) } else { block.end() };
    row + (known.line - known.row)
}
