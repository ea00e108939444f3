//! A table that is named by where it lies from the one that is checked.

use std::path::{Path, PathBuf};

use crate::paths::{Container, as_part, part_path, split_innermost};

/// A table that a rule finds beside each file that it checks.
pub(crate) struct Sibling {
    pub name: String,
    /// The columns of the key, as they are written.
    pub columns: Vec<String>,
    /// Its `where`.
    pub condition: Option<KeyFilter>,
}

impl Sibling {
    /// Where to look for it, in order. Beside a sheet are the other sheets, and then the files
    /// beside the workbook.
    pub(crate) fn places(&self, table: &Path) -> Vec<PathBuf> {
        let Some((file, part)) = as_part(table).and(split_innermost(table)) else {
            return vec![table.with_file_name(&self.name)];
        };
        if Container::of(file) == Some(Container::Workbook) {
            return [vec![part_path(file, &self.name)], self.places(file)].concat();
        }
        let folder = &part[..part.rfind('/').map_or(0, |at| at + 1)];
        vec![part_path(file, &format!("{folder}{}", self.name))]
    }
}

/// The `where` of a reference. Only the rows for which it is true have keys.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KeyFilter {
    pub text: String,
    /// Whether its check has `trim = false`.
    pub keeps_spaces: bool,
}
