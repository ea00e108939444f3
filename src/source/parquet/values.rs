//! What a column's values mean, and the text that each becomes.

use std::fmt::Write;
use std::io;

use bigdecimal::num_bigint::BigInt;
use half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::ColumnDescriptor;

use super::errors::{damaged, ensure, too_large};
use super::times;
use crate::source::{CellKind, TypedCell};

/// The most places of a decimal, and the most bytes. Arrow's largest has 76 digits.
const MAX_DECIMAL_SIZE: usize = 1000;
/// The sizes at which a float is written without an exponent, as a workbook's numbers are.
const PLAIN_FLOATS: std::ops::Range<f64> = 1e-10..1e21;

pub(super) const WRONG_LENGTH: &str = "a value has the wrong length for its type";

/// A value as the file stores it.
#[derive(Clone, Copy)]
pub(super) enum Stored<'a> {
    Boolean(bool),
    Int32(i32),
    Int64(i64),
    Int96([u32; 3]),
    Float(f32),
    Double(f64),
    Bytes(&'a [u8]),
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// The stored type says it all.
    Plain,
    Unsigned,
    Decimal {
        scale: usize,
    },
    Float16,
    Date,
    Time {
        per_second: i64,
    },
    Timestamp {
        per_second: i64,
        is_utc: bool,
    },
    Interval,
    Text,
    Uuid,
    /// Bytes that are never text.
    Binary,
}

impl Meaning {
    pub(super) fn of(column: &ColumnDescriptor) -> io::Result<Meaning> {
        let is_fixed = column.physical_type() == Type::FIXED_LEN_BYTE_ARRAY;
        ensure(!is_fixed || column.type_length() > 0, "a column has values of no length")?;
        let per_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        };
        Ok(match column.logical_type_ref() {
            Some(LogicalType::Time(time)) => Meaning::Time { per_second: per_second(&time.unit) },
            Some(LogicalType::Timestamp(time)) => Meaning::Timestamp {
                per_second: per_second(&time.unit),
                is_utc: time.is_adjusted_to_u_t_c,
            },
            Some(LogicalType::Float16) => Meaning::Float16,
            Some(LogicalType::Uuid) => Meaning::Uuid,
            Some(LogicalType::Geometry(_) | LogicalType::Geography(_)) => Meaning::Binary,
            // The crate gives each of the others its legacy twin.
            _ => Meaning::of_legacy(column)?,
        })
    }

    fn of_legacy(column: &ColumnDescriptor) -> io::Result<Meaning> {
        use ConvertedType::*;
        Ok(match column.converted_type() {
            UTF8 | ENUM | JSON => Meaning::Text,
            UINT_8 | UINT_16 | UINT_32 | UINT_64 => Meaning::Unsigned,
            DECIMAL => Meaning::Decimal { scale: decimal_size(column.type_scale() as usize)? },
            DATE => Meaning::Date,
            TIME_MILLIS => Meaning::Time { per_second: 1_000 },
            TIME_MICROS => Meaning::Time { per_second: 1_000_000 },
            TIMESTAMP_MILLIS => Meaning::Timestamp { per_second: 1_000, is_utc: true },
            TIMESTAMP_MICROS => Meaning::Timestamp { per_second: 1_000_000, is_utc: true },
            INTERVAL => Meaning::Interval,
            BSON => Meaning::Binary,
            _ => Meaning::Plain,
        })
    }

    /// The text is the value's own, or is written to `out`.
    #[inline]
    pub(super) fn cell<'a>(
        self,
        value: Stored<'a>,
        out: &'a mut String,
    ) -> io::Result<TypedCell<'a>> {
        out.clear();
        let kind = match value {
            Stored::Boolean(true) => return Ok(TypedCell::new(CellKind::Boolean, "true")),
            Stored::Boolean(false) => return Ok(TypedCell::new(CellKind::Boolean, "false")),
            Stored::Int32(number) if matches!(self, Meaning::Unsigned) => {
                self.write_integer((number as u32).into(), out)
            }
            Stored::Int32(number) => self.write_integer(number.into(), out),
            Stored::Int64(number) => self.write_integer(number, out),
            Stored::Int96(words) => {
                times::write_int96(words, out);
                CellKind::Date
            }
            Stored::Float(number) => write_float(number, out),
            Stored::Double(number) => write_float(number, out),
            Stored::Bytes(bytes) => match self.text_of(bytes)? {
                Some(text) => return Ok(TypedCell::new(CellKind::Text, text)),
                None => self.write_bytes(bytes, out)?,
            },
        };
        Ok(TypedCell::new(kind, out))
    }

    fn text_of(self, bytes: &[u8]) -> io::Result<Option<&str>> {
        let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        match self {
            Meaning::Text => match simdutf8::basic::from_utf8(bytes) {
                Ok(text) => Ok(Some(text)),
                Err(_) => Err(damaged("some of its text is not UTF-8")),
            },
            // Impala and old versions of Hive do not mark their strings.
            Meaning::Plain if !bytes.iter().any(is_binary) => Ok(str::from_utf8(bytes).ok()),
            _ => Ok(None),
        }
    }

    fn write_integer(self, number: i64, out: &mut String) -> CellKind {
        let mut digits = itoa::Buffer::new();
        match self {
            Meaning::Date => times::write_date(number, out),
            Meaning::Time { per_second } => times::write_time(number, per_second, out),
            Meaning::Timestamp { per_second, is_utc } => {
                times::write_timestamp(number, per_second, out);
                out.push_str(if is_utc { "Z" } else { "" });
            }
            Meaning::Unsigned => return write_decimal(digits.format(number as u64), 0, out),
            Meaning::Decimal { scale } => return write_decimal(digits.format(number), scale, out),
            _ => return write_decimal(digits.format(number), 0, out),
        }
        CellKind::Date
    }

    fn write_bytes(self, bytes: &[u8], out: &mut String) -> io::Result<CellKind> {
        match (self, bytes.len()) {
            (Meaning::Decimal { scale }, len @ 1..=16) => {
                let mut wide = [if bytes[0] < 0x80 { 0 } else { 0xFF }; 16];
                wide[16 - len..].copy_from_slice(bytes);
                let number = i128::from_be_bytes(wide);
                return Ok(write_decimal(itoa::Buffer::new().format(number), scale, out));
            }
            (Meaning::Decimal { scale }, len @ 17..) => {
                decimal_size(len)?;
                let digits = BigInt::from_signed_bytes_be(bytes).to_string();
                return Ok(write_decimal(&digits, scale, out));
            }
            (Meaning::Float16, 2) => {
                return Ok(write_float(shortest(f16::from_le_bytes([bytes[0], bytes[1]])), out));
            }
            (Meaning::Interval, 12) => times::write_interval(bytes, out),
            (Meaning::Uuid, 16) => {
                for group in [0..4, 4..6, 6..8, 8..10, 10..16] {
                    out.push_str(if group.start > 0 { "-" } else { "" });
                    write_hex(&bytes[group], out);
                }
            }
            (Meaning::Plain | Meaning::Binary, _) => {
                out.push_str("\\x");
                write_hex(bytes, out);
            }
            _ => return Err(damaged(WRONG_LENGTH)),
        }
        Ok(CellKind::Text)
    }
}

fn decimal_size(size: usize) -> io::Result<usize> {
    if size > MAX_DECIMAL_SIZE {
        return Err(too_large(format!("a decimal has more than {MAX_DECIMAL_SIZE} digits")));
    }
    Ok(size)
}

/// Writes a whole number with a point before its last `scale` digits.
fn write_decimal(number: &str, scale: usize, out: &mut String) -> CellKind {
    if scale == 0 {
        out.push_str(number);
        return CellKind::Number;
    }
    let (sign, digits) = number.split_at(usize::from(number.starts_with('-')));
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    out.extend([sign, if whole.is_empty() { "0" } else { whole }, "."]);
    out.extend(std::iter::repeat_n('0', scale - fraction.len()));
    out.push_str(fraction);
    CellKind::Number
}

/// Writes the shortest decimal that gives `number` at its own precision.
fn write_float<F>(number: F, out: &mut String) -> CellKind
where
    F: zmij::Float + Into<f64> + std::fmt::Display,
{
    let (mut buffer, wide) = (zmij::Buffer::new(), number.into());
    let text = if wide == 0.0 { "0" } else { buffer.format(number) };
    if text.contains('e') && PLAIN_FLOATS.contains(&wide.abs()) {
        let _ = write!(out, "{number}");
    } else {
        out.push_str(text.strip_suffix(".0").unwrap_or(text));
    }
    // NaN and the infinities are left to the rules, as they are in a CSV file.
    if wide.is_finite() { CellKind::Number } else { CellKind::Text }
}

/// The number with the fewest digits that rounds to `number`. Five are always enough.
fn shortest(number: f16) -> f64 {
    let exact = number.to_f64();
    let mut rounded = (0..5).filter_map(|places| format!("{exact:.places$e}").parse().ok());
    rounded.find(|&rounded| f16::from_f64(rounded) == number).unwrap_or(exact)
}

fn write_hex(bytes: &[u8], out: &mut String) {
    let digit = |half: u8| char::from(b"0123456789abcdef"[usize::from(half)]);
    out.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
}
