//! `symmetric`.

use std::cmp::Ordering;

use super::shape;
use crate::document::Mistake;
use crate::engine::{RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::read::Position;
use crate::result::{Finding, Place};
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Cell, Decimal, Value};

pub(super) const FAMILY: Family = Family {
    rules: &[&SYMMETRIC],
    keys: &[Key::new(
        Scope::Grid,
        "symmetric",
        Key::SWITCH,
        "Each cell equals its mirror image across the diagonal.",
    )],
    read,
};

static SYMMETRIC: About = About::new(
    "symmetric",
    "Each cell equals its mirror image across the diagonal.",
    "The finding is on the cell below the diagonal. A pair with a missing cell is skipped, so add `cells.required = true` if there must be none.",
    Example::new("grid.symmetric = true", b"0,5\n5,0\n", b"0,5\n6,0\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    if section.is_on("symmetric")? {
        shape::require_square(section);
        section.check.typing(ColumnRef::Cells);
        section.check.add(Symmetric);
    }
    Ok(())
}

struct Symmetric;

impl Rule for Symmetric {
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(Mirror::default()))
    }
}

/// The cells above the diagonal whose mirror images have not come yet.
#[derive(Default)]
struct Mirror {
    /// Each row that has been seen has one cell in every column that is still waiting.
    rows: Vec<UpperRow>,
    columns: Vec<WaitingColumn>,
    bytes: usize,
    peak_bytes: usize,
}

struct UpperRow {
    /// Its place among the data rows.
    index: usize,
    start: Position,
    /// The column of each line break within its cells.
    breaks: Vec<usize>,
}

impl UpperRow {
    fn position(&self, column: usize) -> Position {
        let breaks = self.breaks.partition_point(|&holder| holder < column);
        Position { line: self.start.line + breaks as u64, ..self.start }
    }
}

/// From the top down.
#[derive(Default)]
struct WaitingColumn {
    values: Vec<Value>,
    /// Each is followed by a NUL, which no cell holds.
    texts: Vec<u8>,
}

impl Mirror {
    /// Compares the cells of `row` that are below the diagonal with those of `mirror_column`.
    fn compare(&mut self, batch: &RowBatch, row: usize, mirror_column: usize, out: &mut Findings) {
        let first_column = batch.layout.data_columns().start;
        let WaitingColumn { values, texts } =
            std::mem::take(&mut self.columns[mirror_column - first_column]);
        self.bytes -= size_of_val(&values[..]) + texts.len();
        let (mut texts, mut passed) = (texts.split(|&byte| byte == 0), 0);
        for (at, (above, value)) in self.rows.iter().zip(&values).enumerate() {
            let column = first_column + above.index;
            let own = &batch.values(column)[row];
            if own.quick_order(value).is_some_and(Ordering::is_eq)
                || !(own.is_present() && value.is_present())
            {
                continue;
            }
            let mirror = Cell { value: *value, raw: texts.nth(at - passed).unwrap_or_default() };
            passed = at + 1;
            let cell = batch.cell(row, column);
            if !cell.equals(mirror, batch.tolerance()) {
                batch.flag(out, &SYMMETRIC, row, column, |subject| {
                    let position = above.position(mirror_column);
                    let is_rounding = Decimal::parse("1e-9")
                        .is_some_and(|slight| cell.equals(mirror, Some(&slight)));
                    let hint = "they differ only by rounding, which `tolerance = 1e-9` allows";
                    let other = Place::of(position, mirror_column, mirror.text());
                    let place = format!("line {} in {}", position.line, batch.title(mirror_column));
                    let message = format!(
                        "{subject} differs from its mirror image, {} on {place}",
                        mirror.shown()
                    );
                    Finding::new(message).with_hint(is_rounding.then_some(hint)).with_other(other)
                });
            }
        }
    }

    /// Keeps the cells of `row` that are above the diagonal.
    fn keep(&mut self, batch: &RowBatch, row: usize, index: usize) {
        let columns = batch.layout.data_columns();
        for (column, waiting) in columns.zip(&mut self.columns).skip(index + 1) {
            let Cell { value, raw } = batch.cell(row, column);
            waiting.values.push(value);
            waiting.texts.extend_from_slice(raw);
            waiting.texts.push(0);
            self.bytes += size_of::<Value>() + raw.len() + 1;
        }
        let breaks = Vec::from_iter(batch.breaks(row));
        self.bytes += size_of::<UpperRow>() + size_of_val(&breaks[..]);
        self.rows.push(UpperRow { index, start: batch.position(row, 0), breaks });
        self.peak_bytes = self.peak_bytes.max(self.bytes);
    }
}

impl Tracker for Mirror {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let columns = batch.layout.data_columns();
        self.columns.resize_with(columns.len(), WaitingColumn::default);
        for row in 0..batch.len() {
            let index = sequence.index(batch, row);
            if index >= columns.len() as u64 {
                return;
            }
            self.compare(batch, row, columns.start + index as usize, out);
            self.keep(batch, row, index as usize);
        }
    }

    fn memory(&self) -> usize {
        // A list that grows by doubling has room to spare.
        self.peak_bytes * 3 / 2
    }
}
