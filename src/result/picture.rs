//! The two pictures of a failing grid that a result carries, so that a saved run can be drawn.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::words::shorten;

/// The cells around a file's first violation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Excerpt {
    pub(crate) first_column: u64,
    pub(crate) names: Vec<String>,
    pub(crate) rows: Vec<ExcerptRow>,
    /// The place among the file's findings of the one that it shows. Older saved runs have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) finding: Option<usize>,
    /// The name of the other cell's column, if that is not among `names`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) other_name: Option<String>,
    /// The finding's cell and its other cell, cut to where they differ, if their starts are alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) contrast: Option<[String; 2]>,
}

impl Excerpt {
    /// The number of the leftmost column, from 1.
    pub fn first_column(&self) -> u64 {
        self.first_column
    }

    /// The names of the columns, if the file has a header.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The rows, from the top down.
    pub fn rows(&self) -> &[ExcerptRow] {
        &self.rows
    }

    pub(crate) fn width(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).fold(self.names.len(), usize::max)
    }

    /// The file's number for the excerpt's column `at`.
    pub(crate) fn column(&self, at: usize) -> u64 {
        self.first_column.saturating_add(at as u64)
    }

    pub(crate) fn last_column(&self) -> u64 {
        self.column(self.width()).saturating_sub(1)
    }

    /// The place in the excerpt of the file's column number `column`.
    pub(crate) fn offset(&self, column: u64) -> Option<usize> {
        let at = column.checked_sub(self.first_column)?;
        (at < self.width() as u64).then_some(at as usize)
    }

    /// The name of the excerpt's column `at`, or else its number.
    pub(crate) fn title(&self, at: usize) -> String {
        let name = self.names.get(at).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| format!("#{}", self.column(at)))
    }
}

/// One row of an [`Excerpt`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExcerptRow {
    pub(crate) line: u64,
    pub(crate) row: u64,
    pub(crate) cells: Vec<String>,
    /// Whether the row goes on to the right.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) more: bool,
    /// The drawn columns that have a violation, listed or not. 0 is the whole row.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) faulty: Vec<u64>,
}

impl ExcerptRow {
    /// The physical line on which the row starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The row in which a spreadsheet shows it.
    pub fn row(&self) -> u64 {
        self.row
    }

    /// The cells. A long one is cut, and ends in `…`.
    pub fn cells(&self) -> &[String] {
        &self.cells
    }

    /// Whether the row goes on to the right.
    pub fn more(&self) -> bool {
        self.more
    }
}

/// Which parts of the whole file hold violations, in at most 32 by 32 tiles.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViolationMap {
    /// The file's size, with its header, labels and skipped rows.
    pub(crate) rows: u64,
    pub(crate) columns: u64,
    pub(crate) tile_rows: u64,
    pub(crate) tile_columns: u64,
    /// A number for each row of tiles, whose lowest bit is the leftmost tile.
    pub(crate) tiles: Vec<u32>,
    /// The name of the first column in each tile, if the file has a header.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) names: Vec<String>,
    /// The same of the last column, if tiles are wider than one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) last_names: Vec<String>,
    /// The line on which each row of tiles starts, and then the line after the last. It is empty if
    /// each row is one line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) lines: Vec<u64>,
    /// The empty columns of a sheet that lie to the left of the map.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) margin: u64,
    /// The `tiles` of each rule, if several rules have violations on the map.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) by_rule: BTreeMap<Cow<'static, str>, Vec<u32>>,
}

impl ViolationMap {
    pub(crate) fn name_columns(&mut self, names: &[String]) {
        let short = |name: &String| shorten(name.as_bytes(), 40);
        for tile in names.chunks(self.tile_columns as usize).take(32) {
            self.names.extend(tile.first().map(short));
            if self.tile_columns > 1 {
                self.last_names.extend(tile.last().map(short));
            }
        }
    }
    /// The height of the file, with its header and skipped rows.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The width of the file, with its row labels.
    pub fn columns(&self) -> u64 {
        self.columns
    }

    /// The height of a tile.
    pub fn tile_rows(&self) -> u64 {
        self.tile_rows
    }

    /// The width of a tile.
    pub fn tile_columns(&self) -> u64 {
        self.tile_columns
    }

    /// A number for each row of tiles, whose lowest bit is the leftmost tile.
    pub fn tiles(&self) -> &[u32] {
        &self.tiles
    }
}
