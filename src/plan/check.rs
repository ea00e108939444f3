//! Which columns a check names, how it reads them, and which rows it takes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::dataset::DatasetKey;
use super::name_glob::NameGlob;
use super::sibling::Sibling;
use super::written::Written;
use crate::findings::{Allowance, Findings};
use crate::result::{Setting, Severity};
use crate::value::{Decimal, Kind, Missing};

/// One `[[check]]`, or one Table Schema.
#[derive(Clone, Default)]
pub(crate) struct Check {
    /// The columns that the check names. A [`ColumnRef`] points into this list.
    pub columns: Vec<Column>,
    /// The keys that its rules need to have seen in other files, each with its columns.
    pub dataset_keys: Vec<(DatasetKey, Vec<ColumnRef>)>,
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
    /// `trim = false`: the spaces around a cell are part of it.
    pub keeps_spaces: bool,
    pub tolerance: Option<Decimal>,
    pub severity: Option<Severity>,
    /// Its own words, which are shown with its findings.
    pub message: Option<Arc<str>>,
    /// The tables beside the file that its rules refer to.
    pub siblings: Vec<Arc<Sibling>>,
    pub allowances: Allowances,
    pub written: Written,
    /// The columns that `when` reads.
    pub when_columns: Vec<ColumnRef>,
    /// The `when` as text, so that checks which select the same rows can be recognised. Empty for a
    /// check that takes all rows.
    pub condition: String,
    pub group_by: Vec<ColumnRef>,
    pub order_by: Vec<ColumnRef>,
    pub unique_keys: Vec<Vec<ColumnRef>>,
    /// `None` if no rule of the check asks for the previous version.
    pub comparison: Option<Comparison>,
}

/// What a check needs of the previous version.
#[derive(Clone, Default)]
pub(crate) struct Comparison {
    /// Whether that is the file before this one in a series, and not its own past.
    pub is_series: bool,
    /// Whether a rule asks about single rows, and not only about totals.
    pub pairs_rows: bool,
    /// The columns that pair the rows. With none, whole rows are paired.
    pub key: Vec<ColumnRef>,
    /// Whether each row has a digest, which tells an edited row from an equal one.
    pub has_digests: bool,
    /// Whether that digest is of all columns, and not only of the key and the kept ones.
    pub compares_all: bool,
    /// Old columns, counted from 0, that are left out of it all the same.
    pub left_out: Vec<usize>,
    /// The columns whose old values are needed.
    pub kept: Vec<ColumnRef>,
    /// Whether a rule may fail if the table is deleted.
    pub minds_deletion: bool,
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

    pub(crate) fn keys(&self) -> impl Iterator<Item = &DatasetKey> {
        self.dataset_keys.iter().map(|(key, _)| key)
    }

    /// Gives what `out` takes from now on this check's severity and message.
    pub(crate) fn enter(&self, out: &mut Findings) {
        out.check_severity = self.severity;
        out.check_message.clone_from(&self.message);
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

    /// Notes that a rule needs the old values of `target`.
    pub(crate) fn keep_previous(&mut self, target: ColumnRef) {
        let comparison = self.comparison.get_or_insert_default();
        comparison.pairs_rows = true;
        comparison.kept.push(target);
    }

    /// Has whole rows compared with those of the previous version.
    pub(crate) fn compare_rows(&mut self) {
        self.typing(ColumnRef::Cells);
        let comparison = self.comparison.get_or_insert_default();
        (comparison.pairs_rows, comparison.has_digests, comparison.compares_all) =
            (true, true, true);
    }

    /// Names each column that `glob` matches.
    pub(crate) fn glob(&mut self, glob: NameGlob) -> ColumnRef {
        let target = self.column(Selector::Glob(glob.text.clone()));
        if let ColumnRef::Column(at) = target {
            self.globs.insert(at, glob);
        }
        target
    }
}

/// The cells that a rule looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ColumnRef {
    Cells,
    Column(usize),
}

#[derive(Clone)]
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
    /// Its `type` in a rules file.
    pub setting: Option<Setting>,
    /// What its rules need, such as numbers for `min = 0`.
    pub needed: Option<Kind>,
    /// Whether a rule reads the column to its right as well.
    pub reaches_right: bool,
}

/// The allowances of one check.
#[derive(Clone, Default)]
pub(crate) struct Allowances {
    pub of_check: Option<Allowance>,
    pub of_targets: Vec<(ColumnRef, Allowance)>,
    /// The target of each rule that stands under `cells` or a column. Those rules come first.
    pub rule_targets: Vec<ColumnRef>,
}

impl Allowances {
    pub(crate) fn is_empty(&self) -> bool {
        self.of_check.is_none() && self.of_targets.is_empty()
    }

    pub(super) fn of_target(&self, target: ColumnRef) -> Option<&Allowance> {
        self.of_targets.iter().find(|(own, _)| *own == target).map(|(_, allowance)| allowance)
    }
}
