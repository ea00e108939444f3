//! What a path says without a look at the disk: its ending, the part of a file that it names, and
//! the globs that match it.

mod endings;
mod glob;
mod glob_index;
mod parts;
mod spelling;

pub(crate) use endings::{COMPRESSED, Format, is_table_name, is_tsv_name, unpacked};
pub(crate) use glob::Globs;
pub(crate) use glob_index::GlobIndex;
pub(crate) use parts::{
    Container, as_part, file_on_disk, is_lock_file, is_zip_name, part_path, split_innermost,
    split_part,
};
pub(crate) use spelling::{
    absolute, folder_and_name, path_of, relative, shown, shown_from, without_dots,
};

pub(crate) const RULES_FILE: &str = "gridcheck.toml";
/// The names of a package's descriptor. If a folder has several, the first counts.
pub(crate) const DESCRIPTORS: [&str; 3] =
    ["datapackage.json", "datapackage.yaml", "datapackage.yml"];

pub(crate) fn is_descriptor(path: impl AsRef<std::path::Path>) -> bool {
    DESCRIPTORS.iter().any(|name| path.as_ref().ends_with(name))
}
