//! Numbers that stand for "no value", such as -9999.

use super::NumberProfile;

/// Fewer numbers than this say too little about where a column ends.
const MIN_OTHERS: u64 = 10;

/// The ends of integer types, and the fill values of NetCDF and of raster files.
const FILL_VALUES: [f64; 11] = [
    32767.0,
    32768.0,
    65535.0,
    2_147_483_647.0,
    2_147_483_648.0,
    4_294_967_295.0,
    1e20,
    1e30,
    9.96921e36,
    1e38,
    3.4028235e38,
];

impl NumberProfile {
    /// The extreme numbers that look like a placeholder and stand far apart from all the others,
    /// from the lowest up. Neither sign is enough alone: 999 is a price, and long tails are common.
    pub(crate) fn placeholders(&self) -> Vec<f64> {
        let lowest: Vec<(f64, u64)> = self.lowest().collect();
        let highest: Vec<(f64, u64)> = self.highest().collect();
        let mut found = self.placeholders_among(&lowest, &highest);
        found.extend(self.placeholders_among(&highest, &lowest));
        found.sort_unstable_by(f64::total_cmp);
        found.dedup();
        found
    }

    /// `end` and `other_end` each run from the outside in.
    fn placeholders_among(&self, end: &[(f64, u64)], other_end: &[(f64, u64)]) -> Vec<f64> {
        let end_numbers: Vec<f64> = end.iter().map(|&(number, _)| number).collect();
        let far = other_end
            .iter()
            .map(|&(number, _)| number)
            .find(|&number| !looks_like_placeholder(number));
        let codes =
            end_numbers.iter().take_while(|&&number| looks_like_placeholder(number)).count();
        // 97, 98 and 998 are codes beside 99 and 999, or where they recur.
        if let [(number @ 97.0..999.0, 1), ..] = end
            && !number.to_string().ends_with('9')
        {
            return Vec::new();
        }
        // The longest run wins, as 9998 and 9999 stand apart only together.
        for length in (1..=codes).rev() {
            let (outer, inner) = end_numbers.split_at(length);
            let others = self.count - end[..length].iter().map(|&(_, times)| times).sum::<u64>();
            if others >= MIN_OTHERS && stands_apart(outer[length - 1], inner, far) {
                return outer.to_vec();
            }
        }
        Vec::new()
    }
}

/// Whether a number is written as placeholders are: 99, -999.9, 9998, -8888, -1 or a fill value.
pub(crate) fn looks_like_placeholder(number: f64) -> bool {
    let size = number.abs();
    let is_fill = |fill: &f64| size == *fill || (*fill > 1e19 && (size / fill - 1.0).abs() < 1e-3);
    if number == -1.0 || number == -9.0 || FILL_VALUES.iter().any(is_fill) {
        return true;
    }
    // Each new id is an extreme, and nearly all are told by their last two digits.
    let ends_otherwise =
        size < 1e15 && size.fract() == 0.0 && ![77, 88, 97, 98, 99].contains(&(size as u64 % 100));
    if (size < 97.0 && number > -9.9) || ends_otherwise {
        return false;
    }
    let digits = size.to_string().replace('.', "");
    let (head, last) = digits.split_at(digits.len() - 1);
    let is_all = |digit: char| digits.len() >= 3 && digits.chars().all(|each| each == digit);
    let is_nines = head.chars().all(|digit| digit == '9') && "789".contains(last);
    is_nines || is_all('8') || is_all('7')
}

/// `inner` are the next numbers from `code` inwards, and `far` is the column's other end.
fn stands_apart(code: f64, inner: &[f64], far: Option<f64>) -> bool {
    let (Some(&edge), Some(&last)) = (inner.first(), inner.last()) else { return false };
    let gap = (code - edge).abs();
    if code < 0.0 && edge >= 0.0 {
        // The only negative number. In a scale such as -1, 0, 1, 2 it is one more step.
        let step = (last - edge) / (inner.len() - 1).max(1) as f64;
        return code <= -97.0 || (inner.len() > 1 && gap >= 5.0 * step);
    }
    if code.abs() < 2.0 * edge.abs() {
        return false;
    }
    let span = far.map_or(0.0, |far| (far - edge).abs());
    match code.abs() {
        // A number this short is often a true one.
        ..10.0 => false,
        ..100.0 => span > 0.0 && gap >= 4.0 * span,
        _ => gap >= 2.0 * span || (code < 0.0 && code.abs() >= 10.0 * edge.abs()),
    }
}
