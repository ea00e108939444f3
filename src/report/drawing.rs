//! An excerpt laid out for drawing: its one finding, and that finding's other cell wherever it is.

use crate::result::{Excerpt, ExcerptRow, FileResult, Finding, Place, Severity};
use crate::words::{EXCERPT_CHARACTERS, shorten};

/// Stands for a cell that the result does not hold.
const UNKNOWN: &str = "·";
const GAP: &str = "…";

/// Nothing in it is escaped yet.
pub(super) struct Drawing {
    pub titles: Vec<String>,
    /// Whether there are columns to the left of the first.
    pub is_cut_left: bool,
    pub rows: Vec<DrawnRow>,
}

#[derive(Default)]
pub(super) struct DrawnRow {
    /// `None` for a gap, which has no cells.
    pub line: Option<u64>,
    /// That of the whole row.
    pub mark: Mark,
    pub cells: Vec<(String, Mark)>,
    /// Whether the row goes on to the right.
    pub more: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mark {
    /// The cell of the excerpt's finding.
    Fault,
    /// The cell that it was compared with.
    Other,
    #[default]
    None,
    /// A cell with some other violation.
    AlsoFaulty,
}

impl Drawing {
    pub(super) fn of(result: &FileResult) -> Option<Drawing> {
        let excerpt = result.excerpt.as_deref()?;
        let finding = excerpt_finding(result);
        let other = finding.and_then(Finding::other);
        let columns = columns(excerpt, other);
        let title = |column: &Option<u64>| match *column {
            None => GAP.into(),
            Some(column) => match excerpt.offset(column) {
                Some(at) => excerpt.title(at),
                None => excerpt.other_name.clone().unwrap_or_else(|| format!("#{column}")),
            },
        };
        let draw = |row: &ExcerptRow, is_held: bool| {
            let cell = |column: &Option<u64>| {
                let Some(column) = *column else { return Some((GAP.into(), Mark::None)) };
                let mark = mark_of(result, row, Some(column));
                let held = excerpt.offset(column).filter(|_| is_held).map(|at| row.cells.get(at));
                let text = match (&excerpt.contrast, mark, held) {
                    (Some([own, _]), Mark::Fault, _) => own.clone(),
                    (Some([_, other]), Mark::Other, _) => other.clone(),
                    (_, _, Some(cell)) => cell?.clone(),
                    (_, Mark::Other, None) => {
                        shorten(other?.value().unwrap_or(UNKNOWN).as_bytes(), EXCERPT_CHARACTERS)
                    }
                    _ => UNKNOWN.into(),
                };
                Some((text, mark))
            };
            DrawnRow {
                line: Some(row.line),
                mark: mark_of(result, row, None),
                // A short row ends early.
                cells: columns.iter().map_while(cell).collect(),
                more: row.more && columns.last() == Some(&Some(excerpt.last_column())),
            }
        };
        let mut rows = Vec::new();
        if let Some(&Place { line: Some(line), row: Some(row), .. }) = other
            && let Some(top) = excerpt.rows.first().filter(|top| row < top.row)
        {
            rows.push(draw(&ExcerptRow { line, row, ..ExcerptRow::default() }, false));
            rows.extend((row + 1 < top.row).then(DrawnRow::default));
        }
        rows.extend(excerpt.rows.iter().map(|row| draw(row, true)));
        Some(Drawing {
            titles: columns.iter().map(title).collect(),
            is_cut_left: columns.first() > Some(&Some(1)),
            rows,
        })
    }
}

/// The excerpt's columns, and that of the other cell. `None` is a gap.
fn columns(excerpt: &Excerpt, other: Option<&Place>) -> Vec<Option<u64>> {
    let mut columns: Vec<_> = (0..excerpt.width()).map(|at| Some(excerpt.column(at))).collect();
    match other.and_then(Place::column) {
        Some(far) if far < excerpt.first_column => {
            let gap = (far + 1 < excerpt.first_column).then_some(None);
            columns.splice(..0, [Some(far)].into_iter().chain(gap));
        }
        Some(far) if far > excerpt.last_column() => {
            columns.extend((far - 1 > excerpt.last_column()).then_some(None));
            columns.push(Some(far));
        }
        _ => {}
    }
    columns
}

fn violations(result: &FileResult) -> impl Iterator<Item = &Finding> {
    result.findings.iter().filter(|finding| finding.severity == Severity::Error)
}

/// The one finding that a file's excerpt shows.
pub(super) fn excerpt_finding(result: &FileResult) -> Option<&Finding> {
    let excerpt = result.excerpt.as_ref()?;
    match excerpt.finding {
        Some(at) => result.findings.get(at),
        None => violations(result)
            .find(|finding| excerpt.rows.iter().any(|row| finding.place.row == Some(row.row))),
    }
}

/// How a cell of an excerpt is marked or, with no `column`, its whole row.
fn mark_of(result: &FileResult, row: &ExcerptRow, column: Option<u64>) -> Mark {
    let is_here = |place: &Place| place.row == Some(row.row) && place.column == column;
    let shown = excerpt_finding(result);
    // Older saved runs know only the violations that they list.
    let is_listed = || violations(result).any(|finding| is_here(&finding.place));
    if shown.map(Finding::place).is_some_and(is_here) {
        Mark::Fault
    } else if shown.and_then(Finding::other).is_some_and(is_here) {
        Mark::Other
    } else if row.faulty.contains(&column.unwrap_or(0)) || is_listed() {
        Mark::AlsoFaulty
    } else {
        Mark::None
    }
}
