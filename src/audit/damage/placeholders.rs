//! A number such as -9999 that stands for no value. The profile decides which those are.

use super::evidence::{Claim, Detector, Observed, Suspects};
use crate::audit::doubt::cells;
use crate::profile::{ColumnProfile, looks_like_placeholder, plain_number};
use crate::read::Class;

/// In more cells than the first, and in more than one of the second, it is how the table writes a gap.
const CONVENTION: (u64, u64) = (20, 10);

/// Those of the column's extremes so far that could turn out to be placeholders.
#[derive(Default)]
pub(super) struct Placeholders(Vec<(f64, Suspects)>);

impl Detector for Placeholders {
    #[inline]
    fn see(&mut self, cell: &Observed, profile: &ColumnProfile) {
        let (number, numbers) = (cell.number, &profile.numbers);
        if cell.class != Class::Number || !numbers.is_extreme(number) {
            return;
        }
        if let Some((_, suspects)) = self.0.iter_mut().find(|(known, _)| *known == number) {
            suspects.add(cell);
        } else if looks_like_placeholder(number) {
            self.0.retain(|&(known, _)| numbers.is_extreme(known));
            let mut suspects = Suspects::default();
            suspects.add(cell);
            self.0.push((number, suspects));
        }
    }

    fn judge(&self, _: &str, profile: &ColumnProfile) -> Vec<Claim> {
        let numbers = &profile.numbers;
        let found = numbers.placeholders();
        let is_usual = |(number, _): &(f64, u64)| !found.contains(number);
        let (Some((low, _)), Some((high, _))) =
            (numbers.lowest().find(is_usual), numbers.highest().find(is_usual))
        else {
            return Vec::new();
        };
        let placeholders = self.0.iter().filter(|(number, _)| found.contains(number));
        let taken: u64 = placeholders.clone().map(|(_, suspects)| suspects.count).sum();
        let claim = format!(
            "looks like a placeholder for a missing value: the other {} with numbers run from {} to {}",
            cells(numbers.count - taken),
            plain_number(low),
            plain_number(high)
        );
        let hint =
            "it distorts sums and means; empty the cell, or list it under `missing` in your rules";
        let claim = |(_, suspects): &(f64, Suspects)| {
            let is_convention =
                suspects.count > CONVENTION.0 && suspects.count * CONVENTION.1 > profile.cells;
            Claim { is_convention, ..suspects.claim(&claim, Some(hint)) }
        };
        placeholders.map(claim).collect()
    }
}
