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
    let cut = "500 like this, on lines 2–18 and more; of the first 17: \"x\" ×17\n";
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
