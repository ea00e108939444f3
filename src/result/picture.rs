//! The two pictures of a failing grid that a result carries, so that a saved run can be drawn.

use serde::{Deserialize, Serialize};

/// The cells around a file's first violation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Excerpt {
    pub first_column: u64,
    pub names: Vec<String>,
    pub rows: Vec<ExcerptRow>,
}

impl Excerpt {
    pub(crate) fn width(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).fold(self.names.len(), usize::max)
    }

    /// The sheet's number for the excerpt's column `at`.
    pub(crate) fn column(&self, at: usize) -> u64 {
        self.first_column.saturating_add(at as u64)
    }

    /// That column's name, or else its number.
    pub(crate) fn title(&self, at: usize) -> String {
        self.names
            .get(at)
            .filter(|name| !name.is_empty())
            .cloned()
            .unwrap_or_else(|| format!("#{}", self.column(at)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ExcerptRow {
    pub line: u64,
    pub row: u64,
    pub cells: Vec<String>,
    /// Whether the row goes on to the right.
    #[serde(skip_serializing_if = "super::is_default")]
    pub more: bool,
}

/// Which parts of the whole sheet hold violations, in at most 32 by 32 tiles.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Map {
    /// The sheet's size, with its header, labels and skipped rows.
    pub rows: u64,
    pub columns: u64,
    pub tile_rows: u64,
    pub tile_columns: u64,
    /// A number for each row of tiles, whose lowest bit is the leftmost tile.
    pub tiles: Vec<u32>,
}
