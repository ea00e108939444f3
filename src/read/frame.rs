//! Where fields and records end, and what is wrong with their quoting.
//!
//! The `csv` crate accepts any quoting and miscounts lines, so this layer decides both.

use std::ops::Range;

use memchr::{memchr, memchr2, memrchr, memrchr_iter, memrchr2};

use super::{after_line_end, first_line};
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
        (!text.is_empty() && !text.contains(['\n', '\r', '\0'])).then_some(Delimiter {
            bytes,
            len: text.len() as u8,
            in_runs: false,
        })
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

/// Bytes that UTF-8 never uses, and what they stand for.
pub(crate) const CODED_BREAKS: [(u8, u8); 2] = [(0xFE, b'\n'), (0xFD, b'\r')];

/// What starts a comment line. Like a delimiter, it has one to eight bytes.
pub(crate) type CommentMark = Delimiter;

/// Everything needed to cut text into cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Syntax {
    pub delimiter: Delimiter,
    pub quote: Option<u8>,
    pub escape: Option<u8>,
    pub comment: Option<CommentMark>,
    pub double_quote: bool,
    /// Whether spaces may stand outside a cell's quotes.
    pub padded_quotes: bool,
    pub skip_initial_space: bool,
    /// Whether line breaks within cells are written as [`CODED_BREAKS`], so that lines are rows.
    pub has_coded_breaks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flaw {
    UnclosedQuote,
    TextAfterQuote,
    BadBytes,
    StrayQuote,
}

impl Flaw {
    pub(crate) fn is_bad_quote(self) -> bool {
        matches!(self, Flaw::UnclosedQuote | Flaw::TextAfterQuote)
    }
}

pub(super) struct Field {
    /// With its quotes, without the spaces around them.
    pub range: Range<usize>,
    pub is_quoted: bool,
    pub flaw: Option<Flaw>,
}

pub(super) struct Frame {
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
        has_coded_breaks: false,
    };

    /// The delimiter, if it and the quotes are all that gives the text its structure.
    pub(super) fn simple_delimiter(&self) -> Option<u8> {
        let is_simple = self.escape.is_none()
            && self.comment.is_none()
            && self.double_quote
            && !self.skip_initial_space;
        self.delimiter.byte().filter(|_| is_simple)
    }

    /// Passes each field of the record at `at` to `each`. A comment has no fields.
    #[inline]
    pub(super) fn record(&self, text: &[u8], mut at: usize, mut each: impl FnMut(Field)) -> Frame {
        if self.comment.is_some_and(|mark| text[at..].starts_with(mark.as_bytes())) {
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
            return (
                Field {
                    range: start..end,
                    is_quoted: false,
                    flaw: has_quote.then_some(Flaw::StrayQuote),
                },
                end,
            );
        }
        let Ok(close) = self.closing_quote(text, open + 1) else {
            return (
                Field { range: open..text.len(), is_quoted: true, flaw: Some(Flaw::UnclosedQuote) },
                text.len(),
            );
        };
        let (end, _) = self.unquoted_end(text, close + 1);
        if end == close + 1 || (self.padded_quotes && trim(&text[close + 1..end]).is_empty()) {
            return (Field { range: open..close + 1, is_quoted: true, flaw: None }, end);
        }
        (Field { range: open..end, is_quoted: true, flaw: Some(Flaw::TextAfterQuote) }, end)
    }

    fn after_padding(&self, text: &[u8], at: usize) -> usize {
        at + text[at..]
            .iter()
            .take_while(|&&byte| {
                matches!(byte, b' ' | b'\t') && Some(byte) != self.delimiter.byte()
            })
            .count()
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
    pub(super) fn closing_quote(&self, text: &[u8], mut at: usize) -> Result<usize, usize> {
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

    /// The length of the whole records in `text`, which starts with a record and may go on.
    pub(super) fn whole_records(&self, text: &[u8]) -> usize {
        // A last CR may be half of a CRLF.
        self.closed_records(text.strip_suffix(b"\r").unwrap_or(text))
    }

    /// Like [`Syntax::whole_records`], for text that does not end within a line end.
    pub(super) fn closed_records(&self, text: &[u8]) -> usize {
        let Some(last_break) = memrchr2(b'\n', b'\r', text) else { return 0 };
        let text = &text[..=last_break];
        let Some(last_quote) = self.quote.and_then(|quote| memrchr(quote, text)) else {
            return text.len();
        };
        let from = |mut at: usize| {
            let mut whole = None;
            while at <= last_quote {
                let frame = self.record(text, at, |_| {});
                if frame.end == text.len() {
                    return whole;
                }
                (at, whole) = (frame.next, Some(frame.next));
            }
            Some(text.len())
        };
        self.outside_quotes(text).and_then(from).or_else(|| from(0)).unwrap_or(0)
    }

    /// A late point from which framing can start, whatever came before it. A lone quote after an
    /// ordinary byte either closes a field or is a stray one: both leave the quotes behind.
    fn outside_quotes(&self, text: &[u8]) -> Option<usize> {
        let (quote, delimiter) = (self.quote?, self.simple_delimiter()?);
        let special = [quote, delimiter, b'\n', b'\r', b' ', b'\t'];
        memrchr_iter(quote, text)
            .find(|&at| at > 0 && !special.contains(&text[at - 1]) && text[at + 1] != quote)
            .map(|at| at - 1)
    }
}

#[inline]
fn is_line_end(text: &[u8], at: usize) -> bool {
    matches!(text.get(at), None | Some(b'\n' | b'\r'))
}
