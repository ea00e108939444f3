//! Formulas whose result the workbook does not hold.

use crate::engine::{Table, TableRows, TableRule};
use crate::findings::{About, Example, Findings};
use crate::result::{Finding, Severity};
use crate::rules::Family;

pub(super) const FAMILY: Family = Family { rules: &[&UNSAVED], ..Family::WITHOUT_KEYS };

static UNSAVED: About = About::new(
    "unsaved-formula",
    "Each formula that a rule reads has a saved value.",
    "gridcheck does not calculate. A library that writes a workbook saves a formula with no value, or with 0 in its place, until a spreadsheet program saves it again. The row is left out of the other rules.",
    Example {
        name: "data.xlsx",
        ..Example::new("column.left.min = 0", b"part,left\nbolt,28\n", b"part,left\nbolt,=40-12\n")
    },
).fixed();

pub(super) struct SavedValues;

impl TableRule for SavedValues {
    /// Without its name, there is no telling whether a rule is about the column.
    fn check_header(&self, table: &Table, out: &mut Findings) {
        let Some(header) = &table.layout.header else { return };
        for &column in &header.unsaved_formulas {
            out.add(&UNSAVED, header.position.row, column + 1, || {
                table.layout.locate(finding(), header.position.line, Some((column, b"")))
            });
        }
    }

    fn check_records(&self, rows: &TableRows, out: &mut Findings) {
        for record in rows.records.broken.iter().map(|&record| record as usize) {
            for column in rows.table.unsaved_formulas(rows.block, record) {
                rows.flag(out, &UNSAVED, Severity::Error, record, Some(column), finding);
            }
        }
    }
}

/// The advice is in the message, since `init` shows no hints.
fn finding() -> Finding {
    Finding::new(
        "this formula has no saved value; open the workbook in a spreadsheet program, recalculate it and save it",
    )
}
