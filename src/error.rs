//! What ends a whole run. Trouble with one file is that file's result instead.

use std::io;
use std::ops::Range;

/// The bytes that a rule reports when it can have no more: a petabyte, which ends the check.
pub(crate) const OUT_OF_MEMORY: usize = usize::MAX >> 14;

/// Why a run could not start, or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option has a value that cannot be used.
    #[error("{0}")]
    Usage(String),
    /// A rules file or schema has a mistake. The text shows its line, over several lines.
    /// [`Rules`](crate::Rules) gives the position as data.
    #[error("{0}")]
    Rules(String),
    /// Saved runs cannot be merged into a whole one.
    #[error("{0}")]
    SavedRun(String),
    /// The run was stopped by a [`Cancel`](crate::Cancel).
    #[error("the run was cancelled")]
    Cancelled,
    /// Handing on a result failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A mistake in rules, and where it is. It displays with its line and a caret.
///
/// ```
/// let mistake = gridcheck::Rules::from_toml("[[check]]\ncells.requierd = true").unwrap_err();
/// assert_eq!((mistake.line(), mistake.column()), (Some(2), Some(7)));
/// assert_eq!(mistake.help(), Some("did you mean `required`?"));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{rendered}")]
pub struct RulesError {
    pub(crate) rendered: Box<str>,
    pub(crate) message: Box<str>,
    pub(crate) help: Option<Box<str>>,
    pub(crate) position: Option<TextPosition>,
}

#[derive(Clone, Debug)]
pub(crate) struct TextPosition {
    pub line: usize,
    pub column: usize,
    pub span: Range<usize>,
}

impl RulesError {
    /// A fault of the whole file, which has no position.
    pub(crate) fn of_file(message: String) -> RulesError {
        RulesError {
            rendered: message.as_str().into(),
            message: message.into(),
            help: None,
            position: None,
        }
    }

    /// What is wrong, without the position.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// How to mend it, if there is a likely way.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The line, from 1. A file that cannot be read has none.
    pub fn line(&self) -> Option<usize> {
        self.position.as_ref().map(|position| position.line)
    }

    /// The character in that line, from 1.
    pub fn column(&self) -> Option<usize> {
        self.position.as_ref().map(|position| position.column)
    }

    /// The bytes of the text that are at fault, not counting a byte order mark.
    pub fn span(&self) -> Option<Range<usize>> {
        self.position.as_ref().map(|position| position.span.clone())
    }
}

impl From<RulesError> for Error {
    fn from(mistake: RulesError) -> Error {
        Error::Rules(mistake.rendered.into())
    }
}
