//! What the cells of an Excel workbook refer to: its shared strings, its styles and its epoch.

use std::collections::HashMap;
use std::io;

use super::bounds::MAX_STYLES;
use super::dates::ShownAs;
use super::errors;
use crate::source::limits::ContainerLimits;

#[derive(Default)]
pub(super) struct CellLookups {
    pub strings: SharedStrings,
    /// In the order by which cells refer to them.
    pub styles: Vec<ShownAs>,
    pub is_1904: bool,
}

impl CellLookups {
    pub(super) fn shown_as(&self, style: u64) -> ShownAs {
        let style = usize::try_from(style).ok().and_then(|style| self.styles.get(style));
        style.copied().unwrap_or(ShownAs::Number)
    }
}

/// All strings in one buffer, which takes far less memory than a `String` for each.
#[derive(Default)]
pub(super) struct SharedStrings {
    text: String,
    ends: Vec<usize>,
}

impl SharedStrings {
    pub(super) fn push(&mut self, item: &str, limits: &ContainerLimits) -> io::Result<()> {
        let bytes = self.text.len() + item.len() + (self.ends.len() + 1) * size_of::<usize>();
        errors::check_loaded("shared strings", bytes, limits)?;
        if self.text.try_reserve(item.len()).is_err() || self.ends.try_reserve(1).is_err() {
            return Err(errors::too_large("its shared strings do not fit in memory"));
        }
        self.text.push_str(item);
        self.ends.push(self.text.len());
        Ok(())
    }

    pub(super) fn get(&self, index: u64) -> Option<&str> {
        let index = usize::try_from(index).ok()?;
        let end = *self.ends.get(index)?;
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        Some(&self.text[start..end])
    }
}

/// Finds which cell styles show a number as a date, a time or a duration.
#[derive(Default)]
pub(super) struct StyleList {
    formats: HashMap<u64, ShownAs>,
    format_ids: Vec<u64>,
}

impl StyleList {
    pub(super) fn add_format(&mut self, id: u64, code: &str) -> io::Result<()> {
        self.formats.insert(id, ShownAs::of_code(code));
        errors::check_count("styles", self.formats.len(), MAX_STYLES)
    }

    pub(super) fn add_style(&mut self, format_id: u64) -> io::Result<()> {
        self.format_ids.push(format_id);
        errors::check_count("styles", self.format_ids.len(), MAX_STYLES)
    }

    pub(super) fn finish(self) -> Vec<ShownAs> {
        let shown_as = |id| self.formats.get(&id).copied().unwrap_or(ShownAs::of_built_in(id));
        self.format_ids.iter().copied().map(shown_as).collect()
    }
}
