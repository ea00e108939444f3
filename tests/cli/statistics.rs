//! The statistics against a plain model: sort, add up and divide.

use bigdecimal::BigDecimal;
use gridcheck::Checker;
use proptest::prelude::*;

use crate::sandbox::{Sandbox, findings, seeded};

/// Everyday numbers, those that fill a machine word, and those that outgrow one.
fn number(kinds: usize) -> impl Strategy<Value = String> {
    (0..kinds, any::<i64>(), -30..30).prop_map(|(kind, digits, exponent)| match kind {
        0 => format!("{}e-1", digits % 20),
        1 => format!("{digits}e-8"),
        2 => format!("{digits}e{exponent}"),
        _ => format!("{digits}.00000000000000000001"),
    })
}

fn model(cells: &[String]) -> [(&'static str, BigDecimal); 5] {
    let mut numbers: Vec<BigDecimal> = cells.iter().map(|cell| cell.parse().unwrap()).collect();
    numbers.sort();
    let count = BigDecimal::from(numbers.len() as u64);
    let mean = numbers.iter().sum::<BigDecimal>() / &count;
    let squares: BigDecimal = numbers.iter().map(|x| (x - &mean) * (x - &mean)).sum();
    let quartile = |which: usize| {
        let (at, part) = ((numbers.len() - 1) * which / 4, (numbers.len() - 1) * which % 4);
        &numbers[at] + (&numbers[at + 1] - &numbers[at]) * BigDecimal::from(part as u64) / 4
    };
    let changes = numbers.windows(2).filter(|pair| pair[0] != pair[1]).count();
    [
        ("distinct", BigDecimal::from(changes as u64 + 1)),
        ("median", quartile(2)),
        ("interquartile-range", quartile(3) - quartile(1)),
        ("standard-deviation", (squares / (count - 1_u8)).sqrt().unwrap()),
        ("mean", mean),
    ]
}

/// How many findings the column `n` gets.
fn count_findings(rules: &str, text: &str) -> usize {
    let sandbox =
        Sandbox::with(&[("rules.toml", &format!("[[check]]\n[check.column.n]\n{rules}"))]);
    let checker = Checker::new().config(sandbox.path("rules.toml"));
    findings(&checker.check_reader("a.csv", text.as_bytes()).unwrap()).len()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_is_right_to_forty_places(
        cells in (1..=4_usize).prop_flat_map(|kinds| prop::collection::vec(number(kinds), 2..60)),
    ) {
        // Long rows spread the column over several blocks.
        let padding = "x".repeat(4000);
        let rows: String = cells.iter().map(|cell| format!("{padding},{cell}\nk,\n")).collect();
        let text = format!("k,n\n{rows}");
        let (mut around, mut above) = (String::new(), String::new());
        for (key, value) in model(&cells) {
            if key == "distinct" {
                around += &format!("{key} = {{ min = {value}, max = {value} }}\n");
                above += &format!("{key} = {{ min = {} }}\n", value + 1_u8);
            } else {
                let hair = BigDecimal::new(1.into(), 40);
                let low = if value == 0 { value.clone() } else { &value - &hair };
                let high = value + hair;
                around += &format!("{key} = {{ min = '{low}', max = '{high}' }}\n");
                above += &format!("{key} = {{ min = '{high}' }}\n");
            }
        }
        prop_assert_eq!(count_findings(&around, &text), 0);
        prop_assert_eq!(count_findings(&above, &text), 5);
    }
}

#[test]
fn repeated_rows_all_count_on_any_number_of_threads() {
    let text = format!("n\n{}{}", "1\n".repeat(300_000), "5\n".repeat(100_000));
    let rules = "[[check]]\ncolumn-glob.'n*'.mean = { max = 1 }";
    let sandbox = Sandbox::with(&[("gridcheck.toml", rules), ("a.csv", &text)]);
    for jobs in ["1", "4"] {
        let results = sandbox.jsonl(&["--jobs", jobs]).results();
        assert_eq!(
            results[0]["findings"][0]["message"],
            "the mean of \"n\" is 2, but should be at most 1"
        );
    }
}

/// The endless input outgrows what the system gives, long before it reaches `--max-memory`.
#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_a_limit_error() {
    for (statistic, numbers) in [
        ("median", "yes 1"),
        ("interquartile-range", "yes '1\n2.5'"),
        ("median", "yes 1234567890123456789012345678901234567890123"),
        ("distinct", "seq 1000000000000000 9000000000000000"),
    ] {
        let rules = format!("[[check]]\ncolumn.'#1'.{statistic} = {{ max = 999999999 }}");
        let run = Sandbox::with(&[("gridcheck.toml", &rules)])
            .shell(&format!("{numbers} | (ulimit -d 100000; gridcheck - -j 1 -f jsonl)"));
        assert!(run.code == 2 && run.stdout.contains("\"limit\""), "{statistic}: {run:?}");
    }
}
