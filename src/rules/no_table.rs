//! Files that hold no table.

use crate::engine::{Extent, Table, TableRule};
use crate::findings::{About, Example, Findings};
use crate::read::Stop;
use crate::result::Finding;
use crate::rules::Family;

pub(super) const FAMILY: Family =
    Family { rules: &[&EMPTY_FILE, &NOT_CSV], ..Family::WITHOUT_KEYS };

static EMPTY_FILE: About = About::new(
    "empty-file",
    "The file has a data row.",
    "No bytes, only blank lines and only a header are all empty. `grid.rows = { min = 0 }` allows all three, and a Table Schema the last. It is also the finding for a workbook or an archive that lacks the table asked for.",
    Example::new("header = true", b"name,size\noak,3\n", b"name,size\n"),
).fixed();

static NOT_CSV: About = About::new(
    "not-csv",
    "The file is delimited text.",
    "Binary data, a Git LFS pointer, an HTML or JSON document, a damaged Parquet file, or a compressed file, workbook or archive that is damaged or encrypted gets this finding and no other.",
    Example::new("", b"1,2\n", b"<!DOCTYPE html>\n<title>Sign in</title>\n"),
).fixed();

pub(super) struct HasTable;

impl TableRule for HasTable {
    fn check_end(&self, table: &Table, extent: &Extent, out: &mut Findings) {
        // An open quote in the header may have taken the rows, and has its own finding.
        if extent.rows == 0 && !table.may_be_empty() && !extent.has_bad_quotes {
            let message = if table.layout.header.is_some() {
                "the file has a header, but no data rows"
            } else {
                "the file has no data rows"
            };
            out.add(&EMPTY_FILE, 0, 0, || Finding::new(message));
        }
    }

    fn check_stop(&self, stop: &Stop, out: &mut Findings) {
        match stop {
            Stop::NotCsv(what) => {
                out.add(&NOT_CSV, 0, 0, || Finding::new(format!("this is not CSV, but {what}")))
            }
            Stop::Absent(why) => out.add(&EMPTY_FILE, 0, 0, || Finding::new(why)),
            _ => {}
        }
    }
}
