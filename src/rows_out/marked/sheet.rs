//! What a sheet can hold, and how its cells look.

use rust_xlsxwriter::Format;

use crate::words::counted;

/// The limits of a sheet.
pub(crate) const MAX_ROWS: u64 = 1 << 20;
pub(super) const MAX_COLUMNS: usize = 1 << 14;
pub(super) const MAX_CELL_UNITS: usize = 32_767;
/// Spreadsheets take minutes to open many more.
pub(super) const MAX_NOTES: u64 = 10_000;
/// The list shares its sheet with a header, and with what is said to be left out.
pub(super) const MAX_LISTED: usize = MAX_ROWS as usize - 16;

/// What did not fit.
#[derive(Default)]
pub(super) struct LeftOut {
    pub rows: u64,
    pub columns: usize,
    pub cut_cells: u64,
    pub notes: u64,
    pub findings: u64,
    pub lines_around: u64,
}

impl LeftOut {
    pub(super) fn sentences(&self) -> Vec<String> {
        let all = [
            (self.rows, "row", "past the 1,048,576 that a sheet holds"),
            (self.columns as u64, "column", "past the 16,384 that a sheet holds"),
            (self.cut_cells, "cell ending", "past the 32,767 characters that a cell holds"),
            (self.notes, "note", "past the first 10,000; the cells are still filled"),
            (self.findings, "finding", "that this list has no room for"),
            (self.lines_around, "line", "of titles, comments or notes around the table"),
        ];
        let some = all.into_iter().filter(|&(count, ..)| count > 0);
        some.map(|(count, noun, why)| format!("Left out: {} {why}.", counted(count, noun)))
            .collect()
    }
}

/// The start of `text` that has at most `units` units of UTF-16, in which a spreadsheet counts.
pub(super) fn fitted(text: &str, units: usize) -> &str {
    if text.len() <= units {
        return text;
    }
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > units
    });
    end.map_or(text, |(at, _)| &text[..at])
}

/// Cells of this format stay text when they are edited, too.
pub(super) fn text_format() -> Format {
    Format::new().set_num_format("@")
}

pub(super) fn header_format() -> Format {
    text_format().set_bold().set_background_color(0xE7E6E6)
}
