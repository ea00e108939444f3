//! The general way to split a chunk: any dialect, and any fault in it.
//!
//! `syntax` finds each record's faults and lines, which the `csv` crate does not report. `csv` then
//! parses each record as it is written. What it cannot express is unquoted here: delimiters of
//! several bytes, runs of spaces, spaces outside quotes, escapes outside quotes, empty lines and
//! broken quotes.

use std::cell::RefCell;
use std::io::{Cursor, SeekFrom};
use std::iter::repeat_n;
use std::ops::Range;

use super::syntax::{Field, Frame};
use super::{Buffer, Cells, Flaw, Span, Syntax};
use crate::read::lines::{first_line, line_breaks};
use crate::read::{Limits, Stop};

/// An unclosed quote takes the rest of the file, of which a finding needs only the start.
pub(crate) const SHOWN_OF_UNCLOSED: usize = 1024;

type CsvReader = csv::Reader<Cursor<Vec<u8>>>;

thread_local! {
    /// With its delimiter, quote and escape. Building one takes longer than checking a small file.
    static READER: RefCell<Option<([Option<u8>; 3], CsvReader)>> = const { RefCell::new(None) };
}

/// Splits `text[..len]`. On an error, `cells` holds the records before the one at fault.
pub(crate) fn split(
    text: &mut Buffer,
    len: usize,
    syntax: &Syntax,
    limits: &Limits,
    cells: &mut Cells,
) -> Result<(), Stop> {
    // `csv` skips this line end, and with it the place where it would strip a byte order mark.
    let mut for_csv = ForCsv { text: vec![b'\n'], cells: Vec::new() };
    let (mut at, mut outcome) = (0, Ok(()));
    let (mut fields, mut content) = (Vec::new(), Vec::new());
    while at < len {
        let frame = match frame(&text[..len], at, syntax, limits, &mut fields) {
            Ok(frame) => frame,
            Err(stop) => {
                outcome = Err(stop);
                break;
            }
        };
        let is_for_csv = csv_can_parse(text, at..frame.end, &fields, syntax);
        if is_for_csv {
            for_csv.text.extend_from_slice(&text[at..frame.end]);
            for_csv.text.push(b'\n');
        }
        for field in &fields {
            let cell = cells.spans.len();
            let raw = written(text, field);
            if field.is_quoted {
                cells.breaks.extend(repeat_n(cell as u32, line_breaks(&text[raw.clone()])));
            }
            cells.flaws.extend(field.flaw.map(|flaw| (cell as u32, flaw)));
            if is_for_csv {
                for_csv.cells.push((cell, field.is_quoted));
                cells.spans.push(Span::default());
            } else {
                unquote(&text[raw], field, syntax, &mut content);
                cells.spans.push(append(text, &content, field.is_quoted, syntax));
            }
        }
        cells.starts.push(cells.spans.len() as u32);
        at = frame.next;
    }
    for_csv.parse(text, syntax, cells).map_err(|error| Stop::Io(error.into()))?;
    outcome
}

/// Finds the `fields` of the record at `at`, if it is within the limits.
fn frame(
    text: &[u8],
    at: usize,
    syntax: &Syntax,
    limits: &Limits,
    fields: &mut Vec<Field>,
) -> Result<Frame, Stop> {
    fields.clear();
    let mut open_quote = None;
    let frame = syntax.record(text, at, |field| {
        open_quote = (field.flaw == Some(Flaw::UnclosedQuote)).then_some(field.range.start);
        if fields.len() <= limits.columns {
            fields.push(field);
        }
    });
    if open_quote.map_or(frame.end, |open| open + 1) - at > limits.row_bytes {
        Err(Stop::RowTooLong)
    } else if fields.len() > limits.columns {
        Err(Stop::TooManyColumns)
    } else {
        Ok(frame)
    }
}

fn csv_can_parse(text: &[u8], record: Range<usize>, fields: &[Field], syntax: &Syntax) -> bool {
    let is_regular = |field: &Field| match (field.is_quoted, syntax.escape) {
        (true, _) => field.flaw.is_none(),
        (false, Some(escape)) => !text[field.range.clone()].contains(&escape),
        (false, None) => true,
    };
    let field_bytes: usize = fields.iter().map(|field| field.range.len()).sum();
    let has_only_delimiters_between = field_bytes + fields.len() == record.len() + 1;
    syntax.delimiter.byte().is_some()
        && !record.is_empty()
        && has_only_delimiters_between
        && fields.iter().all(is_regular)
}

/// The bytes of a field. Of one whose quote never closes, only the start is kept.
fn written(text: &[u8], field: &Field) -> Range<usize> {
    let Range { start, end } = field.range;
    if field.flaw != Some(Flaw::UnclosedQuote) {
        return start..end;
    }
    start..start + first_line(&text[start..end.min(start + SHOWN_OF_UNCLOSED)]).0.len()
}

/// A cell with bad quoting is kept as written.
fn unquote(raw: &[u8], field: &Field, syntax: &Syntax, content: &mut Vec<u8>) {
    content.clear();
    let (inner, quote) = match (field.is_quoted, field.flaw) {
        (true, Some(_)) => return content.extend_from_slice(raw),
        (true, None) => (&raw[1..raw.len() - 1], syntax.quote),
        (false, _) => (raw, None),
    };
    let mut bytes = inner.iter().copied();
    while let Some(byte) = bytes.next() {
        let stands_for_next = Some(byte) == quote || Some(byte) == syntax.escape;
        content.push(if stands_for_next { bytes.next().unwrap_or(byte) } else { byte });
    }
}

/// Puts a cell after the chunk. The byte that follows it tells whether it was quoted.
fn append(text: &mut Buffer, content: &[u8], is_quoted: bool, syntax: &Syntax) -> Span {
    let span = Span { start: text.len() as u32, end: (text.len() + content.len()) as u32 };
    text.extend(content);
    text.extend(&[syntax.quote.filter(|_| is_quoted).unwrap_or(b'\n')]);
    span
}

/// The records that `csv` is to parse, byte for byte as they were.
struct ForCsv {
    text: Vec<u8>,
    /// The number of each of their cells, and whether it is quoted.
    cells: Vec<(usize, bool)>,
}

impl ForCsv {
    fn parse(self, text: &mut Buffer, syntax: &Syntax, cells: &mut Cells) -> csv::Result<()> {
        if self.cells.is_empty() {
            return Ok(());
        }
        READER.with_borrow_mut(|cached| {
            let marks = [syntax.delimiter.byte(), syntax.quote, syntax.escape];
            cached.take_if(|(built_for, _)| *built_for != marks);
            let (_, reader) = cached.get_or_insert_with(|| (marks, build_reader(syntax)));
            *reader.get_mut() = Cursor::new(self.text);
            reader.seek_raw(SeekFrom::Start(0), csv::Position::new())?;
            let (mut record, mut places) = (csv::ByteRecord::new(), self.cells.into_iter());
            while reader.read_byte_record(&mut record)? {
                for (content, (cell, is_quoted)) in record.iter().zip(&mut places) {
                    cells.spans[cell] = append(text, content, is_quoted, syntax);
                }
            }
            *reader.get_mut() = Cursor::default();
            Ok(())
        })
    }
}

fn build_reader(syntax: &Syntax) -> CsvReader {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(syntax.delimiter.as_bytes()[0])
        .escape(syntax.escape)
        .quoting(syntax.quote.is_some())
        .quote(syntax.quote.unwrap_or(b'"'))
        .from_reader(Cursor::default())
}
