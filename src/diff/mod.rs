//! What has changed between two versions of a table, for `gridcheck diff`.
//!
//! The rows are paired as they are for the `change` rule. Before that, `paths` or `previous` pairs the
//! files. Then `table` takes each pair through its steps: `sample` reads the top of each version,
//! `columns` and `key` settle what to compare by, and `rows` keeps the rows that differ.

mod columns;
mod comparer;
mod key;
mod paths;
mod previous;
mod result;
mod rows;
mod sample;
mod table;
mod version;

pub(crate) use paths::of_paths;
pub(crate) use previous::with_previous;
pub use result::{Change, ColumnDiff, DiffSummary, KeyOrigin, RowDiff, TableDiff};
pub(crate) use table::find_key;
pub(crate) use version::{Run, Version, joint_hash, value_hash};
