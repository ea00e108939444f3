//! Bad rows, in the dialect of their file and safe to open in a spreadsheet.

use std::io::{self, Write};

use encoding_rs::{EncoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use tempfile::NamedTempFile;

use super::lines::LineEnds;
use super::target::Target;
use crate::engine::{FaultyRow, Judgement, Violation};
use crate::read::{Layout, Syntax};
use crate::result::WrittenFile;

/// They come first, where they stay in line however many cells a malformed row has.
const ADDED_COLUMNS: [&str; 2] = ["gridcheck_line", "gridcheck_reasons"];
const BUFFER_BYTES: usize = 64 << 10;

pub(super) struct BadRows<'a> {
    target: &'a Target,
    layout: &'a Layout,
    encoding: &'static Encoding,
    line_end: &'static str,
    /// For each byte, whether a cell that has it needs quotes.
    is_special: [bool; 256],
    /// In UTF-8, and not yet written.
    text: Vec<u8>,
    scratch: Vec<u8>,
    draft: Option<NamedTempFile>,
    rows: u64,
}

impl<'a> BadRows<'a> {
    pub(super) fn new(
        target: &'a Target,
        layout: &'a Layout,
        judgement: &Judgement,
    ) -> BadRows<'a> {
        let (syntax, encoding) = (layout.syntax, judgement.encoding.encoding);
        let comment = syntax.comment.map(|mark| mark.as_bytes()[0]);
        let marks = [syntax.quote, syntax.escape, syntax.quote.and(comment)].into_iter().flatten();
        let mut is_special = [false; 256];
        for byte in marks.chain([b'\n', b'\r', syntax.delimiter.as_bytes()[0]]) {
            is_special[usize::from(byte)] = true;
        }
        let mut bad = BadRows {
            target,
            layout,
            encoding,
            line_end: LineEnds::of(encoding).first(&judgement.head),
            is_special,
            text: Vec::new(),
            scratch: Vec::new(),
            draft: None,
            rows: 0,
        };
        if Encoding::for_bom(&judgement.head).is_some() {
            bad.text.extend("\u{feff}".bytes());
        }
        if let Some(header) = &layout.header {
            let names = header.names.iter().map(String::as_str);
            bad.text.extend(ADDED_COLUMNS[0].bytes());
            bad.end_row(ADDED_COLUMNS[1..].iter().copied().chain(names).map(str::as_bytes));
        }
        bad
    }

    pub(super) fn add(&mut self, row: &FaultyRow) -> io::Result<()> {
        let mut reasons = std::mem::take(&mut self.scratch);
        reasons.clear();
        for violation in &row.violations {
            if !reasons.is_empty() {
                reasons.extend_from_slice(b" | ");
            }
            describe(violation, self.layout, &mut reasons)?;
        }
        write!(self.text, "{}", row.lines.start)?;
        self.end_row([&reasons[..]].into_iter().chain(row.cells.iter().copied()));
        self.scratch = reasons;
        self.rows += 1;
        if self.text.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    /// `None` if there was no bad row.
    pub(super) fn finish(mut self) -> io::Result<Option<WrittenFile>> {
        if self.rows > 0 {
            self.flush()?;
        }
        self.draft.map(|draft| self.target.deliver(draft, self.rows)).transpose()
    }

    /// Adds the cells after a row's first.
    fn end_row<'c>(&mut self, cells: impl Iterator<Item = &'c [u8]>) {
        let (syntax, text) = (&self.layout.syntax, &mut self.text);
        for cell in cells {
            text.extend_from_slice(syntax.delimiter.as_bytes());
            let guard: &[u8] = if is_formula(cell) { b"'" } else { b"" };
            let needs_quotes = cell.iter().any(|&byte| self.is_special[usize::from(byte)])
                || (cell.is_empty() && syntax.delimiter.byte().is_none())
                || (!guard.is_empty() && self.is_special[usize::from(b'\'')]);
            if needs_quotes {
                put_quoted(&[guard, cell].concat(), syntax, text);
            } else {
                text.extend_from_slice(guard);
                text.extend_from_slice(cell);
            }
        }
        text.extend_from_slice(self.line_end.as_bytes());
    }

    fn flush(&mut self) -> io::Result<()> {
        let draft = match &mut self.draft {
            Some(draft) => draft,
            none => none.insert(self.target.draft()?),
        };
        let text = || String::from_utf8_lossy(&self.text);
        let wide = |unit: fn(u16) -> [u8; 2]| Vec::from_iter(text().encode_utf16().flat_map(unit));
        if self.encoding == UTF_16LE {
            draft.write_all(&wide(u16::to_le_bytes))?;
        } else if self.encoding == UTF_16BE {
            draft.write_all(&wide(u16::to_be_bytes))?;
        } else if self.encoding.output_encoding() == UTF_8 {
            draft.write_all(&self.text)?;
        } else {
            draft.write_all(&in_legacy_encoding(&text(), self.encoding))?;
        }
        self.text.clear();
        Ok(())
    }
}

/// The rule, and then the message or, for want of one, the column.
fn describe(violation: &Violation, layout: &Layout, out: &mut Vec<u8>) -> io::Result<()> {
    let Violation { rule, column, message, .. } = violation;
    out.extend_from_slice(rule.as_bytes());
    out.extend_from_slice(b": ");
    if !message.is_empty() {
        out.extend_from_slice(message.as_bytes());
    } else if *column == 0 {
        out.extend_from_slice(b"this row");
    } else if let Some(name) = layout.name(*column as usize - 1) {
        out.extend_from_slice(name.as_bytes());
    } else {
        write!(out, "column {column}")?;
    }
    Ok(())
}

/// Whether a spreadsheet may run the cell. A plain number with a sign is harmless.
fn is_formula(cell: &[u8]) -> bool {
    // A spreadsheet may take off quotes that are text in this dialect.
    let start = cell.iter().position(|byte| !byte.is_ascii_whitespace() && *byte != b'"');
    match &cell[start.unwrap_or(0)..] {
        [b'=' | b'@', ..] => true,
        [b'+' | b'-', rest @ ..] => !rest.iter().all(|byte| b"0123456789.,".contains(byte)),
        _ => false,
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

/// A character that the encoding lacks becomes `?`.
fn in_legacy_encoding(mut text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let (mut encoder, mut out) = (encoding.new_encoder(), Vec::new());
    loop {
        out.reserve(text.len() + 16);
        let (result, read) =
            encoder.encode_from_utf8_to_vec_without_replacement(text, &mut out, true);
        text = &text[read..];
        match result {
            EncoderResult::InputEmpty => return out,
            EncoderResult::Unmappable(_) => out.push(b'?'),
            EncoderResult::OutputFull => {}
        }
    }
}
