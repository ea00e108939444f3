//! The ways in which reading a Parquet file fails.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::errors::ParquetError;

use crate::source::Refusal;

/// The most characters of a reason, which may quote a name from the file.
const MAX_REASON_CHARS: usize = 200;

pub(super) fn damaged(why: impl Display) -> io::Error {
    let why: String = why.to_string().chars().take(MAX_REASON_CHARS).collect();
    Refusal::NotATable(format!("a damaged Parquet file ({why})")).into()
}

pub(super) fn ensure(holds: bool, otherwise: &str) -> io::Result<()> {
    if holds { Ok(()) } else { Err(damaged(otherwise)) }
}

pub(super) fn too_large(why: impl Display) -> io::Error {
    Refusal::TooLarge(format!("the Parquet file is too large to read: {why}")).into()
}

/// Runs code of the `parquet` crate, whose complaints mean damage.
///
/// The crate panics on some damage. The footer and each page are checked for all such damage that
/// we know of before the crate sees them, since a caught panic still prints its message.
pub(super) fn guarded<T>(run: impl FnOnce() -> Result<T, ParquetError>) -> io::Result<T> {
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(ParquetError::External(error))) => match error.downcast() {
            Ok(own) => Err(*own),
            Err(other) => Err(damaged(other)),
        },
        Ok(Err(ParquetError::General(why) | ParquetError::EOF(why))) => Err(damaged(why)),
        Ok(Err(error)) => Err(damaged(error)),
        Err(_) => Err(damaged("it cannot be decoded")),
    }
}
