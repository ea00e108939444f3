//! Which files are checked, and in what order.

use crate::sandbox::Sandbox;

fn tree() -> Sandbox {
    Sandbox::with(
        &["a.csv", "a/b.tsv", "a/deep/c.csv", "a-b.csv", "B.CSV", ".hidden/d.csv", "notes.txt"]
            .map(|path| (path, "1,2\n")),
    )
}

fn paths(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.jsonl(args).statuses().join(" ").replace(" pass", "")
}

#[test]
fn results_come_sorted_component_by_component() {
    assert_eq!(paths(&tree(), &[]), "B.CSV a/b.tsv a/deep/c.csv a-b.csv a.csv");
    assert_eq!(paths(&tree(), &["a.csv", "./a/", "B.CSV"]), "B.CSV a/b.tsv a/deep/c.csv a.csv");
}

#[test]
fn a_path_given_twice_is_checked_once() {
    let sandbox = tree();
    let absolute = sandbox.path("a/deep/c.csv");
    assert_eq!(
        paths(&sandbox, &["a", "a/b.tsv", "./a", "a/../a/deep", absolute.to_str().unwrap()]),
        "a/b.tsv a/deep/c.csv"
    );
    assert_eq!(
        paths(&sandbox, &[".", ".hidden", "notes.txt", "--max-depth", "1"]),
        ".hidden/d.csv B.CSV a-b.csv a.csv notes.txt"
    );
}

#[test]
fn flags_narrow_and_widen_the_walk() {
    let sandbox = tree();
    assert_eq!(
        paths(&sandbox, &["--include", "*.txt", "--include", "a/*.tsv"]),
        "a/b.tsv notes.txt"
    );
    assert_eq!(paths(&sandbox, &["--hidden", "--exclude", "a*"]), ".hidden/d.csv B.CSV");
    assert_eq!(paths(&sandbox, &["a", "--exclude", "deep/**"]), "a/b.tsv");
}

#[test]
fn a_list_of_files_goes_through_the_filters() {
    let sandbox = tree();
    for (list, separator) in [("lines", "\r\n"), ("nuls", "\0")] {
        sandbox.write(
            list,
            [
                "notes.txt",
                "a/deep/c.csv",
                ".hidden/d.csv",
                "./a.csv",
                "gone.md",
                "gone.csv",
                "a/b.tsv",
            ]
            .join(separator),
        );
        assert_eq!(
            paths(&sandbox, &["--files-from", list, "--exclude", "deep"]),
            "a/b.tsv a.csv gone.csv error"
        );
    }
    sandbox.write("quoted", "\"caf\\303\\251.csv\"\n");
    assert!(sandbox.run(&["--files-from", "quoted", "--allow-empty"]).stderr.contains("git -z"));
}

#[test]
fn fail_fast_ends_at_the_first_file_that_does_not_pass() {
    let run =
        Sandbox::with(&[("a.csv", "1,2\n"), ("b.csv", "1,2\n1,3\n4,4\n"), ("c.csv", "1,1\n")])
            .jsonl(&["--fail-fast"]);
    assert_eq!(run.statuses(), ["a.csv pass", "b.csv fail"]);
    assert_eq!(
        (run.code, &run.summary()["complete"], &run.summary()["violations"]),
        (1, &false.into(), &1.into())
    );
}

#[cfg(unix)]
#[test]
fn standard_input_is_a_file_and_fail_fast_stops_reading_it() {
    assert_eq!(tree().shell("echo '1;2' | gridcheck -f jsonl -").statuses(), ["- pass"]);
    assert_eq!(tree().shell("yes 1,1 | gridcheck -f jsonl --fail-fast -").statuses(), ["- fail"]);
}

#[cfg(unix)]
#[test]
fn a_report_is_never_an_input() {
    let sandbox = Sandbox::with(&[("a.csv", "1,2\n"), ("old.csv", "")]);
    assert_eq!(sandbox.shell("echo 1,1 | gridcheck - -f csv -o old.csv").code, 1);
    assert_eq!(paths(&sandbox, &["--report", "csv=old.csv"]), "a.csv");
    assert_eq!(sandbox.shell("gridcheck -f csv > old.csv").code, 0);
    assert_eq!(sandbox.run(&["a.csv", "-o", "a.csv"]).code, 2);
    assert_eq!(sandbox.read("a.csv"), "1,2\n");
}

#[test]
fn nothing_in_the_git_folder_is_a_table() {
    let sandbox = Sandbox::with(&[(".a.csv", "1,2\n"), (".git/refs/heads/fix.csv", "1,1\n")]);
    assert_eq!(paths(&sandbox, &["--hidden"]), ".a.csv");
}

#[test]
fn other_delimited_files_are_tables() {
    let sandbox = Sandbox::with(&[("a.tab", "1\t1\n"), ("b.psv", "1|1\n1|1\n")]);
    assert_eq!(paths(&sandbox, &[]), "a.tab fail b.psv fail");
}

#[test]
fn a_file_may_be_called_like_standard_input() {
    assert_eq!(paths(&Sandbox::with(&[("-", "1,2\n")]), &["./-"]), "-");
}

#[cfg(unix)]
#[test]
fn a_link_to_tables_that_the_run_would_miss_is_an_error() {
    let files = ["data/2024/a.csv", "data/.store/b.csv", "other/deep/c.csv", "pictures/d.png"];
    let sandbox = Sandbox::with(&files.map(|name| (name, "1,2\n")));
    sandbox.shell("cd data; ln -s 2024 latest; ln -s .store kept; ln -s ../other ../pictures .");
    assert_eq!(paths(&sandbox, &["data"]), "data/2024/a.csv data/kept error data/other error");
    assert_eq!(
        paths(&sandbox, &["data", "other", "--exclude", "kept"]),
        "data/2024/a.csv other/deep/c.csv"
    );
    assert_eq!(sandbox.run(&["data", "--follow-links"]).code, 0);
}

#[cfg(unix)]
#[test]
fn a_search_for_shared_keys_skips_the_broken_links_that_the_walk_skips() {
    let rules = "exclude = ['old.csv']\n[[check]]\nunique-across-files = [['id']]\n";
    let sandbox = Sandbox::with(&[("gridcheck.toml", rules), ("a.csv", "id\n1\n")]);
    let link = |name| std::os::unix::fs::symlink("gone", sandbox.path(name)).unwrap();
    link(".hidden.csv");
    link("old.csv");
    assert_eq!(sandbox.jsonl(&["a.csv"]).results()[0]["status"], "pass");
    link("b.csv");
    assert_eq!(sandbox.jsonl(&["a.csv"]).results()[0]["status"], "error");
}
