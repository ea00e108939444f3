//! What rules are written in: TOML and JSON that know their positions, paths and globs.

mod endings;
mod glob;
mod glob_index;
mod node;
mod parts;
mod paths;
mod strings;
mod text;

pub(crate) use endings::{COMPRESSED, is_table_name, is_tsv_name, unpacked};
pub(crate) use glob::Globs;
pub(crate) use glob_index::GlobIndex;
pub(crate) use node::{Data, Mistake, Node};
pub(crate) use parts::{
    Container, as_part, file_on_disk, is_lock_file, is_zip_name, part_path, split_innermost,
    split_part,
};
pub(crate) use paths::{absolute, folder_and_name, relative, shown, shown_from, without_dots};
pub(crate) use text::Document;

pub(crate) const RULES_FILE: &str = "gridcheck.toml";
pub(crate) const DESCRIPTOR: &str = "datapackage.json";
