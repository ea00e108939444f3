//! Where the cells of a chunk lie.

use serde::{Deserialize, Serialize};

use super::Flaw;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// What splitting yields. Cells are numbered through the whole block.
#[derive(Debug, Default)]
pub(crate) struct Cells {
    pub spans: Vec<Span>,
    /// The first cell of each record, and then the number of cells.
    pub starts: Vec<u32>,
    /// The cell that holds each line break within quotes.
    pub breaks: Vec<u32>,
    pub flaws: Vec<(u32, Flaw)>,
}

impl Cells {
    pub(crate) fn clear(&mut self) {
        self.spans.clear();
        self.starts.clear();
        self.starts.push(0);
        self.breaks.clear();
        self.flaws.clear();
    }
}
