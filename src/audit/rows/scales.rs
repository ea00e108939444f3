//! A number in another unit: off by a factor of 100 or 1,000 from a tight column.

use bigdecimal::BigDecimal;

use super::reading::is_named_as_code;
use crate::audit::doubt::{Cells, Doubt, cells};
use crate::audit::stretch::{Distinct, Stretch};
use crate::profile::plain_number;
use crate::read::Class;
use crate::value::Cell;

const MIN_NUMBERS: u64 = 20;
const MIN_DIFFERENT: usize = 5;
const NUMBERS_A_STRAY: u64 = 20;
/// In a tight column, the greatest number is at most so many times the least.
const TIGHT: f64 = 20.0;
/// A stray is so many times beyond the nearest of the others.
const GAP: f64 = 8.0;

pub(crate) fn wrong_scales(stretch: &Stretch) -> Vec<Doubt> {
    (0..stretch.columns.len()).flat_map(|at| of_column(stretch, at).unwrap_or_default()).collect()
}

fn of_column(stretch: &Stretch, at: usize) -> Option<Vec<Doubt>> {
    let column = Some(&stretch.columns[at]).filter(|column| !is_named_as_code(column))?;
    if column.cells_of(Class::Number) < MIN_NUMBERS {
        return None;
    }
    // A value of any other class has the number 0.
    let counted = column.counted().map(|(count, meaning)| (count, meaning.number));
    let counted = counted.filter(|&(_, number)| number != 0.0);
    let (mut all, mut logarithms) = (0, 0.0);
    for (count, number) in counted.clone() {
        all += count;
        logarithms += count as f64 * number.abs().ln();
    }
    if all < MIN_NUMBERS || all * 2 < column.filled() {
        return None;
    }
    // The mean of the logarithms lies among the usual numbers, as a few strays hardly move it.
    let centre = (logarithms / all as f64).exp();
    let is_usual = |number: f64| (centre / TIGHT..centre * TIGHT).contains(&number);
    let (mut low, mut high, mut usual, mut different) = (f64::INFINITY, 0.0_f64, 0, 0);
    for (count, number) in counted.filter(|&(_, number)| is_usual(number)) {
        (low, high) = (low.min(number), high.max(number));
        (usual, different) = (usual + count, different + 1);
        if high > TIGHT * low {
            return None;
        }
    }
    if usual == all || (all - usual) * NUMBERS_A_STRAY > usual || different < MIN_DIFFERENT {
        return None;
    }
    let numbers = || column.values_of(Class::Number).filter(|value| value.number != 0.0);
    let is_usual = |value: &Distinct| is_usual(value.number);
    let decimals = numbers().filter(is_usual).map(|value| stretch.decimals(value.text)).max()?;
    let doubt = |value: Distinct| {
        let fits = |&power: &i32| (low..=high).contains(&(value.number * 10_f64.powi(power)));
        let powers = Vec::from_iter([-2, -3, 2, 3].into_iter().filter(fits));
        // A small count is seldom a slip, as a quiet day or a first id has one too.
        let may_be_count = value.number.fract() == 0.0 && high > 3.0 * low;
        let is_far = value.number > GAP * high || (value.number * GAP < low && !may_be_count);
        let &power = powers.first().filter(|_| is_far)?;
        let factor = Vec::from_iter(
            powers.iter().map(|power| if power.abs() == 2 { "100" } else { "1,000" }),
        );
        let size = if power < 0 { "large" } else { "small" };
        let claim = format!(
            "may be {} times too {size}: {} run from {} to {}",
            factor.join(" or "),
            cells(usual),
            plain_number(low),
            plain_number(high)
        );
        let right = Cell::untyped(value.text, stretch.notation)
            .decimal()
            .filter(|_| powers.len() == 1)
            .map(|number| {
                let number =
                    (number.big() * BigDecimal::new(1.into(), -i64::from(power))).normalized();
                number
                    .to_plain_string()
                    .replace('.', &char::from(stretch.notation.point).to_string())
            });
        let right = right.filter(|right| stretch.decimals(right.as_bytes()) <= decimals);
        Some(
            Doubt::new(at, Cells::Values(vec![value.id]), claim, 0.85)
                .suggesting(right.as_ref().map(String::as_bytes)),
        )
    };
    // If some far numbers have no such cause, the column has a long tail.
    numbers()
        .filter(|value| {
            !is_usual(value)
                && value.number > 0.0
                && !crate::profile::looks_like_placeholder(value.number)
        })
        .map(doubt)
        .collect()
}
