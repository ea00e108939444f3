//! Bad rows, in the dialect of their file and safe to open in a spreadsheet.

use encoding_rs::Encoding;

use crate::findings::Violation;
use crate::read::{Block, Layout, Syntax};
use crate::value::{as_formula, may_start_formula};

/// They come first, where they stay in line however many cells a malformed row has.
const ADDED_COLUMNS: [&str; 2] = ["gridcheck_line", "gridcheck_reasons"];

/// Spells rows in UTF-8, on any thread.
#[derive(Debug)]
pub(super) struct RowFormat {
    syntax: Syntax,
    line_end: &'static str,
    /// For each byte, whether a cell that has it needs quotes.
    is_special: [bool; 256],
}

impl RowFormat {
    pub(super) fn new(syntax: Syntax, line_end: &'static str) -> RowFormat {
        let comment = syntax.comment.map(|mark| mark.as_bytes()[0]);
        let marks = [syntax.quote, syntax.escape, syntax.quote.and(comment)].into_iter().flatten();
        let mut is_special = [false; 256];
        for byte in marks.chain([b'\n', b'\r', syntax.delimiter.as_bytes()[0]]) {
            is_special[usize::from(byte)] = true;
        }
        RowFormat { syntax, line_end, is_special }
    }

    /// The byte order mark and the header, for a file that starts with `head`.
    pub(super) fn top(&self, layout: &Layout, head: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        if Encoding::for_bom(head).is_some() {
            out.extend("\u{feff}".bytes());
        }
        if let Some(header) = &layout.header {
            let names = header.names.iter().map(String::as_str);
            let [line, reasons] = ADDED_COLUMNS;
            out.extend(line.bytes());
            self.end_row([reasons].into_iter().chain(names).map(str::as_bytes), &mut out);
        }
        out
    }

    pub(super) fn start_row(&self, line: u64, reasons: &[u8], out: &mut Vec<u8>) {
        out.extend_from_slice(itoa::Buffer::new().format(line).as_bytes());
        out.extend_from_slice(reasons);
    }

    /// Adds the cells after those that start a row.
    pub(super) fn end_row<'c>(&self, cells: impl Iterator<Item = &'c [u8]>, out: &mut Vec<u8>) {
        cells.for_each(|cell| self.put_cell(cell, out));
        append(out, self.line_end.as_bytes());
    }

    /// Like [`RowFormat::end_row`], but copies each run of cells that need no change at once.
    pub(super) fn end_row_from(&self, block: &Block, record: usize, out: &mut Vec<u8>) {
        let Syntax { escape, comment, .. } = self.syntax;
        // Otherwise, a cell that was read without quotes may still hold something special.
        if !block.was_scanned || !block.flaws().is_empty() || escape.is_some() || comment.is_some()
        {
            return self.end_row(block.cells(record), out);
        }
        let bytes = block.bytes();
        let is_bare = |cell: usize| {
            !block.is_quoted(cell) && !may_start_formula(bytes[block.span(cell).start])
        };
        let mut cells = block.record(record);
        while let Some(cell) = cells.next() {
            let mut run = block.span(cell);
            if !is_bare(cell) {
                self.put_cell(&bytes[run], out);
                continue;
            }
            while !cells.is_empty()
                && is_bare(cells.start)
                && block.span(cells.start).start == run.end + 1
            {
                run.end = block.span(cells.start).end;
                cells.start += 1;
            }
            append(out, self.syntax.delimiter.as_bytes());
            out.extend_from_slice(&bytes[run]);
        }
        append(out, self.line_end.as_bytes());
    }

    /// With the delimiter before it.
    fn put_cell(&self, cell: &[u8], out: &mut Vec<u8>) {
        let syntax = &self.syntax;
        append(out, syntax.delimiter.as_bytes());
        let is_special = |byte: &u8| self.is_special[usize::from(*byte)];
        let cell = if is_formula(cell) { &[b"'", cell].concat() } else { cell };
        if cell.iter().any(is_special) || (cell.is_empty() && syntax.delimiter.byte().is_none()) {
            put_quoted(cell, syntax, out);
        } else {
            out.extend_from_slice(cell);
        }
    }
}

/// Most marks are one byte, which is pushed in far less time than a slice is copied.
#[inline]
fn append(out: &mut Vec<u8>, mark: &[u8]) {
    match mark {
        &[byte] => out.push(byte),
        _ => out.extend_from_slice(mark),
    }
}

/// The cell of reasons for one row after another. Rows often fail as the one before did.
#[derive(Debug, Default)]
pub(super) struct Reasons {
    /// The rules and columns in `cell`, if it has no message.
    of: Vec<(&'static str, u64)>,
    plain: Vec<u8>,
    cell: Vec<u8>,
}

impl Reasons {
    /// With the delimiter before it.
    pub(super) fn spell(
        &mut self,
        violations: &[Violation],
        format: &RowFormat,
        layout: &Layout,
    ) -> &[u8] {
        let is_alike = |(violation, &(rule, column)): (&Violation, &(&str, u64))| {
            std::ptr::eq(violation.rule.id, rule)
                && violation.column == column
                && violation.message().is_empty()
        };
        if violations.len() != self.of.len() || !violations.iter().zip(&self.of).all(is_alike) {
            self.of.clear();
            if violations.iter().all(|violation| violation.message().is_empty()) {
                self.of.extend(
                    violations.iter().map(|violation| (violation.rule.id, violation.column)),
                );
            }
            self.plain.clear();
            for violation in violations {
                if !self.plain.is_empty() {
                    self.plain.extend_from_slice(b" | ");
                }
                describe(violation, layout, &mut self.plain);
            }
            self.cell.clear();
            format.put_cell(&self.plain, &mut self.cell);
        }
        &self.cell
    }
}

/// The rule, and then the message or, for want of one, the column.
fn describe(violation: &Violation, layout: &Layout, out: &mut Vec<u8>) {
    let (rule, column, message) = (violation.rule.id, &violation.column, violation.message());
    out.extend_from_slice(rule.as_bytes());
    out.extend_from_slice(b": ");
    if !message.is_empty() {
        out.extend_from_slice(message.as_bytes());
    } else if *column == 0 {
        out.extend_from_slice(b"this row");
    } else if let Some(name) = layout.name(*column as usize - 1) {
        out.extend_from_slice(name.as_bytes());
    } else {
        out.extend_from_slice(b"column ");
        out.extend_from_slice(itoa::Buffer::new().format(*column).as_bytes());
    }
}

/// A plain number with a sign is harmless, and must stay a number for the row to be mended.
fn is_formula(cell: &[u8]) -> bool {
    match as_formula(cell) {
        Some([b'+' | b'-', rest @ ..]) => !rest.iter().all(|byte| b"0123456789.,".contains(byte)),
        formula => formula.is_some(),
    }
}

fn put_quoted(cell: &[u8], syntax: &Syntax, out: &mut Vec<u8>) {
    let Some(quote) = syntax.quote else { return put_unquoted(cell, syntax, out) };
    out.push(quote);
    for &byte in cell {
        if byte == quote || Some(byte) == syntax.escape {
            out.push(syntax.escape.unwrap_or(quote));
        }
        out.push(byte);
    }
    out.push(quote);
}

/// Without quotes or an escape, only a reason can hold the delimiter, and there it is replaced.
fn put_unquoted(mut cell: &[u8], syntax: &Syntax, out: &mut Vec<u8>) {
    let delimiter = syntax.delimiter.as_bytes();
    while let Some(&byte) = cell.first() {
        let is_delimiter = cell.starts_with(delimiter);
        match syntax.escape {
            _ if matches!(byte, b'\n' | b'\r') => out.push(b'_'),
            Some(escape) if is_delimiter || byte == escape => out.extend([escape, byte]),
            None if is_delimiter => {
                out.push(if byte == b' ' { b'_' } else { b' ' });
                cell = &cell[delimiter.len() - 1..];
            }
            _ => out.push(byte),
        }
        cell = &cell[1..];
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::read::Limits;

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn runs_of_cells_are_spelled_as_single_cells_are(
            text in r#"(([a1 =+@-]{0,3}|5"| ?"([a=,\n]|""){0,3}")[,,\n]){1,12}\n"#,
            (has_quotes, skip_initial_space) in any::<(bool, bool)>(),
        ) {
            let syntax = Syntax { quote: has_quotes.then_some(b'"'), skip_initial_space, ..Syntax::CSV };
            let (format, mut block) = (RowFormat::new(syntax, "\n"), Block::default());
            block.load(text.as_bytes());
            block.split(&syntax, &Limits::default());
            prop_assert!(block.was_scanned);
            for record in 0..block.len() {
                let (mut fast, mut plain) = (Vec::new(), Vec::new());
                format.end_row_from(&block, record, &mut fast);
                format.end_row(block.cells(record), &mut plain);
                prop_assert_eq!(fast, plain);
            }
        }
    }
}
