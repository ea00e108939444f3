//! Where fields and records end, and what is wrong with their quoting.
//!
//! The `csv` crate accepts any quoting and miscounts lines, so this layer decides both.

use std::ops::Range;

use memchr::{memchr, memchr2};

use crate::read::lines::{after_line_end, first_line};
use crate::value::trim;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Delimiter {
    bytes: [u8; 8],
    len: u8,
    /// Whether a run of delimiters counts as one, and as none at either end of a line.
    in_runs: bool,
}

impl Delimiter {
    pub(crate) const COMMA: Delimiter = Delimiter::ascii(b',');
    pub(crate) const TAB: Delimiter = Delimiter::ascii(b'\t');
    pub(crate) const SPACES: Delimiter = Delimiter { in_runs: true, ..Delimiter::ascii(b' ') };

    pub(crate) const fn ascii(byte: u8) -> Delimiter {
        Delimiter { bytes: [byte, 0, 0, 0, 0, 0, 0, 0], len: 1, in_runs: false }
    }

    /// The delimiter that a file's name suggests.
    pub(crate) fn of_name(is_tsv: bool) -> Delimiter {
        if is_tsv { Delimiter::TAB } else { Delimiter::COMMA }
    }

    /// Exactly `text`, of up to eight bytes.
    pub(crate) fn literal(text: &str) -> Option<Delimiter> {
        let mut bytes = [0; 8];
        bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        let is_mark = !text.is_empty() && !text.contains(['\n', '\r', '\0']);
        is_mark.then_some(Delimiter { bytes, len: text.len() as u8, in_runs: false })
    }

    /// A delimiter as a flag spells it.
    pub(crate) fn parse(text: &str) -> Option<Delimiter> {
        match text {
            "tab" | "\\t" => Some(Delimiter::TAB),
            "space" | " " => Some(Delimiter::SPACES),
            _ => Delimiter::literal(text).filter(|_| text.chars().count() == 1),
        }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    /// The delimiter, if one byte is all there is to it.
    pub(crate) fn byte(&self) -> Option<u8> {
        (self.len == 1 && !self.in_runs).then_some(self.bytes[0])
    }
}

/// What starts a comment line. Like a delimiter, it has one to eight bytes.
pub(crate) type CommentMark = Delimiter;

/// Everything needed to cut text into cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Syntax {
    pub delimiter: Delimiter,
    pub quote: Option<u8>,
    pub escape: Option<u8>,
    pub comment: Option<CommentMark>,
    pub double_quote: bool,
    /// Whether spaces may stand outside a cell's quotes.
    pub padded_quotes: bool,
    pub skip_initial_space: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flaw {
    UnclosedQuote,
    TextAfterQuote,
    BadBytes,
    StrayQuote,
    /// The cell is a whole line, which is no row.
    BadJson,
}

impl Flaw {
    pub(crate) fn is_bad_quote(self) -> bool {
        matches!(self, Flaw::UnclosedQuote | Flaw::TextAfterQuote)
    }
}

pub(crate) struct Field {
    /// With its quotes, without the spaces around them.
    pub range: Range<usize>,
    pub is_quoted: bool,
    pub flaw: Option<Flaw>,
}

impl Field {
    /// Its bytes in `text`, without the quotes if they are sound. Escapes stay as they are.
    pub(crate) fn content<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        let quote = usize::from(self.is_quoted && self.flaw.is_none());
        &text[self.range.start + quote..self.range.end - quote]
    }
}

pub(crate) struct Frame {
    /// Where the record's last field ends. At the end of the text, the record may go on.
    pub end: usize,
    pub next: usize,
}

impl Syntax {
    pub(crate) const CSV: Syntax = Syntax {
        delimiter: Delimiter::COMMA,
        quote: Some(b'"'),
        escape: None,
        comment: None,
        double_quote: true,
        padded_quotes: true,
        skip_initial_space: false,
    };

    /// The delimiter, if it is one byte, and no mark can be taken for another or for padding.
    pub(crate) fn simple_delimiter(&self) -> Option<u8> {
        let delimiter = self.delimiter.byte()?;
        let is_distinct = |mark: u8| ![delimiter, b' ', b'\t', b'\n', b'\r'].contains(&mark);
        let is_simple = self.quote.is_none_or(is_distinct)
            && self.escape.is_none_or(|escape| is_distinct(escape) && Some(escape) != self.quote);
        is_simple.then_some(delimiter)
    }

    /// Whether the record at `at` is a comment.
    #[inline]
    pub(crate) fn is_comment(&self, text: &[u8], at: usize) -> bool {
        self.comment.is_some_and(|mark| text[at..].starts_with(mark.as_bytes()))
    }

    /// For a [simple delimiter](Syntax::simple_delimiter): whether `byte` ends a cell.
    #[inline]
    pub(crate) fn is_boundary(&self, byte: u8) -> bool {
        matches!(byte, b'\n' | b'\r') || byte == self.delimiter.bytes[0]
    }

    /// For a [simple delimiter](Syntax::simple_delimiter): whether a quote at `at`, which is not
    /// within quotes, opens a cell. After a delimiter that may be escaped, the answer is no.
    #[inline]
    pub(crate) fn starts_cell(&self, text: &[u8], at: usize) -> bool {
        let may_pad = self.padded_quotes || self.skip_initial_space;
        match text[..if may_pad { self.before_padding(text, at) } else { at }] {
            [] => true,
            [.., before, _] if Some(before) == self.escape => false,
            [.., last] => self.is_boundary(last),
        }
    }

    /// Passes each field of the record at `at` to `each`. A comment has no fields.
    #[inline]
    pub(crate) fn record(&self, text: &[u8], mut at: usize, mut each: impl FnMut(Field)) -> Frame {
        if self.is_comment(text, at) {
            let (line, next) = first_line(&text[at..]);
            return Frame { end: at + line.len(), next: at + next };
        }
        loop {
            let (field, mut end) = self.field(text, at);
            each(field);
            if self.delimiter.in_runs {
                let after = self.after_padding(text, end);
                end = if is_line_end(text, after) { after } else { end };
            }
            if is_line_end(text, end) {
                return Frame { end, next: after_line_end(text, end) };
            }
            at = end + usize::from(self.delimiter.len);
        }
    }

    /// The field at `at`, and where the delimiter or line end after it is.
    #[inline]
    fn field(&self, text: &[u8], at: usize) -> (Field, usize) {
        let skips = self.delimiter.in_runs || self.skip_initial_space;
        let open = if skips || self.padded_quotes { self.after_padding(text, at) } else { at };
        if self.quote.is_none() || text.get(open) != self.quote.as_ref() {
            let start = if skips { open } else { at };
            let (end, has_quote) = self.unquoted_end(text, start);
            let flaw = has_quote.then_some(Flaw::StrayQuote);
            return (Field { range: start..end, is_quoted: false, flaw }, end);
        }
        let quoted = |end, flaw| Field { range: open..end, is_quoted: true, flaw };
        let Ok(close) = self.closing_quote(text, open + 1) else {
            return (quoted(text.len(), Some(Flaw::UnclosedQuote)), text.len());
        };
        let (end, _) = self.unquoted_end(text, close + 1);
        if end == close + 1 || (self.padded_quotes && trim(&text[close + 1..end]).is_empty()) {
            return (quoted(close + 1, None), end);
        }
        (quoted(end, Some(Flaw::TextAfterQuote)), end)
    }

    #[inline]
    fn is_padding(&self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t') && Some(byte) != self.delimiter.byte()
    }

    #[inline]
    pub(crate) fn after_padding(&self, text: &[u8], at: usize) -> usize {
        at + text[at..].iter().take_while(|&&byte| self.is_padding(byte)).count()
    }

    #[inline]
    pub(crate) fn before_padding(&self, text: &[u8], at: usize) -> usize {
        at - text[..at].iter().rev().take_while(|&&byte| self.is_padding(byte)).count()
    }

    /// Also tells whether a quote was passed on the way.
    #[inline]
    fn unquoted_end(&self, text: &[u8], mut at: usize) -> (usize, bool) {
        let mut has_quote = false;
        while !is_line_end(text, at) {
            let byte = text[at];
            if byte == self.delimiter.bytes[0]
                && (self.delimiter.len == 1 || text[at..].starts_with(self.delimiter.as_bytes()))
            {
                break;
            }
            has_quote |= Some(byte) == self.quote;
            at += 1 + usize::from(Some(byte) == self.escape && !is_line_end(text, at + 1));
        }
        (at, has_quote)
    }

    /// The quote that closes a field whose content goes on at `at`. The error is where to go on
    /// once there is more text.
    pub(crate) fn closing_quote(&self, text: &[u8], mut at: usize) -> Result<usize, usize> {
        let quote = self.quote.ok_or(text.len())?;
        loop {
            let rest = text.get(at..).ok_or_else(|| at - 2)?;
            at += self
                .escape
                .map_or_else(|| memchr(quote, rest), |escape| memchr2(quote, escape, rest))
                .ok_or(text.len())?;
            if text[at] == quote && !(self.double_quote && text.get(at + 1) == Some(&quote)) {
                return Ok(at);
            }
            at += 2;
        }
    }
}

#[inline]
fn is_line_end(text: &[u8], at: usize) -> bool {
    matches!(text.get(at), None | Some(b'\n' | b'\r'))
}
