//! What a published standard needs of a rules file: `where`, `sibling`, `message` and `extends`.

use crate::containers::{book, zip};
use crate::sandbox::{Run, Sandbox};

const RULES: &str = "gridcheck.toml";

/// Each as `path rule line`.
fn found(run: &Run) -> Vec<String> {
    let mut found = Vec::new();
    for result in run.results() {
        for finding in result["findings"].as_array().into_iter().flatten() {
            let (path, rule) =
                (result["path"].as_str().unwrap(), finding["rule"].as_str().unwrap());
            found.push(format!("{path} {rule} {}", finding["line"]));
        }
    }
    found
}

#[track_caller]
fn assert_refused(run: &Run, words: &[&str]) {
    assert_eq!(run.code, 2, "{run:?}");
    assert!(words.iter().all(|word| run.stderr.contains(word)), "{run:?}");
}

#[test]
fn where_chooses_the_rows_that_count() {
    for other in ["file = 'a.csv'", "files = '*.csv'", "sibling = 'a.csv'"] {
        let rules = format!(
            "[[check]]\ncolumn.parent.references = {{ {other}, column = 'id', where = \"kind = 'station'\" }}\n\
             column.next.references = {{ {other}, column = 'id' }}"
        );
        let table = "id,kind,parent,next\nS,station,,P\nP,platform,S,Q\nQ,,P,\nR,platform,Q,\n";
        let run = Sandbox::with(&[(RULES, &rules), ("a.csv", table)]).jsonl(&[]);
        assert_eq!(found(&run), ["a.csv reference 4", "a.csv reference 5"], "{run:?}");
    }
}

#[test]
fn where_reads_the_other_table_by_its_own_types() {
    let rules = |condition: &str| {
        format!(
            "[[check]]\nfiles = 'b.csv'\ncolumn.absent = {{}}\ncolumn.until = {{ type = 'date', format = '%d.%m.%Y' }}\n\
             [[check]]\nfiles = 'a.csv'\ncolumn.b.references = {{ file = 'b.csv', column = 'id', where = \"{condition}\" }}"
        )
    };
    let sandbox = Sandbox::with(&[
        (RULES, &rules("until > '2024-01-01'")),
        ("a.csv", "b,n\nold,1\nnew,2\n"),
        ("b.csv", "id,until\nold,31.12.2020\nnew,01.02.2025\n"),
    ]);
    assert_eq!(found(&sandbox.jsonl(&["a.csv"])), ["a.csv reference 2"]);
    for (condition, why) in [
        ("lost = 1", "no column \"lost\""),
        ("previous(id) = 1", "cannot look"),
        ("id =", "gridcheck.toml:7"),
    ] {
        sandbox.write(RULES, rules(condition));
        assert_refused(&sandbox.run(&["a.csv"]), &[why]);
    }
}

#[test]
fn a_sibling_is_in_the_same_folder_archive_or_workbook() {
    let (times, a, b) = ("stop,n\nB,1\n,2\n", "id,n\nA,1\n", "id,n\nB,1\n");
    let sandbox = Sandbox::with(&[
        (
            RULES,
            "[[check]]\nexclude = ['*stops.csv', '*#stops.csv']\ncolumn.stop.references = { sibling = 'stops.csv', column = 'id' }",
        ),
        ("a/stops.csv", a),
        ("a/times.csv", times),
        ("b/stops.csv", b),
        ("b/sub/times.csv", times),
        ("b/times.csv", times),
    ]);
    let members = [
        ("stops.csv", b),
        ("times.csv", times),
        ("x/stops.csv", a),
        ("x/times.csv", times),
        ("y/times.csv", times),
    ];
    sandbox.write("b/c.zip", zip(&members.map(|(name, text)| (name, text.as_bytes()))));
    sandbox.write("b/d.xlsx", book(&[("stops.csv", a), ("times", times)]));
    sandbox.write("b/e.xlsx", book(&[("other", times), ("times", times)]));
    let failing = [
        "a/times.csv",
        "b/c.zip#x/times.csv",
        "b/c.zip#y/times.csv",
        "b/d.xlsx#times",
        "b/sub/times.csv",
    ];
    let run = sandbox.jsonl(&[]);
    let line = |path: &str| if path.contains(".xlsx") { 5 } else { 2 };
    assert_eq!(found(&run), failing.map(|path| format!("{path} reference {}", line(path))));
    for result in run.results() {
        let alone = sandbox.jsonl(&[result["path"].as_str().unwrap()]).results();
        assert_eq!(alone[0]["findings"], result["findings"]);
    }
    assert!(sandbox.run(&["b/sub"]).stdout.contains("there is no stops.csv beside"));
    assert_refused(&sandbox.run(&["a/times.csv", "--output", "a/stops.csv"]), &["both an input"]);
}

#[test]
fn a_sibling_of_no_use_stops_only_its_own_folder() {
    let sandbox = Sandbox::with(&[
        (
            RULES,
            "[[check]]\nfiles = 'times.csv'\ncolumn.stop.references = { sibling = 'stops.csv', column = 'id' }",
        ),
        ("a/stops.csv", "code,n\nB,1\n"),
        ("a/times.csv", "stop,n\nB,1\n"),
        ("b/stops.csv", "id,n\nB,1\n"),
        ("b/times.csv", "stop,n\nB,1\n"),
    ]);
    let statuses =
        ["a/stops.csv pass", "a/times.csv error", "b/stops.csv pass", "b/times.csv pass"];
    assert_eq!(sandbox.jsonl(&[]).statuses(), statuses);
}

#[test]
fn a_message_is_in_every_report_and_in_no_baseline() {
    let rules = |message: &str| {
        format!(
            "[[check]]\nmessage = '{message}'\ncolumn.fare.min = 0\ngrid.rows = 9\n[[check]]\ncolumn.id.unique = true"
        )
    };
    let sandbox =
        Sandbox::with(&[(RULES, &rules("Section 42 <u>")), ("a.csv", "id,fare\na,-1\na,1\n")]);
    for format in
        ["table", "jsonl", "csv", "junit", "sarif", "github", "gitlab", "markdown", "html"]
    {
        let report = sandbox.run(&["--format", format]).stdout;
        assert!(report.contains("Section 42"), "{format}: {report}");
        assert!(!(["junit", "html"].contains(&format) && report.contains("42 <u>")), "{format}");
    }
    for finding in sandbox.jsonl(&[]).results()[0]["findings"].as_array().unwrap() {
        assert_eq!(finding["check_message"].is_null(), finding["rule"] == "unique", "{finding}");
        let times = finding["message"].as_str().unwrap().matches("Section 42").count();
        assert_eq!(times, usize::from(finding["rule"] != "unique"), "{finding}");
    }
    sandbox.run(&["--write-baseline", "known"]);
    sandbox.write(RULES, rules("Section 43"));
    assert_eq!(sandbox.run(&["--baseline", "known"]).code, 0);
}

#[test]
fn a_message_is_shown_for_an_absent_file_and_is_not_folded_away() {
    let rules = "[[check]]\nmessage = 'too low'\ncolumn.n.min = 0\n[[check]]\nmessage = 'too high'\ncolumn.n.max = 5\n\
                 [[check]]\nmessage = 'ask the depot'\nexpect-files = ['b.csv']";
    let report =
        Sandbox::with(&[(RULES, rules), ("a.csv", "k,n\na,-1\nb,-2\nc,-3\nd,9\n")]).run(&[]).stdout;
    assert!(
        ["too low", "too high", "ask the depot"].iter().all(|own| report.contains(own)),
        "{report}"
    );
}

#[test]
fn extended_checks_apply_once_and_from_the_extending_folder() {
    let sandbox = Sandbox::with(&[
        (
            RULES,
            "extends = ['std/more.toml', 'std/base.toml']\n[[check]]\nfiles = 'data/a.csv'\ncolumn.n.max = 5",
        ),
        ("std/more.toml", "extends = 'base.toml'"),
        (
            "std/base.toml",
            "[[check]]\nfiles = 'data/a.csv'\ncolumn.k.references = { file = 'keys.csv', column = 'k' }",
        ),
        ("data/a.csv", "k,n\na,1\nb,9\nc,1\n"),
        ("keys.csv", "k,n\na,1\nb,2\n"),
    ]);
    assert_eq!(found(&sandbox.jsonl(&[])), ["data/a.csv range 3", "data/a.csv reference 4"]);
    let before = sandbox.read("std/base.toml");
    for flag in ["--output", "--write-baseline"] {
        assert_eq!(sandbox.run(&[flag, "std/base.toml"]).code, 2, "{flag}");
        assert_eq!(sandbox.read("std/base.toml"), before);
    }
}

#[test]
fn a_mistake_is_shown_in_the_file_that_has_it() {
    let sandbox = Sandbox::with(&[(RULES, "extends = ['std/base.toml']"), ("a.csv", "k,n\na,1\n")]);
    assert_refused(&sandbox.run(&[]), &["gridcheck.toml:1", "cannot be read"]);
    for (text, words) in [
        ("\n[[check]]\ncolumn.n.mni = 0", ["std/base.toml:3:10", "unknown key"]),
        ("\n[[check", ["std/base.toml:2", "not valid TOML"]),
        ("[[check]]\nheader-like = 'lost.csv'", ["std/base.toml:2", "cannot be used"]),
        ("[[check]]\nfiles = 'lost.csv'", ["std/base.toml, line 2", "no file matches"]),
        ("extends = ['../gridcheck.toml']", ["circle", "std/base.toml"]),
    ] {
        sandbox.write("std/base.toml", text);
        assert_refused(&sandbox.run(&[]), &words);
    }
}
