//! The ways in which reading a workbook fails.

use std::fmt::Display;
use std::io;

use super::bounds::{self, MIB};
use crate::source::Refusal;
use crate::source::limits::ContainerLimits;

/// The most characters of a reason. A parser's message may quote a long stretch of the file.
const MAX_REASON_CHARS: usize = 200;

pub(super) fn wrong_kind(what: &str) -> io::Error {
    Refusal::NotATable(what.into()).into()
}

pub(super) fn encrypted() -> io::Error {
    wrong_kind("an encrypted workbook")
}

pub(super) fn damaged(why: impl Display) -> io::Error {
    let why: String = why.to_string().chars().take(MAX_REASON_CHARS).collect();
    wrong_kind(&format!("a damaged workbook ({why})"))
}

/// An error from a decoder is damage, unless the operating system reported it.
pub(super) fn from_decoder(error: io::Error) -> io::Error {
    if error.raw_os_error().is_some() { error } else { damaged(error) }
}

pub(super) fn too_large(why: impl Display) -> io::Error {
    Refusal::TooLarge(format!("the workbook is too large to read: {why}")).into()
}

/// Fails if `bytes` of `what` do not fit in the memory for things that are held whole.
pub(super) fn check_loaded(what: &str, bytes: usize, limits: &ContainerLimits) -> io::Result<()> {
    let most = bounds::max_loaded(limits);
    if bytes > most {
        let most = most / MIB;
        return Err(too_large(format!(
            "its {what} need more than {most} MiB; raise --max-memory, of which they may take an eighth"
        )));
    }
    Ok(())
}

pub(super) fn check_cell_len(bytes: usize) -> io::Result<()> {
    if bytes > bounds::MAX_CELL_BYTES {
        let most = bounds::MAX_CELL_BYTES / MIB;
        return Err(too_large(format!("a cell holds more than {most} MiB")));
    }
    Ok(())
}

pub(super) fn check_row_len(bytes: usize) -> io::Result<()> {
    if bytes > bounds::MAX_ROW_BYTES {
        let most = bounds::MAX_ROW_BYTES / MIB;
        return Err(too_large(format!("a row holds more than {most} MiB")));
    }
    Ok(())
}

pub(super) fn check_count(what: &str, count: usize, most: usize) -> io::Result<()> {
    if count > most {
        return Err(too_large(format!("it has more than {most} {what}")));
    }
    Ok(())
}

pub(super) fn copy(error: &io::Error) -> io::Error {
    if let Some(refusal) = Refusal::within(error) {
        return refusal.clone().into();
    }
    match error.raw_os_error() {
        Some(code) => io::Error::from_raw_os_error(code),
        None => io::Error::new(error.kind(), error.to_string()),
    }
}
