//! A stretch as the searches for relations take it: with a type for each column.

use crate::audit::doubt::has_word;
use crate::audit::stretch::{Stretch, StretchColumn};
use crate::read::Class;
use crate::relations::{Column, Role, Sample};
use crate::value::{Cell, DateFormat, Kind, Missing, Parser, Value};

/// A relation is sought in this many cells, and then tried on all rows.
const SOUGHT_CELLS: usize = 40_000;
const MIN_SOUGHT_ROWS: usize = 200;
/// They come in runs, since rows with the same code often stand together.
const RUNS: usize = 8;
/// The dates that choose a column's format.
const TRIED_DATES: usize = 60;
const CODE_NAMES: &[&str] =
    &["id", "objectid", "key", "code", "no", "nr", "number", "uuid", "sku", "zip", "fips"];

pub(super) fn is_named_as_code(column: &StretchColumn) -> bool {
    has_word(&column.name, CODE_NAMES)
}

/// Numbers or dates if nine in ten cells are, and otherwise text.
pub(super) fn kind_of(column: &StretchColumn) -> Kind {
    let cells = |class| column.cells_of(class);
    let present = column.filled() - cells(Class::Marker);
    if present > 0 && cells(Class::Number) * 10 >= present * 9 {
        return Kind::Number;
    } else if present == 0 || cells(Class::Date) * 10 < present * 9 {
        return Kind::Text;
    }
    let dates = column.values_of(Class::Date);
    let step = column.values().len().div_ceil(TRIED_DATES);
    let dates = Vec::from_iter(dates.step_by(step).filter_map(|it| str::from_utf8(it.text).ok()));
    let fits = |kind: &Kind| {
        dates.iter().all(|date| matches!(kind.parse_literal(date).value, Value::Date(..)))
    };
    let iso = Kind::Moment(None, DateFormat::Iso);
    if fits(&iso) {
        return iso;
    }
    let mut fitting =
        DateFormat::common(None).into_iter().map(|format| Kind::Moment(None, format)).filter(fits);
    match (fitting.next(), fitting.next()) {
        (Some(kind), None) => kind,
        _ => Kind::Text,
    }
}

pub(super) fn cells<'a>(
    stretch: &'a Stretch,
    at: usize,
    kind: &'a Kind,
    rows: impl Iterator<Item = usize>,
) -> impl Iterator<Item = Cell<'a>> {
    let missing = Missing::new(vec![String::new()]);
    rows.map(move |row| {
        let value = stretch.columns[at].cell(row).filter(|value| value.class != Class::Marker);
        let raw = value.map_or(&[][..], |value| value.text);
        Cell {
            value: Parser { kind, missing: &missing, notation: stretch.notation }.parse(raw),
            raw,
        }
    })
}

/// The rows in which relations are sought.
pub(super) fn sought_rows(stretch: &Stretch) -> Vec<usize> {
    let (rows, wanted) =
        (stretch.rows(), (SOUGHT_CELLS / stretch.columns.len()).max(MIN_SOUGHT_ROWS));
    if rows <= wanted {
        return (0..rows).collect();
    }
    (0..RUNS).flat_map(|run| (run * rows / RUNS..).take(wanted / RUNS)).collect()
}

/// `read_as` gives the role and the type of a column, or `None` to leave it out.
pub(super) fn sample<'a>(
    stretch: &Stretch,
    rows: &[usize],
    read_as: impl Fn(usize) -> Option<(Role, &'a Kind)>,
) -> Sample {
    let column = |at| match read_as(at) {
        Some((role, kind)) => Column::new(role, cells(stretch, at, kind, rows.iter().copied())),
        None => Column::new(Role::None, std::iter::empty()),
    };
    Sample::new((0..stretch.columns.len()).map(column).collect(), vec![0; rows.len()], None)
}
