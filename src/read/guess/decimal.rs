//! Whether numbers have a decimal point or a decimal comma.

use crate::read::{Block, Delimiter, ReadOptions, Syntax};
use crate::value::{Notation, trim};

pub(super) fn notation(
    text: &[u8],
    block: &Block,
    syntax: &Syntax,
    options: &ReadOptions,
) -> Notation {
    let may_be_comma =
        || options.guesses_layout() && syntax.delimiter != Delimiter::COMMA && text.contains(&b',');
    let point = options.decimal.unwrap_or_else(|| match options.thousands {
        Some('.') => b',',
        Some(',') => b'.',
        _ if may_be_comma() && has_decimal_commas(block, syntax, options.thousands) => b',',
        _ => b'.',
    });
    Notation::new(point, options.thousands)
}

fn has_decimal_commas(block: &Block, syntax: &Syntax, thousands: Option<char>) -> bool {
    let (mut points, mut commas) = (0, 0);
    for cell in (0..block.len()).flat_map(|record| block.cells(record)).map(trim) {
        let reads = |point: u8, thousands: Option<char>| {
            Notation::new(point, thousands).parse(cell).is_some()
        };
        // `1,000` could be either. Only a semicolon between cells speaks for a decimal comma.
        let could_be_grouped = || {
            syntax.delimiter.byte() != Some(b';')
                && !cell.starts_with(b"0")
                && reads(b'.', Some(','))
        };
        points += usize::from(cell.contains(&b'.') && reads(b'.', thousands));
        commas +=
            usize::from(cell.contains(&b',') && reads(b',', thousands) && !could_be_grouped());
    }
    commas > points
}
