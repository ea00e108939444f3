//! The globs that `gridcheck init` writes tell today's files apart, and apply to the next delivery.

use std::collections::BTreeMap;

use gridcheck::Checker;
use proptest::prelude::*;

use crate::containers::{book, zip};
use crate::sandbox::{Sandbox, gzip, seeded};

/// Each path, with the group whose header it has.
type Files = BTreeMap<String, usize>;

/// Groups are parted by `|`, and paths by commas.
fn files(groups: &str) -> Files {
    let groups = groups.split('|').enumerate();
    groups
        .flat_map(|(at, paths)| paths.split(',').map(move |path| (path.trim().into(), at)))
        .collect()
}

fn deliver(sandbox: &Sandbox, files: &Files, size: &str) {
    let mut containers: BTreeMap<&str, Vec<(&str, String)>> = BTreeMap::new();
    for (path, group) in files {
        let text = format!("kind{group},size\noak,1\nelm,{size}\n");
        let text = if path.ends_with(".tsv") { text.replace(',', "\t") } else { text };
        match path.split_once('#') {
            Some((file, part)) => containers.entry(file).or_default().push((part, text)),
            None if path.ends_with(".gz") => sandbox.write(path, gzip(text.as_bytes())),
            None => sandbox.write(path, text),
        }
    }
    for (file, parts) in containers {
        let sheets: Vec<_> = parts.iter().map(|(name, text)| (*name, text.as_str())).collect();
        let members: Vec<_> = parts.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
        sandbox.write(file, if file.ends_with(".zip") { zip(&members) } else { book(&sheets) });
    }
}

struct Gate {
    sandbox: Sandbox,
    /// The globs of each check.
    globs: Vec<String>,
}

impl Gate {
    fn from(today: &Files) -> Gate {
        let sandbox = Sandbox::with(&[]);
        deliver(&sandbox, today, "2");
        let inferred = Checker::new().infer(sandbox.path("")).unwrap();
        sandbox.write("gridcheck.toml", inferred.rules().unwrap());
        let rules: toml::Table = inferred.rules().unwrap().parse().unwrap();
        let globs = rules["check"].as_array().unwrap().iter().map(|check| match &check["files"] {
            toml::Value::Array(globs) => {
                Vec::from_iter(globs.iter().flat_map(|glob| glob.as_str())).join(", ")
            }
            glob => glob.as_str().unwrap().into(),
        });
        Gate { sandbox, globs: globs.collect() }
    }

    /// The rules that each file breaks when it has a word for a size.
    fn broken_rules(&self, files: &Files) -> Vec<(String, Vec<String>)> {
        deliver(&self.sandbox, files, "tall");
        let mut broken = BTreeMap::new();
        let outcome = Checker::new().check_paths([self.sandbox.path("")], |result| {
            let rules = result.findings().iter().map(|finding| finding.rule().to_owned());
            broken.insert(std::path::PathBuf::from(result.path()), rules.collect());
            Ok(())
        });
        outcome.unwrap();
        let rules = |path| broken.remove(&self.sandbox.path(path)).expect("each file is read");
        files.keys().cloned().zip(files.keys().map(rules)).collect()
    }

    /// Any other check would miss a column, and no check would miss the word.
    fn assert_own_checks_alone(&self, files: &Files) {
        for (path, rules) in self.broken_rules(files) {
            assert_eq!(rules, ["type"], "{path} under {:?}", self.globs);
        }
    }
}

#[test]
fn tomorrows_files_go_to_their_own_check_alone() {
    let cases = [
        ("2025-01.csv", "2025-02.csv, 2026-01.csv.gz, 2025-02 final.csv"),
        ("9.csv", "10.csv"),
        ("orders.csv", "orders_v2.csv, orders (1).csv"),
        ("orders_v1.csv | stock_v1.csv", "orders_v10.csv | stock_v2.csv"),
        ("January.csv", "February.csv, May.csv"),
        ("monday.csv | sensors.csv", "tuesday.csv | sensors2.csv"),
        ("salesJan.csv | umsatz_märz.csv", "salesFeb.csv | umsatz_april.csv"),
        ("may.csv | may_returns.csv", "june.csv, jul.csv | june_returns.csv"),
        ("2025-Q4.csv | notes.csv", "2026-Q1.csv | notes-2.csv"),
        ("2025/01/orders.csv", "2026/02/orders.csv"),
        ("2025/01/a.csv | 2025/01/b.csv", "2026/02/a.csv | 2026/02/b.csv"),
        ("2025/01/t1.csv | 2025/01/t2.csv", "2026/02/t1.csv | 2026/02/t2.csv"),
        ("dt=2025-01-01/part-0.csv | keys.csv", "dt=2025-01-02/part-11.csv | keys_2.csv"),
        ("a/dt=2025-01/0.csv | b/dt=2025-01/0.csv", "a/dt=2026-02/1.csv | b/dt=2026-02/1.csv"),
        ("site1/part-0.csv | site2/part-0.csv", "site1/part-1.csv | site2/part-1.csv"),
        ("sales/north.csv | staff/all.csv", "sales/south.csv | staff/new.csv"),
        ("n/a.csv, s/a.csv | n/b.csv, s/b.csv", "n/a_2.csv | s/b_2.csv"),
        ("north/sales.csv, south/sales.csv | keys.csv", "east/sales.csv | keys2.csv"),
        ("north_sales.csv, south_sales.csv | keys.csv", "east_sales.csv | keys2.csv"),
        ("log_2025.csv | log_errors_2025.csv", "log_2026.csv | log_errors_2026.csv"),
        ("2025-01.csv | 2025-01-returns.csv", "2026-02.csv | 2026-02-returns.csv"),
        ("3f2a9c1b-aaaa-4bcd.csv | keys.csv", "e0000c1b-1234-4fff.csv | keys2.csv"),
        ("2025-01.csv, 2025-02.csv | 2025-03.csv", "2025-01.csv | 2025-04.csv, 2026-01.csv"),
        ("2024/12/a.csv | 2025/01/a.csv", "2024/11/a.csv | 2025/02/a.csv, 2026/01/a.csv"),
        ("orders_v1.csv | orders_v2.csv", "orders_v1.csv | orders_v10.csv"),
        ("orders_v9.csv | orders_v10.csv", "orders_v9.csv | orders_v11.csv"),
        ("2025/a.xlsx#Sheet1 | 2025/a.xlsx#Sheet2", "2026/b.xlsx#Sheet1 | 2026/b.xlsx#Sheet2"),
        ("a.xlsx#Jan 2025 | a.xlsx#Notes", "a.xlsx#Feb 2026 | b.xlsx#Notes"),
        ("1.zip#a_1.csv | 1.zip#b_1.csv", "2.zip#a_2.csv | 2.zip#b_2.csv"),
        ("a.csv | a.csv.gz | a.CSV", "a.csv | a.csv.gz | a.CSV"),
        ("a.csv | x.zip#a.csv", "a.csv | y.zip#a.csv"),
        // More series that changed their columns.
        ("2025-Q3.csv | 2025-Q4.csv", "2025-Q3.csv | 2026-Q1.csv"),
        ("20250101_0600.csv | 20250102_0600.csv", "20250101_0600.csv | 20250103_1800.csv"),
        ("20250101_060000.csv | 20250102_070000.csv", "20250101_060000.csv | 20250103_080000.csv"),
        ("2025-01.csv, 2025-03.csv | 2025-02.csv", "2025-04.csv | 2025-02.csv"),
        ("2025-01.csv | 2025-02.csv | 2025-01-b.csv", "2025-01.csv | 2025-03.csv | 2025-03-b.csv"),
        ("a_2024.csv, b_2025.csv | a_2025.csv, b_2024.csv", "b_2026.csv | a_2026.csv"),
        ("2024_t1.csv | 2025_t1.csv | 2025_t2.csv", "2024_t1.csv | 2026_t1.csv | 2026_t2.csv"),
        (
            "2024_t1.csv | 2025_t1.csv | 2024_t2.csv | 2025_t2.csv",
            "2024_t1.csv | 2026_t1.csv | 2024_t2.csv | 2026_t2.csv",
        ),
    ];
    for (today, tomorrow) in cases {
        let gate = Gate::from(&files(today));
        gate.assert_own_checks_alone(&files(today));
        gate.assert_own_checks_alone(&files(tomorrow));
    }
}

#[test]
fn globs_are_short() {
    let cases = [
        ("2025-01.csv", "[0-9]*.csv"),
        ("2025-01.csv, 2025-02.csv", "*.csv"),
        ("orders_2025-01.csv", "orders_*.csv"),
        ("sales/2025/01.csv | staff/all.tsv", "sales/**/*.csv | staff/*.tsv"),
        ("2025/orders.csv | 2025/stock.csv", "orders*.csv | stock*.csv"),
        ("2025-01.csv | 2025-02.csv", "2025-01.csv | [0-9]*.csv, !2025-01.csv"),
        ("a.xlsx#Trees | a.xlsx#Sites", "*.xlsx#Sites | *.xlsx#Trees"),
        // A series that changed is cut into years, months and days.
        (
            "2024-01-01.csv, 2024-02-01.csv, 2025-01-01.csv, 2025-02-01.csv | 2025-02-02.csv",
            "2024-*.csv, 2025-01-*.csv, 2025-02-01.csv | [0-9]*.csv, !2024-*.csv, !2025-01-*.csv, !2025-02-01.csv",
        ),
    ];
    for (today, expected) in cases {
        assert_eq!(Gate::from(&files(today)).globs.join(" | "), expected);
    }
}

#[test]
fn a_lone_file_does_not_claim_its_folder() {
    for lone in ["2025-01.csv", "orders.csv", "jan.csv", "2025-01-31T10.csv", "3f2a9c1b.csv"] {
        let gate = Gate::from(&files(lone));
        gate.assert_own_checks_alone(&files(lone));
        assert_eq!(gate.broken_rules(&files("customers.csv"))[0].1, ["unmatched"], "{lone}");
    }
}

#[test]
fn rules_from_one_file_apply_to_its_series_and_not_to_its_other_neighbours() {
    let sandbox = Sandbox::with(&[]);
    deliver(&sandbox, &files("2025-01.csv | towns.csv"), "2");
    deliver(&sandbox, &files("2025-02.csv"), "tall");
    assert_eq!(sandbox.run(&["init", "2025-01.csv"]).code, 0);
    let results = sandbox.jsonl(&[]).results();
    assert_eq!(results[1]["by_rule"]["type"], 1);
    assert_eq!(results[2]["unmatched"], true);
}

const ODD_NAMES: &str = r"((a|b1|202[45]|0[12]|d=1)/){0,2}(x[12]\.zip#(a/)?)?(ab|a|may|v[12]|202[45]|0[12]|[-_ !*{\[é]){1,3}\.[ct]sv";
/// Few enough that most sets hold a series that changed its columns, and so get a `!`.
const SERIES: &str = r"(a_)?202[45](-0[12](-x)?)?\.csv(\.gz)?";

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_of_todays_files_has_its_own_check_alone(
        today in prop::collection::btree_map(ODD_NAMES, 0..3usize, 1..8),
    ) {
        Gate::from(&today).assert_own_checks_alone(&today);
    }

    #[test]
    fn no_negation_lets_a_new_file_pass_unchecked(
        today in prop::collection::btree_map(SERIES, 0..3usize, 3..9),
        tomorrow in prop::collection::btree_map(r"(a/)?(a_)?202[456](-0[123](-[x1])?)?\.csv", 0..3usize, 12),
    ) {
        let gate = Gate::from(&today);
        prop_assume!(gate.globs.iter().any(|globs| globs.contains('!')));
        gate.assert_own_checks_alone(&today);
        for (path, rules) in gate.broken_rules(&tomorrow) {
            prop_assert!(!rules.is_empty(), "{path} under {:?}", gate.globs);
        }
    }
}
