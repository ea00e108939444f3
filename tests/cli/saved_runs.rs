//! Shards, and `gridcheck report`.
#![cfg(unix)]

use gridcheck::Format;

use crate::reports::hostile;
use crate::sandbox::Sandbox;

fn sharded() -> Sandbox {
    let sandbox = hostile();
    (0..30).for_each(|at| {
        sandbox.write(format!("more/{}/{at}.csv", at % 4), format!("1,{}\n", at % 3))
    });
    (1..=3).for_each(|shard| {
        drop(sandbox.run(&[
            "--shard",
            &format!("{shard}/3"),
            "-f",
            "jsonl",
            "-o",
            &format!("{shard}.jsonl"),
        ]))
    });
    sandbox
}

#[test]
fn merged_shards_render_as_one_live_run_in_every_format() {
    let sandbox = sharded();
    assert!((1..=3).all(|shard| sandbox.read(&format!("{shard}.jsonl")).lines().count() > 5));
    for format in Format::all().map(Format::name) {
        let (live, merged) = (
            sandbox.run(&["-f", format]),
            sandbox.run(&["report", "-f", format, "3.jsonl", "1.jsonl", "2.jsonl"]),
        );
        assert_eq!((merged.timeless(), merged.code), (live.timeless(), live.code), "{format}");
    }
    assert_eq!(
        sandbox.shell("cat ?.jsonl | gridcheck report -").timeless(),
        sandbox.run(&[]).timeless()
    );
}

#[test]
fn what_is_not_whole_is_never_merged() {
    let sandbox = sharded();
    let cases = [
        ("gridcheck report 1.jsonl 3.jsonl", "shard 2/3 is missing"),
        ("gridcheck report 1.jsonl 2.jsonl 3.jsonl 2.jsonl", "shard 2/3 is given more than once"),
        ("sed '$d' 3.jsonl | gridcheck report 1.jsonl 2.jsonl -", "cut off"),
        ("head -c 50 3.jsonl | gridcheck report 1.jsonl 2.jsonl -", "cut off"),
        ("sed 1d 3.jsonl | gridcheck report 1.jsonl 2.jsonl -", "lost or changed lines"),
        ("gridcheck report /dev/null", "cut off"),
        (
            "gridcheck -f jsonl good | gridcheck report - ?.jsonl",
            "good/plain.csv is in the saved runs more than once",
        ),
        ("gridcheck -f jsonl --shard 1/2 | gridcheck report - ?.jsonl", "split another way"),
    ];
    for (line, says) in cases {
        let run = sandbox.shell(line);
        assert!(
            run.code == 2 && run.stdout.is_empty() && run.stderr.contains(says),
            "{line}: {run:?}"
        );
    }
}

#[test]
fn an_empty_shard_passes_and_an_empty_run_stays_an_error() {
    let sandbox = Sandbox::with(&[("data/a.csv", "1,2\n"), ("none/notes.txt", "")]);
    assert_eq!(["1/2", "2/2"].map(|shard| sandbox.run(&["--shard", shard]).code), [0, 0]);
    assert_eq!(sandbox.shell("gridcheck -f jsonl none | gridcheck report -").code, 2);
}

#[test]
fn saved_runs_of_version_1_open_whole() {
    for saved in [
        include_str!("../../fixtures/saved/version-1.jsonl"),
        include_str!("../../fixtures/saved/version-1-extended.jsonl"),
    ] {
        let sandbox = Sandbox::with(&[("saved.jsonl", saved)]);
        let today = saved.replace(
            r#"],"skipped":1,"skipped_kinds":["parquet"]"#,
            r#","the saved run skipped 1 file without checking (parquet)"]"#,
        );
        assert_eq!(sandbox.run(&["report", "-f", "jsonl", "saved.jsonl"]).stdout, today);
    }
}

#[test]
fn a_saved_gzip_key_opens_as_the_compression() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a.csv.gz", crate::sandbox::gzip(b"1,2\n"));
    let live = sandbox.jsonl(&[]).stdout;
    let saved = live.replace(r#""compression":"gzip""#, r#""gzip":true"#);
    assert_ne!(saved, live);
    sandbox.write("saved.jsonl", saved);
    assert_eq!(sandbox.run(&["report", "-f", "jsonl", "saved.jsonl"]).stdout, live);
}
