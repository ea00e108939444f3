//! Whatever a run meets, it ends with a clear result.
#![cfg(unix)]

use std::io::Read;

use gridcheck::{Checker, Status};

use crate::sandbox::{Sandbox, check, findings, gzip};

#[test]
fn links_loops_and_pipes_leave_the_other_files_checked() {
    let sandbox = Sandbox::with(&[("data/a.csv", "1,2\n"), ("z.csv", "1,2\n")]);
    let setup = "ln -s data/a.csv link.csv && ln -s gone broken.csv && ln -s .. data/up && ln -s self.csv self.csv && mkfifo pipe.csv gridcheck.toml";
    assert_eq!(sandbox.shell(setup).code, 0);
    let plain = [
        "broken.csv error",
        "data/a.csv pass",
        "link.csv pass",
        "pipe.csv error",
        "self.csv error",
        "z.csv pass",
    ];
    assert_eq!(sandbox.jsonl(&[]).statuses(), plain);
    let followed = sandbox.jsonl(&["--follow-links"]);
    assert_eq!(followed.statuses(), [&plain[..2], &["data/up error"], &plain[2..]].concat());
    let linked = sandbox.shell(
        "mkdir x && ln -s ../data x/in && rm data/up && gridcheck x z.csv --follow-links -f jsonl",
    );
    assert_eq!(linked.statuses(), ["x/in/a.csv pass", "z.csv pass"]);
    assert!(
        followed.code == 2
            && followed.stdout.contains("loops back")
            && followed.stdout.contains("broken link")
    );
}

#[test]
fn an_unreadable_file_or_folder_is_an_error() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;

    let sandbox =
        Sandbox::with(&[("a.csv", "1,2\n"), ("locked/b.csv", "1,2\n"), ("z.csv", "1,2\n")]);
    sandbox.shell(&format!(
        "chmod 755 . && chmod 0 a.csv locked && cp '{}' .binary",
        crate::sandbox::BINARY
    ));
    let mut command = std::process::Command::new(sandbox.path(".binary"));
    // Nothing is unreadable to root.
    if sandbox.path("z.csv").metadata().unwrap().uid() == 0 {
        command.uid(65534);
    }
    let run: crate::sandbox::Run =
        command.current_dir(sandbox.path("")).args(["-f", "jsonl"]).output().unwrap().into();
    sandbox.shell("chmod 755 locked");
    assert_eq!(run.statuses(), ["a.csv error", "locked error", "z.csv pass"]);
    assert!(run.results()[..2].iter().all(|result| result["error"]["kind"] == "io"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_shown_in_hex() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(
        <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9.csv"),
        "1,2\n",
    );
    assert_eq!(sandbox.jsonl(&[]).statuses(), ["caf\\xE9.csv pass"]);
}

#[test]
fn binary_bytes_are_the_only_finding_however_late() {
    assert_eq!(
        findings(&check((0..=255).cycle().step_by(7).take(3000).collect::<Vec<u8>>())),
        ["not-csv 0:0"]
    );
    assert_eq!(findings(&check("1,1\n".repeat(50_000) + "\0\0\0")), ["not-csv 0:0"]);
}

#[test]
fn a_closed_pipe_ends_quietly_with_141() {
    let sandbox = Sandbox::with(&[("a.csv", "1,1\n")]);
    for args in [&[][..], &["explain", "all"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(141), vec![]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let sandbox = Sandbox::with(&[("a.csv", "1,2\n")]);
    for line in [
        "gridcheck > /dev/full",
        "gridcheck -o /dev/full",
        "gridcheck --report html=/dev/full",
        "gridcheck -o missing/report",
    ] {
        let run = sandbox.shell(line);
        assert!(run.code == 2 && run.stderr.contains("cannot write"), "{line}: {run:?}");
    }
}

#[test]
fn an_error_in_the_middle_of_a_file_is_no_pass() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::Error::other("the disk is gone"))
        }
    }
    let result = Checker::new()
        .check_reader("a.csv", "1,2\n".repeat(100_000).as_bytes().chain(Failing))
        .unwrap();
    assert_eq!(
        (result.status(), result.error()),
        (Status::Error, Some("cannot be read: the disk is gone"))
    );
}

#[test]
fn limits_name_their_flags() {
    let checker = Checker::new().max_row_bytes(1 << 20).max_columns(1000);
    let error = |input: Box<dyn Read + Send>| {
        checker.check_reader("a.csv", input).unwrap().error().unwrap().to_owned()
    };
    assert!(
        error(Box::new(b"1\n2\n".chain(std::io::repeat(b'x'))))
            .contains("line 3 is longer than 1 MiB")
    );
    assert!(error(Box::new(std::io::repeat(b',').take(5000))).contains("--max-columns"));
    assert!(
        error(Box::new(std::io::Cursor::new(gzip(&vec![b'7'; 8 << 20]))))
            .contains("--max-row-bytes")
    );
}

#[test]
fn a_quote_left_open_above_more_than_the_row_limit_is_still_a_bad_quote() {
    let text = "1,2\n1,\"2\n".to_owned() + &"1,\"\"\n".repeat(200_000);
    let checker = Checker::new().max_row_bytes(100_000);
    assert_eq!(
        findings(&checker.check_reader("a.csv", text.as_bytes()).unwrap()),
        ["bad-quote 2:2"]
    );
    assert_eq!(
        checker.check_reader("a.csv", (text + "\"\n").as_bytes()).unwrap().status(),
        Status::Error
    );
}

#[test]
fn huge_numbers_patterns_and_descriptors_get_a_clear_answer() {
    let digits = "7".repeat(1_000_000);
    let rules = "[[check]]\ncells.below = { step = 1 }\neach-column.sum = 1";
    let run =
        Sandbox::with(&[("gridcheck.toml", rules), ("a.csv", &format!("{digits}\n1e{digits}\n"))])
            .jsonl(&[]);
    assert!(
        run.code == 1
            && run.stdout.matches("too far for exact arithmetic").count() == 2
            && run.stdout.len() < 5000,
        "{run:?}"
    );

    let cases = [
        (
            "gridcheck.toml",
            "[[check]]\ncells.pattern = '((\\w{500}){500}){500}'".to_owned(),
            "too large",
        ),
        ("gridcheck.toml", format!("a = {}", "[".repeat(100_000)), "line 1"),
        ("gridcheck.toml", "#".repeat(17 << 20), "16 MiB"),
        (
            "datapackage.json",
            format!("{{\"resources\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000)),
            "nested",
        ),
    ];
    for (name, text, says) in cases {
        let run = Sandbox::with(&[(name, &text), ("a.csv", "1\n")]).run(&[]);
        assert!(run.code == 2 && (run.stdout + &run.stderr).contains(says), "{says}");
    }
}

#[test]
fn very_wide_headers_and_very_long_gaps_are_read() {
    let names: Vec<String> = (0..200_000).map(|column| format!("c{column}")).collect();
    let wide = check(format!("{}\n{}1,2\n", names.join(","), "1,2,".repeat(99_999)));
    assert_eq!((wide.status(), wide.rows(), wide.columns()), (Status::Pass, 1, 200_000));

    let gap = Checker::new()
        .check_reader("a.csv", format!("1,2\n{}1,2\n", "\n".repeat(3_000_000)).as_bytes())
        .unwrap();
    assert_eq!((gap.rows(), gap.violations(), gap.warnings()), (2, 0, 3_000_000));
}
