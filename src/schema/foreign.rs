//! Recognises the schemas of other tools. Some have `fields` with a `name` and a `type`, and would
//! be read as a Table Schema that has lost its constraints.

use crate::document::{Data, Mistake, Node};

pub(super) fn refuse(schema: &Node) -> Result<(), Mistake> {
    let Some(what) = identify(schema) else { return Ok(()) };
    Err(schema.mistake(format!("this is {what}, and not a Table Schema")))
}

fn identify(root: &Node) -> Option<&'static str> {
    // BigQuery writes a bare list of fields, or a table's whole description.
    let is_list = matches!(root.data, Data::List(_));
    let fields =
        if is_list { root.items() } else { root.get("schema").unwrap_or(root).items_at("fields") };
    let is_big_query = |field: &Node| {
        matches!(text(field, "mode"), Some("NULLABLE" | "REQUIRED" | "REPEATED"))
            || matches!(text(field, "type"), Some("STRING" | "INT64" | "FLOAT64" | "RECORD"))
    };
    let is_arrow = |field: &Node| field.get("type").is_some_and(|kind| kind.get("name").is_some());
    let has = |key: &str| root.get(key).is_some();
    Some(match text(root, "type") {
        Some("struct") => "a schema of Spark or Iceberg",
        Some("record") => "an Avro schema",
        _ if fields.iter().any(is_big_query) => "a BigQuery schema",
        _ if fields.iter().any(is_arrow) => "an Arrow schema",
        _ if has("fields") => return None,
        _ if has("resources") => "a Data Package",
        _ if has("tableSchema") || has("@context") => "CSV on the Web metadata",
        _ if has("properties") || has("items") => "a JSON Schema",
        _ if text(root, "$schema")?.contains("json-schema.org") => "a JSON Schema",
        _ => return None,
    })
}

fn text<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.get(key)?.text().ok()
}
