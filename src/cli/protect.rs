//! Files that no report may replace. The library protects the tables of a run.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use gridcheck::Error;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::de::DeTable;

/// No rules file or descriptor is larger.
const MAX_RULES_BYTES: u64 = 16 << 20;

/// The keys that mark a Table Schema, a Data Package and a dialect. No report has them.
#[derive(Deserialize)]
struct DescriptorKeys {
    fields: Option<IgnoredAny>,
    resources: Option<IgnoredAny>,
    delimiter: Option<IgnoredAny>,
}

/// Fails if `report` is one of `inputs`, a rules file or a descriptor.
pub fn check_target(report: &Path, inputs: &[&PathBuf]) -> Result<(), Error> {
    let Some(real) = report.canonicalize().ok().filter(|real| real.is_file()) else {
        return Ok(());
    };
    let why = if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
        "is both an input and a report"
    } else if has_reserved_name(report) || has_reserved_name(&real) || holds_rules(&real) {
        "is a rules file or a descriptor, which no report replaces"
    } else {
        return Ok(());
    };
    Err(Error::Usage(format!("{} {why}", report.display())))
}

fn has_reserved_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name == "gridcheck.toml" || name.ends_with("datapackage.json")
}

/// A rules file that is extended may have any name, and no report is TOML.
fn holds_rules(path: &Path) -> bool {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_RULES_BYTES).read_to_end(&mut bytes));
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(&bytes);
    // No report is YAML.
    let is_yaml = path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
    read.is_ok() && (is_descriptor(&text) || is_toml(&text) || is_yaml)
}

fn is_toml(text: &str) -> bool {
    DeTable::parse(text).is_ok_and(|table| !table.get_ref().is_empty())
}

fn is_descriptor(text: &str) -> bool {
    text.trim_start().starts_with('{')
        && serde_json::from_str::<DescriptorKeys>(text)
            .is_ok_and(|keys| keys.fields.or(keys.resources).or(keys.delimiter).is_some())
}
