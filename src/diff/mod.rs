//! What has changed between two versions of a table, for `gridcheck diff`.
//!
//! The rows are paired as they are for the `change` rule. Around that, `tables` pairs the files,
//! `sample` reads the top of each version, `columns` and `key` settle what to compare by, and `rows`
//! keeps the rows that differ.

mod columns;
mod compare;
mod key;
mod result;
mod rows;
mod sample;
mod tables;
mod version;

pub use result::{Change, ColumnDiff, DiffSummary, KeyOrigin, RowDiff, TableDiff};
pub(crate) use tables::of_paths;
