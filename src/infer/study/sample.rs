//! The first rows of a file, some of the others, and the profile of all. Its whole structure has been checked.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::evidence::Evidence;
use super::profiler::Profiler;
use super::scattered::{Row, Scattered};
use crate::engine::{Batches, Needs, Options, Render, Sink, Table, Threads, read_into};
use crate::findings::Verdicts;
use crate::plan::Selector;
use crate::read::{Class, Doubt, ReadOptions, classify};
use crate::result::{FileResult, Status};
use crate::rules;
use crate::source::{CellKind, Source};
use crate::value::{Cell, Kind, Missing, Notation, Parser, Unit, trim};

const MAX_ROWS: usize = 400;
const MAX_BYTES: usize = 4 << 20;
pub(crate) const MAX_MARKERS: usize = 6;

/// The options that say where in its file a table lies.
pub(super) const PLACING_OPTIONS: [&str; 4] =
    ["skip-lines", "header-rows", "skip-after-header", "skip-footer"];

pub(crate) struct FileSample {
    pub names: Option<Vec<String>>,
    pub has_labels: bool,
    /// With the labels.
    pub width: usize,
    pub rows: Vec<Vec<String>>,
    /// Rows from all over the rest of the file, in no order. Their numbers follow those of `rows`.
    scattered: Vec<Vec<String>>,
    /// The row and the column of each typed date among them, which fits any format.
    dates: HashSet<(usize, usize)>,
    /// The memory that the rows take.
    pub bytes: usize,
    /// In the whole file.
    pub row_count: u64,
    /// How it was read: the reading options, with their values as the command line takes them.
    pub options: Vec<(&'static str, String)>,
    pub notation: Notation,
}

#[derive(Default)]
struct Kept<'a> {
    /// These are taken off the cells of their columns.
    units: &'a [Option<Unit>],
    names: Option<Vec<String>>,
    rows: Vec<Vec<String>>,
    dates: HashSet<(usize, usize)>,
    bytes: usize,
    scattered: Option<Scattered>,
    notation: Option<Notation>,
    title_lines: Option<u64>,
    is_named: bool,
    profiler: Profiler,
}

fn without_unit<'a>(cell: &'a [u8], unit: Option<&Unit>) -> Cow<'a, [u8]> {
    unit.and_then(|unit| unit.signed_digits(trim(cell))).map_or(Cow::Borrowed(cell), Cow::Owned)
}

impl Sink for Kept<'_> {
    fn needs(&self) -> Needs {
        Needs { own_threads: true, ..Needs::default() }
    }

    fn start(&mut self, table: &Table) -> Option<Render> {
        self.names = table.layout.header.as_ref().map(|header| header.names.clone());
        (self.notation, self.is_named) = (Some(table.layout.notation), table.layout.is_named);
        self.profiler = Profiler::new(table.layout.width);
        self.title_lines = table.layout.doubts.iter().find_map(|doubt| {
            if let Doubt::Title(title) = doubt { Some(title.last_line) } else { None }
        });
        None
    }

    fn take(&mut self, block: &mut Batches, _: &Verdicts, _: &[u8]) {
        let rows = block.rows;
        let (notation, units) = (rows.table.layout.notation, self.units);
        let unit = |column: usize| units.get(column).and_then(Option::as_ref);
        // A first row that may yet turn out to be the header is profiled last.
        let held_back = usize::from(self.rows.is_empty() && self.names.is_none());
        let (block, good) = (rows.block, &rows.records.good);
        let text = |cell: usize| block.kind(cell).in_notation(block.cell(cell), notation);
        self.profiler.add(block, good.get(held_back..).unwrap_or_default(), notation, units);
        for row in &rows.records.good {
            let cells = block.record(row.record as usize).take(rows.table.layout.width);
            let copy = || {
                let mut row = Row { cells: Vec::with_capacity(cells.len()), dates: Vec::new() };
                for (column, cell) in cells.clone().enumerate() {
                    let text = text(cell);
                    let text = without_unit(&text, unit(column));
                    row.cells.push(String::from_utf8_lossy(trim(&text)).into());
                    row.dates.extend((block.kind(cell) == CellKind::Date).then_some(column));
                }
                row
            };
            if self.rows.len() == MAX_ROWS || self.bytes > MAX_BYTES {
                let Some(scattered) = &mut self.scattered else { return };
                scattered.offer(cells.clone().map(|cell| block.cell(cell)), copy);
                continue;
            }
            let row = copy();
            self.bytes += row.memory();
            self.dates.extend(row.dates.iter().map(|&column| (self.rows.len(), column)));
            self.rows.push(row.cells);
        }
    }
}

impl FileSample {
    /// The error is the result of a file that is malformed or unreadable. Without `scattered`, the
    /// sample has only the first rows.
    pub(super) fn read(
        source: &Source,
        flags: &ReadOptions,
        units: &[Option<Unit>],
        scattered: bool,
        options: &Options,
    ) -> Result<(FileSample, Evidence), Box<FileResult>> {
        let mut kept =
            Kept { units, scattered: scattered.then(Scattered::default), ..Kept::default() };
        let program = rules::program(flags.clone(), Vec::new());
        let result = read_into(source, &program, &mut kept, options, Threads::default());
        if result.status != Status::Pass {
            return Err(Box::new(result));
        }
        let Kept {
            mut names,
            mut rows,
            mut dates,
            notation,
            title_lines,
            mut bytes,
            profiler,
            is_named,
            ..
        } = kept;
        let notation = notation.unwrap_or(Notation::POINT);
        let mut profiles = profiler.finish(notation);
        let (dialect, mut row_count) = (result.dialect, result.rows);
        if names.is_none()
            && flags.header.is_none()
            && flags.guesses_layout()
            && starts_with_names(&rows)
        {
            (names, row_count) = (Some(rows.remove(0)), row_count - 1);
            dates = dates.into_iter().map(|(row, column)| (row.wrapping_sub(1), column)).collect();
        } else if let (None, Some(first)) = (&names, rows.first()) {
            for (profile, cell) in profiles.iter_mut().zip(first) {
                profile.add(cell.as_bytes(), notation);
            }
        }
        let mut scattered = Vec::new();
        for row in kept.scattered.into_iter().flat_map(Scattered::into_rows) {
            bytes += row.memory();
            dates.extend(row.dates.iter().map(|&column| (rows.len() + scattered.len(), column)));
            scattered.push(row.cells);
        }
        let delimiter = match &*dialect.delimiter {
            "\t" => "tab",
            " " => "space",
            other => other,
        };
        let mut options = vec![
            ("delimiter", delimiter.to_string()),
            ("encoding", dialect.encoding.to_string()),
            ("header", names.is_some().to_string()),
            ("row-labels", dialect.row_labels.to_string()),
        ];
        let counts = [
            title_lines,
            dialect.header_rows,
            Some(dialect.skipped_after_header).filter(|&rows| rows > 0),
            Some(dialect.skipped_footer).filter(|&lines| lines > 0),
        ];
        for (name, count) in PLACING_OPTIONS.into_iter().zip(counts) {
            options.extend(count.map(|count| (name, count.to_string())));
        }
        options.extend(dialect.decimal.map(|_| ("decimal", "comma".into())));
        if is_named {
            options.clear();
        }
        let width = rows.first().map_or(0, Vec::len);
        profiles.truncate(width);
        let has_labels = dialect.row_labels;
        let sample = FileSample {
            names,
            has_labels,
            width,
            rows,
            scattered,
            dates,
            bytes,
            row_count,
            options,
            notation,
        };
        Ok((sample, Evidence::of_file(profiles, row_count)))
    }

    pub(super) fn parse<'a>(&self, cell: &'a str, kind: &Kind, missing: &Missing) -> Cell<'a> {
        let raw = cell.as_bytes();
        Cell { value: Parser { kind, missing, notation: self.notation }.parse(raw), raw }
    }

    pub(crate) fn column<'a>(
        &'a self,
        at: usize,
        kind: &Kind,
        missing: &Missing,
    ) -> impl Iterator<Item = Cell<'a>> {
        (0..self.rows.len()).map(move |row| self.cell(row, at, kind, missing))
    }

    /// How many there are of the first rows and the scattered ones.
    pub(crate) fn kept_rows(&self) -> usize {
        self.rows.len() + self.scattered.len()
    }

    /// The number of the `nth` kept row, if the scattered ones are taken before the first ones.
    pub(crate) fn scattered_first(&self, nth: usize) -> Option<usize> {
        (nth < self.kept_rows()).then(|| (nth + self.rows.len()) % self.kept_rows())
    }

    pub(crate) fn row(&self, row: usize) -> &[String] {
        self.rows.get(row).unwrap_or_else(|| &self.scattered[row - self.rows.len()])
    }

    pub(crate) fn cell(&self, row: usize, at: usize, kind: &Kind, missing: &Missing) -> Cell<'_> {
        let held = if self.dates.contains(&(row, at)) { CellKind::Date } else { CellKind::Text };
        let raw = self.row(row)[at].as_bytes();
        Cell { value: held.parse(raw, Parser { kind, missing, notation: self.notation }), raw }
    }

    /// Each column's name, or its position if the name would not find it.
    pub(crate) fn selectors(&self) -> Vec<String> {
        let names = self.names.as_deref().unwrap_or_default();
        let mut uses: HashMap<String, usize> = HashMap::new();
        names.iter().for_each(|name| *uses.entry(name.to_lowercase()).or_default() += 1);
        let is_usable = |name: &&String| {
            !name.is_empty()
                && uses[&name.to_lowercase()] == 1
                && matches!(Selector::parse(name), Selector::Name(_))
        };
        let name = |at: usize| names.get(at).filter(is_usable).cloned();
        (0..self.width).map(|at| name(at).unwrap_or_else(|| format!("#{}", at + 1))).collect()
    }
}

/// Markers such as `NA` that stand among numbers or dates. Among words, they may be words.
pub(crate) fn markers(samples: &[FileSample]) -> BTreeSet<String> {
    let mut markers = BTreeSet::new();
    for sample in samples {
        for at in 0..sample.width {
            let cells = sample.rows.iter().map(|row| &row[at]);
            let of_class =
                |class| cells.clone().filter(move |cell| classify(cell.as_bytes()) == class);
            if of_class(Class::Name).next().is_none() {
                markers.extend(of_class(Class::Marker).cloned());
            }
        }
    }
    markers
}

pub(crate) fn missing(markers: &BTreeSet<String>) -> Missing {
    Missing::new(markers.iter().cloned().chain([String::new()]).collect())
}

/// Whether a number is a code such as `007`, which is no amount.
pub(crate) fn is_code(cell: Cell) -> bool {
    matches!(cell.raw, [b'0', b'0'..=b'9', ..]) && cell.raw.iter().all(u8::is_ascii_digit)
}

/// A check never takes a row of words above other words for a header, since that could hide a
/// fault. `init` may, because its data is known to be good.
fn starts_with_names(rows: &[Vec<String>]) -> bool {
    let [first, below @ ..] = rows else { return false };
    let is_new = |(column, name): (usize, &String)| {
        classify(name.as_bytes()) == Class::Name && below.iter().all(|row| row[column] != *name)
    };
    below.len() >= 2
        && first.iter().collect::<HashSet<_>>().len() == first.len()
        && first.iter().enumerate().all(is_new)
}
