//! The body of a table: its width and its columns of values. Other rows are judged against it.

use std::collections::HashSet;

use super::table::SampleRows;
use crate::read::{Block, Class, classify};
use crate::value::{Notation, trim};

const ROWS_JUDGED: usize = 100;

/// What a cell holds, as far as telling a heading from data goes.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Empty,
    /// Stands where a value would, as `NA` or `..` does.
    Placeholder,
    Value,
    Text,
}

fn content(cell: &[u8]) -> Content {
    const PLACEHOLDERS: [&str; 16] = [
        "..", "...", "…", "–", "—", "*", "x", "(na)", "(x)", "(z)", "(d)", "(s)", "n.a.", "tbd",
        "unknown", "error",
    ];
    let text = trim(cell);
    let spaced = Notation::new(b',', Some(' '));
    let is_text = |word: &&str| word.as_bytes().eq_ignore_ascii_case(text);
    match classify(text) {
        Class::Empty => Content::Empty,
        Class::Marker => Content::Placeholder,
        Class::Number | Class::Date => Content::Value,
        Class::Name if spaced.parse(text).is_some() => Content::Value,
        Class::Name if PLACEHOLDERS.iter().any(is_text) => Content::Placeholder,
        Class::Name => Content::Text,
    }
}

/// A whole number, also as a program writes it that knows only floats.
fn whole_number(cell: &[u8]) -> Option<u32> {
    let text = trim(cell);
    str::from_utf8(text.strip_suffix(b".0").unwrap_or(text)).ok()?.parse().ok()
}

fn is_year(number: u32) -> bool {
    (1700..=2100).contains(&number)
}

#[derive(Clone, Copy, Default)]
struct ColumnTally {
    values: usize,
    texts: usize,
    years: usize,
    dates: usize,
    filled: usize,
}

impl ColumnTally {
    fn holds_values(self) -> bool {
        self.values > self.texts
    }
}

pub(super) struct Body<'a> {
    block: &'a Block,
    pub width: usize,
    columns: Vec<ColumnTally>,
}

/// What a row above the body, or at its top, could be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Of another width, or with nothing but its first cell.
    Aside,
    /// Names or units: it has no value where the body has values.
    Heading,
    /// Nothing where the body has values: a row with gaps, or the names of its other columns.
    Unsure,
    Data,
}

impl<'a> Body<'a> {
    /// `None` if no row of that `width` has two cells, or its only one.
    pub(super) fn new(rows: SampleRows<'a>, width: usize) -> Option<Body<'a>> {
        let block = rows.block;
        let full = rows.records.iter().copied().filter(|&record| {
            block.record(record).len() == width && block.filled_cells(record) >= width.clamp(1, 2)
        });
        let full: Vec<usize> = full.take(2 * ROWS_JUDGED).collect();
        let mut columns = vec![ColumnTally::default(); width];
        // The upper half may be all headings.
        for &record in &full[full.len() / 2..] {
            for (cell, tally) in block.cells(record).zip(&mut columns) {
                let content = content(cell);
                tally.filled += usize::from(content != Content::Empty);
                tally.texts += usize::from(content == Content::Text);
                if content == Content::Value {
                    tally.values += 1;
                    tally.years += usize::from(whole_number(cell).is_some_and(is_year));
                    tally.dates += usize::from(classify(cell) == Class::Date);
                }
            }
        }
        (!full.is_empty()).then_some(Body { block, width, columns })
    }

    /// The same body, to judge the records of another block.
    pub(super) fn for_block(self, block: &Block) -> Body<'_> {
        Body { block, width: self.width, columns: self.columns }
    }

    pub(super) fn has_values(&self) -> bool {
        self.columns.iter().any(|column| column.holds_values())
    }

    /// The cells of a record that hold `wanted`, in the columns of values.
    fn among_values(
        &self,
        record: usize,
        wanted: Content,
    ) -> impl Iterator<Item = (usize, &'a [u8])> {
        let cells = self.block.cells(record).enumerate().zip(&self.columns);
        cells
            .filter(move |((_, cell), column)| column.holds_values() && content(cell) == wanted)
            .map(|(cell, _)| cell)
    }

    /// The columns of values in which a record has text.
    pub(super) fn texts(&self, record: usize) -> Vec<usize> {
        self.among_values(record, Content::Text).map(|(column, _)| column).collect()
    }

    pub(super) fn has_value(&self, record: usize) -> bool {
        self.among_values(record, Content::Value).next().is_some()
    }

    pub(super) fn role(&self, record: usize) -> Role {
        let block = self.block;
        if block.record(record).len() != self.width
            || block.filled_width(record) < self.width.min(2)
        {
            return Role::Aside;
        }
        if self.has_value(record) {
            if self.values_are_names(record) { Role::Heading } else { Role::Data }
        } else if !self.texts(record).is_empty() {
            Role::Heading
        } else if self.has_values() {
            Role::Unsure
        } else {
            Role::Data
        }
    }

    /// Whether the values in a record are years, dates or the numbers of wells, above other values.
    fn values_are_names(&self, record: usize) -> bool {
        let cells: Vec<(usize, &[u8])> = self.among_values(record, Content::Value).collect();
        // Among names such as `0-99` and `100-199`, the last may read as a number.
        if self.lacks_first_cell(record) && self.texts(record).len() > 2 * cells.len() {
            return true;
        }
        let are_all = |is_name: &dyn Fn(ColumnTally, &[u8]) -> bool| {
            cells.iter().all(|&(column, cell)| column > 0 && is_name(self.columns[column], cell))
        };
        let numbers: Vec<u32> = cells.iter().filter_map(|(_, cell)| whole_number(cell)).collect();
        if are_all(&|column, cell| {
            whole_number(cell).is_some_and(is_year) && column.years * 2 <= column.values
        }) {
            let distinct = numbers.iter().collect::<HashSet<_>>().len();
            let is_a_series = numbers.len() >= 2
                && (numbers.is_sorted()
                    || numbers.iter().rev().is_sorted()
                    || distinct * 2 <= numbers.len());
            return is_a_series || self.lacks_first_cell(record) || !self.texts(record).is_empty();
        }
        let counts_up = numbers.len() == cells.len()
            && numbers.len() >= 4
            && numbers[0] <= 1
            && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
        (counts_up && cells[0].0 > 0)
            || (cells.len() >= 2
                && are_all(&|column, cell| column.dates == 0 && classify(cell) == Class::Date))
    }

    /// Whether a record has data, and no more bad cells than good ones.
    pub(super) fn is_mostly_values(&self, record: usize) -> bool {
        self.role(record) == Role::Data
            && self.among_values(record, Content::Value).count() >= self.texts(record).len().max(1)
    }

    pub(super) fn lacks_first_cell(&self, record: usize) -> bool {
        self.block.cells(record).next().is_none_or(|cell| trim(cell).is_empty())
    }

    /// Whether a record could pass for a whole row of the body.
    pub(super) fn looks_like_a_row(&self, record: usize) -> bool {
        let used = self.columns.iter().filter(|column| column.filled > 0).count();
        let filled = self.block.filled_cells(record);
        self.block.record(record).len() == self.width
            && if self.has_values() {
                filled * 2 > used && self.has_value(record) && self.texts(record).is_empty()
            } else {
                filled >= used
            }
    }

    /// Whether a record gives each column in use a name of its own. The corner may be empty.
    pub(super) fn names_every_column(&self, record: usize) -> bool {
        let mut seen = HashSet::new();
        let mut cells = self.block.cells(record).map(trim).zip(&self.columns).skip(1);
        cells.all(
            |(cell, column)| if cell.is_empty() { column.filled == 0 } else { seen.insert(cell) },
        )
    }

    /// Whether a record has a cell in a column of values in which all of `above` have none.
    pub(super) fn fills_a_gap(&self, record: usize, above: &[usize]) -> bool {
        let is_empty = |record: usize, column: usize| {
            self.block.cell_in(record, column).is_none_or(|cell| trim(cell).is_empty())
        };
        (0..self.width).any(|column| {
            self.columns[column].holds_values()
                && !is_empty(record, column)
                && above.iter().all(|&upper| is_empty(upper, column))
        })
    }
}
