//! Tables and sets of keys. A key is the bytes that equal cells share.

mod file_keys;
mod index;
mod matcher;
mod set;
mod table;
mod whole_set;

pub(crate) use file_keys::{FileKeys, reread};
pub(crate) use index::{Occurrence, Occurrences, SharedIndex};
pub(crate) use matcher::KeyMatcher;
pub(crate) use set::KeySet;
pub(crate) use table::{
    ByteList, KeyList, KeyMap, KeyTable, Record, RecordTable, TextList, TextTable,
};
