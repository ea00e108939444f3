//! The records of a part of an `.xlsb`, and the strings in them.

use std::io::{self, BufRead, BufReader, Read};

use crate::source::workbook::binary::{Fields, cut_off, utf16_units};
use crate::source::workbook::bounds::MAX_TOKEN_BYTES;
use crate::source::workbook::errors;

pub(super) struct Records<'a> {
    part: BufReader<&'a mut dyn Read>,
    body: Vec<u8>,
}

impl<'a> Records<'a> {
    pub(super) fn new(part: &'a mut dyn Read) -> Records<'a> {
        Records { part: BufReader::new(part), body: Vec::new() }
    }

    /// The kind and the body of the next record. The part's checksum is compared at its end.
    pub(super) fn next(&mut self) -> io::Result<Option<(usize, Fields<'_>)>> {
        if self.part.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let (kind, len) = (self.varint(2)?, self.varint(4)?);
        errors::check_count("bytes in a record", len, MAX_TOKEN_BYTES)?;
        self.body.resize(len, 0);
        read_all(&mut self.part, &mut self.body)?;
        Ok(Some((kind, Fields(&self.body))))
    }

    /// Each byte gives seven bits, and its high bit says whether another follows.
    fn varint(&mut self, max_bytes: usize) -> io::Result<usize> {
        let mut number = 0;
        for index in 0..max_bytes {
            let mut byte = [0];
            read_all(&mut self.part, &mut byte)?;
            number |= usize::from(byte[0] & 0x7F) << (7 * index);
            if byte[0] < 0x80 {
                break;
            }
        }
        Ok(number)
    }
}

fn read_all(part: &mut impl Read, buffer: &mut [u8]) -> io::Result<()> {
    part.read_exact(buffer).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => cut_off(),
        _ => error,
    })
}

/// A length, and as many units of UTF-16. The largest length stands for no string.
pub(super) fn string(body: &mut Fields) -> io::Result<String> {
    let len = match body.u32()? {
        u32::MAX => 0,
        len => len as usize,
    };
    let units: Vec<u16> = utf16_units(body.bytes(len.saturating_mul(2))?).collect();
    Ok(String::from_utf16_lossy(&units))
}
