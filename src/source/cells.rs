//! Cells that already know their width and what they hold.

use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Rows of typed cells. The header, and any title or notes, are among them.
pub(crate) struct Cells {
    /// A shorter row ends in nulls.
    pub width: usize,
    pub sheet: Option<Sheet>,
    /// An error ends them.
    pub blocks: Box<dyn Iterator<Item = io::Result<Rows>> + Send>,
}

/// Where the values of a sheet lie.
pub(crate) struct Sheet {
    /// The number of empty columns that are left out on the left.
    pub margin: u64,
    /// For each of the others, the number of the last row that has more than spaces in it, or 0.
    pub last_rows: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum CellKind {
    /// Missing, whatever the rules list as missing.
    Null,
    /// Read like a cell of a CSV file.
    Text,
    /// Written with a decimal point and no groups.
    Number,
    /// `true` or `false`.
    Boolean,
    /// A date, a time or both, written as in ISO 8601.
    Date,
    /// A formula whose result was not saved. Its text is only for showing it.
    UnsavedFormula,
}

/// Why a spreadsheet shows something other than what a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Formatting {
    /// It shows the first cell of a merge in its place.
    Merged,
    /// The number format adds leading zeros.
    ZeroPadded,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TypedCell<'a> {
    pub kind: CellKind,
    pub text: &'a str,
    pub formatting: Option<Formatting>,
}

impl<'a> TypedCell<'a> {
    pub(crate) const NULL: Self = TypedCell::new(CellKind::Null, "");
    pub(super) const UNSAVED: Self = TypedCell::new(CellKind::UnsavedFormula, "#UNSAVED!");

    pub(crate) const fn new(kind: CellKind, text: &'a str) -> Self {
        TypedCell { kind, text, formatting: None }
    }
}

/// A block of rows.
#[derive(Default)]
pub(crate) struct Rows {
    text: String,
    /// For each cell, where it ends in `text`.
    cell_ends: Vec<usize>,
    kinds: Vec<(CellKind, Option<Formatting>)>,
    /// For each row, how many cells there are up to its end.
    row_ends: Vec<usize>,
}

impl Rows {
    pub(crate) fn push(&mut self, cell: TypedCell) {
        self.text.push_str(cell.text);
        self.cell_ends.push(self.text.len());
        self.kinds.push((cell.kind, cell.formatting));
    }

    pub(crate) fn end_row(&mut self) {
        self.row_ends.push(self.kinds.len());
    }

    pub(crate) fn append(&mut self, other: &Rows, rows: Range<usize>) {
        let cells = start(&other.row_ends, rows.start)..start(&other.row_ends, rows.end);
        let text = start(&other.cell_ends, cells.start)..start(&other.cell_ends, cells.end);
        let (own_cells, own_text) = (self.kinds.len(), self.text.len());
        self.row_ends.extend(other.row_ends[rows].iter().map(|end| end - cells.start + own_cells));
        let cell_ends = &other.cell_ends[cells.clone()];
        self.cell_ends.extend(cell_ends.iter().map(|end| end - text.start + own_text));
        self.kinds.extend_from_slice(&other.kinds[cells]);
        self.text.push_str(&other.text[text]);
    }

    pub(crate) fn len(&self) -> usize {
        self.row_ends.len()
    }

    pub(crate) fn row(&self, row: usize) -> impl ExactSizeIterator<Item = TypedCell<'_>> + Clone {
        (start(&self.row_ends, row)..self.row_ends[row]).map(|cell| {
            let (kind, formatting) = self.kinds[cell];
            let text = &self.text[start(&self.cell_ends, cell)..self.cell_ends[cell]];
            TypedCell { kind, text, formatting }
        })
    }

    /// Whether no cell of the row has any text.
    pub(crate) fn is_empty_row(&self, row: usize) -> bool {
        self.size(row..row + 1) == self.row(row).len()
    }

    /// About the bytes that `rows` would take in a text file.
    pub(crate) fn size(&self, rows: Range<usize>) -> usize {
        let cells = start(&self.row_ends, rows.start)..start(&self.row_ends, rows.end);
        start(&self.cell_ends, cells.end) - start(&self.cell_ends, cells.start) + cells.len()
    }

    pub(crate) fn memory(&self) -> usize {
        self.text.len()
            + size_of_val(&self.cell_ends[..])
            + size_of_val(&self.kinds[..])
            + size_of_val(&self.row_ends[..])
    }

    /// Whether a source should hand the block on.
    pub(crate) fn is_full(&self) -> bool {
        self.memory() >= 128 << 10
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.cell_ends.shrink_to_fit();
        self.kinds.shrink_to_fit();
        self.row_ends.shrink_to_fit();
    }
}

/// Each item starts where the one before it ends.
fn start(ends: &[usize], item: usize) -> usize {
    if item == 0 { 0 } else { ends[item - 1] }
}
