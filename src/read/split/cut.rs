//! Finds where the last whole record of some text ends. This runs on one thread at a time, so it
//! reads as little as it can.

use memchr::{memchr, memrchr, memrchr2};

use super::Syntax;

impl Syntax {
    /// The length of the whole records in `text`, which starts with a record and may go on.
    pub(crate) fn whole_records(&self, text: &[u8]) -> usize {
        // A last CR may be half of a CRLF.
        self.closed_records(text.strip_suffix(b"\r").unwrap_or(text))
    }

    /// Like [`Syntax::whole_records`], for text that does not end within a line end.
    pub(crate) fn closed_records(&self, text: &[u8]) -> usize {
        let text = &text[..line_start(text, text.len())];
        let Some(last_quote) = self.quote.and_then(|quote| memrchr(quote, text)) else {
            return text.len();
        };
        self.outside_quotes(text, last_quote)
            .and_then(|at| self.frame_from(text, at))
            .or_else(|| self.hop_over_quotes(text))
            .or_else(|| self.frame_from(text, 0))
            .unwrap_or(0)
    }

    /// Where the last record from `at` on ends, if any does. `text` is whole lines.
    pub(crate) fn frame_from(&self, text: &[u8], mut at: usize) -> Option<usize> {
        let last_quote = self.quote.and_then(|quote| memrchr(quote, text));
        let mut whole = None;
        while Some(at) <= last_quote {
            let frame = self.record(text, at, |_| {});
            if frame.end == text.len() {
                return whole;
            }
            (at, whole) = (frame.next, Some(frame.next));
        }
        Some(text.len())
    }

    /// A late point from which framing can start, whatever came before it. A lone quote after an
    /// ordinary byte either closes a field or is a stray one: both leave the quotes behind.
    fn outside_quotes(&self, text: &[u8], last_quote: usize) -> Option<usize> {
        const SEARCHED_BYTES: usize = 2048;
        let (quote, delimiter) = (self.quote?, self.simple_delimiter()?);
        let special = [quote, self.escape.unwrap_or(quote), delimiter, b'\n', b'\r', b' ', b'\t'];
        let mut end = last_quote + 1;
        // Far from the last quote, hopping is quicker than a search that may well find nothing.
        let start = if self.can_hop() { end.saturating_sub(SEARCHED_BYTES) } else { 0 };
        loop {
            let at = start + memrchr(quote, text.get(start..end)?)?;
            end = at;
            if at == 0 || special.contains(&text[at - 1]) || text[at + 1] == quote {
                continue;
            }
            // In a comment, quotes mean nothing.
            end = line_start(text, at);
            if !self.is_comment(text, end) && !self.is_comment(text, at - 1) {
                return Some(at - 1);
            }
        }
    }

    fn can_hop(&self) -> bool {
        self.simple_delimiter().is_some() && self.comment.is_none() && self.escape.is_none()
    }

    /// Goes from quote to quote, from the start. It is for text in which no quote shows by itself
    /// whether it opens or closes a cell, as when every quoted cell ends with a line break.
    fn hop_over_quotes(&self, text: &[u8]) -> Option<usize> {
        let quote = self.quote.filter(|_| self.can_hop())?;
        let (mut at, mut whole) = (0, 0);
        while let Some(gap) = memchr(quote, &text[at..]) {
            if let Some(end) = memrchr2(b'\n', b'\r', &text[at..at + gap]) {
                whole = at + end + 1;
            }
            at += gap + 1;
            if self.starts_cell(text, at - 1) {
                let Ok(close) = self.closing_quote(text, at) else { return Some(whole) };
                at = close + 1;
            }
        }
        Some(text.len())
    }
}

/// Where the line that goes on at `at` starts.
fn line_start(text: &[u8], at: usize) -> usize {
    memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1)
}
