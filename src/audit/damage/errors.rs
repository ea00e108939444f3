//! A formula's error, such as `#DIV/0!`, saved as a value.

use super::evidence::{Claim, Detector, Observed, Suspects};
use crate::audit::doubt::cells;
use crate::profile::ColumnProfile;
use crate::read::Class;

#[derive(Default)]
pub(super) struct SheetErrors(Suspects);

/// A short run of hashes is more often a mark of someone's own.
pub(super) fn is_sheet_error(cell: &Observed) -> bool {
    cell.class == Class::Marker
        && (cell.text.starts_with(b"#") || cell.text.starts_with(b"Err:"))
        && !b"####".starts_with(cell.text)
}

impl Detector for SheetErrors {
    #[inline]
    fn see(&mut self, cell: &Observed, _: &ColumnProfile) {
        if is_sheet_error(cell) {
            self.0.add(cell);
        }
    }

    fn judge(&self, _: &str, profile: &ColumnProfile) -> Vec<Claim> {
        if self.0.count == 0 {
            return Vec::new();
        }
        let evidence = match profile.numbers.count {
            0 => String::new(),
            numbers => format!(", among {} with numbers", cells(numbers)),
        };
        let hint = "mend the formula in the spreadsheet, and export it again";
        vec![self.0.claim(format!("is a spreadsheet error{evidence}"), Some(hint))]
    }
}
