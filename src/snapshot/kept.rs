//! The old cells that rules compare with, as the bytes that the index keeps for each entry.

use crate::value::{Cell, Small, Value};

/// A cell is one of these tags, what that needs to make its value, its length, and its text.
const TEXT: u8 = 0;
const MISSING: u8 = 1;
const NUMBER: u8 = 2;
const OTHER: u8 = 3;
/// In place of a length that does not fit in a byte, and follows in four.
const LONG: u8 = u8::MAX;

#[derive(Default)]
pub(crate) struct KeptCells {
    /// The old columns, in ascending order.
    pub columns: Vec<usize>,
    other_values: Vec<Value>,
}

impl KeptCells {
    #[inline(always)]
    pub(crate) fn write(&mut self, Cell { value, raw }: Cell, row: &mut Vec<u8>) {
        match value {
            Value::Text => row.push(TEXT),
            Value::Missing => row.push(MISSING),
            Value::Number(Small { mantissa, exponent }) => {
                row.push(NUMBER);
                row.extend(mantissa.to_le_bytes());
                row.extend(exponent.to_le_bytes());
            }
            _ => {
                row.push(OTHER);
                row.extend(self.other_values.len().to_le_bytes());
                self.other_values.push(value);
            }
        }
        row.push(raw.len().min(LONG.into()) as u8);
        if raw.len() >= LONG.into() {
            row.extend((raw.len() as u32).to_le_bytes());
        }
        row.extend_from_slice(raw);
    }

    /// Lists where each cell but the first starts in `row`. A new row gets zeros.
    #[inline(always)]
    pub(crate) fn locate(&self, row: Option<&[u8]>, starts: &mut Vec<u32>) {
        let mut start = 0;
        for _ in 1..self.columns.len() {
            start += row.map_or(0, |row| self.read(&row[start..]).1);
            starts.push(start as u32);
        }
    }

    /// The cell that `bytes` start with, and how many of them it takes.
    #[inline(always)]
    pub(crate) fn read<'a>(&self, bytes: &'a [u8]) -> (Cell<'a>, usize) {
        let mut rest = bytes;
        let value = match take(&mut rest) {
            [TEXT] => Value::Text,
            [MISSING] => Value::Missing,
            [NUMBER] => {
                let mantissa = i64::from_le_bytes(take(&mut rest));
                Value::Number(Small { mantissa, exponent: i32::from_le_bytes(take(&mut rest)) })
            }
            _ => self.other_values[usize::from_le_bytes(take(&mut rest))],
        };
        let len = match take(&mut rest) {
            [LONG] => u32::from_le_bytes(take(&mut rest)) as usize,
            [len] => len.into(),
        };
        (Cell { value, raw: &rest[..len] }, bytes.len() - rest.len() + len)
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&self.other_values[..])
    }
}

#[inline(always)]
fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect("`write` wrote a whole cell");
    *bytes = rest;
    *first
}
