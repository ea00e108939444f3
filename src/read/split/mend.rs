//! What is left after a scan: quotes, padding and escapes come off the cells that have them.

use super::{Buffer, Cells, Span, Syntax};

/// The cells whose spans must be mended after the scan.
#[derive(Debug, Default)]
pub(crate) struct Mends {
    pub quoted: Vec<u32>,
    /// Quoted cells with spaces outside their quotes.
    pub padded: Vec<u32>,
    /// Cells with a doubled quote or an escape, once for each.
    pub escaped: Vec<u32>,
    /// The cell that follows each comment, and where that comment's line end stops.
    pub after_comments: Vec<(u32, u32)>,
    pub has_crlf: bool,
}

impl Mends {
    pub(crate) fn clear(&mut self) {
        self.quoted.clear();
        self.padded.clear();
        self.escaped.clear();
        self.after_comments.clear();
    }

    pub(crate) fn apply(&mut self, text: &mut Buffer, syntax: &Syntax, cells: &mut Cells) {
        for &(cell, start) in &self.after_comments {
            if let Some(span) = cells.spans.get_mut(cell as usize) {
                span.start = start;
            }
        }
        if self.has_crlf {
            for &first in &cells.starts {
                if let Some(Span { start, .. }) = cells.spans.get_mut(first as usize) {
                    *start += u32::from(text[..=*start as usize].ends_with(b"\r\n"));
                }
            }
        }
        if syntax.skip_initial_space {
            for span in &mut cells.spans {
                span.start = syntax.after_padding(text, span.start as usize) as u32;
            }
        }
        for &cell in &self.padded {
            let span = &mut cells.spans[cell as usize];
            span.start = syntax.after_padding(text, span.start as usize) as u32;
            span.end = syntax.before_padding(text, span.end as usize) as u32;
        }
        for &cell in &self.quoted {
            let span = &mut cells.spans[cell as usize];
            *span = Span { start: span.start + 1, end: span.end - 1 };
        }
        self.escaped.dedup();
        for &cell in &self.escaped {
            let span = &mut cells.spans[cell as usize];
            *span = unescape(text, *span, syntax);
        }
    }
}

/// Puts the cell's meaning after the chunk, followed by the byte that tells whether it was quoted.
fn unescape(text: &mut Buffer, span: Span, syntax: &Syntax) -> Span {
    let (quote, escape) = (syntax.quote.unwrap_or(0), syntax.escape.unwrap_or(0));
    let start = text.len();
    let copy = text.extend_from_within(span.start as usize..span.end as usize + 1);
    let (mut from, mut to, len) = (0, 0, copy.len() - 1);
    while from < len {
        from += usize::from((copy[from] == quote || copy[from] == escape) && from + 1 < len);
        copy[to] = copy[from];
        (from, to) = (from + 1, to + 1);
    }
    copy[to] = copy[len];
    Span { start: start as u32, end: (start + to) as u32 }
}
