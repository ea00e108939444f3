//! Cells as hash keys: two cells make the same key exactly when they are equal.

use super::{Cell, Moment, Small, Value};

impl Cell<'_> {
    /// Appends this cell's key. No key is the start of another, so keys can be joined.
    #[inline(always)]
    pub(crate) fn write_key(self, key: &mut Vec<u8>) {
        let mut fixed = |tag: u8, high: i64, low: u32| {
            let mut bytes = [tag; 13];
            bytes[1..9].copy_from_slice(&high.to_le_bytes());
            bytes[9..].copy_from_slice(&low.to_le_bytes());
            key.extend_from_slice(&bytes);
        };
        // Tags and the end mark are bytes that UTF-8 never uses.
        match self.value {
            Value::Number(number) => {
                let Small { mantissa, exponent } = number.canonical();
                fixed(0xF5, mantissa, exponent as u32);
            }
            Value::Date(Moment { seconds, nanos }, _) => fixed(0xF6, seconds, nanos),
            Value::Time(Moment { seconds, nanos }) => fixed(0xF7, seconds, nanos),
            Value::Boolean(value) => fixed(0xF8, value.into(), 0),
            Value::NotFinite(side) => fixed(0xF9, side.map_or(0, |side| side as i64), 0),
            Value::Long { .. } => {
                let long = self.long().unwrap_or_default();
                key.extend([0xFA, long.negative.into(), long.magnitude.negative.into()]);
                key.extend([long.digits, long.magnitude.digits].join(&b'e'));
                key.push(0xFF);
            }
            Value::Text | Value::Verbatim | Value::Missing | Value::Invalid => {
                key.extend_from_slice(&self.normal_text());
                key.push(0xFF);
            }
        }
    }

    /// Like [`Cell::write_key`], for a cell that `padded` starts with. A short word is copied in one piece.
    #[inline(always)]
    pub(crate) fn write_padded_key(self, padded: &[u8], key: &mut Vec<u8>) {
        const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);
        let len = self.raw.len();
        if let (Value::Text, 1..=16, Some(word)) = (self.value, len, padded.first_chunk())
            && (u128::from_le_bytes(*word) & HIGH_BITS).trailing_zeros() as usize >= 8 * len
            && self.raw[0] > b' '
            && self.raw[len - 1] > b' '
        {
            let end = key.len() + len;
            key.extend_from_slice(word);
            key.truncate(end);
            key.push(0xFF);
        } else {
            self.write_key(key);
        }
    }
}

impl Value {
    /// The whole number that this is, if it is of everyday size. Two values have the same one
    /// exactly when they make the same key.
    #[inline]
    pub(crate) fn whole_key(self) -> Option<i64> {
        const ONE: Small = Small::USUAL_ONE;
        let Value::Number(number) = self else { return None };
        let Small { mantissa, exponent } = number.canonical();
        (exponent == ONE.exponent && mantissa % ONE.mantissa == 0)
            .then_some(mantissa / ONE.mantissa)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn padding_does_not_change_a_key(text in "[ \ta-c\u{301}é]{0,17}", after in "[ ,aé]{0,20}") {
            let (cell, padded) = (Cell { value: Value::Text, raw: text.as_bytes() }, text.clone() + &after);
            let (mut plain, mut quick) = (vec![1], vec![1]);
            cell.write_key(&mut plain);
            cell.write_padded_key(padded.as_bytes(), &mut quick);
            prop_assert_eq!(plain, quick);
        }
    }
}
