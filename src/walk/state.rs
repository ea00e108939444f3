//! A walk under way, and the paths that it has still to hand out.

use std::collections::{BinaryHeap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Selection;
use super::found::{Found, Head};
use crate::config::{Resolver, RuleOrigins};
use crate::engine::Options;
use crate::error::Error;
use crate::lookup::Lookups;
use crate::schema::Package;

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
