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
