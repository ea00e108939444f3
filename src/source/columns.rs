//! A table that is stored column by column, and so is handed over that way.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use super::cells::{CellKind, TypedCell};
use crate::value::Value;

/// Each row is data, and no reading option applies.
pub(crate) struct Columns<'a> {
    pub names: Vec<String>,
    /// The size of the file, in bytes and in rows.
    pub len: u64,
    pub rows: u64,
    /// An error ends them.
    pub batches: Box<dyn Iterator<Item = io::Result<Batch>> + Send + 'a>,
    pub read_ahead: ReadAhead,
}

/// Does work that later batches will need. Any thread may call it, and none has to.
pub(crate) type ReadAhead = Arc<dyn Fn() + Send + Sync>;

/// Some rows, as they are stored.
pub(crate) struct Batch {
    pub rows: usize,
    /// Gives the cells their text, on any thread.
    pub decode: Box<dyn FnOnce() -> io::Result<Vec<Column>> + Send + Sync>,
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} rows", self.rows)
    }
}

/// The cells of one column of a batch.
#[derive(Debug)]
pub(crate) enum Column {
    /// One entry for each row.
    Listed(Entries),
    /// Each row picks an entry by its place.
    Picked { dictionary: Arc<Dictionary>, picks: Vec<u32>, has_nulls: bool },
}

impl Column {
    pub(crate) fn entries(&self) -> &Entries {
        match self {
            Column::Listed(entries) => entries,
            Column::Picked { dictionary, .. } => &dictionary.entries,
        }
    }

    /// The place of a row's cell among the entries.
    #[inline]
    pub(crate) fn entry_of(&self, row: usize) -> usize {
        match self {
            Column::Listed(_) => row,
            Column::Picked { picks, .. } => picks[row] as usize,
        }
    }

    /// The kind of all its cells, if they have just one.
    pub(crate) fn kind(&self) -> Option<CellKind> {
        match self {
            Column::Listed(entries) => entries.kind(),
            Column::Picked { dictionary, has_nulls, .. } => dictionary.kind.filter(|_| !has_nulls),
        }
    }

    /// The first row whose cells have more than `bytes` of text together.
    pub(crate) fn first_row_over(bytes: usize, columns: &[Column], rows: usize) -> Option<usize> {
        if columns.iter().map(|column| column.entries().text.len()).sum::<usize>() <= bytes {
            return None;
        }
        let len = |column: &Column, row| column.entries().spans[column.entry_of(row)].len();
        (0..rows).find(|&row| columns.iter().map(|column| len(column, row)).sum::<usize>() > bytes)
    }
}

/// Typed cells, in no table yet.
#[derive(Debug, Default)]
pub(crate) struct Entries {
    /// It may have bytes of no meaning around the cells.
    pub text: Vec<u8>,
    pub spans: Vec<Range<u32>>,
    pub kinds: Vec<CellKind>,
    /// If all cells but the nulls are everyday numbers, each in hundred-millionths. Otherwise empty.
    pub scaled: Vec<i64>,
    /// Whether those are stored as integers.
    pub are_whole: bool,
}

impl Entries {
    pub(super) fn push(&mut self, cell: TypedCell) {
        let span = self.add_text(cell.text);
        self.spans.push(span);
        self.kinds.push(cell.kind);
    }

    pub(super) fn add_text(&mut self, text: &str) -> Range<u32> {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(text.as_bytes());
        start..self.text.len() as u32
    }

    pub(crate) fn ranges(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        self.spans.iter().map(|span| span.start as usize..span.end as usize)
    }

    pub(crate) fn kind(&self) -> Option<CellKind> {
        only_kind(&self.kinds)
    }
}

/// It does not stop early, so that it compares many at once.
fn only_kind(kinds: &[CellKind]) -> Option<CellKind> {
    let first = *kinds.first()?;
    kinds.iter().fold(true, |are_same, &kind| are_same & (kind == first)).then_some(first)
}

/// Entries that many batches pick from. The last is null.
#[derive(Debug)]
pub(crate) struct Dictionary {
    pub entries: Entries,
    /// No entry has more bytes.
    pub longest: usize,
    /// That of all the others, if they have just one.
    kind: Option<CellKind>,
    parsed: Mutex<Vec<(usize, Arc<[Value]>)>>,
}

impl Dictionary {
    pub(super) fn new(mut entries: Entries) -> Dictionary {
        let (kind, longest) = (entries.kind(), entries.ranges().map(|span| span.len()).max());
        entries.push(TypedCell::NULL);
        Dictionary { entries, longest: longest.unwrap_or(0), kind, parsed: Mutex::default() }
    }

    /// The values of the entries. `parse` runs once for each `reading`, a number that stands for
    /// one way to parse them.
    pub(crate) fn values(&self, reading: usize, parse: impl FnOnce(&mut [Value])) -> Arc<[Value]> {
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, values)) = parsed.iter().find(|(known, _)| *known == reading) {
            return Arc::clone(values);
        }
        let mut values = vec![Value::Missing; self.entries.spans.len()];
        parse(&mut values);
        let values = Arc::from(values);
        parsed.push((reading, Arc::clone(&values)));
        values
    }
}
