//! Columns that are calculated from others, to within the rounding of their decimals.

use std::cmp::Reverse;

use super::probes::Probes;
use super::sample::{ENOUGH_SUPPORT, MAX_FOUND, Role, Sample};

/// The error of floats, as a share of the numbers that went in.
const NOISE: f64 = 1e-13;
/// A flag or a rating equals a sum too easily.
pub(super) const MIN_DISTINCT_RESULTS: usize = 5;
/// The rows on which results are tried first. A column that has no number in any of them is passed over.
const PROBE_ROWS: usize = 32;
/// Sums of three or more parts are tried in every combination, as long as there are no more than this.
const MAX_COMBINATIONS: usize = 25_000;
/// Past that, the parts must stand side by side, and be this few or else nearly all columns.
const MAX_RUN: usize = 32;
/// In a very wide table, columns that stand further apart are only tried as a sum.
const MAX_FACTOR_DISTANCE: usize = 50;
/// A search stops after this many comparisons in full, whatever came of them.
const MAX_COMPARED: usize = 4 * MAX_FOUND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Operation {
    /// A difference is a sum that is read the other way.
    Sum,
    Product,
    /// It says nothing of a row whose divisor is zero.
    Quotient,
    /// 100 times the quotient.
    Percentage,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Equation {
    pub result: usize,
    pub operation: Operation,
    pub operands: Vec<usize>,
    /// How far the result may be off. It is zero if no row needs any.
    pub tolerance: f64,
    /// The rows that keep it, and not merely because their numbers are zero.
    pub support: usize,
    /// The rows that break it.
    pub exceptions: Vec<usize>,
}

impl Equation {
    fn formula<'a>(&'a self, sample: &'a Sample) -> Formula<'a> {
        Formula { sample, operation: self.operation, operands: &self.operands }
    }

    /// The same equation in other rows, unless more than `tolerated` of them break it.
    pub(crate) fn tried_on(&self, sample: &Sample, tolerated: usize) -> Option<Equation> {
        self.formula(sample).compare(self.result, tolerated)
    }

    /// What its result should be in a row.
    pub(crate) fn value(&self, sample: &Sample, row: usize) -> f64 {
        self.formula(sample).value(row).0
    }

    /// The side with the operands, which have these names.
    pub(crate) fn text(&self, operands: &[String]) -> String {
        match self.operation {
            Operation::Sum => operands.join(" + "),
            Operation::Product => operands.join(" * "),
            Operation::Quotient => operands.join(" / "),
            Operation::Percentage => format!("100 * {}", operands.join(" / ")),
        }
    }
}

/// All that at most `tolerated` rows break.
pub(crate) fn equations(sample: &Sample, tolerated: usize) -> Vec<Equation> {
    let columns = varying_numbers(sample);
    let results = columns.iter().filter(|&&at| sample.columns[at].distinct >= MIN_DISTINCT_RESULTS);
    let probes = Probes::new(sample, results.copied().collect());
    let (mut found, mut compared) = (Vec::new(), 0);
    for_each_formula(&columns, |operation, operands| {
        if compared >= MAX_COMPARED {
            return;
        }
        let formula = Formula { sample, operation, operands };
        let rows =
            || probes.rows(operands, operation != Operation::Sum).take(tolerated + PROBE_ROWS);
        let results = probes.results(rows(), tolerated, |row| formula.value(row));
        let rows = if results.is_empty() { Vec::new() } else { rows().collect() };
        for result in results {
            // The other probes come first, since most rows of skewed data keep any equation. So an
            // exception may be met twice.
            let all_rows = rows.iter().skip(1).copied().chain(0..sample.files.len());
            let mut broken = all_rows.filter(|&row| formula.is_broken(result, row));
            if !operands.contains(&result) && broken.nth(2 * tolerated).is_none() {
                compared += 1;
                found.extend(formula.compare(result, tolerated));
            }
        }
    });
    found
}

pub(super) fn varying_numbers(sample: &Sample) -> Vec<usize> {
    let varies = |&at: &usize| {
        let (least, most) = sample.columns[at].range();
        least < most && sample.columns[at].sorted.len() >= ENOUGH_SUPPORT
    };
    sample.having(Role::Number).filter(varies).collect()
}

fn for_each_formula(columns: &[usize], mut visit: impl FnMut(Operation, &[usize])) {
    let count = columns.len();
    // Neighbours come first, in case the search is cut short.
    for distance in 1..count {
        for (&a, &b) in columns.iter().zip(&columns[distance..]) {
            visit(Operation::Sum, &[a, b]);
            if distance > MAX_FACTOR_DISTANCE {
                continue;
            }
            visit(Operation::Product, &[a, b]);
            for operation in [Operation::Quotient, Operation::Percentage] {
                visit(operation, &[a, b]);
                visit(operation, &[b, a]);
            }
        }
    }
    let (mut of_size, mut so_far) = (count * count.saturating_sub(1) / 2, 0);
    for size in 3..count {
        if so_far <= MAX_COMBINATIONS {
            of_size = of_size * (count + 1 - size) / size;
            so_far += of_size;
        }
        let mut visit_sum = |parts: &[usize]| visit(Operation::Sum, parts);
        if so_far <= MAX_COMBINATIONS {
            for_each_combination(columns, size, &mut Vec::new(), &mut visit_sum);
        } else if size <= MAX_RUN || count - size <= MAX_RUN {
            columns.windows(size).for_each(visit_sum);
        }
    }
}

/// Visits `chosen` with each choice of `more` of the `rest`.
fn for_each_combination(
    rest: &[usize],
    more: usize,
    chosen: &mut Vec<usize>,
    visit: &mut impl FnMut(&[usize]),
) {
    if more == 0 {
        return visit(chosen);
    }
    for at in 0..=rest.len() - more {
        chosen.push(rest[at]);
        for_each_combination(&rest[at + 1..], more - 1, chosen, visit);
        chosen.pop();
    }
}

/// One side of an equation.
pub(super) struct Formula<'a> {
    pub sample: &'a Sample,
    pub operation: Operation,
    pub operands: &'a [usize],
}

impl Formula<'_> {
    fn number(&self, column: usize, row: usize) -> f64 {
        self.sample.columns[column].numbers[row]
    }

    /// The value, which is NaN if there is none, and how far it may be off. Rounded parts add up their
    /// errors. Factors count as exact: if one was rounded, it is found as a quotient.
    fn value(&self, row: usize) -> (f64, f64) {
        let operand = |at: usize| self.number(self.operands[at], row);
        let value = match self.operation {
            Operation::Sum => {
                let (mut sum, mut slack) = (0.0, 0.0);
                for &at in self.operands {
                    sum += self.number(at, row);
                    slack += self.sample.columns[at].rounding + NOISE * self.number(at, row).abs();
                }
                return (sum, slack);
            }
            Operation::Product => operand(0) * operand(1),
            _ if operand(1) == 0.0 => f64::NAN,
            Operation::Quotient => operand(0) / operand(1),
            Operation::Percentage => 100.0 * operand(0) / operand(1),
        };
        (value, NOISE * value.abs())
    }

    /// How far `result` is off, and how far it may be.
    fn error(&self, result: usize, row: usize) -> (f64, f64) {
        let (value, slack) = self.value(row);
        ((self.number(result, row) - value).abs(), slack + self.sample.columns[result].rounding)
    }

    fn is_broken(&self, result: usize, row: usize) -> bool {
        let (error, slack) = self.error(result, row);
        error > slack
    }

    /// `None` if too many rows break it, or too few speak for it.
    pub(super) fn compare(&self, result: usize, tolerated: usize) -> Option<Equation> {
        let columns = &self.sample.columns;
        let (mut support, mut exceptions, mut tolerance) = (0, Vec::new(), 0.0_f64);
        let mut is_exact = !self.operands.iter().chain([&result]).any(|&at| columns[at].is_float);
        // The rows in which each operand makes a difference.
        let mut weights = vec![0; self.operands.len()];
        for row in 0..self.sample.files.len() {
            let (error, slack) = self.error(result, row);
            if error > slack {
                exceptions.push(row);
                continue;
            } else if !error.is_finite() {
                continue;
            }
            let size = self.number(result, row).abs();
            is_exact &= error <= 1e-9 + NOISE * size;
            tolerance = tolerance.max(slack);
            let matters = |at: usize| match (self.operation, self.number(at, row).abs()) {
                (Operation::Sum, part) => part > 2.0 * slack,
                (_, factor) => size > 10.0 * slack && factor != 1.0,
            };
            for (weight, &at) in weights.iter_mut().zip(self.operands) {
                *weight += usize::from(matters(at));
            }
            support += usize::from(self.operands.iter().any(|&at| matters(at)));
        }
        let is_sure = exceptions.len() <= tolerated
            && support >= ENOUGH_SUPPORT
            && weights.iter().all(|&weight| weight > exceptions.len())
            && weights.iter().filter(|&&weight| weight >= ENOUGH_SUPPORT / 4).count() >= 2;
        is_sure.then(|| Equation {
            result,
            operation: self.operation,
            operands: self.operands.to_vec(),
            tolerance: if is_exact { 0.0 } else { tolerance },
            support,
            exceptions,
        })
    }
}

/// Up to `limit` of them, of which none follows from the others. The simplest come first.
pub(crate) fn independent_equations(mut all: Vec<Equation>, limit: usize) -> Vec<Equation> {
    all.sort_by_key(|it| {
        (it.operands.len(), it.tolerance > 0.0, it.operation, Reverse(it.support))
    });
    let width = all.iter().flat_map(|it| it.operands.iter().chain([&it.result])).max();
    let width = width.map_or(0, |last| last + 1);
    // Products and quotients are sums and differences of logarithms.
    let (mut sums, mut logarithms) = (Basis::default(), Basis::default());
    let is_new = |equation: &Equation| {
        let mut terms = vec![0.0; width];
        terms[equation.result] = -1.0;
        equation.operands.iter().for_each(|&at| terms[at] = 1.0);
        match equation.operation {
            Operation::Sum => return sums.add(terms),
            Operation::Product => {}
            Operation::Quotient | Operation::Percentage => terms[equation.operands[1]] = -1.0,
        }
        logarithms.add(terms)
    };
    all.into_iter().filter(is_new).take(limit).collect()
}

/// Linear equations in echelon form, each with the column that it eliminates.
#[derive(Default)]
struct Basis(Vec<(usize, Vec<f64>)>);

impl Basis {
    /// Returns false if `terms` is a combination of the earlier ones.
    fn add(&mut self, mut terms: Vec<f64>) -> bool {
        for (pivot, known) in &self.0 {
            let times = terms[*pivot] / known[*pivot];
            terms.iter_mut().zip(known).for_each(|(term, known)| *term -= times * known);
        }
        let Some(pivot) = terms.iter().position(|term| term.abs() > 1e-9) else { return false };
        self.0.push((pivot, terms));
        true
    }
}
