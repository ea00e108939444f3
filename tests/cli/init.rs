//! `gridcheck init`.

use std::collections::BTreeSet;

use gridcheck::{Checker, Status};
use proptest::prelude::*;

use crate::sandbox::{Sandbox, csv, seeded};

pub fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, at| text + &row(at) + "\n")
}

fn orchard() -> Sandbox {
    let log = |month: usize| {
        table("sensor,day,unit,value", 56, |at| {
            format!(
                "S{0},2024-0{month}-{1:02},{2},{3}",
                at % 2,
                at / 2 + 1,
                ["C", "F"][at % 2],
                if at == 9 { "NA".into() } else { format!("{}.5", at * 7 % 11) }
            )
        })
    };
    Sandbox::with(&[
        ("logs/log-01.csv", &log(1)),
        ("logs/log-02.csv", &log(2)),
        ("matrices/a.csv", ",x,y,z\nx,1,0.2,0.3\ny,0.2,1,-0.4\nz,0.3,-0.4,1\n"),
        (
            "trees.csv",
            &table("code;soil;Höhe (m);planted", 30, |at| {
                format!(
                    "{:03};{};{},5;{:02}.01.2020",
                    at * 17 % 31,
                    ["clay", "loam"][at % 2],
                    at * 5 % 7,
                    at * 7 % 28 + 1
                )
            }),
        ),
        ("few.csv", "id,size\n1,10\n2,30\n3,20\n4,50\n5,40\n"),
        ("broken.csv", "1,2\n1\n1,2\n"),
    ])
}

#[test]
fn it_writes_rules_that_read_well() {
    let sandbox = orchard();
    let run = sandbox.run(&["init"]);
    assert!(run.code == 0 && run.stderr.contains("left out broken.csv: line 2"), "{run:?}");
    insta::assert_snapshot!(sandbox.read("gridcheck.toml"));
    assert_eq!(
        sandbox.jsonl(&[]).summary()["by_rule"],
        serde_json::json!({ "ragged-row": 1, "unmatched": 1 })
    );
}

#[test]
fn its_rules_catch_later_faults() {
    let sandbox = orchard();
    sandbox.run(&["init"]);
    let faults = [
        ("trees.csv", ";5,5;", ";tall;", "type"),
        ("logs/log-02.csv", "S0,2024-02-02,C,3.5\n", "", "below-step"),
        ("matrices/a.csv", "z,0.3", "z,0.31", "symmetric"),
    ];
    for (path, from, to, rule) in faults {
        sandbox.write(path, sandbox.read(path).replacen(from, to, 1));
        assert_eq!(sandbox.jsonl(&[path]).summary()["by_rule"], serde_json::json!({ rule: 1 }));
    }
}

#[test]
fn it_reads_past_its_sample() {
    let row = |at: usize| {
        if at == 9000 {
            "9005,NA,2.5".into()
        } else {
            format!("{at},{},{}", at % 7 + 1, at % 5 + 1)
        }
    };
    let sandbox = Sandbox::with(&[("a.csv", &table("n,a,b", 9001, row))]);
    sandbox.run(&["init", "a.csv"]);
    let rules = sandbox.read("gridcheck.toml");
    for expected in [
        "below = \"increasing\" }",
        "below = { step = 1 } holds for all but 1 row",
        "missing = [\"\", \"NA\"]",
        "required = true holds for all but 1 row",
        "b = { type = \"number\", required = true",
    ] {
        assert!(rules.contains(expected), "{expected} in {rules}");
    }
}

/// A rule on keys is dropped with no second trial, unless that may have hidden another fault.
#[test]
fn today_s_data_passes_however_many_keys_fail_past_the_sample() {
    for columns in [2, 230] {
        let names = Vec::from_iter((0..columns).map(|at| format!("c{at}_id"))).join(",");
        let row = |at: usize| {
            let key = |column| format!("K{:05}", (at % 2990 * 7919 + column) % 10_007);
            Vec::from_iter((0..columns).map(key)).join(",")
        };
        let sandbox = Sandbox::with(&[("a.csv", &table(&names, 3000, row))]);
        sandbox.run(&["init"]);
        let rules = sandbox.read("gridcheck.toml");
        assert!(
            columns > 2 || rules.contains("unique = true holds for all but 10 rows"),
            "{rules}"
        );
        assert_eq!(sandbox.jsonl(&[]).statuses(), ["a.csv pass"]);
    }
}

#[test]
fn it_never_overwrites_without_force() {
    let sandbox = Sandbox::with(&[("a.csv", "1,2\n1,2\n"), ("gridcheck.toml", "mine")]);
    assert_eq!((sandbox.run(&["init"]).code, sandbox.read("gridcheck.toml").as_str()), (2, "mine"));
    assert_eq!(sandbox.run(&["init", "--force"]).code, 0);
    assert!(sandbox.read("gridcheck.toml").contains("below = \"equal\", right = \"different\""));
    assert_eq!(Sandbox::with(&[]).run(&["init"]).code, 2);
}

const DRESSED: &str =
    "Pupils\n\ntown,pupils,area\n,n,ha\nAsh,120,1.5\nElm,80,2.5\nOak,45,4\n\nSource: survey\n";

#[test]
fn it_pins_where_the_table_lies() {
    let two_rows = "town,Men,,Women,\n,2023,2024,2023,2024\nAsh,1,2,3,4\nElm,5,6,7,9\n";
    let sandbox = Sandbox::with(&[("a.csv", DRESSED), ("b.csv", two_rows)]);
    assert_eq!(sandbox.run(&["init"]).code, 0);
    let rules = sandbox.read("gridcheck.toml");
    for pinned in [
        "skip-lines = 2\nskip-after-header = 1\nskip-footer = 1\n",
        "pupils = { type = \"integer\"",
        "header-rows = 2\n",
        "\"Women 2024\" = { type = \"integer\"",
    ] {
        assert!(rules.contains(pinned), "{pinned} in {rules}");
    }
    assert_eq!(sandbox.run(&["--deny-warnings"]).code, 0);
}

#[test]
fn a_delivery_without_its_units_or_notes_loses_no_row_unseen() {
    let sandbox = Sandbox::with(&[("a.csv", DRESSED)]);
    sandbox.run(&["init"]);
    for lost in
        [",n,ha\n", "\nSource: survey\n", ",4\n\nSource: survey\n", "k,45,4\n\nSource: survey\n"]
    {
        sandbox.write("a.csv", DRESSED.replace(lost, ""));
        let run = sandbox.jsonl(&[]);
        assert_eq!(run.results()[0]["by_rule"]["skipped-data"], 1, "{lost:?}: {run:?}");
    }
}

#[test]
fn files_whose_tables_lie_differently_are_left_to_the_guesses() {
    let bare = "town,pupils,area\nYew,12,1.5\nFir,8,2.5\n";
    let sandbox = Sandbox::with(&[("a.csv", DRESSED), ("b.csv", bare)]);
    sandbox.run(&["init"]);
    let rules = sandbox.read("gridcheck.toml");
    assert!(!rules.contains("header") && !rules.contains("skip-"), "{rules}");
    assert!(rules.contains("pupils = { type = \"integer\""), "{rules}");
    let run = sandbox.jsonl(&[]);
    let rows: Vec<_> = run.results().iter().map(|result| result["rows"].as_u64()).collect();
    assert_eq!((run.code, rows), (0, vec![Some(3), Some(2)]));
}

fn file() -> impl Strategy<Value = String> {
    let kinds = [
        "[0-9]",
        "-?[0-9]\\.[0-9]|NA|",
        "0[0-9]{2}",
        "oak|elm|NA",
        "true|FALSE",
        "2024-0[1-9]-1[0-9]",
        "[12][3-8]/0[1-9]/2024",
        "1e[0-9]{1,5}|x|é\"|",
        "7",
        "@",
    ];
    let shape = (
        prop::collection::vec(prop::sample::select(kinds.to_vec()), 1..5),
        prop_oneof![1..6usize, 20..40usize],
    );
    let grid = shape.prop_flat_map(|(kinds, rows)| prop::collection::vec(kinds, rows));
    (
        grid,
        prop::option::of(prop::collection::vec("[a-cA]|#2|a b|\"x\"\"\"|", 4)),
        "[,;\t]",
        "|Title\n\n|# note\n",
    )
        .prop_map(|(mut grid, names, delimiter, above)| {
            grid.iter_mut().enumerate().for_each(|(at, row)| {
                row.iter_mut().for_each(|cell| *cell = cell.replace('@', &at.to_string()))
            });
            let header = names.map(|names| csv(&[names[..grid[0].len()].to_vec()], &delimiter));
            above + &header.unwrap_or_default() + &csv(&grid, &delimiter)
        })
}

fn failing_files(sandbox: &Sandbox, rules: &str, files: usize) -> BTreeSet<String> {
    sandbox.write("gridcheck.toml", rules);
    let (mut checked, mut failing) = (0, BTreeSet::new());
    let summary = Checker::new().check_paths([sandbox.path("")], |result| {
        checked += 1;
        failing.extend((result.status() != Status::Pass).then(|| result.path().to_owned()));
        Ok(())
    });
    assert_eq!((checked, summary.unwrap().problems().len()), (files, 0), "{rules}");
    failing
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn inferred_rules_accept_their_data(files in prop::collection::btree_map("([ab]/){0,2}[ab*\\[{ ]{1,2}\\.(csv|CSV|tsv)", file(), 1..5)) {
        let sandbox = Sandbox::with(&files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
        let malformed = failing_files(&sandbox, "[[check]]\n", files.len());
        let inferred = Checker::new().infer(sandbox.path("")).unwrap();
        prop_assert_eq!(&inferred.left_out().map(|(path, _)| path.into()).collect::<BTreeSet<_>>(), &malformed);
        prop_assert_eq!(inferred.rules().is_some(), malformed.len() < files.len());
        prop_assume!(malformed.len() < files.len());
        let rules = inferred.rules().unwrap();
        prop_assert!(failing_files(&sandbox, rules, files.len()).is_subset(&malformed), "{}", rules);
        // A check that has given up all its rules would accept the data too.
        for check in rules.split("[[check]]").skip(1) {
            prop_assert!(["other-columns", "cells = ", "group-by"].iter().any(|key| check.contains(key)), "{}", rules);
        }
    }
}

#[test]
fn stdout_prints_the_rules_and_leaves_the_folder_alone() {
    let sandbox =
        Sandbox::with(&[("a.csv", "id,kg\n1,2.5\n2,3.5\n"), ("gridcheck.toml", "# mine")]);
    let printed = sandbox.run(&["init", "--stdout"]);
    assert_eq!((printed.code, sandbox.read("gridcheck.toml").as_str()), (0, "# mine"));
    sandbox.run(&["init", "--force"]);
    assert_eq!(printed.stdout, sandbox.read("gridcheck.toml"));
}

#[test]
fn a_file_that_is_no_part_of_a_dated_series_must_stay() {
    let (pairs, sites) = ("x,y\n1,2\n3,4\n", "p,q\n1,2\n3,4\n");
    let dated = ["in/2024-01.csv", "in/31-12-24.csv", "in/week9.csv"];
    let sandbox = Sandbox::with(&[("annual.csv", pairs), ("monthly.csv", pairs)]);
    dated.iter().for_each(|name| sandbox.write(name, sites));
    (0..30).for_each(|at| sandbox.write(format!("sites/s{at}.csv"), "a,b\n1,2\n3,4\n"));
    assert_eq!(sandbox.run(&["init"]).code, 0);
    assert_eq!(sandbox.shell("rm in/2024-01.csv in/week9.csv && gridcheck").code, 0);
    for name in ["annual.csv", "sites/s7.csv"] {
        let run = sandbox.shell(&format!("mv {name} gone && gridcheck; echo $?; mv gone {name}"));
        assert!(run.stdout.contains("[expect-files]") && run.stdout.ends_with("1\n"), "{run:?}");
    }
}

#[test]
fn a_folder_with_rules_of_its_own_is_left_to_them() {
    let sandbox = Sandbox::with(&[("data/x.csv", "k,n\na,1\nb,2\n")]);
    assert_eq!(sandbox.shell("gridcheck init data && gridcheck init . && gridcheck").code, 0);
    sandbox.write("tmp/y.csv", "p,q\nc,3\nd,4\n");
    let run = sandbox.shell("gridcheck init --force . && gridcheck -q && cat gridcheck.toml");
    assert!(run.code == 0 && run.stdout.contains("#   data\n"), "{run:?}");
    assert_eq!(run.stdout.matches("[[check]]").count(), 1);
}
