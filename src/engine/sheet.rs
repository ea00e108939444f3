//! What sets a sheet apart: formulas that have no value, and the places of its findings.

use super::Table;
use crate::read::{Block, Records};
use crate::result::FileResult;
use crate::words::{UNSAVED_FORMULA, cell_name};

impl Table<'_> {
    pub(crate) fn is_sheet(&self) -> bool {
        self.layout.syntax.has_coded_breaks
    }

    /// The columns in which a record has a formula with no saved value, and which a check reads.
    /// A plan with no checks, such as that of `init`, is there to read them all.
    pub(crate) fn unsaved_formulas(
        &self,
        block: &Block,
        record: usize,
    ) -> impl Iterator<Item = usize> {
        let cells = block.cells(record).zip(&self.binding.slots).enumerate();
        cells.filter_map(|(column, (cell, slot))| {
            let is_read = slot.is_some() || self.plan.checks.is_empty();
            (cell == UNSAVED_FORMULA.as_bytes() && is_read && self.is_sheet()).then_some(column)
        })
    }

    /// Counts the rows that have one as malformed, so that no rule takes it for a value.
    pub(super) fn set_aside_unsaved(&self, block: &Block, records: &mut Records) {
        if !self.is_sheet() {
            return;
        }
        let unsaved = records.good.extract_if(.., |row| {
            self.unsaved_formulas(block, row.record as usize).next().is_some()
        });
        records.broken.extend(unsaved.map(|row| row.record));
        records.broken.sort_unstable();
    }
}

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
