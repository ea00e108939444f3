//! The limits that keep a small file from taking much time or memory.
//! `docs/workbooks.md` lists them for users.

use crate::source::limits::ContainerLimits;

pub(super) const MIB: usize = 1 << 20;

/// The most rows that any spreadsheet program gives a sheet. Excel stops at 1,048,576.
pub(super) const MAX_ROWS: u64 = 1 << 24;
/// Column XFD.
pub(super) const MAX_COLUMNS: u64 = 1 << 14;
/// The most sheets, and the most parts that a workbook may link to.
pub(super) const MAX_SHEETS: usize = 20_000;
/// The most bytes in the name of a sheet or a part. Excel allows a sheet 31 characters.
pub(super) const MAX_NAME_BYTES: usize = 1024;
/// The most cell styles or number formats. Excel allows 65,490.
pub(super) const MAX_STYLES: usize = 1 << 20;
/// The most merges that findings can name as their cause. Any more are ignored.
pub(super) const MAX_MERGES: usize = 1 << 20;
/// The most text in a cell. Excel allows 32,767 characters.
pub(super) const MAX_CELL_BYTES: usize = MIB;
/// The most text in a row.
pub(super) const MAX_ROW_BYTES: usize = 16 * MIB;
/// The longest tag or run of text in XML, and the longest record in an `.xlsb`.
pub(super) const MAX_TOKEN_BYTES: usize = 16 * MIB;
/// How deep XML elements may nest.
pub(super) const MAX_DEPTH: usize = 256;
/// The most values that the repeat counts of an `.ods` sheet may add.
pub(super) const MAX_REPEATED_CELLS: u64 = 20_000_000;

/// Any sheet may span this many cells, from A1 to its last row and column.
const FREE_AREA: u64 = 100_000_000;
/// A larger one must have a value in one of this many cells.
const MAX_CELLS_PER_VALUE: u64 = 100;

/// The most cells that a sheet with this many values may span.
pub(super) fn max_area(values: u64) -> u64 {
    values.saturating_mul(MAX_CELLS_PER_VALUE).max(FREE_AREA)
}

/// The memory for what must be held whole: shared strings, or the records or a sheet of an `.xls`.
pub(super) fn max_loaded(limits: &ContainerLimits) -> usize {
    (limits.max_memory / 8).max(16 * MIB)
}

/// The memory for a sheet's rows while its width is unknown. A larger sheet is read twice.
pub(super) fn max_held(limits: &ContainerLimits) -> usize {
    limits.max_memory / 16
}
