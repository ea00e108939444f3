//! Each search finds what a plain one does, which tries everything on every row.

use proptest::prelude::*;

use super::equation::{Formula, MIN_DISTINCT_RESULTS, varying_numbers};
use super::*;
use crate::value::{Cell, Kind, Value};

const ROWS: usize = 90;
const FREE_COLUMNS: usize = 3;

fn sample(columns: &[(Role, Vec<String>)]) -> Sample {
    let column = |(role, texts): &(Role, Vec<String>)| {
        let kind = if *role == Role::Number { Kind::Number } else { Kind::Text };
        let missing = Cell { value: Value::Missing, raw: b"" };
        let cells =
            texts.iter().map(|it| if it.is_empty() { missing } else { kind.parse_literal(it) });
        Column::new(*role, cells)
    };
    Sample::new(columns.iter().map(column).collect(), vec![0; ROWS], None)
}

/// A few free columns, often zero, and others that are made from them. Then some cells are spoilt.
fn tables() -> impl Strategy<Value = Sample> {
    let cell = prop_oneof![1 => Just(0_u32), 3 => 1..12_u32];
    let free = prop::collection::vec(prop::collection::vec(cell, ROWS), FREE_COLUMNS);
    let made = prop::collection::vec((0..7, 0..FREE_COLUMNS, 0..FREE_COLUMNS), 2..6);
    let spoilt = prop::collection::vec((0..8_usize, 0..ROWS, any::<bool>()), 0..16);
    (free, made, spoilt).prop_map(|(free, made, spoilt)| {
        let texts = |numbers: &Vec<u32>| numbers.iter().map(u32::to_string).collect();
        let mut columns = Vec::from_iter(free.iter().map(|it| (Role::Number, texts(it))));
        for (way, a, b) in made {
            let cell = |row: usize| match (way, free[a][row], free[b][row]) {
                (0, a, b) => (a + b).to_string(),
                (1, a, b) => (a * b).to_string(),
                (2, a, b) => format!("{:.2}", f64::from(a) / f64::from(b.max(1))),
                (3, a, b) => format!("{:.1}", 100.0 * f64::from(a) / f64::from(b.max(1))),
                (4, ..) => free.iter().map(|column| column[row]).sum::<u32>().to_string(),
                (5, a, b) => a.min(b).to_string(),
                (_, a, _) => format!("label {}", a / 2),
            };
            let role = if way == 6 { Role::Label } else { Role::Number };
            columns.push((role, Vec::from_iter((0..ROWS).map(cell))));
        }
        for (at, row, is_lost) in spoilt {
            if let Some((_, cells)) = columns.get_mut(at) {
                cells[row] = if is_lost { "" } else { "7" }.into();
            }
        }
        sample(&columns)
    })
}

fn pairs(sample: &Sample) -> impl Iterator<Item = (usize, usize)> {
    let width = sample.columns.len();
    (0..width).flat_map(move |a| (0..width).map(move |b| (a, b))).filter(|(a, b)| a != b)
}

fn plain_equations(sample: &Sample, tolerated: usize) -> Vec<Equation> {
    let (columns, mut found) = (varying_numbers(sample), Vec::new());
    for bits in 0..1_u32 << columns.len() {
        let places = (0..columns.len()).filter(|at| bits >> at & 1 == 1);
        let parts = Vec::from_iter(places.map(|at| columns[at]));
        let mut formulas = vec![(Operation::Sum, parts.clone())];
        if let [a, b] = parts[..] {
            formulas.push((Operation::Product, vec![a, b]));
            for operation in [Operation::Quotient, Operation::Percentage] {
                formulas.extend([(operation, vec![a, b]), (operation, vec![b, a])]);
            }
        }
        for (operation, operands) in formulas {
            let formula = Formula { sample, operation, operands: &operands };
            let results = columns.iter().filter(|at| !operands.contains(at));
            let results =
                results.filter(|&&at| sample.columns[at].distinct >= MIN_DISTINCT_RESULTS);
            found.extend(results.filter_map(|&result| formula.compare(result, tolerated)));
        }
    }
    found
}

fn sorted<T: std::fmt::Debug>(all: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut texts = Vec::from_iter(all.into_iter().map(|it| format!("{it:?}")));
    texts.sort();
    texts
}

proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn equations_are_those_of_a_plain_search(sample in tables(), tolerated in 0..3_usize) {
        let plain = plain_equations(&sample, tolerated);
        prop_assert_eq!(sorted(equations(&sample, tolerated)), sorted(plain));
    }

    #[test]
    fn orders_are_those_of_a_plain_search(sample in tables(), tolerated in 0..3_usize) {
        let is_expected = |a: usize, b: usize| (a + b).is_multiple_of(2);
        let is_number = |at: usize| sample.columns[at].role == Role::Number;
        let plain = pairs(&sample)
            .filter(|&(a, b)| is_number(a) && is_number(b))
            .filter_map(|(a, b)| order::judge(&sample, a, b, is_expected(a, b), sample.copies()))
            .filter(|order| order.exceptions.len() <= tolerated);
        prop_assert_eq!(sorted(orders(&sample, tolerated, is_expected)), sorted(plain));
    }

    #[test]
    fn dependencies_are_those_of_a_plain_search(sample in tables(), tolerated in 0..3_usize) {
        let is_label = |it: &Column| it.role == Role::Label && dependency::varies(it);
        let plain = pairs(&sample)
            .filter(|&(_, label)| is_label(&sample.columns[label]))
            .filter_map(|(a, b)| dependency::judge(&sample, a, b, &dependency::groups(&sample, a)?))
            .filter(|dependency| dependency.exceptions.len() <= tolerated);
        prop_assert_eq!(sorted(dependencies(&sample, tolerated)), sorted(plain));
    }
}

#[test]
fn a_tolerated_exception_is_named() {
    let column = |role, cell: fn(usize) -> usize| {
        (role, Vec::from_iter((0..ROWS).map(|row| cell(row).to_string())))
    };
    let sample = sample(&[
        column(Role::Number, |row| row % 9),
        column(Role::Number, |row| row % 7),
        column(Role::Number, |row| if row == 8 { 0 } else { row % 9 + row % 7 }),
        column(Role::Label, |row| if row == 0 { 2 } else { row % 9 / 3 }),
    ]);
    let is_expected = |a, b| (a, b) == (0, 2);
    assert_eq!(equations(&sample, 0), []);
    assert_eq!(orders(&sample, 0, is_expected), []);
    assert_eq!(dependencies(&sample, 0), []);
    assert_eq!(equations(&sample, 1)[0].exceptions, [8]);
    assert_eq!(orders(&sample, 1, is_expected)[0].exceptions, [8]);
    assert_eq!(dependencies(&sample, 1)[0].exceptions, [0]);
}
