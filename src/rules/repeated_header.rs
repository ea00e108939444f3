//! A header that comes again among the data, as when files were joined.

use crate::engine::{TableRows, TableRule};
use crate::findings::{About, Example, Findings};
use crate::read::Header;
use crate::result::{Finding, Severity};
use crate::rules::Family;
use crate::value::{trim, without_bom};

pub(super) const FAMILY: Family = Family { rules: &[&REPEATED_HEADER], ..Family::WITHOUT_KEYS };

static REPEATED_HEADER: About = About::new(
    "repeated-header",
    "No data row repeats the header.",
    "This happens when one file is appended to another. The row is still checked as data.",
    Example::new("", b"crate,kg\nA,4.5\nB,5.1\n", b"crate,kg\nA,4.5\ncrate,kg\nB,5.1\n"),
);

pub(super) struct HeaderOnce;

impl TableRule for HeaderOnce {
    fn check_records(&self, rows: &TableRows, out: &mut Findings) {
        let Some(header) =
            rows.table.layout.header.as_ref().filter(|header| header.names.len() > 1)
        else {
            return;
        };
        let Some(last) = header.names.iter().rposition(|name| !name.is_empty()) else { return };
        let (block, name) = (rows.block, &header.names[last]);
        let initial = name.as_bytes()[0];
        let (text, last_span) = (block.bytes(), block.spans_from(last));
        let is_name = |record| block.cell_in(record, last).is_some_and(|cell| names(cell, name));
        if block.distinct_records(last).is_some_and(|records| !records.into_iter().any(is_name)) {
            return;
        }
        for row in &rows.records.good {
            let span = last_span(row.first_cell as usize);
            let could_be =
                text.get(span.start).is_some_and(|&byte| byte == initial || byte == b' ');
            if could_be
                && names(&text[span], name)
                && repeats(header, block.cells(row.record as usize))
            {
                let hint = "files may have been joined here; remove the row";
                rows.flag(
                    out,
                    &REPEATED_HEADER,
                    Severity::Error,
                    row.record as usize,
                    None,
                    || Finding::new("this row repeats the header").with_hint(Some(hint)),
                );
            }
        }
    }
}

fn repeats<'a>(header: &Header, cells: impl Iterator<Item = &'a [u8]>) -> bool {
    cells.zip(&header.names).all(|(cell, name)| names(cell, name))
}

/// The appended file may have brought its byte order mark.
#[inline]
fn names(cell: &[u8], name: &str) -> bool {
    trim(without_bom(cell)) == name.as_bytes()
}
