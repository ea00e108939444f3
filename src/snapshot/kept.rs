//! The old cells that rules compare with, as the bytes that the index keeps for each entry.

use foldhash::HashMap;

use super::pair::Pair;
use crate::spill::{decode_first, encode};
use crate::value::{Cell, Small, Value};

/// A cell is one of these tags, what that needs to make its value, its length, and its text.
const TEXT: u8 = 0;
const MISSING: u8 = 1;
const NUMBER: u8 = 2;
const OTHER: u8 = 3;
/// A number that needs nothing but its text, which is a few digits.
const DIGITS: u8 = 4;
/// In place of a length that does not fit in a byte, and follows in four.
const LONG: u8 = u8::MAX;

#[derive(Default)]
pub(crate) struct KeptCells {
    /// The old columns, in ascending order.
    pub columns: Vec<usize>,
    /// After its cells, a row has this many bytes, with a bit for each compared column that was not
    /// missing.
    pub filled_len: usize,
}

impl KeptCells {
    #[inline(always)]
    pub(crate) fn write(Cell { value, raw }: Cell, row: &mut Vec<u8>) {
        match value {
            Value::Text => row.push(TEXT),
            Value::Missing => row.push(MISSING),
            Value::Number(_) if of_digits(raw) == value => row.push(DIGITS),
            Value::Number(Small { mantissa, exponent }) => {
                row.push(NUMBER);
                row.extend(mantissa.to_le_bytes());
                row.extend(exponent.to_le_bytes());
            }
            _ => {
                row.push(OTHER);
                encode(&value, row);
            }
        }
        row.push(raw.len().min(LONG.into()) as u8);
        if raw.len() >= LONG.into() {
            row.extend((raw.len() as u32).to_le_bytes());
        }
        row.extend_from_slice(raw);
    }

    /// The cell that `bytes` start with, and how many of them it takes.
    #[inline(always)]
    fn read(bytes: &[u8]) -> (Cell<'_>, usize) {
        let mut rest = bytes;
        let value = match take(&mut rest) {
            [DIGITS] => of_digits(&rest[1..][..rest[0].into()]),
            [TEXT] => Value::Text,
            [MISSING] => Value::Missing,
            [NUMBER] => {
                let mantissa = i64::from_le_bytes(take(&mut rest));
                Value::Number(Small { mantissa, exponent: i32::from_le_bytes(take(&mut rest)) })
            }
            _ => {
                let value;
                (value, rest) = decode_first(rest);
                value
            }
        };
        let len = match take(&mut rest) {
            [LONG] => u32::from_le_bytes(take(&mut rest)) as usize,
            [len] => len.into(),
        };
        (Cell { value, raw: &rest[..len] }, bytes.len() - rest.len() + len)
    }

    /// The row that `bytes` start with.
    pub(super) fn row_in<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        let len = self.columns.iter().fold(0, |len, _| len + KeptCells::read(&bytes[len..]).1);
        &bytes[..len + self.filled_len]
    }
}

/// The kept cells of the old rows that one block's rows stand for. They are copied when they are
/// found, because a second visit to the snapshot would wait for memory again.
#[derive(Default)]
pub(crate) struct OldRows {
    bytes: Vec<u8>,
    /// By record, and then by kept column.
    starts: Vec<Option<usize>>,
    /// Where each long row starts, by entry. A key that repeats must not copy one many times.
    long_rows: HashMap<Option<usize>, usize>,
    /// By record, the bits that follow its cells. Only an edited row has any set.
    filled: Vec<u8>,
    /// Whether the pairing has shown that no two rows of the whole new table have the same key.
    pub are_keys_distinct: bool,
}

impl OldRows {
    const LONG_ROW_BYTES: usize = 1 << 10;

    pub(crate) fn reset(&mut self, kept: &KeptCells, records: usize) {
        self.bytes.clear();
        self.long_rows.clear();
        self.starts.clear();
        self.starts.resize(records * kept.columns.len(), None);
        self.filled.clear();
        self.filled.resize(records * kept.filled_len, 0);
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, kept: &KeptCells, record: usize, pair: Pair, row: &[u8]) {
        let starts = &mut self.starts[record * kept.columns.len()..][..kept.columns.len()];
        let (end, mut len) = (self.bytes.len(), 0);
        for start in &mut *starts {
            *start = Some(end + len);
            len += KeptCells::read(&row[len..]).1;
        }
        if pair.is_edited {
            let bits = &row[len..][..kept.filled_len];
            self.filled[record * bits.len()..][..bits.len()].copy_from_slice(bits);
        }
        let first = if len < Self::LONG_ROW_BYTES {
            end
        } else {
            *self.long_rows.entry(pair.entry()).or_insert(end)
        };
        if first == end {
            self.bytes.extend_from_slice(&row[..len]);
        } else {
            starts.iter_mut().flatten().for_each(|start| *start -= end - first);
        }
    }

    /// The places among the compared columns in which an edited row had a value.
    pub(crate) fn filled(&self, kept: &KeptCells, record: usize) -> impl Iterator<Item = usize> {
        let bits = &self.filled[record * kept.filled_len..][..kept.filled_len];
        (0..8 * bits.len()).filter(|at| bits[at / 8] >> (at % 8) & 1 == 1)
    }

    /// The cell in the kept column at `at`. It is missing in a new row.
    #[inline(always)]
    pub(crate) fn cell(&self, kept: &KeptCells, record: usize, at: usize) -> Cell<'_> {
        match self.starts.get(record * kept.columns.len() + at) {
            Some(&Some(start)) => KeptCells::read(&self.bytes[start..]).0,
            _ => Cell::MISSING,
        }
    }
}

/// What `text` means if it is a few digits. `write` compares that with what it does mean.
#[inline(always)]
fn of_digits(text: &[u8]) -> Value {
    const MOST_DIGITS: usize = 8;
    if text.len() > MOST_DIGITS {
        return Value::Invalid;
    }
    let whole = text.iter().fold(0, |whole, digit| 10 * whole + i64::from(digit & 0xF));
    Value::Number(Small { mantissa: whole * Small::USUAL_ONE.mantissa, ..Small::USUAL_ONE })
}

#[inline(always)]
fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect("`write` wrote a whole cell");
    *bytes = rest;
    *first
}

#[test]
fn cells_come_back_and_a_long_row_is_copied_once() {
    let long = "x".repeat(5000);
    let texts = ["12", "012", "-3", "1.5", "123456789", "1e3", "", "2024-01-31", &long];
    let cells = texts.map(|text| Cell::untyped(text.as_bytes(), crate::value::Notation::POINT));
    let kept = KeptCells { columns: Vec::from_iter(0..cells.len()), ..KeptCells::default() };
    let (mut row, mut old) = (Vec::new(), OldRows::default());
    cells.iter().for_each(|&cell| KeptCells::write(cell, &mut row));
    old.reset(&kept, 3);
    [0, 2].into_iter().for_each(|record| old.add(&kept, record, Pair::default(), &row));
    for (at, cell) in cells.iter().enumerate() {
        let [first, new, again] = [0, 1, 2].map(|record| old.cell(&kept, record, at));
        assert_eq!([first.value, new.value, again.value], [cell.value, Value::Missing, cell.value]);
        assert_eq!([first.raw, again.raw], [cell.raw; 2]);
    }
    assert_eq!(old.bytes.len(), row.len());
}
