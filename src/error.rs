//! What ends a whole run. Trouble with one file is that file's result instead.

use std::io;

/// Why a run could not start, or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option has a value that cannot be used.
    #[error("{0}")]
    Usage(String),
    /// A rules file or schema has a mistake. The text shows its line, over several lines.
    #[error("{0}")]
    Rules(String),
    /// Saved runs cannot be merged into a whole one.
    #[error("{0}")]
    SavedRun(String),
    /// Handing on a result failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}
