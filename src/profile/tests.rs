use super::*;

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
        let mut all = parts[order[0]].clone();
        order[1..].iter().for_each(|&at| all.merge(&parts[at]));
        (all.numbers.quantiles(&[]).unwrap().sorted, all.numbers.lowest().collect::<Vec<_>>())
    };
    assert_eq!(merged([0, 1, 2]), merged([1, 2, 0]));
}
