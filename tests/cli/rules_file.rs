//! Finding rules files, and being told of mistakes in them.

use crate::sandbox::Sandbox;

#[test]
fn a_mistake_shows_its_line_a_caret_and_a_suggestion() {
    let mistakes = [
        "column.n.requierd = true",
        "column.n = { min = 5, max = 1 }",
        "column.n.pattern = '[a-'",
        "column.n.type = 'int'",
        "column.n.below = 'increasng'",
        "column.n.below = { step = '1 fortnight' }",
        "column.n = { type = 'text', min = 0 }",
        "column.n = { type = 'date', format = 'DD.MM.YYYY' }",
        "column.n.step = 1",
        "symmetric = true",
        "unique = ['a', 'b']",
        "compare = [['a', '=<', 'b']]",
        "header = 'yes'",
        "delimiter = 'semicolon'",
        "files = 'a[.csv'",
        "column.n = { min = }",
        "[severity]\nragged-row = 'off'",
    ];
    let report = mistakes.map(|mistake| {
        let run = Sandbox::with(&[
            ("gridcheck.toml", &format!("[[check]]\n{mistake}\n")),
            ("a.csv", "n\n1\n"),
        ])
        .run(&[]);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{mistake}");
        run.stderr
    });
    insta::assert_snapshot!(report.join("\n"));
}

#[test]
fn the_search_goes_up_to_a_repository_and_no_further() {
    let rules = "[[check]]\ncells.max = 0";
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", rules),
        ("a/b/x.csv", "1,2\n"),
        ("repo/.git/HEAD", ""),
        ("repo/x.csv", "1,2\n"),
    ]);
    assert_eq!(sandbox.jsonl(&[]).statuses(), ["a/b/x.csv fail", "repo/x.csv pass"]);
    let from_below = sandbox.shell("cd a/b && gridcheck -f jsonl");
    assert_eq!(from_below.results()[0]["config"], "../../gridcheck.toml");
    assert_eq!(sandbox.jsonl(&["--no-config"]).code, 0);
    assert_eq!(sandbox.jsonl(&["--config", "gridcheck.toml", "repo"]).code, 1);
}

#[test]
fn an_idle_check_counts_only_when_its_whole_folder_was_walked() {
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", "[[check]]\nfiles = 'lost/*.csv'"),
        ("kept/a.csv", "1,1\n"),
    ]);
    let whole = sandbox.jsonl(&[]);
    assert_eq!((whole.code, &whole.summary()["unmatched"]), (2, &1.into()));
    assert_eq!(
        [&["kept"][..], &["kept/a.csv"], &["--exclude", "lost"]]
            .map(|args| sandbox.jsonl(args).code),
        [1; 3]
    );
}

#[test]
fn a_name_in_files_that_is_absent_ends_the_run_with_an_error() {
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", "[[check]]\nfiles = ['a.csv', 'b.csv', 'c*.csv']"),
        ("a.csv", "1,1\n"),
    ]);
    let run = sandbox.jsonl(&[]);
    let problem = "gridcheck.toml, line 2: `files` names b.csv, which was not found";
    assert!(run.code == 2 && run.summary()["problems"][0].as_str().unwrap().starts_with(problem));
    for format in gridcheck::Format::all() {
        let run = sandbox.run(&["-f", format.name()]);
        assert!((run.stdout + &run.stderr).contains("names b.csv"), "{format:?}");
    }
    assert_eq!(sandbox.run(&["a.csv"]).code, 0);
}

#[test]
fn a_reference_does_not_depend_on_what_else_is_checked() {
    let rules = "[[check]]\nfiles = 'a.csv'\ncolumn.id = { type = 'text', references = { file = 'ids/all.csv', column = 'id' } }";
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", rules),
        ("a.csv", "id\n007\n7\n"),
        ("ids/all.csv", "id;n\n007;1\n"),
    ]);
    let whole = sandbox.jsonl(&[]).results().remove(0);
    assert_eq!((&whole["violations"], &whole["findings"][0]["line"]), (&1.into(), &3.into()));
    assert_eq!(sandbox.jsonl(&["a.csv", "-j", "1"]).results(), [whole]);
}

#[cfg(unix)]
#[test]
fn a_target_is_read_once() {
    let rules = "[[check]]\nheader-like = '../ids'\ncolumn.a.references = { file = '../ids', column = 'a' }\ncolumn.b.references = { file = '../ids', column = 'b' }";
    let sandbox = Sandbox::with(&[
        ("x/gridcheck.toml", rules),
        ("y/gridcheck.toml", rules),
        ("x/a.csv", "a,b\n1,2\n"),
        ("y/a.csv", "a,b\n2,2\n"),
    ]);
    // A pipe gives its bytes only once; a second read would find it empty.
    let run =
        sandbox.shell(r"ln -s /dev/stdin ids && printf 'a,b\n1,2\n' | gridcheck -f jsonl x y");
    assert_eq!(run.statuses(), ["x/a.csv pass", "y/a.csv fail"]);
}

#[test]
fn the_rules_files_of_version_1_still_work() {
    for (folder, files) in [("version-1", 2), ("version-1-extended", 1)] {
        let folder = format!("fixtures/saved/{folder}");
        let summary = gridcheck::Checker::new().check_paths([folder], |_| Ok(())).unwrap();
        assert_eq!(
            (summary.status(), summary.passed(), summary.warnings()),
            (gridcheck::Status::Pass, files, 0)
        );
    }
}

#[test]
fn config_as_moves_globs_references_and_the_name() {
    let rules =
        "[[check]]\nfiles = 'in/*.csv'\ncolumn.id.references = { file = 'ids.txt', column = 'id' }";
    let sandbox = Sandbox::with(&[
        ("elsewhere/draft.toml", rules),
        ("data/ids.txt", "id\n1\n"),
        ("data/in/a.csv", "id\n2\n"),
    ]);
    let run =
        sandbox.jsonl(&["data", "--config", "elsewhere/draft.toml", "--config-as", "data/r.toml"]);
    assert_eq!(run.statuses(), ["data/in/a.csv fail"]);
    assert_eq!(run.results()[0]["config"], "data/r.toml");
    assert_eq!(sandbox.run(&["data", "--config-as", "data/r.toml"]).code, 2);
}
