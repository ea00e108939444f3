//! Why the bytes of a table cannot be had, when the operating system is not to blame.

use std::sync::Arc;
use std::{fmt, io};

/// It travels inside an [`io::Error`], through any decoders above it.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Refusal {
    /// What the file is instead of a table, such as "an encrypted workbook".
    #[error("it is {0}")]
    NotATable(String),
    /// Which limit it is past.
    #[error("{0}")]
    TooLarge(String),
    /// Which sheet or member was asked for, and is not there.
    #[error("{0}")]
    Absent(String),
}

impl Refusal {
    pub(crate) fn within(error: &io::Error) -> Option<&Refusal> {
        error.get_ref()?.downcast_ref()
    }
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> io::Error {
        io::Error::other(refusal)
    }
}

/// For data that may well be sound, and that gridcheck cannot get at.
pub(super) fn unsupported(why: impl fmt::Display) -> io::Error {
    let advice = "convert or unpack it to check it, or leave it out with --exclude";
    io::Error::new(io::ErrorKind::Unsupported, format!("{why}; {advice}"))
}

/// An error that is kept, to be given to each who asks.
#[derive(Clone)]
pub(crate) struct SharedError(Arc<io::Error>);

impl SharedError {
    pub(super) fn get(&self) -> io::Error {
        match Refusal::within(&self.0) {
            Some(refusal) => refusal.clone().into(),
            None => io::Error::new(self.0.kind(), self.0.to_string()),
        }
    }
}

impl From<io::Error> for SharedError {
    fn from(error: io::Error) -> SharedError {
        SharedError(Arc::new(error))
    }
}
