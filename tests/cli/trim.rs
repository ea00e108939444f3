//! `trim = false`.

use gridcheck::Checker;

use crate::sandbox::{Sandbox, findings};

/// `cells` are those of the column `a`, from line 2 on.
fn found(rules: &str, cells: &[&str]) -> Vec<String> {
    let rules = format!("[[check]]\nheader = true\ntrim = false\n{rules}");
    let sandbox = Sandbox::with(&[("rules.toml", &rules)]);
    let rows: String = cells.iter().map(|cell| format!("{cell},1\n")).collect();
    let checker = Checker::new().config(sandbox.path("rules.toml"));
    findings(&checker.check_reader("a.csv", format!("a,n\n{rows}").as_bytes()).unwrap())
}

#[test]
fn spaces_are_part_of_text() {
    assert_eq!(found("column.a.pattern = '[A-Z]{2}'", &["AB", "CD "]), ["pattern 3:1"]);
    assert_eq!(found("column.a.unique = true", &["A", "A ", "A "]), ["unique 4:1"]);
    assert_eq!(found("column.a.below = 'equal'", &["A", "A", " A"]), ["below-equal 4:1"]);
    assert_eq!(found("assert = \"a = 'A'\"", &["A", "A "]), ["assert 3:0"]);
    assert_eq!(found("assert = \"a = 'A '\"", &["A", "A "]), ["assert 2:0"]);
    assert_eq!(found("assert = 'length(a) = 1'", &["A", "A "]), ["assert 3:0"]);
}

#[test]
fn listed_values_keep_their_spaces() {
    let cells = ["A", "A ", "B", "B "];
    assert_eq!(found("column.a.one-of = ['A', 'B ']", &cells), ["one-of 3:1", "one-of 4:1"]);
    assert_eq!(found("when = { a = 'B ' }\ncolumn.n.max = 0", &cells), ["range 5:2"]);
    assert_eq!(found("column.a.required = true", &[" ", ""]), ["required 3:1"]);
    let marked = "column.a = { required = true, missing = [' '] }";
    assert_eq!(found(marked, &[" ", "  "]), ["required 2:1"]);
}

#[test]
fn a_number_has_no_spaces_whichever_check_gives_the_type() {
    assert_eq!(found("column.a.type = 'number'", &["5", " 5"]), ["type 3:1"]);
    let borrowed = "assert = 'a < 9'\n[[check]]\ncolumn.a.type = 'number'";
    assert_eq!(found(borrowed, &["5", " 50"]), ["type 3:1"]);
}

#[test]
fn other_checks_still_trim() {
    let rules = "column.a.required = true\n[[check]]\ncolumn.a.one-of = ['A']";
    assert_eq!(found(rules, &["A", "A ", "B"]), ["one-of 4:1"]);
}

#[test]
fn a_hint_names_the_spaces() {
    let rules = "[[check]]\ntrim = false\ncolumn.n.min = 0";
    let run = Sandbox::with(&[("gridcheck.toml", rules), ("a.csv", "k,n\na,1\nb,2 \n")]).run(&[]);
    assert!(run.stdout.contains("counts under `trim = false`"), "{run:?}");
}

#[test]
fn a_reference_keeps_the_spaces_of_the_other_table() {
    let other = "id,kind\nA ,station\nB,station \nC,station\n 7,station\n";
    let data = "x,n\nA,1\nA ,1\nB,1\nC ,1\nC,1\n7,1\n";
    for (place, typed) in [("file", ""), ("sibling", ""), ("files", "column.id.type = 'text'")] {
        let refer = format!(
            "[[check]]\nfiles = 'a.csv'\ncolumn.x.references = {{ {place} = 'o.csv', column = 'id', where = \"kind = 'station'\" }}"
        );
        // The same reference without `trim = false` finds nothing, and lends nothing to the first.
        let rules = format!(
            "{refer}\ntrim = false\n{refer}\n[[check]]\nfiles = 'o.csv'\ncolumn.kind.required = true\n{typed}"
        );
        let sandbox =
            Sandbox::with(&[("gridcheck.toml", &rules), ("a.csv", data), ("o.csv", other)]);
        let run = sandbox.run(&["a.csv", "--format", "csv"]);
        let lines =
            Vec::from_iter(run.stdout.lines().skip(1).filter_map(|row| row.split(',').nth(1)));
        assert_eq!(lines, ["2", "4", "5", "7"], "{run:?}");
    }
}
