//! Cells that a spreadsheet would run as a formula, unless an apostrophe comes first.

/// A colon is among them because `::` starts a command in a CI log.
const SIGNS: [char; 5] = ['=', '+', '-', '@', ':'];

/// The cell from its sign on, if it starts like a formula. A spreadsheet may take off spaces, and
/// quotes that are text in the file's own dialect.
pub(crate) fn as_formula(cell: &[u8]) -> Option<&[u8]> {
    if !may_start_formula(*cell.first()?) {
        return None;
    }
    let text = cell.utf8_chunks().next()?.valid();
    let rest = text.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
    rest.starts_with(SIGNS).then(|| &cell[text.len() - rest.len()..])
}

/// False if a cell's first byte rules that out. The spaces beyond ASCII start with the last four.
#[inline]
pub(crate) fn may_start_formula(byte: u8) -> bool {
    matches!(byte, b'=' | b'+' | b'-' | b'@' | b':' | b'"' | b'\t'..=b'\r' | b' ' | 0xC2 | 0xE1..=0xE3)
}

#[test]
fn no_space_or_quote_hides_a_sign() {
    for before in ('\0'..=char::MAX).filter(|&c| c.is_whitespace() || c == '"') {
        for formula in SIGNS.map(|sign| format!("{sign}A1")) {
            for cell in [formula.clone(), format!("{before}{formula}")] {
                assert_eq!(as_formula(cell.as_bytes()), Some(formula.as_bytes()), "{cell:?}");
            }
        }
    }
    assert_eq!(["", " ", "a=1", "€=1"].map(|cell| as_formula(cell.as_bytes())), [None; 4]);
}
