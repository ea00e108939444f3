//! `having` and `determined-by`.

use std::collections::{BTreeMap, BTreeSet};

use gridcheck::{Checker, FileResult};
use proptest::prelude::*;

use crate::sandbox::{Sandbox, findings, seeded};

fn check(rules: &str, text: &str) -> FileResult {
    let sandbox = Sandbox::with(&[("rules.toml", &format!("[[check]]\n{rules}"))]);
    let checker = Checker::new().config(sandbox.path("rules.toml")).max_findings(0);
    checker.check_reader("a.csv", text.as_bytes()).unwrap()
}

/// The messages of `having`.
fn messages(rules: &str, text: &str) -> Vec<String> {
    let result = check(rules, text);
    let found = result.findings().iter().filter(|finding| finding.rule() == "having");
    found.map(|finding| finding.message().to_owned()).collect()
}

/// A key, a number of tenths and a whole number.
type Row = (Option<u8>, Option<i64>, i64);

/// With padding, the rows span several blocks.
fn tables() -> impl Strategy<Value = (Vec<Row>, String)> {
    let row =
        (prop::option::weighted(0.9, 0..6u8), prop::option::weighted(0.8, -3..12i64), 1..4i64);
    (prop::collection::vec(row, 1..40), any::<bool>()).prop_map(|(rows, is_padded)| {
        let pad = "p".repeat(if is_padded { 9000 } else { 1 });
        let mut text = String::from("k,x,n,pad\n");
        for (k, x, n) in &rows {
            let k = k.map_or(String::new(), |k| format!("k{k}"));
            let x = x.map_or(String::new(), |x| (x as f64 / 10.0).to_string());
            text += &format!("{k},{x},{n},{pad}\n");
        }
        (rows, text)
    })
}

/// Each takes the `x` and `n` of a group's rows that have an `x`, and the number of all its rows.
type Model = fn(&[(i64, i64)], usize) -> bool;
const CONDITIONS: [(&str, Model); 7] = [
    ("count(*) - count(x) < 1", |xs, rows| xs.len() == rows),
    ("count(distinct x) = count(x)", |xs, _| {
        BTreeSet::from_iter(xs.iter().map(|it| it.0)).len() == xs.len()
    }),
    ("sum(x * n) >= 2.1", |xs, _| xs.iter().map(|(x, n)| x * n).sum::<i64>() >= 21),
    ("sum(x / n) * 6 > 4", |xs, _| xs.iter().map(|(x, n)| x * 6 / n).sum::<i64>() > 40),
    ("avg(x) <= 0.4", |xs, _| {
        !xs.is_empty() && xs.iter().map(|it| it.0).sum::<i64>() <= 4 * xs.len() as i64
    }),
    ("min(x) >= 0", |xs, _| !xs.is_empty() && xs.iter().all(|it| it.0 >= 0)),
    ("coalesce(max(x), 0) < 1", |xs, _| xs.iter().all(|it| it.0 < 10)),
];

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn having_agrees_with_a_plain_model(
        (rows, text) in tables(),
        which in 0..CONDITIONS.len(),
        is_grouped in any::<bool>(),
        least in 1..3i64,
    ) {
        let (condition, holds) = CONDITIONS[which];
        let mut groups: BTreeMap<Option<u8>, (usize, Vec<Row>)> = BTreeMap::new();
        if !is_grouped {
            groups.insert(None, (0, Vec::new()));
        }
        for (at, row) in rows.iter().enumerate().filter(|(_, row)| row.2 >= least) {
            let key = if is_grouped { row.0 } else { None };
            groups.entry(key).or_insert((at + 2, Vec::new())).1.push(*row);
        }
        let mut lines = Vec::new();
        for (line, rows) in groups.values() {
            let xs = Vec::from_iter(rows.iter().filter_map(|row| Some((row.1?, row.2))));
            if !holds(&xs, rows.len()) {
                lines.push(*line);
            }
        }
        lines.sort();
        let group_by = if is_grouped { "group-by = 'k'" } else { "" };
        let rules = format!("header = true\n{group_by}\nwhen = 'n >= {least}'\nhaving = '{condition}'");
        let mut found = findings(&check(&rules, &text));
        found.retain(|finding| finding.starts_with("having"));
        prop_assert_eq!(found, Vec::from_iter(lines.iter().map(|line| format!("having {line}:0"))));
    }

    #[test]
    fn determined_by_agrees_with_a_plain_model((rows, text) in tables()) {
        let mut expected = Vec::new();
        for (at, &(k, x, n)) in rows.iter().enumerate() {
            let first = rows.iter().position(|row| row.0 == k && row.2 == n && row.1.is_some());
            if k.is_some() && x.is_some() && rows[first.unwrap()].1 != x {
                expected.push((at as u64 + 2, first.unwrap() as u64 + 2));
            }
        }
        let result = check("header = true\ncolumn.x.determined-by = ['k', 'n']", &text);
        let found = result.findings().iter().filter(|it| it.rule() == "determined-by");
        let lines = found.map(|it| (it.place().line().unwrap(), it.other().unwrap().line().unwrap()));
        prop_assert_eq!(Vec::from_iter(lines), expected);
    }
}

const LEDGER: &str = "entry,debit,credit\nA,10.10,0\nB,5,0\nA,0,10.1\nB,0,4\nC,0,0\n";
const BALANCED: &str = "group-by = 'entry'\nhaving = 'sum(debit) = sum(credit)'\n";

#[test]
fn a_finding_shows_the_group_and_the_values() {
    let [message] = &messages(BALANCED, LEDGER)[..] else { panic!("not one finding") };
    assert!(message.starts_with("sum(debit) = sum(credit) is false for "), "{message}");
    assert!(
        message.contains('B') && message.ends_with("sum(debit) is 5, sum(credit) is 4"),
        "{message}"
    );
    assert!(messages(&format!("{BALANCED}tolerance = 1"), LEDGER).is_empty());
    let rules = "group-by = 'entry'\nhaving = \"entry in ('C', 'sum(') or COUNT( * ) >= 2\"";
    assert!(messages(rules, LEDGER).is_empty());
}

#[test]
fn aggregates_are_exact_and_take_dates_intervals_and_text() {
    let text =
        "name,n,sent,due\noak,1,2024-01-01,2024-01-03\nash,0,2024-02-01,2024-02-02\nOak,0,,\n";
    for condition in [
        "avg(n) * 3 = 1",
        "sum(n / 3) * 3 = 1",
        "max(sent) - min(sent) = interval '31d'",
        "min(due) = '2024-01-03'",
        "sum(due - sent) = interval '3d'",
        "avg(sent - due) = -interval '36h'",
        "max(name) = 'oak'",
        "count(distinct lower(name)) = 2",
    ] {
        assert_eq!(messages(&format!("having = \"{condition}\""), text), [""; 0]);
        let opposite = messages(&format!("having = \"not ({condition})\""), text);
        assert!(opposite[0].contains("is false"), "{opposite:?}");
    }
}

#[test]
fn a_cell_that_cannot_be_taken_fails_its_group() {
    for (rules, cell) in [
        ("having = 'sum(n) >= 0'", "tbd"),
        ("having = 'sum(n * 2) >= 0'", "tbd"),
        ("having = 'max(n) >= 0'", "tbd"),
        ("having = 'sum(1 / n) >= 0'", "0"),
        ("having = 'sum(n) >= 0'\ncolumn.n.type = 'integer'", "1.5"),
    ] {
        let found = messages(rules, &format!("k,n\na,1\nb,{cell}\nc,2\n"));
        assert!(found[0].contains("cannot be computed: in row 3"), "{found:?}");
    }
}

#[test]
fn a_table_without_rows_does_not_pass() {
    for text in ["k,n\n", ""] {
        for more in ["", "group-by = 'k'", "grid.rows.min = 0", "group-by = 'k'\ngrid.rows.min = 0"]
        {
            let rules = format!("header = true\nhaving = ['sum(n) = 1', 'count(*) < 9']\n{more}");
            assert_eq!(messages(&rules, text), ["sum(n) = 1 is null: sum(n) is null"], "{more}");
        }
    }
}

#[test]
fn mistakes_in_a_condition_are_named() {
    for (condition, says) in [
        ("debit > sum(credit)", "neither in `group-by`"),
        ("sum(max(debit)) > 0", "cannot hold another"),
        ("sum(debit > 0", "never closed"),
        ("sum() > 0", "expected a value"),
        ("sum(distinct debit) > 0", "only `count`"),
        ("sum(above(debit)) > 0", "cannot use `above`"),
        ("1 = 1", "no aggregate"),
    ] {
        let rules = format!("[[check]]\nhaving = '{condition}'");
        let run = Sandbox::with(&[("gridcheck.toml", &rules), ("a.csv", LEDGER)]).run(&[]);
        assert!(run.code == 2 && format!("{run:?}").contains(says), "{run:?}");
    }
}

fn ledger(more: &str) -> Sandbox {
    Sandbox::with(&[("gridcheck.toml", &format!("[[check]]\n{BALANCED}{more}")), ("a.csv", LEDGER)])
}

#[test]
fn a_baseline_accepts_a_group_until_it_changes() {
    let sandbox = ledger("");
    assert_eq!(sandbox.run(&["--write-baseline", "known"]).code, 0);
    sandbox.write("a.csv", LEDGER.replace("credit\n", "credit\nD,1,1\n"));
    assert_eq!(sandbox.run(&["--baseline", "known"]).code, 0);
    sandbox.write("a.csv", LEDGER.replace("B,0,4", "B,0,400"));
    assert_eq!(sandbox.run(&["--baseline", "known"]).code, 1);
}

#[test]
fn an_allowance_counts_groups() {
    let sandbox = ledger("allow = 1");
    let run = sandbox.run(&[]);
    assert_eq!(run.code, 0, "{run:?}");
    sandbox.write("a.csv", format!("{LEDGER}D,1,2\n"));
    assert_eq!(sandbox.run(&[]).code, 1);
}

#[test]
fn a_share_counts_every_row_of_a_failing_group_once() {
    let text = format!("entry,debit,credit\nA,1,1\n{}", "B,1,0\n".repeat(9));
    for (allow, code) in [("10%", 1), ("89%", 1), ("90%", 0)] {
        let having = "having = ['sum(debit) = sum(credit)', 'count(*) < 5']";
        let rules = format!("[[check]]\ngroup-by = 'entry'\n{having}\nallow = '{allow}'");
        let run = Sandbox::with(&[("gridcheck.toml", &rules), ("a.csv", &text)]).run(&[]);
        assert!(run.code == code && run.stdout.contains("9 of 10 rows failed"), "{run:?}");
    }
}

#[test]
fn all_rows_of_a_failing_group_are_bad_rows() {
    // The rows of each group lie in several blocks.
    let pad = "p".repeat(40_000);
    let table = |rows: &[&str]| {
        let rows = rows.iter().map(|row| format!("{row},{pad}\n"));
        format!("entry,debit,credit,pad\n{}", String::from_iter(rows))
    };
    let all = ["A,5,0", "B,5,0", "C,1,0", "A,0,5", "B,0,3", "C,0,2", "B,0,1"];
    for (more, good) in
        [("", &["A,5,0", "A,0,5"][..]), ("allow = 1", &["A,5,0", "A,0,5"]), ("allow = 2", &all)]
    {
        let sandbox = ledger(more);
        sandbox.write("a.csv", table(&all));
        sandbox.run(&["a.csv", "--good-rows", "good", "--bad-rows", "bad", "--marked", "bad"]);
        assert!(sandbox.read("good/a.csv") == table(good), "{more}");
        if good.len() < all.len() {
            let bad = sandbox.read("bad/a.csv").replace(&pad, "");
            assert_eq!(bad.lines().count(), 6, "{bad}");
            assert!(
                bad.contains("\n7,having: this row is in the failing group of row 4,C,0,2"),
                "{bad}"
            );
        }
    }
}

#[test]
fn a_group_that_a_baseline_accepts_stays_good_though_its_first_row_is_in_another() {
    let check = |key| format!("[[check]]\ngroup-by = '{key}'\nhaving = 'sum(n) = 0'\n");
    let text = "a,b,n\nx,p,1\nx,q,0\ny,p,0\n";
    let sandbox = Sandbox::with(&[("gridcheck.toml", &check("a")), ("a.csv", text)]);
    sandbox.run(&["--write-baseline", "known"]);
    sandbox.write("gridcheck.toml", check("a") + &check("b").replace("= 0", "< 1"));
    sandbox.run(&["a.csv", "--baseline", "known", "--good-rows", "good"]);
    assert_eq!(sandbox.read("good/a.csv"), "a,b,n\nx,q,0\n");
}

#[test]
fn findings_are_on_the_first_row_of_a_group_and_on_the_cell_that_disagrees() {
    let rules = "group-by = ['entry']\nhaving = ['sum(debit) = sum(credit)', 'count(*) >= 2']";
    assert_eq!(findings(&check(rules, LEDGER)), ["having 3:0", "having 6:0"]);
    let text = "zip,city\n35233,Birmingham\n36301,Dothan\n35233,Birmingham\n35233,Dothan\n";
    for rules in ["column.city.determined-by = ['zip']", "column-glob.'c*'.determined-by = 'zip'"] {
        assert_eq!(findings(&check(rules, text)), ["determined-by 5:2"]);
    }
}

#[test]
fn durations_in_a_workbook_are_summed_and_sorted() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let (sheet, elapsed) =
        (book.add_worksheet(), rust_xlsxwriter::Format::new().set_num_format("[h]:mm:ss"));
    sheet.write_row(0, 0, ["km", "at"]).unwrap();
    for (row, (km, days)) in (1..).zip([(9, 1.5), (0, 0.25), (5, 0.5)]) {
        sheet.write(row, 0, km).unwrap().write_with_format(row, 1, days, &elapsed).unwrap();
    }
    let rules =
        "[[check]]\norder-by = 'at'\ncolumn.at.type = 'duration'\ncolumn.km.below = 'increasing'";
    let sandbox = Sandbox::with(&[]);
    book.save(sandbox.path("a.xlsx")).unwrap();
    for (hours, code) in [(54, 0), (30, 1)] {
        let having = format!("having = \"sum(at) = interval '{hours}h'\"");
        sandbox.write("gridcheck.toml", format!("{rules}\n{having}"));
        let run = sandbox.run(&["a.xlsx"]);
        assert_eq!(run.code, code, "{run:?}");
    }
}
