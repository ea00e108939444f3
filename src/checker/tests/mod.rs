//! Results must not depend on where blocks end, or on how many threads take them.

mod spilling;

use proptest::prelude::*;

use super::Checker;
use crate::result::{FileResult, Finding, Severity};
use crate::testing::seeded;

const RULES: [&str; 5] = [
    "cells = { below = 'equal', right = 'different' }",
    "cells = { required = true, below = ['increasing', { max-repeat = 2 }], right = 'non-decreasing' }",
    "group-by = ['#1']\ncolumn.'#2' = { below = [{ step = 1 }, 'different'] }\ncolumn.'#3'.below = 'equal'",
    "each-column = { unique = true, sum = 3 }\ngrid = { symmetric = true, diagonal = 1, unique-rows = true }",
    "when = { '#1' = 1 }\ncolumn.'#2'.below = { max-change = 1 }",
];

/// Runs of good rows, between rows with quoted line breaks, wrong widths and bad quotes.
fn text() -> impl Strategy<Value = Vec<u8>> {
    let cell = "[1-3]|1\\.0|x|é||\"1\"|\"a(\n|\r\n|,|\"\")b\"";
    let row = prop_oneof![
        4 => Just("1,2,3".to_owned()),
        6 => prop::collection::vec(cell, 3).prop_map(|cells| cells.join(",")),
        3 => "|,,|1,2|1,2,3,4|1,\"2\"x,3|1,2\",3|1, \"2\",3|<<<<<<< HEAD",
        1 => "1,\"2,3",
    ];
    let run = (row, prop_oneof![3 => Just(1), 1 => 2..40usize], "\n|\n|\r\n|\r")
        .prop_map(|(row, copies, end)| (row + &end).repeat(copies));
    (prop::collection::vec(run, 0..14), 0..8u8).prop_map(|(runs, encoding)| match encoding {
        0 => encoding_rs::WINDOWS_1252.encode(&runs.concat()).0.into_owned(),
        _ => runs.concat().into_bytes(),
    })
}

fn check(checker: &Checker, text: &[u8], block_bytes: usize, jobs: usize) -> FileResult {
    let mut checker = checker.clone().jobs(jobs);
    checker.setup.options.limits.block_bytes = block_bytes;
    checker.check_reader("a.csv", text).unwrap()
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn any_block_size_and_any_jobs_give_the_same_result(
        text in text(),
        rules in prop::sample::select(&RULES[..]),
        (block_bytes, jobs) in (prop_oneof![1..20usize, 20..120usize], 1..4usize),
        (max_findings, fail_fast, deny_warnings) in (0..6usize, prop::bool::weighted(0.2), prop::bool::weighted(0.2)),
        row_bytes in prop_oneof![4 => Just(1 << 20), 1 => 6..40usize],
    ) {
        let rules = format!("[[check]]\n{rules}").parse().unwrap();
        let checker = Checker::new().rules(&rules).max_findings(max_findings).fail_fast(fail_fast).deny_warnings(deny_warnings).max_row_bytes(row_bytes);
        prop_assert_eq!(check(&checker, &text, block_bytes, jobs), check(&checker, &text, 1 << 20, 1), "{:?}", String::from_utf8_lossy(&text));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    /// For a marked workbook, every row waits until the file's end.
    #[test]
    fn rows_written_at_once_are_those_that_waiting_gives(
        text in text(),
        rules in prop::sample::select(&RULES[..]),
        (block_bytes, jobs, deny_warnings) in (1..120usize, 1..4usize, any::<bool>()),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let table = folder.path().join("a.csv");
        std::fs::write(&table, text).unwrap();
        let rules = format!("[[check]]\n{rules}").parse().unwrap();
        let checker = Checker::new().rules(&rules).deny_warnings(deny_warnings);
        let outputs = |checker: Checker| {
            let mut checker = checker.good_rows(folder.path().join("good")).bad_rows(folder.path().join("bad"));
            checker.setup.options.limits.block_bytes = block_bytes;
            let mut written = None;
            checker.check_paths([&table], |result| { written = result.written; Ok(()) }).unwrap();
            let written = written.unwrap();
            [written.good_rows, written.bad_rows].map(|file| file.map(|file| (file.rows, std::fs::read(file.path).unwrap())))
        };
        let waited = outputs(checker.clone().jobs(1).marked(folder.path().join("marked")));
        prop_assert_eq!(outputs(checker.jobs(jobs)), waited);
    }
}

fn likeness(finding: &Finding) -> (&str, Severity, Option<u64>) {
    (finding.rule(), finding.severity, finding.place.column)
}

/// The plain way to choose `limit` of `all` findings.
fn fair_list(all: &[Finding], limit: usize) -> Vec<Finding> {
    let round = |at: usize| all[..at].iter().filter(|f| likeness(f) == likeness(&all[at])).count();
    let rounds: Vec<usize> = (0..all.len()).map(round).collect();
    let heat = |at: usize| (all[at].rule(), all[at].severity, rounds[at]);
    let turn = |at: usize| (0..at).filter(|&before| heat(before) == heat(at)).count();
    let mut chosen: Vec<usize> = (0..all.len()).collect();
    chosen.sort_by_cached_key(|&at| (all[at].severity != Severity::Error, rounds[at], turn(at)));
    chosen.truncate(limit);
    chosen.sort_unstable();
    chosen.into_iter().map(|at| all[at].clone()).collect()
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_cut_list_is_the_fair_part_of_the_full_one(
        text in text(),
        rules in prop::sample::select(&RULES[..]),
        allowance in "||allow = 3|allow = 900",
        (block_bytes, jobs) in (prop_oneof![1..120usize, Just(1 << 20)], 1..4usize),
        limit in 1..30usize,
    ) {
        let rules = format!("[[check]]\n{allowance}\n{rules}").parse().unwrap();
        let checker = Checker::new().rules(&rules);
        let all = check(&checker.clone().max_findings(0), &text, 1 << 20, 1).findings;
        let cut = check(&checker.max_findings(limit), &text, block_bytes, jobs);
        prop_assert_eq!(&cut.findings, &fair_list(&all, limit));
        for finding in &cut.findings {
            let alike = |list: &[Finding]| list.iter().filter(|f| likeness(f) == likeness(finding)).count();
            let unlisted = cut.unlisted.iter().find(|u| (&*u.rule, u.severity, u.column) == likeness(finding));
            let expected = if alike(&cut.findings) > 1 { alike(&all) - alike(&cut.findings) } else { 0 };
            prop_assert_eq!(unlisted.map_or(0, |unlisted| unlisted.count), expected as u64);
        }
    }
}

/// Lines that may end a table, of which some are notes.
const LAST_LINES: [&str; 10] = [
    "",
    ",,",
    "Source: county survey",
    "\"Note: over\ntwo lines\",,",
    "1) Rounded to tens,,",
    "2,Without the night school,",
    "Printed in town, 2024",
    "Ye",
    "Yew,,",
    "Yew,5,6",
];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn notes_are_found_whatever_the_block_size(
        rows in 3..30usize,
        last_lines in prop::collection::vec(prop::sample::select(&LAST_LINES[..]), 0..6),
        (line_end, has_source, is_ended) in ("\n|\r\n|\r", any::<bool>(), any::<bool>()),
        pinned in "||skip-footer = [12]",
        (block_bytes, jobs) in (1..150usize, 1..3usize),
    ) {
        let mut lines = vec!["town,pupils,staff".to_owned()];
        lines.extend((0..rows).map(|row| format!("T{row},{row},7")));
        lines.extend(last_lines.iter().map(|&line| line.into()));
        lines.extend(has_source.then(|| "Source: census".into()));
        let text = lines.join(&line_end) + if is_ended { &line_end } else { "" };
        let rules = format!("[[check]]\n{pinned}\ncolumn.pupils.type = 'integer'").parse().unwrap();
        let checker = Checker::new().rules(&rules);
        let result = check(&checker, text.as_bytes(), block_bytes, jobs);
        prop_assert_eq!(&result, &check(&checker, text.as_bytes(), 1 << 20, 1), "{:?}", text);
        if has_source && pinned.is_empty() {
            prop_assert!(result.dialect.skipped_footer > 0 && result.rows >= rows as u64, "{:?}", text);
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Two meters log through the night on which Berlin's clocks go back at 01:00 UTC.
    #[test]
    fn local_times_are_their_true_instants_whatever_the_block_size(
        step in prop::sample::select(&[5, 15, 20, 60][..]),
        turns in prop::collection::vec(0..2usize, 0..150),
        is_falling in any::<bool>(),
        rows_of in "group-by = 'meter'|when = \\{ meter = 0 \\}",
        (block_bytes, jobs) in (1..400usize, 1..4usize),
    ) {
        let (start, step) = if is_falling { (240, -step) } else { (-120, step) };
        let midnight: jiff::Timestamp = "2024-10-27T00:00Z".parse().unwrap();
        let (mut text, mut minutes) = ("meter,at,utc\n".to_owned(), [start; 2]);
        for meter in [0].into_iter().chain(turns) {
            let utc = midnight + jiff::SignedDuration::from_mins(minutes[meter]);
            let offset = jiff::tz::offset(if minutes[meter] < 60 { 2 } else { 1 });
            text += &format!("{meter},{},{utc}\n", offset.to_datetime(utc));
            minutes[meter] += step;
        }
        let rules = format!(
            "[[check]]\ncolumn.at = {{ type = 'datetime', timezone = 'Europe/Berlin' }}\n\
             [[check]]\n{rows_of}\nunique = [['meter', 'at']]\n\
             compare = [['at', '==', 'utc']]\ncolumn.at.below.step = '{step}m'"
        );
        let checker = Checker::new().rules(&rules.parse().unwrap());
        prop_assert_eq!(check(&checker, text.as_bytes(), block_bytes, jobs).findings, []);
    }
}

#[test]
fn compiled_rules_follow_the_clock() {
    let rules = "[[check]]\ncolumn.day.max = 'today'".parse().unwrap();
    let faults = |checker: Checker| {
        checker
            .rules(&rules)
            .check_grid([["day"], ["2024-05-02"], ["9000-01-01"]])
            .unwrap()
            .findings
            .len()
    };
    assert_eq!(faults(Checker::new().now("2024-05-01").unwrap()), 2);
    assert_eq!(faults(Checker::new().now("9000-01-01").unwrap()), 0);
    assert_eq!(faults(Checker::new()), 1);
}

#[test]
fn a_late_bad_byte_is_placed_on_its_cell() {
    let text = [&b"cafe,1\n".repeat(20_000)[..], b"caf\xe9,1\n"].concat();
    let result = check(&Checker::new(), &text, 4096, 2);
    let found: Vec<_> = result
        .findings
        .iter()
        .map(|finding| (finding.rule(), finding.place.line, finding.place.column))
        .collect();
    assert_eq!(found, [("encoding", Some(20_001), Some(1))]);
}
