//! Narrows the search for an equation. A few rows tell which columns could be the result of some
//! operands, so that hardly any is compared in full.

use std::cell::OnceCell;

use super::sample::Sample;

/// One bit for each row, in the order of [`Probes::rows`].
type RowSet = Vec<u64>;

pub(super) struct Probes<'a> {
    sample: &'a Sample,
    /// The columns that may be a result.
    results: Vec<usize>,
    /// The fullest rows come first, as they rule out the most.
    rows: Vec<usize>,
    /// By column.
    present: Vec<RowSet>,
    non_zero: Vec<RowSet>,
    /// By row. Few of them are ever needed.
    indexes: Vec<OnceCell<RowIndex>>,
}

/// The possible results in one row.
#[derive(Default)]
struct RowIndex {
    /// For each amount of rounding, the numbers in their order, with their columns.
    by_rounding: Vec<(f64, Vec<(f64, usize)>)>,
    missing: Vec<usize>,
}

impl<'a> Probes<'a> {
    pub(super) fn new(sample: &'a Sample, results: Vec<usize>) -> Probes<'a> {
        let mut fullness = vec![(0, 0); sample.files.len()];
        for &at in &results {
            for (counts, number) in fullness.iter_mut().zip(&sample.columns[at].numbers) {
                counts.0 += usize::from(!number.is_nan());
                counts.1 += usize::from(number.abs() > 0.0);
            }
        }
        let mut rows = Vec::from_iter(0..fullness.len());
        rows.sort_by_key(|&row| std::cmp::Reverse(fullness[row]));
        let sets = |test: fn(&f64) -> bool| {
            let set = |numbers: &[f64]| {
                let bit = |row: &usize| u64::from(numbers.get(*row).is_some_and(test));
                let word = |rows: &[usize]| rows.iter().rfold(0, |word, row| word << 1 | bit(row));
                rows.chunks(64).map(word).collect()
            };
            sample.columns.iter().map(|column| set(&column.numbers)).collect()
        };
        let (present, non_zero) = (sets(|it| !it.is_nan()), sets(|it| it.abs() > 0.0));
        let indexes = rows.iter().map(|_| OnceCell::new()).collect();
        Probes { sample, results, rows, present, non_zero, indexes }
    }

    /// The rows in which all `operands` have a number, and all or any of those are not zero.
    pub(super) fn rows(&self, operands: &[usize], needs_all: bool) -> impl Iterator<Item = usize> {
        self.rows.chunks(64).enumerate().flat_map(move |(word, rows)| {
            let (mut all, mut any) = (u64::MAX, 0);
            for &at in operands {
                all &= if needs_all { self.non_zero[at][word] } else { self.present[at][word] };
                any |= self.non_zero[at][word];
            }
            let mut bits = all & any;
            std::iter::from_fn(move || {
                let row = *rows.get(bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(row)
            })
        })
    }

    /// Adds the columns that `row` does not rule out: those that lie within `slack` and their own
    /// rounding of `wanted`, and those that have no number.
    pub(super) fn add_results(&self, row: usize, wanted: f64, slack: f64, out: &mut Vec<usize>) {
        let index = self.indexes[row].get_or_init(|| self.index(row));
        for (rounding, numbers) in &index.by_rounding {
            let reach = slack + rounding;
            let start = numbers.partition_point(|(number, _)| wanted - number > reach);
            let near = numbers[start..].iter().take_while(|(number, _)| number - wanted <= reach);
            out.extend(near.map(|&(_, at)| at));
        }
        out.extend(&index.missing);
    }

    fn index(&self, row: usize) -> RowIndex {
        let mut index = RowIndex::default();
        for &at in &self.results {
            let column = &self.sample.columns[at];
            let entry = (column.numbers[row], at);
            match index.by_rounding.iter_mut().find(|(rounding, _)| *rounding == column.rounding) {
                _ if entry.0.is_nan() => index.missing.push(at),
                Some((_, numbers)) => numbers.push(entry),
                None => index.by_rounding.push((column.rounding, vec![entry])),
            }
        }
        for (_, numbers) in &mut index.by_rounding {
            numbers.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        }
        index
    }
}
