//! A walk under way, and the paths that it has still to hand out.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{Selection, VersionFinder};
use crate::config::{Resolver, RuleOrigins};
use crate::engine::Options;
use crate::error::Error;
use crate::lookup::Lookups;
use crate::lookup::lister::Lister;
use crate::result::{Finding, Severity};
use crate::schema::Package;
use crate::source::Part;

pub(crate) struct Walk<'a> {
    pub(super) selection: &'a Selection,
    pub(super) options: &'a Options,
    pub(super) origins: &'a RuleOrigins,
    pub(super) resolver: Resolver<'a>,
    pub(super) lookups: Lookups<'a>,
    pub(super) heads: BinaryHeap<Head>,
    /// The folders given as PATHs, absolute.
    pub(super) walked: Vec<PathBuf>,
    /// The same, as they were given.
    pub(super) roots: Vec<PathBuf>,
    /// For the first archive whose names are in a code page.
    pub(super) code_page_warning: Option<String>,
    /// The workbooks and archives given as PATHs.
    pub(super) named_containers: HashSet<PathBuf>,
    /// Files to check, in this shard or another.
    pub(super) found: u64,
    pub(super) versions: VersionFinder<'a>,
    /// The absent files and folders whose tables are judged as deleted, and so are no errors.
    pub(super) deleted: HashSet<PathBuf>,
    /// Why some deleted tables may have been missed.
    pub(super) unlisted: Option<String>,
    /// The selection, without what `--tracked` leaves out.
    pub(super) with_untracked: OnceCell<Rc<Selection>>,
}

impl Walk<'_> {
    pub(super) fn push(&mut self, path: PathBuf, found: Found) {
        self.heads.push(Head { path, found, rest: None });
    }

    /// If the walk of `root` found the package, the walk's filters apply to its resources. A package
    /// that is a PATH has no `root`, and keeps them all.
    pub(super) fn add_package(
        &mut self,
        descriptor: PathBuf,
        package: Rc<Package>,
        root: Option<&Path>,
    ) -> Result<(), Error> {
        for path in package.resources.keys().map(|below| descriptor.with_file_name(below)) {
            let is_taken = match root {
                Some(root) => self.selection.takes_resource(&path, root, &mut self.resolver)?,
                None => true,
            };
            if is_taken {
                self.push(path, Found::File);
            }
        }
        self.push(descriptor, Found::Descriptor(package));
        Ok(())
    }
}

pub(super) const NOT_A_FILE: &str = "is a pipe, a socket or a device, which the walk does not open";

/// A message of `expect-files`, and the severity and the message of its check.
pub(super) type Violation = (Finding, Option<Severity>, Option<Arc<str>>);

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
    /// A table that only the previous version has, with what else there is to say of its absence.
    Deleted(Option<Box<Found>>),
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
