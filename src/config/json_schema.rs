//! The JSON Schema of `gridcheck.toml`, for editors.

use serde_json::{Map, Value, json};

use super::keys;
use crate::rules;
use crate::rules::Scope;

pub(crate) fn json_schema() -> serde_json::Result<String> {
    let mut root = table(Scope::Top)?;
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("gridcheck.toml");
    root["properties"]["severity"]["propertyNames"] =
        json!({ "enum": rules::all().map(|about| about.id).collect::<Vec<_>>() });
    root["definitions"] = json!({
        "check": table(Scope::Check)?,
        "cells": table(Scope::Cells)?,
        "grid": table(Scope::Grid)?,
        "each-row": table(Scope::EachRow)?,
        "each-column": table(Scope::EachColumn)?,
    });
    serde_json::to_string_pretty(&root).map(|text| text + "\n")
}

fn table(scope: Scope) -> serde_json::Result<Value> {
    let mut properties = Map::new();
    for key in keys(scope) {
        let mut schema: Value = serde_json::from_str(key.schema)?;
        schema["description"] = json!(key.help);
        properties.insert(key.name.into(), schema);
    }
    Ok(json!({ "type": "object", "additionalProperties": false, "properties": properties }))
}
