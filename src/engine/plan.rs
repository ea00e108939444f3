//! Everything that is to be checked in one file, whichever flag, rules file or schema asked for it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::reading::Circles;
use super::{
    About, Allowances, Choices, DatasetKey, HeaderSlot, IndexUse, Lookup, NameGlob, RowPolicy,
    Rule, TableRule,
};
use crate::read::ReadOptions;
use crate::result::Severity;
use crate::value::{Decimal, Kind, Missing};

#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub options: ReadOptions,
    pub policy: RowPolicy,
    pub table_rules: &'static [&'static dyn TableRule],
    /// The checks of severity `warning` come last.
    pub checks: Vec<Arc<Check>>,
    /// For each check, the circles of checks from which it may borrow a column's type.
    pub circles: Vec<Circles>,
    /// How many checks of the rules file do not match.
    pub checks_left_out: usize,
    /// Whether a rules file governs the file, and has nothing to say of it.
    pub is_unmatched: bool,
    /// By rule id. `None` turns a rule off.
    pub severities: Vec<(String, Option<Severity>)>,
    /// The rules file, as results name it.
    pub config: Option<String>,
    /// Warnings about the plan itself, which each of its files repeats.
    pub notes: Vec<(&'static About, String)>,
    /// The other files without which this one cannot be checked, each with the reason in words.
    pub lookups: Vec<(Arc<Lookup>, String)>,
    /// For each of the checks' [`DatasetKey`]s, by id. Only a run fills them in, for one file.
    pub indexes: Vec<IndexUse>,
    /// Whether the file is read only to fill them.
    pub is_survey: bool,
    /// The names in the first part of the table, if this file is a later one.
    pub inherited_names: Option<HeaderSlot>,
    /// The column names that the checks use, in lower case and sorted.
    pub names: Vec<String>,
    /// Whether a row that repeats a faultless row above it is sure to be faultless too.
    pub allows_folding: bool,
    /// Whether any check has `allow`.
    pub has_allowances: bool,
    /// The baseline that the rules file names, absolute.
    pub baseline: Option<PathBuf>,
    /// Whether an empty cell is a null, and so is missing whatever the markers are.
    pub has_nulls: bool,
}

impl Plan {
    pub(crate) fn new(
        table_rules: &'static [&'static dyn TableRule],
        options: ReadOptions,
        mut checks: Vec<Arc<Check>>,
    ) -> Plan {
        checks.sort_by_key(|check| check.is_warning());
        let names =
            checks.iter().flat_map(|check| &check.columns).filter_map(|column| {
                match &column.selector {
                    Selector::Name(name) | Selector::Glob(name) => Some(name.trim().to_lowercase()),
                    _ => None,
                }
            });

        let mut names: Vec<String> = names.collect();
        names.sort_unstable();
        names.dedup();
        Plan {
            names,
            circles: Circles::of(&checks),
            allows_folding: options.comment_rows().is_empty()
                && checks.iter().flat_map(|check| &check.rules).all(|rule| rule.allows_folding()),
            has_allowances: checks.iter().any(|check| !check.allowances.is_empty()),
            options,
            table_rules,
            checks,
            ..Plan::default()
        }
    }

    /// This plan, cut down to what it takes to fill `indexes`.
    pub(crate) fn for_survey(&self, indexes: Vec<IndexUse>) -> Plan {
        Plan { indexes, is_survey: true, table_rules: &[], has_allowances: false, ..self.clone() }
    }

    /// The rules of `check` that are run, each with its place in the check.
    pub(super) fn rules_of<'a>(
        &self,
        check: &'a Check,
    ) -> impl Iterator<Item = (usize, &'a dyn Rule)> + use<'a> {
        let (rules, is_survey) = (check.rules.iter().map(|rule| &**rule), self.is_survey);
        rules.enumerate().filter(move |(_, rule)| !is_survey || rule.fills_index())
    }
}

/// One `[[check]]`, or one Table Schema.
#[derive(Default)]
pub(crate) struct Check {
    pub rules: Vec<Box<dyn Rule>>,
    /// The columns that the check names. A [`ColumnRef`] points into this list.
    pub columns: Vec<Column>,
    /// The keys that its rules need to have seen in other files.
    pub dataset_keys: Vec<DatasetKey>,
    /// The place in `columns` of each selector.
    pub places: HashMap<Selector, usize>,
    /// The globs among `columns`, by their places there.
    pub globs: BTreeMap<usize, NameGlob>,
    /// The places in `columns` of those that a file may lack.
    pub optional: HashSet<usize>,
    /// Whether a rule fails where there are no values, as a mean does.
    pub needs_values: bool,
    /// How to read every data cell, if any rule looks at them all.
    pub cells: Option<Typing>,
    /// `None` if the check does not say, and so takes the markers that others give a column.
    pub missing: Option<Missing>,
    pub tolerance: Option<Decimal>,
    pub severity: Option<Severity>,
    pub allowances: Allowances,
    pub when: Vec<(ColumnRef, Choices)>,
    /// The columns that a `when` expression reads.
    pub when_columns: Vec<ColumnRef>,
    /// The `when` as text, so that checks which select the same rows can be recognised. Empty for a
    /// check that takes all rows.
    pub condition: String,
    pub group_by: Vec<ColumnRef>,
    /// Whether `--audit` added it, and no rules asked for it.
    pub is_audit: bool,
}

impl Check {
    /// Names a column, if the check has not named it before.
    pub(crate) fn column(&mut self, selector: Selector) -> ColumnRef {
        ColumnRef::Column(*self.places.entry(selector).or_insert_with_key(|selector| {
            self.columns.push(Column {
                selector: selector.clone(),
                typing: Typing::default(),
                missing: None,
            });
            self.columns.len() - 1
        }))
    }

    pub(crate) fn is_warning(&self) -> bool {
        self.severity == Some(Severity::Warning)
    }

    /// Also makes sure that the target's cells are read.
    pub(crate) fn typing(&mut self, target: ColumnRef) -> &mut Typing {
        match target {
            ColumnRef::Cells => self.cells.get_or_insert_default(),
            ColumnRef::Column(at) => &mut self.columns[at].typing,
        }
    }

    pub(crate) fn add(&mut self, rule: impl Rule + 'static) {
        self.rules.push(Box::new(rule));
    }
}

/// The cells that a rule looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ColumnRef {
    Cells,
    Column(usize),
}

pub(crate) struct Column {
    pub selector: Selector,
    pub typing: Typing,
    /// Replaces the check's markers.
    pub missing: Option<Missing>,
}

/// How a column is found in a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Selector {
    Name(String),
    /// Counted from 0.
    Position(usize),
    /// Each column whose name matches.
    Glob(String),
    /// A schema's field. The schema's own rule reports it if it is absent.
    Field {
        name: String,
        position: Option<usize>,
        ignore_case: bool,
    },
}

impl Selector {
    /// `#3` is the third column, and anything else a name.
    pub(crate) fn parse(text: &str) -> Selector {
        let position =
            text.strip_prefix('#').and_then(|digits| digits.parse::<usize>().ok()?.checked_sub(1));
        position.map_or_else(|| Selector::Name(text.into()), Selector::Position)
    }
}

/// What a check says of a column's type.
#[derive(Clone, Debug, Default)]
pub(crate) struct Typing {
    pub declared: Option<Kind>,
    /// What its rules need, such as numbers for `min = 0`.
    pub needed: Option<Kind>,
    /// Whether a rule reads the column to its right as well.
    pub reaches_right: bool,
}
