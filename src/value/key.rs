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
