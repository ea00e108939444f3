//! `gridcheck diff`.

use std::collections::BTreeMap;

use gridcheck::{Change, Checker};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, gzip, seeded};

fn diff(old: &str, new: &str, flags: &[&str]) -> Run {
    let sandbox = Sandbox::with(&[("old.csv", old), ("new.csv", new)]);
    sandbox.run(&[&["diff", "old.csv", "new.csv"], flags].concat())
}

fn lines(run: &Run, kind: &str) -> Vec<Value> {
    let all = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|line| line["type"] == kind).collect()
}

/// The exit code, the key, and the rows that were added, removed and edited.
fn outline(run: &Run) -> Value {
    let table = &lines(run, "table")[0];
    json!([run.code, table["key"], table["added"], table["removed"], table["edited"]])
}

fn outcome(old: &str, new: &str) -> Value {
    outline(&diff(old, new, &["-f", "jsonl"]))
}

fn numbered(header: &str, rows: impl Iterator<Item = u32>, row: impl Fn(u32) -> String) -> String {
    rows.fold(format!("{header}\n"), |text, at| text + &row(at) + "\n")
}

#[test]
fn json_lines_have_every_change() {
    let old = "code,name,pop\nDE,Germany,83\nFR,France,67\nTR,Turkey,84\n";
    let new = "code,name,pop\nTR,Turkiye,84\nDE,Germany,83.0\nSS,South Sudan,11\n";
    let run = diff(old, new, &["-f", "jsonl"]);
    assert_eq!(outline(&run), json!([1, ["code"], 1, 1, 1]));
    let rows = lines(&run, "row");
    assert_eq!(rows[0]["edits"], json!({"name": {"old": "Turkey", "new": "Turkiye"}}));
    assert_eq!((&rows[1]["change"], &rows[1]["line"]), (&json!("removed"), &json!(3)));
    assert_eq!(rows[2]["cells"], json!({"code": "SS", "name": "South Sudan", "pop": "11"}));
    assert_eq!(["added", "removed", "edited"].map(|key| run.summary()[key].clone()), [1, 1, 1]);
}

#[test]
fn format_order_and_spelling_are_no_change() {
    let sandbox = Sandbox::with(&[("a.csv", "id,price\n1,2.5\n2,3\n")]);
    sandbox.write("b.tsv.gz", gzip(b"price\tid\r\n3.00\t2\r\n\"2.50\"\t1\r\n"));
    let run = sandbox.run(&["diff", "a.csv", "b.tsv.gz"]);
    assert_eq!((run.code, &*run.stdout), (0, "No change in 1 table\n"));
    assert_eq!(sandbox.run(&["diff", "a.csv", "b.tsv.gz", "--compare", "text"]).code, 1);
    #[cfg(unix)]
    assert_eq!(sandbox.shell("cat b.tsv.gz | gridcheck diff a.csv -").code, 0);
}

#[test]
fn a_found_key_is_no_measurement_and_no_shifting_row_number() {
    let panel = "land,year,pop\nDE,2020,1\nDE,2021,2\nFR,2020,3\nFR,2021,4\n";
    let edited = panel.replace(",4", ",5");
    assert_eq!(outcome(panel, &edited), json!([1, ["land", "year"], 0, 0, 1]));
    let (old, new) = ("id,name\n1,b\n2,c\n3,d\n", "id,name\n1,a\n2,b\n3,c\n4,d\n");
    assert_eq!(outcome(old, new), json!([1, ["name"], 1, 0, 3]));
    assert_eq!(outcome(old, "id,name\n1,b\n2,x\n3,d\n"), json!([1, ["id"], 0, 0, 1]));
    let (old, new) = ("kind,mass\na,1.5\na,2.5\n", "kind,mass\na,1.5\na,2.6\n");
    assert_eq!(outcome(old, new), json!([1, [], 1, 1, 0]));
    assert!(diff(old, new, &[]).stdout.contains("whole rows are compared"));
}

#[test]
fn a_key_holds_beyond_the_top_of_a_file() {
    let row = |at| format!("{},{},7,7,7,7,7,7,7,7", at / 30_000, at % 30_000);
    let old = numbered("day,id,a,b,c,d,e,f,g,h", 0..31_000, row);
    let new = old.replace("\n1,5,7", "\n1,5,8");
    assert_eq!(outcome(&old, &new), json!([1, ["day", "id"], 0, 0, 1]));
}

#[test]
fn the_flag_beats_the_rules_which_say_how_cells_are_read() {
    let rules = "[[check]]\nfiles = 'new.csv'\nmissing = ['NA', '']\nunique = [['b']]\ncolumn.ok.type = 'boolean'\n";
    let sandbox = Sandbox::with(&[
        ("old.csv", "a,b,c,ok,n\nx,p,u,true,NA\ny,q,v,false,1\n"),
        ("new.csv", "a,b,c,ok,n\nx,p,u,TRUE,\ny,q,v,false,2\n"),
        ("gridcheck.toml", rules),
        (
            "schema.json",
            r#"{"fields":[{"name":"a","constraints":{"unique":true}},{"name":"b"}],"primaryKey":"b"}"#,
        ),
    ]);
    let run = |flags: &[&str]| {
        sandbox.run(&[&["diff", "old.csv", "new.csv", "-f", "jsonl"], flags].concat())
    };
    assert_eq!(outline(&run(&[])), json!([1, ["b"], 0, 0, 1]));
    assert_eq!(outline(&run(&["--no-config", "--schema", "schema.json"]))[1], json!(["b"]));
    sandbox.write("gridcheck.toml", format!("{rules}change.key = ['c']\n"));
    assert_eq!(outline(&run(&[])), json!([1, ["c"], 0, 0, 1]));
    assert_eq!(outline(&run(&["--key", "a,#2"])), json!([1, ["a", "b"], 0, 0, 1]));
    assert_eq!(run(&["--key", "absent"]).code, 2);
}

#[test]
fn columns_come_and_go_without_editing_a_row() {
    let old = "id,gone,town\n1,x,Ulm\n2,y,Pau\n3,z,Ayr\n";
    let new = "id,city,fresh\n1,Ulm,5\n2,Pau,6\n3,Ayr,7\n";
    assert_eq!(outcome(old, new), json!([1, ["id"], 0, 0, 0]));
    let text = diff(old, new, &[]).stdout;
    for fact in ["added: fresh", "removed: gone", "renamed: town → city"] {
        assert!(text.contains(fact), "{text}");
    }
    assert_eq!(outcome("a,b\n1,2\n", "c,d\n3,4\n"), json!([1, [], 1, 1, 0]));
}

#[test]
fn an_empty_version_has_no_rows() {
    let full = "id,n\n1,2\n3,4\n";
    for empty in ["", "id,n\n"] {
        assert_eq!(outcome(full, empty), json!([1, [], 0, 2, 0]));
        assert_eq!(outcome(empty, full), json!([1, [], 2, 0, 0]));
        assert_eq!(outcome(empty, empty)[0], 0);
    }
}

#[test]
fn malformed_rows_and_repeated_keys_are_seen() {
    let good = "id,n\n1,2\n3,4\n5,6\n";
    let (bad, worse) = (format!("{good}7,8,9\n9,9\n"), format!("{good}7,8,0\n9,9\n"));
    assert_eq!(outcome(&bad, &worse), json!([1, ["id"], 1, 1, 0]));
    assert!(diff(&bad, &bad, &[]).stdout.contains("old.csv has 1 malformed row, from line 5"));
    for last in ["7,\"8\n", "5,6\n"] {
        let longer = format!("{good}{last}");
        assert_ne!(diff(good, &longer, &["--key", "id"]).code, 0);
        assert_ne!(diff(&longer, good, &["--key", "id"]).code, 0);
    }
    let unclosed = format!("{good}7,\"8\n9,9\n");
    assert_eq!(diff(&unclosed, &unclosed.replace("9,9", "9,0"), &[]).code, 2);
    let twice = format!("{good}5,7\n");
    assert!(diff(&twice, &twice, &["--key", "id"]).stdout.contains("the key repeats in old.csv"));
}

#[test]
fn folders_pair_their_tables_by_path() {
    let table = "id,n\n1,2\n3,4\n";
    let files = ["old/same.csv", "new/same.csv", "old/gone.csv", "new/in/fresh.csv", "old/z.csv"];
    let sandbox = Sandbox::with(&files.map(|name| (name, table)));
    sandbox.write("new/z.csv.gz", gzip(b"id,n\n1,2\n3,5\n"));
    let run = sandbox.run(&["diff", "old", "./new/", "-f", "jsonl"]);
    let changes = Vec::from_iter(lines(&run, "table").iter().map(|table| table["change"].clone()));
    assert_eq!(json!(changes), json!(["removed", "added", null, "edited"]));
    sandbox.write("new/broken.xlsx", b"PK\x03\x04\0\0");
    assert_eq!(sandbox.run(&["diff", "old", "new"]).code, 2);
    assert_eq!(sandbox.run(&["diff", "old", "absent"]).code, 2);
    assert_eq!(sandbox.run(&["diff", "old", "new/same.csv"]).code, 2);
}

#[test]
fn a_folder_holds_the_previous_versions() {
    let table = "id,n\n1,2\n3,4\n";
    let sandbox = Sandbox::with(&[("old/a.csv", table), ("old/b.csv", table)]);
    sandbox.write("new/a.csv", "id,n\n1,2\n3,5\n");
    let run = sandbox.run(&["diff", "new", "--previous", "old", "-f", "jsonl"]);
    assert_eq!(outline(&run), json!([1, ["id"], 0, 0, 1]));
    assert_eq!(lines(&run, "table")[1]["change"], "removed");
    assert_eq!(sandbox.run(&["diff", "new", "--previous", "old", "-o", "old/b.csv"]).code, 2);
    assert_eq!(sandbox.read("old/b.csv"), table);
    assert_eq!(sandbox.run(&["diff", "new"]).code, 2);
}

#[test]
#[cfg(unix)]
fn git_holds_the_previous_versions() {
    let sandbox = Sandbox::with(&[("a.csv", "id,n\n1,2\n3,4\n"), ("b.csv", "x,y\na,7\n")]);
    let commit = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm data";
    assert_eq!(sandbox.shell(&format!("git init -qb main && {commit} && git tag first")).code, 0);
    let same = sandbox.run(&["diff", "--since", "first"]);
    assert!(same.code == 0 && same.stdout.contains("2 tables since first"), "{same:?}");
    sandbox.shell("echo 5,6 >> a.csv && rm b.csv && printf 'k,v\\n1,1\\n' > c.csv");
    let changes = |args: &[&str]| {
        let tables = lines(&sandbox.run(&[&["diff", "-f", "jsonl"], args].concat()), "table");
        json!(Vec::from_iter(tables.iter().map(|table| &table["change"])))
    };
    assert_eq!(changes(&[]), json!(["edited", "removed", "added"]));
    assert_eq!(changes(&["b.csv"]), json!(["removed"]));
    sandbox.shell(commit);
    assert_eq!(changes(&["a.csv"]), json!(["edited"]));
    assert_eq!(changes(&["a.csv", "--since", "HEAD"]), json!([null]));
    assert_eq!(sandbox.run(&["diff", "--since", "absent"]).code, 2);
}

#[test]
fn a_report_replaces_no_input() {
    let sandbox = Sandbox::with(&[("old/a.csv", "id\n1\n"), ("new/a.csv", "id\n2\n")]);
    for (old, new) in [("old", "new"), ("old/a.csv", "new/a.csv")] {
        assert_eq!(sandbox.run(&["diff", old, new, "-o", "old/a.csv"]).code, 2);
        assert_eq!(sandbox.run(&["diff", old, new, "-o", "new/diff.txt"]).code, 1);
    }
    assert_eq!(sandbox.read("old/a.csv"), "id\n1\n");
}

#[test]
fn a_large_change_fits_a_screen() {
    let header = Vec::from_iter((0..500).map(|at| format!("column{at}"))).join(",");
    let table = |rows, cell: &str| {
        numbered(&format!("id,{header}"), rows, |at| format!("{at}{}", cell.repeat(500)))
    };
    let (old, new) = (table(0..60, ",1.5"), table(20..80, ",2.5"));
    let text = diff(&old, &new, &[]).stdout;
    assert!(text.lines().count() <= 50, "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    let all = diff(&old, &new, &["--max-rows", "0"]).stdout;
    assert_eq!(all.matches("1.5 → 2.5").count(), 40 * 500);
}

#[test]
fn small_differences_show_and_cells_stay_text() {
    let long = "word ".repeat(40);
    let old = format!("id,t\n1,a b\n2,Paris\n3,{long}one\n4,x\n");
    let new = format!("id,t\n1,a\u{a0}b\n2,P\u{430}ris\n3,{long}two\n4,<b>|\u{1b}[2J\n");
    let text = diff(&old, &new, &[]).stdout;
    for shown in ["a b → a\\u{a0}b", "Paris → P\\u{430}ris", "one → …", "two\n"] {
        assert!(text.contains(shown), "{text}");
    }
    for format in ["table", "jsonl", "markdown", "html"] {
        let text = diff(&old, &new, &["-f", format]).stdout;
        assert!(!text.contains('\u{1b}'), "{text}");
        assert_eq!(text.contains("&lt;b&gt;"), ["markdown", "html"].contains(&format), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_changes_turn_the_old_version_into_the_new_one(
        old in prop::collection::btree_map(0..12u8, [0..3u8, 0..3u8], 0..10),
        new in prop::collection::btree_map(0..12u8, [0..3u8, 0..3u8], 0..10),
    ) {
        let text = |rows: &BTreeMap<u8, [u8; 2]>| {
            rows.iter().fold("id,a,b\n".to_owned(), |text, (id, [a, b])| text + &format!("{id},{a},{b}\n"))
        };
        let sandbox = Sandbox::with(&[("old.csv", &text(&old)), ("new.csv", &text(&new))]);
        let (mut patched, number) = (old.clone(), |cell: &str| cell.parse::<u8>().unwrap());
        Checker::new().key(["id"]).diff(sandbox.path("old.csv"), sandbox.path("new.csv"), |table| {
            for row in table.rows(Change::Removed) {
                assert!(patched.remove(&number(row.cell(0))).is_some());
            }
            for row in table.rows(Change::Added) {
                assert!(!old.contains_key(&number(row.cell(0))));
                patched.insert(number(row.cell(0)), [1, 2].map(|at| number(row.cell(at))));
            }
            for row in table.rows(Change::Edited) {
                assert_ne!(row.edits().len(), 0);
                for (column, was, is) in row.edits() {
                    let cell = &mut patched.get_mut(&number(row.cell(0))).unwrap()[column - 1];
                    assert!(*cell == number(was) && was != is);
                    *cell = number(is);
                }
            }
            Ok(())
        }).unwrap();
        prop_assert_eq!(patched, new);
    }
}
