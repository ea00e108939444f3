use super::*;
use crate::value::Notation;

fn profile(cells: impl IntoIterator<Item = impl ToString>) -> ColumnProfile {
    let mut profile = ColumnProfile::for_table(1).remove(0);
    for cell in cells {
        profile.add(cell.to_string().as_bytes(), Notation::POINT);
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
