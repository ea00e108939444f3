//! What `.xls` and `.xlsb` have in common: the fields of a record, and the value of a cell.

use std::borrow::Cow;
use std::io;

use super::dates::{ShownAs, write_serial};
use super::errors::{self, damaged};
use super::lookups::CellLookups;
use super::rows::{CellPlace, RowWriter};
use crate::source::{CellKind, TypedCell};

/// The little-endian fields of a record that have not been read yet.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub(super) fn bytes(&mut self, len: usize) -> io::Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(cut_off)
    }

    pub(super) fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(cut_off)?;
        self.0 = rest;
        Ok(*first)
    }

    pub(super) fn u8(&mut self) -> io::Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub(super) fn u16(&mut self) -> io::Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub(super) fn u32(&mut self) -> io::Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(super) fn f64(&mut self) -> io::Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    /// The first and the last cell of a range, whose rows come before its columns.
    pub(super) fn range(
        &mut self,
        number: fn(&mut Self) -> io::Result<u64>,
    ) -> io::Result<(CellPlace, CellPlace)> {
        let (top, bottom, left, right) =
            (number(self)?, number(self)?, number(self)?, number(self)?);
        Ok((CellPlace { row: top, column: left }, CellPlace { row: bottom, column: right }))
    }

    /// An RK number: an integer or the top of a float in 30 bits, and perhaps in hundredths.
    pub(super) fn rk(&mut self) -> io::Result<f64> {
        let bits = self.u32()?;
        let (is_hundredths, is_integer) = (bits & 1 != 0, bits & 2 != 0);
        let number = if is_integer {
            f64::from(bits.cast_signed() >> 2)
        } else {
            f64::from_bits(u64::from(bits & !3) << 32)
        };
        Ok(if is_hundredths { number / 100.0 } else { number })
    }
}

pub(super) fn cut_off() -> io::Error {
    damaged("a record is cut off")
}

pub(super) fn utf16_units(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair))
}

pub(super) enum CellValue<'a> {
    Number(f64),
    Text(Cow<'a, str>),
    /// A formula that has no result.
    Unsaved,
}

impl<'a> CellValue<'a> {
    pub(super) fn boolean(byte: u8) -> Self {
        CellValue::Text(if byte == 0 { "FALSE" } else { "TRUE" }.into())
    }

    pub(super) fn error(code: u8) -> io::Result<Self> {
        let name = match code {
            0x00 => "#NULL!",
            0x07 => "#DIV/0!",
            0x0F => "#VALUE!",
            0x17 => "#REF!",
            0x1D => "#NAME?",
            0x24 => "#NUM!",
            0x2A => "#N/A",
            0x2B => "#GETTING_DATA",
            _ => return Err(damaged(format!("{code} is not the code of an error"))),
        };
        Ok(CellValue::Text(name.into()))
    }

    pub(super) fn shared_string(index: u32, lookups: &'a CellLookups) -> io::Result<Self> {
        match lookups.strings.get(index.into()) {
            Some(text) => Ok(CellValue::Text(text.into())),
            None => Err(damaged(format!("{index} is not the index of a shared string"))),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, CellValue::Text(text) if text.is_empty())
    }

    /// Whether it is what a program that calculates nothing saves as a formula's result.
    pub(super) fn is_placeholder(&self) -> bool {
        self.is_empty() || matches!(self, CellValue::Number(0.0))
    }
}

pub(super) struct BinaryCell<'a> {
    pub place: CellPlace,
    pub style: u32,
    pub value: CellValue<'a>,
}

impl BinaryCell<'_> {
    pub(super) fn write(&self, lookups: &CellLookups, rows: &mut RowWriter) -> io::Result<()> {
        let number = match &self.value {
            CellValue::Number(number) => *number,
            CellValue::Text(text) => {
                errors::check_cell_len(text.len())?;
                return rows.put(self.place, TypedCell::new(CellKind::Text, text));
            }
            CellValue::Unsaved => return rows.put(self.place, TypedCell::UNSAVED),
        };
        let format = lookups.format(self.style.into());
        // Whether a midnight is written with its time is left to its column.
        let shown = match format.shown {
            shown @ (ShownAs::Number | ShownAs::Duration) => shown,
            ShownAs::Time if number < 1.0 => ShownAs::Time,
            _ => ShownAs::Date,
        };
        let mut text = String::new();
        match write_serial(number, shown, lookups.is_1904, &mut text) {
            CellKind::Date if shown == ShownAs::Date => rows.put_date(self.place, &text),
            kind => rows.put(self.place, format.cell(kind, &text)),
        }
    }
}
