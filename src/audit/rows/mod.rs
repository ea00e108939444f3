//! Doubts that come from comparing a cell with the rest of its row, or a row with the others.

mod dependencies;
mod formulas;
mod reading;
mod repeats;
mod scales;
mod strays;

pub(super) use dependencies::broken_dependencies;
pub(super) use formulas::broken_formulas;
pub(super) use repeats::repeats;
pub(super) use scales::wrong_scales;
pub(super) use strays::strays;
