//! Broken shapes: a value that is not built like the others in its column.

mod capitals;
mod codes;
mod extras;
mod masks;

use super::doubt::Doubt;
use super::stretch::Stretch;

pub(super) fn search(stretch: &Stretch) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for (at, column) in stretch.columns.iter().enumerate() {
        doubts.extend(codes::search(at, column));
        doubts.extend(extras::units(at, column));
        doubts.extend(extras::marks(at, column));
        doubts.extend(capitals::search(at, column));
    }
    doubts
}
