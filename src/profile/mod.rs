//! What a column holds, in a size that does not grow with the rows: for `init`, for `--audit`, and
//! for the HTML page. Profiles of several files can be merged.

mod bins;
mod cells;
mod column;
mod dictionary;
mod frequent;
mod long_integers;
mod meaning;
mod numbers;
mod placeholders;
mod summary;
mod values;

pub(crate) use cells::ColumnCells;
pub(crate) use column::ColumnProfile;
pub(crate) use dictionary::{Dictionary, Distinct};
pub(crate) use meaning::{Letters, Meaning};
pub(crate) use numbers::{NumberProfile, Quantiles};
pub(crate) use placeholders::looks_like_placeholder;
pub(crate) use summary::plain_number;
pub(crate) use values::ValueCounts;

#[cfg(test)]
mod tests;
