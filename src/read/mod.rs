//! Delimited text, JSON lines or typed cells to blocks of rows.
//!
//! ```text
//! bytes ─ unpack ─ decode ─▶ chunks of whole records ─ split ─┬─▶ a Block of cells
//! typed cells ────────────────────────────────────────────────┘     └─ the first ─▶ guess ─▶ Layout
//! ```
//!
//! [`BlockReader`] is the only part that must run in order. Each chunk can be split on any thread.

mod block;
mod class;
mod decode;
mod encoding;
mod guess;
mod layout;
mod lines;
mod notes;
mod options;
mod reader;
mod records;
mod sniff;
mod split;
mod stop;
mod transcript;
mod typed;

pub(crate) use block::{Block, DataRow, SkippedNotes};
pub(crate) use class::{Class, classify, looks_like_a_value};
pub(crate) use encoding::TextEncoding;
pub(crate) use layout::{Doubt, Header, Layout, SkippedLines};
pub(crate) use lines::Position;
pub(crate) use notes::NoteSigns;
pub(crate) use options::{Expectation, OPTIONS, ReadOptions, Takes};
pub(crate) use reader::BlockReader;
pub(crate) use records::{Fit, Records};
pub(crate) use split::{Buffer, Delimiter, Flaw, JsonFault, Syntax};
pub(crate) use stop::{BadByte, Limits, Stop, WrongEncoding};
pub(crate) use transcript::Transcript;

#[cfg(test)]
mod tests;
