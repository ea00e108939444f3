//! Where a report may go, and what becomes of the file that was there.
#![cfg(unix)]

use gridcheck::Format;

use crate::sandbox::{BINARY, Run, Sandbox};

#[test]
fn no_input_is_ever_replaced() {
    let rules = "[[check]]\nfiles = 'log.txt'\nschema = 'fields.json'\n\
                 [[check]]\nfiles = 'uses.csv'\ncolumn.id.references = { file = '../ids.txt', column = 'id' }";
    let package = r#"{"resources": [{"name": "r", "path": "r.dat", "schema": {"fields": [{"name": "id"}]}}]}"#;
    let files = [
        ("in/bad.csv", "1,1\n"),
        ("in/data.csv", "1,2\n"),
        ("in/notes.txt", "1,2\n"),
        ("far.txt", "1,2\n"),
        ("list", "in/data.csv\n"),
        ("own.toml", "[[check]]\n"),
        ("ids.txt", "id\n1\n"),
        ("ruled/gridcheck.toml", rules),
        ("ruled/fields.json", r#"{"fields": [{"name": "id"}]}"#),
        ("ruled/log.txt", "id\n1\n"),
        ("ruled/uses.csv", "id\n1\n"),
        ("pack/datapackage.json", package),
        ("pack/r.dat", "id\n1\n"),
    ];
    let sandbox = Sandbox::with(&files);
    sandbox.shell(
        "ln -s in/data.csv soft; ln in/data.csv hard; ln -s ../far.txt in/far.csv; ln -s in folder
         mkdir linked; ln -s ../own.toml linked/gridcheck.toml; gridcheck in -f jsonl -o saved",
    );
    for args in [
        "in -f csv -o in/data.csv",
        "in --report csv=in/data.csv",
        "in --fail-fast -o in/data.csv",
        "in --shard 1/9 -o in/data.csv",
        "in -f csv >> in/data.csv",
        "in -o soft",
        "in -o hard",
        "in -o far.txt",
        "in -o folder/data.csv",
        "in --include '*.txt' -o in/notes.txt",
        "--files-from list -o in/data.csv",
        "--files-from list -o list",
        "- -o in/data.csv < in/data.csv",
        "in --config own.toml -o own.toml",
        "linked -o own.toml",
        "ruled -o ruled/log.txt",
        "ruled -o ruled/fields.json",
        "ruled -o ids.txt",
        "in -o ruled/gridcheck.toml",
        "pack -o pack/r.dat",
        "pack/datapackage.json -o pack/r.dat",
        "in -o pack/datapackage.json",
        "report saved -o ruled/gridcheck.toml",
    ] {
        let run = sandbox.shell(&format!("gridcheck {args} --report html=other"));
        assert!(run.code == 2 && run.stdout.is_empty(), "{args}: {run:?}");
        assert!(
            run.stderr.contains("and a report") || run.stderr.contains("no report"),
            "{args}: {run:?}"
        );
        assert!(files.iter().all(|(name, text)| sandbox.read(name) == *text), "{args}");
        assert!(!sandbox.path("other").exists(), "{args}");
    }
    assert_eq!(sandbox.run(&["in", "-o", "in/notes.txt"]).code, 1);
}

#[test]
fn an_earlier_report_in_any_format_is_replaced() {
    for (data, code) in [("1,2\n".to_owned(), 0), ("1,1\n".repeat(50), 1)] {
        let sandbox = Sandbox::with(&[("a.csv", &data)]);
        for format in Format::all().map(Format::name) {
            for flag in ["--verbose", "--quiet", "--color=always"] {
                assert_eq!(
                    sandbox.run(&["-f", format, flag, "-o", "out.csv"]).code,
                    code,
                    "{format} {flag}"
                );
            }
        }
    }
}

#[test]
fn a_dangling_link_is_written_through() {
    let sandbox = Sandbox::with(&[("in/a.csv", "1,2\n")]);
    sandbox.shell("ln -s ../next in/out.csv; ln -s real next; ln -s loop loop");
    assert_eq!(sandbox.run(&["in", "-o", "in/out.csv", "--report", "csv=real"]).code, 2);
    for _ in 0..2 {
        assert_eq!(sandbox.run(&["in", "-f", "csv", "-o", "in/out.csv"]).code, 0);
        assert!(
            sandbox.path("in/out.csv").is_symlink() && sandbox.read("real").starts_with("path,")
        );
    }
    assert_eq!(sandbox.run(&["in/a.csv", "-o", "loop"]).code, 2);
    assert!(sandbox.path("loop").is_symlink());
}

#[test]
fn a_writable_file_in_a_read_only_folder_is_written() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;

    let sandbox = Sandbox::with(&[("a.csv", "1,2\n"), ("out/report", &"earlier\n".repeat(100))]);
    sandbox.shell(&format!(
        "chmod 755 . && chmod 666 out/report && chmod 555 out && cp '{BINARY}' .binary"
    ));
    let mut command = std::process::Command::new(sandbox.path(".binary"));
    // Nothing is read-only to root.
    if sandbox.path("a.csv").metadata().unwrap().uid() == 0 {
        command.uid(65534);
    }
    command.current_dir(sandbox.path("")).args(["-f", "gitlab", "-o", "out/report"]);
    let run: Run = command.output().unwrap().into();
    sandbox.shell("chmod 755 out");
    assert_eq!((run.code, sandbox.read("out/report").as_str()), (0, "[]\n"));
}

#[test]
fn a_job_summary_keeps_its_earlier_text() {
    let sandbox = Sandbox::with(&[("a.csv", "1,2\n"), ("summary", "earlier")]);
    let line = "GITHUB_STEP_SUMMARY=\"$PWD/summary\" gridcheck --report markdown=summary";
    assert_eq!([sandbox.shell(line).code, sandbox.shell(line).code], [0, 0]);
    let text = sandbox.read("summary");
    assert!(text.starts_with("earlier\n") && text.matches("\n## gridcheck").count() == 2);
}

#[test]
fn standard_output_counts_as_the_file_that_it_is_sent_to() {
    let sandbox = Sandbox::with(&[("a.csv", "1,1\n")]);
    for flag in ["--report jsonl=out", "--write-baseline out"] {
        let run = sandbox.shell(&format!("gridcheck {flag} > out"));
        assert!(run.code == 2 && run.stderr.contains("report"), "{flag}: {run:?}");
    }
    assert_eq!(sandbox.shell("gridcheck -o out > out").code, 1);
}

#[test]
fn init_does_not_write_through_a_link() {
    let sandbox = Sandbox::with(&[("in/a.csv", "k,n\na,1\nb,2\n"), ("shared.toml", "# mine")]);
    let run = sandbox.shell("ln -s ../shared.toml in/gridcheck.toml; gridcheck init --force in");
    assert!(run.code == 2 && run.stderr.contains("is a link"), "{run:?}");
    assert_eq!(sandbox.read("shared.toml"), "# mine");
}
