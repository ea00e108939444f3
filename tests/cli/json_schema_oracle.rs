//! On random schemas and rows, gridcheck's verdict on each row is that of `boon`.

use std::collections::BTreeSet;

use gridcheck::Checker;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

use crate::sandbox::{Sandbox, seeded};

const NAMES: [&str; 8] = ["word", "size", "count", "flag", "tags", "box", "mixed", "other"];
const HEADER: &str = "id,word,size,count,flag,tags,box.kg,box.label,mixed,other";

fn any_of(values: Value) -> BoxedStrategy<Value> {
    select(values.as_array().unwrap().clone()).boxed()
}

fn keyword(
    names: &'static [&str],
    value: impl Strategy<Value = Value> + 'static,
) -> BoxedStrategy<Value> {
    (select(names), value).prop_map(|(name, value)| json!({name: value})).boxed()
}

fn list(item: BoxedStrategy<Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec(item, 1..4).prop_map(|mut items| {
        let mut seen = BTreeSet::new();
        items.retain(|item| seen.insert(item.to_string()));
        Value::Array(items)
    })
}

/// One schema with the keywords of a few.
fn merged(part: BoxedStrategy<Value>) -> BoxedStrategy<Value> {
    let join = |parts: Vec<Value>| {
        Value::Object(parts.iter().flat_map(|part| part.as_object().unwrap().clone()).collect())
    };
    prop::collection::vec(part, 1..3).prop_map(join).boxed()
}

fn combined(leaf: BoxedStrategy<Value>) -> BoxedStrategy<Value> {
    let combine = |inner: BoxedStrategy<Value>| {
        let condition = (inner.clone(), inner.clone(), inner.clone())
            .prop_map(|(a, b, c)| json!({"if": a, "then": b, "else": c}));
        let choice = keyword(&["allOf", "anyOf", "oneOf"], list(inner.clone()));
        merged(prop_oneof![inner.clone(), choice, keyword(&["not"], inner), condition].boxed())
    };
    merged(leaf).prop_recursive(2, 6, 2, combine).boxed()
}

fn cell_schema() -> BoxedStrategy<Value> {
    let literal = || any_of(json!(["a", "ab", "1", 1, 2, 2.5, true, false, null, [1, 2]]));
    let types = json!(["string", "number", "integer", "boolean", "array", "object", "null"]);
    let bounds = &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    let patterns = json!(["a", "^a", "b$", "^.$", "^\\w+$", "\\d", "\\s", "^[^a]", "^a|b$"]);
    let item = || any_of(json!([{"type": "integer"}, {"minimum": 2}, {"const": "a"}, false]));
    let leaf = prop_oneof![
        keyword(&["type"], list(any_of(types))),
        keyword(&["enum"], list(literal())),
        keyword(&["const"], literal()),
        keyword(bounds, any_of(json!([-1, 0, 1, 2, 2.5]))),
        keyword(&["multipleOf"], any_of(json!([0.5, 2, 3]))),
        keyword(&["minLength", "maxLength", "minItems", "maxItems"], any_of(json!([0, 1, 2]))),
        keyword(&["pattern"], any_of(patterns)),
        keyword(&["format"], any_of(json!(["date", "ipv4"]))),
        keyword(&["items", "contains"], item()),
        any_of(json!([{"uniqueItems": true}, {"required": ["kg"]}, {"maxProperties": 1}])),
        keyword(&["kg", "label"], item()).prop_map(|inner| json!({"properties": inner})),
    ];
    combined(leaf.boxed())
}

fn row_schema() -> BoxedStrategy<Value> {
    let names = || list(any_of(json!(NAMES)));
    let cell = || prop_oneof![8 => cell_schema(), 1 => Just(json!(false)), 1 => Just(json!({"$ref": "#/$defs/cell"}))];
    let needs = || names().prop_map(|names| json!({"required": names}));
    let leaf = prop_oneof![
        8 => keyword(&["properties"], merged(keyword(&NAMES, cell()))),
        2 => needs(),
        1 => keyword(&["patternProperties"], keyword(&["^o", "i"], cell())),
        1 => keyword(&["additionalProperties", "unevaluatedProperties"], cell()),
        1 => keyword(&["dependentRequired", "dependencies"], keyword(&NAMES, names())),
        1 => keyword(&["dependentSchemas", "dependencies"], keyword(&NAMES, needs())),
        1 => keyword(&["minProperties", "maxProperties"], any_of(json!([3, 4, 5]))),
        1 => keyword(&["propertyNames"], any_of(json!([{"maxLength": 4}, {"pattern": "^[^f]"}]))),
    ];
    combined(leaf.boxed())
}

/// The random part, for columns whose types are declared.
fn schema() -> impl Strategy<Value = Value> {
    let drafts =
        ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"];
    let closers =
        select(&["additionalProperties", "unevaluatedProperties", "x-open", "x-open"][..]);
    (row_schema(), cell_schema(), closers, 0..2_usize).prop_map(move |(row, cell, closer, draft)| {
        let schema = json!({
            "properties": {
                "id": {"type": "integer"},
                "word": {"type": "string"},
                "size": {"type": ["number", "null"]},
                "count": {"type": "integer"},
                "flag": {"type": "boolean"},
                "tags": {"type": "array"},
                "box": {"type": "object", "properties": {"kg": {"type": "number"}, "label": {"type": "string"}}},
                "mixed": {"type": ["string", "integer"]},
            },
            closer: false,
            "allOf": [row],
            "$defs": {"cell": cell},
        });
        // gridcheck checks the newer keywords under draft 7 too, where boon passes over them.
        let is_new = ["\"unevaluated", "\"dependentR", "\"dependentS"].iter().any(|word| schema.to_string().contains(word));
        let mut schema = schema;
        schema["$schema"] = drafts[draft.max(is_new.into())].into();
        schema
    })
}

/// For each column but the first. Null is an empty cell.
fn cells() -> impl Strategy<Value = Vec<Value>> {
    let column = |good: Value, bad: Value| {
        prop_oneof![20 => Just(Value::Null), 20 => any_of(good), 1 => Just(bad)].boxed()
    };
    vec![
        column(
            json!(["a", "ab", "b a", "1", "é", "e\u{301}", " a", "true", "2024-02-29"]),
            json!(" "),
        ),
        column(json!([-1, 0, 1, 2, 2.5, 6]), json!("a")),
        column(json!([-1, 0, 1, 2, 3]), json!(2.5)),
        column(json!([true, false]), json!(1)),
        column(json!([[], [1, 2], [2, 2], ["a"], [3, null]]), json!("a")),
        column(json!([1, 2, 2.5]), json!("a")),
        column(json!(["a", "b"]), json!("1")),
        column(json!(["a", "ab", 2, 3]), json!("2.5")),
        column(json!([null, null, "a"]), json!("ab")),
    ]
}

fn object(cells: &[Value]) -> Value {
    let mut object = Map::from_iter([("id".into(), json!(1))]);
    for (name, cell) in HEADER.split(',').skip(1).zip(cells).filter(|(_, cell)| !cell.is_null()) {
        match name.split_once('.') {
            Some((outer, inner)) => object.entry(outer).or_insert(json!({}))[inner] = cell.clone(),
            None => drop(object.insert(name.into(), cell.clone())),
        }
    }
    object.into()
}

fn line(cells: &[Value]) -> String {
    let quoted = |cell: &Value| match cell {
        Value::Null => ",".into(),
        Value::String(text) => format!(",\"{text}\""),
        other => format!(",\"{}\"", other.to_string().replace('"', "\"\"")),
    };
    format!("1{}\n", cells.iter().map(quoted).collect::<String>())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn each_row_gets_the_verdict_of_another_validator(
        schema in schema(),
        rows in prop::collection::vec(cells(), 30),
    ) {
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.enable_format_assertions();
        compiler.add_resource("urn:schema", schema.clone()).unwrap();
        let compiled = compiler.compile("urn:schema", &mut schemas).unwrap();
        let is_valid = |row: &Value| schemas.validate(row, compiled).is_ok();

        let sandbox = Sandbox::with(&[("s.json", &schema.to_string())]);
        let checker = Checker::new().schema(sandbox.path("s.json")).max_findings(0);
        let failed_lines = |name: &str, text: String| {
            let result = checker.check_reader(name, text.as_bytes()).unwrap();
            let errors = result.findings().iter().filter(|finding| finding.rule() != "header-name");
            BTreeSet::from_iter(errors.map(|finding| finding.place().line().unwrap_or(0) as usize))
        };

        let lines = rows.iter().map(|cells| format!("{}\n", object(cells)));
        let failed = failed_lines("a.jsonl", lines.collect());
        // Line 0 stands for a required property that no row has.
        for (at, row) in rows.iter().map(|cells| object(cells)).enumerate() {
            let passes = !failed.contains(&(at + 1)) && !failed.contains(&0);
            prop_assert_eq!(passes, is_valid(&row), "{} under {} in JSON lines", row, schema);
        }

        let text = format!("{HEADER}\n{}", rows.iter().map(|row| line(row)).collect::<String>());
        let failed = failed_lines("a.csv", text);
        for (at, cells) in rows.iter().enumerate() {
            let (mut row, passes) = (object(cells), !failed.contains(&(at + 2)));
            // Where the schema has narrowed the column to strings, `2` is one.
            if passes && !is_valid(&row) && row["mixed"].is_number() {
                row["mixed"] = row["mixed"].to_string().into();
            }
            prop_assert_eq!(passes, is_valid(&row), "{} under {}", row, schema);
        }
    }
}
