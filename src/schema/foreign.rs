//! Recognises the schemas of other tools. Some have `fields` with a `name` and a `type`, and would
//! be read as a Table Schema that has lost its constraints.

use std::ops::Range;

use crate::document::{Data, Document, Mistake, Node};

const JSON_SCHEMA: &str = "a JSON Schema";

/// The tree of a schema that stands alone.
pub(super) fn parse(document: &Document) -> Result<Node, Mistake> {
    let is_sql = || {
        let text = document.text().to_ascii_lowercase();
        let words = Vec::from_iter(text.split_whitespace());
        words.windows(5).any(|five| five[0] == "create" && five.contains(&"table"))
    };
    match document.descriptor() {
        Ok(root @ Node { data: Data::Table(_) | Data::List(_) | Data::Switch(_), .. }) => Ok(root),
        _ if is_sql() && !document.text().trim_start().starts_with('{') => {
            Err(refusal(0..0, "SQL DDL"))
        }
        other => other,
    }
}

fn refusal(span: Range<usize>, what: &str) -> Mistake {
    let help = match what {
        JSON_SCHEMA => "give it with --schema, or as the `schema` of a check",
        _ => {
            "gridcheck also reads JSON Schema, and `gridcheck init` writes rules from the data itself"
        }
    };
    Mistake::new(span, format!("this is {what}, and not a Table Schema")).help(help)
}

pub(super) fn refuse(schema: &Node) -> Result<(), Mistake> {
    let Some(what) = identify(schema) else { return Ok(()) };
    Err(refusal(schema.span.clone(), what))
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
        _ if has("dataContractSpecification") || text(root, "kind") == Some("DataContract") => {
            "a data contract"
        }
        _ if has("dataset") && has("columns") => "a data contract",
        _ if ["models", "sources", "seeds", "snapshots"].iter().any(|key| has(key))
            && !has("resources") =>
        {
            "a schema file of dbt"
        }
        _ if has("resources") => "a Data Package",
        _ if has("tableSchema") || has("@context") => "CSV on the Web metadata",
        _ if has("properties") || has("items") => JSON_SCHEMA,
        _ if text(root, "$schema")?.contains("json-schema.org") => JSON_SCHEMA,
        _ => return None,
    })
}

fn text<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.get(key)?.text().ok()
}
