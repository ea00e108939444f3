//! Likely causes that a cell shows by itself, whichever rule it breaks.

use crate::value::{Cell, Kind};

pub(crate) fn of_cell(cell: Cell, kind: &Kind) -> Option<String> {
    if is_rounded_id(cell.text())
        && !matches!(
            kind,
            Kind::Number
                | Kind::Standard { integer: false, .. }
                | Kind::Measured { integer: false, .. }
        )
    {
        return Some(
            "a spreadsheet rounds a long id to this; export the column again, as text".into(),
        );
    }
    // A report spells out control characters, but shows a no-break space as any other.
    super::short_text(cell.text())
        .filter(|text| !text.contains(|c: char| c.is_ascii_control()))
        .and_then(super::characters::invisible)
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
