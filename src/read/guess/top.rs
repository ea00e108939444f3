//! What lies above a table's data: a preamble, a header of one row or more, and rows of units.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::body::{Body, Role};
use super::table::{SampleRows, lossy};
use crate::read::{Block, classify};
use crate::value::trim;

/// The data must start within this many rows.
const MAX_TOP_ROWS: usize = 100;
const MAX_HEADER_ROWS: usize = 12;
const MAX_UNITS_ROWS: usize = 4;

/// Each is a number of the sample's trusted rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Top {
    pub title: usize,
    pub header: usize,
    pub units: usize,
}

impl Top {
    /// `None` if there is nothing but a plain header, or no sure sign of more.
    pub(super) fn find(rows: SampleRows) -> Option<Top> {
        let (block, &first) = (rows.block, rows.records.first()?);
        let (width, wants_names) = (rows.commonest_width()?, !rows.expected.names.is_empty());
        let starts_with_data = block.record(first).len() == width
            && block.filled_cells(first) == width
            && classify(block.cells(first).next()?).is_typed();
        if (starts_with_data && !wants_names) || is_plain(rows) {
            return None;
        }
        // A long preamble may outnumber the rows of a short table.
        let last_width =
            rows.records.last().map(|&last| block.record(last).len()).filter(|&last| last != width);
        let widths = std::iter::once(width).chain(last_width).filter(|&width| width >= 2);
        let bodies: Vec<Body> = widths.filter_map(|width| Body::new(rows, width)).collect();
        let by_shape = bodies.iter().flat_map(|body| Top::by_shape(rows, body)).flatten();
        let by_names = bodies.iter().filter_map(|body| Top::by_names(rows, body));
        let top = by_shape.chain(by_names).min_by_key(|top| Reverse(top.wanted_names(rows)))?;
        // No guess may make a grid keep the built-in rule by skipping the rows that break it.
        let is_safe = top.wanted_names(rows) > 0
            || !rows.from(top.title + top.header + top.units).are_stripes();
        is_safe.then_some(top)
    }

    /// How many of the names that the rules use are in this header.
    fn wanted_names(self, rows: SampleRows) -> usize {
        let records = &rows.records[self.title..self.title + self.header];
        let width = rows.block.record(records[0]).len();
        let names = joined_names(rows.block, records, width);
        names.iter().filter(|name| rows.is_wanted(name.as_bytes())).count()
    }

    /// The row that holds most of the names that the rules use is the header.
    fn by_names(rows: SampleRows, body: &Body) -> Option<Top> {
        let wanted =
            |record: usize| rows.block.cells(record).filter(|cell| rows.is_wanted(cell)).count();
        let mut best = (0, 0);
        for (at, &record) in rows.records.iter().enumerate().take(MAX_TOP_ROWS) {
            let is_row = body.looks_like_a_row(record) && body.role(record) == Role::Data;
            let could_be_names = rows.block.record(record).len() == body.width
                && (!body.has_values() || body.role(record) == Role::Heading);
            if could_be_names && wanted(record) > best.1 {
                best = (at, wanted(record));
            }
            // Rows of data must not be taken for a preamble, because a header is repeated below them.
            if is_row {
                break;
            }
        }
        let (title, count) = best;
        (count > 0).then(|| Top::of_one_row(rows, body, title))
    }

    /// A header of one row and one of several. The first wins, unless the rules name the second.
    fn by_shape(rows: SampleRows, body: &Body) -> [Option<Top>; 2] {
        let records = &rows.records[..rows.records.len().min(MAX_TOP_ROWS)];
        let mut roles = Vec::new();
        for &record in records {
            roles.push(body.role(record));
            if roles.last() == Some(&Role::Data) && body.looks_like_a_row(record) {
                break;
            }
        }
        let of_one_row = whole_header(rows, body, &roles).map(|at| Top::of_one_row(rows, body, at));
        [of_one_row, Top::of_several_rows(rows, body, &roles)]
    }

    fn of_one_row(rows: SampleRows, body: &Body, title: usize) -> Top {
        Top { title, header: 1, units: units_rows(rows.from(title), body) }
    }

    fn of_several_rows(rows: SampleRows, body: &Body, roles: &[Role]) -> Option<Top> {
        let records = rows.records;
        let data = roles
            .iter()
            .position(|&role| role == Role::Data)
            .or_else(|| roles.iter().rposition(|&role| role == Role::Unsure))?;
        let first_heading = roles[..data].iter().position(|&role| role == Role::Heading)?;
        // `Item,Unit,,` above `,,2023,2024` names the columns that this heading leaves out.
        let has_stub = first_heading > 0 && roles[first_heading - 1] == Role::Unsure;
        if has_stub && !body.lacks_first_cell(records[first_heading]) {
            return None;
        }
        let title = first_heading - usize::from(has_stub);
        if roles[..title].contains(&Role::Unsure) {
            return None;
        }
        let mut end = first_heading + 1;
        for at in first_heading + 1..data.min(title + MAX_HEADER_ROWS) {
            let (record, has_several) = (records[at], end - title > 1);
            let lacks_first_cell = body.lacks_first_cell(record);
            let goes_on = match roles[at] {
                Role::Aside if rows.block.record(record).len() == body.width => continue,
                Role::Aside | Role::Data => false,
                Role::Unsure if has_several && lacks_first_cell => {
                    rows.is_names(record) && !body.lacks_first_cell(records[data])
                }
                // It is a part of the header only if the next row surely is.
                Role::Unsure if body.lacks_first_cell(records[at + 1]) => continue,
                Role::Unsure => false,
                Role::Heading => {
                    lacks_first_cell
                        || body.fills_a_gap(record, &records[title..at])
                        || body.texts(record).len() >= 2
                        || (has_several && rows.block.cells(record).any(is_unit_in_brackets))
                }
            };
            if !goes_on {
                break;
            }
            end = at + 1;
        }
        Some(Top { title, header: end - title, units: 0 })
    }
}

/// The row that names every column by itself, unless it is the lower part of a header.
fn whole_header(rows: SampleRows, body: &Body, roles: &[Role]) -> Option<usize> {
    let records = rows.records;
    let header = (0..roles.len())
        .find(|&at| roles[at] == Role::Heading && body.names_every_column(records[at]))?;
    let is_upper_part = |at: usize| {
        let filled = rows.block.filled_cells(records[at]);
        let has_the_corner = at + 1 == header
            && body.lacks_first_cell(records[header])
            && !body.lacks_first_cell(records[at]);
        roles[at] == Role::Heading
            && (filled * 4 > body.width * 3 || (has_the_corner && filled > 2))
    };
    let has_rows = roles[header..].iter().any(|role| matches!(role, Role::Data | Role::Unsure));
    (has_rows && !(0..header).any(is_upper_part)).then_some(header)
}

/// Such as `(billion dollars)`.
fn is_unit_in_brackets(cell: &[u8]) -> bool {
    matches!(trim(cell), [b'(', unit @ .., b')'] if unit.iter().any(u8::is_ascii_lowercase))
}

/// Whether a row of names is followed at once by a row that is typed as the last one is.
fn is_plain(rows: SampleRows) -> bool {
    let &[first, second, ref below @ ..] = rows.records else { return true };
    let block = rows.block;
    let types = |record: usize| block.cells(record).map(|cell| classify(cell).is_typed());
    let is_like_second = |&record: &usize| types(record).eq(types(second));
    block.filled_cells(first) == block.record(second).len()
        && block.record(first).len() == block.record(second).len()
        && rows.is_names(first)
        && types(second).any(|is_typed| is_typed)
        && below.last().is_none_or(is_like_second)
        && (rows.expected.names.is_empty() || rows.has_wanted_name(first))
}

/// How many rows under the first of `rows` hold units. At least two columns of values must have text
/// there, and none a value: one bad cell in the first row is a fault.
fn units_rows(rows: SampleRows, body: &Body) -> usize {
    let (header, rows) = (rows.records[0], rows.from(1));
    let (mut count, mut columns) = (0, HashSet::new());
    for &record in rows.records.iter().take(MAX_UNITS_ROWS) {
        let texts = body.texts(record);
        let is_units = body.role(record) == Role::Heading
            && !body.has_value(record)
            && (texts.len() >= 2 || body.lacks_first_cell(record));
        if !is_units || rows.differences(header, record) == 0 {
            break;
        }
        columns.extend(texts);
        count += 1;
    }
    if columns.len() >= 2 && count < rows.records.len() { count } else { 0 }
}

/// The parts of each name, joined by a space. An empty upper cell repeats the one to its left,
/// unless a cell above it starts anew.
pub(super) fn joined_names(block: &Block, header: &[usize], width: usize) -> Vec<String> {
    let mut spans: Vec<&[u8]> = vec![b""; header.len()];
    let name = |column: usize| {
        let cell = |record: usize| block.cell_in(record, column).map(trim).unwrap_or_default();
        // The row from which down this column has cells of its own.
        let own = header.iter().position(|&record| !cell(record).is_empty());
        let own = own.unwrap_or(header.len() - 1);
        for (span, &record) in spans.iter_mut().zip(header).skip(own) {
            *span = cell(record);
        }
        let parts = spans.iter().copied().filter(|part| !part.is_empty());
        let name = parts.map(lossy).collect::<Vec<_>>().join(" ");
        // The corner names the rows, and spans nothing.
        if column == 0 && header.iter().skip(1).all(|&record| cell(record).is_empty()) {
            spans.fill(b"");
        }
        name
    };
    (0..width).map(name).collect()
}
