//! Titles, the header, row labels and the width, from the sample's rows.

use std::collections::{BTreeMap, HashSet};

use crate::read::{Block, Class, Expectation, classify};
use crate::value::{Cell, Notation, trim};

/// How many rows are asked whether a column holds numbers.
const ROWS_JUDGED: usize = 200;

/// The sample's records that can be trusted: neither blank, nor comments, nor badly quoted.
#[derive(Clone, Copy)]
pub(super) struct SampleRows<'a> {
    pub block: &'a Block,
    pub records: &'a [usize],
    pub expected: &'a Expectation<'a>,
    pub notation: Notation,
    /// Set if all records are known to have this width, as in most files.
    only_width: Option<usize>,
}

/// A table's columns.
#[derive(Clone, Copy, Default)]
pub(super) struct Columns {
    pub width: usize,
    pub padding: usize,
    pub has_labels: bool,
    pub has_short_header: bool,
}

impl<'a> SampleRows<'a> {
    pub(super) fn new(
        block: &'a Block,
        records: &'a [usize],
        expected: &'a Expectation<'a>,
        notation: Notation,
    ) -> SampleRows<'a> {
        let mut widths = records.iter().map(|&record| block.record(record).len());
        let only_width = widths.next().filter(|&first| widths.all(|width| width == first));
        SampleRows { block, records, expected, notation, only_width }
    }

    pub(super) fn from(self, start: usize) -> SampleRows<'a> {
        SampleRows { records: &self.records[start.min(self.records.len())..], ..self }
    }

    fn width_of(self, record: usize) -> usize {
        self.block.record(record).len()
    }

    pub(super) fn commonest_width(self) -> Option<usize> {
        let known = self.only_width.filter(|_| !self.records.is_empty());
        known.or_else(|| commonest(self.records.iter().map(|&record| self.width_of(record))))
    }

    /// How many records have a width that does not pass `fits`.
    pub(super) fn misfits(self, fits: impl Fn(usize) -> bool) -> usize {
        if self.only_width.is_some_and(&fits) {
            return 0;
        }
        self.records.iter().filter(|&&record| !fits(self.width_of(record))).count()
    }

    /// The records of the commonest width.
    pub(super) fn regular(self) -> impl Iterator<Item = usize> + Clone + 'a {
        let width = self.commonest_width();
        self.records.iter().copied().filter(move |&record| Some(self.width_of(record)) == width)
    }

    pub(super) fn column(self, column: usize) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.regular().filter_map(move |record| self.block.cell_in(record, column))
    }

    /// The commonest width, less the columns at its end that are empty throughout.
    fn filled_width(self) -> usize {
        let (width, mut filled) = (self.commonest_width().unwrap_or(0), 0);
        for &record in self.records.iter().filter(|&&record| self.width_of(record) == width) {
            filled = filled.max(self.block.filled_width(record));
            if filled == width {
                break;
            }
        }
        filled.max(width.min(1))
    }

    /// The columns of a table that has no header row.
    pub(super) fn columns(self) -> Columns {
        let options = self.expected.options;
        let full = self.commonest_width().unwrap_or(0);
        let width = if options.guesses_layout() { self.filled_width() } else { full };
        let has_labels = options.row_labels == Some(true);
        Columns { width, padding: full - width, has_labels, has_short_header: false }
    }

    /// The columns of a table whose header is `header`, and whose data are these rows.
    pub(super) fn columns_under(self, header: usize) -> Columns {
        let options = self.expected.options;
        let (cells, names) = (self.width_of(header), self.block.filled_width(header).max(1));
        let full = self.commonest_width().unwrap_or(cells);
        let is_told = options.row_labels == Some(true);
        if !options.guesses_layout() {
            let has_short_header = is_told && full == cells + 1;
            let width = cells + usize::from(has_short_header);
            return Columns { width, padding: 0, has_labels: is_told, has_short_header };
        }
        let filled = self.filled_width();
        let most = |test: &dyn Fn(usize) -> bool| {
            self.regular().filter(|&record| test(self.block.filled_width(record))).count() * 2
                > self.records.len()
        };
        let may_label =
            || is_told || (options.row_labels.is_none() && self.first_column_is_labels());
        if full > cells && filled == names + 1 && most(&|width| width == filled) && may_label() {
            let padding = full - filled;
            return Columns { width: filled, padding, has_labels: true, has_short_header: true };
        }
        let width = filled.clamp(names, cells);
        let padding =
            if full > cells && most(&|filled| filled <= width) { full } else { cells } - width;
        let has_corner = trim(self.block.first_cell(header)).is_empty();
        let has_labels = is_told
            || (width > 1 && (has_corner || self.first_column_repeats(header)) && may_label());
        Columns { width, padding, has_labels, has_short_header: false }
    }

    fn first_column_is_labels(self) -> bool {
        let mut seen = HashSet::new();
        let is_new = |label: &[u8]| {
            let mut key = Vec::new();
            Cell::untyped(label, self.notation).write_key(&mut key);
            !trim(label).is_empty() && seen.insert(key)
        };
        !self.records.is_empty() && self.column(0).all(is_new)
    }

    fn first_column_repeats(self, header: usize) -> bool {
        let names = self.block.cells(header).skip(1).map(trim);
        // Most labels are ruled out by their first byte, which is far quicker than a look-up.
        let initial = |text: &[u8]| 1u128 << (text.first().unwrap_or(&0) % 128);
        let initials = names.clone().fold(0, |all, name| all | initial(name));
        let could_be_name =
            |&record: &usize| initials & initial(trim(self.block.first_cell(record))) != 0;
        // If more than half of the labels repeat a name, one is in the upper half.
        if !self.records[..self.records.len().div_ceil(2)].iter().any(could_be_name) {
            return false;
        }
        let names: foldhash::HashSet<&[u8]> = names.collect();
        let repeats = self.column(0).filter(|label| names.contains(trim(label))).count();
        repeats >= 2 && repeats * 2 > self.records.len()
    }

    fn has_typed_column(self) -> bool {
        let mut balance = vec![(0, 0); self.commonest_width().unwrap_or(0)];
        for record in self.regular().take(ROWS_JUDGED) {
            for (cell, (typed, names)) in self.block.cells(record).zip(&mut balance) {
                let class = classify(cell);
                *typed += usize::from(class.is_typed());
                *names += usize::from(class == Class::Name);
            }
            if balance.iter().any(|&(typed, names)| typed > 3 && names == 0) {
                break;
            }
        }
        balance.iter().any(|&(typed, names)| typed > 0 && typed >= names)
    }

    pub(super) fn are_equal(self, a: &[u8], b: &[u8]) -> bool {
        Cell::untyped(a, self.notation).equals(Cell::untyped(b, self.notation), None)
    }

    /// In how many cells two records differ.
    pub(super) fn differences(self, a: usize, b: usize) -> usize {
        self.block.cells(a).zip(self.block.cells(b)).filter(|(a, b)| !self.are_equal(a, b)).count()
    }

    pub(super) fn are_all_equal(self) -> bool {
        self.records.windows(2).all(|pair| self.differences(pair[0], pair[1]) == 0)
    }

    pub(super) fn is_names(self, record: usize) -> bool {
        self.block.cells(record).all(|cell| matches!(classify(cell), Class::Name | Class::Empty))
    }

    pub(super) fn is_wanted(self, name: &[u8]) -> bool {
        let names = self.expected.names;
        !names.is_empty() && names.binary_search(&lossy(trim(name)).to_lowercase()).is_ok()
    }

    pub(super) fn has_wanted_name(self, record: usize) -> bool {
        self.block.cells(record).any(|cell| self.is_wanted(cell))
    }

    /// Whether the rows with more than one cell are all equal, as the built-in rule wants.
    pub(super) fn are_stripes(self) -> bool {
        let mut full = self.regular().filter(|&record| self.block.filled_cells(record) >= 2);
        full.next().is_none_or(|first| full.all(|record| self.differences(first, record) == 0))
    }

    fn is_lone_text(self, record: usize) -> bool {
        let mut filled = self.block.cells(record).filter(|cell| !trim(cell).is_empty());
        matches!((filled.next(), filled.next()), (Some(cell), None) if classify(cell) == Class::Name)
    }

    /// How many of the first rows are one cell of text at the left.
    pub(super) fn lone_rows(self) -> usize {
        let is_lone =
            |&&record: &&usize| self.is_lone_text(record) && self.block.filled_width(record) == 1;
        self.records.iter().position(|record| !is_lone(&record)).unwrap_or(0)
    }

    /// Without the lines of one cell at the end, which may be notes that outnumber the rows.
    pub(super) fn above_notes(self) -> SampleRows<'a> {
        let notes =
            self.records.iter().rev().take_while(|&&record| self.is_lone_text(record)).count();
        let rest = SampleRows { records: &self.records[..self.records.len() - notes], ..self };
        let split = rest.records.iter().filter(|&&record| self.width_of(record) > 1);
        if notes > 0 && split.count() >= 3 { rest } else { self }
    }

    /// Whether the first row is, by all signs, a header.
    pub(super) fn starts_with_header(self) -> bool {
        let Some(&first) = self.records.first() else { return false };
        let (mut cells, below) = (self.block.cells(first).map(trim), self.from(1));
        let corner = cells.next().unwrap_or_default();
        if self.has_wanted_name(first) {
            return true;
        } else if below.records.is_empty() {
            // An export that lost its rows.
            let is_several = self.block.filled_cells(first) > 1;
            return self.expected.options.guess_text_header && is_several && self.is_names(first);
        } else if classify(corner).is_typed() {
            return false;
        }
        let (columns, named) = (below.columns_under(first), self.block.filled_width(first));
        // A line of text that is too narrow is a title or a ragged row, and no header.
        if named == 0 || (named == 1 && columns.width < below.filled_width()) {
            return false;
        }
        let is_index = corner.is_empty()
            && columns.has_labels
            && cells.clone().take(columns.width - 1).all(|name| !name.is_empty());
        let is_varied = named == 1 || cells.take(named - 1).any(|name| name != corner);
        let is_quoted_short =
            columns.has_short_header && self.block.is_quoted(self.block.record(first).start);
        let has_signs = is_index
            || is_quoted_short
            || (self.is_names(first) && is_varied && below.has_typed_column())
            || (self.expected.options.guess_text_header && self.starts_with_unique_names());
        // If all rows are identical except for one cell in the first, that cell is a fault. Taking
        // the row for a header would hide it.
        let is_one_fault = || {
            columns.width > 1
                && !columns.has_short_header
                && self.differences(first, below.records[0]) == 1
                && below.are_all_equal()
        };
        has_signs && !is_one_fault()
    }

    /// Whether the first row has text in every column, and no cell of it comes again below it.
    fn starts_with_unique_names(self) -> bool {
        let (first, below) = (self.records[0], self.from(1));
        let names: Vec<&[u8]> = self.block.cells(first).map(trim).collect();
        let repeats = |&record: &usize| {
            let mut pairs = self.block.cells(record).map(trim).zip(&names);
            // A whole second header comes from joining two files.
            pairs.any(|(cell, name)| !cell.is_empty() && cell == *name)
                && (names.len() == 1 || self.differences(first, record) > 0)
        };
        self.is_names(first)
            && self.block.filled_cells(first) >= below.filled_width()
            && !below.records.iter().any(repeats)
    }

    /// How many of the first rows are a title.
    pub(super) fn title_rows(self) -> usize {
        let is_text = |record: usize| {
            self.block.cells(record).any(|cell| matches!(classify(cell), Class::Name | Class::Date))
        };
        let could_be_title = |width: usize| {
            move |&&record: &&usize| {
                self.block.filled_width(record) < width
                    && is_text(record)
                    && !self.has_wanted_name(record)
            }
        };
        // Lines of one cell are set aside first, since they may outnumber the table's rows.
        let lone = self.records.iter().take_while(could_be_title(2)).count();
        let narrow =
            self.records.iter().take_while(could_be_title(self.from(lone).filled_width())).count();
        if narrow == 0 || narrow == self.records.len() {
            return 0;
        }
        let follows_blank = |at: usize| self.block.is_blank(self.records[at] - 1);
        let has_header = |at: usize| {
            self.expected.options.header != Some(false) && self.from(at).starts_with_header()
        };
        let last_blank = (1..=narrow).rev().find(|&at| follows_blank(at));
        if last_blank == Some(narrow) || has_header(narrow) {
            narrow
        } else if has_header(narrow - 1) {
            narrow - 1
        } else {
            last_blank.unwrap_or(0)
        }
    }
}

/// The commonest of `widths`, and the earliest on a tie.
pub(super) fn commonest(widths: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let first = widths.clone().next()?;
    if widths.clone().all(|width| width == first) {
        return Some(first);
    }
    let mut counts = BTreeMap::new();
    for (at, width) in widths.enumerate() {
        counts.entry(width).or_insert((0, std::cmp::Reverse(at))).0 += 1;
    }
    counts.into_iter().max_by_key(|&(_, votes)| votes).map(|(width, _)| width)
}

pub(super) fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}
