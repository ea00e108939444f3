//! From flags, rules files and descriptors to the plan for each file.

mod allow;
mod entry;
mod extends;
mod file_choice;
mod folders;
mod join;
mod json_schema;
mod keys;
mod origins;
mod resolve;
mod rules_file;

pub(crate) use file_choice::FileChoice;
pub(crate) use json_schema::json_schema;
pub(crate) use keys::keys;
pub(crate) use origins::{NamedRules, RuleOrigins, Trial};
pub(crate) use resolve::Resolver;
pub(crate) use rules_file::RulesFile;
