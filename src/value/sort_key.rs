//! Cells as bytes that sort as the cells do, for sorting on disk.

use std::cmp::Ordering;

use super::{Cell, Moment, Small, Value};

/// The first byte of a number.
const MINUS_INFINITY: u8 = 0;
const NEGATIVE: u8 = 1;
const ZERO: u8 = 2;
const POSITIVE: u8 = 3;
const INFINITY: u8 = 4;

impl Cell<'_> {
    /// Appends bytes that compare as [`Cell::order`] does, wherever that gives an order. Among cells
    /// of one kind, no key is the start of another, so keys can be joined.
    pub(crate) fn write_sort_key(self, key: &mut Vec<u8>) {
        match self.value {
            Value::Number(number) => write_small(number, key),
            Value::Long { .. } => {
                let long = self.long().unwrap_or_default();
                let magnitude = (long.magnitude.negative, &long.magnitude.digits[..]);
                write_number(long.negative, magnitude, &long.digits, key);
            }
            Value::NotFinite(Some(Ordering::Less)) => key.push(MINUS_INFINITY),
            Value::NotFinite(_) => key.push(INFINITY),
            Value::Date(Moment { seconds, nanos }, _) | Value::Time(Moment { seconds, nanos }) => {
                key.extend((seconds ^ i64::MIN).to_be_bytes());
                key.extend(nanos.to_be_bytes());
            }
            Value::Boolean(value) => key.push(value.into()),
            Value::Text | Value::Verbatim | Value::Missing | Value::Invalid => {
                // UTF-8 never uses the highest byte, which leaves the lowest free for the end.
                key.extend(self.normal_text().iter().map(|byte| byte.saturating_add(1)));
                key.push(0);
            }
        }
    }
}

fn write_small(Small { mantissa, exponent }: Small, key: &mut Vec<u8>) {
    let (mut digits, mut power) = (itoa::Buffer::new(), itoa::Buffer::new());
    let digits = digits.format(mantissa.unsigned_abs());
    let magnitude = i64::from(exponent) + digits.len() as i64;
    let power = power.format(magnitude.unsigned_abs()).trim_start_matches('0');
    let digits = digits.trim_end_matches('0');
    write_number(mantissa < 0, (magnitude < 0, power.as_bytes()), digits.as_bytes(), key);
}

/// The number is ±0.`digits` × 10^±`power`, with no needless zero in either.
fn write_number(
    is_negative: bool,
    (is_fraction, power): (bool, &[u8]),
    digits: &[u8],
    key: &mut Vec<u8>,
) {
    if digits.is_empty() {
        return key.push(ZERO);
    }
    key.push(if is_negative { NEGATIVE } else { POSITIVE });
    let size = key.len();
    key.push(u8::from(!is_fraction));
    // A longer power is a greater one.
    key.extend(std::iter::repeat_n(u8::MAX, power.len() / 255).chain([(power.len() % 255) as u8]));
    key.extend_from_slice(power);
    reverse_order(is_fraction, &mut key[size + 1..]);
    key.extend_from_slice(digits);
    key.push(0);
    reverse_order(is_negative, &mut key[size..]);
}

fn reverse_order(is_wanted: bool, bytes: &mut [u8]) {
    if is_wanted {
        bytes.iter_mut().for_each(|byte| *byte = !*byte);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;
    use crate::value::{Kind, Missing, Notation, Parser};

    const NUMBER: &str = "-?[0-2]{1,2}(\\.[019]{1,2}|\\.1{20}[01])?(e-?[019]{1,2}|e-?1{25}[01])?";
    const DATE: &str = "(1969|2024)-01-0[12](T0[01]:00:00(\\.5)?(Z|\\+01:00))?";

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn keys_sort_as_their_cells_do(
            texts in prop_oneof![[NUMBER, NUMBER], [DATE, DATE], ["x[ab\u{301}á]{0,3}", "x[ab\u{301}á]{0,3}"]],
        ) {
            let parser = Parser { kind: &Kind::Sortable, missing: &Missing::default(), notation: Notation::POINT };
            let cells = texts.each_ref().map(|text| Cell { value: parser.parse(text.as_bytes()), raw: text.as_bytes() });
            let [a, b] = cells.map(|cell| {
                let mut key = Vec::new();
                cell.write_sort_key(&mut key);
                key
            });
            prop_assert_eq!(Some(a.cmp(&b)), cells[0].order(cells[1]));
            prop_assert!(a == b || !(a.starts_with(&b) || b.starts_with(&a)));
        }
    }
}
