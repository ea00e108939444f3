//! Blank rows.

use crate::engine::{Extent, Table, TableRows, TableRule};
use crate::findings::{About, Example, Findings};
use crate::result::{Finding, Severity};
use crate::rules::Family;

pub(super) const FAMILY: Family = Family { rules: &[&BLANK_ROW], ..Family::WITHOUT_KEYS };

static BLANK_ROW: About = About::new(
    "blank-row",
    "No blank row lies between data rows.",
    "It is skipped, so the rows on either side are neighbours. In a table of one column it may be an empty cell, so there it is a violation if a cell is `required` or a `missing-share` has a `max`. Under a Table Schema it always is. Under a JSON Schema that needs a value, so is a row of empty cells such as `,,`.",
    Example::new("", b"1,2\n1,2\n", b"1,2\n\n1,2\n"),
).warning();

pub(super) struct BlankRows;

impl TableRule for BlankRows {
    fn check_header(&self, table: &Table, out: &mut Findings) {
        if let Some(at) = table.layout.blank_above
            && table.layout.header.is_none()
            && hides_empty_cells(table)
        {
            out.add_as(&BLANK_ROW, Severity::Error, at.row, 0, || describe(table).on_line(at.line));
        }
    }
    fn check_in_order<'a>(
        &self,
        rows: &TableRows,
        before: &Extent,
        out: &mut Findings<'a>,
        held: &mut Findings<'a>,
    ) {
        let policy = rows.table.plan.policy;
        let data = rows.records.data_ends();
        for &record in &rows.records.blank {
            let has_cells =
                rows.block.record(record as usize).len() > 1 && !rows.table.layout.is_sheet;
            let is_error = policy.blank_rows_are_errors
                || hides_empty_cells(rows.table)
                || (policy.forbids_empty_cells && has_cells);
            let severity = if is_error { Severity::Error } else { Severity::Warning };
            let is_below_data = before.rows > 0 || data.is_some_and(|(first, _)| first < record);
            if is_below_data || (is_error && rows.table.layout.header.is_some()) {
                let counts_now = is_error || data.is_some_and(|(_, last)| record < last);
                let out = if counts_now { &mut *out } else { &mut *held };
                rows.flag(out, &BLANK_ROW, severity, record as usize, None, || {
                    describe(rows.table)
                });
            }
        }
    }
}

fn hides_empty_cells(table: &Table) -> bool {
    table.plan.policy.requires_cells && table.layout.width == 1
}

fn describe(table: &Table) -> Finding {
    let hint = "in a table of one column, a blank line is an empty cell; fill it in or remove it";
    Finding::new("this row is blank").with_hint(hides_empty_cells(table).then_some(hint))
}
