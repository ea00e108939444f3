//! The sheet that lists a table's violations.

use rust_xlsxwriter::{Format, FormatAlign, Worksheet, XlsxError};

use super::sheet::{MAX_CELL_UNITS, fitted, header_format};
use crate::findings::Violation;
use crate::read::Layout;
use crate::words::cell_name;

/// Each with its width.
const COLUMNS: [(&str, u8); 6] =
    [("Cell", 12), ("Line", 9), ("Column", 18), ("Rule", 18), ("Message", 70), ("Hint", 70)];

/// `left_out` goes above the list. A violation's line is 0 if it has none.
pub(super) fn write(
    sheet: &mut Worksheet,
    violations: &[(u64, Violation)],
    left_out: &[String],
    layout: &Layout,
) -> Result<(), XlsxError> {
    sheet.set_name("Findings")?.set_landscape().set_print_fit_to_pages(1, 0);
    for (row, sentence) in (0..).zip(left_out) {
        sheet.write_string_with_format(row, 0, sentence, &Format::new().set_bold())?;
    }
    let (top, on_the_left) = (left_out.len() as u32, Format::new().set_align(FormatAlign::Left));
    for (column, (title, width)) in (0..).zip(COLUMNS) {
        sheet.set_column_width(column, width)?;
        sheet.write_string_with_format(top, column, title, &header_format())?;
    }
    for (at, (line, violation)) in (top + 1..).zip(violations) {
        let Violation { rule, row, column, .. } = violation;
        let place = match (*row, *column) {
            (0, _) => "whole table".into(),
            (row, 0) => format!("row {row}"),
            (row, column) => cell_name(row, column),
        };
        sheet.write_string(at, 0, place)?;
        if *line > 0 {
            sheet.write_number_with_format(at, 1, *line as f64, &on_the_left)?;
        }
        let name = (*column as usize).checked_sub(1).and_then(|column| layout.name(column));
        for (column, text) in
            (2..).zip([name.unwrap_or(""), rule.id, violation.message(), violation.hint()])
        {
            sheet.write_string(at, column, fitted(text, MAX_CELL_UNITS))?;
        }
    }
    sheet.set_freeze_panes(top + 1, 0)?;
    sheet.autofilter(top, 0, top + violations.len() as u32, COLUMNS.len() as u16 - 1)?;
    Ok(())
}
