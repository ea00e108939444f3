//! Rules that outgrow `--max-memory`, and go on in temporary files.

use crate::sandbox::{Sandbox, gzip};

const CRAMPED: [&str; 2] = ["--max-memory", "100000"];
const RULES: &str = "[[check]]
column.id = { unique = true, distinct.max = 5 }
column.n = { median.max = 5, determined-by = ['id'] }
[[check]]
group-by = ['n']
order-by = ['id']
assert = ['id - above(id) = 10000']
having = ['count(*) = 2']";

/// The last row repeats the id of the first.
fn rows() -> impl Iterator<Item = (u32, u32)> {
    (0..20_000).map(|id| (id, id % 10_000)).chain([(0, 7)])
}

fn csv() -> String {
    format!("id,n\n{}", String::from_iter(rows().map(|(id, n)| format!("{id},{n}\n"))))
}

#[test]
fn every_kind_of_source_gets_the_same_findings() {
    let sandbox = Sandbox::with(&[("gridcheck.toml", RULES), ("a.csv", &csv())]);
    sandbox.write("b.csv.gz", gzip(csv().as_bytes()));
    let lines = rows().map(|(id, n)| format!("{{\"id\":{id},\"n\":{n}}}\n"));
    sandbox.write("c.jsonl", String::from_iter(lines));
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().write_row(0, 0, ["id", "n"]).unwrap();
    sheet.write_row_matrix(1, 0, rows().map(|(id, n)| [id, n])).unwrap();
    sandbox.write("d.xlsx", book.save_to_buffer().unwrap());

    let results = sandbox.jsonl(&CRAMPED).results();
    assert_eq!(results, sandbox.jsonl(&[]).results());
    assert_eq!(Vec::from_iter(results.iter().map(|result| &result["violations"])), [6; 4]);
    let piped = sandbox.shell("cat a.csv | gridcheck - -f jsonl --max-memory 100000").results();
    assert_eq!(piped[0]["findings"], results[0]["findings"]);
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_gets_the_same_findings_and_its_damage_is_still_found() {
    let ids = String::from_iter(rows().map(|(id, _)| format!("{id} ")));
    let numbers = String::from_iter(rows().map(|(_, n)| format!("{n} ")));
    let sandbox = Sandbox::with(&[("gridcheck.toml", RULES)]);
    for (name, odd_word) in [("a.parquet", "ok "), ("b.parquet", "0xff ")] {
        let words = "ok ".repeat(15_000) + odd_word + &"ok ".repeat(5_000);
        let fields = "required int32 id; required int32 n; required binary word (UTF8);";
        let columns = [&ids, &numbers, &words].map(|values| (&**values, "", ""));
        sandbox.write(name, crate::parquet::write(fields, &columns));
    }
    let run = sandbox.jsonl(&CRAMPED);
    assert_eq!(run.results(), sandbox.jsonl(&[]).results());
    assert_eq!(run.results()[0]["violations"], 6);
    assert!(run.results()[1].to_string().contains("not UTF-8"), "{run:?}");
}

#[test]
fn a_fault_that_ends_the_file_is_still_found_after_a_spill() {
    let sandbox = Sandbox::with(&[("gridcheck.toml", RULES), ("a.csv", &(csv() + "1,\0\n"))]);
    let packed = gzip(csv().as_bytes());
    sandbox.write("b.csv.gz", &packed[..packed.len() - 20]);
    let run = sandbox.jsonl(&CRAMPED);
    assert_eq!(run.results(), sandbox.jsonl(&[]).results());
    assert!(!run.statuses().iter().any(|status| status.contains("pass")), "{run:?}");
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_that_says_what_to_do_and_leaves_nothing_behind() {
    let good = format!("id\n{}", String::from_iter((0..50_000).map(|id| format!("{id}\n"))));
    for rules in [
        "column.id.unique = true",
        "column.id.distinct.max = 50000",
        "column.id.median.min = 0",
        "unique-across-files = [['id']]",
        "column.id.references = { file = 'a.csv', column = 'id' }",
        "change = { key = ['id'], removed = { max = 0 } }",
        "group-by = ['id']\nhaving = ['count(*) = 1']",
        "order-by = ['id']\ncolumn.id.below = 'increasing'",
    ] {
        let rules = format!("[[check]]\n{rules}");
        let files = [("new/gridcheck.toml", &*rules), ("new/a.csv", &good), ("old/a.csv", &good)];
        let sandbox = Sandbox::with(&files);
        let check = "TMPDIR=spill gridcheck new --previous old --max-memory 100000";
        assert_eq!(sandbox.shell(&format!("mkdir spill; {check}")).code, 0, "{rules}");
        // A limit on the size of files stands in for the full disk.
        let run = sandbox.shell(&format!("trap '' XFSZ; ulimit -f 40; {check} 2>&1 | cat"));
        assert!(run.stdout.contains("set TMPDIR") && !run.stdout.contains("PASS"), "{run:?}");
        assert_eq!(std::fs::read_dir(sandbox.path("spill")).unwrap().count(), 0);
    }
}
