//! What a walk finds at a path.

use std::cmp::Ordering;
use std::path::PathBuf;
use std::rc::Rc;

use crate::lookup::lister::Lister;
use crate::result::Severity;
use crate::schema::Package;
use crate::source::Part;

pub(super) const NOT_A_FILE: &str = "is a pipe, a socket or a device, which the walk does not open";

/// A message of `expect-files`, and the severity of its check.
pub(super) type Violation = (String, Option<Severity>);

pub(super) enum Found {
    File,
    Stdin,
    /// A folder that needs a walk of its own, with the PATH that it lies in: itself, unless it is a link.
    Root(PathBuf),
    Folder,
    Descriptor(Rc<Package>),
    Unreadable(String),
    Part(Box<Part>),
    /// A workbook, an archive or a part of one that is of no use.
    Unopened(std::io::Error),
    /// A file or a glob for which `expect-files` is not met.
    Unmet(Vec<Violation>),
    /// A workbook or an archive that has no result of its own.
    Skipped,
}

impl Found {
    pub(super) fn is_folder(&self) -> bool {
        matches!(self, Found::Root(_) | Found::Folder)
    }
}

/// The walk of one folder, and the PATH that it lies in.
pub(super) struct Tree {
    pub root: PathBuf,
    pub entries: Lister,
}

/// The next path of one sorted stream.
pub(super) struct Head {
    pub path: PathBuf,
    pub found: Found,
    /// The walk that it came from.
    pub rest: Option<Box<Tree>>,
}

/// Reversed, so that the heap yields the smallest path.
impl Ord for Head {
    fn cmp(&self, other: &Head) -> Ordering {
        other.path.cmp(&self.path)
    }
}

impl PartialOrd for Head {
    fn partial_cmp(&self, other: &Head) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Head {
    fn eq(&self, other: &Head) -> bool {
        self.path == other.path
    }
}

impl Eq for Head {}
