//! Workbooks and archives, from the walk to the reports.

use std::io::{Cursor, Write};

use rust_xlsxwriter::Workbook;
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::sandbox::{Run, Sandbox, gzip};

const GOOD: &str = "1,2\n1,2\n";
const BAD: &str = "1,2\n1,3\n1,2\n";

type Members<'a> = &'a [(&'a str, &'a [u8])];

pub fn zip(members: Members) -> Vec<u8> {
    zip_with(CompressionMethod::Stored, members)
}

fn zip_with(method: CompressionMethod, members: Members) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn tar(members: Members) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, *bytes).unwrap();
    }
    tar.into_inner().unwrap()
}

fn place(bytes: &[u8], piece: &[u8]) -> usize {
    memchr::memmem::find(bytes, piece).unwrap()
}

/// A walk of a folder that holds one file.
fn walk(name: &str, bytes: impl AsRef<[u8]>) -> Run {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(name, bytes);
    sandbox.jsonl(&["--allow-empty"])
}

/// Each table starts at C4. A sheet whose name starts with `_` is hidden.
pub fn book(sheets: &[(&str, &str)]) -> Vec<u8> {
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
    let sandbox = Sandbox::with(&[("a.csv", GOOD), ("~$b.xlsx", "lock")]);
    sandbox.write("b.xlsx", book(&[("Good", GOOD), ("Bad", BAD), ("Empty", ""), ("_Old", BAD)]));
    let members: [(&str, &[u8]); 5] = [
        ("orders/a.csv", GOOD.as_bytes()),
        ("b.csv.gz", &gzip(BAD.as_bytes())),
        ("__MACOSX/orders/._a.csv", b"\0\x05"),
        ("notes.txt", b"hello"),
        ("orders/._a.csv", b"\0\x05"),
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
        "b.xlsx#_Old fail",
        "d.zip#b.csv.gz fail",
        "d.zip#orders/a.csv pass",
    ];
    assert_eq!(run.statuses(), all);
    assert_eq!(sandbox.jsonl(&["photos.zip"]).statuses(), ["photos.zip fail"]);
}

#[test]
fn each_sheet_and_member_is_a_result() {
    let sandbox = delivery();
    let all = [
        "b.xlsx#Bad fail",
        "b.xlsx#Good pass",
        "b.xlsx#_Old fail",
        "d.zip#b.csv.gz fail",
        "d.zip#orders/a.csv pass",
    ];
    for args in [&["b.xlsx", "d.zip"][..], &["--include", "*.xlsx", "--include", "*.zip"]] {
        assert_eq!(sandbox.jsonl(args).statuses(), all);
    }
    assert_eq!(
        sandbox.jsonl(&["b.xlsx#_Old", "b.xlsx#None"]).statuses(),
        ["b.xlsx#None fail", "b.xlsx#_Old fail"]
    );
    assert_eq!(sandbox.jsonl(&["b.xlsx", "--exclude", "*#Bad"]).statuses(), all[1..3]);
    assert_eq!(sandbox.jsonl(&["--include", "*.zip#orders/*.csv"]).statuses(), [all[4]]);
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
        (zip(&[("a.txt", GOOD.as_bytes())]), "no table"),
        (zip(&[]), "no table"),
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

#[test]
fn hidden_members_are_checked_but_not_what_tools_leave() {
    let bad = BAD.as_bytes();
    let members = [".old/a.csv", ".git/refs/b.csv", "x/._a.csv", "__MACOSX/c.csv", "~$d.xlsx"];
    let members = members.map(|name| (name, bad));
    assert_eq!(walk("d.zip", zip(&members)).statuses(), ["d.zip#.old/a.csv fail"]);
}

#[test]
fn a_tar_is_read_under_each_compression() {
    let long = format!("{}b.csv", "deep/".repeat(40));
    let plain = tar(&[("./a.csv", GOOD.as_bytes()), ("notes.txt", b"hi"), (&long, BAD.as_bytes())]);
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    bzip2.write_all(&plain).unwrap();
    let mut xz =
        lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(1)).unwrap();
    xz.write_all(&plain).unwrap();
    let zstd =
        ruzstd::encoding::compress_to_vec(&plain[..], ruzstd::encoding::CompressionLevel::Fastest);
    for (name, bytes) in [
        ("d.tar.gz", gzip(&plain)),
        ("d.TGZ", gzip(&plain)),
        ("d.tar.bz2", bzip2.finish().unwrap()),
        ("d.txz", xz.finish().unwrap()),
        ("d.tar.zst", zstd),
        ("d.tar", plain),
    ] {
        let all = [format!("{name}#a.csv pass"), format!("{name}#{long} fail")];
        assert_eq!(walk(name, bytes).statuses(), all);
    }
    assert_eq!(walk("a.csv.bgz", gzip(BAD.as_bytes())).statuses(), ["a.csv.bgz fail"]);
}

#[test]
fn a_glob_brings_in_other_members_of_a_compressed_tar() {
    let sandbox = Sandbox::with(&[]);
    let (good, bad) = (GOOD.as_bytes(), BAD.as_bytes());
    sandbox.write(
        "d.tgz",
        gzip(&tar(&[("a.txt", good), ("b.csv", bad), ("c.txt", bad), ("d.csv", good)])),
    );
    assert_eq!(
        sandbox.jsonl(&["--include", "*.tgz#*.{txt,csv}"]).statuses(),
        ["d.tgz#a.txt pass", "d.tgz#b.csv fail", "d.tgz#c.txt fail", "d.tgz#d.csv pass"]
    );
}

#[test]
fn no_tar_loses_a_member_and_passes() {
    let whole = tar(&[("a.csv", GOOD.as_bytes()), ("b.csv", BAD.as_bytes())]);
    for len in [0, 100, 512, 516, 1024, 1536, 2048] {
        assert_eq!(walk("d.tar", &whole[..len]).statuses(), ["d.tar fail"], "{len}");
        assert_eq!(walk("d.tgz", gzip(&whole[..len])).statuses(), ["d.tgz fail"], "{len}");
    }
    let joined = [tar(&[("a.csv", GOOD.as_bytes())]), tar(&[("b.csv", BAD.as_bytes())])].concat();
    assert_eq!(walk("d.tar", joined).statuses(), ["d.tar#a.csv pass", "d.tar#b.csv fail"]);
    let twice = tar(&[("a.csv", BAD.as_bytes()), ("a.csv", GOOD.as_bytes())]);
    assert!(walk("d.tar", twice).stdout.contains("the same name"));
}

#[test]
fn a_link_in_a_tar_is_the_file_that_it_leads_to() {
    let mut links = tar::Builder::new(Vec::new());
    for (kind, name, target) in [
        (tar::EntryType::Link, "hard.csv", "store/1"),
        (tar::EntryType::Symlink, "x/soft.csv", "../hard.csv"),
        (tar::EntryType::Symlink, "out.csv", "../store/1"),
    ] {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(0);
        links.append_link(&mut header, name, target).unwrap();
    }
    let whole = [tar(&[("store/1", BAD.as_bytes())]), links.into_inner().unwrap()].concat();
    assert_eq!(
        walk("d.tgz", gzip(&whole)).statuses(),
        ["d.tgz#hard.csv fail", "d.tgz#out.csv error", "d.tgz#x/soft.csv fail"]
    );
}

#[test]
fn zip_methods_are_read_or_named() {
    let members: Members = &[("a.csv", GOOD.as_bytes())];
    assert_eq!(
        walk("d.zip", zip_with(CompressionMethod::Bzip2, members)).statuses(),
        ["d.zip#a.csv pass"]
    );
    let relabelled = |method: u8| {
        let mut bytes = zip_with(CompressionMethod::Deflated, members);
        let directory = place(&bytes, b"PK\x01\x02");
        (bytes[8], bytes[directory + 10]) = (method, method);
        walk("d.zip", bytes)
    };
    // Deflate64 differs from deflate only in long and distant matches.
    assert_eq!(relabelled(9).statuses(), ["d.zip#a.csv pass"]);
    let ppmd = relabelled(98);
    assert!(ppmd.code == 2 && ppmd.stdout.contains("--exclude"), "{ppmd:?}");
}

#[test]
fn no_changed_bit_in_a_zip_directory_hides_a_member() {
    let whole = zip(&[("a.csv", GOOD.as_bytes()), ("b.csv", BAD.as_bytes())]);
    let sandbox = Sandbox::with(&[]);
    let checker = gridcheck::Checker::new().jobs(1).allow_empty(true);
    for at in place(&whole, b"PK\x01\x02")..whole.len() {
        for bit in 0..8 {
            let mut changed = whole.clone();
            changed[at] ^= 1 << bit;
            sandbox.write("d.zip", changed);
            let summary = checker.check_paths([sandbox.path("")], |_| Ok(())).unwrap();
            assert_ne!(summary.status(), gridcheck::Status::Pass, "{at} {bit}");
        }
    }
    let (mut shortened, end) = (whole.clone(), place(&whole, b"PK\x05\x06"));
    (shortened[end + 8], shortened[end + 10]) = (1, 1);
    let joined = [zip(&[("b.csv", BAD.as_bytes())]), zip(&[("a.csv", GOOD.as_bytes())])].concat();
    for bytes in [shortened, joined] {
        let run = walk("d.zip", bytes);
        assert!(run.code == 1 && run.stdout.contains("damaged"), "{run:?}");
    }
    assert!(walk("d.zip", "Not Found").stdout.contains("named like an archive"));
}

#[test]
fn containers_within_containers_are_opened() {
    let sandbox = Sandbox::with(&[]);
    let inner = zip(&[
        ("b.xlsx", &book(&[("Orders", "id,n\na,-1"), ("Other", "id,n\na,-1")])),
        ("c.csv", b"id,n\na,1\n"),
        ("photos.zip", &zip(&[("a.png", b"\x89PNG")])),
        ("torn.zip", b"PK\x03\x04"),
    ]);
    sandbox.write("d.tar.gz", gzip(&tar(&[("x/in.zip", &inner)])));
    let rules = "exclude = ['torn.zip']\n[[check]]\ncolumn.id.required = true\n[[check]]\nfiles = 'b.xlsx'\nsheet = ['Orders', 'Gone']\ncolumn.n.min = 0";
    let statuses =
        |args: &[&str]| sandbox.jsonl(args).statuses().join(", ").replace("d.tar.gz#x/in.zip#", "");
    assert_eq!(statuses(&[]), "b.xlsx#Orders pass, b.xlsx#Other pass, c.csv pass, torn.zip fail");
    sandbox.write("gridcheck.toml", rules);
    let sheets = "b.xlsx#Gone fail, b.xlsx#Orders fail, b.xlsx#Other pass";
    assert_eq!(statuses(&[]), format!("{sheets}, c.csv pass"));
    assert_eq!(statuses(&["d.tar.gz#x/in.zip#b.xlsx"]), sheets);
    assert_eq!(statuses(&["d.tar.gz#x/in.zip#b.xlsx#Other"]), "b.xlsx#Other pass");
    assert_eq!(statuses(&["--exclude", "*.xlsx"]), "c.csv pass");

    std::fs::create_dir(sandbox.path("temporary")).unwrap();
    sandbox.command(&[]).env("TMPDIR", sandbox.path("temporary")).output().unwrap();
    assert_eq!(sandbox.path("temporary").read_dir().unwrap().count(), 0);
}

#[test]
fn what_is_too_deep_or_too_large_is_an_error() {
    let nested = |depth| {
        (1..depth).fold(zip(&[("a.csv", GOOD.as_bytes())]), |inner, _| zip(&[("z.zip", &inner)]))
    };
    assert_eq!(walk("z.zip", nested(4)).statuses(), ["z.zip#z.zip#z.zip#z.zip#a.csv pass"]);
    assert_eq!(walk("z.zip", nested(5)).statuses(), ["z.zip#z.zip#z.zip#z.zip#z.zip error"]);

    // Each says that it holds 768 MiB, which only one of them may.
    let mut large = zip(&[("a.bin", b"")]);
    let directory = place(&large, b"PK\x01\x02");
    large[directory + 27] = 0x30;
    let run = walk("d.zip", zip(&[("1.zip", &large), ("2.zip", &large)]));
    assert_eq!(run.statuses(), ["d.zip#2.zip error"]);
    assert_eq!(run.results()[0]["error"]["kind"], "limit");
}

#[test]
fn what_cannot_be_opened_is_an_error_until_it_is_excluded() {
    for name in [
        "a.7z",
        "a.RAR",
        "a.orc",
        "a.parquet.gz",
        "a.sav",
        "a.csv.lz4",
        "a.tar.Z",
        "a.xlsx.gz",
        "a.7z.001",
    ] {
        let sandbox = Sandbox::with(&[(name, GOOD), ("b.csv", GOOD), ("log.lz4", "")]);
        sandbox.write("d.zip", zip(&[(name, GOOD.as_bytes())]));
        let run = sandbox.jsonl(&[]);
        assert_eq!(
            run.statuses(),
            [format!("{name} error"), "b.csv pass".into(), format!("d.zip#{name} error")]
        );
        assert_eq!(run.stdout.matches("--exclude").count(), 2);
        assert_eq!(sandbox.jsonl(&["--exclude", name]).statuses(), ["b.csv pass"]);
    }
}

#[test]
fn names_in_a_code_page_are_named_as_the_cause() {
    let mut bytes = zip(&[("caf?.csv", b"id,n\na,1\n")]);
    for _ in ["the member", "the directory"] {
        let at = place(&bytes, b"caf?");
        bytes[at + 3] = 0xE9;
    }
    let run = |check: &str, args: &[&str]| {
        let sandbox =
            Sandbox::with(&[("gridcheck.toml", &format!("[[check]]\n{check}\ncolumn.n.min = 0"))]);
        sandbox.write("d.zip", &bytes);
        sandbox.jsonl(args)
    };
    for said in [
        run("expect-files = ['d.zip#café.csv']", &[]).results()[0]["findings"].to_string(),
        run("", &["d.zip#café.csv"]).results()[0]["findings"].to_string(),
        run("files = 'd.zip#café.csv'", &[]).summary()["problems"].to_string(),
    ] {
        assert!(said.contains("code page"), "{said}");
    }
    assert_eq!(run("files = 'd.zip#caf*.csv'", &[]).code, 0);
}

#[test]
fn expected_members_are_missed_in_an_archive_that_is_a_path() {
    let rules =
        "[[check]]\nexpect-files = ['in/d.zip#a.csv', 'in/d.zip#b.csv', 'in/e.zip#a.csv', 'c.csv']
        [[check]]\nfiles = 'in/d.zip#*.csv'\nexpect-files = { min = 2 }
        [[check]]\nfiles = 'in/*.tsv'\nexpect-files = { min = 1 }";
    let sandbox = Sandbox::with(&[("gridcheck.toml", rules)]);
    sandbox.write("in/d.zip", zip(&[("a.csv", GOOD.as_bytes())]));
    assert_eq!(
        sandbox.jsonl(&["in/d.zip"]).statuses(),
        ["in/d.zip#*.csv fail", "in/d.zip#a.csv pass", "in/d.zip#b.csv fail"]
    );
    assert_eq!(sandbox.jsonl(&["in/d.zip#a.csv"]).code, 0);
}

#[cfg(unix)]
#[test]
fn many_archives_need_few_open_files() {
    let sandbox = Sandbox::with(&[]);
    let inner = zip(&[("a.csv", GOOD.as_bytes())]);
    let outer = gzip(&tar(&[("a.csv", GOOD.as_bytes()), ("in.zip", &inner)]));
    for at in 0..200 {
        sandbox.write(format!("{at}.zip"), &inner);
        sandbox.write(format!("{at}.tgz"), &outer);
    }
    let run = sandbox.shell("ulimit -n 32; gridcheck -j 2 -q");
    assert!(run.stdout.contains("600 passed"), "{run:?}");
}

#[test]
fn init_writes_checks_for_the_next_tar_and_the_workbook_in_it() {
    let sandbox = Sandbox::with(&[]);
    let deliver = |name: &str, size: &str| {
        let trees = book(&[("Trees", &format!("tree,size\noak,1\nelm,{size}"))]);
        let logs = format!("log,n\na,1\nb,{size}\n");
        sandbox.write(name, gzip(&tar(&[("Book.xlsx", &trees), ("logs.csv", logs.as_bytes())])));
    };
    deliver("feed-2024-01.tar.gz", "2");
    assert_eq!([sandbox.run(&["init"]).code, sandbox.run(&[]).code], [0, 0]);
    assert!(sandbox.read("gridcheck.toml").contains(".tar.gz#"));
    deliver("feed-2024-02.tar.gz", "tall");
    assert_eq!(sandbox.jsonl(&[]).summary()["by_rule"], json!({ "type": 2 }));
}
