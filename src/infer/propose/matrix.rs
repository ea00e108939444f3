//! The rules of a grid whose cells are all of one kind: matrices, maps and stripes.

use super::column::{is_plain_integer, type_rule};
use crate::infer::draft::{Draft, Subject};
use crate::infer::rule::{Bounds, Relation, Rule};
use crate::infer::study::{FileSample, Grid, Properties, missing};
use crate::value::{Cell, Kind, Value};

pub(super) fn propose(properties: &Properties, samples: &[FileSample], draft: &mut Draft) {
    let &Properties { is_striped, is_square, is_symmetric, is_latin, diagonal, row_sum } =
        properties;
    let missing = missing(&draft.markers);
    let grids: Vec<Grid> = samples.iter().map(|sample| Grid::of(sample, &missing)).collect();
    let present = || grids.iter().flat_map(Grid::present);

    let cells = draft.section(Subject::Cells);
    if present().all(|cell| cell.value.is_number()) {
        cells.add(type_rule(if present().all(is_plain_integer) {
            &Kind::Integer
        } else {
            &Kind::Number
        }));
    }
    let is_full = grids.iter().flat_map(Grid::cells).all(|cell| cell.value != Value::Missing);
    cells.add(is_full.then_some(Rule::Required));
    let shares_or_correlations = match (diagonal, row_sum) {
        (_, Some(sum)) => Bounds::new(0.0, sum.into()),
        (Some("1"), _) if is_symmetric => Bounds::new(-1.0, 1.0),
        _ => None,
    };
    let distances = Bounds::at_least(0.0).filter(|_| is_symmetric);
    let mut ranges = shares_or_correlations.into_iter().chain(distances);
    cells.add(ranges.find(|range| are_within(present(), range)).map(Rule::Range));
    if is_striped {
        cells.add([Rule::Below(Relation::Equal), Rule::RightDifferent]);
    }

    let grid = draft.section(Subject::Grid);
    grid.add(is_square.then_some(Rule::Square));
    grid.add(is_symmetric.then_some(Rule::Symmetric));
    grid.add(diagonal.map(Rule::Diagonal));
    grid.add((is_square && samples.iter().all(has_matching_labels)).then_some(Rule::LabelsMatch));
    draft.section(Subject::EachRow).add(row_sum.map(Rule::Sum));
    draft.section(Subject::EachRow).add(is_latin.then_some(Rule::Unique));
    draft.section(Subject::EachColumn).add(is_latin.then_some(Rule::Unique));

    let tolerances = grids.iter().flat_map(|grid| {
        let symmetry = if is_symmetric { grid.symmetry() } else { None };
        let diagonal = diagonal.and_then(|cell| grid.diagonal(cell));
        [symmetry, diagonal, row_sum.and_then(|sum| grid.row_sum(sum))]
    });
    draft.tolerance = tolerances.flatten().filter(|&tolerance| tolerance > 0.0).reduce(f64::max);
}

fn has_matching_labels(sample: &FileSample) -> bool {
    let are_labels = |names: &Vec<String>| {
        names[1..].iter().zip(&sample.rows).all(|(name, row)| *name == row[0])
    };
    sample.has_labels && sample.names.as_ref().is_some_and(are_labels)
}

fn are_within<'a>(mut cells: impl Iterator<Item = Cell<'a>>, range: &Bounds) -> bool {
    let texts = [range.min, range.max].map(|bound| bound.map(|bound| bound.to_string()));
    let [min, max] = texts.each_ref().map(|text| Some(Kind::Number.parse_literal(text.as_ref()?)));
    let is_at_most = |low: Cell, high: Cell| low.order(high).is_some_and(|order| order.is_le());
    cells.all(|cell| is_at_most(min.unwrap_or(cell), cell) && is_at_most(cell, max.unwrap_or(cell)))
}
