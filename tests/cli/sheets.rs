//! What the cells of a workbook are read as.

use rust_xlsxwriter::Workbook;

use crate::sandbox::{Run, Sandbox};

/// Saves `csv` as the sheet `S` of `a.xlsx`. A cell that starts with `=` is a formula.
fn with_book(rules: &str, csv: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    if !rules.is_empty() {
        sandbox.write("gridcheck.toml", format!("[[check]]\n{rules}"));
    }
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("S").unwrap();
    for (row, line) in (0..).zip(csv.lines()) {
        for (column, cell) in (0..).zip(line.split(',')) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number),
                _ if cell.starts_with('=') => sheet.write_formula(row, column, cell),
                _ => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    book.save(sandbox.path("a.xlsx")).unwrap();
    sandbox
}

/// The violations of the first file, each as `rule cell`.
fn violations(run: &Run) -> Vec<String> {
    let findings = run.results()[0]["findings"].as_array().unwrap().clone();
    let errors = findings.iter().filter(|finding| finding["severity"] == "error");
    errors
        .map(|finding| format!("{} {}", finding["rule"], finding["cell"]).replace('"', ""))
        .collect()
}

const STOCK: &str = "part,used,left\nbolt,12,28\nnut,55,=10-B3\nwasher,1,=5-B4\n";
const BOTH: [&str; 2] = ["unsaved-formula C3", "unsaved-formula C4"];

#[test]
fn long_ids_stay_apart_also_in_the_good_rows() {
    let ids = "id,n\n1700000000123456,1\n1700000000123457,2\n";
    let sandbox = with_book("column.id.unique = true", ids);
    assert_eq!(sandbox.run(&["a.xlsx", "--good-rows", "out"]).code, 0);
    assert_eq!(sandbox.read("out/a.xlsx/S.csv"), ids);
}

#[test]
fn a_formula_without_a_value_fails_whichever_rule_reads_it() {
    for rules in [
        "column.left = { type = 'integer', min = 0, unique = true }",
        "column-glob.'l*'.required = true",
        "assert = ['left < used + 100']",
        "when = 'left < 0'\ncolumn.used.max = 0",
        "cells.required = true",
        "severity = 'warning'\ncolumn.left.min = 0",
    ] {
        let run = with_book(rules, STOCK).jsonl(&["a.xlsx"]);
        assert_eq!((run.code, violations(&run)), (1, BOTH.map(String::from).into()), "{rules}");
        assert!(run.stdout.contains("open the workbook"));
    }
}

#[test]
fn the_built_in_rule_the_audit_and_init_read_every_formula() {
    let sandbox = with_book("", "1,2\n1,=1+1\n1,2\n");
    assert_eq!(violations(&sandbox.jsonl(&["a.xlsx"])), ["unsaved-formula B2"]);
    let sandbox = with_book("", STOCK);
    assert_eq!(violations(&sandbox.jsonl(&["a.xlsx", "--audit"])), BOTH);
    assert!(sandbox.run(&["init"]).stderr.contains("C3: this formula has no saved value"));
}

#[test]
fn a_formula_in_the_header_may_hide_a_column() {
    let sandbox = with_book(
        "header = true\ncolumn.left = { optional = true, min = 0 }",
        "part,=A9\nnut,-1\n",
    );
    assert_eq!(violations(&sandbox.jsonl(&["a.xlsx"])), ["unsaved-formula B1"]);
}

#[test]
fn a_formula_that_no_rule_reads_passes_and_is_marked_in_the_good_rows() {
    let sandbox = with_book("column.used.min = 0", STOCK);
    assert_eq!(sandbox.run(&["a.xlsx", "--good-rows", "out"]).code, 0);
    assert!(sandbox.read("out/a.xlsx/S.csv").ends_with("washer,1,\"#UNSAVED!\"\n"));
    let sandbox = with_book("column.left.min = 0", STOCK);
    assert_eq!(sandbox.run(&["a.xlsx", "--good-rows", "out"]).code, 1);
    assert_eq!(sandbox.read("out/a.xlsx/S.csv"), "part,used,left\nbolt,12,28\n");
}

#[test]
fn a_placeholder_is_no_key_to_refer_to() {
    let rules = "files = 'b.csv'\ncolumn.n.references = { file = 'a.xlsx#S', column = 'left' }";
    let sandbox = with_book(rules, STOCK);
    sandbox.write("b.csv", "k,n\na,0\n");
    assert_ne!(sandbox.run(&["b.csv"]).code, 0);
}

#[test]
fn a_formula_without_a_value_may_hide_a_repeated_key() {
    let sandbox = with_book("unique-across-files = [['left']]", STOCK);
    sandbox.write("b.csv", "part,left\nrivet,4\n");
    let run = sandbox.jsonl(&["b.csv"]);
    assert!(run.code == 2 && run.stdout.contains("unsaved-formula"), "{run:?}");
}

#[test]
fn a_sheet_of_notes_is_told_how_to_stay_out() {
    let sandbox = with_book("column.left.min = 0", "Exported on Monday\nby the shop\n");
    assert!(sandbox.run(&[]).stdout.contains("--exclude '*#Notes'"));
    sandbox.write("b.csv", "part,left\nrivet,4\n");
    assert_eq!(sandbox.run(&["--exclude", "*#S"]).code, 0);
}
