//! Data Packages: dialects, keys between resources, and descriptors that are wrong.

use std::io::Write;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn package(resources: Value, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.write("p/datapackage.json", format!("{:#}", json!({ "resources": resources })));
    sandbox
}

fn referring(name: &str, to: &str) -> Value {
    let keys = json!([{ "fields": "other", "reference": { "resource": to, "fields": "id" } }]);
    json!({ "name": name, "path": format!("{name}.csv"), "schema": { "fields": [{ "name": "id", "type": "integer" }, { "name": "other", "type": "integer" }], "foreignKeys": keys } })
}

#[test]
fn dialects() {
    let dialects = [
        (json!({ "delimiter": "||" }), "a||b\nx|y||1\n"),
        (json!({ "delimiter": ";", "quoteChar": "'", "header": false }), "'x;y';1\n"),
        (json!({ "doubleQuote": false, "escapeChar": "\\" }), "a,b\n\"x\\\"y\",1\n"),
        (json!({ "skipInitialSpace": true, "nullSequence": "NULL" }), "a, b\n  xyz, NULL\n"),
        (json!({ "commentChar": "#", "caseSensitiveHeader": false }), "# \"note\nA,B\n#\nxyz,1\n"),
        (
            json!({ "headerRows": [2, 3], "headerJoin": "", "commentRows": [4] }),
            "title\na,\n,b\nmm,kg\nxyz,1\n",
        ),
    ];
    let fields = json!([{ "name": "a", "constraints": { "minLength": 3, "maxLength": 3 } }, { "name": "b", "type": "integer" }]);
    for (dialect, text) in dialects {
        let run = package(
            json!([{ "path": "a.txt", "dialect": dialect, "schema": { "fields": fields } }]),
            &[("p/a.txt", text)],
        )
        .jsonl(&[]);
        assert_eq!(
            (&run.results()[0]["findings"], &run.results()[0]["rows"]),
            (&json!([]), &json!(1)),
            "{dialect}"
        );
    }
}

#[test]
fn a_cycle_of_references_is_checked_however_it_is_reached() {
    let sandbox = package(
        json!([referring("a", "b"), referring("b", "a")]),
        &[("p/a.csv", "id,other\n1,02\n"), ("p/b.csv", "id,other\n2,1\n3,9\n")],
    );
    let whole = sandbox.jsonl(&[]);
    assert_eq!(whole.statuses(), ["p/a.csv pass", "p/b.csv fail"]);
    assert_eq!(sandbox.jsonl(&["p/datapackage.json", "--no-config"]).results(), whole.results());
    assert_eq!(sandbox.jsonl(&["p/b.csv"]).results(), whole.results()[1..]);
    assert_eq!(sandbox.jsonl(&["--no-config"]).summary()["by_rule"].get("reference"), None);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_reached_is_an_error() {
    let resources = json!([
        { "name": "absolute", "path": "/absolute.csv" },
        { "name": "link", "path": "link.csv" },
        { "name": "missing", "path": "missing.csv" },
        referring("refers", "missing"),
        { "name": "remote", "path": "https://example.org/a.csv" },
        { "name": "remote-schema", "path": "remote-schema.csv", "schema": "https://example.org/schema.json" },
    ]);
    let sandbox = package(
        resources,
        &[
            ("outside.txt", "1\n"),
            ("p/refers.csv", "id,other\n1,1\n"),
            ("p/remote-schema.csv", "1\n"),
        ],
    );
    sandbox.shell("ln -s ../outside.txt p/link.csv");
    let results = sandbox.jsonl(&[]).results();
    let says = [
        "outside the package",
        "remote",
        "link to outside",
        "cannot be read",
        "foreign key",
        "remote",
    ];
    assert_eq!(results.len(), says.len());
    for (result, says) in results.iter().zip(says) {
        assert!(
            result["error"]["kind"] == "io"
                && result["error"]["message"].as_str().unwrap().contains(says),
            "{result}"
        );
    }
}

#[test]
fn a_broken_descriptor_passes_nothing() {
    let run =
        Sandbox::with(&[("datapackage.json", "{\"resources\":\n\n[oops]}"), ("a.csv", "1,2\n")])
            .jsonl(&[]);
    assert_eq!(run.statuses(), ["a.csv error", "datapackage.json error"]);
    assert!(run.results()[1]["error"]["message"].as_str().unwrap().contains("line 3"));

    let run = package(
        json!([{ "path": "a.csv", "schema": { "fields": [{ "name": "a", "type": "intger" }] } }]),
        &[("p/a.csv", "a\n1\n")],
    )
    .jsonl(&[]);
    assert!(run.code == 2 && run.stdout.contains("did you mean `integer`"));
}

#[test]
fn a_resource_that_cannot_be_checked_is_an_error_unless_severity_turns_that_off() {
    let mut no_field = referring("a", "a");
    no_field["schema"]["foreignKeys"][0]["reference"]["fields"] = json!("absent");
    for (resource, says) in [
        (json!({ "data": [[1]] }), "inline data"),
        (json!({ "path": "b.json" }), "format that is not read"),
        (json!({ "path": "notes.pdf", "bytes": 3 }), "format that is not read"),
        (referring("a", "absent"), "leads nowhere"),
        (no_field, "leads nowhere"),
    ] {
        let resources = json!([{ "path": "a.csv" }, { "path": "notes.pdf" }, resource]);
        let sandbox = package(resources, &[("p/a.csv", "id,other\n1,1\n")]);
        let run = sandbox.run(&[]);
        assert!(run.code == 2 && run.stdout.contains(says), "{run:?}");
        sandbox.write("p/gridcheck.toml", "severity.unsupported = 'off'");
        for args in [&[][..], &["p/datapackage.json"]] {
            assert_eq!(sandbox.jsonl(args).statuses(), ["p/a.csv pass"], "{says}");
        }
    }
}

#[test]
fn a_workbook_is_checked_against_its_schema() {
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, cell) in [("First", "1"), ("Second", "x"), ("Hidden", "y")] {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        sheet.write_column(0, 0, ["id", cell]).unwrap().set_hidden(name == "Hidden");
    }
    let book = book.save_to_buffer().unwrap();
    let run = |dialect: Value| {
        let schema = json!({ "fields": [{ "name": "id", "type": "integer" }] });
        let sheet = json!({ "name": "b", "path": "b.xlsx", "bytes": book.len(), "dialect": dialect, "schema": schema });
        let sandbox =
            package(json!([referring("a", "b"), sheet]), &[("p/a.csv", "id,other\n1,1\n")]);
        sandbox.write("p/b.xlsx", &book);
        let mut statuses = sandbox.jsonl(&[]).statuses();
        assert_eq!(sandbox.jsonl(&["p/datapackage.json"]).statuses(), statuses);
        statuses.retain(|status| !status.ends_with("pass"));
        statuses
    };
    assert!(run(json!(null)).is_empty());
    for dialect in [
        json!({ "sheetName": "Second" }),
        json!({ "sheetNumber": 2 }),
        json!({ "excel": { "sheet": "Second" } }),
    ] {
        assert_eq!(run(dialect), ["p/a.csv fail", "p/b.xlsx#Second fail"]);
    }
    assert_eq!(run(json!({ "sheet": 3 })), ["p/a.csv fail", "p/b.xlsx#Hidden fail"]);
    assert_eq!(run(json!({ "sheet": "Absent" }))[0], "p/a.csv error");
}

#[test]
fn a_member_of_an_archive_is_checked_against_its_schema() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in ["a.csv", "b.txt"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"id\nx\n").unwrap();
    }
    let zip = zip.finish().unwrap().into_inner();
    for (member, statuses) in [
        (json!(null), &["p/d.zip#a.csv fail"][..]),
        (json!("b.txt"), &["p/d.zip#a.csv pass", "p/d.zip#b.txt fail"]),
        (json!("c.csv"), &["p/d.zip#a.csv error"]),
    ] {
        let schema = json!({ "fields": [{ "name": "id", "type": "integer" }] });
        let sandbox =
            package(json!([{ "path": "d.zip", "innerpath": member, "schema": schema }]), &[]);
        sandbox.write("p/d.zip", &zip);
        assert_eq!(sandbox.jsonl(&[]).statuses(), statuses);
    }
}

#[test]
fn only_a_dialect_of_version_1_ignores_the_letter_case_of_names() {
    for (version, code) in [("1.0", 0), ("2.0", 1)] {
        for place in ["", "/resources/0", "/resources/0/dialect", "/resources/0/schema"] {
            let schema = json!({ "fields": [{ "name": "a" }, { "name": "b" }] });
            let mut root = json!({ "resources": [{ "path": "a.csv", "dialect": { "delimiter": ";" }, "schema": schema }] });
            root.pointer_mut(place).unwrap()["$schema"] =
                json!(format!("https://datapackage.org/profiles/{version}/datapackage.json"));
            let files = [("datapackage.json", &root.to_string()[..]), ("a.csv", "A;B\n1;2\n")];
            assert_eq!(Sandbox::with(&files).run(&[]).code, code, "{root}");
        }
    }
}

#[test]
fn a_resource_keeps_its_schema_in_another_letter_case() {
    let schema = json!({ "fields": [{ "name": "id", "type": "integer" }] });
    let sandbox = package(
        json!([{ "path": "Data/Caf\u{e9}.CSV", "schema": schema }]),
        &[("p/data/cafe\u{301}.csv", "id\nx\n")],
    );
    for args in [&[][..], &["p/datapackage.json"], &["p/data/cafe\u{301}.csv"]] {
        let run = sandbox.jsonl(args);
        assert_eq!(run.statuses(), ["p/data/cafe\u{301}.csv fail"]);
        assert_eq!(run.summary()["by_rule"], json!({ "descriptor": 1, "type": 1 }));
    }
    let typed = sandbox.shell("printf 'id\\nx\\n' | gridcheck --stdin-name p/DATA/CAF\u{c9}.csv");
    assert!(typed.stdout.contains("[type]"), "{typed:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_differ_only_in_case_stay_apart() {
    let resource = |path: &str| json!({ "path": path, "schema": { "fields": [{ "name": "id", "type": "integer" }] } });
    let files = [("p/ab.csv", "id\n1\n"), ("p/AB.csv", "x\nx\n")];
    let run = package(json!([resource("ab.csv"), resource("Ab.csv")]), &files).jsonl(&[]);
    assert_eq!(run.statuses(), ["p/AB.csv pass", "p/Ab.csv error", "p/ab.csv pass"]);
    assert_eq!(run.results()[0]["config"], Value::Null);
}
