//! Standard input, with and without a name.
#![cfg(unix)]

use std::io::Read;

use crate::sandbox::Sandbox;

const RULES: &str = "[[check]]\nfiles = 'logs/*.csv'\noptional = true\ncolumn.n.min = 0";

#[test]
fn the_name_finds_the_rules_and_names_the_result() {
    let sandbox = Sandbox::with(&[("data/gridcheck.toml", RULES)]);
    let run =
        |args: &str| sandbox.shell(&format!("printf 'n\\n-1\\n' | gridcheck -f jsonl {args}"));
    assert_eq!(run("--stdin-name ./data/logs/a.csv").statuses(), ["data/logs/a.csv fail"]);
    assert_eq!(run("- --stdin-name data/a.csv").statuses(), ["data/a.csv fail"]);
    assert_eq!(run("- --stdin-name data/a.csv --allow-unmatched").statuses(), ["data/a.csv pass"]);
    let tabs = sandbox.shell("echo 1,2 | gridcheck -f jsonl --stdin-name a.tsv").results();
    sandbox.write("a.tsv", "1,2\n");
    assert_eq!(tabs, sandbox.jsonl(&["a.tsv"]).results());
    for misuse in ["a.tsv --stdin-name b.csv", "- . --stdin-name a.tsv", "--stdin-name ."] {
        assert_eq!(run(misuse).code, 2, "{misuse}");
    }
}

#[test]
fn data_with_no_name_fails_if_it_misses_a_check() {
    let sandbox = Sandbox::with(&[("gridcheck.toml", &format!("{RULES}\n[[check]]"))]);
    for path in ["-", "/dev/stdin"] {
        let line = format!("printf 'n\\n-1\\n' | gridcheck --config gridcheck.toml {path}");
        let run = sandbox.shell(&line);
        assert!(run.code == 1 && run.stdout.contains("--stdin-name"), "{run:?}");
        assert_eq!(sandbox.shell(&format!("{line} --allow-unmatched")).code, 0);
    }
}

#[test]
fn a_redirected_file_is_read_from_where_the_shell_left_it() {
    let sandbox = Sandbox::with(&[("a.csv", "1,1\n1,2\n")]);
    let mut file = std::fs::File::open(sandbox.path("a.csv")).unwrap();
    file.read_exact(&mut [0; 4]).unwrap();
    assert!(sandbox.command(&["-"]).stdin(file).output().unwrap().status.success());
}

#[test]
fn options_for_standard_input_leave_other_files_alone() {
    let rules = "[[check]]\ndelimiter = ';'\nheader = true\nunique-across-files = [['id']]";
    let sandbox = Sandbox::with(&[("gridcheck.toml", rules), ("old.csv", "id;n\nA;1\n")]);
    let run = |id: &str, option: &str| {
        let check = format!("gridcheck --stdin-name new.csv --stdin-option {option}");
        sandbox.shell(&format!("printf 'id,n\\n{id},1\\n' | {check}"))
    };
    assert_eq!(run("B", "delimiter=,").code, 0);
    assert!(run("A", "delimiter=,").stdout.contains("[unique-across-files]"));
    for misuse in ["delimiter", "colour=red", "header=maybe"] {
        assert_eq!(run("B", misuse).code, 2, "{misuse}");
    }
    assert_eq!(sandbox.run(&["--stdin-option", "delimiter=,"]).code, 2);
}
