//! The table shows like findings as one entry.

use crate::sandbox::Sandbox;

const RULES: &str = "[[check]]\ncolumn.a.type = 'integer'\ncolumn.b.type = 'integer'";

fn table(data: &str, args: &[&str]) -> String {
    Sandbox::with(&[("gridcheck.toml", RULES), ("t.csv", data)]).run(args).stdout
}

fn entries(table: &str) -> usize {
    table.lines().filter(|line| line.starts_with("t.csv:")).count()
}

#[test]
fn three_like_findings_are_folded_and_two_are_not() {
    let data = "a,b\ny,1\nx,z\nx,1\n1,z\nx,1\n";
    let folded = table(data, &[]);
    assert!(folded.contains("\n    4 like this, on lines 2–4, 6: \"x\" ×3, \"y\"\n"), "{folded}");
    assert_eq!(entries(&folded), 3);
    assert_eq!(entries(&table(data, &["-v"])), 6);
    assert_eq!(entries(&table(data, &["--max-findings", "0"])), 6);
}

#[test]
fn findings_about_the_whole_file_are_not_folded() {
    let rules = [7, 8, 9].map(|rows| format!("[[check]]\ngrid.rows = {rows}\n")).concat();
    let table = Sandbox::with(&[("gridcheck.toml", &rules), ("t.csv", "1,2\n")]).run(&[]).stdout;
    assert_eq!(entries(&table), 3, "{table}");
}

#[test]
fn a_cut_fold_has_its_own_true_count_and_hides_no_other_column() {
    let table = table(&format!("a,b\n{}1,z\n1,z\n1,z\n", "x,1\n".repeat(500)), &[]);
    let cut = "500 like this, on lines 2–18 and more: \"x\" ×500\n";
    assert!(table.contains(cut) && table.contains(" 3 like this, on lines 502–504: "), "{table}");
}

#[test]
fn one_rule_in_many_columns_does_not_hide_another() {
    let row = |cell: &str| vec![cell; 3000].join(",") + "\n";
    let result =
        gridcheck::Checker::new().check_reader("a.csv", (row("1").repeat(40) + "1\n").as_bytes());
    let result = result.unwrap();
    assert_eq!((result.findings().len(), result.findings()[19].rule()), (20, "ragged-row"));
}

#[test]
fn the_values_of_a_fold_cover_the_cells_that_are_not_listed() {
    let odd: String = (0..29).map(|at| format!("v{at},1\n")).collect();
    let data = format!("a,b\nPaid,1\n{odd}{}", "cancelled,1\n".repeat(200_000));
    let values =
        "200030 like this, on lines 2–21 and more: \"cancelled\" ×200000, \"Paid\", \"v0\", …\n";
    for threads in ["-j1", "-j4"] {
        let table = table(&data, &[threads]);
        assert!(table.contains(values), "{table}");
    }
}

#[test]
fn an_allowance_and_a_baseline_leave_the_counts_true() {
    let data = format!("a,b\n{}{}", "x,1\n".repeat(30), "y,1\n".repeat(50));
    for allow in [1, 100] {
        let rules = format!("{RULES}\nallow = {allow}");
        let table = Sandbox::with(&[("gridcheck.toml", &rules), ("t.csv", &data)]).run(&[]).stdout;
        assert!(
            table.contains(" 80 like this, on lines 2–21 and more: \"y\" ×50, \"x\" ×30\n"),
            "{table}"
        );
    }
    let sandbox = Sandbox::with(&[("gridcheck.toml", RULES), ("t.csv", "a,b\nx,1\nx,1\n")]);
    sandbox.run(&["--write-baseline", "old.json"]);
    sandbox.write("t.csv", &data);
    let table = sandbox.run(&["--baseline", "old.json"]).stdout;
    assert!(
        table.contains(" 78 like this, on lines 4–23 and more: \"y\" ×50, \"x\" ×28\n"),
        "{table}"
    );
}

#[test]
fn too_many_different_values_are_told_for_the_listed_cells_alone() {
    let data: String = (0..2000).map(|at| format!("v{at},1\n")).collect();
    let table = table(&format!("a,b\n{data}"), &[]);
    assert!(table.contains("2000 like this, on lines 2–21 and more; of the first 20: "), "{table}");
}

#[test]
fn too_many_values_in_one_column_do_not_stop_the_count_in_another() {
    let rows: String = (0..100_000).map(|at| format!("v{at},z\n")).collect();
    let table = table(&format!("a,b\n{rows}"), &[]);
    assert!(table.contains(": \"z\" ×100000\n"), "{table}");
}

#[test]
fn each_column_has_its_count_though_the_list_is_full() {
    let table = table(&format!("a,b\n{}", "x,y\n".repeat(100)), &["--max-findings", "1"]);
    assert!(table.contains(" 100 like this, on lines 2 and more: \"x\" ×100\n"), "{table}");
    assert!(table.contains("\nt.csv: 100 more in column 2 (b) [type]\n"), "{table}");
}

#[test]
fn each_kind_of_doubt_has_its_own_entry_and_claims_no_unlisted_one() {
    let numbers: String = (0..500).map(|at| format!("{at},{at}\n")).collect();
    let odd = ["soon", "#DIV/0!", "a \"b", "#REF!", "never", "#DIV/0!", "later"];
    let odd: String = odd.iter().map(|cell| format!("1,{cell}\n")).collect();
    let sandbox = Sandbox::with(&[("t.csv", &format!("id,kg\n{numbers}{odd}"))]);
    let table = sandbox.run(&["--audit"]).stdout;
    assert!(table.contains(" 4 like this, on lines 502, 504, 506, 508: "), "{table}");
    assert!(table.contains(" 3 like this, on lines 503, 505, 507: "), "{table}");
    let cut = sandbox.run(&["--audit", "--max-findings", "5"]).stdout;
    assert!(
        cut.contains(" at least ") && cut.contains(" more in column 2 (kg) [suspect]"),
        "{cut}"
    );
}

#[test]
fn the_map_has_the_lines_of_its_tiles_and_the_tiles_of_each_rule() {
    // Each row takes two lines, and there are several blocks of them.
    let data = format!("a,b,c\n{}x,1,\n1\n", "1,1,\"one\ntwo\"\n".repeat(200_000));
    let results =
        Sandbox::with(&[("gridcheck.toml", RULES), ("t.csv", &data)]).jsonl(&[]).results();
    let map = &results[0]["map"];
    let starts = (0..25).map(|tile| (2 * tile * 8192).max(1));
    assert_eq!(map["lines"], serde_json::Value::from_iter(starts.chain([400_004])));
    assert_eq!([&map["by_rule"]["type"][24], &map["by_rule"]["ragged-row"][24]], [1, 7]);
}
