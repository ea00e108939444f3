//! The errors of a damaged archive.

use std::io;

use crate::source::Refusal;

pub(super) fn damaged(why: impl std::fmt::Display) -> io::Error {
    Refusal::NotATable(format!("an archive that is damaged or cut off ({why})")).into()
}

/// Blames the archive for a decoder's error, unless the cause is already known.
pub(super) fn from_decoder(error: io::Error) -> io::Error {
    let is_known = error.raw_os_error().is_some() || Refusal::within(&error).is_some();
    if is_known { error } else { damaged(error) }
}
