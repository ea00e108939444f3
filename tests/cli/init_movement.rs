//! What `gridcheck init` learns from a series of files, and from the versions of a file in git.
#![cfg(unix)]

use crate::git::with_git;
use crate::init::table;
use crate::sandbox::Sandbox;

/// Thirty regions, each with a fixed name and area, a running total and a level that wobbles.
fn regions(day: usize) -> String {
    table("code,name,area,total,level", 30, |at| {
        let (area, total) = (100 + at * 37 % 211, 1000 + 40 * at + day * (5 + at % 7));
        let level = 50 + at % 9 + (at * 7 + day * 5) % 4;
        format!("R{at:02},Region {},{area},{total},{level}.5", (b'a' + (at % 26) as u8) as char)
    })
}

/// A price for each day, and five more with each version.
fn prices(version: usize) -> String {
    table("day_no,price", 400 + 5 * version, |at| format!("{},{}.25", 1000 + at, 40 + at * 7 % 23))
}

fn series() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    (1..=12).for_each(|day| sandbox.write(format!("{day}-03-2025.csv"), regions(day)));
    // The 13th shows that the day comes first.
    sandbox.write("13-03-2025.csv", regions(13));
    assert_eq!(sandbox.run(&["init"]).code, 0);
    sandbox
}

fn repository(versions: impl Iterator<Item = String>) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    with_git(&sandbox, "git init -q -b main");
    for text in versions {
        sandbox.write("a.csv", text);
        assert_eq!(with_git(&sandbox, "commit").code, 0);
    }
    sandbox
}

fn without_lines(text: &str, lines: std::ops::Range<usize>) -> String {
    let kept = text.split_inclusive('\n').enumerate().filter(|(at, _)| !lines.contains(at));
    kept.map(|(_, line)| line).collect()
}

#[test]
fn a_series_gets_rules_with_their_evidence() {
    let rules = series().read("gridcheck.toml");
    for expected in [
        r#"change = { from = "series", key = ["code"], changed.min = 1,"#,
        r#"column-glob."{name,area}" = { previous = "equal" }  # unchanged in 13 versions"#,
        r#"previous = { max-decrease = "10%" }"#,
    ] {
        assert!(rules.contains(expected), "{expected} is not in {rules}");
    }
}

#[test]
fn the_next_file_of_a_series_must_keep_its_habits() {
    let (sandbox, good) = (series(), regions(14));
    let rule_broken_by = |text: String| {
        sandbox.write("14-03-2025.csv", text);
        let results = sandbox.jsonl(&["14-03-2025.csv"]).results();
        results[0]["findings"][0]["rule"].as_str().map(str::to_owned)
    };
    assert_eq!(rule_broken_by(good.clone()), None);
    assert_eq!(rule_broken_by(good.replace(",1070,", ",1060,")), None, "a small correction");
    for (text, rule) in [
        (regions(13), "change"),
        (regions(11), "having"),
        (without_lines(&good, 10..13), "change"),
        (good.replace("Region b,137", "Region c,137"), "previous-equal"),
        (good.replace(",1070,", ",535,"), "previous-max-decrease"),
        (good.replace(".5\n", "0.5\n"), "statistic"),
    ] {
        assert_eq!(rule_broken_by(text).as_deref(), Some(rule));
    }
}

#[test]
fn five_files_that_each_differ_a_little_show_that_none_comes_twice() {
    let sandbox = Sandbox::with(&[]);
    (1..=5).for_each(|version| sandbox.write(format!("prices-{version}.csv"), prices(version)));
    assert_eq!(sandbox.run(&["init"]).code, 0);
    sandbox.write("prices-6.csv", prices(5));
    assert_eq!(sandbox.jsonl(&[]).summary()["by_rule"], serde_json::json!({ "change": 1 }));
}

#[test]
fn a_growing_table_in_git_may_not_go_back() {
    let sandbox = repository((0..8).map(prices));
    assert_eq!(with_git(&sandbox, "gridcheck init && gridcheck && commit && gridcheck").code, 0);
    let good = prices(8);
    for (text, code) in [
        (good.clone(), 0),
        (good.replace("1399,50.25", "1399,50.75"), 0),
        (good.replace("1399,50.25", "1399,25.25"), 1),
        (prices(3), 1),
    ] {
        sandbox.write("a.csv", text);
        let run = with_git(&sandbox, "gridcheck");
        assert_eq!(run.code, code, "{}{}", run.stdout, sandbox.read("gridcheck.toml"));
    }
}

#[test]
fn revisions_in_the_history_leave_room_for_more() {
    let revised = |version: usize| without_lines(&prices(30), 1 + 20 * version..21 + 20 * version);
    let sandbox = repository((0..8).map(revised));
    assert_eq!(with_git(&sandbox, "gridcheck init").code, 0);
    assert!(sandbox.read("gridcheck.toml").contains("20 removed"));
    sandbox.write("a.csv", without_lines(&prices(30), 300..335));
    assert_eq!(with_git(&sandbox, "gridcheck").code, 0);
}

#[test]
fn a_short_history_gets_no_rule_that_needs_git() {
    let sandbox = repository((0..3).map(prices));
    assert_eq!(with_git(&sandbox, "gridcheck init && rm -rf .git && gridcheck").code, 0);
}

#[test]
fn versions_with_other_columns_or_broken_rows_are_no_evidence() {
    let odd = ["day_no\n1\n".to_owned(), "day_no,price\n\"1,2\n".into(), String::new()];
    let sandbox = repository(odd.into_iter().chain((0..6).map(prices)));
    assert_eq!(with_git(&sandbox, "gridcheck init && gridcheck").code, 0);
    assert!(sandbox.read("gridcheck.toml").contains("most in 6 versions: 5 added, 0 removed"));
}

#[test]
fn the_first_run_passes_on_a_branch_and_where_its_base_is_missing() {
    let sandbox = repository((0..8).map(prices));
    with_git(&sandbox, "git switch -qc topic && git branch -qf main HEAD~7");
    assert_eq!(with_git(&sandbox, "gridcheck init && gridcheck").code, 0);
    let script = "git clone -q --depth 6 -b topic \"file://$PWD\" copy && cd copy
                  git remote set-branches --add origin main && git fetch -q --depth 1 origin main
                  gridcheck init && gridcheck";
    let run = with_git(&sandbox, script);
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
}
