//! The general way to split a chunk: any dialect, and any fault in it.
//!
//! `frame` finds each record's faults and lines, and irons out what `csv` cannot read: spaces
//! outside quotes, runs of spaces, long delimiters and empty lines. `csv` then reads the cells.

use std::cell::RefCell;
use std::io::{Cursor, SeekFrom};

use super::block::{Cells, Span};
use super::frame::Field;
use super::{Block, Buffer, Flaw, Limits, Stop, Syntax, first_line};

/// The delimiter of the ironed text. A chunk that holds one is binary, and is never split.
const NUL: u8 = 0;

type Reader = csv::Reader<Cursor<Vec<u8>>>;

thread_local! {
    /// Building a reader takes longer than checking a small file does.
    static READER: RefCell<Option<([Option<u8>; 2], Reader)>> = const { RefCell::new(None) };
}

/// Splits `text[..len]`. On an error, `cells` holds the records before the one at fault.
pub(super) fn split(
    text: &mut Buffer,
    len: usize,
    syntax: &Syntax,
    limits: &Limits,
    cells: &mut Cells,
) -> Result<(), Stop> {
    // `csv` skips this line end, and with it the place where it would strip a byte order mark.
    let mut ironed = Ironed { text: vec![b'\n'], is_quoted: Vec::new() };
    let outcome = ironed.add_records(&text[..len], syntax, limits, cells);
    READER
        .with_borrow_mut(|cached| {
            let marks = [syntax.quote, syntax.escape];
            cached.take_if(|(built_for, _)| *built_for != marks);
            let (_, reader) = cached.get_or_insert_with(|| (marks, build_reader(syntax)));
            *reader.get_mut() = Cursor::new(ironed.text);
            reader.seek_raw(SeekFrom::Start(0), csv::Position::new())?;
            let mut record = csv::ByteRecord::new();
            while reader.read_byte_record(&mut record)? {
                for cell in record.iter().skip(1) {
                    let after = syntax.quote.filter(|_| ironed.is_quoted[cells.spans.len()]);
                    cells.spans.push(Span {
                        start: text.len() as u32,
                        end: (text.len() + cell.len()) as u32,
                    });
                    text.extend(cell);
                    text.extend(&[after.unwrap_or(b'\n')]);
                }
            }
            *reader.get_mut() = Cursor::default();
            Ok(())
        })
        .map_err(|error: csv::Error| Stop::Io(error.into()))?;
    outcome
}

fn build_reader(syntax: &Syntax) -> Reader {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(NUL).escape(syntax.escape);
    builder
        .quoting(syntax.quote.is_some())
        .quote(syntax.quote.unwrap_or(b'"'))
        .from_reader(Cursor::default())
}

/// Well-formed CSV in which every field follows a delimiter, so that no line is empty.
struct Ironed {
    text: Vec<u8>,
    is_quoted: Vec<bool>,
}

impl Ironed {
    fn add_records(
        &mut self,
        text: &[u8],
        syntax: &Syntax,
        limits: &Limits,
        cells: &mut Cells,
    ) -> Result<(), Stop> {
        let mut at = 0;
        while at < text.len() {
            let (first, mark, mut width, mut open) =
                (self.is_quoted.len(), self.text.len(), 0, None);
            let frame = syntax.record(text, at, |field| {
                width += 1;
                open = (field.flaw == Some(Flaw::UnclosedQuote)).then_some(field.range.start);
                if width <= limits.columns {
                    self.add_field(text, &field, syntax, cells);
                }
            });
            let is_too_long = open.map_or(frame.end, |open| open + 1) - at > limits.row_bytes;
            if is_too_long || width > limits.columns {
                self.text.truncate(mark);
                cells.breaks.retain(|&cell| (cell as usize) < first);
                cells.flaws.retain(|&(cell, _)| (cell as usize) < first);
                return Err(if is_too_long { Stop::RowTooLong } else { Stop::TooManyColumns });
            }
            self.text.push(b'\n');
            cells.starts.push(self.is_quoted.len() as u32);
            at = frame.next;
        }
        Ok(())
    }

    fn add_field(&mut self, text: &[u8], field: &Field, syntax: &Syntax, cells: &mut Cells) {
        let cell = self.is_quoted.len() as u32;
        let mut raw = &text[field.range.clone()];
        if field.flaw == Some(Flaw::UnclosedQuote) {
            raw = first_line(&raw[..raw.len().min(Block::SHOWN_OF_UNCLOSED)]).0;
        }
        if field.is_quoted {
            let breaks = memchr::memchr2_iter(b'\n', b'\r', raw)
                .filter(|&at| !raw[at..].starts_with(b"\r\n"));
            cells.breaks.extend(breaks.map(|_| cell));
        }
        cells.flaws.extend(field.flaw.map(|flaw| (cell, flaw)));
        self.is_quoted.push(field.is_quoted);
        self.text.push(NUL);
        match (field.is_quoted, field.flaw) {
            // A cell with bad quoting is kept as written.
            (true, Some(_)) => self.add_literal(raw.iter().copied(), syntax),
            // `csv` knows escapes within quotes only.
            (false, _) if syntax.escape.is_some_and(|escape| raw.contains(&escape)) => {
                let mut bytes = raw.iter().copied();
                let unescaped = std::iter::from_fn(|| {
                    bytes.next().map(|byte| {
                        if Some(byte) == syntax.escape {
                            bytes.next().unwrap_or(byte)
                        } else {
                            byte
                        }
                    })
                });
                self.add_literal(unescaped, syntax);
            }
            _ => self.text.extend_from_slice(raw),
        }
    }

    fn add_literal(&mut self, bytes: impl Iterator<Item = u8>, syntax: &Syntax) {
        self.text.extend(syntax.quote);
        for byte in bytes {
            let is_special =
                syntax.quote.is_some() && [syntax.quote, syntax.escape].contains(&Some(byte));
            self.text.extend(std::iter::repeat_n(byte, 1 + usize::from(is_special)));
        }
        self.text.extend(syntax.quote);
    }
}
