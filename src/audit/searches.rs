//! The searches that compare the cells of a stretch with each other.

use super::doubt::Doubt;
use super::stretch::Stretch;

pub(super) const ALL: &[fn(&Stretch) -> Vec<Doubt>] = &[];
