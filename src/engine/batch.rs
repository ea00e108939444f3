//! One block of rows as a rule sees it: a column of parsed values at a time.

use std::ops::Deref;

use crate::findings::{About, Findings, digest_of};
use crate::plan::BoundCheck;
use crate::read::{Block, DataRow, Position};
use crate::result::{Finding, Place};
use crate::snapshot::{OldRows, Pair};
use crate::source::{CellKind, Formatting};
use crate::value::{Cell, Value};

/// Adds the likely cause that a row or a cell shows by itself, whichever rule it breaks.
pub(super) type Hint = fn(&RowBatch, Finding, usize, Option<usize>) -> Finding;

/// Rows are numbered from 0 within the batch, and columns from 0 as in the file.
#[derive(Clone, Copy)]
pub(crate) struct RowBatch<'a> {
    pub(super) bound: BoundCheck<'a>,
    pub(super) block: &'a Block,
    pub(super) rows: &'a [DataRow],
    /// All rows of the first slot, then all rows of the second, and so on.
    pub(super) values: &'a [Value],
    /// By record. Empty if no row has a previous version.
    pub(super) pairs: &'a [Pair],
    pub(super) old_rows: Option<&'a OldRows>,
    pub(super) hint: Option<Hint>,
}

/// One column of a batch, as it was in the previous version. It is missing in a new row.
pub(crate) struct OldCells<'a> {
    pub values: Vec<Value>,
    pub raw: Vec<&'a [u8]>,
}

impl<'a> Deref for RowBatch<'a> {
    type Target = BoundCheck<'a>;

    fn deref(&self) -> &BoundCheck<'a> {
        &self.bound
    }
}

impl<'a> RowBatch<'a> {
    /// The same rows, for one column that a glob of the check matches.
    pub(crate) fn with(&self, bound: BoundCheck<'a>) -> RowBatch<'a> {
        RowBatch { bound, ..*self }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The values of a column that the check reads.
    #[inline]
    pub(crate) fn values(&self, column: usize) -> &'a [Value] {
        &self.values[self.slot(column) * self.len()..][..self.len()]
    }

    /// The rows whose values in `column` pass `test`. It is quickest if there are none.
    #[inline(always)]
    pub(crate) fn rows_with(&self, column: usize, test: impl Fn(&Value) -> bool) -> Vec<usize> {
        let values = self.values(column);
        let eights = values.as_chunks::<8>().0.iter();
        let clear = 8 * eights.take_while(|eight| !eight.iter().any(&test)).count();
        (clear..values.len()).filter(|&row| test(&values[row])).collect()
    }

    /// The cell's number in the block, which is the same for every check.
    #[inline]
    pub(crate) fn id(&self, row: usize, column: usize) -> usize {
        self.rows[row].first_cell as usize + column
    }

    #[inline]
    pub(crate) fn raw(&self, row: usize, column: usize) -> &'a [u8] {
        self.block.cell(self.id(row, column))
    }

    #[inline]
    pub(crate) fn kind(&self, row: usize, column: usize) -> CellKind {
        self.block.kind(self.id(row, column))
    }

    pub(crate) fn formatting(&self, row: usize, column: usize) -> Option<Formatting> {
        self.block.formatting(self.id(row, column))
    }

    #[inline(always)]
    pub(crate) fn cell(&self, row: usize, column: usize) -> Cell<'a> {
        Cell { value: self.values(column)[row], raw: self.raw(row, column) }
    }

    #[inline]
    pub(crate) fn pair(&self, row: usize) -> Pair {
        self.pairs.get(self.rows[row].record as usize).copied().unwrap_or_default()
    }

    /// For a column that the check keeps. `None` if there is no previous version, or it lacked the column.
    pub(crate) fn old_cells(&self, column: usize) -> Option<OldCells<'a>> {
        let previous = self.bound.previous()?;
        let kept = &previous.kept;
        let at = kept.columns.binary_search(&previous.old_columns[column]?).ok()?;
        let mut old =
            OldCells { values: vec![Value::Missing; self.len()], raw: vec![&[]; self.len()] };
        if let Some(old_rows) = self.old_rows {
            for ((row, value), raw) in self.rows.iter().zip(&mut old.values).zip(&mut old.raw) {
                let cell = old_rows.cell(kept, row.record as usize, at);
                (*value, *raw) = (cell.value, cell.raw);
            }
        }
        Some(old)
    }

    /// Whether the key that pairs the rows is already known not to repeat anywhere in the table.
    pub(crate) fn are_pair_keys_distinct(&self) -> bool {
        self.old_rows.is_some_and(|rows| rows.are_keys_distinct)
    }

    /// The old columns in which an edited row had a value, if the check compares them all.
    pub(crate) fn filled_before(&self, row: usize) -> impl Iterator<Item = usize> {
        let record = self.rows[row].record as usize;
        self.bound
            .previous()
            .zip(self.old_rows)
            .into_iter()
            .flat_map(move |(old, rows)| rows.filled(&old.kept, record).map(|at| old.compared[at]))
    }

    /// Appends the key of the cell that has this `value`.
    #[inline(always)]
    pub(super) fn append_key(&self, row: usize, column: usize, value: Value, key: &mut Vec<u8>) {
        let (padded, len) = self.padded(row, column);
        Cell { value, raw: &padded[..len] }.write_padded_key(padded, key);
    }

    /// The bytes from the start of a cell on, and how many of them are its own.
    #[inline(always)]
    pub(crate) fn padded(&self, row: usize, column: usize) -> (&'a [u8], usize) {
        let span = self.block.span(self.id(row, column));
        (&self.block.bytes()[span.start..], span.len())
    }

    /// Each cell of a column, as [`RowBatch::padded`] gives it.
    #[inline(always)]
    pub(crate) fn padded_cells(&self, column: usize) -> impl Iterator<Item = (&'a [u8], usize)> {
        let (bytes, span_of) = (self.block.bytes(), self.block.spans_from(column));
        let spans = self.rows.iter().map(move |row| span_of(row.first_cell as usize));
        spans.map(|span| (&bytes[span.start..], span.end - span.start))
    }

    /// A cell of one to eight bytes as a little-endian word, filled up with zeros.
    #[inline]
    pub(crate) fn word(&self, row: usize, column: usize) -> Option<u64> {
        let (padded, len) = self.padded(row, column);
        let word = u64::from_le_bytes(*padded.first_chunk()?);
        (1..=8).contains(&len).then(|| word & u64::MAX >> (64 - 8 * len))
    }

    /// The cells of a column that are neither missing nor of the wrong type, with their rows.
    #[inline]
    pub(crate) fn present(&self, column: usize) -> impl Iterator<Item = (usize, Cell<'a>)> {
        let block = self.block;
        let cells = self
            .values(column)
            .iter()
            .zip(self.rows)
            .enumerate()
            .filter(|(_, (value, _))| value.is_present());
        cells.map(move |(at, (&value, row))| {
            (at, Cell { value, raw: block.cell(row.first_cell as usize + column) })
        })
    }

    /// Whether a look at each different cell of a column shows that all present ones pass. That
    /// takes a dictionary, so false only means that the rule must look at every row.
    pub(crate) fn surely_passes(
        &self,
        column: usize,
        mut passes: impl FnMut(Cell) -> bool,
    ) -> bool {
        // A local time's value also depends on the rows around it.
        if self.len() < self.block.len() || self.parser(column).kind.zone().is_some() {
            return false;
        }
        self.block.distinct_records(column).is_some_and(|rows| {
            let mut cells = rows.into_iter().map(|row| self.cell(row, column));
            cells.all(|cell| !cell.value.is_present() || passes(cell))
        })
    }

    /// Writes the joint key of some cells of a row. Returns whether all of them are present.
    #[inline]
    pub(crate) fn write_key(&self, row: usize, columns: &[usize], key: &mut Vec<u8>) -> bool {
        key.clear();
        columns.iter().fold(true, |is_whole, &column| {
            let cell = self.cell(row, column);
            cell.write_key(key);
            is_whole && cell.value.is_present()
        })
    }

    /// Some cells of a row as a message names them.
    pub(crate) fn subjects(&self, row: usize, columns: &[usize]) -> String {
        let listed: Vec<String> = columns
            .iter()
            .take(5)
            .map(|&column| self.subject(self.cell(row, column), column))
            .collect();
        listed.join(" with ") + if columns.len() > listed.len() { " and so on" } else { "" }
    }

    /// The row's number in a spreadsheet.
    #[inline]
    pub(crate) fn row_number(&self, row: usize) -> u64 {
        self.block.row(self.rows[row].record as usize)
    }

    #[inline]
    pub(crate) fn position(&self, row: usize, column: usize) -> Position {
        self.block.position(self.rows[row].record as usize, column)
    }

    /// The [position](Self::position) of each row's cell in `column`.
    #[inline]
    pub(crate) fn positions(&self, column: usize) -> impl Iterator<Item = Position> {
        self.block.positions(self.rows, column)
    }

    /// The column of each line break within a row's cells.
    pub(crate) fn breaks(&self, row: usize) -> impl Iterator<Item = usize> {
        let cells = self.block.record(self.rows[row].record as usize);
        let breaks = self.block.breaks();
        let before = |end: usize| breaks.partition_point(|&cell| (cell as usize) < end);
        breaks[before(cells.start)..before(cells.end)]
            .iter()
            .map(move |&cell| cell as usize - cells.start)
    }

    pub(crate) fn place(&self, row: usize, column: usize) -> Place {
        Place::of(self.position(row, column), column, self.cell(row, column).text())
    }

    /// Adds a finding about a cell. `build` is given the cell as a message names it, and runs only
    /// if the finding may be listed.
    #[inline]
    pub(crate) fn flag(
        &self,
        out: &mut Findings,
        rule: &'static About,
        row: usize,
        column: usize,
        build: impl FnOnce(String) -> Finding,
    ) {
        out.count_values(rule, column + 1, std::iter::once_with(|| self.cell(row, column).text()));
        out.add(rule, self.row_number(row), column + 1, || {
            self.locate(build(self.name_cell(row, column)), row, Some(column))
        });
    }

    /// Like [`RowBatch::flag`] for each of `rows`, which ascend, and far quicker if they are many.
    #[inline]
    pub(crate) fn flag_each(
        &self,
        out: &mut Findings,
        rule: &'static About,
        rows: &[usize],
        column: usize,
        build: impl Fn(usize, String) -> Finding,
    ) {
        let build = |row| self.locate(build(row, self.name_cell(row, column)), row, Some(column));
        out.count_values(rule, column + 1, rows.iter().map(|&row| self.cell(row, column).text()));
        out.add_down(rule, column + 1, rows, |row| self.row_number(row), build);
    }

    /// Like [`RowBatch::flag`], for a repeated key. To a baseline, it is the same violation whichever of
    /// the key's rows comes first.
    pub(crate) fn flag_key(
        &self,
        out: &mut Findings,
        rule: &'static About,
        row: usize,
        columns: &[usize],
        build: impl FnOnce() -> Finding,
    ) {
        let cells = columns.iter().map(|&column| self.cell(row, column).text());
        out.about_key(
            || digest_of(cells),
            |out| {
                self.flag(out, rule, row, columns[0], |_| {
                    let names = columns.iter().map(|&column| self.column_key(column));
                    build().with_facts(names).with_facts([&self.check.condition])
                })
            },
        );
    }

    /// Adds a finding about a whole row.
    pub(crate) fn flag_row(
        &self,
        out: &mut Findings,
        rule: &'static About,
        row: usize,
        build: impl FnOnce() -> Finding,
    ) {
        out.add(rule, self.row_number(row), 0, || self.locate(build(), row, None));
    }

    #[cold]
    fn name_cell(&self, row: usize, column: usize) -> String {
        self.subject(self.cell(row, column), column)
    }

    /// Places a finding on a row or a cell, and adds the hints that they suggest.
    #[cold]
    pub(crate) fn locate(&self, finding: Finding, row: usize, column: Option<usize>) -> Finding {
        let position = self.position(row, column.unwrap_or(0));
        self.layout.locate(
            match self.hint {
                Some(hint) => hint(self, finding, row, column),
                None => finding,
            },
            position.line,
            column.map(|column| (column, self.cell(row, column).text())),
        )
    }
}
