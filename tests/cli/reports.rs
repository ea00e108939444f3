//! Every format, on one set of results that is full of text that wants to be something else.
#![cfg(unix)]

use gridcheck::Format;

use crate::sandbox::{Run, Sandbox};

pub fn hostile() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("::error::a,b%.csv", "1,1\n"),
        (
            "<img src=x>/`a|b`\n##[group].csv",
            "name,\"<b>\"\n</script><script>alert(1)</script>,1\n=1+1,1\n\"\n::error::x ##[error]y\",1\n\u{1}\u{1b}[31m|`\u{fffe}]]>,1\n",
        ),
        ("good/plain.csv", "1,2\n1,2\n"),
        ("good/semicolons.csv", "1;2\n\n1;2\n"),
        ("ragged.tsv", "1\t2\n1\n1\t2\n"),
    ]);
    sandbox.shell("ln -s gone broken.csv");
    sandbox
}

#[test]
fn snapshots() {
    let sandbox = hostile();
    for format in Format::all() {
        let run = sandbox.run(&["--format", format.name()]);
        assert_eq!((run.code, run.stderr.as_str()), (2, ""));
        let mut text = run.timeless().replace(env!("CARGO_PKG_VERSION"), "VERSION");
        for (start, end) in [("<style>\n", "</style>"), ("<script>\n", "</script>")] {
            if let Some(from) = text.find(start).filter(|_| format.name() == "html") {
                let to = from + text[from..].find(end).unwrap();
                text.replace_range(from + start.len()..to, "...\n");
            }
        }
        insta::assert_snapshot!(format.name(), text);
    }
}

#[test]
fn no_format_holds_a_control_character_or_a_ci_command() {
    let sandbox = hostile();
    for format in Format::all().map(Format::name) {
        let text = sandbox.run(&["--format", format]).stdout;
        assert!(text.contains("alert(1)"), "{format} does not show the cells");
        assert!(
            !text.contains(|c: char| c.is_control() && c != '\n') && !text.contains("##["),
            "{format}"
        );
        let is_ours = |line: &str| {
            format == "github"
                && (line.starts_with("::error file=") || line.starts_with("::warning file="))
        };
        assert!(
            text.lines().all(|line| !line.trim_start().starts_with("::") || is_ours(line)),
            "{format}"
        );
    }
}

#[test]
fn one_run_writes_many_reports() {
    let sandbox = hostile();
    let run = sandbox.run(&["--report", "sarif=.sarif", "--report", "markdown=.md"]);
    assert_eq!(run.timeless(), sandbox.run(&[]).timeless());
    assert_eq!(sandbox.read(".sarif"), sandbox.run(&["-f", "sarif"]).stdout);
    assert_eq!(sandbox.read(".md"), sandbox.run(&["-f", "markdown"]).stdout);
    assert_eq!(sandbox.run(&["-o", ".md", "--report", "csv=.md"]).code, 2);
}

#[test]
fn an_interrupted_run_leaves_the_earlier_report_whole_and_nothing_else() {
    let sandbox = Sandbox::with(&[("out/report.jsonl", "earlier")]);
    let mut child = sandbox
        .command(&["-", "-f", "jsonl", "-o", "out/report.jsonl"])
        .stdin(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    // More than a pipe holds, so the run is under way when this returns.
    std::io::Write::write_all(child.stdin.as_mut().unwrap(), "1,2\n".repeat(100_000).as_bytes())
        .unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(
        (
            sandbox.read("out/report.jsonl").as_str(),
            sandbox.path("out").read_dir().unwrap().count()
        ),
        ("earlier", 1)
    );
}

#[test]
fn colour_is_for_terminals_and_for_those_who_ask() {
    let sandbox = hostile();
    let has_color = |line: &str| sandbox.shell(line).stdout.contains('\u{1b}');
    let lines = [
        "gridcheck",
        "gridcheck --color always",
        "CLICOLOR_FORCE=1 gridcheck",
        "CLICOLOR_FORCE=1 NO_COLOR=1 gridcheck",
    ];
    assert_eq!(lines.map(has_color), [false, true, true, false]);
}

#[test]
fn a_cut_report_says_so_and_keeps_the_totals() {
    let sandbox = Sandbox::with(&[]);
    (0..1500).for_each(|at| sandbox.write(format!("{}/{at}.csv", at % 30), "4,4,4\n".repeat(10)));
    let report = |format: &str| sandbox.run(&["-f", format]).stdout;
    for (format, says) in [
        ("markdown", "is cut"),
        ("sarif", "is cut"),
        ("github", "shows only"),
        ("table", "-v shows all"),
    ] {
        let text = report(format);
        assert!(text.contains(says) && text.contains("1500 failed; 30000 violations"), "{format}");
    }
    assert!(report("markdown").len() < 1 << 20 && report("table").lines().count() < 700);
    let [sarif, gitlab] = ["sarif", "gitlab"]
        .map(|format| serde_json::from_str::<serde_json::Value>(&report(format)).unwrap());
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 5000);
    let fingerprints: std::collections::HashSet<_> = gitlab
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["fingerprint"].as_str().unwrap())
        .collect();
    assert_eq!(fingerprints.len(), 30_000);
}

#[test]
fn junit_stays_under_thirty_megabytes() {
    let grid = (0..1000).map(|row| ["a", "b"].map(|column| format!("{column}{row:0>70}")));
    let result = gridcheck::Checker::new().max_findings(0).check_grid(grid).unwrap();
    let mut report = gridcheck::Report::new("junit".parse().unwrap(), Vec::new());
    (0..200).for_each(|_| report.add(&result).unwrap());
    let summary = serde_json::from_str(
        r#"{"version":1,"files":200,"passed":0,"failed":200,"errors":0,"violations":9,"warnings":0,"unmatched":0,"by_rule":{},"complete":true,"seconds":1}"#,
    );
    let text = String::from_utf8(report.finish(&summary.unwrap()).unwrap()).unwrap();
    assert!(
        text.len() < 30_000_000 && text.contains("is cut") && text.contains("failures=\"200\"")
    );
}

#[test]
fn quiet_is_one_line_and_completions_name_the_flags() {
    let Run { stdout, code, .. } = hostile().run(&["--quiet"]);
    assert_eq!((stdout.lines().count(), code), (1, 2));
    assert!(hostile().run(&["completions", "bash"]).stdout.contains("--fail-fast"));
}

#[test]
fn every_format_for_people_says_what_max_findings_left_out() {
    let sandbox = Sandbox::with(&[("a.csv", &"1,1\n".repeat(50))]);
    let report = |args: &[&str]| sandbox.run(args).stdout;
    for format in ["table", "csv", "github", "gitlab", "junit", "sarif", "markdown"] {
        assert!(report(&["-f", format]).contains("30 more findings not"), "{format}");
        assert!(
            !report(&["-f", format, "--max-findings", "0"]).contains("more finding"),
            "{format}"
        );
        assert!(report(&["-f", format, "--fail-fast"]).contains("stopped early"), "{format}");
    }
    let text = report(&["-f", "csv"]);
    let rows: Vec<_> =
        csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect();
    assert_eq!(
        (rows.len(), [0, 5, 6, 7].map(|at| &rows[20][at])),
        (21, ["a.csv", "unlisted", "note", "30"])
    );
    let gitlab: serde_json::Value = serde_json::from_str(&report(&["-f", "gitlab"])).unwrap();
    assert_eq!(gitlab[20]["severity"], "info");
}

#[test]
fn junit_counts_the_warnings_that_it_leaves_out_and_names_every_class() {
    let rules = "severity.range = 'warning'\n[[check]]\ncells.max = 0";
    let sandbox = Sandbox::with(&[("a.csv", &"1\n".repeat(50)), ("gridcheck.toml", rules)]);
    for limit in ["0", "20"] {
        let text = sandbox.run(&["-f", "junit", "--max-findings", limit]).stdout;
        assert!(
            text.contains("30 more warnings") && text.contains("classname=\"gridcheck\""),
            "{text}"
        );
    }
}
