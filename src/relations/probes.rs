//! Narrows the search for an equation. A few rows tell which columns could be the result of some
//! operands, so that hardly any is compared in full.

use std::cell::OnceCell;

use super::sample::Sample;

/// One bit for each row, in the order of [`Probes::rows`].
type RowSet = Vec<u64>;
/// One bit for each column.
type ColumnSet = Vec<u64>;

pub(super) struct Probes<'a> {
    sample: &'a Sample,
    /// The columns that may be a result.
    results: Vec<usize>,
    all_results: ColumnSet,
    /// The fullest rows come first, as they rule out the most.
    rows: Vec<usize>,
    /// By column.
    present: Vec<RowSet>,
    non_zero: Vec<RowSet>,
    /// By row. Few of them are ever needed.
    indexes: Vec<OnceCell<RowIndex>>,
}

/// The possible results in one row.
struct RowIndex {
    /// For each amount of rounding, the numbers in their order, with their columns.
    by_rounding: Vec<(f64, Vec<(f64, usize)>)>,
    present: ColumnSet,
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
        let all_results = column_set(sample, results.iter().copied());
        Probes { sample, results, all_results, rows, present, non_zero, indexes }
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

    /// The columns that come close to `wanted` in one of the first `tolerated + 1` of these `rows` in
    /// which they have a number. One of those is no exception. `wanted` gives a number and its slack.
    pub(super) fn results(
        &self,
        rows: impl Iterator<Item = usize>,
        tolerated: usize,
        wanted: impl Fn(usize) -> (f64, f64),
    ) -> Vec<usize> {
        let mut found = Vec::new();
        // For each count up to `tolerated`, the columns that have been probed no more often.
        let mut unprobed = self.all_results.repeat(tolerated + 1);
        let words = self.all_results.len();
        for row in rows {
            let index = self.indexes[row].get_or_init(|| self.index(row));
            let open = &unprobed[tolerated * words..];
            if open.iter().all(|&word| word == 0) {
                break;
            } else if open.iter().zip(&index.present).all(|(open, present)| open & present == 0) {
                continue;
            }
            let (wanted, slack) = wanted(row);
            for (rounding, numbers) in &index.by_rounding {
                let reach = slack + rounding;
                let start = numbers.partition_point(|(number, _)| wanted - number > reach);
                let near = numbers[start..].iter().take_while(|it| it.0 - wanted <= reach);
                found.extend(near.map(|it| it.1).filter(|at| open[at / 64] >> (at % 64) & 1 == 1));
            }
            for at in (0..unprobed.len()).rev() {
                let probed_less = at.checked_sub(words).map_or(0, |below| unprobed[below]);
                unprobed[at] = unprobed[at] & !index.present[at % words] | probed_less;
            }
        }
        if tolerated > 0 {
            found.sort_unstable();
            found.dedup();
        }
        found
    }

    fn index(&self, row: usize) -> RowIndex {
        let has_number = |&at: &usize| !self.sample.columns[at].numbers[row].is_nan();
        let columns = self.results.iter().copied().filter(has_number);
        let present = column_set(self.sample, columns.clone());
        let mut index = RowIndex { by_rounding: Vec::new(), present };
        for at in columns {
            let column = &self.sample.columns[at];
            let entry = (column.numbers[row], at);
            match index.by_rounding.iter_mut().find(|(rounding, _)| *rounding == column.rounding) {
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

fn column_set(sample: &Sample, columns: impl Iterator<Item = usize>) -> ColumnSet {
    let mut set = vec![0; sample.columns.len().div_ceil(64)];
    columns.for_each(|at| set[at / 64] |= 1 << (at % 64));
    set
}
