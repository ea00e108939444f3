//! Tells a grid whose cells are all of one kind, such as a matrix or a map, from a table.

use std::collections::HashSet;

use super::sample::{FileSample, is_code, markers, missing};
use crate::read::{Class, classify};
use crate::value::{Cell, Decimal, Kind, Missing};

/// Exact, the noise of floats, and the rounding of published figures.
const TOLERANCES: [f64; 5] = [0.0, 1e-9, 1e-6, 0.001, 0.02];

/// What sets one kind of grid apart from another.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Properties {
    /// Whether it keeps the built-in rule.
    pub is_striped: bool,
    pub is_square: bool,
    pub is_symmetric: bool,
    pub is_latin: bool,
    pub diagonal: Option<&'static str>,
    pub row_sum: Option<u8>,
}

/// Each of its tests gives the least tolerance with which it holds.
pub(crate) struct Grid<'a>(Vec<Vec<Cell<'a>>>);

impl<'a> Grid<'a> {
    pub(crate) fn of(sample: &'a FileSample, missing: &Missing) -> Grid<'a> {
        let rows = sample.rows.iter().map(|row| row.iter().skip(sample.has_labels.into()));
        let parse = |cell: &'a String| sample.parse(cell, &Kind::Untyped, missing);
        Grid(rows.map(|row| row.map(parse).collect()).collect())
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell<'a>> {
        self.0.iter().flatten().copied()
    }

    pub(crate) fn present(&self) -> impl Iterator<Item = Cell<'a>> {
        self.cells().filter(|cell| cell.value.is_present())
    }

    pub(crate) fn symmetry(&self) -> Option<f64> {
        let places = || (0..self.0.len()).flat_map(|row| (0..row).map(move |at| (row, at)));
        least(&TOLERANCES[..2], |tolerance| {
            places().all(|(row, at)| self.0[row][at].equals(self.0[at][row], Some(tolerance)))
        })
    }

    pub(crate) fn row_sum(&self, wanted: u8) -> Option<f64> {
        let wanted = Decimal::parse(&wanted.to_string())?;
        let gap = |row: &Vec<Cell>| {
            let numbers = row.iter().filter_map(|cell| cell.decimal());
            numbers.fold(wanted.clone(), |rest, number| rest.minus(&number)).abs()
        };
        let worst = self.0.iter().map(gap).max()?;
        least(&TOLERANCES, |tolerance| worst <= *tolerance)
    }

    pub(crate) fn diagonal(&self, wanted: &str) -> Option<f64> {
        let wanted = Kind::Untyped.parse_literal(wanted);
        least(&TOLERANCES[..2], |tolerance| {
            self.0.iter().enumerate().all(|(at, row)| row[at].equals(wanted, Some(tolerance)))
        })
    }
}

fn least(tolerances: &[f64], holds: impl Fn(&Decimal) -> bool) -> Option<f64> {
    let is_enough =
        |tolerance: &f64| Decimal::parse(&tolerance.to_string()).as_ref().is_some_and(&holds);
    tolerances.iter().copied().find(is_enough)
}

impl Properties {
    /// `None` for a table, whose columns each have a meaning of their own.
    pub(super) fn of(sample: &FileSample) -> Option<Properties> {
        // A word in the first row rules out all but stripes, which have no header.
        let first_cells = sample.rows.first()?.iter().skip(sample.has_labels.into());
        if sample.names.is_some()
            && first_cells.map(|cell| classify(cell.as_bytes())).any(|class| class == Class::Name)
        {
            return None;
        }
        let grid = Grid::of(sample, &missing(&markers(std::slice::from_ref(sample))));
        let (rows, width) = (&grid.0, grid.0.first()?.len());
        let is_equal = |a: &Cell, b: &Cell| a.equals(*b, None);
        let is_striped =
            rows.iter().all(|row| row.iter().zip(&rows[0]).all(|(a, b)| is_equal(a, b)))
                && rows[0].windows(2).all(|pair| !is_equal(&pair[0], &pair[1]));
        if is_striped && rows.len() >= 2 && width >= 2 && sample.names.is_none() {
            return Some(Properties { is_striped, ..Properties::default() });
        } else if grid.present().any(|cell| !cell.value.is_number() || is_code(cell))
            || rows.len() < 2
        {
            return None;
        }
        let is_square = sample.row_count == width as u64 && width >= 3;
        let distinct = |cells: &mut dyn Iterator<Item = &Cell>| {
            cells.map(|cell| cell.raw).collect::<HashSet<_>>().len()
        };
        let properties = Properties {
            is_square,
            is_symmetric: is_square && grid.symmetry().is_some(),
            is_latin: is_square
                && distinct(&mut rows.iter().flatten()) == width
                && rows.iter().all(|row| distinct(&mut row.iter()) == width),
            diagonal: ["0", "1", ""]
                .into_iter()
                .find(|wanted| is_square && grid.diagonal(wanted).is_some()),
            row_sum: [1, 100]
                .into_iter()
                .find(|&wanted| rows.len() >= 3 && width >= 2 && grid.row_sum(wanted).is_some()),
            is_striped: false,
        };
        let is_unnamed = sample.names.is_none() || sample.has_labels;
        let is_matrix = properties.is_symmetric
            || properties.is_latin
            || properties.row_sum.is_some()
            || (is_square && width >= 5 && is_unnamed);
        (is_matrix || (sample.names.is_none() && width > 12)).then_some(properties)
    }
}
