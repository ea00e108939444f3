//! Puts a sheet's findings where a spreadsheet shows them.

use crate::result::FileResult;
use crate::words::cell_name;

/// `margin` empty columns lie to the left of what was checked.
pub(super) fn place(mut result: FileResult, margin: u64) -> FileResult {
    for finding in &mut result.findings {
        for place in std::iter::once(&mut finding.place).chain(&mut finding.other) {
            place.column = place.column.map(|column| column + margin);
        }
        if let Some((row, column)) = finding.place.row.zip(finding.place.column) {
            let cell = cell_name(row, column);
            finding.message = format!("{cell}: {}", finding.message);
            finding.cell = Some(cell);
        }
    }
    for unlisted in &mut result.unlisted {
        unlisted.column = unlisted.column.map(|column| column + margin);
    }
    if let Some(excerpt) = &mut result.excerpt {
        excerpt.first_column += margin;
        let faulty = excerpt.rows.iter_mut().flat_map(|row| &mut row.faulty);
        faulty.filter(|column| **column > 0).for_each(|column| *column += margin);
    }
    result
}
