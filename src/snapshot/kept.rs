//! The old cells that rules compare with. They are read at random places, so those of one row lie
//! side by side, and large chunks have huge pages.

use std::hint::black_box;

use super::index::Pair;
use crate::keys::Pages;
use crate::value::{Cell, Small, Value};

const CHUNK_BYTES: std::ops::RangeInclusive<usize> = 1 << 12..=4 << 20;

/// A cell is one of these tags, what that needs to make its value, its length, and its text.
const TEXT: u8 = 0;
const MISSING: u8 = 1;
const NUMBER: u8 = 2;
const OTHER: u8 = 3;
/// In place of a length that does not fit in a byte, and follows in four.
const LONG: u8 = u8::MAX;

/// Where a cell starts.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    chunk: u32,
    offset: u32,
}

#[derive(Default)]
pub(crate) struct KeptCells {
    /// The old columns, in ascending order.
    pub columns: Vec<usize>,
    /// By entry.
    rows: Vec<Address>,
    chunks: Vec<Pages<u8>>,
    used_in_last: usize,
    bytes: usize,
    other_values: Vec<Value>,
    row: Vec<u8>,
}

impl KeptCells {
    /// Adds the next entry. `cell` gives its cell in each kept column.
    #[inline]
    pub(crate) fn push<'a>(&mut self, cell: impl Fn(usize) -> Cell<'a>) {
        let row = &mut self.row;
        row.clear();
        for Cell { value, raw } in self.columns.iter().map(|&column| cell(column)) {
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
        if self.chunks.last().is_none_or(|last| last.len() < self.used_in_last + row.len()) {
            let usual =
                self.bytes.next_power_of_two().clamp(*CHUNK_BYTES.start(), *CHUNK_BYTES.end());
            self.chunks.push(Pages::zeroed(usual.max(row.len())));
            self.used_in_last = 0;
        }
        let (chunk, offset) = (self.chunks.len() - 1, self.used_in_last);
        self.chunks[chunk][offset..][..row.len()].copy_from_slice(row);
        self.rows.push(Address { chunk: chunk as u32, offset: offset as u32 });
        self.used_in_last += row.len();
        self.bytes += row.len();
    }

    /// Lists the address of each kept cell, pair after pair, and brings those cells into the cache.
    pub(crate) fn locate(&self, pairs: &[Pair], cells: &mut Vec<Option<Address>>) {
        cells.clear();
        if self.columns.is_empty() {
            return;
        }
        // In loops of their own, the processor waits for many loads at once.
        let rows = Vec::from_iter(pairs.iter().map(|pair| Some(self.rows[pair.entry()?])));
        let ends =
            |&row: &Address| self.bytes_at(row)[0] | self.bytes_at(row).get(32).unwrap_or(&0);
        black_box(rows.iter().flatten().map(ends).fold(0, |all, bytes| all | bytes));
        for mut next in rows {
            for _ in &self.columns {
                cells.push(next);
                if let Some(address) = &mut next {
                    address.offset += self.read(*address).1 as u32;
                }
            }
        }
    }

    /// The cell, and how many bytes it takes.
    #[inline(always)]
    pub(crate) fn read(&self, address: Address) -> (Cell<'_>, usize) {
        let all = self.bytes_at(address);
        let mut rest = all;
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
        (Cell { value, raw: &rest[..len] }, all.len() - rest.len() + len)
    }

    #[inline(always)]
    fn bytes_at(&self, address: Address) -> &[u8] {
        &self.chunks[address.chunk as usize][address.offset as usize..]
    }

    pub(super) fn memory(&self) -> usize {
        self.bytes + size_of_val(&self.rows[..]) + size_of_val(&self.other_values[..])
    }
}

#[inline(always)]
fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect("`push` wrote a whole cell");
    *bytes = rest;
    *first
}
