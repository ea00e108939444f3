//! Table Schema, Data Package and JSON Schema, translated into the checks that a rules file makes.

mod dialect;
mod fields;
mod foreign;
mod formats;
mod inner_table;
mod json;
mod keys;
mod letter_case;
mod links;
mod notes;
mod package;
mod pattern;
mod regex_text;
mod resource;
mod table;
mod types;

use notes::Notes;
pub(crate) use package::Package;
pub(crate) use table::Schema;
