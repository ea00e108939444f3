//! What a JSON Schema asks of the table as a whole, and which part of it is for a row.

use std::path::Path;
use std::sync::Arc;

use super::columns::{self, column};
use super::keywords::{Reader, counts, is_annotation, property_name};
use crate::document::{Data, Mistake, Node};
use crate::engine::CheckRules;
use crate::plan::{Check, RowPolicy};
use crate::result::Severity;
use crate::rules::subschema::{Instance, Judge, Keyword, RowCount, Subschema, Types};
use crate::rules::unique::Unique;
use crate::schema::Notes;
use crate::value::Missing;

/// A Table Schema may name JSON Schema's own address in `$schema`, but it has `fields`.
pub(crate) fn is_json_schema(root: &Node) -> bool {
    let has = |keys: &str| keys.split(' ').any(|key| root.get(key).is_some());
    let text = |key: &str| root.get(key).and_then(|node| node.text().ok()).unwrap_or("");
    !has("fields resources tableSchema @context")
        && (text("$schema").contains("json-schema.org")
            || matches!(text("type"), "object" | "array")
            || has("properties patternProperties additionalProperties items required $ref")
            || has("allOf anyOf oneOf not if dependentRequired dependentSchemas"))
}

pub(crate) fn translate<'a>(
    root: &'a Node,
    severity: Option<Severity>,
    notes: &'a mut Notes,
) -> Result<(CheckRules, RowPolicy), Mistake> {
    let mut reader = Reader::new(root, notes)?;
    let check = Check { severity, missing: Some(Missing::default()), ..Check::default() }.into();
    let mut check = CheckRules { check, ..CheckRules::default() };

    let entries = reader.gather(&[root])?;
    let is_array = entries.iter().any(|(key, value)| match key.text() {
        Ok("type") => names_type(value, "array") && !names_type(value, "object"),
        name => matches!(name, Ok("items" | "prefixItems")),
    });
    let rows = if is_array { read_array(root, &mut reader, &mut check)? } else { vec![root] };
    add_unique_properties(&rows, &mut reader, &mut check)?;

    let parts = rows.iter().map(|row| reader.read(row)).collect::<Result<Vec<_>, _>>()?;
    let row = Arc::new(Subschema::new(parts.into_iter().map(Keyword::Also).collect()));
    let allowed = row.allowed(&[]);
    if allowed != Types::NONE && !allowed.meets(Types::OBJECT) {
        return Err(rows[0].mistake("a row is an object, and this schema allows none"));
    } else if !is_array && asks_nothing(root) {
        return Err(root
            .mistake("this JSON Schema asks nothing of a row")
            .help("if a definition describes one, name it in a `$ref` at the top"));
    }
    columns::add_rules(&row, &mut check);

    let passes_empty = Judge { folder: Path::new("") }.fits(&row, &Instance::Object(Vec::new()));
    let requires_cells = !passes_empty && !check.is_warning();
    let policy = RowPolicy {
        requires_cells,
        forbids_empty_cells: requires_cells,
        allows_header_only: true,
        ..RowPolicy::default()
    };
    Ok((check, policy))
}

fn names_type(types: &Node, name: &str) -> bool {
    types.items().iter().any(|own| own.text().is_ok_and(|own| own == name))
}

/// Whether it is a mere collection of definitions.
fn asks_nothing(schema: &Node) -> bool {
    let is_idle = |(key, _): &(Node, Node)| key.text().is_ok_and(is_annotation);
    schema.get("$defs").or(schema.get("definitions")).is_some()
        && schema.entries().is_ok_and(|entries| entries.iter().all(is_idle))
}

/// Adds the rules on the array of rows, and returns the schemas of its items.
fn read_array<'a>(
    root: &'a Node,
    reader: &mut Reader<'a, '_>,
    check: &mut CheckRules,
) -> Result<Vec<&'a Node>, Mistake> {
    let mut rows = Vec::new();
    for (key, value) in reader.gather(&[root])? {
        match key.text()? {
            name if is_annotation(name) => continue,
            "type" if names_type(value, "array") => {}
            "items" if value.list().is_err() => rows.push(value),
            name @ ("minItems" | "maxItems") => check.add(RowCount(counts(name, value)?)),
            "uniqueItems" if value.switch()? => check.add(Unique::Rows),
            "uniqueItems" => {}
            "uniqueEntries" => add_key(value.one_or_more()?.iter(), check)?,
            name => {
                let message = format!("`{name}` is not checked on the array of rows");
                reader.notes.unsupported(&key.span, message);
            }
        }
        reader.taken.insert(value);
    }
    // What is left are the references and `allOf`, which may have faults of their own.
    reader.read(root)?;
    Ok(rows)
}

/// Older sample sheets have `unique` under a property: `true`, or the other columns of a key.
fn add_unique_properties<'a>(
    rows: &[&'a Node],
    reader: &mut Reader<'a, '_>,
    check: &mut CheckRules,
) -> Result<(), Mistake> {
    for (key, properties) in reader.gather(rows)? {
        if key.text()? != "properties" {
            continue;
        }
        for (name, schema) in properties.entries()? {
            let Some(unique) = schema.get("unique") else { continue };
            reader.taken.insert(unique);
            match &unique.data {
                Data::List(others) => add_key([name].into_iter().chain(others), check)?,
                _ if unique.switch()? => add_key([name].into_iter(), check)?,
                _ => {}
            }
        }
    }
    Ok(())
}

fn add_key<'a>(
    names: impl Iterator<Item = &'a Node>,
    check: &mut CheckRules,
) -> Result<(), Mistake> {
    let key = names.map(|name| Ok(column(check, &property_name(name)?)));
    let key = key.collect::<Result<_, Mistake>>()?;
    check.add(Unique::Entries(key));
    Ok(())
}
