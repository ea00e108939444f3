//! JSON Schema: its keywords, its references, and the sample sheets of pipelines.

use gridcheck::Checker;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, findings};

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

fn check(schema: &Value, text: &str) -> Vec<String> {
    let sandbox = Sandbox::with(&[("s.json", &schema.to_string())]);
    let checker = Checker::new().schema(sandbox.path("s.json")).max_findings(0);
    findings(&checker.check_reader("a.csv", text.as_bytes()).unwrap())
}

fn run(schema: &Value, text: &str) -> Run {
    let sandbox = Sandbox::with(&[("s.json", &format!("{schema:#}")), ("a.csv", text)]);
    sandbox.run(&["--schema", "s.json"])
}

#[track_caller]
fn assert_says(run: &Run, code: i32, words: &str) {
    let all = format!("{}{}", run.stdout, run.stderr);
    assert!(run.code == code && all.contains(words), "no {words:?} with exit {code}: {run:?}");
}

/// Each of the `bad` cells, and no other, gets one finding of `rule`.
#[track_caller]
fn assert_cells(property: Value, rule: &str, good: &[&str], bad: &[&str]) {
    let row = |cell: &&str| format!("1,\"{}\"\n", cell.replace('"', "\"\""));
    let text = format!("k,v\n{}", good.iter().chain(bad).map(row).collect::<String>());
    let first = 2 + good.len() + good.concat().matches('\n').count();
    let expected = Vec::from_iter((0..bad.len()).map(|at| format!("{rule} {}:2", first + at)));
    assert_eq!(check(&json!({"properties": {"v": property}}), &text), expected, "{property}");
}

#[test]
fn a_row_gets_the_usual_ids() {
    let schema = json!({
        "required": ["id"],
        "additionalProperties": false,
        "$defs": {"amount": {"type": ["number", "null"], "exclusiveMinimum": 0, "multipleOf": 0.01}},
        "properties": {
            "id": {"type": "string", "pattern": "^A-"},
            "kind": {"enum": ["card", "cash"]},
            "paid": {"$ref": "#/$defs/amount"},
            "day": {"type": "string", "format": "date"},
            "note": {"type": "string"},
        },
    });
    let text = "id,kind,paid,day\nA-1,card,0.07,2024-02-29\nB-2,cash,,\nA-3,cheque,0,2023-02-29\n,cash,0.075,\n";
    assert_eq!(
        check(&schema, text),
        ["pattern 3:1", "one-of 4:2", "range 4:3", "type 4:4", "required 5:1", "multiple-of 5:3"]
    );
    assert_eq!(check(&schema, "kind,day\ncard,\n"), ["missing-column 1:0"]);
    assert_eq!(check(&schema, "id,more\nA-1,\nA-2,x\n"), ["extra-column 3:2"]);
    assert_says(&run(&schema, "id,kind\nA-1,\n,\n"), 1, "blank");
    assert_says(&run(&schema, "id,kind\nA-1,\n\n"), 0, "PASS");
    assert_says(&run(&schema, "id\nA-1\n\nA-2\n"), 1, "blank");
    assert_says(&run(&schema, "id,kind\n"), 0, "PASS");
}

#[test]
fn the_schema_says_what_a_cell_stands_for() {
    assert_cells(
        json!({"type": "integer"}),
        "type",
        &["1", "12.0", "1e2", ""],
        &["1.5", "NaN", "x"],
    );
    assert_cells(json!({"type": "boolean"}), "type", &["true", "FALSE"], &["1", "yes"]);
    assert_cells(json!({"type": ["integer", "boolean"]}), "type", &["1", "true"], &["1.5", "x"]);
    assert_cells(json!({"pattern": "^A"}), "pattern", &["A1"], &["12", "true", " A"]);
    assert_cells(json!({"minimum": 10}), "range", &["10", "x"], &["9", "007", "-1e9999"]);
    assert_cells(json!({"enum": ["1", 2]}), "one-of", &["1", "2", "2.0"], &["1.0", "3"]);
    let either = json!({"type": ["string", "integer"], "maxLength": 2});
    assert_cells(either, "length", &["12345", "ab"], &["007", "1.25", "abc"]);
    assert_cells(json!({"maxLength": 1}), "length", &["é", "😀"], &["e\u{301}", "a "]);
    assert_cells(
        json!({"multipleOf": 0.1}),
        "multiple-of",
        &["0.3", "1e30"],
        &["0.30000000000000001"],
    );
    let optional = json!({"anyOf": [{"type": "number", "maximum": 1}, {"type": "null"}]});
    assert_cells(optional, "range", &["1", ""], &["1.00000000000000000001"]);
    let pair = json!({"prefixItems": [{"type": "string"}], "items": {"type": "integer"}});
    assert_cells(pair, "type", &["[]", r#"["a", 1]"#], &["[1]", r#"["a", "b"]"#]);
}

#[test]
fn a_pattern_is_a_search_in_the_syntax_of_ecmascript() {
    for (pattern, good, bad) in [
        ("b", "a\nbc", "B"),
        ("^a|b$", "xb", "ba"),
        ("^a$", "a", "a\n"),
        (r"^\d\w$", "1_", "١a"),
        (r"^\w$", "a", "é"),
        (r"a\b", "aé", "ab"),
        (r"^\S+$", "é", "a\u{feff}"),
        ("^.$", "😀", "\u{2028}"),
        ("^[[a&&b]+$", "[&a", "c"),
        (r"^[\w-.]+$", "a-.", ","),
        ("^[^]$|[]", "\n", "ab"),
        (r"^\ud83d\ude00\u{e9}\x41\cI\/$", "😀éA\t/", "x"),
        ("^a{,}b{2}$", "a{,}bb", "abb"),
        (r"^(?!x)\p{Lu}(?<rest>.*)$", "Éa", "éa"),
    ] {
        assert_cells(json!({"pattern": pattern}), "pattern", &[good], &[bad]);
    }
    assert_says(
        &run(&json!({"properties": {"a": {"pattern": "a)(b"}}}), "a\nab\n"),
        2,
        "not valid",
    );
}

#[test]
fn each_format() {
    for (format, good, bad) in [
        ("date", "2024-02-29", " 2024-02-29"),
        ("time", "15:59:60-08:00", "12:00:60Z"),
        ("date-time", "2024-01-31t14:30:00.5z", "2024-01-31T14:30:00"),
        ("duration", "P1DT2H", "-P1D"),
        ("email", "a@example.org", "é@example.org"),
        ("hostname", "a-b.example", "-a.example"),
        ("ipv4", "192.0.2.1", "192.0.2.256"),
        ("ipv6", "2001:db8::1", "1::2::3"),
        ("uri", "urn:a%20b", "urn:a%2"),
        ("uri-reference", "../a#b", "a b"),
        ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123e4567e89b12d3a456426614174000"),
        ("json-pointer", "/a~1b", "/a~"),
    ] {
        assert_cells(json!({"type": "string", "format": format}), "type", &[good], &[bad]);
    }
    assert_cells(
        json!({"type": "integer", "format": "int32"}),
        "range",
        &["2147483647"],
        &["2147483648"],
    );
}

#[test]
fn a_keyword_that_joins_columns_names_them_and_the_cause() {
    let paired =
        json!({"if": {"properties": {"paired": {"const": true}}}, "then": {"required": ["read2"]}});
    let text = "paired,read2\ntrue,a\nfalse,\ntrue,\n";
    assert_eq!(check(&paired, text), ["required 4:2"]);
    assert_says(&run(&paired, text), 1, "`if` holds for true in \"paired\"");
    assert_says(
        &run(&paired, "id,paired\n1,true\n"),
        1,
        "\"read2\" needs a value, but there is no such column",
    );

    let needs = json!([{"required": ["a"]}, {"required": ["b"]}]);
    let text = "id,a,b\n1,x,\n2,,\n3,x,y\n";
    assert_eq!(check(&json!({"oneOf": needs}), text), ["schema 3:0", "schema 4:0"]);
    assert_says(&run(&json!({"anyOf": needs}), text), 1, "`anyOf`: \"a\" needs a value");
    assert_says(&run(&json!({"not": {"required": ["b"]}}), text), 1, "it has \"y\" in \"b\"");
    assert_eq!(check(&json!({"dependentRequired": {"a": ["b"]}}), text), ["required 2:3"]);
}

#[test]
fn dotted_columns_are_nested_objects() {
    let size = json!({"required": ["kg"], "additionalProperties": false, "properties": {"kg": {"minimum": 0}, "cm": true}});
    let schema =
        json!({"properties": {"size": size, "a.b": {"type": "integer"}, "n": {"type": "integer"}}});
    let text = "size.kg,size.cm,size.x,a.b,n,n.1\n1,,,1,1,x\n,,,1,,\n-1,,,x,,\n,2,3,,,\n";
    assert_eq!(check(&schema, text), ["range 4:1", "type 4:4", "required 5:1", "extra-column 5:3"]);
}

#[test]
fn json_lines_keep_their_types() {
    let schema = json!({"properties": {"id": {"type": "string"}, "n": {"type": "integer"}}});
    let lines = [
        json!({"id": "1", "n": 1}),
        json!({"id": 1}),
        json!({"n": "1"}),
        json!({"id": {"a": 1}}),
        json!({"id": null}),
    ];
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let sandbox = Sandbox::with(&[("s.json", &schema.to_string())]);
    let result =
        Checker::new().schema(sandbox.path("s.json")).check_reader("a.jsonl", text.as_bytes());
    assert_eq!(findings(&result.unwrap()), ["type 2:1", "type 3:2", "type 4:0"]);
}

#[test]
fn references_are_followed_within_the_file() {
    for reference in [
        "#/$defs/a~1b%20c",
        "#small",
        "row.json#small",
        "parts/small.json",
        "/parts/small.json#/$defs/x",
    ] {
        let schema = json!({
            "$id": "https://example.org/row.json",
            "properties": {"n": {"$ref": reference}},
            "$defs": {
                "a/b c": {"$anchor": "small", "maximum": 1},
                "x": true,
                "inner": {"$id": "parts/small.json", "$ref": "#/$defs/x", "$defs": {"x": {"maximum": 1}}},
            },
        });
        assert_eq!(check(&schema, "n\n1\n2\n"), ["range 3:1"], "{reference}");
    }
    let mut schema = json!({"properties": {"n": {"$ref": "#any", "maximum": 1}}, "definitions": {"n": {"$id": "#any"}}});
    assert_eq!(check(&schema, "n\n2\n"), ["range 2:1"]);
    schema["$schema"] = DRAFT_7.into();
    assert_says(&run(&schema, "n\n2\n"), 0, "`maximum` has no effect beside `$ref`");
}

#[test]
fn references_cannot_make_endless_work() {
    assert_says(&run(&json!({"properties": {"a": {"$ref": "#"}}}), "a\n1\n"), 2, "cycle");
    assert_says(&run(&json!({"items": true, "allOf": [{"$ref": "#"}]}), "a\n1\n"), 2, "cycle");
    assert_says(&run(&json!({"$ref": "#/$defs/none"}), "a\n1\n"), 2, "leads nowhere");
    for (levels, copies, words) in [(25, 4, "written out"), (5000, 1, "levels deep")] {
        let mut schema = json!({"$ref": "#/$defs/0", "$defs": {levels.to_string(): true}});
        for level in 0..levels {
            let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
            schema["$defs"][level.to_string()] = json!({"allOf": vec![next; copies]});
        }
        assert_says(&run(&schema, "a\n1\n"), 2, words);
    }
}

#[test]
fn a_keyword_that_is_not_checked_is_named() {
    for (property, words) in [
        (
            json!({"minimun": 1}),
            "line 4: the keyword `minimun` is not checked (did you mean `minimum`?)",
        ),
        (json!({"$dynamicRef": "#a"}), "`$dynamicRef`"),
        (json!({"$ref": "other.json#/a"}), "other.json#/a leaves this file"),
        (json!({"format": "currency"}), "\"currency\" is not checked"),
        (json!({"pattern": "(a)\\1"}), "`pattern` is not checked"),
        (json!({"not": {"unique": true}}), "`unique`"),
        (json!({"exclusiveMinimum": true}), "expected a number"),
    ] {
        assert_says(&run(&json!({"properties": {"a": property}}), "a\n1\n"), 2, words);
    }
    assert_says(&run(&json!({"items": true, "contains": false}), "a\n1\n"), 2, "`contains`");
    assert_says(&run(&json!({"items": [{"required": ["b"]}]}), "a\n1\n"), 2, "`items`");
    assert_says(&run(&json!({"items": {"type": "array"}}), "a\n1\n"), 2, "a row is an object");
    assert_says(&run(&json!({"$schema": DRAFT_7, "definitions": {}}), "a\n1\n"), 2, "asks nothing");
}

#[test]
fn keywords_on_the_array_are_for_the_table() {
    let schema = json!({"type": "array", "minItems": 2, "maxItems": 3, "uniqueItems": true, "items": {"properties": {"a": {"type": "string"}}}});
    assert_eq!(check(&schema, "a,b\n"), ["shape 0:0"]);
    assert_eq!(check(&schema, "a,b\n1,\n01,\n1,\n"), ["unique 4:0"]);
    assert_eq!(check(&schema, "a,b\n1,\n2,\n3,\n4,\n"), ["shape 0:0"]);
    let schema = json!({"items": true, "allOf": [{"uniqueEntries": ["a", "b", "absent"]}]});
    assert_eq!(check(&schema, "id,a,b\n1,x,\n2,,\n3,,\n4,x,1\n5,x,\n"), ["unique 6:2"]);
    let older =
        json!({"items": {"properties": {"a": {"unique": true, "dependentRequired": ["b"]}}}});
    assert_eq!(check(&older, "a,b\nx,1\nx,\n"), ["unique 3:1", "required 3:2"]);
}

#[test]
fn a_sample_sheet_has_its_files_and_its_own_messages() {
    let schema = json!({"type": "array", "items": {"required": ["sample"], "properties": {
        "sample": {"type": "string", "pattern": "^\\S+$", "meta": ["id"], "errorMessage": "No spaces, please"},
        "reads": {"type": "string", "format": "file-path", "exists": true},
    }}});
    let sheet = "sample,reads\na,a.fq\nb c,b.fq\nd,.\ne,s3://bucket/e.fq\n";
    let sandbox =
        Sandbox::with(&[("s.json", &schema.to_string()), ("run/a.csv", sheet), ("run/a.fq", "")]);
    let run = sandbox.jsonl(&["--schema", "s.json"]);
    assert_eq!(run.summary()["violations"], 4);
    for words in ["No spaces, please", "does not exist", "is a folder", "is a URL"] {
        assert_says(&run, 1, words);
    }
}

#[test]
fn a_rules_file_adds_its_markers_to_a_schema_in_yaml() {
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", "[[check]]\nschema = 's.yaml'\nmissing = ['NA']\n"),
        (
            "s.yaml",
            "required: [code]\nproperties:\n  code: {enum: [NO, SE]}\n  n: {type: integer}\n",
        ),
        ("a.csv", "code,n\nNO,NA\nSE,\n"),
        ("b.csv", "code,n\nNA,1\n"),
    ]);
    assert_eq!(sandbox.jsonl(&[]).statuses(), ["a.csv pass", "b.csv fail"]);
}

#[test]
fn a_misspelt_column_is_pointed_out() {
    let schema = json!({"properties": {"price": {"minimum": 0}}});
    assert_eq!(check(&schema, "id,Price\n1,-1\n"), ["header-name 1:2"]);
}

#[test]
fn a_file_with_none_of_the_properties_is_pointed_out() {
    let mut schema = json!({"properties": {"price": {"minimum": 0}}});
    assert_eq!(check(&schema, "id,cost\n1,-1\n"), ["header-name 1:0"]);
    schema["additionalProperties"] = json!({"maximum": 5});
    assert_eq!(check(&schema, "id,cost\n1,-1\n"), [""; 0]);
}

#[test]
fn a_table_schema_may_cite_json_schema() {
    let schema = json!({"$schema": DRAFT_7, "fields": [{"name": "a", "type": "integer"}]});
    assert_eq!(check(&schema, "a\nx\n"), ["type 2:1"]);
}

#[test]
fn an_empty_object_of_json_lines_lacks_its_required_properties() {
    let schema = json!({"properties": {"m": {"type": "object", "required": ["a"]}}}).to_string();
    let lines = "{\"m\": {\"a\": 1}}\n{\"m\": { }}\n{\"id\": 3}\n";
    let sandbox = Sandbox::with(&[("s.json", &schema), ("a.jsonl", lines)]);
    let result = &sandbox.jsonl(&["--schema", "s.json"]).results()[0];
    assert_eq!((&result["violations"], &result["findings"][0]["line"]), (&json!(1), &json!(2)));
}

#[test]
fn a_resource_of_a_package_may_be_json_lines() {
    let fields = json!({"fields": [{"name": "n", "type": "integer"}]});
    let package = json!({"resources": [{"name": "a", "path": "a.jsonl", "schema": fields}]});
    let files = [("datapackage.json", &*package.to_string()), ("a.jsonl", "{\"n\": \"x\"}\n")];
    assert_says(&Sandbox::with(&files).run(&[]), 1, "[type]");
}
