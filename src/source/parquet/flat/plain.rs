//! Values in the plain encoding, to which all others are brought, and their text.

use std::io;
use std::ops::Range;

use bytes::Bytes;
use parquet::basic::Type;

use super::digits::{self, SLOT_BYTES, Slot, UNSCALED};
use crate::source::parquet::encodings::even_length;
use crate::source::parquet::errors::too_large;
use crate::source::parquet::values::{Meaning, Stored};
use crate::source::{CellKind, Entries};

/// What the values of a column are.
#[derive(Clone, Copy)]
pub(super) struct ValueType {
    pub stored: Type,
    pub meaning: Meaning,
    /// In bytes, unless each value has its own. A boolean takes one here.
    pub width: Option<usize>,
}

pub(super) struct Plain {
    pub of: ValueType,
    pub bytes: Bytes,
    /// Where each value is, if they have no fixed width. Only their lengths lie between them.
    pub spans: Vec<Range<u32>>,
}

impl Plain {
    /// Takes `count` values from the start of a page that has been checked to hold them.
    pub(super) fn split_from(page: &mut Bytes, count: usize, of: ValueType) -> Plain {
        if let Some(width) = of.width {
            return Plain { of, bytes: page.split_to(count * width), spans: Vec::new() };
        }
        let (mut end, bytes) = (0, &page[..]);
        let mut next = |len: u32| {
            end += 4 + len;
            end - len..end
        };
        let spans: Vec<_> = match even_length(bytes, count) {
            Some(len) => (0..count).map(|_| next(len)).collect(),
            None => {
                let mut last = 0..0;
                let after = |_| {
                    last = next(u32::from_le_bytes(array(&bytes[last.end as usize..])));
                    last.clone()
                };
                (0..count).map(after).collect()
            }
        };
        Plain { of, bytes: page.split_to(end as usize), spans }
    }

    pub(super) fn collect<'a>(values: impl Iterator<Item = Stored<'a>>, of: ValueType) -> Plain {
        let (mut bytes, mut spans) = (Vec::new(), Vec::new());
        for value in values {
            match value {
                Stored::Boolean(value) => bytes.push(value.into()),
                Stored::Int32(number) => bytes.extend(number.to_le_bytes()),
                Stored::Int64(number) => bytes.extend(number.to_le_bytes()),
                Stored::Int96(words) => bytes.extend(words.map(u32::to_le_bytes).as_flattened()),
                Stored::Float(number) => bytes.extend(number.to_le_bytes()),
                Stored::Double(number) => bytes.extend(number.to_le_bytes()),
                Stored::Bytes(value) if of.width.is_some() => bytes.extend(value),
                Stored::Bytes(value) => {
                    bytes.extend((value.len() as u32).to_le_bytes());
                    spans.push(bytes.len() as u32..(bytes.len() + value.len()) as u32);
                    bytes.extend(value);
                }
            }
        }
        Plain { of, bytes: bytes.into(), spans }
    }

    pub(super) fn len(&self) -> usize {
        self.of.width.map_or(self.spans.len(), |width| self.bytes.len() / width)
    }

    #[inline]
    pub(super) fn get(&self, at: usize) -> Stored<'_> {
        let bytes = match self.of.width {
            Some(width) => &self.bytes[at * width..][..width],
            None => &self.bytes[self.spans[at].start as usize..self.spans[at].end as usize],
        };
        match self.of.stored {
            Type::BOOLEAN => Stored::Boolean(bytes[0] == 1),
            Type::INT32 => Stored::Int32(i32::from_le_bytes(array(bytes))),
            Type::INT64 => Stored::Int64(i64::from_le_bytes(array(bytes))),
            Type::INT96 => {
                Stored::Int96([0, 4, 8].map(|at| u32::from_le_bytes(array(&bytes[at..]))))
            }
            Type::FLOAT => Stored::Float(f32::from_le_bytes(array(bytes))),
            Type::DOUBLE => Stored::Double(f64::from_le_bytes(array(bytes))),
            Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => Stored::Bytes(bytes),
        }
    }

    /// About the bytes of their text. Only a decimal's can be far longer than what is stored.
    pub(super) fn text_size(&self) -> usize {
        let places = if let Meaning::Decimal { scale } = self.of.meaning { scale } else { 0 };
        self.bytes.len() + self.len() * places
    }

    pub(super) fn entries(&self) -> io::Result<Entries> {
        let entries = match (self.of.stored, self.of.meaning) {
            (Type::INT32, Meaning::Plain) => {
                self.integers(|bytes| i32::from_le_bytes(bytes).into())?
            }
            (Type::INT64, Meaning::Plain) => self.integers(i64::from_le_bytes)?,
            (Type::DOUBLE, _) => {
                let numbers =
                    self.bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes));
                let scaled = Vec::from_iter(numbers.map(digits::scale_float));
                self.with_scaled(
                    self.numbers(scaled.iter().copied(), digits::write_scaled),
                    scaled,
                )?
            }
            (Type::BYTE_ARRAY, Meaning::Text) if self.is_text_throughout() => Entries {
                text: self.bytes.to_vec(),
                spans: self.spans.clone(),
                kinds: vec![CellKind::Text; self.len()],
                ..Entries::default()
            },
            _ => self.one_by_one()?,
        };
        match u32::try_from(entries.text.len()) {
            Ok(_) => Ok(entries),
            Err(_) => Err(too_large("a value has more than 4 GiB of text")),
        }
    }

    /// This defines the text. The other ways are shortcuts.
    fn one_by_one(&self) -> io::Result<Entries> {
        let (mut entries, mut scratch) = (Entries::default(), String::new());
        for at in 0..self.len() {
            entries.push(self.of.meaning.cell(self.get(at), &mut scratch)?);
        }
        Ok(entries)
    }

    /// Whether one pass shows that all values are UTF-8. No character can run from one value into
    /// the next if the lengths between them are ASCII.
    fn is_text_throughout(&self) -> bool {
        let lengths = self.spans.iter().fold(0, |bits, span| bits | (span.end - span.start));
        lengths.to_le_bytes().is_ascii() && simdutf8::basic::from_utf8(&self.bytes).is_ok()
    }

    fn integers<const WIDTH: usize>(
        &self,
        read: impl Fn([u8; WIDTH]) -> i64,
    ) -> io::Result<Entries> {
        let numbers = self.bytes.as_chunks().0.iter().map(|&bytes| read(bytes));
        let scaled = numbers.clone().map(digits::scale_integer).collect();
        let entries = self.numbers(numbers, digits::write_integer);
        self.with_scaled(Entries { are_whole: true, ..entries }, scaled)
    }

    /// Gives `write` a slot for each number.
    #[inline(never)]
    fn numbers(
        &self,
        numbers: impl ExactSizeIterator<Item = i64>,
        write: impl Fn(i64, &mut Slot) -> Range<u32>,
    ) -> Entries {
        let kinds = vec![CellKind::Number; numbers.len()];
        // A parser loads a whole word at the last number too.
        let mut text = vec![0; numbers.len() * SLOT_BYTES + 8];
        let slots = numbers.zip(text.as_chunks_mut().0).enumerate();
        let spans = Vec::from_iter(slots.map(|(at, (number, slot))| {
            let (Range { start, end }, slot_start) =
                (write(number, slot), (at * SLOT_BYTES) as u32);
            slot_start + start..slot_start + end
        }));
        Entries { text, spans, kinds, ..Entries::default() }
    }

    /// Adds `scaled`, if all numbers are. If not, some slots may be empty, and those get their text.
    fn with_scaled(&self, mut entries: Entries, scaled: Vec<i64>) -> io::Result<Entries> {
        if !scaled.contains(&UNSCALED) {
            return Ok(Entries { scaled, ..entries });
        }
        let mut scratch = String::new();
        for at in 0..entries.spans.len() {
            if entries.spans[at].is_empty() {
                let cell = self.of.meaning.cell(self.get(at), &mut scratch)?;
                (entries.spans[at], entries.kinds[at]) = (entries.add_text(cell.text), cell.kind);
            }
        }
        Ok(entries)
    }
}

#[inline(always)]
fn array<const LEN: usize>(bytes: &[u8]) -> [u8; LEN] {
    *bytes.first_chunk().expect("a value has the width of its type")
}

#[test]
fn a_character_cannot_borrow_a_byte_from_the_length_of_the_next_value() {
    let of = ValueType { stored: Type::BYTE_ARRAY, meaning: Meaning::Text, width: None };
    let plain = Plain::collect([&b"\xc3"[..], &[b'a'; 0xA9]].map(Stored::Bytes).into_iter(), of);
    assert!(str::from_utf8(&plain.bytes).is_ok() && plain.entries().is_err());
}
