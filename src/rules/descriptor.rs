//! What is wrong with a Table Schema or a Data Package itself.

use crate::findings::{About, Example};
use crate::paths::RULES_FILE;
use crate::result::Severity;
use crate::rules::Family;

pub(super) const FAMILY: Family =
    Family { rules: &[&UNSUPPORTED, &DESCRIPTOR], ..Family::WITHOUT_KEYS };

pub(crate) static UNSUPPORTED: About = About::new(
    "unsupported",
    "A schema or a package asks for nothing that gridcheck cannot check.",
    "Inline data, a format that is not read, a foreign key that leads nowhere, or a constraint that is unknown or misplaced makes the run exit 2. If `severity` lowers this rule, the rest is checked.",
    Example {
        name: "schema.json",
        ..Example::new(
            "schema = \"schema.json\"\n[severity]\nunsupported = \"warning\"",
            br#"{"fields": [{"name": "tags", "type": "array"}]}"#,
            br#"{"fields": [{"name": "tags", "type": "array", "constraints": {"jsonSchema": {}}}]}"#,
        )
        .beside("data.csv", "tags\n[]\n")
    },
);

pub(crate) static DESCRIPTOR: About = About::new(
    "descriptor",
    "A descriptor has no near miss of a key that matters.",
    "A key such as `primaryKeys`, or `foreignKeys` outside its schema, is valid metadata that checks nothing. A resource whose name has another letter case on disk is checked, with this warning.",
    Example {
        name: "schema.json",
        ..Example::new(
            "schema = \"schema.json\"",
            br#"{"fields": [{"name": "id"}], "primaryKey": ["id"]}"#,
            br#"{"fields": [{"name": "id"}], "primaryKeys": ["id"]}"#,
        )
        .beside("data.csv", "id\n1\n")
    },
).warning();

/// Why a file with these `notes` cannot be checked, unless `severities` lower `unsupported`.
pub(crate) fn refusal(
    notes: &[(&About, String)],
    severities: &[(String, Option<Severity>)],
) -> Option<String> {
    let mut unsupported = notes.iter().filter(|(rule, _)| rule.id == UNSUPPORTED.id);
    let (_, first) = unsupported.next()?;
    if severities.iter().any(|(id, level)| id == UNSUPPORTED.id && *level != Some(Severity::Error))
    {
        return None;
    }
    let more = match unsupported.count() {
        0 => String::new(),
        count => format!(" (and {count} more)"),
    };
    Some(format!(
        "{first}{more}; to check the rest, put severity.unsupported = \"off\" at the top of {RULES_FILE}"
    ))
}
