//! Long whole numbers that a spreadsheet has rounded.

use crate::engine::{RowBatch, TableRule};
use crate::findings::{About, Example, Findings};
use crate::result::{Finding, Severity};
use crate::rules::Family;
use crate::value::{Cell, Kind, Value};

pub(super) const FAMILY: Family = Family { rules: &[&ROUNDED_ID], ..Family::WITHOUT_KEYS };

static ROUNDED_ID: About = About::new(
    "rounded-id",
    "No integer is written with an exponent, as a spreadsheet writes a long id.",
    "A spreadsheet saves the barcode 4006381333931 as `4.00638E+12`. That is still a whole number, but its last digits are lost.",
    Example::new(
        "column.barcode.type = \"integer\"",
        b"barcode\n4006381333931\n",
        b"barcode\n4.00638E+12\n",
    ),
);

pub(super) struct RoundedIds;

impl TableRule for RoundedIds {
    fn check_batch(&self, batch: &RowBatch, out: &mut Findings) {
        for &column in batch.typed_columns() {
            if *batch.parser(column).kind != Kind::Integer {
                continue;
            }
            // Only a large number that ends in zeros has a positive exponent.
            let is_large = |value: &Value| matches!(value, Value::Number(it) if it.exponent > 0);
            for row in batch.rows_with(column, is_large) {
                flag_if_rounded(batch, row, column, out);
            }
        }
    }
}

/// For a cell that is meant to be an id.
pub(super) fn flag_if_rounded(batch: &RowBatch, row: usize, column: usize, out: &mut Findings) {
    // The claim is a weak one, so that it hides no wrong type.
    if is_rounded_id(batch.cell(row, column).text())
        && out.claim_cell(batch.id(row, column), Severity::Warning)
    {
        batch.flag(out, &ROUNDED_ID, row, column, |subject| {
            Finding::new(format!("{subject} has an exponent, so its last digits may be lost"))
        });
    }
}

/// Whether `text` is like `4.00638E+12`, which is how a spreadsheet shows twelve digits or more.
#[inline]
pub(crate) fn is_rounded_id(text: &[u8]) -> bool {
    let [b'1'..=b'9', fraction @ .., b'E', b'+', tens @ b'1'..=b'2', ones @ b'0'..=b'9'] = text
    else {
        return false;
    };
    let is_short = match fraction {
        [b'.' | b',', digits @ ..] => digits.len() <= 10 && digits.iter().all(u8::is_ascii_digit),
        other => other.is_empty(),
    };
    is_short && (*tens, *ones) != (b'1', b'0')
}

/// For any finding on a cell that is not meant to be an amount.
pub(super) fn hint(cell: Cell, kind: &Kind) -> Option<&'static str> {
    let is_amount = matches!(
        kind,
        Kind::Number
            | Kind::Standard { integer: false, .. }
            | Kind::Measured { integer: false, .. }
    );
    (is_rounded_id(cell.text()) && !is_amount)
        .then_some("a spreadsheet rounds a long id to this; export the column again, as text")
}
