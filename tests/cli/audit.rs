//! `--audit` as a whole. Each kind of doubt has its cases in `tests/cases/audit.toml`.

use serde_json::json;

use crate::sandbox::Sandbox;

const SMALL: &str = "day,site,kg\n2024-03-02,Hill,4\n2024-03-01,Hill,NA\n2024-03-09,Bay,1.5\n";

#[test]
fn a_result_carries_each_columns_profile() {
    let results = Sandbox::with(&[("a.csv", SMALL)]).jsonl(&["--audit"]).results();
    let profile = &results[0]["profile"];
    assert_eq!((&profile[0]["type"], &profile[0]["min"]), (&json!("date"), &json!("2024-03-01")));
    assert_eq!(profile[1]["commonest"], json!([["Hill", 2], ["Bay", 1]]));
    assert_eq!(
        profile[2],
        json!({
            "name": "kg", "type": "number", "missing": 1, "distinct": 2,
            "min": "1.5", "max": "4", "median": "2.75", "commonest": [["1.5", 1], ["4", 1]],
        })
    );
}

#[test]
fn a_saved_audit_is_rendered_as_the_live_one() {
    let sandbox = Sandbox::with(&[("a.csv", SMALL)]);
    let live = sandbox.run(&["--audit", "-v", "--report", "jsonl=run.jsonl"]).stdout;
    assert!(live.contains("Hill (2), Bay (1)") && live.contains("`gridcheck init`"), "{live}");
    assert_eq!(sandbox.run(&["report", "-v", "run.jsonl"]).stdout, live);
}

#[test]
fn a_long_file_gives_one_result_on_any_number_of_threads_and_from_a_pipe() {
    let row = |at: u32| match at {
        30_000 => format!("{at},-9999\n"),
        50_000 => format!("{at},none yet\n"),
        _ => format!("{at},{}.5\n", at % 1777),
    };
    let text = format!("id,kg\n{}", (2..60_000).map(row).collect::<String>());
    let sandbox = Sandbox::with(&[("a.csv", &text)]);
    let results = sandbox.jsonl(&["--audit", "-j1"]).results();
    let findings = results[0]["findings"].as_array().unwrap();
    assert_eq!(Vec::from_iter(findings.iter().map(|finding| &finding["line"])), [30_000, 50_000]);
    assert_eq!(results[0]["profile"][0]["more_distinct"], true);
    assert_eq!(sandbox.jsonl(&["--audit", "-j4"]).results(), results);
    let checker = gridcheck::Checker::new().audit(true);
    let piped = checker.check_reader("a.csv", text.as_bytes()).unwrap();
    assert_eq!(serde_json::to_value(piped).unwrap(), results[0]);
}

#[test]
fn workbooks_are_opened_without_being_named() {
    let sandbox = Sandbox::with(&[]);
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write_column(0, 0, ["gene", "ACTB", "CD4", "2-Sep"]).unwrap();
    sandbox.write("book.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(sandbox.jsonl(&["--audit"]).results()[0]["findings"][0]["cell"], "A4");
}

#[test]
fn an_audit_does_not_count_as_a_matching_check() {
    let rules = "[[check]]\nfiles = '*.tsv'\noptional = true\n";
    let sandbox = Sandbox::with(&[("a.csv", SMALL), ("gridcheck.toml", rules)]);
    let run = sandbox.jsonl(&["--audit", "--deny-unmatched"]);
    assert_eq!((run.code, &run.results()[0]["unmatched"]), (1, &json!(true)));
}

#[test]
fn a_table_that_a_quote_leaves_without_columns_is_reported() {
    let sandbox = Sandbox::with(&[("a.csv", "\r,\n\"2,a\r\n")]);
    let run = sandbox.jsonl(&["--audit"]);
    assert_eq!((run.code, &run.results()[0]["findings"][0]["rule"]), (1, &json!("bad-quote")));
}
