//! A data frame, as the Python package hands it over.
//!
//! The file is JSON lines. The first is the list of the columns' names. Batches of rows follow, each
//! as one line for each column, because that is how a frame gives up its cells quickly:
//!
//! ```text
//! ["kg","day"]
//! {"kinds":"n","cells":["2.5",null]}
//! {"kinds":"dt","cells":["2024-01-31","soon"]}
//! ```
//!
//! `kinds` has one letter for all the cells, or one for each.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Lines};
use std::iter::{from_fn, once};
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::read::ReadOptions;
use crate::source::{CellKind, Cells, Rows, TypedCell};

/// A table that a program has saved in `file`, to be read as if it were `name`.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub name: PathBuf,
    pub file: PathBuf,
}

#[derive(Deserialize)]
struct Column {
    kinds: String,
    cells: Vec<Option<String>>,
}

impl Frame {
    /// The names come as a header, so a row has the number that it has in the frame's CSV file.
    pub(super) fn open(&self) -> io::Result<Cells> {
        let mut lines = BufReader::new(File::open(&self.file)?).lines();
        let names: Vec<String> = next(&mut lines)?.unwrap_or_default();
        let (mut header, width) = (Rows::default(), names.len());
        names.iter().for_each(|name| header.push(TypedCell::new(CellKind::Text, name)));
        header.end_row();
        let batches = from_fn(move || batch(&mut lines, width).transpose());
        let blocks = Box::new(once(Ok(header)).filter(move |_| width > 0).chain(batches));
        Ok(Cells { width, sheet: None, blocks })
    }

    /// Where a frame's table is. This beats `weaker`, which may describe the file that it came from.
    pub(crate) fn layout(weaker: &ReadOptions) -> ReadOptions {
        let as_saved = ReadOptions {
            strict: Some(true),
            header: Some(true),
            header_rows: Some(1),
            skip_after_header: Some(0),
            skip_lines: Some(0),
            skip_footer: Some(0),
            keep_blank_rows: Some(true),
            ..ReadOptions::default()
        };
        as_saved.or(weaker)
    }
}

fn next<T: DeserializeOwned>(lines: &mut Lines<impl BufRead>) -> io::Result<Option<T>> {
    let line = lines.next().transpose();
    // Python's strings can hold half a surrogate pair, which UTF-8 cannot.
    let line = line.map_err(|error| match error.kind() {
        io::ErrorKind::InvalidData => io::Error::other("the frame has text that is not Unicode"),
        _ => error,
    })?;
    Ok(line.map(|line| serde_json::from_str(&line)).transpose()?)
}

fn batch(lines: &mut Lines<impl BufRead>, width: usize) -> io::Result<Option<Rows>> {
    let columns = from_fn(|| next(lines).transpose()).take(width);
    let columns = columns.collect::<io::Result<Vec<Column>>>()?;
    let Some(height) = columns.first().map(|column| column.cells.len()) else { return Ok(None) };
    let is_whole =
        |column: &Column| column.cells.len() == height && [1, height].contains(&column.kinds.len());
    if columns.len() < width || !columns.iter().all(is_whole) {
        return Err(io::Error::other("the frame was not saved whole"));
    }
    let mut rows = Rows::default();
    for row in 0..height {
        for Column { kinds, cells } in &columns {
            let kind = kinds.as_bytes()[row.min(kinds.len() - 1)];
            rows.push(cells[row].as_deref().map_or(TypedCell::NULL, |text| typed(kind, text)));
        }
        rows.end_row();
    }
    Ok(Some(rows))
}

/// The letters stand for number, boolean, date or time, and text.
fn typed(kind: u8, text: &str) -> TypedCell<'_> {
    match kind {
        b'n' => TypedCell::new(CellKind::Number, text),
        b'b' => TypedCell::new(CellKind::Boolean, text),
        b'd' => TypedCell::new(CellKind::Date, text),
        _ => TypedCell::new(CellKind::Text, text),
    }
}

#[test]
fn a_batch_with_a_column_absent_or_short_is_an_error() {
    let read = |text: &str| batch(&mut text.as_bytes().lines(), 2).map(|rows| rows.unwrap().len());
    let two = r#"{"kinds":"n","cells":["1.0",null]}"#;
    assert_eq!(read(&format!("{two}\n{two}")).unwrap(), 2);
    for second in ["", r#"{"kinds":"t","cells":["a"]}"#, r#"{"kinds":"","cells":["a","b"]}"#] {
        assert!(read(format!("{two}\n{second}").trim_end()).is_err(), "{second}");
    }
}
