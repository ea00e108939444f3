//! The keys of `gridcheck.toml`: its own, the reading options, and those of the rules.

use crate::document::{Mistake, Node};
use crate::read::{OPTIONS, Takes};
use crate::rules::{FAMILIES, Key, Scope};

const SEVERITIES: &str =
    r#"{"type": "object", "additionalProperties": {"enum": ["error", "warning", "off"]}}"#;

const ALLOWANCE: &str = r#"{"type": ["integer", "string"], "minimum": 0, "pattern": "%$"}"#;

const OWN_KEYS: &[Key] = &[
    Key::new(
        Scope::Top,
        "check",
        r##"{"type": "array", "items": {"$ref": "#/definitions/check"}}"##,
        "The checks, each a `[[check]]`. Every one whose `files` match applies.",
    ),
    Key::new(
        Scope::Top,
        "extends",
        Key::TEXTS,
        "Other rules files, whose checks apply as if they were written here.",
    ),
    Key::new(
        Scope::Top,
        "exclude",
        Key::TEXTS,
        "Globs for files and folders that the walk leaves out.",
    ),
    Key::new(
        Scope::Top,
        "severity",
        SEVERITIES,
        "`\"error\"`, `\"warning\"` or `\"off\"`, by rule id.",
    ),
    Key::new(
        Scope::Top,
        "baseline",
        Key::TEXT,
        "A file of violations to accept, as `--write-baseline` writes it.",
    ),
    Key::new(
        Scope::Check,
        "files",
        Key::TEXTS,
        "A glob or a list of them. The default is every file.",
    ),
    Key::new(
        Scope::Check,
        "exclude",
        Key::TEXTS,
        "Globs for files that the check does not apply to, though `files` matches them.",
    ),
    Key::new(
        Scope::Check,
        "sheet",
        Key::TEXTS,
        "A sheet's name or a list of them. The check then applies to those sheets of the workbooks in `files`.",
    ),
    Key::new(
        Scope::Check,
        "message",
        Key::TEXT,
        "Your own words, shown with each finding of this check.",
    ),
    Key::new(
        Scope::Check,
        "optional",
        Key::SWITCH,
        "Whether `files` may match nothing, and a `sheet` may be absent.",
    ),
    Key::new(
        Scope::Check,
        "severity",
        r#"{"enum": ["error", "warning"]}"#,
        "The severity of this check's findings.",
    ),
    Key::new(
        Scope::Check,
        "allow",
        ALLOWANCE,
        "How many of a file's rows may fail this check, as warnings: `5` or `\"2%\"`.",
    ),
    Key::new(
        Scope::Cells,
        "allow",
        ALLOWANCE,
        "How many of a file's rows may fail here, as warnings. It replaces the check's `allow`.",
    ),
    Key::new(
        Scope::Check,
        "when",
        r##"{"type": ["object", "string"], "additionalProperties": {"$ref": "#/definitions/check/properties/missing"}}"##,
        "Only rows for which an expression such as `\"qty >= 3\"` is true. As a table, only rows that have this value, or one of a list, in each named column.",
    ),
    Key::new(
        Scope::Check,
        "group-by",
        Key::TEXTS,
        "`below` then means the next row with the same values in these columns, and `above` the last one. `having` judges each group.",
    ),
    Key::new(
        Scope::Check,
        "missing",
        Key::VALUES,
        "The cells that stand for no value. The default is `[\"\"]`.",
    ),
    Key::new(
        Scope::Cells,
        "missing",
        Key::VALUES,
        "The cells that stand for no value in this column, in place of the check's list.",
    ),
    Key::new(
        Scope::Check,
        "trim",
        Key::SWITCH,
        "Whether spaces and tabs around a cell are ignored. The default is `true`.",
    ),
    Key::new(
        Scope::Check,
        "tolerance",
        r#"{"type": ["number", "string"], "minimum": 0}"#,
        "How far apart two numbers may be and still be equal. The default is 0.",
    ),
    Key::new(Scope::Check, "schema", Key::TEXT, "A Table Schema or JSON Schema file."),
    Key::new(
        Scope::Check,
        "cells",
        r##"{"$ref": "#/definitions/cells"}"##,
        "Rules for every data cell.",
    ),
    Key::new(
        Scope::Check,
        "column",
        r##"{"type": "object", "additionalProperties": {"$ref": "#/definitions/cells"}}"##,
        "Rules for one column, by its name or by its position, such as `\"#3\"`.",
    ),
    Key::new(
        Scope::Check,
        "column-glob",
        r##"{"type": "object", "additionalProperties": {"$ref": "#/definitions/cells"}}"##,
        "Rules for each column whose name matches a glob, such as `\"temp_*\"`.",
    ),
    Key::new(
        Scope::Check,
        "grid",
        r##"{"$ref": "#/definitions/grid"}"##,
        "Rules for the grid as a whole.",
    ),
    Key::new(
        Scope::Check,
        "each-row",
        r##"{"$ref": "#/definitions/each-row"}"##,
        "Rules for each row's data cells together.",
    ),
    Key::new(
        Scope::Check,
        "each-column",
        r##"{"$ref": "#/definitions/each-column"}"##,
        "Rules for each column's data cells together.",
    ),
];

/// Every key that may stand in `scope`.
pub(crate) fn keys(scope: Scope) -> impl Iterator<Item = Key> {
    let options = OPTIONS.iter().map(|&(name, takes, help)| {
        let schema = match takes {
            Takes::Text => Key::TEXT,
            Takes::Switch => Key::SWITCH,
            Takes::Count => Key::COUNT,
        };
        Key::new(Scope::Check, name, schema, help)
    });
    OWN_KEYS
        .iter()
        .chain(FAMILIES.iter().flat_map(|family| family.keys))
        .copied()
        .chain(options)
        .filter(move |key| key.scope == scope)
}

/// An unknown key that is right in another table gets a pointer to that one.
pub(super) fn check_keys(node: &Node, scope: Scope) -> Result<(), Mistake> {
    let known: Vec<&str> = keys(scope).map(|key| key.name).collect();
    let homes = [
        (Scope::Cells, "under `cells` or `column.NAME`"),
        (Scope::Check, "directly under [[check]]"),
        (Scope::Grid, "under `grid`"),
        (Scope::EachRow, "under `each-row` or `each-column`"),
        (Scope::Top, "above the first [[check]]"),
    ];
    for (key, _) in node.entries()? {
        key.one_of(&known, "key").map_err(|mistake| {
            let name = key.text().unwrap_or("");
            match homes.iter().find(|(home, _)| keys(*home).any(|key| key.name == name)) {
                _ if name == "columns" && scope == Scope::Check => mistake,
                Some((_, home)) => mistake.help(format!("`{name}` belongs {home}")),
                None if ["step", "max-change", "max-decrease", "max-repeat"].contains(&name) => {
                    mistake.help(format!("write below = {{ {name} = .. }}"))
                }
                None => mistake,
            }
        })?;
    }
    Ok(())
}
