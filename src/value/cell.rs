//! What a cell is read into. `number` and `time` give these types their arithmetic.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::text::{composed, trim};

/// A parsed cell, in 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Value {
    Missing,
    /// Not of its column's type.
    Invalid,
    /// Compared without outer spaces, after Unicode NFC.
    Text,
    /// Compared byte for byte, as Table Schema wants.
    Verbatim,
    Boolean(bool),
    Number(Small),
    /// A number too long for [`Small`], which stays in `from..to` of the trimmed text.
    Long {
        from: u32,
        to: u32,
        point: u8,
        /// Whether a minus stands outside that range, as in `-$5`.
        is_negated: bool,
    },
    /// `NaN` (no side), or an infinity on that side of every number. Table Schema only.
    #[serde(serialize_with = "write_side", deserialize_with = "read_side")]
    NotFinite(Option<Ordering>),
    /// A date or a date and time, with the UTC offset that it was written with.
    Date(Moment, Offset),
    /// A time of day, or a duration as the time that long after midnight.
    Time(Moment),
}

fn write_side<S: Serializer>(side: &Option<Ordering>, to: S) -> Result<S::Ok, S::Error> {
    side.map(|side| side as i8).serialize(to)
}

fn read_side<'a, D: Deserializer<'a>>(from: D) -> Result<Option<Ordering>, D::Error> {
    Ok(Option::<i8>::deserialize(from)?.map(|side| side.cmp(&0)))
}

/// `mantissa` × 10^`exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(Rust, packed(4))]
pub(crate) struct Small {
    pub mantissa: i64,
    pub exponent: i32,
}

/// An instant, counted from 1970 in UTC, or a time of day. No offset means UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(Rust, packed(4))]
pub(crate) struct Moment {
    pub seconds: i64,
    pub nanos: u32,
}

/// A UTC offset, or the lack of one. An `Option` would not fit in a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Offset(pub(super) i16);

impl Value {
    /// Whether rules look at this cell at all.
    #[inline]
    pub(crate) fn is_present(self) -> bool {
        !matches!(self, Value::Missing | Value::Invalid)
    }

    #[inline]
    pub(crate) fn is_number(self) -> bool {
        matches!(self, Value::Number(_) | Value::Long { .. })
    }
}

/// A value and the bytes that it was read from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Cell<'a> {
    pub value: Value,
    #[serde(with = "serde_bytes")]
    pub raw: &'a [u8],
}

impl<'a> Cell<'a> {
    pub(crate) const MISSING: Self = Cell { value: Value::Missing, raw: &[] };

    #[inline]
    pub(crate) fn text(self) -> &'a [u8] {
        if matches!(self.value, Value::Verbatim) { self.raw } else { trim(self.raw) }
    }

    /// The text in the form in which it is compared.
    #[inline(always)]
    pub(crate) fn normal_text(self) -> Cow<'a, [u8]> {
        let text = self.text();
        if text.is_ascii() || matches!(self.value, Value::Verbatim) {
            Cow::Borrowed(text)
        } else {
            composed(text)
        }
    }
}

/// A cell that outlives its block, or a value written in a rules file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OwnedCell {
    pub value: Value,
    #[serde(with = "serde_bytes")]
    pub raw: Vec<u8>,
}

impl OwnedCell {
    pub(crate) fn cell(&self) -> Cell<'_> {
        Cell { value: self.value, raw: &self.raw }
    }
}

impl From<Cell<'_>> for OwnedCell {
    fn from(cell: Cell) -> OwnedCell {
        OwnedCell { value: cell.value, raw: cell.raw.to_vec() }
    }
}
