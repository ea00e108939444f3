//! The built-in rule against a plain statement of it.

use gridcheck::{Checker, Status, satisfies_conditions};
use proptest::prelude::*;

use crate::sandbox::{Sandbox, check, csv, findings, seeded};

fn plain_statement(grid: &[Vec<u8>]) -> Vec<String> {
    let mut found = Vec::new();
    for row in 0..grid.len() {
        for column in 0..grid[row].len() {
            if row > 0 && grid[row][column] != grid[row - 1][column] {
                found.push(format!("below-equal {}:{}", row + 1, column + 1));
            }
            if column > 0 && grid[row][column] == grid[row][column - 1] {
                found.push(format!("right-different {}:{}", row + 1, column + 1));
            }
        }
    }
    found
}

/// Stripes, with a few changed cells.
fn grid() -> impl Strategy<Value = Vec<Vec<u8>>> {
    (
        prop::collection::vec(0..6u8, 1..6),
        1..12usize,
        prop::collection::vec((0..12usize, 0..6usize, 0..6u8), 0..3),
    )
        .prop_map(|(row, height, changes)| {
            let mut grid = vec![row.clone(); height];
            changes.into_iter().for_each(|(r, c, value)| grid[r % height][c % row.len()] = value);
            grid
        })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn all_three_checks_agree_with_nested_loops(grid in grid(), spellings in prop::collection::vec("#|#|#\\.0|\\+#|0#|#0e-1| # |\"#\"|#\\.0{30}", 1..8)) {
        let mut spellings = spellings.iter().cycle();
        let spelled: Vec<Vec<String>> = grid.iter().map(|row| row.iter().map(|cell| spellings.next().unwrap().replace('#', &cell.to_string())).collect()).collect();
        let expected = plain_statement(&grid);
        prop_assert_eq!(satisfies_conditions(&grid), expected.is_empty());
        prop_assert_eq!(&findings(&Checker::new().max_findings(0).check_grid(&grid).unwrap()), &expected);
        prop_assert_eq!(&findings(&check(csv(&spelled, ","))), &expected);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn output_is_the_same_for_any_jobs(grids in prop::collection::vec((grid(), "[a-c]{1,2}(/[a-c.]{1}x){0,2}"), 1..150), fail_fast: bool) {
        let sandbox = Sandbox::with(&[]);
        for (at, (grid, folder)) in grids.iter().enumerate() {
            sandbox.write(format!("{folder}/{at}.csv"), csv(grid, ",").repeat(if at == 7 { 20_000 } else { 1 }));
        }
        let output = |jobs: &str| sandbox.run(&[&["-f", "jsonl", "-j", jobs][..], &["--fail-fast"][..fail_fast.into()]].concat()).timeless();
        let expected = output("1");
        prop_assert_eq!(&output("2"), &expected);
        prop_assert_eq!(&output("7"), &expected);
    }
}

#[test]
fn ragged_is_false_and_empty_is_true() {
    assert!(!satisfies_conditions(&[vec![1, 2], vec![1]]));
    assert!(satisfies_conditions::<[u8; 0], u8>(&[]));
}

#[test]
fn a_cut_list_keeps_exact_counts_and_prefers_violations() {
    let text = "1,3\" pipe\n".repeat(5) + "2,2\n";
    let result = Checker::new().max_findings(4).check_reader("a.csv", text.as_bytes()).unwrap();
    assert_eq!((result.status(), result.violations(), result.warnings()), (Status::Fail, 3, 5));
    assert_eq!(
        findings(&result),
        ["stray-quote 1:2", "below-equal 6:1", "below-equal 6:2", "right-different 6:2"]
    );
}

#[test]
fn line_and_row_part_after_a_quoted_break() {
    let result = check("sep=,\n\"a\nb\",1\n\n\"a\nb\",2\n");
    let finding = result.findings().last().unwrap();
    let place = |place: &gridcheck::Place| (place.line(), place.row(), place.column());
    assert_eq!(
        (place(finding.place()), place(finding.other().unwrap())),
        ((Some(6), Some(3), Some(2)), (Some(3), Some(1), Some(2)))
    );
}

#[test]
fn a_long_value_is_visibly_cut() {
    let result = check(format!("a,1\n{},1\n", "é".repeat(5000)));
    assert_eq!(result.findings()[0].place().value(), Some(format!("{}…", "é".repeat(80)).as_str()));
}
