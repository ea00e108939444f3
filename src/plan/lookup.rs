//! What rules need from other files. A front end only states it; a later step reads those files,
//! and fills in the slots before any file that needs them is checked.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::check::{Check, Selector};
use super::sibling::KeyFilter;
use crate::keys::KeySet;
use crate::paths::Globs;
use crate::read::ReadOptions;
use crate::source::{Algorithm, Digest};

pub(crate) type KeySlot = Arc<OnceLock<Arc<KeySet>>>;

/// The column names of another file.
pub(crate) type HeaderSlot = Arc<OnceLock<Vec<String>>>;

/// Another file, as a rule names it.
pub(crate) struct FileReference {
    /// Relative to the rules file.
    pub file: String,
    /// If `file` spells globs, and so stands for all files that match.
    pub globs: Option<Globs>,
    /// Each of those globs, as it is written.
    pub patterns: Vec<String>,
    pub span: Range<usize>,
    /// Its `where`.
    pub condition: Option<KeyFilter>,
    pub wanted: Wanted,
}

#[derive(Clone)]
pub(crate) enum Wanted {
    Header(HeaderSlot),
    /// The values that these columns have together.
    Keys(Vec<Selector>, KeySlot),
    /// The size and the hash of the bytes as they are stored.
    Digest(Option<Algorithm>, Arc<OnceLock<Digest>>),
}

/// All that is needed from one table.
#[derive(Default)]
pub(crate) struct Lookup {
    /// Several, if the table is in parts, of which only the first need have the header.
    pub paths: Vec<PathBuf>,
    /// Flags beat these.
    pub options: ReadOptions,
    /// The table's own checks. They are not run, but say how its columns are read.
    pub checks: Vec<Arc<Check>>,
    pub wanted: Vec<Wanted>,
    pub condition: Option<KeyFilter>,
    /// Whether a file that is empty, or whose cells cannot all be read, is of no use.
    pub needs_whole_file: bool,
    /// Set once the table has been read. The error says why it is of no use.
    pub outcome: OnceLock<Result<(), String>>,
}

impl Lookup {
    pub(crate) fn wants_header(&self) -> bool {
        self.wanted.iter().any(|wanted| matches!(wanted, Wanted::Header(_)))
    }
}
