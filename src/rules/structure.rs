//! Records that are no rows of their table. They never reach the other rules.

use super::characters::short_text;
use crate::engine::{TableRows, TableRule};
use crate::findings::{About, Example, Findings};
use crate::read::{Block, Class, Fit, Layout, classify};
use crate::result::{Finding, Severity};
use crate::rules::Family;
use crate::value::trim;
use crate::words::counted;

pub(super) const FAMILY: Family =
    Family { rules: &[&RAGGED_ROW, &MERGE_CONFLICT], ..Family::WITHOUT_KEYS };

static RAGGED_ROW: About = About::new(
    "ragged-row",
    "Every row has as many cells as the table.",
    "The table's width is the header's or, with no header, the commonest at the start. A ragged row counts as a row, and is left out of the other rules.",
    Example::new("", b"1,2\n1,2\n1,2\n", b"1,2\n1\n1,2\n"),
).fixed();

static MERGE_CONFLICT: About = About::new(
    "merge-conflict",
    "The file has no git conflict markers.",
    "Each marker is one finding. The rows of both sides are checked.",
    Example::new("", b"1,2\n1,2\n", b"<<<<<<< HEAD\n1,2\n=======\n1,2\n>>>>>>> topic\n"),
)
.fixed();

pub(super) struct Structure;

impl TableRule for Structure {
    fn check_records(&self, rows: &TableRows, out: &mut Findings) {
        for &(record, fit) in &rows.records.inspected {
            let record = record as usize;
            match fit {
                Fit::ConflictMarker => {
                    rows.flag(out, &MERGE_CONFLICT, Severity::Error, record, None, || {
                        Finding::new("this line is a git conflict marker; resolve the merge")
                    })
                }
                Fit::Ragged => rows.flag(out, &RAGGED_ROW, Severity::Error, record, None, || {
                    ragged(rows.table.layout, rows.block, record)
                }),
                Fit::Row | Fit::NotMeasured => {}
            }
        }
    }
}

fn ragged(layout: &Layout, block: &Block, record: usize) -> Finding {
    let has_whole_header = layout.header.as_ref().is_some_and(|header| !header.is_short);
    let model = if has_whole_header { "the header" } else { "the table" };
    let is_padded = layout.is_padded_width(block.record(record).len());
    let width = if is_padded { block.filled_width(record) } else { block.record(record).len() };
    let cells = counted(width, "cell");
    Finding::new(format!("this row has {cells}, but {model} has {}", layout.width))
        .with_hint(why_ragged(layout, block, record, is_padded))
}

fn why_ragged(layout: &Layout, block: &Block, record: usize, is_padded: bool) -> Option<String> {
    let (first, width) = (trim(block.first_cell(record)), block.record(record).len());
    let is_text = block.cells(record).take(20).any(|cell| classify(cell) == Class::Name);
    let table_below =
        layout.first_row.filter(|first| layout.header.is_none() && first.row > block.row(record));
    let other_delimiter = b",;\t|"
        .iter()
        .find(|&&mark| width == 1 && memchr::memchr_iter(mark, first).count() + 1 == layout.width);
    let delimiter = String::from_utf8_lossy(layout.syntax.delimiter.as_bytes()).into_owned();
    Some(match (table_below, other_delimiter) {
        _ if is_padded => "the last column was empty at the top of the file, so it was dropped on a guess; name it in a header, or use --strict".into(),
        _ if first.starts_with(b"```") => "this is a Markdown code fence; remove it".into(),
        _ if first.starts_with(b"#") && classify(first) == Class::Name => "if lines that start with # are comments, use --comment '#'".into(),
        (_, Some(&mark)) => format!("this row is split by {:?}, while the file is read with {delimiter:?}; --delimiter sets that", char::from(mark)),
        (Some(table), _) if is_text => format!("if the table starts on line {}, use --skip-lines {}", table.line, table.line - 1),
        _ if totals_row(first).is_some() => totals_row(first)?.into(),
        _ if width == 1 && is_text => "if this is a note below the table, leave it out with --skip-footer".into(),
        _ if layout.is_guess("delimiter") && layout.width > 1 && width > layout.width => format!("a cell with {delimiter:?} in it must be in quotes; if {delimiter:?} is the wrong guess, --delimiter sets another"),
        _ if layout.is_guess("delimiter") => format!("the delimiter {delimiter:?} is a guess; --delimiter sets it"),
        _ if width > layout.width && block.cells(record).any(|cell| trim(cell).starts_with(b"'")) => "if cells are in single quotes, use --quote \"'\"".into(),
        _ if width > layout.width => format!("a cell with {delimiter:?} in it must be in quotes"),
        _ => return None,
    })
}

pub(super) fn totals_row(first_cell: &[u8]) -> Option<&'static str> {
    let word = short_text(trim(first_cell))?.trim_end_matches(':').to_lowercase();
    let is_total =
        ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "average", "mean"]
            .contains(&word.as_str());
    is_total.then_some("this looks like a totals row; if it is the last row, use --skip-footer 1")
}
