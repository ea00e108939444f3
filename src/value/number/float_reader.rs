//! Long floats, read eight digits at a time on any processor.

use super::Notation;
use super::digits::{digits_before, first_digits, split_exponent, word_at};
use super::small::POWERS;
use crate::value::Small;

/// Reads `-1.2345678901234567e-05`, `1,234,567.89` and their like, looking at whole words of the
/// text around them.
#[derive(Clone, Copy)]
pub(crate) struct FloatReader {
    /// `None` if numbers have neither a fraction nor an exponent.
    point: Option<u8>,
    thousands: Option<u8>,
}

impl FloatReader {
    /// A `notation` whose point is a digit stands for integers only.
    pub(crate) fn new(notation: Notation) -> FloatReader {
        let usual = |mark: &u8| b".,' _".contains(mark);
        let thousands = notation.thousands.and_then(|mark| u8::try_from(mark).ok()).filter(usual);
        let point = Some(notation.point).filter(|point| usual(point) && thousands != Some(*point));
        FloatReader { point, thousands }
    }

    /// The decimal point, if numbers have one and their digits are not grouped.
    #[cfg(target_arch = "x86_64")]
    pub(crate) fn only_mark(self) -> Option<u8> {
        self.point.filter(|_| self.thousands.is_none())
    }

    /// The number in `text[start..end]`. `None` leaves it to the plain parser.
    #[inline(always)]
    pub(crate) fn read(self, text: &[u8], start: usize, end: usize) -> Option<Small> {
        let is_negative = *text.get(start)? == b'-';
        let from = start + usize::from(is_negative);
        let (mut size, after_whole) = self.read_whole(text, from, end)?;
        let mut exponent = 0;
        if after_whole != end {
            let (point, (to, power)) = (self.point?, split_exponent(text, after_whole, end)?);
            exponent = power;
            if after_whole < to {
                let count = to - after_whole - 1;
                let fraction =
                    digits_before(text, to, count).filter(|_| text[after_whole] == point)?;
                let scale = POWERS.get(count).map_or(u64::MAX, |&power| power as u64);
                size = size.checked_mul(scale)?.checked_add(fraction)?;
                exponent -= count as i32;
            }
        }
        let size = i64::try_from(size).ok()?;
        let mantissa = std::hint::select_unpredictable(is_negative, -size, size);
        Some(Small { mantissa, exponent }.canonical())
    }

    /// The digits before the point, of which there must be one, and where they end.
    #[inline(always)]
    fn read_whole(self, text: &[u8], from: usize, end: usize) -> Option<(u64, usize)> {
        let (mut size, mut count) = first_digits(word_at(text, from)?);
        let mut at = from + count;
        while count == 8 && at < end {
            let more;
            (more, count) = first_digits(word_at(text, at)?);
            size = size.checked_mul(POWERS[count] as u64)?.checked_add(more)?;
            at += count;
        }
        if let Some(mark) = self.thousands.filter(|_| (1..=3).contains(&(at - from))) {
            while at < end && text[at] == mark {
                let (group, 3) = first_digits(word_at(text, at + 1)?) else { return None };
                size = size.checked_mul(1000)?.checked_add(group)?;
                at += 4;
            }
        }
        (from < at && at <= end).then_some((size, at))
    }
}
