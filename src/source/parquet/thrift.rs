//! Enough of Thrift's compact protocol to read a page's header, and to look over the footer.

use std::io::{self, Read};

use super::errors::{damaged, ensure};

pub(super) const TRUE: u8 = 1;
pub(super) const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
pub(super) const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
pub(super) const BINARY: u8 = 8;
pub(super) const LIST: u8 = 9;
const SET: u8 = 10;
const MAP: u8 = 11;
pub(super) const STRUCT: u8 = 12;
const UUID: u8 = 13;

/// Parquet's own structs nest eight deep.
const MAX_DEPTH: usize = 32;
const MALFORMED: &str = "its metadata is malformed";

/// Each method takes the `kind` that the value claims to have, and fails on the wrong one.
pub(super) struct Thrift<R> {
    input: R,
    depth: usize,
    /// How many have been read or skipped.
    pub structs: u64,
}

impl<R: Read> Thrift<R> {
    pub(super) fn new(input: R) -> Thrift<R> {
        Thrift { input, depth: 0, structs: 0 }
    }

    /// Calls `read` with the id and the kind of each field, which it must read or skip.
    pub(super) fn fields(
        &mut self,
        kind: u8,
        mut read: impl FnMut(&mut Self, i64, u8) -> io::Result<()>,
    ) -> io::Result<()> {
        ensure(kind == STRUCT, MALFORMED)?;
        self.structs += 1;
        let mut id = 0i64;
        while let head @ 1.. = byte(&mut self.input)? {
            id = match head >> 4 {
                0 => zigzag(&mut self.input)?,
                step => id.saturating_add(step.into()),
            };
            ensure(i16::try_from(id).is_ok(), MALFORMED)?;
            self.nested(|thrift| read(thrift, id, head & 15))?;
        }
        Ok(())
    }

    /// Calls `read` with the kind of each item of a list.
    pub(super) fn items(
        &mut self,
        kind: u8,
        mut read: impl FnMut(&mut Self, u8) -> io::Result<()>,
    ) -> io::Result<()> {
        ensure(matches!(kind, LIST | SET), MALFORMED)?;
        let head = byte(&mut self.input)?;
        let len = if head >> 4 == 15 { varint(&mut self.input)? } else { u64::from(head >> 4) };
        (0..len).try_for_each(|_| self.nested(|thrift| read(thrift, item_kind(head & 15))))
    }

    pub(super) fn int(&mut self, kind: u8) -> io::Result<i32> {
        ensure(kind == I32, MALFORMED)?;
        zigzag(&mut self.input)?.try_into().map_err(|_| damaged(MALFORMED))
    }

    /// An integer that cannot be negative.
    pub(super) fn count(&mut self, kind: u8) -> io::Result<u32> {
        self.int(kind)?.try_into().map_err(|_| damaged("a size is negative"))
    }

    /// Skips a string, and gives its length.
    pub(super) fn string_len(&mut self, kind: u8) -> io::Result<u64> {
        ensure(kind == BINARY, MALFORMED)?;
        let len = varint(&mut self.input)?;
        self.skip_bytes(len).map(|()| len)
    }

    pub(super) fn skip(&mut self, kind: u8) -> io::Result<()> {
        match kind {
            TRUE | FALSE => Ok(()),
            BYTE => byte(&mut self.input).map(drop),
            I16 | I32 | I64 => varint(&mut self.input).map(drop),
            DOUBLE => self.skip_bytes(8),
            UUID => self.skip_bytes(16),
            BINARY => self.string_len(kind).map(drop),
            LIST | SET => self.items(kind, Self::skip),
            MAP => self.nested(Self::skip_map),
            _ => self.fields(kind, |thrift, _, kind| thrift.skip(kind)),
        }
    }

    fn skip_map(&mut self) -> io::Result<()> {
        let len = varint(&mut self.input)?;
        let kinds = if len == 0 { 0 } else { byte(&mut self.input)? };
        for _ in 0..len {
            self.skip(item_kind(kinds >> 4))?;
            self.skip(item_kind(kinds & 15))?;
        }
        Ok(())
    }

    fn skip_bytes(&mut self, len: u64) -> io::Result<()> {
        ensure(io::copy(&mut self.input.by_ref().take(len), &mut io::sink())? == len, MALFORMED)
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        ensure(self.depth < MAX_DEPTH, MALFORMED)?;
        self.depth += 1;
        read(self)?;
        self.depth -= 1;
        Ok(())
    }
}

/// A boolean is part of its field's head, but in a list it takes a byte.
fn item_kind(kind: u8) -> u8 {
    if matches!(kind, TRUE | FALSE) { BYTE } else { kind }
}

fn byte(input: &mut impl Read) -> io::Result<u8> {
    let mut byte = [0];
    match input.read_exact(&mut byte) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Err(damaged("a part of it ends early"))
        }
        outcome => outcome.map(|()| byte[0]),
    }
}

/// Seven bits to a byte, the lowest first. The encodings of pages use it too.
pub(super) fn varint(input: &mut impl Read) -> io::Result<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = byte(input)?;
        value |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(damaged("a number is too long"))
}

pub(super) fn zigzag(input: &mut impl Read) -> io::Result<i64> {
    varint(input).map(|value| (value >> 1) as i64 ^ -((value & 1) as i64))
}
