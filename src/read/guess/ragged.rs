//! Why nearly every row is ragged.

use super::table::SampleRows;
use super::trial::CANDIDATES;
use crate::read::{Delimiter, Doubt, Layout, Syntax};

const ENOUGH_ROWS: usize = 4;
const ROWS_TRIED: usize = 200;

/// `rows` start with the header, `data` below it, and `text` is all of the sample.
pub(super) fn diagnose(rows: SampleRows, data: SampleRows, text: &[u8], layout: &mut Layout) {
    if data.records.len() < ENOUGH_ROWS
        || data.misfits(|width| layout.is_padded_width(width)) * 10 < data.records.len() * 7
    {
        return;
    }
    let (cause, mend) = other_syntax(text, layout).unwrap_or_else(|| by_widths(rows, data, layout));
    layout.doubts.push(Doubt::MostlyRagged { cause, mend });
}

/// Another way to split the text, which gives even rows.
fn other_syntax(text: &[u8], layout: &Layout) -> Option<(String, String)> {
    let syntax = layout.syntax;
    let mut others = vec![
        (
            Syntax { quote: Some(b'\''), ..syntax },
            "its cells seem to be in single quotes".to_owned(),
            "--quote \"'\"".to_owned(),
        ),
        (
            Syntax { escape: Some(b'\\'), ..syntax },
            "backslashes seem to escape its delimiters".into(),
            "--escape '\\'".into(),
        ),
    ];
    for mark in CANDIDATES {
        let name = if mark == b'\t' { "tab".into() } else { format!("'{}'", char::from(mark)) };
        others.push((
            Syntax { delimiter: Delimiter::ascii(mark), ..syntax },
            format!("its delimiter seems to be {name}"),
            format!("--delimiter {name}"),
        ));
    }
    let (_, cause, flag) = others.into_iter().find(|(other, ..)| splits_evenly(text, other))?;
    Some((cause, format!("use {flag}")))
}

fn splits_evenly(text: &[u8], syntax: &Syntax) -> bool {
    let (mut at, mut widths) = (0, Vec::new());
    while at < text.len() && widths.len() < ROWS_TRIED {
        let mut width = 0;
        let frame = syntax.record(text, at, |_| width += 1);
        if frame.end > at && width > 0 {
            widths.push(width);
        }
        at = frame.next;
    }
    let even = |first: usize| widths.iter().filter(|&&width| width == first).count();
    widths.first().is_some_and(|&first| first > 1 && even(first) * 10 >= widths.len() * 9)
}

fn by_widths(rows: SampleRows, data: SampleRows, layout: &Layout) -> (String, String) {
    let block = data.block;
    let usual = data.commonest_width().unwrap_or(0);
    let regular: Vec<usize> = data.regular().collect();
    let is_even = regular.len() * 10 >= data.records.len() * 8;
    let all = |test: &dyn Fn(usize) -> bool| regular.iter().all(|&record| test(record));
    let is_digits = |cell: &[u8]| !cell.is_empty() && cell.iter().all(u8::is_ascii_digit);
    if is_even && rows.is_names(regular[0]) && !all(&|record| rows.is_names(record)) {
        let line = block.position(regular[0], 0).line;
        let cause = format!("the table seems to start on line {line}");
        return (cause, format!("use --skip-lines {}", line - 1));
    }
    let (cause, mend) = if usual > layout.width
        && all(&|record| block.filled_width(record) <= layout.width)
    {
        (
            "the rows end in a delimiter that the header lacks",
            "add one to the header, or read the file without --strict or a schema",
        )
    } else if usual > layout.width
        && layout.syntax.delimiter == Delimiter::COMMA
        && all(&|record| block.cells(record).rev().take(2).all(is_digits))
    {
        (
            "its numbers may have commas that are not in quotes, or the header may lack a name",
            "export it with quotes or with semicolons; if the first column names the rows, use --row-labels",
        )
    } else if is_even && usual == layout.width + 1 {
        (
            "the header is one name short",
            "name that column; if the first column names the rows, use --row-labels",
        )
    } else if is_even {
        (
            "the first row is not as wide as the rows below it",
            "if it is no header, use --skip-lines 1; otherwise mend it",
        )
    } else if usual < layout.width {
        ("the rows seem to leave out their empty last cells", "export the file with every cell")
    } else {
        (
            "its cells may hold the delimiter without quotes",
            "export the file with quotes, or set --delimiter",
        )
    };
    (cause.into(), mend.into())
}
