use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::read::{Block, Class, DataRow, Limits, Syntax};
use crate::result::{ColumnSummary, Figure};
use crate::testing::seeded;
use crate::value::{Cell, Notation, count_characters, is_upper_case};

fn profile(cells: impl IntoIterator<Item = impl ToString>) -> ColumnProfile {
    let mut profile = ColumnProfile::for_table(1).remove(0);
    for part in Vec::from_iter(cells.into_iter().map(|cell| cell.to_string())).chunks(2000) {
        profile.add_all(&dictionary(part, Notation::POINT));
    }
    profile
}

#[test]
fn cells_are_counted_by_class() {
    let column = profile(["1", " 2.5", "", "NA", "2024-01-31", "ÉTÉ", "$5", "1"]);
    assert_eq!((column.cells, column.empty, column.markers, column.dates), (8, 1, 1, 1));
    assert_eq!((column.numbers.count, column.numbers.integers, column.words()), (3, 2, 2));
    assert_eq!((column.upper_case, column.characters), (2, 22));
    assert_eq!(column.values.commonest()[0], (&b"1"[..], 2));
    assert_eq!(column.numbers.lowest().collect::<Vec<_>>(), [(1.0, 2), (2.5, 1)]);
}

#[test]
fn a_long_column_keeps_its_size_its_extremes_and_nearly_its_median() {
    let (short, long) = (profile(0..20_000), profile(0..200_000));
    assert!(long.memory() <= short.memory() * 11 / 10);
    assert_eq!(long.numbers.highest().next(), Some((199_999.0, 1)));
    assert!((long.numbers.quantiles(&[]).unwrap().at(0.5) - 100_000.0).abs() < 10_000.0);
    assert!(!long.values.is_complete());
}

#[test]
fn the_order_of_merging_does_not_change_the_numbers() {
    let parts = [profile(0..5000), profile(-30..10), profile(4000..4700)];
    let merged = |order: [usize; 3]| {
        let mut all = profile([""; 0]);
        order.iter().for_each(|&at| all.merge(&parts[at]));
        (all.numbers.quantiles(&[]).unwrap().sorted, all.numbers.lowest().collect::<Vec<_>>())
    };
    assert_eq!(merged([0, 1, 2]), merged([1, 2, 0]));
}

/// The placeholders of a column that has each of `usual` ten times, and each of `odd` once.
fn placeholders(usual: &[f64], odd: &[f64]) -> Vec<f64> {
    profile(usual.repeat(10).iter().chain(odd)).numbers.placeholders()
}

#[test]
fn a_code_that_stands_apart_is_a_placeholder() {
    let found = |usual: &[f64], odd: &[f64]| assert_eq!(placeholders(usual, odd), odd);
    found(&[-12.5, 3.0, 21.3], &[-9999.0]);
    found(&[-12.5, 3.0, 21.3], &[-999.9, 9999.0]);
    found(&[0.0, 800.0, 2e6], &[-9999.0, -99.0]);
    found(&[1.0, 2.0, 5.0], &[98.0, 99.0]);
    found(&[1990.0, 2020.0], &[9999.0]);
    found(&[18.0, 19.0, 20.0, 90.0], &[-1.0]);
    found(&[0.2, 7.5], &[-3.402823e38]);
}

#[test]
fn tails_scales_and_prices_are_not_placeholders() {
    let none = |usual: &[f64], odd: &[f64]| assert_eq!(placeholders(usual, odd), [0.0; 0]);
    none(&[1.0, 2.0, 5.0], &[70_000.0]);
    none(&[0.0, 1.0, 2.0], &[-1.0]);
    none(&[1.0], &[-1.0]);
    none(&[1.0, 2.0, 5.0], &[97.0]);
    none(&[199.0, 499.0, 799.0], &[999.0]);
    none(&[91.0, 92.0], &[99.0]);
    none(&[-700.0, 900.0], &[-999.0]);
    none(&[999.0], &[]);

    none(&[], &[1.0, 2.0, -9999.0]);
}

fn summary(cells: impl IntoIterator<Item = impl ToString>) -> ColumnSummary {
    profile(cells).summary(None, None)
}

#[test]
fn a_common_value_is_found_however_late_it_comes() {
    let names = |range: std::ops::Range<u32>| range.map(|at| format!("name {at}"));
    for late in ["UNKNOWN", "cancelled"] {
        let column = summary(names(0..1500).chain(vec![late.to_string(); 3500]));
        assert_eq!(column.commonest, [(late.to_string(), 3500)]);
        assert_eq!(column.estimated, [Figure::Commonest]);
    }
    let scattered = (0..100_000).map(|at| match at % 50 {
        kind @ 0..5 if at >= 50_000 => format!("kind {kind}"),
        _ => format!("name {at}"),
    });
    let commonest = summary(scattered).commonest;
    assert_eq!(commonest.len(), 5);
    assert!(commonest.iter().all(|(_, count)| (990..=1000).contains(count)), "{commonest:?}");
    assert_eq!(summary(names(0..5000)).commonest, []);
}

#[test]
fn a_histogram_is_exact_or_close_and_says_which() {
    let few = summary((0..9000).map(|at| at % 20).chain([99_999]));
    assert_eq!(few.histogram, [9000, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
    assert_eq!((few.median.as_deref(), few.has_estimates()), (Some("10"), false));
    for ids in [summary(1..=5000), summary((1..=5000).rev())] {
        assert!(ids.histogram.iter().all(|count| count.abs_diff(500) <= 1), "{ids:?}");
        assert!(ids.median().unwrap().parse::<u64>().unwrap().abs_diff(2500) <= 25, "{ids:?}");
        assert_eq!(ids.estimated, [Figure::Median, Figure::Histogram]);
    }
    let outliers = summary((1..=5000).chain([999_999, -999_999]).map(|at| at + 100_000));
    assert_eq!(outliers.histogram, [1, 0, 0, 0, 0, 5000, 0, 0, 0, 1]);
}

#[test]
fn a_histogram_counts_each_number_once_at_any_scale() {
    for ends in [["1e308", "-1e308"], ["1e-320", "0"], ["-1.79e308", "5"]] {
        for unit in ["", "e-300", "e300"] {
            let usual = (1..3000).map(|at| format!("{at}{unit}"));
            let column = summary(usual.chain(ends.map(String::from)));
            assert_eq!(column.histogram.iter().sum::<u64>(), 3001, "{ends:?} {unit}");
        }
    }
}

#[test]
fn words_among_numbers_are_counted_and_named() {
    let column = summary((0..5000).map(|at| at.to_string()).chain(vec!["later".into(); 416]));
    assert_eq!((column.kind(), column.other_type), ("integer", 416));
    assert_eq!(column.commonest_words, [("later".to_string(), 416)]);
}

#[test]
fn long_codes_keep_every_digit() {
    let codes = summary(["99999999999999998", "4006381333931001", "99999999999999999"]);
    assert_eq!((codes.min(), codes.max()), (Some("4006381333931001"), Some("99999999999999999")));
    assert_eq!(codes.median(), None);
    let signed = summary(["-99999999999999998", "-99999999999999999", "1", "2", "3"]);
    assert_eq!((signed.min(), signed.max()), (Some("-99999999999999999"), Some("3")));
}

/// A table of one column. It has no line that is blank, as each cell is quoted.
fn dictionary(cells: &[String], notation: Notation) -> Dictionary {
    let mut column = ColumnCells::default();
    let mut block = Block::default();
    block.load(String::from_iter(cells.iter().map(|cell| format!("\"{cell}\"\n"))).as_bytes());
    block.split(&Syntax::CSV, &Limits::default());
    let rows =
        Vec::from_iter((0..cells.len() as u32).map(|at| DataRow { record: at, first_cell: at }));
    column.extend((&block, &rows), 0, notation, |_, _| None);
    let mut dictionary = Dictionary::default();
    dictionary.add(&column);
    dictionary.interpret(notation);
    dictionary
}

const CELL: &str = "[0-9]{1,2}|-?[0-9]{1,4}[.,][0-9]{1,3}|[1-9][0-9]{16}|[aAé_ ]{0,3}|NA|2024-01-0[1-3]|x{30,34}|y{127,130}";

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_dictionary_gives_the_same_profile_as_its_cells(
        parts in vec(vec(CELL, 1..40), 1..4),
        has_spaces: bool,
    ) {
        let (mut plain, mut quick) = (ColumnProfile::keeping(4), ColumnProfile::keeping(4));
        for mut cells in parts {
            cells.retain(|cell| has_spaces || !cell.contains(' '));
            cells.iter().for_each(|cell| plain.add(cell.as_bytes(), Notation::POINT));
            quick.add_all(&dictionary(&cells, Notation::POINT));
        }
        let counts = |it: &ColumnProfile| {
            [it.cells, it.empty, it.markers, it.dates, it.upper_case, it.characters, it.values.others]
        };
        let sample = |it: &ColumnProfile| it.numbers.quantiles(&[]).map(|all| all.sorted);
        prop_assert_eq!(counts(&quick), counts(&plain));
        prop_assert_eq!(sample(&quick), sample(&plain));
        prop_assert_eq!(quick.values.commonest(), plain.values.commonest());
        let exact = |it: &ColumnProfile| {
            let ColumnSummary { kind, min, max, distinct, .. } = it.summary(None, None);
            (kind, min, max, distinct, it.numbers.integers, Vec::from_iter(it.numbers.highest()))
        };
        prop_assert_eq!(exact(&quick), exact(&plain));
    }

    #[test]
    fn a_meaning_agrees_with_the_plain_functions(cells in vec(CELL, 1..20), has_comma: bool) {
        let notation = if has_comma { Notation::new(b',', Some('.')) } else { Notation::POINT };
        let column = dictionary(&cells, notation);
        for (value, (_, meaning)) in column.values().zip(column.counted()) {
            let number = Cell::untyped(value.text, notation).approximate();
            prop_assert_eq!((value.class == Class::Number).then_some(value.number), number);
            prop_assert_eq!(meaning.characters as usize, count_characters(value.text));
            prop_assert_eq!(meaning.is_upper_case, is_upper_case(value.text));
        }
    }

    #[test]
    fn cells_that_are_left_out_count_as_empty(mut cells in vec(CELL, 6..20), rows in vec(0..6_usize, 0..4)) {
        let mut rest = dictionary(&cells, Notation::POINT).without(&rows);
        rest.interpret(Notation::POINT);
        rows.iter().for_each(|&row| cells[row].clear());
        let expected = dictionary(&cells, Notation::POINT);
        let values = |it: &Dictionary| Vec::from_iter(it.values().map(|it| (it.raw.to_vec(), it.count)));
        prop_assert_eq!(values(&rest), values(&expected));
        prop_assert_eq!(rest.ids, expected.ids);
    }
}
