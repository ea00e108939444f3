//! JSON Schema, drafts 7 to 2020-12, for one row or for an array of rows.
//!
//! `keywords` reads the schema of a row, `columns` turns as much of it as it can into ordinary
//! rules, and `table` adds what is asked of all rows together.

mod columns;
mod formats;
mod keywords;
mod pattern;
mod references;
mod table;

pub(super) use table::{is_json_schema, translate};
