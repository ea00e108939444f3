//! Tables and sets of keys. A key is the bytes that equal cells share.

mod table;

pub(crate) use table::{ByteList, KeyList, KeyMap, KeyTable};
