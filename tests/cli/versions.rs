//! Which version of a table is the previous one.
#![cfg(unix)]

use std::io::{Cursor, Write};

use gridcheck::{Checker, Rules, Status};
use serde_json::json;

use crate::sandbox::{Run, Sandbox, gzip};

const KEEP_ROWS: &str = "[[check]]\nchange.removed.max = 0\n";
const SERIES: &str =
    "[[check]]\nfiles = 'daily/**'\nchange = { from = 'series', changed.min = 1 }\n";
const TWO: &str = "k,n\na,1\nb,2\n";
const ONE: &str = "k,n\na,1\n";

/// Runs `script` apart from the user's own settings, and from any CI job that runs the tests.
fn sh(sandbox: &Sandbox, script: &str) -> Run {
    sandbox.shell(&format!(
        "unset $(git rev-parse --local-env-vars) $(env | grep -oE '^(CI|GITHUB|GITLAB)[A-Z_]*')
         export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES=\"$PWD\"
         commit() {{ git add -A && git -c user.name=test -c user.email= commit -qm change; }}
         check() {{ gridcheck --format jsonl \"$@\"; }}
         set -e; {script}"
    ))
}

/// A repository with one commit, which has the tag `v1`.
fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(&[&[("gridcheck.toml", KEEP_ROWS)], files].concat());
    assert_eq!(sh(&sandbox, "git init -qb main; commit; git tag v1").code, 0);
    sandbox
}

#[track_caller]
fn assert_statuses(run: Run, expected: &[&str]) {
    assert_eq!(run.statuses(), expected, "{run:?}");
    let has = |status| expected.iter().any(|line| line.ends_with(status));
    assert_eq!(run.code, if has("error") { 2 } else { has("fail").into() }, "{run:?}");
}

#[track_caller]
fn assert_error(run: Run, words: &str) {
    assert!(run.code == 2 && (run.stdout.clone() + &run.stderr).contains(words), "{run:?}");
}

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, text) in sheets {
        let rows = text.lines().map(|line| line.split(','));
        book.add_worksheet().set_name(*name).unwrap().write_row_matrix(0, 0, rows).unwrap();
    }
    book.save_to_buffer().unwrap()
}

#[test]
fn a_result_names_its_version_and_a_report_says_it_once() {
    let sandbox = repository(&[("a.csv", TWO), ("it's b.csv", TWO)]);
    sandbox.write("it's b.csv", ONE);
    sandbox.write("new.csv", ONE);
    let results = sh(&sandbox, "check --since v1").results();
    let version = results[0]["previous"][0]["version"].as_str().unwrap();
    assert!(version.starts_with("v1 ("), "{version}");
    let of = |path| json!([{ "from": "history", "version": version, "path": path }]);
    assert_eq!(
        (&results[0]["previous"], &results[1]["previous"]),
        (&of("a.csv"), &of("it's b.csv"))
    );
    assert_eq!(results[2]["previous"], json!([{ "from": "history", "version": version }]));
    let hint = results[1]["findings"][0]["hint"].as_str().unwrap();
    assert!(hint.ends_with(r": gridcheck diff 'it'\''s b.csv' --since v1"), "{hint}");
    for format in ["table", "markdown", "html"] {
        let report = sh(&sandbox, &format!("gridcheck --since v1 --format {format}")).stdout;
        let sentence = format!("compared with {version}; 1 table is new");
        assert_eq!(report.matches(&sentence).count(), 1, "{report}");
    }
}

#[test]
fn git_runs_a_few_times_however_many_files_there_are_and_only_if_a_rule_asks() {
    let sandbox = repository(&[("a.csv", TWO)]);
    let calls = |script: &str| {
        sh(&sandbox, &format!(": > .git/log; GIT_TRACE=\"$PWD/.git/log\" {script}"));
        sandbox.read(".git/log").matches("built-in: git").count()
    };
    let mut counts = Vec::new();
    for files in [2, 30] {
        for text in [TWO, ONE] {
            (0..files).for_each(|at| sandbox.write(format!("d{at}/a.csv"), text));
            sh(&sandbox, if text == TWO { "commit" } else { ":" });
        }
        counts.push(calls("gridcheck"));
    }
    assert!(counts[0] > 0 && counts[0] == counts[1], "{counts:?}");
    assert_eq!(calls("gridcheck d0 --previous d1"), 0);
    sandbox.write("daily/1.csv", ONE);
    for rules in [SERIES, "[[check]]\ncolumn.n.type = 'integer'"] {
        sandbox.write("gridcheck.toml", rules);
        assert_eq!(calls("gridcheck"), 0);
    }
}

#[test]
fn a_rename_is_followed_unless_it_takes_the_table_away_from_its_rules() {
    let rows = String::from_iter((0..40).map(|at| format!("row{at},{at}\n")));
    let sandbox = repository(&[
        ("gridcheck.toml", "[[check]]\nfiles = 'data/*.csv'\nchange.removed.max = 0"),
        ("data/a.csv", &format!("k,n\n{rows}")),
        ("data/z.csv", ONE),
    ]);
    let moved = sh(&sandbox, "git mv data/a.csv data/b.csv; check");
    assert_statuses(moved, &["data/b.csv pass", "data/z.csv pass"]);
    let cut =
        sh(&sandbox, "grep -v row7 data/b.csv > x; mv x data/b.csv; commit; check data/b.csv");
    assert_eq!(cut.results()[0]["previous"][0]["path"], "data/a.csv");
    assert_statuses(cut, &["data/b.csv fail"]);
    let away = sh(&sandbox, "git mv data/b.csv data/b.bak; check");
    assert_statuses(away, &["data/b.csv fail", "data/z.csv pass"]);
}

#[test]
fn a_deleted_table_fails_once_however_the_run_comes_to_it() {
    let rules = "[[check]]\nfiles = ['a.csv', 'm/n/b.csv', 'z.csv']\nchange.removed.max = 0";
    let files = [("gridcheck.toml", rules), ("a.csv", ONE), ("m/n/b.csv", TWO), ("z.csv", ONE)];
    let sandbox = repository(&files);
    let all = ["a.csv pass", "m/n/b.csv fail", "z.csv pass"];
    for step in ["rm -r m", "commit", "mkdir m; echo x > m/notes"] {
        sh(&sandbox, step);
        for flags in ["", "--tracked", ". m/n/b.csv", "--good-rows .good"] {
            assert_statuses(sh(&sandbox, &format!("check {flags}")), &all);
        }
        for path in ["m", "m/n", "m/n/b.csv"] {
            assert_statuses(sh(&sandbox, &format!("check {path}")), &all[1..2]);
        }
        for flags in ["--exclude m", "--max-depth 2", "--include '[az].csv'"] {
            assert_statuses(sh(&sandbox, &format!("check {flags}")), &[all[0], all[2]]);
        }
    }
    let shards = [1, 2].map(|at| sh(&sandbox, &format!("check --shard {at}/2")).statuses());
    assert_eq!(shards.concat().iter().filter(|line| *line == all[1]).count(), 1);
    let result = &sh(&sandbox, "check m").results()[0];
    assert!(result["deleted"] == true && result.to_string().contains("was deleted"), "{result}");
    assert_statuses(sh(&sandbox, "check never.csv"), &["never.csv error"]);
    assert_statuses(sh(&sandbox, "echo k,n | check - --stdin-name a.csv"), &["a.csv fail"]);

    sandbox.write("gridcheck.toml", format!("{rules}\nexpect-files = ['m/n/b.csv']"));
    assert_statuses(sh(&sandbox, "check"), &all);
    sandbox.write("gridcheck.toml", rules.replace("removed", "added"));
    assert_error(sh(&sandbox, "check"), "which was not found");
}

#[test]
fn a_baseline_accepts_a_deletion_whatever_other_rules_the_table_had() {
    let rules = "[[check]]\nchange = { key = 'k', removed.max = 0 }\ngrid.rows.min = 1
        unique-across-files = [['k']]\ncolumn.n.mean.min = 0";
    let sandbox = repository(&[("gridcheck.toml", rules), ("a.csv", ONE), ("b.csv", "k,n\nc,3\n")]);
    let run = sh(&sandbox, "rm b.csv; check");
    assert_eq!(run.summary()["by_rule"], json!({ "change": 1 }), "{run:?}");
    sh(&sandbox, "check --write-baseline .known");
    assert_statuses(sh(&sandbox, "check --baseline .known"), &["a.csv pass", "b.csv pass"]);
}

#[test]
fn compressed_files_sheets_and_members_have_previous_versions() {
    let sandbox = repository(&[]);
    let old = [("cut", TWO), ("gone", TWO), ("same", TWO)];
    let new = [("cut", ONE), ("new", ONE), ("same", TWO)];
    for (folder, tables) in [("old", old), ("data", old), ("data", new)] {
        sh(&sandbox, "commit");
        let names = tables.map(|(name, _)| format!("{name}.csv"));
        let members = [0, 1, 2].map(|at| (&*names[at], tables[at].1));
        sandbox.write(format!("{folder}/a.csv.gz"), gzip(tables[0].1.as_bytes()));
        sandbox.write(format!("{folder}/b.xlsx"), workbook(&tables));
        sandbox.write(format!("{folder}/c.zip"), zip(&members));
        sandbox.write(format!("{folder}/d.zip"), zip(&members[..1]));
    }
    let all = [
        "data/a.csv.gz fail",
        "data/b.xlsx#cut fail",
        "data/b.xlsx#gone fail",
        "data/b.xlsx#new pass",
        "data/b.xlsx#same pass",
        "data/c.zip#cut.csv fail",
        "data/c.zip#gone.csv fail",
        "data/c.zip#new.csv pass",
        "data/c.zip#same.csv pass",
        "data/d.zip#cut.csv fail",
    ];
    sh(&sandbox, "rm data/d.zip");
    for flags in ["", "--previous old", "--tracked"] {
        assert_statuses(sh(&sandbox, &format!("check data {flags}")), &all);
        for line in all {
            let path = line.split(' ').next().unwrap();
            assert_statuses(sh(&sandbox, &format!("check '{path}' {flags}")), &[line]);
        }
        assert_statuses(sh(&sandbox, &format!("check data/d.zip {flags}")), &all[9..]);
    }
}

#[test]
fn a_large_old_file_and_odd_names_come_out_of_git_whole() {
    let rows = String::from_iter((0..30_000).map(|at| format!("{at:040},1\n")));
    let sandbox = repository(&[("big.csv", &format!("k,n\n{rows}z,1\n")), ("é :*\n.csv", TWO)]);
    sandbox.write("big.csv", format!("k,n\n{rows}"));
    sandbox.write("é :*\n.csv", ONE);
    let run = sh(&sandbox, "check");
    assert!(run.results()[0]["findings"][0]["message"].as_str().unwrap().contains("1 row"));
    assert_statuses(run, &["big.csv fail", "é :*\n.csv fail"]);
}

#[test]
fn links_lead_to_where_they_led_before() {
    let sandbox = repository(&[("v1/a.csv", TWO), ("v2/a.csv", ONE)]);
    sh(&sandbox, "ln -s v1/a.csv latest.csv; ln -s v1 current; commit; git tag v2");
    let run = |args: &str| sh(&sandbox, &format!("check --since v2 {args}"));
    assert_statuses(run("latest.csv current"), &["current/a.csv pass", "latest.csv pass"]);
    sh(&sandbox, "rm latest.csv current; ln -s v2/a.csv latest.csv; ln -s v2 current");
    assert_statuses(run("latest.csv current"), &["current/a.csv fail", "latest.csv fail"]);
    sandbox.write("v1/a.csv", ONE);
    sh(&sandbox, "ln -s v1 fresh");
    assert_statuses(run("fresh"), &["fresh/a.csv fail"]);
}

#[test]
fn git_settings_neither_hide_a_change_nor_make_one_up() {
    let sandbox = repository(&[("a.csv", TWO), ("b.csv", "k,n\n\"a\nb\",1\n"), ("c.csv", TWO)]);
    let crlf = "git config core.autocrlf true; rm *.csv; git checkout -q .; grep -q '\r' b.csv";
    let run = sh(&sandbox, &format!("{crlf}; printf 'c,3\\r\\n' >> b.csv; check"));
    assert_statuses(run, &["a.csv pass", "b.csv pass", "c.csv pass"]);
    // A spreadsheet ends rows with CRLF, and the lines within a cell with LF.
    sandbox.write("b.csv", "k,n\r\n\"a\nb\",1\r\nc,3\r\n");
    assert_statuses(sh(&sandbox, "check b.csv"), &["b.csv pass"]);
    sh(&sandbox, "git update-index --assume-unchanged a.csv");
    sh(&sandbox, "git update-index --skip-worktree c.csv; rm c.csv");
    sandbox.write("a.csv", ONE);
    assert_statuses(sh(&sandbox, "check --since v1"), &["a.csv fail", "b.csv pass"]);
}

#[test]
fn a_nested_repository_has_its_own_past() {
    let sandbox = repository(&[("a.csv", TWO)]);
    sandbox.write("inner/gridcheck.toml", KEEP_ROWS);
    sandbox.write("inner/a.csv", TWO);
    sandbox.write("inner/b.csv", TWO);
    sh(&sandbox, "cd inner; git init -qb main; commit; rm b.csv");
    sandbox.write("inner/a.csv", ONE);
    assert_statuses(sh(&sandbox, "check"), &["a.csv pass", "inner/a.csv fail", "inner/b.csv fail"]);
}

#[test]
fn a_version_that_cannot_be_had_is_an_error() {
    let id = "ab".repeat(32);
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize 12\n");
    let sandbox = repository(&[("a.csv", &pointer), (".gitignore", "ignored.csv")]);
    sandbox.write("a.csv", ONE);
    assert_error(sh(&sandbox, "check"), "git lfs fetch");
    sandbox.write(format!(".git/lfs/objects/ab/ab/{id}"), TWO);
    assert_statuses(sh(&sandbox, "check"), &["a.csv fail"]);
    sandbox.write("old/a.csv", pointer);
    assert_error(sh(&sandbox, "check a.csv --previous old"), "LFS");

    sandbox.write("ignored.csv", ONE);
    assert_error(sh(&sandbox, "check ignored.csv"), "git ignores it");
    assert_error(sh(&sandbox, "echo k,n | check -"), "--stdin-name");
    assert_error(sh(&sandbox, "check --since v1 --previous old"), "cannot be used with");
    assert_error(sh(&sandbox, "rm *.csv; rm -r old; check --since v9 --allow-empty"), "v9");
    assert_error(sh(&sandbox, "rm -rf .git; echo k,n > a.csv; check"), "--previous DIR");
}

#[test]
fn a_partial_clone_is_not_filled_up_behind_the_users_back() {
    let sandbox = repository(&[("a.csv", TWO)]);
    sandbox.write("a.csv", ONE);
    let clone = "commit; git config uploadpack.allowFilter true
        git clone -q --filter=blob:none \"file://$PWD\" clone; cd clone; check";
    let run = sh(&sandbox, clone);
    let advice = run.stdout.split('`').nth(1).unwrap().to_owned();
    assert_error(run, "partial clone");
    let followed = sh(&sandbox, &format!("cd clone; {advice} > /dev/null; check"));
    assert_statuses(followed, &["a.csv fail"]);
}

#[test]
fn a_table_has_the_same_counterpart_whatever_the_paths_are() {
    let all = [
        "data/a.csv fail",
        "data/fresh/c.csv pass",
        "data/gone/d.csv fail",
        "data/sub/a.csv pass",
        "data/sub/b.csv fail",
    ];
    for rules in ["gridcheck.toml", "data/gridcheck.toml"] {
        for old in ["old", "old/data"] {
            let sandbox = Sandbox::with(&[(rules, KEEP_ROWS)]);
            for name in ["a.csv", "fresh/c.csv", "sub/a.csv", "sub/b.csv"] {
                sandbox.write(format!("data/{name}"), ONE);
            }
            for name in ["a.csv", "gone/d.csv", "sub/b.csv"] {
                sandbox.write(format!("{old}/{name}"), TWO);
            }
            let files = all.map(|line| line.split(' ').next().unwrap());
            for path in ["", "data", "data/sub", "data/fresh", "data/gone"].iter().chain(&files) {
                let expected =
                    Vec::from_iter(all.into_iter().filter(|line| line.starts_with(path)));
                assert_statuses(
                    sandbox.jsonl(&[&format!("./{path}"), "--previous", "old"]),
                    &expected,
                );
            }
        }
    }
}

#[test]
fn a_previous_folder_stands_for_the_path_though_a_folder_above_has_the_same_files() {
    let sandbox = Sandbox::with(&[("gridcheck.toml", KEEP_ROWS), ("incoming/a.csv", ONE)]);
    ["a.csv", "b.csv", "old/a.csv", "old/b.csv"].iter().for_each(|name| sandbox.write(name, TWO));
    for old in ["old", "."] {
        let run = sandbox.jsonl(&["incoming", "--previous", old, "--exclude", "old"]);
        assert_statuses(run, &["incoming/a.csv fail", "incoming/b.csv fail"]);
        let alone = sandbox.jsonl(&["incoming/a.csv", "--previous", old]);
        assert_statuses(alone, &["incoming/a.csv fail"]);
    }
}

#[test]
fn a_previous_folder_that_is_of_no_use_is_an_error() {
    let files = [("gridcheck.toml", KEEP_ROWS), ("new/a.csv", ONE), ("other/b.csv", ONE)];
    let sandbox = Sandbox::with(&files);
    sh(&sandbox, "ln -s new link; touch new/README other/README; mkdir empty");
    let run = |old| sandbox.jsonl(&["new", "--previous", old]);
    assert_error(run("absent"), "needs a folder");
    assert_error(run("new/a.csv"), "needs a folder");
    assert_error(run("other"), "has a counterpart");
    assert_error(run("empty"), "has a counterpart");
    ["new", "link", "."].into_iter().for_each(|old| assert_error(run(old), "own folder"));
    let emptied = sandbox.jsonl(&["empty", "--previous", "other", "--allow-empty"]);
    assert_statuses(emptied, &["empty/b.csv fail"]);
}

#[test]
fn a_file_of_a_series_is_compared_with_the_one_before_it_whichever_files_are_named() {
    let days = [("daily/2024/31-12.csv", TWO), ("daily/2025/01-01.csv", TWO)];
    let sandbox = Sandbox::with(&[&[("gridcheck.toml", SERIES)], &days[..]].concat());
    let run = sandbox.jsonl(&[days[1].0]);
    let result = &run.results()[0];
    assert_eq!(result["previous"], json!([{ "from": "series", "path": days[0].0 }]));
    assert_statuses(run, &["daily/2025/01-01.csv fail"]);
    let piped = format!("check - --stdin-name daily/2025/02-01.csv < {}", days[0].0);
    assert_statuses(sh(&sandbox, &piped), &["daily/2025/02-01.csv fail"]);

    sandbox.write("daily/.2025/03-01.csv", TWO);
    assert_error(sandbox.jsonl(&["--hidden"]), "a series leaves out hidden");

    let sandbox = Sandbox::with(&[("gridcheck.toml", SERIES)]);
    sandbox.write("daily/a.xlsx", workbook(&[("week10", TWO), ("week8", ONE), ("week9", TWO)]));
    let sheets = ["daily/a.xlsx#week10 fail", "daily/a.xlsx#week8 pass", "daily/a.xlsx#week9 pass"];
    assert_statuses(sandbox.jsonl(&[]), &sheets);
}

#[test]
fn each_check_has_its_own_previous_version() {
    let warning = "[[check]]\nseverity = 'warning'\nchange = { from = 'series', added.max = 0 }\n";
    let rules = [warning, KEEP_ROWS, SERIES].concat();
    let files = [("gridcheck.toml", &*rules), ("daily/1.csv", TWO), ("daily/3.csv", TWO)];
    let sandbox = repository(&[&files[..], &[("2.csv", ONE)]].concat());
    let result = &sh(&sandbox, "check daily/3.csv --since v1").results()[0];
    let message = |severity: &str| {
        let mut findings = result["findings"].as_array().unwrap().iter();
        findings.find(|finding| finding["severity"] == severity).unwrap()["message"].to_string()
    };
    assert!(message("warning").contains("2.csv") && message("error").contains("daily/1.csv"));
    assert_eq!(result["violations"], 1);
    assert!(result.to_string().contains("gridcheck diff 2.csv daily/3.csv"), "{result}");
}

#[test]
fn a_table_that_a_program_hands_over_has_the_past_of_its_name() {
    let sandbox = Sandbox::with(&[("old/a.csv", TWO), ("gridcheck.toml", KEEP_ROWS)]);
    let rules = Rules::from_file(sandbox.path("gridcheck.toml")).unwrap();
    let checker = Checker::new().rules(&rules).previous(sandbox.path("old"));
    let name = sandbox.path("a.csv");
    let read = |text: &str| checker.check_reader(&name, text.as_bytes()).unwrap();
    assert_eq!((read(TWO).status(), read(ONE).status()), (Status::Pass, Status::Fail));
    assert!(read(TWO).previous()[0].path().unwrap().ends_with("old/a.csv"));
    let grid = [["k", "n"], ["a", "1"]];
    assert_eq!(checker.check_grid_as(&name, grid).unwrap().status(), Status::Fail);
    assert!(checker.check_grid(grid).unwrap().error().unwrap().contains("no name"));
    assert!(checker.clone().since("v1").check_reader(&name, TWO.as_bytes()).is_err());

    sandbox.write("old/a.csv", "k;n\na;1\nb;2\n");
    let row = |k, n| {
        format!(
            "{{\"kinds\":\"t\",\"cells\":[\"{k}\"]}}\n{{\"kinds\":\"n\",\"cells\":[\"{n}\"]}}\n"
        )
    };
    for (rows, status) in [(row("a", 1) + &row("b", 2), "a.csv pass"), (row("a", 1), "a.csv fail")]
    {
        sandbox.write(".frame", format!("[\"k\",\"n\"]\n{rows}"));
        let args = ["--frame", "a.csv", ".frame", "--previous", "old"];
        assert_statuses(sandbox.jsonl(&args), &[status]);
    }
}

#[test]
fn a_table_that_was_empty_has_lost_nothing() {
    let sandbox = repository(&[("a.csv", ""), ("c.csv", "")]);
    let run = sh(&sandbox, "printf 'k,n\\na,1\\n' > a.csv; rm c.csv; check");
    assert_statuses(run, &["a.csv pass", "c.csv pass"]);
}
