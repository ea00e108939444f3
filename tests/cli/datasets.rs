//! Rules over several files: shared keys, references to many files, and expected files.

use std::io::Write;

use proptest::prelude::*;
use serde_json::Value;

use crate::sandbox::{Sandbox, seeded};

const ACROSS: &str = "[[check]]\nfiles = '*.csv'\nunique-across-files = [['id']]\n";

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn a_file_has_the_same_result_alone_in_a_shard_and_in_a_whole_run(
        files in prop::collection::vec(prop::collection::vec(0..25_u8, 1..5), 2..5),
    ) {
        let sandbox = Sandbox::with(&[("gridcheck.toml", ACROSS)]);
        for (at, ids) in files.iter().enumerate() {
            sandbox.write(format!("{at}.csv"), ids.iter().fold("id\n".to_owned(), |text, id| format!("{text}{id}{}\n", ["", ".0"][at % 2])));
        }
        let whole = sandbox.jsonl(&[]).results();
        let shards = ["1/2", "2/2"].map(|shard| sandbox.jsonl(&["--shard", shard]).results()).concat();
        for (at, ids) in files.iter().enumerate() {
            let is_elsewhere = |id: &u8| files.iter().enumerate().any(|(other, ids)| other != at && ids.contains(id));
            let faults = ids.iter().enumerate().filter(|&(row, id)| is_elsewhere(id) || ids[..row].contains(id));
            prop_assert_eq!(&whole[at]["violations"], faults.count());
            prop_assert_eq!(&sandbox.jsonl(&[&format!("{at}.csv")]).results()[0], &whole[at]);
            prop_assert!(shards.contains(&whole[at]));
        }
    }
}

#[test]
fn keys_are_compared_however_a_file_comes_into_the_run() {
    let sandbox = Sandbox::with(&[
        ("rules/gridcheck.toml", ACROSS),
        ("rules/a.csv", "id\n1\n"),
        ("rules/.x/b.csv", "id\n2\n"),
        ("rules/.x/c.csv", "id\n2\n"),
        ("far/d.csv", "id\n5\n"),
        ("far/e.csv", "id\n5\n"),
    ]);
    assert_eq!(sandbox.run(&["rules"]).code, 0);
    assert_eq!(sandbox.run(&["rules", "--hidden"]).code, 1);
    assert_eq!(
        sandbox.jsonl(&["--config", "rules/gridcheck.toml", "far"]).statuses(),
        ["far/d.csv fail", "far/e.csv fail"]
    );
    for (rows, name, code) in [("1", "new", 1), ("7\\n7", "new", 1), ("7", "new", 0), ("1", "a", 0)]
    {
        let run = sandbox
            .shell(&format!("printf 'id\\n{rows}\\n' | gridcheck --stdin-name rules/{name}.csv -"));
        assert_eq!(run.code, code, "{rows} {name} {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn keys_follow_when_and_exclude_and_stay_within_their_rules_file() {
    let rules = format!("{ACROSS}when = {{ kind = 'sale' }}\nexclude = 'old.csv'");
    let sale = "id,kind\n1,sale\n";
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", &rules),
        ("a.csv", sale),
        ("b.csv", "id,kind\n1,refund\n"),
        ("old.csv", sale),
        ("own/gridcheck.toml", ACROSS),
        ("own/c.csv", sale),
    ]);
    assert_eq!(sandbox.run(&[]).code, 0);
    sandbox.write("new.csv", sale);
    assert!(sandbox.run(&["a.csv"]).stdout.contains("is also in new.csv, on line 2"));
}

#[test]
fn keys_that_cannot_all_be_read_pass_no_file() {
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", ACROSS),
        ("a.csv", "id\n1\n"),
        ("b.csv", "id,b,c\n1,2,3\n"),
    ]);
    assert_eq!(sandbox.jsonl(&["a.csv", "--max-columns", "2"]).statuses(), ["a.csv error"]);
}

/// The status of each file, which must be the same in a whole run and if the file is named alone.
fn statuses(sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
    let whole = sandbox.jsonl(flags).results();
    let status = |result: &Value| {
        let path = result["path"].as_str().unwrap();
        assert_eq!(
            sandbox.jsonl(&[flags, &[path]].concat()).results(),
            std::slice::from_ref(result)
        );
        result["status"].as_str().unwrap().into()
    };
    whole.iter().map(status).collect()
}

#[test]
fn keys_meet_however_each_file_types_them() {
    let day_first = "{ type = 'date', format = '%d/%m/%Y' }";
    for (of_a, of_b, a, b, status) in [
        ("{ type = 'text' }", "{}", "7", "7", "fail"),
        ("{ type = 'text' }", "{ type = 'integer' }", "7", "7", "fail"),
        ("{ type = 'text' }", "{}", "007", "7", "pass"),
        ("{ type = 'text' }", day_first, "31/01/2024", "31/01/2024", "fail"),
        (day_first, "{}", "31/01/2024", "31/01/2024", "fail"),
        (day_first, "{}", "31/01/2024", "2024-01-31", "fail"),
        (day_first, "{ type = 'date', format = '%m/%d/%Y' }", "01/02/2024", "01/02/2024", "pass"),
        (
            "{ type = 'date', format = '%Y%m%d' }",
            "{ type = 'integer' }",
            "20240131",
            "20240131",
            "fail",
        ),
        ("{ type = 'number', unit = '$' }", "{}", "$5", "$5.00", "fail"),
        ("{ type = 'boolean' }", "{}", "true", "true", "fail"),
    ] {
        let rules = format!(
            "{ACROSS}[[check]]\nfiles = 'a.csv'\ncolumn.id = {of_a}\n[[check]]\nfiles = 'b.csv'\ncolumn.id = {of_b}"
        );
        let sandbox = Sandbox::with(&[
            ("gridcheck.toml", &rules),
            ("a.csv", &format!("id,n\n{a},1\n")),
            ("b.csv", &format!("id,n\n{b},1\n")),
        ]);
        assert_eq!(statuses(&sandbox, &[]), [status; 2], "{of_a} {of_b} {a} {b}");
    }
}

#[test]
fn a_file_with_text_keys_hides_no_repeat_among_the_others() {
    let sandbox = Sandbox::with(&[
        (
            "gridcheck.toml",
            &format!("{ACROSS}[[check]]\nfiles = 'a*.csv'\ncolumn.id.type = 'text'"),
        ),
        ("a.csv", "id\nx\n"),
        ("b.csv", "id\n7\n"),
        ("c.csv", "id\n7.0\n8\n"),
    ]);
    assert_eq!(statuses(&sandbox, &[]), ["pass", "fail", "fail"]);
    assert_eq!(sandbox.shell("printf 'id\\n8\\n' | gridcheck --stdin-name a.csv").code, 1);
}

#[test]
fn a_damaged_file_passes_none_of_its_partners() {
    for (old, says) in [
        (&b"id,n\n1,\"x\n7,1\n"[..], "on line 2"),
        (b"id,n\n1,1\n7,1,1\n2,1\n", "on line 3"),
        (b"code,n\n7,1\n", "has no column \"id\""),
        (b"\0\x01\x02\0", "not-csv"),
    ] {
        let sandbox = Sandbox::with(&[("gridcheck.toml", ACROSS), ("new.csv", "id,n\n7,1\n")]);
        sandbox.write("old.csv", old);
        assert_eq!(statuses(&sandbox, &[]), ["error", "fail"], "{says}");
        let run = sandbox.run(&["new.csv"]);
        assert!(run.stdout.contains("old.csv has") && run.stdout.contains(says), "{run:?}");
        for (more, warnings) in [("exclude = 'old.csv'", 0), ("severity = 'warning'", 1)] {
            sandbox.write("gridcheck.toml", format!("{ACROSS}{more}"));
            let run = sandbox.jsonl(&["new.csv"]);
            assert!(run.code == 0 && run.summary()["warnings"] == warnings, "{run:?}");
        }
    }
}

#[test]
fn a_partner_may_be_empty_or_lack_an_optional_key() {
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", &format!("{ACROSS}column.id.optional = true")),
        ("a.csv", "id,n\n7,1\n"),
        ("b.csv", "code,n\n7,1\n"),
        ("c.csv", ""),
    ]);
    assert_eq!(sandbox.run(&["a.csv"]).code, 0);
}

#[test]
fn keys_in_archives_and_workbooks_count() {
    let zip = |name: &str, content: &[u8]| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
        zip.finish().unwrap().into_inner()
    };
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write_column(0, 0, ["id", "7"]).unwrap();
    let member = zip("b.csv", b"id\n7\n");
    for (name, content, code) in [
        ("b.xlsx", book.save_to_buffer().unwrap(), 1),
        ("b.zip", member[..40].to_vec(), 2),
        ("b.zip", zip("__MACOSX/._b.csv", b"\0\x05\x16\x07"), 0),
        ("b.zip", zip("inner.zip", &member), 1),
        ("b.zip", zip("inner.zip", &member[..40]), 2),
        ("b.zip", zip("inner.xlsx", &book.save_to_buffer().unwrap()), 1),
        ("b.zip", member, 1),
    ] {
        let rules = "[[check]]\nfiles = ['*.csv', '*.xlsx']\nunique-across-files = [['id']]";
        let sandbox = Sandbox::with(&[("gridcheck.toml", rules), ("a.csv", "id\n7\n")]);
        sandbox.write(name, content);
        assert_eq!(sandbox.run(&["a.csv"]).code, code, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn keys_behind_a_link_count_once() {
    let sandbox = Sandbox::with(&[
        ("d/gridcheck.toml", ACROSS),
        ("d/may/a.csv", "id\n7\n"),
        ("far/b.csv", "id\n8\n"),
    ]);
    sandbox.shell("ln -s may d/latest && ln -s .. d/up && ln -s ../far d/far");
    assert_eq!(sandbox.run(&["d/may/a.csv"]).code, 0);
    sandbox.write("far/b.csv", "id\n7\n");
    assert_eq!(sandbox.run(&["d/may/a.csv"]).code, 1);
}

#[test]
fn rules_in_another_folder_reach_the_files_that_were_not_named() {
    let sandbox = Sandbox::with(&[
        ("rules/x.toml", ACROSS),
        ("data/2023/a.csv", "id\n7\n"),
        ("data/2024/b.csv", "id\n7\n"),
    ]);
    assert_eq!(statuses(&sandbox, &["--config", "rules/x.toml"]), ["fail", "fail"]);
    assert_eq!(sandbox.run(&["--config", "rules/x.toml", "data/2024"]).code, 1);
    let from_rules =
        |path| sandbox.shell(&format!("cd rules && gridcheck --config x.toml {path}")).code;
    assert_eq!(["../data", "../data/2024/b.csv"].map(from_rules), [1, 2]);
    sandbox.write("rules/x.toml", ACROSS.replace("*.csv", "../data/*/*.csv"));
    assert_eq!(from_rules("../data/2024/b.csv"), 1);
}

#[test]
fn a_file_that_the_walk_passes_over_is_compared_with_others_like_it() {
    for names in [[".x/a.csv", ".y/b.csv"], ["a.txt", "b.txt"]] {
        let sandbox =
            Sandbox::with(&[("gridcheck.toml", "[[check]]\nunique-across-files = [['id']]")]);
        names.iter().for_each(|name| sandbox.write(name, "id\n7\n"));
        assert_eq!(names.map(|name| sandbox.run(&[name]).code), [1, 1], "{names:?}");
    }
}

#[test]
fn an_output_folder_hides_only_its_outputs() {
    let sandbox = Sandbox::with(&[("gridcheck.toml", ACROSS), ("new.csv", "id\n7\n")]);
    let (plain, with_rows) = (["new.csv"], ["new.csv", "--good-rows", "done"]);
    let codes = || [&with_rows[..], &with_rows, &plain].map(|args| sandbox.run(args).code);
    assert_eq!(codes(), [0; 3]);
    assert_eq!(sandbox.run(&["done/new.csv"]).code, 1);
    sandbox.write("done/old.csv", "id\n7\n");
    assert_eq!(codes(), [1; 3]);
}

#[test]
fn a_report_among_the_data_is_no_partner() {
    let sandbox = Sandbox::with(&[("gridcheck.toml", ACROSS), ("a.csv", "id\n7\n7\n")]);
    assert_eq!([(); 2].map(|()| sandbox.run(&["--report", "csv=report.csv"]).code), [1, 1]);
}

#[test]
fn rows_that_were_written_out_are_referred_to_only_on_purpose() {
    let rules = "[[check]]\nfiles = 'ids.csv'\ncolumn.k.min = 0\n";
    let sandbox =
        Sandbox::with(&[("gridcheck.toml", rules), ("ids.csv", "k\n1\n"), ("a.csv", "k\n1\n")]);
    assert_eq!(sandbox.run(&["ids.csv", "--good-rows", "out"]).code, 0);
    sandbox.write("ids.csv", "k\n2\n");
    for (glob, code) in [("ids*.csv", 1), ("out/*.csv", 0)] {
        let refers =
            format!("[[check]]\ncolumn.k.references = {{ files = '{glob}', column = 'k' }}");
        sandbox.write("gridcheck.toml", refers);
        assert_eq!(sandbox.run(&["a.csv"]).code, code, "{glob}");
    }
}

#[test]
fn each_referenced_file_is_read_by_its_own_type_or_by_the_referring_one() {
    let refers =
        "[[check]]\nfiles = 'a.csv'\ncolumn.k.references = { files = 'to/*.csv', column = 'k' }\n";
    for (more, a, first, second) in [
        ("column.k.type = 'number'\ncolumn.k.unit = '$'", "$5\n$7.0\n$9", "$5.00", "7"),
        ("[[check]]\nfiles = '1.csv'\ncolumn.k.type = 'text'", "5\n7\n05", "5", "7.0"),
        ("[[check]]\nfiles = '2.csv'\ncolumn.k.type = 'text'", "5\n7\n07", "5.0", "7"),
    ] {
        let sandbox = Sandbox::with(&[
            ("gridcheck.toml", &format!("{refers}{more}")),
            ("a.csv", &format!("k\n{a}\n")),
            ("to/1.csv", &format!("k\n{first}\n")),
            ("to/2.csv", &format!("k\n{second}\n")),
        ]);
        let result = sandbox.jsonl(&["a.csv"]).results().remove(0);
        assert_eq!([&result["violations"], &result["findings"][0]["line"]], [1, 4], "{more}");
    }
}

#[test]
fn a_key_of_several_columns_refers_to_many_files() {
    let rules = "[[check]]\nfiles = 'a.csv'\nreferences = { columns = ['shop', 'no'], files = 'days/*.csv', to = ['shop', 'id'] }";
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", rules),
        ("a.csv", "shop,no\nx,1\ny,2\nx,2\n"),
        ("days/1.csv", "shop,id\nx,1\n"),
        ("days/2.csv", "id;shop\n2;y\n"),
    ]);
    let result = sandbox.jsonl(&["a.csv"]).results().remove(0);
    assert_eq!([&result["violations"], &result["findings"][0]["line"]], [1, 4]);
    sandbox.write("days/3.csv", "shop,code\nx,2\n");
    assert!(sandbox.run(&["a.csv"]).stderr.contains("days/3.csv: there is no column"));
    sandbox.write("gridcheck.toml", rules.replace("days/", "weeks/"));
    assert!(sandbox.run(&["a.csv"]).stderr.contains("no file matches"));
}

#[test]
fn keys_hold_across_the_parts_of_a_resource() {
    let package = r#"{"resources": [{"name": "t", "path": ["1.csv", "2.csv"], "schema": {
        "fields": [{"name": "id", "type": "integer"}, {"name": "parent", "type": "integer"}], "primaryKey": "id",
        "foreignKeys": [{"fields": "parent", "reference": {"resource": "", "fields": "id"}}]}}]}"#;
    let sandbox = Sandbox::with(&[
        ("datapackage.json", package),
        ("1.csv", "id,parent\n1,3\n2,\n"),
        ("2.csv", "3,1\n"),
    ]);
    assert_eq!(sandbox.run(&["--deny-warnings"]).code, 0);
    sandbox.write("2.csv", "3,9\n2,1\n");
    assert_eq!(
        sandbox.jsonl(&[]).summary()["by_rule"],
        serde_json::json!({ "reference": 1, "unique-across-files": 2 })
    );
}

#[test]
fn an_absent_file_or_a_wrong_count_is_one_result_in_all_shards() {
    let rules = "[[check]]\nexpect-files = ['in/a.csv', 'in/b.csv', 'z.csv']\n[[check]]\nfiles = 'in/*.csv'\nexpect-files = { min = 2 }";
    let sandbox = Sandbox::with(&[("gridcheck.toml", rules), ("in/a.csv", "1,2\n")]);
    let all = ["in/*.csv fail", "in/a.csv pass", "in/b.csv fail", "z.csv fail"];
    assert_eq!(sandbox.jsonl(&[".", "in"]).statuses(), all);
    assert_eq!(sandbox.jsonl(&["in"]).statuses(), all[..3]);
    assert_eq!(sandbox.jsonl(&["in/a.csv"]).statuses(), all[1..2]);
    let mut sharded =
        ["1/2", "2/2"].map(|shard| sandbox.jsonl(&["--shard", shard]).statuses()).concat();
    sharded.sort();
    assert_eq!(sharded, all);
    std::fs::remove_dir_all(sandbox.path("in")).unwrap();
    assert_eq!(sandbox.run(&[]).code, 1);
}

#[test]
fn files_of_many_blocks_get_the_same_results_on_any_number_of_threads() {
    let sandbox = Sandbox::with(&[("gridcheck.toml", &format!("{ACROSS}column.id.unique = true"))]);
    for day in 0..4 {
        let ids = (day * 20_000..(day + 1) * 20_000).chain([19_999]);
        sandbox.write(
            format!("{day}.csv"),
            format!("id\n{}", String::from_iter(ids.map(|id| format!("{id}\n")))),
        );
    }
    let results = sandbox.jsonl(&["--jobs", "4"]).results();
    assert_eq!(results, sandbox.jsonl(&["--jobs", "1"]).results());
    let message = |file: usize| results[file]["findings"][0]["message"].clone();
    assert_eq!(message(0), "19999 in \"id\" is also in 1.csv, on line 20002");
    assert_eq!(message(3), "19999 in \"id\" is also in 0.csv, on line 20001");

    let cramped = |jobs| sandbox.jsonl(&["--max-memory", "2000000", "--jobs", jobs]).results();
    assert_eq!([cramped("4"), cramped("1")], [results.clone(), results]);
}
