//! Everything that is to be read in one file, whichever flag, rules file or schema asked for it.

use std::path::PathBuf;
use std::sync::Arc;

use super::check::{Check, Selector};
use super::dataset::IndexUse;
use super::lookup::{HeaderSlot, Lookup};
use super::sibling::Sibling;
use super::typing::Scopes;
use crate::findings::About;
use crate::keys::KeySet;
use crate::read::ReadOptions;
use crate::result::Severity;

#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub options: ReadOptions,
    pub policy: RowPolicy,
    pub checks: Vec<Arc<Check>>,
    /// For each check, those from which it may borrow a column's type.
    pub scopes: Vec<Scopes>,
    /// How many checks of the rules file do not match.
    pub checks_left_out: usize,
    /// Whether a rules file governs the file, and has nothing to say of it.
    pub is_unmatched: bool,
    /// By rule id. `None` turns a rule off.
    pub severities: Vec<(String, Option<Severity>)>,
    /// The rules file, as results name it.
    pub config: Option<String>,
    /// Findings about the plan itself, which each of its files repeats.
    pub notes: Vec<(&'static About, String)>,
    /// The other files without which this one cannot be checked, each with the reason in words.
    pub lookups: Vec<(Arc<Lookup>, String)>,
    /// For each of the checks' dataset keys, by id. Only a run fills them in, for one file.
    pub indexes: Vec<IndexUse>,
    /// The keys of each of the checks' siblings. Only a run fills them in, for one file.
    pub sibling_keys: Vec<(Arc<Sibling>, Arc<KeySet>)>,
    /// Whether only the columns of the dataset keys need be parsed.
    pub reads_only_keys: bool,
    /// The names in the first part of the table, if this file is a later one.
    pub inherited_names: Option<HeaderSlot>,
    /// The column names that the checks use, in lower case and sorted.
    pub names: Vec<String>,
    /// Whether any check has `allow`.
    pub has_allowances: bool,
    /// The baseline that the rules file names, absolute.
    pub baseline: Option<PathBuf>,
    /// Whether an empty cell is a null, and so is missing whatever the markers are.
    pub has_nulls: bool,
    /// Whether the table is read as the previous version of another.
    pub is_previous: bool,
}

impl Plan {
    pub(crate) fn siblings(&self) -> impl Iterator<Item = &Arc<Sibling>> {
        self.checks.iter().flat_map(|check| &check.siblings)
    }

    pub(crate) fn new(options: ReadOptions, checks: Vec<Arc<Check>>) -> Plan {
        let columns = checks.iter().flat_map(|check| &check.columns);
        let mut names = Vec::from_iter(columns.filter_map(|column| match &column.selector {
            Selector::Name(name) | Selector::Glob(name) => Some(name.trim().to_lowercase()),
            _ => None,
        }));
        names.sort_unstable();
        names.dedup();
        Plan {
            names,
            scopes: Scopes::of(&checks),
            has_allowances: checks.iter().any(|check| !check.allowances.is_empty()),
            options,
            checks,
            ..Plan::default()
        }
    }
}

/// What a plan says of the rows that no rule gets to see. The default is the built-in rule's:
/// a blank row is a warning, and a table must have rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowPolicy {
    pub blank_rows_are_errors: bool,
    /// Whether a rule limits missing cells. In a table of one column, a blank row is such a cell.
    pub requires_cells: bool,
    /// Whether a row of empty cells, such as `,,`, would fail. An empty line is not one.
    pub forbids_empty_cells: bool,
    pub allows_header_only: bool,
    pub allows_empty_file: bool,
}

impl RowPolicy {
    /// Each part holds if either policy asks for it.
    pub(crate) fn or(self, other: RowPolicy) -> RowPolicy {
        RowPolicy {
            blank_rows_are_errors: self.blank_rows_are_errors || other.blank_rows_are_errors,
            requires_cells: self.requires_cells || other.requires_cells,
            forbids_empty_cells: self.forbids_empty_cells || other.forbids_empty_cells,
            allows_header_only: self.allows_header_only || other.allows_header_only,
            allows_empty_file: self.allows_empty_file || other.allows_empty_file,
        }
    }
}
