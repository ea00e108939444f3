//! A plan, and the rules that run on it.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::batch::Hint;
use super::rule::{Filter, Rule, TableRule};
use super::sink::Sink;
use crate::plan::{Check, Plan};
use crate::read::ReadOptions;

/// One `[[check]]` or one Table Schema: the columns that it reads, and its rules.
#[derive(Default)]
pub(crate) struct CheckRules {
    pub check: Arc<Check>,
    /// Its `when`.
    pub filter: Option<Arc<dyn Filter>>,
    pub rules: Vec<Box<dyn Rule>>,
}

impl CheckRules {
    pub(crate) fn add(&mut self, rule: impl Rule + 'static) {
        self.rules.push(Box::new(rule));
    }
}

impl Deref for CheckRules {
    type Target = Check;

    fn deref(&self) -> &Check {
        &self.check
    }
}

impl DerefMut for CheckRules {
    fn deref_mut(&mut self) -> &mut Check {
        Arc::make_mut(&mut self.check)
    }
}

/// All that is done with one file. Files with the same checks share it.
#[derive(Clone, Default)]
pub(crate) struct Program {
    pub plan: Plan,
    /// For each check of the plan.
    pub checks: Vec<Arc<CheckRules>>,
    pub table_rules: &'static [&'static dyn TableRule],
    pub hint: Option<Hint>,
    /// Each makes a sink for every file.
    pub sinks: Vec<fn() -> Box<dyn Sink>>,
    /// Whether a row that repeats a faultless row above it is sure to be faultless too.
    pub allows_folding: bool,
}

impl Program {
    pub(crate) fn new(options: ReadOptions, mut checks: Vec<Arc<CheckRules>>) -> Program {
        // A check that only warns must not claim a cell before a stricter one has seen it.
        checks.sort_by_key(|check| check.is_warning());
        let mut rules = checks.iter().flat_map(|check| &check.rules);
        Program {
            allows_folding: options.comment_rows().is_empty()
                && rules.all(|rule| rule.allows_folding()),
            plan: Plan::new(options, checks.iter().map(|rules| Arc::clone(&rules.check)).collect()),
            checks,
            ..Program::default()
        }
    }

    /// It has no rules, and finds a table in the same place as `plan` does.
    pub(crate) fn rereading(plan: &Plan) -> Program {
        let mut program = Program::new(plan.options.clone(), Vec::new());
        program.plan.names.clone_from(&plan.names);
        program.plan.inherited_names.clone_from(&plan.inherited_names);
        program
    }
}
