//! JSON lines as input.

use std::io::Write;

use calamine::Reader;
use gridcheck::{Checker, FileResult};

use crate::sandbox::{Run, Sandbox, findings, gzip};

fn with_rules(rules: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.write("gridcheck.toml", format!("[[check]]\n{rules}\n"));
    sandbox
}

fn checker(rules: &str) -> (Sandbox, Checker) {
    let sandbox = with_rules(rules, &[]);
    let checker = Checker::new().max_findings(0).config(sandbox.path("gridcheck.toml"));
    (sandbox, checker)
}

fn check(rules: &str, text: impl AsRef<[u8]>) -> FileResult {
    checker(rules).1.check_reader("a.jsonl", text.as_ref()).unwrap()
}

/// Each as `path rule line`.
fn listed(run: &Run) -> Vec<String> {
    let of_file = |file: serde_json::Value| {
        let all = file["findings"].as_array().unwrap().iter();
        Vec::from_iter(all.map(|it| format!("{} {} {}", file["path"], it["rule"], it["line"])))
    };
    run.results().into_iter().flat_map(of_file).map(|text| text.replace('"', "")).collect()
}

const NONE: [&str; 0] = [];
const POSITIVE: &str = "column.n.min = 0";

#[test]
fn keys_come_in_any_order_and_numbers_are_exact() {
    let rules = "column.id = { required = true, unique = true }\ncolumn.'size.kg'.min = 0";
    let text = r#"{"id": 9007199254740993, "size": {"kg": 1.5e1}}
{"size": {"kg": -2}, "id": 9007199254740992}
{"id": null, "size": null}
{"id": 4, "size":
{"size.kg": -1, "id": 9007199254740993}
{}"#;
    let expected =
        ["range 2:2", "required 3:1", "bad-json 4:0", "unique 5:1", "range 5:2", "required 6:1"];
    let result = check(rules, text);
    assert_eq!(findings(&result), expected);
    assert_eq!((result.rows(), result.columns()), (6, 2));
}

#[test]
fn a_key_on_the_last_of_many_lines_is_a_column() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("{{\"id\": 1}}{end}").repeat(50_000) + "{\"n\": -1}";
        assert_eq!(findings(&check(POSITIVE, text)), ["range 50001:2"]);
    }
}

#[test]
fn a_first_pass_on_several_threads_finds_each_key_and_counts_each_line() {
    let filler = format!("{{\"id\": \"{}\"}}\n", "x".repeat(90)).repeat(7000);
    let text = format!("{filler}{filler}{{\"m\": 1}}\n{filler}{{\"n\": -1}}\n{filler}");
    let (_sandbox, checker) = checker(POSITIVE);
    let checker = checker.jobs(3).max_row_bytes(200);
    let check = |text: &str| checker.check_reader("a.jsonl", text.as_bytes()).unwrap();
    assert_eq!(findings(&check(&text)), ["range 21002:3"]);
    let too_long = format!("{text}{{\"id\": \"{}\"}}\n{filler}", "x".repeat(200));
    assert!(format!("{:?}", check(&too_long)).contains("line 28003 is longer"));
}

#[test]
fn a_file_reads_the_same_however_it_is_saved() {
    let text = "{\"n\": 1}\r\n\r\n  \r\n\u{FEFF}{\"\\u006e\": -1}\r\n\r\n";
    let marked = format!("\u{FEFF}{text}");
    let wide = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.into(), marked.into_bytes(), wide, gzip(text.as_bytes())] {
        let result = check(POSITIVE, bytes);
        assert_eq!((findings(&result), result.rows()), (vec!["range 4:1".into()], 2));
    }
}

#[test]
fn options_for_text_do_not_apply() {
    let options = "delimiter = ';'\nheader = true\nskip-lines = 1\nskip-footer = 1\ncomment = '#'
        encoding = 'utf-16'\ndecimal = 'comma'\nrow-labels = true\nskip-after-header = 1";
    let text = "{\"a\": \"#x\", \"n\": -1.5}\n{\"n\": 2.400}\n{\"a\": \"=======\", \"n\": -2}\n";
    assert_eq!(
        findings(&check(&format!("{options}\n{POSITIVE}"), text)),
        ["range 1:2", "range 3:2"]
    );
}

#[test]
fn null_is_missing_and_true_is_true_whatever_the_rules_call_them() {
    let rules = "missing = ['NA']
        column.ok = { type = 'boolean', true-values = ['Y'], false-values = ['N'], required = true }";
    let text =
        "{\"ok\": true}\n{\"ok\": \"Y\"}\n{\"ok\": null}\n{\"ok\": \"true\"}\n{\"ok\": false}";
    assert_eq!(findings(&check(rules, text)), ["required 3:1", "type 4:1"]);
}

#[test]
fn a_table_schema_finds_its_fields_by_name() {
    let schema = r#"{"fields": [{"name": "ok", "type": "boolean", "trueValues": ["Y"]},
        {"name": "n", "type": "integer"}]}"#;
    let sandbox = Sandbox::with(&[("s.json", schema), ("a.jsonl", "{\"n\": 1.5, \"ok\": true}")]);
    assert_eq!(listed(&sandbox.jsonl(&["--schema", "s.json", "a.jsonl"])), ["a.jsonl type 1"]);
    let rules = "column-order = 'listed'\ncolumn.a = {}\ncolumn.b = {}";
    assert_eq!(findings(&check(rules, "{\"b\": 1, \"a\": 2}")), NONE);
}

#[test]
fn a_list_is_one_cell_and_so_is_an_object_among_values() {
    let text = r#"{"a": [1, {"b": "x \" y"}], "n": 1}
{"a": [1,{"b":"x \" y"}], "n": {"n": 2}}
{"a": "\"\u00e9\n", "n": 3}"#;
    let result = check("column.a.unique = true\ncolumn.n.type = 'integer'", text);
    assert_eq!(findings(&result), ["unique 2:1", "type 2:2"]);
    let values = Vec::from_iter(result.findings().iter().map(|it| it.place().value().unwrap()));
    assert_eq!(values, [r#"[1,{"b":"x \" y"}]"#, r#"{"n":2}"#]);
}

#[test]
fn each_bad_line_says_why_and_brings_no_column() {
    for (line, says) in [
        (&br#"{"x": 1, "n":"#[..], "ends before its JSON does"),
        (br#"{"x": NaN}"#, "expected value at character 7"),
        (br#"{"x": 1}{"x": 2}"#, "trailing characters"),
        (br#"{"x": 01}"#, "invalid number"),
        (b"[1]", "is a list"),
        (b"null", "is null"),
        (b"<<<<<<< HEAD", "is not JSON"),
        (b"{\"x\": \"\xE9\"}", "not UTF-8"),
        (br#"{"n": "\ud83d"}"#, "half of a character"),
        (br#"{"n": -1, "n": 1}"#, r#"gives "n" twice"#),
        (br#"{"a.b": 1, "a": {"b": 2}}"#, r#"gives "a.b" twice"#),
        (br#"{"a": {"b": 1}, "a": null}"#, r#"gives "a" twice"#),
    ] {
        let result =
            check(POSITIVE, [br#"{"n": 1, "a": {"b": 1}}"#, line, b"{\"n\": -1}"].join(&b'\n'));
        assert_eq!(findings(&result), ["bad-json 2:0", "range 3:1"], "{says}");
        assert!(result.findings()[0].message().contains(says), "{:?}", result.findings());
        assert_eq!(result.columns(), 2, "{says}");
    }
}

#[test]
fn another_kind_of_file_is_named_once() {
    let long_array = format!("[{}{{}}]", "{\"n\": 1},".repeat(20_000));
    for (text, says) in [
        ("[{\"n\": 1}, {\"n\": 2}]\n", "one JSON array"),
        ("[\n  {\"n\": 1},\n  {\"n\": 2}\n]\n", "one JSON array"),
        (&long_array, "one JSON array"),
        ("{\n  \"n\": 1\n}\n{\n  \"n\": 2\n}\n", "take several lines"),
        ("<!DOCTYPE html>\n<p>Not found\n", "an HTML document"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ] {
        let result = check(POSITIVE, text);
        assert_eq!(findings(&result), ["bad-json 0:0"], "{says}");
        assert!(result.findings()[0].message().contains(says), "{:?}", result.findings());
    }
    assert_eq!(findings(&check(POSITIVE, "{\"n\":\n{\"n\": 1}\n{\"n\": 2}\n")), ["bad-json 1:0"]);
    for empty in ["", "\n\n", "{}\n"] {
        assert!(findings(&check(POSITIVE, empty)).contains(&"empty-file 0:0".into()));
    }
}

#[test]
fn depth_is_no_limit() {
    for (open, close) in [("{\"a\":", "}"), ("[", "]")] {
        let text =
            format!("{{\"n\": -1, \"a\": {}1{}}}", open.repeat(50_000), close.repeat(50_000));
        let result = check(POSITIVE, text);
        assert_eq!((findings(&result), result.columns()), (vec!["range 1:1".into()], 2));
    }
}

#[test]
fn limits_give_errors_that_name_them() {
    let error = |checker: Checker, text: &str| {
        checker.check_reader("a.jsonl", text.as_bytes()).unwrap().error().unwrap().to_owned()
    };
    let own_keys = String::from_iter((0..20_000).map(|key| format!("{{\"{key}\": 1}}\n")));
    assert!(error(Checker::new(), &own_keys).contains("20000 different keys"));
    assert!(error(Checker::new().max_columns(9), &own_keys).contains("--max-columns"));
    assert!(error(Checker::new().max_row_bytes(99), &own_keys).contains("names of its keys"));
    for len in [100, 200_000] {
        let long = format!("{{}}\n{{\"a\": \"{}\"}}\n", "x".repeat(len));
        assert!(error(Checker::new().max_row_bytes(99), &long).starts_with("line 2 is longer"));
    }
}

const MIXED: &str =
    "\u{FEFF}{ \"n\":1,\"a\":\"\\\"\" }\r\n\r\n{\"n\": -1}\n{\"n\n{\"a\": \"\\u00e9\"}";
const GOOD: &str = "\u{FEFF}{ \"n\":1,\"a\":\"\\\"\" }\r\n\r\n{\"a\": \"\\u00e9\"}";

#[test]
fn rows_are_written_out() {
    let sandbox = with_rules(POSITIVE, &[("a.jsonl", MIXED)]);
    let outputs = "--good-rows good --bad-rows bad --marked marked";
    let piped = format!("cat a.jsonl | gridcheck - --stdin-name b.jsonl {outputs}");
    for (line, name) in [(format!("gridcheck a.jsonl {outputs}"), "a.jsonl"), (piped, "b.jsonl")] {
        assert_eq!(sandbox.shell(&line).code, 1);
        assert_eq!(sandbox.read(&format!("good/{name}")), GOOD);
        let bad = sandbox.read(&format!("bad/{name}.csv"));
        let bad = Vec::from_iter(bad.lines());
        assert!(bad[0].ends_with("gridcheck_line,gridcheck_reasons,n,a"), "{bad:?}");
        assert!(bad[1].starts_with("3,") && bad[1].ends_with(",-1,"), "{bad:?}");
        assert!(bad[2].starts_with("4,") && bad[2].ends_with(r#","{""n""#), "{bad:?}");
        let marked = sandbox.path(format!("marked/{name}.xlsx"));
        let mut book = calamine::open_workbook_auto(marked).unwrap();
        let mut first_column = |sheet| {
            Vec::from_iter(
                book.worksheet_range(sheet).unwrap().rows().map(|row| row[0].to_string()),
            )
        };
        assert_eq!(first_column("Table"), ["n", "1", "", "-1", "{\"n", ""]);
        assert_eq!(first_column("Findings"), ["Cell", "A4", "row 5"]);
    }
}

#[test]
fn the_walk_takes_compressed_files_and_members() {
    let text = "{\"n\": 1}\n{\"n\": -1}\n";
    let sandbox = with_rules(POSITIVE, &[("a.NDJSON", text)]);
    sandbox.write("b.jsonl.gz", gzip(text.as_bytes()));
    let mut zip = zip::ZipWriter::new(std::fs::File::create(sandbox.path("c.zip")).unwrap());
    zip.start_file("d.jsonl.gz", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&gzip(text.as_bytes())).unwrap();
    zip.finish().unwrap();
    let expected = ["a.NDJSON range 2", "b.jsonl.gz range 2", "c.zip#d.jsonl.gz range 2"];
    assert_eq!(listed(&sandbox.jsonl(&["--good-rows", "good"])), expected);
    for name in ["good/b.jsonl", "good/c.zip/d.jsonl.gz.jsonl"] {
        assert_eq!(sandbox.read(name), "{\"n\": 1}\n");
    }
}

#[test]
fn saved_runs_are_no_data_unless_they_are_named() {
    let listing = "{\"type\":\"file\",\"path\":\"a\",\"status\":\"pass\",\"n\":1}\n";
    let sandbox = with_rules(POSITIVE, &[("a.csv", "n\n1\n"), ("listing.jsonl", listing)]);
    let saves =
        "gridcheck -f jsonl > run.jsonl && gridcheck diff a.csv a.csv -f jsonl > diff.jsonl";
    assert_eq!(sandbox.shell(saves).code, 0);
    sandbox.write("run.jsonl.gz", gzip(sandbox.read("run.jsonl").as_bytes()));
    sandbox.write("summary.jsonl", sandbox.read("run.jsonl").lines().last().unwrap());
    assert_eq!(sandbox.jsonl(&[]).statuses(), ["a.csv pass", "listing.jsonl pass"]);
    assert_eq!(sandbox.jsonl(&["run.jsonl"]).statuses(), ["run.jsonl fail"]);
}

#[test]
fn keys_and_references_cross_formats() {
    let rules = "files = ['a.csv', 'b.jsonl']\nunique-across-files = [['id']]
        column.kind.references = { file = 'kinds.jsonl', column = 'kind' }";
    let b = "{\"kind\": \"y\", \"id\": 7}\n{\"id\": 8, \"kind\": \"x\"}\n";
    let kinds = "{\"kind\": \"x\"}\n";
    let sandbox =
        with_rules(rules, &[("a.csv", "id,kind\n7,x\n"), ("b.jsonl", b), ("kinds.jsonl", kinds)]);
    let run = sandbox.jsonl(&["a.csv", "b.jsonl"]);
    let expected =
        ["a.csv unique-across-files 2", "b.jsonl reference 1", "b.jsonl unique-across-files 1"];
    assert_eq!(listed(&run), expected);
}

#[test]
fn inferred_rules_pass_and_then_guard() {
    let line = |id| format!("{{\"id\": {id}, \"size\": {{\"kg\": {}.5}}, \"ok\": true}}\n", id % 7);
    let text = String::from_iter((1..200).map(line));
    let sandbox = Sandbox::with(&[("a.jsonl", &text)]);
    assert_eq!(sandbox.run(&["init"]).code, 0);
    assert!(!sandbox.read("gridcheck.toml").contains("delimiter"));
    assert_eq!(sandbox.run(&["--audit"]).code, 0);
    sandbox.write("a.jsonl", text + r#"{"ok": true, "size": {"kg": "heavy"}, "id": 200}"#);
    assert_eq!(listed(&sandbox.jsonl(&[])), ["a.jsonl type 200"]);
    assert_eq!(sandbox.run(&["--write-baseline", "known"]).code, 0);
    sandbox.write("a.jsonl", format!("\n{}", sandbox.read("a.jsonl")));
    assert_eq!(sandbox.run(&["--baseline", "known"]).code, 0);
}

#[test]
fn an_old_version_is_read_from_git() {
    let old = "{\"id\": 1, \"n\": 1}\n{\"id\": 2, \"n\": 2}\n";
    let sandbox = with_rules(POSITIVE, &[("a.jsonl", old)]);
    let commit = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm old";
    assert_eq!(sandbox.shell(commit).code, 0);
    sandbox.write("a.jsonl", "{\"n\": 1, \"id\": 1}\n{\"id\": 2, \"n\": 3}\n");
    let run = sandbox.run(&["diff", "--since", "HEAD", "-f", "jsonl"]);
    assert!(run.stdout.contains(r#""line":2,"key":{"id":"2"},"edits":{"n":"#), "{run:?}");
    assert_eq!(run.summary()["edited"], 1);
}

#[test]
fn a_change_is_judged_whatever_the_order_of_the_keys() {
    let files = [
        ("old/a.jsonl", "{\"id\": 1, \"n\": 1}\n{\"id\": 2, \"n\": 2}\n"),
        ("new/a.jsonl", "{\"n\": 1, \"id\": 1}\n{\"id\": 2, \"n\": 3}\n"),
    ];
    let sandbox = with_rules("change = { key = ['id'], changed = { max = 0 } }", &files);
    let run = sandbox.jsonl(&["new", "--previous", "old"]);
    assert_eq!(listed(&run), ["new/a.jsonl change null"]);
    assert!(run.stdout.contains("1 row was changed"), "{run:?}");
}
