//! A pinned layout takes rows from a file that comes without its usual title, names or units.

use super::body::Body;
use super::table::SampleRows;
use crate::read::{Block, Doubt, Layout, SkippedLines};

/// The lines above the sample, which `skip-lines` skipped.
#[derive(Default)]
pub(crate) struct Skipped {
    pub count: u64,
    /// The last that is not blank. It has not been split.
    pub last: Option<Box<Block>>,
}

/// The last line that `skip-lines` skipped, if it is a row. What lies above a real header is none.
pub(super) fn above_table(
    rows: SampleRows,
    skipped: &mut Skipped,
    layout: &Layout,
) -> Option<Doubt> {
    let block = skipped.last.as_mut()?;
    let body = Body::new(rows, rows.commonest_width()?)?;
    if layout.header.is_some() && !is_sound_row(&body, rows.records[0]) {
        return None;
    }
    block.split(&layout.syntax, &rows.expected.limits);
    (block.len() == 1 && is_sound_row(&body.for_block(block), 0))
        .then(|| Doubt::LostRow("skip-lines", SkippedLines::new(block, 0, 0)))
}

/// The `last` record that `header-rows` took for names, if it is a row like `data`.
pub(super) fn in_header(data: SampleRows, last: usize) -> Option<Doubt> {
    let body = Body::new(data, data.commonest_width()?)?;
    (is_sound_row(&body, last) && !body.lacks_first_cell(last))
        .then(|| Doubt::LostRow("header-rows", SkippedLines::new(data.block, last, last)))
}

/// The first row among the `skipped` records that `skip-after-header` took.
pub(super) fn under_header(rows: SampleRows, skipped: usize) -> Option<Doubt> {
    let body = Body::new(rows, rows.commonest_width()?)?;
    let &record = rows.records[..skipped].iter().find(|&&record| body.is_mostly_values(record))?;
    Some(Doubt::LostRow("skip-after-header", SkippedLines::new(rows.block, record, record)))
}

/// A title or a name may hold a number too, so there a row must have values and nothing in their place.
fn is_sound_row(body: &Body, record: usize) -> bool {
    body.is_mostly_values(record) && body.looks_like_a_row(record)
}
