//! What `--audit` finds by comparing a cell with its row, and a row with the others.

use serde_json::Value;

use crate::init::table;
use crate::sandbox::Sandbox;

fn findings(text: &str, args: &[&str]) -> Vec<Value> {
    let run = Sandbox::with(&[("a.csv", text)]).jsonl(&[&["--audit"], args].concat());
    run.results()[0]["findings"].as_array().unwrap().clone()
}

/// Each as `line:column suggestion`.
fn doubts(text: &str) -> Vec<String> {
    let brief = |finding: &Value| {
        let suggestion = finding["suggestion"].as_str().unwrap_or("");
        format!("{}:{} {suggestion}", finding["line"], finding["column"]).trim().to_owned()
    };
    findings(text, &["--max-findings", "0"]).iter().map(brief).collect()
}

fn orders() -> String {
    table("id,zip,city,status,start,end,qty,price,total,kg", 200, |at| {
        let town = at * 7 % 5;
        let city = ["Albany", "Boston", "Camden", "Dover", "Easton"][town];
        let status = ["open", "paid", "shipped"][at * 11 % 7 % 3];
        let (day, qty, cents) = (1 + at * 5 % 17, 2 + at * 3 % 7, 505 + at * 131 % 997);
        let (start, end) =
            (format!("2025-03-{day:02}"), format!("2025-03-{:02}", day + 1 + at % 9));
        let money = |cents: usize| format!("{}.{:02}", cents / 100, cents % 100);
        let (price, total, kg) = (money(cents), money(cents * qty), money(2000 + at * 37 % 1009));
        format!("{},1{town}204,{city},{status},{start},{end},{qty},{price},{total},{kg}", 1001 + at)
    })
}

/// With some cells of line 42 replaced.
fn orders_with(cells: &[(usize, &str)]) -> String {
    let mut lines = Vec::from_iter(orders().lines().map(String::from));
    let mut row = Vec::from_iter(lines[41].split(',').map(String::from));
    cells.iter().for_each(|&(column, text)| row[column - 1] = text.into());
    lines[41] = row.join(",");
    lines.join("\n") + "\n"
}

#[test]
fn each_broken_regularity_is_pinned_on_its_cell() {
    assert_eq!(
        orders().lines().nth(41),
        Some("1041,10204,Albany,open,2025-03-14,2025-03-19,3,7.60,22.80,24.71")
    );
    assert_eq!(doubts(&orders()), [""; 0]);
    for (cells, expected) in [
        (&[(9, "36.73")][..], &["42:9 22.80"][..]),
        (&[(6, "2025-03-02")], &["42:6"]),
        (&[(10, "2471")], &["42:10 24.71"]),
        (&[(10, "0.02471")], &["42:10 24.71"]),
        (&[(1, "1007")], &["42:1 1041"]),
        (&[(3, "open"), (4, "Albany")], &["42:3 Albany", "42:4 open"]),
    ] {
        assert_eq!(doubts(&orders_with(cells)), expected, "{cells:?}");
    }
}

#[test]
fn a_code_with_two_labels_is_doubted_with_its_evidence() {
    let found = findings(&orders_with(&[(3, "Boston")]), &[]);
    assert_eq!(found.len(), 1);
    assert_eq!(
        found[0]["message"],
        r#""Boston" in "city" does not go with "10204" in "zip", which has "Albany" in 39 rows"#
    );
    assert_eq!(found[0]["suggestion"], "Albany");
}

#[test]
fn a_row_that_comes_twice_gets_one_finding() {
    let text = orders() + orders().lines().nth(9).unwrap();
    let found = findings(&text, &[]);
    assert_eq!((found.len(), &found[0]["line"], found[0].get("column")), (1, &202.into(), None));
    assert!(found[0]["message"].as_str().unwrap().contains("repeats line 10"));
}

#[test]
fn one_repeat_in_a_key_in_no_order_is_doubted() {
    let codes = |at: usize| format!("K{},{}", if at == 70 { 37 } else { at * 37 % 101 }, at % 9);
    assert_eq!(doubts(&table("sku,n", 100, codes)), ["72:1"]);
    assert_eq!(doubts(&table("visits,n", 100, |at| codes(at).replace('K', ""))), [""; 0]);
}

#[test]
fn codes_that_are_drawn_at_random_may_repeat() {
    let code = |at: usize| {
        format!(
            "K{:06},{at}",
            (at as u64 + 7).pow(2).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29) % 1_000_000
        )
    };
    let text = table("sku,row", 5000, code);
    let distinct = std::collections::HashSet::<_>::from_iter(text.lines().map(|line| &line[..7]));
    assert!(distinct.len() < 4998, "some codes repeat");
    assert_eq!(doubts(&text), [""; 0]);
}

#[test]
fn every_doubted_cell_is_a_finding_and_the_surest_are_listed() {
    let cell = |at: usize| match at {
        390 => "#DIV/0!".into(),
        _ if at % 40 == 1 => "tbd".into(),
        _ => format!("{}.5", at % 13),
    };
    let text = table("row,v", 400, |at| format!("{at},{}", cell(at)));
    assert_eq!(doubts(&text).len(), 11);
    let listed = findings(&text, &["--max-findings", "1"]);
    assert_eq!(listed[0]["value"], "#DIV/0!");
}

#[test]
fn a_suggestion_is_in_the_csv_report() {
    let sandbox = Sandbox::with(&[("a.csv", &orders_with(&[(9, "36.73")]))]);
    let report = sandbox.run(&["--audit", "-f", "csv"]).stdout;
    let lines = Vec::from_iter(report.lines());
    assert!(lines[0].ends_with(",suggestion") && lines[1].ends_with(",22.80"), "{report}");
}

#[test]
fn a_large_file_is_audited_to_its_end_and_says_how() {
    let row = |at: usize| vec![if at == 23_000 { "tbd" } else { "1" }; 50].join(",");
    let header = Vec::from_iter((0..50).map(|at| format!("c{at}"))).join(",");
    let sandbox = Sandbox::with(&[("a.csv", &table(&header, 24_000, row))]);
    let report = sandbox.run(&["--audit"]).stdout;
    assert!(report.contains("a.csv:23002") && report.contains("audited in parts"), "{report}");
}

#[test]
fn a_marked_workbook_has_each_suggestion_in_a_note() {
    let sandbox = Sandbox::with(&[("a.csv", &orders_with(&[(9, "36.73"), (10, "2471")]))]);
    assert_eq!(
        sandbox.run(&["--audit", "a.csv", "--max-findings", "1", "--marked", "out"]).code,
        0
    );
    let book = std::fs::File::open(sandbox.path("out/a.csv.xlsx")).unwrap();
    let mut book = zip::ZipArchive::new(book).unwrap();
    let notes = std::io::read_to_string(book.by_name("xl/comments1.xml").unwrap()).unwrap();
    assert!(
        notes.contains(r#"should be "22.80""#) && notes.contains(r#"should be "24.71""#),
        "{notes}"
    );
}
