//! Descriptors in YAML, and the schemas of other tools.

use crate::sandbox::Sandbox;

const TABLE: (&str, &str) = ("a.csv", "code,n\nNO,1\n007,x\n");

fn with_schema(name: &str, schema: &str) -> (i32, String) {
    let run = Sandbox::with(&[TABLE, (name, schema)]).run(&["--schema", name]);
    (run.code, run.stdout + &run.stderr)
}

#[test]
fn a_package_is_found_and_its_words_stay_text() {
    let package = "resources:\n- {name: a, path: a.csv, schema: fields.yml}\n";
    let fields = "x: &text {type: string, constraints: {enum: [NO, 007]}}\nfields:\n- {<<: *text, name: code}\n- {<<: *text, name: n, type: integer, constraints: {}}\n";
    for name in ["datapackage.yaml", "datapackage.yml"] {
        let sandbox = Sandbox::with(&[TABLE, (name, package), ("fields.yml", fields)]);
        for path in [".", name] {
            let results = sandbox.jsonl(&[path]).results();
            let findings = results.last().unwrap()["findings"].as_array().unwrap().clone();
            assert_eq!(Vec::from_iter(findings.iter().map(|it| it["value"].clone())), ["x"]);
        }
        assert_eq!(sandbox.run(&["--report", "csv=fields.yml"]).code, 2);
    }
}

#[test]
fn a_mistake_has_its_line() {
    let laughs = (1..12).fold("a0: &a0 [x, x]\n".to_owned(), |text, at| {
        text + &format!("a{at}: &a{at} [{}]\n", vec![format!("*a{}", at - 1); 9].join(", "))
    });
    for (schema, expected) in [
        ("# größe €€€€€€€€€€€€€€\nfields:\n- name: code\n  type: strng\n", "line 4: unknown type"),
        ("fields:\n- name: [code\n- name: n\n", "not valid YAML"),
        ("fields: []\nfields: []\n", "line 2: this key comes twice"),
        ("fields: []\n---\nfields: []\n", "line 3: a second YAML document"),
        ("fields: &a [*a]\n", "alias"),
        (&"[".repeat(5000), "YAML"),
        (&"- ".repeat(5000), "nested more than"),
        (&laughs, "expand to more than"),
        ("", "empty"),
    ] {
        let (code, output) = with_schema("s.yaml", schema);
        assert!(code == 2 && output.contains(expected), "{expected}: {output}");
    }
}

#[test]
fn the_schemas_of_other_tools_are_named_and_refused() {
    for (name, schema, expected) in [
        (
            "schema.yml",
            "version: 2\nmodels:\n- name: a\n  columns:\n  - {name: code, tests: [unique]}\n",
            "dbt",
        ),
        (
            "s.json",
            r#"{"@context": "http://www.w3.org/ns/csvw", "tableSchema": {"columns": []}}"#,
            "CSV on the Web",
        ),
        (
            "s.yaml",
            "dataContractSpecification: 1.1.0\nmodels:\n  a: {fields: {}}\n",
            "data contract",
        ),
        (
            "s.yaml",
            "apiVersion: v3.0.0\nkind: DataContract\nschema:\n- {name: a, properties: []}\n",
            "data contract",
        ),
        ("s.sql", "-- a\nCREATE TABLE a (\n  code text primary key\n);\n", "SQL DDL"),
    ] {
        let (code, output) = with_schema(name, schema);
        assert!(code == 2 && output.contains(expected), "{expected}: {output}");
    }
}
