//! `order-by`.

use gridcheck::Checker;
use proptest::prelude::*;

use crate::sandbox::{Sandbox, findings, seeded};

const RISING: &str = "order-by = ['stop']\ncolumn.km.below = 'increasing'";
const ONE_FAULT: &str = "stop,km\n10,5\n1,0\n2,7\n";

fn sandbox(rules: &str, table: &str) -> Sandbox {
    Sandbox::with(&[("gridcheck.toml", &format!("[[check]]\n{rules}")), ("a.csv", table)])
}

fn found(rules: &str, table: &str) -> Vec<String> {
    let sandbox = sandbox(rules, "");
    let checker = Checker::new().config(sandbox.path("gridcheck.toml")).max_findings(0);
    findings(&checker.check_reader("a.csv", table.as_bytes()).unwrap())
}

#[test]
fn a_finding_keeps_its_line_and_names_the_row_above() {
    let table = "note,stop,km\n\"a\nb\",10,5\nc,1,0\nd,2,7\n";
    assert_eq!(found(RISING, table), ["below-increasing 3:3"]);
    let run = sandbox(RISING, table).run(&[]);
    assert!(run.stdout.contains("7 above it in `order-by` (line 5)"), "{run:?}");
}

#[test]
fn a_row_without_a_place_is_reported() {
    assert_eq!(found(RISING, "stop,km\nx,9\n2,7\n,3\n1,0\n"), ["order-by 2:1", "order-by 4:1"]);
    let typed = format!("{RISING}\ncolumn.stop.type = 'integer'");
    assert!(found(&typed, "stop,km\n1,0\nx,9\n").contains(&"order-by 3:1".into()));
    assert_eq!(found(RISING, "n,km\n1,5\n2,0\n"), ["missing-column 1:0"]);
}

#[test]
fn globs_follow_the_order() {
    let rules = "order-by = 'stop'\ncolumn-glob.'km*'.below = 'increasing'";
    assert_eq!(found(rules, "stop,km1,km2\n2,5,1\n1,0,3\n"), ["below-increasing 2:3"]);
}

#[test]
fn allowances_and_baselines_excuse_rows() {
    let allowing = sandbox(&format!("allow = 1\n{RISING}"), ONE_FAULT);
    assert_eq!(allowing.run(&[]).code, 0);
    allowing.write("a.csv", format!("{ONE_FAULT}11,4\n"));
    assert_eq!(allowing.run(&[]).code, 1);

    let known = sandbox(RISING, ONE_FAULT);
    known.run(&["--write-baseline", "known.json"]);
    known.write("a.csv", "stop,km\n2,7\n1,0\n10,5\n");
    assert_eq!(known.run(&["--baseline", "known.json"]).code, 0);
    known.write("a.csv", format!("{ONE_FAULT}11,4\n"));
    assert_eq!(known.run(&["--baseline", "known.json"]).code, 1);
}

#[test]
fn rows_out_wait_for_the_order() {
    let good: String = (1..20_000).rev().map(|stop| format!("{stop},{stop}\n")).collect();
    let sandbox = sandbox(RISING, &format!("stop,km\n20000,0\n{good}"));
    assert_eq!(sandbox.run(&["a.csv", "--good-rows", "good", "--bad-rows", "bad"]).code, 1);
    assert!(sandbox.read("good/a.csv") == format!("stop,km\n{good}"));
    assert!(sandbox.read("bad/a.csv").contains("20000,0"));
}

/// A trip, a day, a stop and a distance.
type Row = (u8, u8, Option<u8>, Option<u8>);

fn model(rows: &[Row]) -> Vec<String> {
    let mut expected = Vec::new();
    let mut lines = Vec::from_iter((2..).zip(rows).filter(|(_, row)| row.0 != 0));
    for (line, _) in lines.iter().filter(|(_, row)| row.2.is_none()) {
        expected.push(format!("order-by {line}:3"));
    }
    lines.retain(|(_, row)| row.2.is_some());
    lines.sort_by_key(|&(line, row)| (row.1, row.2, line));
    for (at, &(line, &(trip, _, _, km))) in lines.iter().enumerate() {
        let Some(km) = km else { continue };
        let above = || lines[..at].iter().rev().filter(|one| one.1.0 == trip).map(|one| one.1.3);
        if above().flatten().next().is_some_and(|above| km <= above) {
            expected.push(format!("below-increasing {line}:4"));
        }
        if above().next().flatten().is_some_and(|above| km > above + 3) {
            expected.push(format!("assert {line}:0"));
        }
    }
    expected
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn agrees_with_sorting_the_rows_first(
        rows in prop::collection::vec(
            (0..4u8, 0..2u8, prop::option::weighted(0.9, 0..12u8), prop::option::weighted(0.9, 0..12u8)),
            1..300,
        ),
        // Long notes spread the rows over several blocks.
        note in prop::sample::select(&[1, 2000][..]),
    ) {
        let rules = "header = true\nwhen = 'trip > 0'\ngroup-by = ['trip']\norder-by = ['day', 'stop']\n\
            column.km.below = 'increasing'\nassert = 'km <= above(km) + 3'";
        let text = |cell: &Option<u8>| cell.map(|number| number.to_string()).unwrap_or_default();
        let mut table = String::from("trip,day,stop,km,note\n");
        for (trip, day, stop, km) in &rows {
            table += &format!("{trip},{day},{},{},{}\n", text(stop), text(km), "x".repeat(note));
        }
        let (mut found, mut expected) = (found(rules, &table), model(&rows));
        found.sort();
        expected.sort();
        prop_assert_eq!(found, expected);
    }
}
