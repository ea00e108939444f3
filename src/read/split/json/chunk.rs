//! A chunk of lines to cells, most of which stay where they are in its text.

use std::ops::Range;

use super::columns::Columns;
use super::gaps::{Follower, Gaps};
use super::line::{self, JsonFault, Members, ROOT};
use super::token::Token;
use crate::read::split::{Buffer, Cells, Flaw, Span};
use crate::source::{CellKind, Formatting};

type Kinds = Vec<(CellKind, Option<Formatting>)>;

/// Makes a record of each line in the first `len` bytes. A blank line has no cells, and a faulty
/// one has itself as its only cell. Returns the faults, by record.
pub(crate) fn split(
    text: &mut Buffer,
    len: usize,
    columns: &Columns,
    cells: &mut Cells,
    kinds: &mut Kinds,
) -> Vec<(u32, JsonFault)> {
    let mut faults = Vec::new();
    let mut row = Row {
        columns,
        text,
        rewritten: Vec::new(),
        cells,
        kinds,
        first: 0,
        rewritten_before: 0,
        number: 0,
        last: ROOT,
        key_seen: vec![0; columns.keys.len()],
        column_seen: vec![0; columns.names.len()],
    };
    let (chunk, mut gaps, mut at) = (&text[..len], Gaps::default(), 0);
    let is_utf8 = simdutf8::basic::from_utf8(chunk).is_ok();
    while at < len {
        row.start(at);
        if let Some(next) = gaps.follow(chunk, at, &mut row) {
            at = next;
        } else {
            let (line, next) = line::next_line(chunk, at);
            row.discard();
            if !line.trim_ascii().is_empty()
                && let Err(fault) = row.parse(line, &mut gaps, is_utf8 && next < len)
            {
                row.replace_by(line);
                faults.push((row.cells.starts.len() as u32 - 1, fault));
            }
            at = next;
        }
        row.cells.starts.push(row.kinds.len() as u32);
    }
    let rewritten = row.rewritten;
    text.extend(&rewritten);
    faults
}

/// Puts the values of one line after another in their columns.
struct Row<'a> {
    columns: &'a Columns,
    text: &'a [u8],
    /// The cells that differ from their JSON. They will follow `text`.
    rewritten: Vec<u8>,
    cells: &'a mut Cells,
    kinds: &'a mut Kinds,
    /// The row's first cell.
    first: usize,
    rewritten_before: usize,
    /// Counts the tries at a row from 1.
    number: u32,
    last: usize,
    /// The number of the last row that had each key, and each column.
    key_seen: Vec<u32>,
    column_seen: Vec<u32>,
}

impl Row<'_> {
    /// Adds a row of nulls for the line that starts at `at`.
    #[inline]
    fn start(&mut self, at: usize) {
        (self.first, self.number, self.last) = (self.kinds.len(), self.number + 1, ROOT);
        self.rewritten_before = self.rewritten.len();
        let end = self.first + self.columns.names.len();
        self.cells.spans.resize(end, Span { start: at as u32, end: at as u32 });
        self.kinds.resize(end, (CellKind::Null, None));
    }

    fn discard(&mut self) {
        self.cells.spans.truncate(self.first);
        self.kinds.truncate(self.first);
        self.rewritten.truncate(self.rewritten_before);
    }

    fn parse(&mut self, line: &[u8], gaps: &mut Gaps, learns: bool) -> Result<(), JsonFault> {
        self.start(self.span_of(line).start as usize);
        gaps.walk(simdutf8::basic::from_utf8(line).map_err(|_| JsonFault::NotUtf8)?, learns, self)
    }

    fn replace_by(&mut self, line: &[u8]) {
        self.discard();
        self.cells.spans.push(self.span_of(line));
        self.kinds.push((CellKind::Text, None));
        self.cells.flaws.push((self.first as u32, Flaw::BadJson));
    }

    /// `part` is a slice of `text`.
    fn span_of(&self, part: &[u8]) -> Span {
        let start = (part.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Span { start, end: start + part.len() as u32 }
    }

    fn rewrite(&mut self, bytes: impl Iterator<Item = u8>) -> Span {
        let start = (self.text.len() + self.rewritten.len()) as u32;
        self.rewritten.extend(bytes);
        let end = (self.text.len() + self.rewritten.len()) as u32;
        self.rewritten.push(b'"');
        Span { start, end }
    }

    fn cell(&mut self, bytes: &[u8]) -> Result<(CellKind, Span), JsonFault> {
        Ok(match bytes {
            [b'"', text @ .., b'"'] if !text.contains(&b'\\') => {
                (CellKind::Text, self.span_of(text))
            }
            [b'"', ..] => {
                let text: String =
                    serde_json::from_slice(bytes).or(Err(JsonFault::HalfCharacter))?;
                (CellKind::Text, self.rewrite(text.bytes()))
            }
            [b'[' | b'{', ..] => (CellKind::Text, self.rewrite(without_spaces(bytes))),
            [b'n', ..] => (CellKind::Null, self.span_of(&bytes[..0])),
            [b't' | b'f', ..] => (CellKind::Boolean, self.span_of(bytes)),
            _ => (CellKind::Number, self.span_of(bytes)),
        })
    }

    /// Notes that the row has this key, and says whether that is the first time.
    #[inline]
    fn is_new_key(&mut self, key: usize) -> bool {
        std::mem::replace(&mut self.key_seen[key], self.number) != self.number
    }

    #[inline]
    fn is_new_column(&mut self, column: usize) -> bool {
        std::mem::replace(&mut self.column_seen[column], self.number) != self.number
    }

    #[inline]
    fn set(&mut self, column: usize, (kind, span): (CellKind, Span)) {
        self.kinds[self.first + column].0 = kind;
        self.cells.spans[self.first + column] = span;
    }

    fn repeated(&self, key: usize) -> JsonFault {
        JsonFault::Repeated(self.columns.keys.name(key).into())
    }
}

impl Members for Row<'_> {
    fn key(&mut self, parent: usize, name: &str) -> Result<usize, JsonFault> {
        let key = self.columns.keys.find(parent, name, self.last).ok_or(JsonFault::UnknownKey)?;
        if !self.is_new_key(key) {
            return Err(self.repeated(key));
        }
        self.last = key;
        Ok(key)
    }

    /// An object is also a cell if other lines make its key a column, so that its rules see it.
    fn value(&mut self, key: usize, json: &str, is_opened: bool) -> Result<(), JsonFault> {
        let Some(column) = self.columns.of_key[key] else {
            return if is_opened || json == "null" { Ok(()) } else { Err(JsonFault::UnknownKey) };
        };
        if !self.is_new_column(column) {
            return Err(self.repeated(key));
        }
        let cell = self.cell(json.as_bytes())?;
        self.set(column, cell);
        Ok(())
    }
}

impl Follower for Row<'_> {
    #[inline]
    fn object(&mut self, key: usize) -> bool {
        self.is_new_key(key) && self.columns.of_key[key].is_none()
    }

    #[inline(always)]
    fn token(&mut self, key: usize, token: Token, json: Range<usize>) -> bool {
        let Some(column) = self.columns.of_key[key] else {
            return self.is_new_key(key) && token == Token::Null;
        };
        let (start, end) = (json.start as u32, json.end as u32);
        let cell = match token {
            Token::Text => (CellKind::Text, Span { start: start + 1, end: end - 1 }),
            Token::Number => (CellKind::Number, Span { start, end }),
            Token::Boolean => (CellKind::Boolean, Span { start, end }),
            Token::Null => (CellKind::Null, Span { start, end: start }),
            Token::Other => match self.cell(&self.text[json]) {
                Ok(cell) => cell,
                Err(_) => return false,
            },
        };
        self.set(column, cell);
        // A repeated key repeats its column.
        self.is_new_column(column)
    }
}

/// So that a list is the same cell however its writer spaced it.
fn without_spaces(json: &[u8]) -> impl Iterator<Item = u8> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    json.iter().copied().filter(move |&byte| {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_in_string || !byte.is_ascii_whitespace()
    })
}
