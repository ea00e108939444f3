//! The names of columns, and the labels of rows.

use std::collections::HashMap;

use crate::engine::{Table, TableRows, TableRule};
use crate::findings::{About, Example, Findings};
use crate::read::Fit;
use crate::result::{Finding, Place, Severity};
use crate::rules::Family;
use crate::value::trim;
use crate::words::quoted;

pub(super) const FAMILY: Family = Family { rules: &[&HEADER_NAME], ..Family::WITHOUT_KEYS };

pub(super) static HEADER_NAME: About = About::new(
    "header-name",
    "Each column has a name of its own.",
    "A repeated name is a violation if a rule uses it. This also marks a header that is one cell short, and a doubtful guess at a header or at row labels.",
    Example::new("", b"x,y,z\n1,2,3\n", b"x,y,x\n1,2,3\n"),
).warning();

pub(super) struct Names;

impl TableRule for Names {
    fn check_header(&self, table: &Table, out: &mut Findings) {
        let layout = table.layout;
        let Some(header) = &layout.header else { return };
        let at = header.position;
        if header.is_short && layout.is_guess("row_labels") {
            out.add(&HEADER_NAME, at.row, 0, || {
                Finding::new(
                    "the header is one cell short, so the first column was taken as row labels",
                )
                .with_hint(Some("--row-labels confirms this; otherwise the header lacks a name"))
                .on_line(at.line)
            });
        }

        let mut first_use = HashMap::new();
        for (column, name) in header.names.iter().enumerate().skip(layout.data_columns().start) {
            let first = *first_use.entry(name).or_insert(column);
            if name.is_empty() {
                out.add(&HEADER_NAME, at.row, column + 1, || {
                    Finding::new("this column has no name").on_line(at.line)
                });
            } else if first != column {
                let is_ambiguous = table.binding.is_named(first) && !table.binding.is_named(column);
                let severity = if is_ambiguous { Severity::Error } else { Severity::Warning };
                out.add_as(&HEADER_NAME, severity, at.row, column + 1, || {
                    let name = name.as_bytes();
                    let (shown, number) = (quoted(name), first + 1);
                    let message = format!("the name {shown} is already that of column {number}");
                    let finding = Finding::new(message).with_other(Place::of(at, first, name));
                    layout.locate(finding, at.line, Some((column, name)))
                });
            }
        }
    }

    fn check_records(&self, rows: &TableRows, out: &mut Findings) {
        if !rows.table.layout.is_guess("row_labels") {
            return;
        }
        for &(record, fit) in &rows.records.inspected {
            let record = record as usize;
            if fit == Fit::Row && trim(rows.block.first_cell(record)).is_empty() {
                rows.flag(out, &HEADER_NAME, Severity::Warning, record, Some(0), || {
                    Finding::new("this row has no label, though the first column was guessed to hold row labels")
                        .with_hint(Some("if it holds data, use --no-row-labels"))
                });
            }
        }
    }
}
