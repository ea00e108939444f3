//! Likely causes that a row or a cell shows by itself, whichever rule it breaks.

use super::characters::{invisible, short_text};
use super::{rounded_id, structure};
use crate::engine::RowBatch;
use crate::result::Finding;
use crate::source::Formatting;
use crate::value::trim;

pub(super) fn hint(
    batch: &RowBatch,
    finding: Finding,
    row: usize,
    column: Option<usize>,
) -> Finding {
    // What the reader sees is not what the rule saw, so the rule's own hint would mislead.
    if let Some(formatting) = column.and_then(|column| batch.formatting(row, column)) {
        return Finding { hint: Some(of_formatting(formatting).into()), ..finding };
    }
    let raw = column.map_or(&[][..], |column| batch.raw(row, column));
    if batch.check.keeps_spaces && trim(raw).len() < raw.len() {
        let hint =
            "the cell starts or ends with a space or a tab, which counts under `trim = false`";
        return Finding { hint: Some(hint.into()), ..finding };
    }
    let first_row = batch.layout.first_row.map(|first| first.row);
    let is_about_first_row = first_row == Some(batch.row_number(row))
        || finding.other().is_some_and(|other| other.row == first_row);
    let of_row = structure::totals_row(batch.raw(row, 0))
        .or(batch.layout.first_row_hint.filter(|_| is_about_first_row));
    finding.with_hint(column.and_then(|column| of_cell(batch, row, column))).with_hint(of_row)
}

fn of_formatting(formatting: Formatting) -> &'static str {
    match formatting {
        Formatting::Merged => {
            "this cell is merged with others, and only the first of them holds the value that is shown; unmerge them, and fill in each"
        }
        Formatting::ZeroPadded => {
            "the cell holds a number, and only its number format shows leading zeros; if it is a code, enter it as text, with its zeros"
        }
    }
}

fn of_cell(batch: &RowBatch, row: usize, column: usize) -> Option<String> {
    let cell = batch.cell(row, column);
    if batch.layout.name(column).is_some_and(|name| name.as_bytes() == cell.text()) {
        return Some("this is the name of its column, so the row may repeat the header".into());
    }
    // A report spells out control characters, but shows a no-break space as any other.
    let text =
        short_text(cell.text()).filter(|text| !text.contains(|c: char| c.is_ascii_control()));
    rounded_id::hint(cell, batch.parser(column).kind).map(Into::into).or_else(|| invisible(text?))
}
