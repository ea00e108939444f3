//! Joins the checks and the schemas that govern one file into its program.

use std::sync::Arc;

use super::entry::{Entry, checks, options, schemas};
use super::{RuleOrigins, RulesFile};
use crate::audit;
use crate::engine::{CheckRules, Program};
use crate::plan::{Plan, RowPolicy};
use crate::read::ReadOptions;
use crate::rules::{self, neighbour};
use crate::schema::Schema;

/// For a file that nothing governs.
pub(super) fn without_rules(origins: &RuleOrigins) -> Program {
    let options = ReadOptions { guess_text_header: origins.audits, ..origins.flags.clone() };
    let checks = if origins.audits { Vec::new() } else { vec![Arc::new(neighbour::built_in())] };
    with_audit(origins, options, checks)
}

fn with_audit(
    origins: &RuleOrigins,
    options: ReadOptions,
    mut checks: Vec<Arc<CheckRules>>,
) -> Program {
    checks.extend(origins.audits.then(|| Arc::clone(&audit::CHECK)));
    let mut program = rules::program(options, checks);
    program.sinks.extend(origins.audits.then_some(audit::sink as fn() -> _));
    program.sinks.extend(origins.trial.as_ref().map(|trial| trial.sink));
    program
}

pub(super) fn program(
    origins: &RuleOrigins,
    rules: Option<&RulesFile>,
    entries: &[&Entry],
    schema: Option<&Schema>,
) -> Program {
    let schemas = schemas(entries, schema);
    let policies =
        entries.iter().map(|entry| entry.policy).chain(schemas.clone().map(|schema| schema.policy));
    let program =
        with_audit(origins, origins.flags.or(&options(entries, schema)), checks(entries, schema));
    let plan = Plan {
        checks_left_out: rules.map_or(0, |rules| rules.entries.len() - entries.len()),
        is_unmatched: rules.is_some() && entries.is_empty() && schema.is_none(),
        severities: rules.map(|rules| rules.severities.clone()).unwrap_or_default(),
        baseline: rules.and_then(|rules| rules.baseline.clone()),
        config: rules
            .map(|rules| &rules.document.name)
            .or(schema.map(|schema| &schema.name))
            .cloned(),
        policy: policies.fold(RowPolicy::default(), RowPolicy::or),
        notes: schemas.clone().flat_map(|schema| schema.notes.clone()).collect(),
        inherited_names: schema.and_then(|schema| schema.inherited_names.clone()),
        lookups: schemas.flat_map(|schema| schema.lookups.clone()).collect(),
        ..program.plan
    };
    Program { plan, ..program }
}
