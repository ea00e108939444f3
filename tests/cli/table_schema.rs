//! Table Schema: types, constraints, keys and `fieldsMatch`.

use std::collections::BTreeMap;

use gridcheck::Checker;

use crate::sandbox::{Sandbox, findings};

fn check(schema: &str, text: &str) -> Vec<String> {
    let sandbox = Sandbox::with(&[("schema.json", schema)]);
    findings(
        &Checker::new()
            .schema(sandbox.path("schema.json"))
            .check_reader("a.csv", text.as_bytes())
            .unwrap(),
    )
}

#[derive(serde::Deserialize)]
struct Field {
    field: String,
    rule: Option<String>,
    good: Vec<String>,
    bad: Vec<String>,
}

#[test]
fn each_type_and_constraint() {
    let cases: BTreeMap<String, Field> =
        toml::from_str(include_str!("../cases/fields.toml")).unwrap();
    assert!(cases.len() > 20);
    for (name, Field { field, rule, good, bad }) in cases {
        assert!(good.len() + bad.len() > 0, "{name} has no cell");
        let rows: String = good
            .iter()
            .chain(&bad)
            .map(|cell| format!("1,\"{}\"\n", cell.replace('"', "\"\"")))
            .collect();
        let expected: Vec<String> = (0..bad.len())
            .map(|at| format!("{} {}:2", rule.as_deref().unwrap_or("type"), 2 + good.len() + at))
            .collect();
        assert_eq!(
            check(
                &format!(r#"{{"fields": [{{"name": "k"}}, {{"name": "v", {field}}}]}}"#),
                &format!("k,v\n{rows}")
            ),
            expected,
            "{name}"
        );
    }
}

#[test]
fn fields_match() {
    let headers = ["a,b", "b,a", "a", "a,b,c", "a,c", "c,d"];
    let passing = [
        ("exact", "100000"),
        ("equal", "110000"),
        ("subset", "110100"),
        ("superset", "111000"),
        ("partial", "111110"),
    ];
    for (mode, expected) in passing {
        let schema =
            format!(r#"{{"fields": [{{"name": "a"}}, {{"name": "b"}}], "fieldsMatch": "{mode}"}}"#);
        let passes = headers
            .map(|header| u8::from(check(&schema, &format!("{header}\n")).is_empty()).to_string());
        assert_eq!(passes.concat(), expected, "{mode}");
    }
}

#[test]
fn a_lost_column_is_one_finding() {
    let schema = r#"{"fields": [{"name": "a"}, {"name": "b", "type": "date"}, {"name": "c", "type": "integer"}]}"#;
    assert_eq!(check(schema, "a,c\nx,1\n"), ["missing-column 1:0"]);
}

#[test]
fn composite_keys() {
    let schema = r#"{"fields": [{"name": "a", "type": "integer"}, {"name": "b"}, {"name": "c", "type": "integer"}, {"name": "d"}],
        "primaryKey": ["a", "b"], "uniqueKeys": [["c", "d"]], "foreignKeys": [{"fields": ["c", "d"], "reference": {"fields": ["a", "b"]}}]}"#;
    let text = "a,b,c,d\n1,x,2,x\n2,x,,\n02,x,,\n3,,2,x\n4,x,1,y\n";
    assert_eq!(check(schema, text), ["unique 4:1", "required 5:2", "unique 5:3", "reference 6:3"]);
}

#[test]
fn nothing_but_the_delimiter_and_encoding_is_guessed() {
    let schema = r#"{"fields": [{"name": "a", "type": "number"}, {"name": "b"}]}"#;
    assert_eq!(
        check(schema, "a;b\n1,5;x\n\n2;x;\n"),
        ["type 2:1", "blank-row 3:0", "ragged-row 4:0"]
    );
}

#[test]
fn what_cannot_be_checked_is_an_error_unless_severity_lowers_it() {
    for field in [
        r#""constraints": {"jsonSchema": {}}"#,
        r#""constraints": {"minimum": 1}"#,
        r#""constraints": {"pattern": "(a)\\1"}"#,
        r#""format": "colour""#,
    ] {
        let schema = format!(r#"{{"fields": [{{"name": "a", {field}}}]}}"#);
        let sandbox = Sandbox::with(&[("s.json", &schema), ("a.csv", "a\nx\n")]);
        let run = sandbox.run(&["--schema", "s.json"]);
        assert!(run.code == 2 && run.stdout.contains("s.json, line 1"), "{run:?}");
        for (level, warnings) in [("off", 0), ("warning", 1)] {
            sandbox.write("gridcheck.toml", format!("severity.unsupported = '{level}'"));
            let run = sandbox.jsonl(&["--schema", "s.json"]);
            assert!(run.code == 0 && run.summary()["warnings"] == warnings, "{run:?}");
        }
    }
}

#[test]
fn a_key_that_would_leave_a_rule_off_is_an_error() {
    for (keys, code) in [
        (r#""required": true"#, 2),
        (r#""tpye": "integer""#, 2),
        (r#""constraint": {"unique": true}"#, 2),
        (r#""constraints": {"uniqe": true}"#, 2),
        (r#""nullable": false"#, 2),
        (r#""required": false"#, 0),
    ] {
        let schema = format!(r#"{{"fields": [{{"name": "a", {keys}}}]}}"#);
        let run =
            Sandbox::with(&[("s.json", &schema), ("a.csv", "a\nx\n")]).run(&["--schema", "s.json"]);
        assert!(run.code == code && run.stdout.contains("has no effect"), "{run:?}");
    }
}

#[test]
fn the_schema_of_another_tool_is_named_and_refused() {
    for (schema, tool) in [
        (
            r#"{"type": "struct", "fields": [{"name": "a", "type": "string", "nullable": true}]}"#,
            "Spark",
        ),
        (r#"{"type": "record", "name": "r", "fields": [{"name": "a", "type": "string"}]}"#, "Avro"),
        (r#"[{"name": "a", "type": "STRING"}]"#, "BigQuery"),
        (r#"{"fields": [{"name": "a", "type": "string", "mode": "REQUIRED"}]}"#, "BigQuery"),
        (r#"{"fields": [{"name": "a", "type": {"name": "utf8"}}]}"#, "Arrow"),
        (r#"{"resources": []}"#, "Data Package"),
    ] {
        let run =
            Sandbox::with(&[("s.json", schema), ("a.csv", "a\nx\n")]).run(&["--schema", "s.json"]);
        assert!(run.code == 2 && run.stderr.contains(tool), "{run:?}");
    }
}

#[test]
fn a_marker_keeps_its_spaces() {
    for (field, value) in [
        (r#""type": "integer", "constraints": {"minimum": 0}"#, "-1"),
        (r#""type": "number", "constraints": {"minimum": 0}"#, "-99999999.5"),
        (
            r#""type": "date", "format": "%d/%m/%Y", "constraints": {"minimum": "2000-01-01"}"#,
            "01/01/1900",
        ),
        (r#""type": "boolean""#, "NA"),
    ] {
        let (padded, text) = (format!(" {value}"), format!("k,v\na, {value}\nb,{value}\n"));
        for (marker, faulty) in [(&padded[..], " 3:2"), (value, " 2:2")] {
            let schema = format!(
                r#"{{"fields": [{{"name": "k"}}, {{"name": "v", {field}}}], "missingValues": ["{marker}"]}}"#
            );
            let found = check(&schema, &text);
            assert!(found.len() == 1 && found[0].ends_with(faulty), "{schema}: {found:?}");
        }
    }
}

#[test]
fn a_value_must_be_in_both_the_enum_and_the_categories() {
    let schema = r#"{"fields": [{"name": "a", "categories": ["x", "y"], "constraints": {"enum": ["y", "z"]}}]}"#;
    assert_eq!(check(schema, "a\nx\ny\nz\n"), ["one-of 2:1", "one-of 4:1"]);
}

#[test]
fn a_foreign_key_outside_its_package_names_the_resource() {
    let schema = r#"{"fields": [{"name": "a"}],
        "foreignKeys": [{"fields": "a", "reference": {"resource": "shops", "fields": "id"}}]}"#;
    let sandbox = Sandbox::with(&[("schema.json", schema), ("a.csv", "a\n1\n")]);
    let run = sandbox.run(&["--schema", "schema.json"]);
    assert!(run.stdout.contains("to the resource \"shops\" can only be checked"), "{run:?}");
}
