use std::path::{Path, PathBuf};

use proptest::prelude::*;

use super::for_groups;
use crate::paths::Globs;

/// Groups are parted by `|`, and paths by commas.
fn groups(text: &str) -> Vec<Vec<PathBuf>> {
    text.split('|').map(|group| group.split(',').map(|path| path.trim().into()).collect()).collect()
}

fn takers(globs: &[Vec<String>], path: &Path) -> Vec<usize> {
    (0..globs.len()).filter(|&at| Globs::new(&globs[at]).unwrap().matches(path)).collect()
}

#[test]
fn tomorrows_files_go_to_their_own_group_alone() {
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
        ("orders.csv | orders_items.csv", "orders_v2.csv | orders_items_v2.csv"),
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
    ];
    for (today, tomorrow) in cases {
        let globs = for_groups(&groups(today));
        for (group, paths) in
            [today, tomorrow].into_iter().flat_map(|all| groups(all).into_iter().enumerate())
        {
            for path in paths {
                assert_eq!(takers(&globs, &path), [group], "{path:?} after {today}: {globs:?}");
            }
        }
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
    ];
    for (today, expected) in cases {
        let lists: Vec<String> =
            for_groups(&groups(today)).iter().map(|globs| globs.join(", ")).collect();
        assert_eq!(lists.join(" | "), expected);
    }
}

#[test]
fn a_series_that_changed_is_cut_into_years_months_and_days() {
    let globs = for_groups(&groups(
        "2024-01-01.csv, 2024-02-01.csv, 2025-01-01.csv, 2025-01-02.csv, 2025-02-01.csv | 2025-02-02.csv",
    ));
    assert_eq!(globs[0], ["2024-*.csv", "2025-01-*.csv", "2025-02-01.csv"]);
    assert_eq!(takers(&globs, Path::new("2025-02-03.csv")), [1]);
}

#[test]
fn a_lone_file_does_not_claim_its_folder() {
    for lone in ["2025-01.csv", "orders.csv", "jan.csv", "2025-01-31T10.csv", "3f2a9c1b.csv"] {
        let globs = for_groups(&groups(lone));
        assert!(takers(&globs, Path::new("customers.csv")).is_empty(), "{globs:?}");
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn each_of_todays_files_is_matched_by_its_own_group_alone(
        files in prop::collection::btree_map(
            r"((a|b1|202[45]|0[12]|d=1)/){0,2}(x[12]\.zip#(a/)?)?(ab|a|may|v[12]|202[45]|0[12]|[-_ !*{\[é]){1,3}\.[ct]sv",
            0..3usize,
            1..8,
        ),
    ) {
        let mut groups = vec![Vec::new(); 3];
        files.iter().for_each(|(path, &group)| groups[group].push(PathBuf::from(path)));
        let globs = for_groups(&groups);
        for (path, &group) in &files {
            let takers = takers(&globs, Path::new(path));
            // Not even its own name tells a file from a member that is called the same.
            let has_namesake = files.keys().any(|other| other != path && path.ends_with(other));
            prop_assert!(takers == [group] || (has_namesake && takers.contains(&group)), "{path}: {globs:?}");
        }
    }
}
