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
    for (name, Field { field, rule, good, bad }) in cases {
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
fn what_is_not_implemented_is_reported() {
    for field in [
        r#""constraints": {"jsonSchema": {}}"#,
        r#""constraints": {"minimum": 1}"#,
        r#""constraints": {"pattern": "(a)\\1"}"#,
        r#""format": "colour""#,
    ] {
        assert_eq!(
            check(&format!(r#"{{"fields": [{{"name": "a", {field}}}]}}"#), "a\nx\n"),
            ["unsupported 0:0"],
            "{field}"
        );
    }
    assert_eq!(
        check(r#"{"fields": [{"name": "a", "required": true}]}"#, "a\nx\n"),
        ["descriptor 0:0"]
    );
}

#[test]
fn a_foreign_key_outside_its_package_names_the_resource() {
    let schema = r#"{"fields": [{"name": "a"}],
        "foreignKeys": [{"fields": "a", "reference": {"resource": "shops", "fields": "id"}}]}"#;
    let sandbox = Sandbox::with(&[("schema.json", schema), ("a.csv", "a\n1\n")]);
    let run = sandbox.run(&["--schema", "schema.json"]);
    assert!(run.stdout.contains("to the resource \"shops\" can only be checked"), "{run:?}");
}
