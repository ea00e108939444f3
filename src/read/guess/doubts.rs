//! Signs that a guess is wrong, for findings to point out.

use super::table::{SampleRows, lossy};
use super::trial::CANDIDATES;
use crate::read::{Class, Doubt, Layout, classify};
use crate::value::trim;

/// Notes what the data rows suggest of a guess gone wrong.
pub(super) fn note_doubts(data: SampleRows, is_whole: bool, layout: &mut Layout) {
    let (block, options) = (data.block, data.expected.options);
    let fits = |&&record: &&usize| layout.is_padded_width(block.record(record).len());
    let Some(&first) = data.records.iter().find(fits) else { return };
    let position = block.position(first, 0);
    layout.first_row = Some(position);
    let mut cells = block.cells(first).skip(layout.data_columns().start);
    if layout.header.is_none() {
        let is_doubtful =
            options.has_header().is_none() && cells.any(|cell| classify(cell) == Class::Name);
        layout.first_row_hint = is_doubtful
            .then_some("the first row was read as data; if it names the columns, use --header");
    } else if cells.all(|cell| !classify(cell).is_typed())
        && data.records.iter().take(20).any(|&below| !data.is_names(below))
    {
        layout.first_row_hint = Some(
            "if the row under the header holds units, use --skip-after-header 1; if more names, --header-rows 2",
        );
    }
    if layout.width != 1 || options.guess_layout == Some(false) {
        return;
    }
    let header_name = layout.name(0).map(str::as_bytes);
    let splits_on = |mark: &u8| {
        let count = |cell: &[u8]| trim(cell).iter().filter(|&byte| byte == mark).count();
        let each = count(block.first_cell(first));
        let is_even = |record: usize| {
            let cell = block.first_cell(record);
            !block.is_quoted(block.record(record).start)
                && classify(cell) == Class::Name
                && count(cell) == each
        };
        each > 0
            && header_name.is_none_or(|name| count(name) == each)
            && data.regular().all(is_even)
    };
    // If the delimiter was given, unusual marks are not suspected.
    let unusual: &[u8] = if options.delimiter.is_none() { b":~^\x01\x1f " } else { b"" };
    let (cell, is_alone) = (block.first_cell(first), is_whole && data.records.len() == 1);
    if is_alone && layout.header.is_none() && classify(cell) == Class::Name {
        layout.doubts.push(Doubt::LoneText { position, text: lossy(trim(cell)) });
    } else if let Some(mark) = CANDIDATES.iter().chain(unusual).copied().find(splits_on) {
        layout.doubts.push(Doubt::SplitsOn(mark.into()));
    }
}
