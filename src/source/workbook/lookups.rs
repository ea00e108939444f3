//! What the cells of an Excel workbook refer to: its shared strings, its styles and its epoch.

use std::collections::HashMap;
use std::io;

use super::bounds::MAX_STYLES;
use super::dates::{ShownAs, padded_digits};
use super::errors;
use crate::source::{CellKind, ContainerLimits, Formatting, TypedCell};

#[derive(Default)]
pub(super) struct CellLookups {
    pub strings: SharedStrings,
    /// In the order by which cells refer to them.
    pub styles: Vec<NumberFormat>,
    pub is_1904: bool,
}

impl CellLookups {
    pub(super) fn format(&self, style: u64) -> NumberFormat {
        let style = usize::try_from(style).ok().and_then(|style| self.styles.get(style));
        style.copied().unwrap_or(NumberFormat::built_in(0))
    }
}

#[derive(Clone, Copy)]
pub(super) struct NumberFormat {
    pub shown: ShownAs,
    /// A whole number with fewer digits is shown with leading zeros.
    digits: usize,
}

impl NumberFormat {
    fn built_in(id: u64) -> NumberFormat {
        NumberFormat { shown: ShownAs::of_built_in(id), digits: 0 }
    }

    /// A number or a date that has this format.
    pub(super) fn cell(self, kind: CellKind, text: &str) -> TypedCell<'_> {
        let is_padded = self.shown == ShownAs::Number
            && text.len() < self.digits
            && text.bytes().all(|byte| byte.is_ascii_digit());
        TypedCell { kind, text, formatting: is_padded.then_some(Formatting::ZeroPadded) }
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

/// Finds the number format of each cell style.
#[derive(Default)]
pub(super) struct StyleList {
    formats: HashMap<u64, NumberFormat>,
    format_ids: Vec<u64>,
}

impl StyleList {
    pub(super) fn add_format(&mut self, id: u64, code: &str) -> io::Result<()> {
        let format = NumberFormat { shown: ShownAs::of_code(code), digits: padded_digits(code) };
        self.formats.insert(id, format);
        errors::check_count("styles", self.formats.len(), MAX_STYLES)
    }

    pub(super) fn add_style(&mut self, format_id: u64) -> io::Result<()> {
        self.format_ids.push(format_id);
        errors::check_count("styles", self.format_ids.len(), MAX_STYLES)
    }

    pub(super) fn finish(self) -> Vec<NumberFormat> {
        let format = |id| self.formats.get(&id).copied().unwrap_or(NumberFormat::built_in(id));
        self.format_ids.iter().copied().map(format).collect()
    }
}
