//! `--good-rows`, `--bad-rows` and `--marked`.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};

use calamine::{Reader, Xlsx};
use gridcheck::{Checker, Severity};
use proptest::prelude::*;

use crate::sandbox::{Sandbox, gzip, seeded};

const RULES: &str = "[[check]]\ncolumn.n = { type = 'integer', min = 0 }";
const MIXED: &str = "id,n\na,1\nb,-2\nc,3\n";
const CLEAN: &str = "id,n\na,1\nc,3\n";
const BOTH: [&str; 4] = ["--good-rows", "good", "--bad-rows", "bad"];

fn with_rules(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::with(&[&[("gridcheck.toml", RULES)], files].concat())
}

/// The files below `folder`, hidden ones too.
fn tree(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(sandbox.path(folder)).sort_by_file_name().into_iter();
    let files = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    files
        .map(|path| path.strip_prefix(sandbox.path(folder)).unwrap().display().to_string())
        .collect()
}

fn records(text: &[u8]) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().flexible(true).from_reader(text);
    reader.into_records().map(|row| row.unwrap().iter().map(Into::into).collect()).collect()
}

/// A row may refer to a later one, so a missing parent is found only at the file's end.
const TREE: &str = r#"{
    "fields": [{"name": "id"}, {"name": "parent"}, {"name": "n", "type": "integer"}, {"name": "note"}],
    "primaryKey": "id",
    "foreignKeys": [{"fields": "parent", "reference": {"resource": "", "fields": "id"}}]
}"#;

/// A row: its id, its parent, its number, and its shape.
fn row_text(&(id, parent, n, shape): &(u8, u8, i8, u8), end: &str) -> String {
    match shape {
        0 => format!("{id},{parent}{end}"),
        1 => format!("{id},{parent},{n},\"two{end}lines\"{end}"),
        2 => format!("{id},{parent},{n},\"a\"b{end}"),
        3 => end.into(),
        4 => format!("{id},{parent},{n},{}{end}", "long ".repeat(9000)),
        _ => format!("{id},{parent},{n},\"é, \"\"x\"\"\"{end}"),
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_good_rows_are_exactly_those_with_no_violation(
        rows in prop::collection::vec((0..40u8, 0..40u8, -1..6i8, 0..9u8), 1..40),
        end in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        allow in prop::sample::select(&["", "allow = 2", "allow = 30"][..]),
        (denies_warnings, is_wide, jobs, baselined) in (any::<bool>(), any::<bool>(), 1..4usize, 0..20usize),
    ) {
        let rules = format!("[[check]]\n{allow}\nschema = 'tree.json'\ncolumn.n.min = 0");
        let encode = |texts: &[&String]| -> Vec<u8> {
            let text = texts.iter().fold(format!("\u{feff}id,parent,n,note{end}"), |all, row| all + row);
            if is_wide { text.encode_utf16().flat_map(u16::to_be_bytes).collect() } else { text.into() }
        };
        let texts: Vec<String> = rows.iter().map(|row| row_text(row, end)).collect();
        let sandbox = Sandbox::with(&[("gridcheck.toml", &rules), ("tree.json", TREE)]);
        let all = Vec::from_iter(&texts);
        let (input, baseline) = (sandbox.path("a.csv"), sandbox.path("old"));
        let mut checker = Checker::new()
            .read_option("delimiter", ",").unwrap()
            .read_option("header", "true").unwrap()
            .read_option("skip-lines", "0").unwrap()
            .read_option("skip-footer", "0").unwrap()
            .deny_warnings(denies_warnings)
            .jobs(jobs);
        let run = |checker: Checker| {
            let mut results = Vec::new();
            checker.check_paths([&input], |result| { results.push(result); Ok(()) }).unwrap();
            results.remove(0)
        };
        if baselined < 10 {
            sandbox.write("a.csv", encode(&all[..baselined.min(all.len())]));
            run(checker.clone().write_baseline(&baseline));
            checker = checker.baseline(&baseline);
        }
        sandbox.write("a.csv", encode(&all));
        let plain = run(checker.clone().max_findings(0));
        let violations = plain.findings().iter().filter(|found| found.severity() == Severity::Error);
        let faulty: BTreeSet<u64> = violations.map(|found| found.place().row().unwrap_or(0)).collect();
        let result =
            run(checker.clone().max_findings(1).good_rows(sandbox.path("good")).bad_rows(sandbox.path("bad")));
        prop_assert_eq!(result.violations(), plain.violations());
        let written = result.written().unwrap();
        prop_assume!(faulty.first().is_none_or(|&row| row > 1));
        let kept = (2..).zip(all).filter(|(row, _)| !faulty.contains(row)).map(|(_, text)| text);
        let good = written.good_rows().unwrap_or_else(|| panic!("{written:?}"));
        prop_assert!(fs::read(good.path()).unwrap() == encode(&Vec::from_iter(kept)));
        let alone = run(checker.good_rows(sandbox.path("alone")));
        let alone = alone.written().and_then(|written| written.good_rows()).unwrap();
        prop_assert!(fs::read(alone.path()).unwrap() == fs::read(good.path()).unwrap());
        prop_assert_eq!(written.bad_rows().map_or(0, |bad| bad.rows()), faulty.len() as u64);
    }
}

#[test]
fn all_around_the_rows_stays_as_it_was() {
    let sandbox = with_rules(&[]);
    let (top, bottom) =
        (&b"Caf\xE9 sales\r\n\r\nid;n\r\n\"d\xE9j\xE0\" ;1\r\n"[..], &b"c;3\r\nd;4"[..]);
    sandbox.write("in/a.csv.gz", gzip(&[top, b"\"b;\xE9\";-2\r\n", bottom].concat()));
    let run = sandbox.run(&[&["in", "--encoding", "windows-1252"], &BOTH[..]].concat());
    assert_eq!(run.code, 1, "{run:?}");
    assert_eq!(fs::read(sandbox.path("good/in/a.csv")).unwrap(), [top, bottom].concat());
    let bad = fs::read(sandbox.path("bad/in/a.csv")).unwrap();
    assert!(bad.starts_with(b"gridcheck_line;gridcheck_reasons;id;n\r\n5;\""));
    assert!(bad.ends_with(b"minimum of 0\";\"b;\xE9\";-2\r\n"));
    assert_eq!(tree(&sandbox, "good"), ["in/a.csv"]);
}

#[test]
fn a_line_end_may_lie_across_any_boundary() {
    // Rows of five bytes put a CR at the end of one of any five buffers whose size is a power of two.
    let good = format!("id,n\r\n{}", "a,1\r\n".repeat(150_000));
    let sandbox = with_rules(&[("a.csv", &format!("{good}b,-2\r\nc,3\r\n"))]);
    sandbox.run(&BOTH);
    assert!(sandbox.read("good/a.csv") == good + "c,3\r\n");
}

#[test]
fn the_mark_of_a_file_outlives_its_first_row() {
    let rules = "[[check]]\ncells.min = 0";
    let sandbox = Sandbox::with(&[("gridcheck.toml", rules), ("a.csv", "\u{feff}-1,2\n3,4\n5,-6")]);
    sandbox.run(&BOTH);
    assert_eq!(sandbox.read("good/a.csv"), "\u{feff}3,4\n");
    assert!(sandbox.read("bad/a.csv").starts_with("\u{feff}1,"));
}

#[test]
fn bad_rows_hold_no_formula() {
    let sandbox = with_rules(&[("a.csv", "id,n\na,1\nb,2\n=1+1,-2\n\" @x\",+A1\nc,1,=2,3\nd,1\n")]);
    sandbox.run(&BOTH);
    let rows = records(sandbox.read("bad/a.csv").as_bytes());
    let cells = Vec::from_iter(rows.iter().map(|row| format!("{} {}", row[0], row[2..].join("|"))));
    assert_eq!(cells, ["4 '=1+1|-2", "5 ' @x|'+A1", "6 c|1|'=2|3"]);
    assert!(
        rows[0][1].starts_with("range: -2 in") && rows[2][1].starts_with("ragged-row"),
        "{rows:?}"
    );
}

#[test]
fn every_bad_row_has_a_reason_however_many_there_are() {
    let sandbox = with_rules(&[("a.csv", &format!("id,n\n{}", "same,-1\n".repeat(40_000)))]);
    sandbox.run(&[&BOTH[..], &["--quiet"]].concat());
    assert_eq!(sandbox.read("good/a.csv"), "id,n\n");
    let rows = records(sandbox.read("bad/a.csv").as_bytes());
    assert_eq!((rows.len(), &*rows[39_999][0]), (40_000, "40001"));
    assert_eq!(rows.iter().position(|row| row[1] == "range: n"), Some(10_000));
}

#[test]
fn a_file_that_gets_no_good_rows_loses_its_earlier_ones() {
    let rules = format!("{RULES}\ncolumn.id.required = true\n[[check]]\ncolumn.n.mean.max = 50");
    for spoilt in ["id,n\na,1\nb,900\n", "n,x\n1,a\n", "id,n\na,1\n\"b,2\nc,3\n", "", "\0\0\0\x01"]
    {
        let sandbox = Sandbox::with(&[("gridcheck.toml", &rules), ("in/a.csv", MIXED)]);
        sandbox.run(&["in", "--good-rows", "good"]);
        assert_eq!(sandbox.read("good/in/a.csv"), CLEAN);
        sandbox.write("in/a.csv", spoilt);
        let run = sandbox.run(&["in", "--good-rows", "good"]);
        assert!(run.stdout.contains("in/a.csv gets no good rows: it has a fault"), "{run:?}");
        assert_eq!(tree(&sandbox, "good"), [""; 0], "{spoilt:?}");
    }
}

#[test]
fn a_mended_file_loses_its_bad_rows_and_its_workbook() {
    let (sandbox, flags) =
        (with_rules(&[("in/a.csv", MIXED)]), ["in", "--bad-rows=out", "--marked=out"]);
    sandbox.run(&flags);
    assert_eq!(tree(&sandbox, "out"), ["in/a.csv", "in/a.csv.xlsx"]);
    sandbox.write("in/a.csv", CLEAN);
    assert_eq!(sandbox.run(&flags).code, 0);
    assert_eq!(tree(&sandbox, "out"), [""; 0]);
}

#[test]
fn outputs_are_no_inputs_of_the_next_run() {
    let rules = format!("{RULES}\nunique-across-files = [['id']]");
    let sandbox = Sandbox::with(&[("gridcheck.toml", &rules), ("a.csv", MIXED)]);
    let run =
        || sandbox.jsonl(&[&BOTH[..], &["--marked", "marked", "--hidden", "--audit"]].concat());
    let first = run();
    assert_eq!(
        (first.statuses(), &first.summary()["violations"]),
        (vec!["a.csv fail".into()], &1.into())
    );
    assert_eq!(run().results(), first.results());
}

#[test]
fn no_input_is_written_over_or_hidden() {
    let sandbox = with_rules(&[("a.csv", MIXED), ("data/a.csv", MIXED)]);
    sandbox.write(
        "refs.toml",
        "[[check]]\ncolumn.id.references = { files = ['a.csv', 'data/*.csv'], column = 'id' }",
    );
    for line in [
        "gridcheck --good-rows .",
        "gridcheck --good-rows data",
        "gridcheck a.csv --config refs.toml --good-rows data",
        "gridcheck a.csv data/a.csv --bad-rows data",
        "gridcheck --good-rows data --stdin-name a.csv < data/a.csv",
        "gridcheck a.csv --good-rows out --bad-rows out/bad",
        "gridcheck a.csv --good-rows out --fail-fast",
        "mkdir linked && ln -s ../data linked/data && gridcheck data --good-rows linked",
    ] {
        let run = sandbox.shell(line);
        assert_eq!(run.code, 2, "{line}: {run:?}");
        assert_eq!([sandbox.read("a.csv"), sandbox.read("data/a.csv")], [MIXED; 2], "{line}");
    }
}

#[test]
fn each_table_has_its_own_place_within_the_folder() {
    let sandbox = with_rules(&[("work/a.csv", MIXED), ("up.csv", MIXED)]);
    sandbox.write("work/a.csv.gz", gzip(CLEAN.as_bytes()));
    let mut zip = zip::ZipWriter::new(fs::File::create(sandbox.path("work/d.zip")).unwrap());
    zip.start_file("sub/m.csv", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(MIXED.as_bytes()).unwrap();
    zip.finish().unwrap();
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row_matrix(0, 0, [["id", "n"], ["b\nb", "-2"], ["a\na", "1"]]).unwrap();
    book.save(sandbox.path("work/b.xlsx")).unwrap();
    let run = sandbox.shell(
        "cd work && cat a.csv | gridcheck --config ../gridcheck.toml - a.csv a.csv.gz b.xlsx d.zip \
         ../up.csv --good-rows ../good",
    );
    assert_eq!(run.code, 1, "{run:?}");
    let up = sandbox.path("up.csv").canonicalize().unwrap();
    let up = up.strip_prefix("/").unwrap().to_str().unwrap();
    for name in ["a.csv", "a.csv.gz.csv", "d.zip/sub/m.csv", "stdin.csv", up] {
        assert_eq!(sandbox.read(&format!("good/{name}")), CLEAN, "{name}");
    }
    assert_eq!(records(sandbox.read("good/b.xlsx/Sheet1.csv").as_bytes()), [["a\na", "1"]]);

    sandbox.write("work/a.csv.gz.csv", MIXED);
    sandbox.write("work/b.xlsx", b"PK\x03\x04 cut off");
    let run =
        sandbox.shell("cd work && gridcheck a.csv.gz a.csv.gz.csv b.xlsx --good-rows ../good");
    assert!(run.code == 2 && run.stdout.contains("would be written over"), "{run:?}");
    assert!(!sandbox.path("good/b.xlsx").exists());
}

#[test]
fn a_table_named_after_a_workbook_does_not_remove_the_rows_of_its_sheets() {
    let sandbox = with_rules(&[("b.xlsx.csv", CLEAN)]);
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write_row_matrix(0, 0, [["id", "n"], ["b", "-2"]]).unwrap();
    book.save(sandbox.path("b.xlsx")).unwrap();
    sandbox.run(&["b.xlsx", "b.xlsx.csv", "--bad-rows=bad", "--jobs=1"]);
    assert_eq!(tree(&sandbox, "bad"), ["b.xlsx/Sheet1.csv"]);
}

#[test]
fn a_workbook_keeps_each_cell_and_marks_the_faults() {
    let long = "x".repeat(40_000);
    let sandbox = with_rules(&[("a.csv", &format!("id,n\n007,1\n=1+1,-2\n{long},3\n"))]);
    sandbox.run(&["a.csv", "--marked", "out", "--good-rows", "good"]);
    let mut book: Xlsx<_> = calamine::open_workbook(sandbox.path("out/a.csv.xlsx")).unwrap();
    let mut lines = |name: &str| {
        let cells = book.worksheet_range(name).unwrap();
        let line =
            |row: &[calamine::Data]| Vec::from_iter(row.iter().map(ToString::to_string)).join("|");
        Vec::from_iter(cells.rows().map(line))
    };
    assert_eq!(lines("Table"), ["id|n", "007|1", "=1+1|-2", &format!("{}|3", &long[..32_767])]);
    let list = lines("Findings");
    assert!(list[0].starts_with("Left out: 1 cell ending") && list[2].starts_with("B3|3|n|range|"));
    let mut zip =
        zip::ZipArchive::new(fs::File::open(sandbox.path("out/a.csv.xlsx")).unwrap()).unwrap();
    let mut member = |name: &str| {
        let mut text = String::new();
        zip.by_name(name).unwrap().read_to_string(&mut text).unwrap();
        text
    };
    assert!(member("xl/comments1.xml").contains("<comment ref=\"B3\""));
    let sheet = member("xl/worksheets/sheet1.xml");
    assert!(sheet.contains("state=\"frozen\"") && sheet.contains("<autoFilter ref=\"A1:B4\""));
    assert!(!sheet.contains("<f>"));
}
