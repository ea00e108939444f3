//! What the cells of a workbook are read as.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};

use crate::sandbox::{Run, Sandbox};

/// Saves `csv` as the sheet `S` of `a.xlsx`. A cell that starts with `=` is a formula, one that
/// starts with `@` is a date, and one that starts with `'` is text.
fn with_book(rules: &str, csv: &str) -> Sandbox {
    with_changed_book(rules, csv, |_| {})
}

fn with_changed_book(rules: &str, csv: &str, change: impl FnOnce(&mut Worksheet)) -> Sandbox {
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
                _ if cell.starts_with('@') => {
                    let date = ExcelDateTime::parse_from_str(&cell[1..]).unwrap();
                    let code = if cell.contains('-') { "dd/mm/yyyy" } else { "h:mm" };
                    sheet.write_with_format(row, column, &date, &Format::new().set_num_format(code))
                }
                _ => sheet.write(row, column, cell.trim_start_matches('\'')),
            }
            .unwrap();
        }
    }
    change(sheet);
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

#[track_caller]
fn assert_violations(rules: &str, csv: &str, expected: &[&str]) {
    let run = with_book(rules, csv).jsonl(&["a.xlsx"]);
    assert_eq!(violations(&run), expected, "{run:?}");
    assert_eq!(run.code, i32::from(!expected.is_empty()));
}

#[test]
fn a_date_cell_passes_any_format() {
    let paid =
        "paid,sum\n@2024-03-14,7\n15/03/2024,8\nsoon,9\n2024-03-16,1\n@2024-03-17T14:30:00,2";
    let column = |rest: &str| format!("column.paid = {{ format = '%d/%m/%Y', {rest} }}");
    assert_violations(&column("type = 'date'"), paid, &["type A4", "type A5", "type A6"]);
    assert_violations(&column("type = 'datetime'"), paid, &["type A4", "type A5"]);
    let times = "at,n\n@14:30:00,1\n2:45 PM,2\n@2024-03-14,3";
    assert_violations("column.at = { type = 'time', format = '%I:%M %p' }", times, &["type A4"]);
}

#[test]
fn a_date_cell_keeps_its_day_and_takes_its_zone() {
    let rules = "column.day = { type = 'date', format = '%Y-%d-%m', unique = true }";
    assert_violations(rules, "day,n\n@2024-03-04,1\n2024-03-04,2\n2024-04-03,3", &["unique A4"]);
    let rules = "column.at = { type = 'datetime', format = '%d.%m.%Y %H:%M', timezone = 'Europe/Berlin', unique = true }";
    let times = "at,n\n@2024-03-04T10:00:00,1\n04.03.2024 10:00,2\n@2024-03-31T02:30:00,3";
    assert_violations(rules, times, &["unique A3", "type A4"]);
}

#[test]
fn a_date_cell_is_the_same_key_as_its_text_in_either_file() {
    let typed = "column.day = { type = 'date', format = '%Y-%d-%m' }\n[[check]]";
    let refers = |from: &str, to: &str| {
        let rules = format!(
            "{typed}\nfiles = '{from}'\ncolumn.day.references = {{ file = '{to}', column = 'day' }}"
        );
        let sandbox = with_book(&rules, "day,n\n@2024-03-04,1\n@2024-05-06,2");
        sandbox.write("b.csv", "day,n\n2024-04-03,1\n2024-05-06,2\n");
        let findings = sandbox.jsonl(&[from]).results()[0]["findings"].clone();
        Vec::from_iter(findings.as_array().unwrap().iter().map(|it| it["row"].as_u64().unwrap()))
    };
    assert_eq!(refers("b.csv", "a.xlsx#S"), [3]);
    assert_eq!(refers("a.xlsx", "b.csv"), [3]);
}

#[test]
fn a_number_cell_is_right_under_any_marks() {
    let rules = "decimal = 'comma'\nthousands = '.'\nmissing = ['-9,5']\ncolumn.n = { type = 'number', min = 0, max = 2 }";
    let sandbox = with_changed_book(rules, "k,n\na,1.125\nb,'1.125\nc,-9.5\nd,", |sheet| {
        sheet.write(4, 1, "1,5").unwrap();
    });
    assert_eq!(violations(&sandbox.jsonl(&["a.xlsx"])), ["range B3"]);

    let sandbox = with_book("", "whole,part\n1.125,1.5\n7,'1.5");
    let fields = r#"{"fields": [{"name": "whole", "type": "integer", "groupChar": "."},
        {"name": "part", "type": "number", "decimalChar": ","}]}"#;
    sandbox.write("s.json", fields);
    assert_eq!(
        violations(&sandbox.jsonl(&["a.xlsx", "--schema", "s.json"])),
        ["type A2", "type B3"]
    );
}

#[test]
fn an_empty_cell_is_missing_under_any_list() {
    let sheet = "k,n\na,1\nb,\nc,NA";
    assert_violations("missing = ['NA']\ncolumn.n.type = 'integer'", sheet, &[]);
    let rules = "missing = ['NA']\ncolumn.n = { type = 'integer', required = true }";
    assert_violations(rules, sheet, &["required B3", "required B4"]);
}

/// The hint of each finding in the first file.
fn hints(run: &Run) -> Vec<String> {
    let findings = run.results()[0]["findings"].as_array().unwrap().clone();
    findings.iter().map(|finding| finding["hint"].as_str().unwrap_or("").into()).collect()
}

#[test]
fn a_finding_under_a_merge_names_it() {
    let sheet = "species,cm\noak,3\n,4\nelm,2\n,6";
    let sandbox = with_changed_book("column.species.required = true", sheet, |sheet| {
        sheet.merge_range(1, 0, 2, 0, "oak", &Format::new()).unwrap();
    });
    let run = sandbox.jsonl(&["a.xlsx"]);
    assert_eq!(violations(&run), ["required A3", "required A5"]);
    assert_eq!(Vec::from_iter(hints(&run).iter().map(|it| it.contains("merged"))), [true, false]);
}

#[test]
fn a_finding_on_a_code_that_its_format_pads_names_the_format() {
    let sheet = "zip,n\n2134,1\n60614,2\n501,3";
    let sandbox = with_changed_book("column.zip.pattern = '[0-9]{5}'", sheet, |sheet| {
        sheet.write_with_format(1, 0, 2134, &Format::new().set_num_format("00000")).unwrap();
    });
    let run = sandbox.jsonl(&["a.xlsx"]);
    assert_eq!(violations(&run), ["pattern A2", "pattern A4"]);
    let names_format = Vec::from_iter(hints(&run).iter().map(|it| it.contains("number format")));
    assert_eq!(names_format, [true, false]);
}

#[test]
fn no_cell_is_taken_for_the_syntax_of_a_file() {
    for first in ["[1]", "sep=;", "<html>", "%PDF-1", "BZh9", "<<<<<<< a", "#UNSAVED!", "\u{1F}"] {
        let sandbox = with_book("header = false\ncells.max-length = 9", &format!("{first}\n[2]"));
        let run = sandbox.jsonl(&["a.xlsx"]);
        assert_eq!((run.code, run.results()[0]["rows"].as_u64()), (0, Some(2)), "{run:?}");
    }
}

#[test]
fn a_sheet_is_never_ragged() {
    let sheet = "k,n\na,1\n\nb,2";
    assert_violations("keep-blank-rows = true\ncolumn.n.min = 0", sheet, &[]);
    assert_violations("keep-blank-rows = true\ncolumn.n.required = true", sheet, &["required B3"]);
    for rows in [3, 20_000] {
        let sheet = format!("k,n\n{},,,stray", "a,1\nb,2\n".repeat(rows));
        assert_violations("cells.max-length = 1", &sheet, &[&format!("length D{}", 2 * rows + 2)]);
    }
}

#[test]
fn titles_and_notes_are_found_or_pinned_in_a_long_sheet() {
    let rows: String = (0..9000).map(|row| format!("part {row},{}\n", 8998 - row)).collect();
    let sheet = format!("Stock\n\npart,left\n{rows}\nSource: the ledger of the shop");
    assert_violations("column.left.min = 0", &sheet, &["range B9003"]);
    let pinned = |footer| format!("skip-lines = 2\nskip-footer = {footer}\ncolumn.left.min = 0");
    assert_violations(&pinned(2), &sheet, &["range B9003"]);
    assert_violations(&pinned(3), &sheet, &["skipped-data null"]);
}

#[test]
fn a_line_break_in_a_cell_stays_in_its_row_when_rows_are_written_out() {
    let sandbox = with_changed_book("column.n.min = 0", "k,n\na,1\nb,-1\nc,2", |sheet| {
        sheet.write_column(1, 0, ["a\n\"1\"", "b\r\n2"]).unwrap();
    });
    let outputs = ["a.xlsx", "--good-rows", "good", "--bad-rows", "bad", "--marked", "marked"];
    assert_eq!(sandbox.run(&outputs).code, 1);
    assert_eq!(sandbox.read("good/a.xlsx/S.csv"), "k,n\n\"a\n\"\"1\"\"\",1\nc,2\n");
    assert!(sandbox.read("bad/a.xlsx/S.csv").ends_with(",\"b\r\n2\",-1\n"));
    assert!(sandbox.path("marked/a.xlsx/S.csv.xlsx").exists());
}

#[test]
fn init_takes_typed_cells_for_what_they_are() {
    let sandbox = with_book("", "paid,sum\n@2024-03-14,7.5\n15/03/2024,8.25\n@2024-03-16,9.5");
    assert_eq!(sandbox.run(&["init", "--decimal", "comma"]).code, 0);
    let rules = sandbox.read("gridcheck.toml");
    assert!(rules.contains("%d/%m/%Y") && rules.contains("type = \"number\""), "{rules}");
    assert_eq!(sandbox.run(&[]).code, 0);
}
