//! What a column holds, in a size that does not grow with the rows: for `init`, for `--audit`, and
//! for the HTML page. Profiles of several files can be merged.

mod bins;
mod column;
mod frequent;
mod long_integers;
mod numbers;
mod placeholders;
mod summary;
mod values;

pub(crate) use column::ColumnProfile;
pub(crate) use numbers::{NumberProfile, Quantiles};
pub(crate) use placeholders::looks_like_placeholder;
pub(crate) use summary::plain_number;
pub(crate) use values::{Meaning, ValueCounts};

#[cfg(test)]
mod tests;
