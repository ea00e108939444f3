//! The extremes of integers that a float would round, such as barcodes and card numbers.

use std::cmp::Ordering;

/// From here up, an integer has 16 digits.
pub(super) const LONG: f64 = 1e15;

#[derive(Default)]
pub(super) struct LongIntegers {
    pub count: u64,
    lowest: (f64, Vec<u8>),
    highest: (f64, Vec<u8>),
}

impl LongIntegers {
    #[inline(never)]
    pub(super) fn add(&mut self, number: f64, text: &[u8], times: u64) {
        if !text.strip_prefix(b"-").unwrap_or(text).iter().all(u8::is_ascii_digit) {
            return;
        }
        let is_first = self.count == 0;
        self.count += times;
        let ends = [(&mut self.lowest, Ordering::Less), (&mut self.highest, Ordering::Greater)];
        for ((own, digits), beyond) in ends {
            let by_digits = || {
                let order = (text.len(), text).cmp(&(digits.len(), digits));
                if number < 0.0 { order.reverse() } else { order }
            };
            if is_first || number.total_cmp(own).then_with(by_digits) == beyond {
                *own = number;
                text.clone_into(digits);
            }
        }
    }

    /// How the file writes a column's lowest number, if that is one of these.
    pub(super) fn lowest(&self, number: f64) -> Option<&[u8]> {
        (self.count > 0 && self.lowest.0 == number).then_some(&self.lowest.1)
    }

    pub(super) fn highest(&self, number: f64) -> Option<&[u8]> {
        (self.count > 0 && self.highest.0 == number).then_some(&self.highest.1)
    }
}
