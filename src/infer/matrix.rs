//! Claims about a grid whose cells are all of one kind: matrices, maps and stripes.

use std::collections::HashSet;

use super::FileSample;
use super::draft::{Claim, Draft, Subject};
use super::types::{self, is_code, is_plain_integer, type_claim};
use crate::read::{Class, classify};
use crate::value::{Cell, Decimal, Kind, Missing, Value};

/// Exact, the noise of floats, and the rounding of published figures.
const TOLERANCES: [&str; 5] = ["0", "1e-9", "1e-6", "0.001", "0.02"];

/// What sets one kind of grid apart from another.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Traits {
    /// Whether it keeps the built-in rule.
    is_striped: bool,
    is_square: bool,
    is_symmetric: bool,
    is_latin: bool,
    diagonal: Option<&'static str>,
    row_sum: Option<&'static str>,
}

struct Grid<'a>(Vec<Vec<Cell<'a>>>);

impl<'a> Grid<'a> {
    fn of(sample: &'a FileSample, missing: &Missing) -> Grid<'a> {
        let row = |row: usize| {
            (usize::from(sample.has_labels)..sample.width)
                .map(|column| sample.cell(row, column, &Kind::Untyped, missing))
                .collect()
        };
        Grid((0..sample.rows.len()).map(row).collect())
    }

    fn present(&self) -> impl Iterator<Item = Cell<'a>> {
        self.0.iter().flatten().copied().filter(|cell| cell.value.is_present())
    }

    /// The least of [`TOLERANCES`] with which it is symmetric.
    fn symmetry(&self) -> Option<usize> {
        let mirrored = || {
            (0..self.0.len()).flat_map(|row| {
                (0..row).map(move |column| (self.0[row][column], self.0[column][row]))
            })
        };
        let is_within = |tolerance: &&str| {
            mirrored().all(|(a, b)| a.equals(b, Decimal::parse(tolerance).as_ref()))
        };
        TOLERANCES[..2].iter().position(is_within)
    }

    /// The least of [`TOLERANCES`] with which each row adds up to `wanted`.
    fn row_sum(&self, wanted: &str) -> Option<usize> {
        let wanted = Decimal::parse(wanted)?;
        let gap = |row: &Vec<Cell>| {
            row.iter()
                .filter_map(|cell| cell.decimal())
                .fold(wanted.clone(), |rest, number| rest.minus(&number))
                .abs()
        };
        let worst = self.0.iter().map(gap).max()?;
        TOLERANCES.iter().position(|tolerance| {
            Decimal::parse(tolerance).is_some_and(|tolerance| worst <= tolerance)
        })
    }

    /// The least of [`TOLERANCES`] with which its diagonal is `wanted`.
    fn diagonal(&self, wanted: &str) -> Option<usize> {
        let cells = || self.0.iter().enumerate().map(|(at, row)| row[at]);
        let is_within = |tolerance: &&str| {
            cells().all(|cell| {
                cell.equals(Kind::Untyped.parse_literal(wanted), Decimal::parse(tolerance).as_ref())
            })
        };
        TOLERANCES[..2].iter().position(is_within)
    }

    fn is_within(&self, min: &str, max: &str) -> bool {
        let is_between =
            |cell: Cell| [min, max].map(|bound| cell.order(Kind::Number.parse_literal(bound)));
        self.present().map(is_between).all(|[low, high]| {
            low.is_some_and(|low| low.is_ge()) && high.is_some_and(|high| high.is_le())
        })
    }
}

impl Traits {
    /// `None` for a table, whose columns each have a meaning of their own.
    pub(super) fn of(sample: &FileSample) -> Option<Traits> {
        // A word in the first row rules out all but stripes, which have no header.
        let first_cells = sample.rows.first()?.iter().skip(sample.has_labels.into());
        if sample.names.is_some()
            && first_cells.map(|cell| classify(cell.as_bytes())).any(|class| class == Class::Name)
        {
            return None;
        }
        let markers = types::markers(std::slice::from_ref(sample));
        let grid =
            Grid::of(sample, &Missing::new(markers.into_iter().chain([String::new()]).collect()));
        let (rows, width) = (&grid.0, grid.0.first()?.len());
        let is_equal = |a: &Cell, b: &Cell| a.equals(*b, None);
        let is_striped =
            rows.iter().all(|row| row.iter().zip(&rows[0]).all(|(a, b)| is_equal(a, b)))
                && rows[0].windows(2).all(|pair| !is_equal(&pair[0], &pair[1]));
        if is_striped && rows.len() >= 2 && width >= 2 && sample.names.is_none() {
            return Some(Traits { is_striped, ..Traits::default() });
        } else if grid.present().any(|cell| !cell.value.is_number() || is_code(cell))
            || rows.len() < 2
        {
            return None;
        }
        let is_square = sample.row_count == width as u64 && width >= 3;
        let distinct = |cells: &mut dyn Iterator<Item = &Cell>| {
            cells.map(|cell| cell.raw).collect::<HashSet<_>>().len()
        };
        let traits = Traits {
            is_square,
            is_symmetric: is_square && grid.symmetry().is_some(),
            is_latin: is_square
                && distinct(&mut rows.iter().flatten()) == width
                && rows.iter().all(|row| distinct(&mut row.iter()) == width),
            diagonal: ["0", "1", ""]
                .into_iter()
                .find(|wanted| is_square && grid.diagonal(wanted).is_some()),
            row_sum: ["1", "100"]
                .into_iter()
                .find(|wanted| rows.len() >= 3 && width >= 2 && grid.row_sum(wanted).is_some()),
            is_striped: false,
        };
        let is_unnamed = sample.names.is_none() || sample.has_labels;
        let is_matrix = traits.is_symmetric
            || traits.is_latin
            || traits.row_sum.is_some()
            || (is_square && width >= 5 && is_unnamed);
        (is_matrix || (sample.names.is_none() && width > 12)).then_some(traits)
    }
}

pub(super) fn propose(traits: &Traits, samples: &[FileSample], draft: &mut Draft) {
    let [cells, grid, each_row, each_column] =
        ["cells", "grid", "each-row", "each-column"].map(Subject::Key);
    let missing = draft.missing();
    let grids: Vec<Grid> = samples.iter().map(|sample| Grid::of(sample, &missing)).collect();
    let all = |test: &dyn Fn(&Grid) -> bool| grids.iter().all(test);
    let is_numeric = all(&|grid| grid.present().all(|cell| cell.value.is_number()));
    let kind = if all(&|grid| grid.present().all(is_plain_integer)) {
        Kind::Integer
    } else {
        Kind::Number
    };
    let has_matching_labels = |sample: &FileSample| {
        sample.has_labels
            && sample.names.as_ref().is_some_and(|names| {
                names[1..].iter().zip(&sample.rows).all(|(name, row)| *name == row[0])
            })
    };
    let range = match (traits.diagonal, traits.row_sum) {
        (_, Some(sum)) => Some(("0", sum)),
        (Some("1"), _) if traits.is_symmetric => Some(("-1", "1")),
        _ => None,
    };
    let range = range
        .filter(|(min, max)| all(&|grid| grid.is_within(min, max)))
        .map(|(min, max)| format!("min = {min}, max = {max}"));
    let is_distances = traits.is_symmetric && all(&|grid| grid.is_within("0", "1e999"));
    let diagonal = traits.diagonal.map(|value| if value.is_empty() { "\"\"" } else { value });
    let is_full = all(&|grid| grid.0.iter().flatten().all(|cell| cell.value != Value::Missing));

    if is_numeric {
        draft.claims.extend(type_claim(cells, &kind));
    }
    let mut claim = |subject, rule, text: &str| draft.claims.push(Claim::new(subject, rule, text));
    if is_full {
        claim(cells, "required", "required = true");
    }
    if let Some(range) = range {
        claim(cells, "range", &range);
    } else if is_distances {
        claim(cells, "range", "min = 0");
    }
    if traits.is_striped {
        claim(cells, "below-equal", "below = \"equal\"");
        claim(cells, "right-different", "right = \"different\"");
    }
    if traits.is_square {
        claim(grid, "shape", "square = true");
    }
    if traits.is_symmetric {
        claim(grid, "symmetric", "symmetric = true");
    }
    if let Some(value) = diagonal {
        claim(grid, "diagonal", &format!("diagonal = {value}"));
    }
    if traits.is_square && samples.iter().all(has_matching_labels) {
        claim(grid, "labels-match", "labels-match = true");
    }
    if let Some(sum) = traits.row_sum {
        claim(each_row, "sum", &format!("sum = {sum}"));
    }
    if traits.is_latin {
        claim(each_row, "unique", "unique = true");
        claim(each_column, "unique", "unique = true");
    }

    let needs = |grid: &Grid| {
        [
            traits.is_symmetric.then(|| grid.symmetry()),
            traits.diagonal.map(|value| grid.diagonal(value)),
            traits.row_sum.map(|sum| grid.row_sum(sum)),
        ]
    };
    draft.tolerance = grids
        .iter()
        .flat_map(needs)
        .flatten()
        .flatten()
        .max()
        .filter(|&at| at > 0)
        .map(|at| TOLERANCES[at]);
}
