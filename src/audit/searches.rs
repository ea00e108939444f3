//! The searches that compare the cells of a stretch with each other.

use super::doubt::Doubt;
use super::stretch::Stretch;
use super::{rows, shapes, typos};

pub(super) const ALL: &[fn(&Stretch) -> Vec<Doubt>] = &[
    rows::broken_dependencies,
    rows::broken_formulas,
    rows::repeats,
    rows::strays,
    rows::wrong_scales,
    shapes::search,
    typos::search,
];
