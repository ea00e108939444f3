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

/// The files below `folder`, hidden ones too, but for the record and its lock.
fn tree(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(sandbox.path(folder)).sort_by_file_name().into_iter();
    let files = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    files
        .filter(|path| !path.ends_with(".gridcheck-output") && !path.ends_with(".gridcheck-lock"))
        .map(|path| path.strip_prefix(sandbox.path(folder)).unwrap().display().to_string())
        .collect()
}

fn pack(sandbox: &Sandbox, name: &str, members: &[&str]) {
    let mut zip = zip::ZipWriter::new(fs::File::create(sandbox.path(name)).unwrap());
    for member in members {
        zip.start_file(member, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(MIXED.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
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
    let text = "id,n\na,1\nb,2\n=1+1,-2\n\" @x\",+A1\nc,1,=2,3\n\u{a0}=1,::x\nd,1\n";
    let sandbox = with_rules(&[("a.csv", text)]);
    sandbox.run(&BOTH);
    let rows = records(sandbox.read("bad/a.csv").as_bytes());
    let cells = Vec::from_iter(rows.iter().map(|row| format!("{} {}", row[0], row[2..].join("|"))));
    assert_eq!(cells, ["4 '=1+1|-2", "5 ' @x|'+A1", "6 c|1|'=2|3", "7 '\u{a0}=1|'::x"]);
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
    pack(&sandbox, "work/d.zip", &["sub/m.csv"]);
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

    sandbox.write("work/b.xlsx", b"PK\x03\x04 cut off");
    assert_ne!(sandbox.shell("cd work && gridcheck b.xlsx --good-rows ../good").code, 0);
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

#[test]
fn someone_elses_file_is_named_and_left_alone() {
    for (setup, flag, name) in [
        ("echo mine > out/a.csv", "--good-rows", "out/a.csv"),
        ("echo mine > out/a.csv", "--bad-rows", "out/a.csv"),
        ("echo mine > out/a.csv.xlsx", "--marked", "out/a.csv.xlsx"),
        ("echo mine > mine; ln -s ../mine out/a.csv", "--good-rows", "out/a.csv"),
        ("gridcheck a.csv --bad-rows out; echo mine >> out/a.csv", "--bad-rows", "out/a.csv"),
        // An edit that keeps the size and the time.
        (
            "gridcheck a.csv --good-rows out; cp -p out/a.csv old; tr 3 4 < old > out/a.csv
             touch -r old out/a.csv",
            "--good-rows",
            "out/a.csv",
        ),
        // No good rows go there, but the file would pass for them.
        ("echo mine > out/a.csv; : > a.csv", "--good-rows", "out/a.csv"),
    ] {
        let sandbox = with_rules(&[("a.csv", MIXED)]);
        sandbox.shell(&format!("mkdir out; {setup}"));
        let before = (sandbox.read(name), sandbox.path(name).is_symlink());
        let run = sandbox.run(&["a.csv", flag, "out"]);
        let is_named = run.stdout.contains(&format!("{name} is in the way"));
        assert!(run.code == 2 && is_named, "{setup}: {run:?}");
        assert_eq!((sandbox.read(name), sandbox.path(name).is_symlink()), before, "{setup}");
    }
}

#[test]
fn only_outputs_are_ever_removed() {
    let sandbox = with_rules(&[("in/a.csv", MIXED), ("in/b.csv", MIXED), ("in/c.csv", CLEAN)]);
    pack(&sandbox, "in/d.zip", &["m.csv"]);
    sandbox.run(&["in", "--bad-rows", "out"]);
    let mine = ["in/a.csv", "in/b.csv", "in/c.csv", "in/d.zip/notes.txt"];
    mine.iter().for_each(|name| sandbox.write(format!("out/{name}"), "mine"));
    sandbox.shell("cp in/c.csv in/a.csv; rm in/b.csv; echo junk > in/d.zip");
    sandbox.run(&["in", "--bad-rows", "out"]);
    assert_eq!(tree(&sandbox, "out"), mine);
}

#[test]
fn a_table_among_the_outputs_is_never_hidden() {
    for name in ["good/new.csv", "good/a.csv"] {
        let sandbox = with_rules(&[("a.csv", CLEAN)]);
        assert_eq!(sandbox.run(&["--good-rows", "good"]).code, 0);
        sandbox.write(name, MIXED);
        let run = sandbox.run(&["--good-rows", "good"]);
        assert!(run.code == 2 && run.stderr.contains(name), "{run:?}");
    }
}

#[test]
fn two_outputs_with_one_path_stop_the_run_before_it_writes() {
    let names = ["a.csv", "b.csv.gz.csv", "b.csv", "stdin.csv", "c.txt"];
    let sandbox = with_rules(&names.map(|name| (name, MIXED)));
    sandbox.write("b.csv.gz", gzip(MIXED.as_bytes()));
    pack(&sandbox, "d.zip", &["m.csv", "m.csv/n.csv"]);
    sandbox.shell("mkdir out; ln -s out link");
    for args in [
        "a.csv --good-rows out --report csv=out/a.csv",
        "a.csv --bad-rows link -o out/a.csv",
        "a.csv --marked out --report html=link/a.csv.xlsx",
        "a.csv --good-rows out -o out/.gridcheck-output",
        "a.csv --good-rows new -o new",
        "c.txt --good-rows out --write-baseline out/c.txt",
        "a.csv b.csv.gz b.csv.gz.csv --good-rows out",
        "b.csv.gz b.csv.gz.csv --good-rows out --shard 1/7",
        "- stdin.csv --good-rows new < a.csv",
        "a.csv d.zip --good-rows out",
    ] {
        let run = sandbox.shell(&format!("gridcheck {args}"));
        assert!(run.code == 2 && run.stderr.contains("would both go to"), "{args}: {run:?}");
        assert_eq!(sandbox.path("out").read_dir().unwrap().count(), 0, "{args}");
        assert!(!sandbox.path("new").exists(), "{args}");
    }
}

#[test]
fn an_output_goes_with_its_table_under_whichever_name_it_had() {
    let sandbox = with_rules(&[("in/sub/gone.csv", MIXED), ("in/twin.csv", MIXED)]);
    sandbox.write("in/twin.csv.gz", gzip(MIXED.as_bytes()));
    pack(&sandbox, "in/d.zip", &["a.csv", "b.csv"]);
    let save_book = |name: &str, full: &[&str], empty: &[&str]| {
        let mut book = rust_xlsxwriter::Workbook::new();
        for sheet in full {
            let sheet = book.add_worksheet().set_name(*sheet).unwrap();
            sheet.write_row_matrix(0, 0, [["id", "n"], ["a", "1"]]).unwrap();
        }
        empty.iter().for_each(|sheet| _ = book.add_worksheet().set_name(*sheet).unwrap());
        book.save(sandbox.path(name)).unwrap();
    };
    let outputs = || {
        let run = sandbox.run(&["in", "--good-rows", "out"]);
        assert_eq!(run.code, 1, "{run:?}");
        tree(&sandbox, "out/in").join(" ")
    };
    save_book("in/b.xlsx", &["Kept", "Gone", "Emptied"], &[]);
    assert_eq!(outputs().split(' ').count(), 8);

    sandbox.shell("rm -r in/sub in/twin.csv");
    pack(&sandbox, "in/d.zip", &["a.csv"]);
    save_book("in/b.xlsx", &["Kept"], &["Emptied"]);
    assert_eq!(outputs(), "b.xlsx/Kept.csv d.zip/a.csv twin.csv");
    assert!(!sandbox.path("out/in/sub").exists());

    // Text may be saved under a workbook's name, so an output turns from a folder to a file.
    sandbox.write("in/b.xlsx", CLEAN);
    assert_eq!(outputs(), "b.xlsx d.zip/a.csv twin.csv");
    save_book("in/b.xlsx", &["Back"], &[]);
    assert_eq!(outputs(), "b.xlsx/Back.csv d.zip/a.csv twin.csv");

    sandbox.shell("rm in/twin.csv.gz; ln -s nowhere in/twin.csv.gz; echo junk > in/d.zip");
    sandbox.run(&["in", "--good-rows", "out"]);
    assert_eq!(tree(&sandbox, "out/in"), ["b.xlsx/Back.csv"]);
}

#[test]
fn a_run_over_some_files_leaves_the_other_outputs_alone() {
    let sandbox = with_rules(&[("in/a.csv", CLEAN), ("in/b.csv", CLEAN), ("far/c.csv", CLEAN)]);
    pack(&sandbox, "in/d.zip", &["a.csv", "b.csv"]);
    sandbox.shell(
        "gridcheck in far --good-rows out; rm far/c.csv
         gridcheck --stdin-name in/piped.csv --good-rows out < in/a.csv",
    );
    let all = tree(&sandbox, "out");
    assert_eq!(all.len(), 6);
    for some in ["in/a.csv", "in/d.zip#a.csv", "in --exclude '*b.csv'", "in --shard 2/3", "in"] {
        assert_ne!(sandbox.shell(&format!("gridcheck {some} --good-rows out")).code, 2, "{some}");
        assert_eq!(tree(&sandbox, "out"), all, "{some}");
    }
    assert_eq!(sandbox.run(&["in/a.csv", "--marked", "out"]).code, 0);
    assert_eq!(tree(&sandbox, "out"), all);
}

#[test]
fn shards_may_write_to_one_folder_at_once() {
    let sandbox = with_rules(&[]);
    for files in [60, 40, 0] {
        sandbox.shell("rm -r in; mkdir in");
        (0..files).for_each(|at| sandbox.write(format!("in/{}/{at}.csv", at % 50), MIXED));
        let run = sandbox.shell(
            "for k in 1 2 3 4; do
                 (gridcheck -q --allow-empty --shard $k/4 --good-rows out >&2; echo $?) &
             done; wait",
        );
        let codes = Vec::from_iter(run.stdout.lines());
        assert!(codes.len() == 4 && codes.iter().all(|code| ["0", "1"].contains(code)), "{run:?}");
        assert_eq!(tree(&sandbox, "out").len(), files);
    }
}

#[test]
fn the_next_run_clears_the_drafts_of_a_killed_one_and_not_of_a_live_one() {
    let sandbox = with_rules(&[("a.csv", MIXED), ("out/.gridcheckignore", "mine")]);
    let mut command = sandbox.command(&["-", "--good-rows", "out"]);
    let mut waiting = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    while tree(&sandbox, "out").len() < 2 {
        assert!(waiting.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    sandbox.run(&["a.csv", "--good-rows", "out"]);
    let while_alive = tree(&sandbox, "out");
    waiting.kill().unwrap();
    waiting.wait().unwrap();
    assert_eq!(while_alive.len(), 3);
    sandbox.run(&["a.csv", "--good-rows", "out"]);
    assert_eq!(tree(&sandbox, "out"), [".gridcheckignore", "a.csv"]);
}

#[test]
fn an_output_stays_known_if_a_run_is_killed_while_replacing_it() {
    let sandbox = with_rules(&[("a.csv", CLEAN), ("b.csv", CLEAN)]);
    // The record has a line for the new rows and half of another, but the old file is still there.
    sandbox.shell(
        "gridcheck a.csv --good-rows out; cp -r out old; printf 'id,n\\na,7\\nc,8\\n' > a.csv
         gridcheck a.csv --good-rows out; cat out/.gridcheck-output >> old/.gridcheck-output
         printf '{\"outp' >> old/.gridcheck-output; rm -r out; mv old out",
    );
    for name in ["b.csv", "a.csv", "b.csv"] {
        assert_eq!(sandbox.run(&[name, "--good-rows", "out"]).code, 0, "{name}");
    }
    assert_eq!(sandbox.read("out/a.csv"), sandbox.read("a.csv"));
    assert_eq!(sandbox.read("out/.gridcheck-output").lines().count(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn the_record_keeps_a_name_that_is_not_unicode() {
    let sandbox = with_rules(&[("in/a.csv", CLEAN)]);
    sandbox.shell("cp in/a.csv in/$(printf '\\351').csv; gridcheck in --good-rows out");
    assert_eq!(tree(&sandbox, "out").len(), 2);
    sandbox.shell("rm in/$(printf '\\351').csv; gridcheck in --good-rows out");
    assert_eq!(tree(&sandbox, "out"), ["in/a.csv"]);
}

#[test]
fn the_rows_of_an_archive_within_another_go_with_it() {
    let sandbox = with_rules(&[]);
    let outputs = |inner: &[u8]| {
        let mut zip = zip::ZipWriter::new(fs::File::create(sandbox.path("d.zip")).unwrap());
        zip.start_file("sub/e.zip", zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(inner).unwrap();
        zip.finish().unwrap();
        sandbox.run(&["d.zip", "--good-rows", "out"]);
        tree(&sandbox, "out")
    };
    let packed = |members: &[&str]| {
        pack(&sandbox, "e.zip", members);
        fs::read(sandbox.path("e.zip")).unwrap()
    };
    let both = ["d.zip/sub/e.zip/a.csv", "d.zip/sub/e.zip/b.csv"];
    assert_eq!(outputs(&packed(&["a.csv", "b.csv"])), both);
    assert_eq!(outputs(&packed(&["a.csv"])), both[..1]);
    assert_eq!(outputs(b"PK\x03\x04 cut off"), [""; 0]);
}
