//! Workbooks and archives, from the walk to the reports.

use std::io::{Cursor, Write};

use rust_xlsxwriter::Workbook;
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::sandbox::{Sandbox, gzip};

const GOOD: &str = "1,2\n1,2\n";
const BAD: &str = "1,2\n1,3\n1,2\n";

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(
            *name,
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        )
        .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each table starts at C4. A sheet whose name starts with `_` is hidden.
fn book(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut book = Workbook::new();
    for (name, text) in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap().set_hidden(name.starts_with('_'));
        for (row, line) in (3..).zip(text.lines()) {
            for (column, cell) in (2..).zip(line.split(',')) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number),
                    Err(_) => sheet.write(row, column, cell),
                }
                .unwrap();
            }
        }
    }
    book.save_to_buffer().unwrap()
}

fn delivery() -> Sandbox {
    let sandbox = Sandbox::with(&[("a.csv", GOOD), ("c.parquet", "PAR1"), ("~$b.xlsx", "lock")]);
    sandbox.write("b.xlsx", book(&[("Good", GOOD), ("Bad", BAD), ("Empty", ""), ("_Old", BAD)]));
    let members: [(&str, &[u8]); 5] = [
        ("orders/a.csv", GOOD.as_bytes()),
        ("b.csv.gz", &gzip(BAD.as_bytes())),
        ("__MACOSX/orders/._a.csv", b"\0\x05"),
        ("notes.txt", b"hello"),
        ("inner.xlsx", b"PK"),
    ];
    sandbox.write("d.zip", zip(&members));
    sandbox
}

#[test]
fn the_walk_opens_workbooks_and_archives() {
    let sandbox = delivery();
    sandbox.write("photos.zip", zip(&[("a.png", b"\x89PNG")]));
    let run = sandbox.jsonl(&[]);
    let all = [
        "a.csv pass",
        "b.xlsx#Bad fail",
        "b.xlsx#Good pass",
        "d.zip#b.csv.gz fail",
        "d.zip#orders/a.csv pass",
    ];
    assert_eq!(run.statuses(), all);
    assert_eq!(sandbox.jsonl(&["photos.zip"]).statuses(), ["photos.zip fail"]);
}

#[test]
fn each_sheet_and_member_is_a_result() {
    let sandbox = delivery();
    let all =
        ["b.xlsx#Bad fail", "b.xlsx#Good pass", "d.zip#b.csv.gz fail", "d.zip#orders/a.csv pass"];
    for args in [&["b.xlsx", "d.zip"][..], &["--include", "*.xlsx", "--include", "*.zip"]] {
        let run = sandbox.jsonl(args);
        assert_eq!(run.statuses(), all);
        let notes = run.summary()["notes"].to_string();
        assert!(
            notes.contains("hidden sheet b.xlsx#_Old") && notes.contains("d.zip#inner.xlsx"),
            "{notes}"
        );
    }
    assert_eq!(
        sandbox.jsonl(&["b.xlsx#_Old", "b.xlsx#None"]).statuses(),
        ["b.xlsx#None fail", "b.xlsx#_Old fail"]
    );
    assert_eq!(sandbox.jsonl(&["b.xlsx", "--exclude", "*#Bad"]).statuses(), [all[1]]);
    assert_eq!(sandbox.jsonl(&["--include", "*.zip#orders/*.csv"]).statuses(), [all[3]]);
}

#[test]
fn findings_are_where_the_sheet_shows_them() {
    let sandbox = delivery();
    let result = sandbox.jsonl(&["b.xlsx#Bad"]).results().remove(0);
    assert_eq!(
        [&result["file"], &result["part"], &result["columns"]],
        [&json!("b.xlsx"), &json!("Bad"), &json!(2)]
    );
    let finding = &result["findings"][0];
    assert_eq!([&finding["row"], &finding["column"], &finding["other"]["column"]], [5, 4, 4]);
    assert!(finding["message"].as_str().unwrap().starts_with("D5: "));
    for (format, file) in [
        ("github", "file=b.xlsx,title"),
        ("sarif", r#""uri":"b.xlsx""#),
        ("gitlab", r#""path":"b.xlsx""#),
    ] {
        let report = sandbox.run(&["-f", format, "b.xlsx#Bad"]).stdout;
        assert!(report.contains(file) && report.contains("Bad:5: cell D5"), "{report}");
    }
}

#[test]
fn checks_choose_parts_and_refer_to_them() {
    let rules = r#"
        [[check]]
        files = "*.xlsx"
        sheet = "Orders"
        delimiter = ";"
        decimal = "comma"
        column.price.max = 0.1
        column.client.references = { file = "d.zip#x/clients.csv", column = "id" }
        [[check]]
        files = "d.zip#x/*.csv"
        column.id.references = { file = "jan.xlsx#Orders", column = "client" }
    "#;
    let sandbox = Sandbox::with(&[("gridcheck.toml", rules)]);
    sandbox.write("jan.xlsx", book(&[("Orders", "client,price\n1,0.1\n3,0.2"), ("Other", BAD)]));
    sandbox.write("feb.xlsx", book(&[("Renamed", "client,price\n1,5")]));
    sandbox.write("d.zip", zip(&[("x/clients.csv", b"id,n\n1,1\n")]));
    let run = sandbox.jsonl(&[]);
    assert_eq!(
        run.statuses(),
        [
            "d.zip#x/clients.csv pass",
            "feb.xlsx#Orders fail",
            "feb.xlsx#Renamed fail",
            "jan.xlsx#Orders fail",
            "jan.xlsx#Other fail"
        ]
    );
    assert_eq!(run.results()[3]["by_rule"], json!({ "range": 1, "reference": 1 }));
}

#[test]
fn init_writes_checks_that_open_the_next_delivery() {
    let sandbox = Sandbox::with(&[]);
    let deliver = |name: &str, size: &str| {
        sandbox.write(
            format!("{name}.xlsx"),
            book(&[
                ("Trees", &format!("tree,size\noak,1\nelm,{size}")),
                ("Sites", "site,x,y\na,1,2\nb,3,5"),
            ]),
        );
        sandbox.write(
            format!("{name}.zip"),
            zip(&[("in/logs.csv", format!("log,n\na,1\nb,{size}\n").as_bytes())]),
        );
    };
    deliver("jan", "2");
    assert_eq!([sandbox.run(&["init"]).code, sandbox.run(&[]).code], [0, 0]);
    deliver("feb", "tall");
    assert_eq!(
        sandbox.jsonl(&[]).statuses()[..3],
        ["feb.xlsx#Sites pass", "feb.xlsx#Trees fail", "feb.zip#in/logs.csv fail"]
    );
}

#[test]
fn no_damaged_or_empty_archive_passes() {
    let whole = zip(&[("a.csv", GOOD.as_bytes())]);
    let at = whole.windows(GOOD.len()).position(|bytes| bytes == GOOD.as_bytes()).unwrap();
    let mut changed = whole.clone();
    (changed[at], changed[at + 4]) = (b'7', b'7');
    let mut encrypted = whole.clone();
    encrypted[at + GOOD.len() + 8] |= 1;
    let cases = [
        (whole[..whole.len() - 9].to_vec(), "cut off"),
        (changed, "damaged"),
        (encrypted, "encrypted"),
        (zip(&[("x/a.csv", BAD.as_bytes()), ("x//a.csv", GOOD.as_bytes())]), "the same name"),
        (zip(&[("a.txt", GOOD.as_bytes())]), "no CSV or TSV"),
        (zip(&[]), "no CSV or TSV"),
    ];
    for (bytes, words) in cases {
        let sandbox = Sandbox::with(&[]);
        sandbox.write("d.zip", bytes);
        let run = sandbox.run(&["d.zip"]);
        assert!(run.code == 1 && run.stdout.contains(words), "{words}: {}", run.stdout);
    }
}

#[test]
fn text_that_is_named_as_a_workbook_is_text() {
    assert_eq!(Sandbox::with(&[("a.xls", GOOD)]).jsonl(&["a.xls"]).statuses(), ["a.xls pass"]);
}

#[cfg(unix)]
#[test]
fn paths_start_beside_the_container_or_the_name_of_standard_input() {
    let table = "sample,reads\na,x.fq\n";
    let rules = "[[check]]\ncolumn.reads.path-exists = true";
    let sandbox = Sandbox::with(&[("gridcheck.toml", rules), ("table.txt", table)]);
    for folder in ["broken", "whole"] {
        sandbox.write(format!("{folder}/a.xlsx"), book(&[("S", table)]));
        sandbox.write(format!("{folder}/b.zip"), zip(&[("deep/s.csv", table.as_bytes())]));
    }
    // Opening the pipe would hang.
    assert_eq!(sandbox.shell("mkfifo whole/x.fq; ln -s gone broken/x.fq").code, 0);
    let run = sandbox.jsonl(&["broken/a.xlsx", "broken/b.zip", "whole/a.xlsx", "whole/b.zip"]);
    let verdicts: Vec<_> = run.results().iter().map(|result| result["status"].clone()).collect();
    assert_eq!(verdicts, ["fail", "fail", "pass", "pass"]);
    assert!(run.stdout.contains("a link that leads nowhere"));
    assert_eq!(sandbox.shell("gridcheck --stdin-name whole/new.csv < table.txt").code, 0);
    assert_eq!(sandbox.shell("cd whole; gridcheck - < ../table.txt").code, 0);
    assert_eq!(sandbox.shell("gridcheck - < table.txt").code, 1);
}
