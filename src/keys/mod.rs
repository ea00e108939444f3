//! Tables and sets of keys. A key is the bytes that equal cells share.

mod index;
mod set;
mod table;
mod whole_set;

pub(crate) use index::{Occurrence, SharedIndex};
pub(crate) use set::{FileKeys, KeySet, reread};
pub(crate) use table::{ByteList, KeyList, KeyMap, KeyTable, Record, RecordTable};
