//! Records that may outgrow memory, and then go to a temporary file.
//!
//! Each piece is built on the one before it:
//!
//! | Piece | What it does |
//! | --- | --- |
//! | [`Disk`] | Holds pages of bytes in one temporary file |
//! | [`Log`] | Gives records back in the order in which they came |
//! | [`Sorter`] | Gives them back in the order of their keys |
//! | [`ByKey`] | Gives them back key by key, or as a [`Dictionary`] |
//! | [`Recall`] | Takes questions about keys, and later gives the answers in the same order |
//!
//! None of them returns errors. The disk keeps the first, and whoever relies on the records must
//! [check](Disk::check) it.

mod by_key;
mod disk;
mod log;
mod recall;
mod record;
mod sorter;

pub(crate) use by_key::{ByKey, Dictionary, keep_first, keep_last};
pub(crate) use disk::Disk;
pub(crate) use log::{Log, Reader};
pub(crate) use recall::{Answers, Recall};
pub(crate) use record::Record;
use serde::{Deserialize, Serialize};
pub(crate) use sorter::Sorter;

/// Appends `value` in a form that only this process reads.
#[inline]
pub(crate) fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) {
    postcard::to_io(value, bytes).expect("a list of bytes takes any value");
}

/// The value that `bytes` start with, and the bytes after it.
#[inline]
pub(crate) fn decode_first<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> (T, &'a [u8]) {
    postcard::take_from_bytes(bytes).expect("a record is read as it was written")
}

#[inline]
pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> T {
    decode_first(bytes).0
}

#[cfg(test)]
mod tests;
