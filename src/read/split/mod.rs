//! Text to cells: by `scan`, if its quoting is regular, and otherwise by `general`.

mod buffer;
mod cells;
mod cut;
pub(super) mod general;
pub(super) mod json;
mod masks;
mod mend;
pub(super) mod not_utf8;
pub(super) mod scan;
mod syntax;

pub(crate) use buffer::Buffer;
pub(super) use cells::{Cells, Span};
pub(super) use general::SHOWN_OF_UNCLOSED;
pub(crate) use json::JsonFault;
pub(super) use mend::Mends;
pub(crate) use syntax::{CommentMark, Delimiter, Flaw, Syntax};
