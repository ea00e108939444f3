//! Quotes that do not open and close a cell.

use crate::engine::{Table, TableRows, TableRule};
use crate::findings::{About, Example, Findings};
use crate::read::Flaw;
use crate::result::{Finding, Severity};
use crate::rules::Family;

pub(super) const FAMILY: Family =
    Family { rules: &[&BAD_QUOTE, &STRAY_QUOTE], ..Family::WITHOUT_KEYS };

static BAD_QUOTE: About = About::new(
    "bad-quote",
    "A quote that opens a cell closes it, and nothing follows.",
    "The row is left out of the other rules. A quote that never closes takes the rest of the file with it.",
    Example::new("", b"1,\"oak\"\n1,oak\n", b"1,\"oak\n1,oak\n"),
).fixed();

static STRAY_QUOTE: About = About::new(
    "stray-quote",
    "A quote stands only in a quoted cell.",
    "The cell is kept as written. This also marks a quoted cell whose several lines each look like a whole row. With `--strict`, a quote in an unquoted cell is a violation.",
    Example::new("", b"1,\"3\"\" pipe\"\n", b"1,3\" pipe\n"),
).warning();

pub(super) struct Quotes;

impl TableRule for Quotes {
    fn check_records(&self, rows: &TableRows, out: &mut Findings) {
        let is_strict = rows.table.plan.options.is_strict();
        for (record, column, flaw) in rows.flaws() {
            let (rule, severity) = match flaw {
                Flaw::UnclosedQuote | Flaw::TextAfterQuote => (&BAD_QUOTE, Severity::Error),
                Flaw::StrayQuote if is_strict => (&STRAY_QUOTE, Severity::Error),
                Flaw::StrayQuote => (&STRAY_QUOTE, Severity::Warning),
                Flaw::BadBytes | Flaw::BadJson => continue,
            };
            rows.flag(out, rule, severity, record, Some(column), || {
                let text = rows.block.cell(rows.block.record(record).start + column);
                describe(rows.table, flaw, text)
            });
        }
        check_swallowed_rows(rows, out);
    }
}

fn describe(table: &Table, flaw: Flaw, text: &[u8]) -> Finding {
    let (message, usual_hint) = match flaw {
        Flaw::UnclosedQuote => {
            ("a quote opens here and never closes, so it takes the rest of the file", None)
        }
        Flaw::TextAfterQuote if memchr::memchr2(b'\n', b'\r', text).is_some() => (
            "a quote opens here and runs into a later row's quote",
            Some("the quote that should close this cell may be missing"),
        ),
        Flaw::TextAfterQuote => (
            "text follows this cell's closing quote",
            Some("a quote within a quoted cell is written twice"),
        ),
        _ => ("a quote stands inside an unquoted cell, which is kept as written", None),
    };
    let has_escapes = text.windows(2).take(1000).any(|pair| pair == b"\\\"");
    Finding::new(message).with_hint(if table.layout.syntax.delimiter.byte() == Some(b'\t') {
        Some("if this file was written without quoting, use --quote none")
    } else if has_escapes && table.plan.options.escape.is_none() {
        Some("if backslashes escape quotes in this file, use --escape '\\'")
    } else {
        usual_hint
    })
}

/// Two stray quotes some rows apart make one well-formed cell out of the rows between them.
fn check_swallowed_rows(rows: &TableRows, out: &mut Findings) {
    let (layout, block) = (rows.table.layout, rows.block);
    let Some(delimiter) = layout.syntax.delimiter.byte().filter(|_| layout.width > 1) else {
        return;
    };
    for breaks in block.breaks().chunk_by(|a, b| a == b) {
        let (cell, text) = (breaks[0] as usize, block.cell(breaks[0] as usize));
        if !text.contains(&delimiter) {
            continue;
        }
        let record = block.record_of(cell);
        let (before, after) =
            (cell - block.record(record).start, block.record(record).end - cell - 1);
        let mut widths: Vec<usize> = text
            .split(|byte| b"\r\n".contains(byte))
            .filter(|line| !line.is_empty())
            .map(|line| memchr::memchr_iter(delimiter, line).count() + 1)
            .collect();
        let [first, .., last] = &mut widths[..] else { continue };
        (*first, *last) = (*first + before, *last + after);
        if widths.iter().all(|&width| width == layout.width) && block.flaws_of(record).is_empty() {
            rows.flag(out, &STRAY_QUOTE, Severity::Warning, record, Some(before), || {
                Finding::new(format!("this quoted cell runs over {} lines that each look like a whole row", widths.len()))
                    .with_hint(Some("two stray quotes may have joined these rows; if the file has no quoting, use --quote none"))
            });
        }
    }
}
