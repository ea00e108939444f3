//! Brings all paths of a run into one order.
//!
//! Each PATH is a sorted stream of its own, and so are a package's resources. A heap merges them,
//! which also brings a path that is given twice together.

use std::cmp::Ordering;
use std::path::PathBuf;

use walkdir::WalkDir;

use super::tree::Tree;
use super::{Found, Walk, on_disk};
use crate::error::Error;
use crate::paths::{DESCRIPTOR, folder_and_name, shown};

/// The next path of one stream.
pub(super) struct Head {
    path: PathBuf,
    found: Found,
    /// The walk that it came from.
    rest: Option<Box<Tree>>,
}

impl Walk<'_> {
    pub(super) fn push(&mut self, path: PathBuf, found: Found) {
        self.heads.push(Head { path, found, rest: None });
    }

    /// Takes the smallest path off the heap, and puts its successor on.
    fn pop(&mut self) -> Result<Option<(PathBuf, Found)>, Error> {
        let Some(Head { path, found, mut rest }) = self.heads.pop() else { return Ok(None) };
        if let Found::Root(root) = &found {
            let depth = self
                .selection
                .max_depth
                .saturating_sub(path.components().count() - root.components().count());
            let entries = WalkDir::new(on_disk(&path))
                .min_depth(1)
                .max_depth(depth)
                .sort_by_file_name()
                .into_iter();
            let tree = (depth > 0).then(|| Box::new(Tree { root: root.clone(), entries }));
            // A link's own walk comes before the rest of the one that found it.
            if let Some(outer) = std::mem::replace(&mut rest, tree) {
                self.advance(outer)?;
            }
        }
        let Some(tree) = rest else { return Ok(Some((path, found))) };
        if found.is_folder() {
            if let Some(package) = self.resolver.enter(&path)? {
                let descriptor = path.join(DESCRIPTOR);
                if self.selection.takes_resource(&descriptor, &tree.root, &mut self.resolver)? {
                    self.add_package(descriptor, package, Some(&tree.root))?;
                }
            }
            self.expect_files(&path, &tree.root)?;
        }
        self.advance(tree)?;
        Ok(Some((path, found)))
    }

    fn advance(&mut self, mut tree: Box<Tree>) -> Result<(), Error> {
        if let Some((path, found)) = self.next_in(&mut tree)? {
            self.heads.push(Head { path, found, rest: Some(tree) });
        }
        Ok(())
    }

    /// Takes the smallest path off the heap, and with it all that repeat it.
    pub(super) fn pop_distinct(&mut self) -> Result<Option<(PathBuf, Found)>, Error> {
        let Some((path, mut found)) = self.pop()? else { return Ok(None) };
        // Comparing file names first is faster than comparing paths, which parses both.
        let is_file = matches!(found, Found::File);
        let is_other_file = |next: &Head| {
            is_file
                && matches!(next.found, Found::File)
                && folder_and_name(&next.path).1 != folder_and_name(&path).1
        };
        while self.heads.peek().is_some_and(|next| !is_other_file(next) && next.path == path) {
            let Some((_, again)) = self.pop()? else { break };
            if matches!(found, Found::Stdin) != matches!(again, Found::Stdin) {
                return Err(Error::Usage(format!(
                    "{} is both a path of this run and the name of standard input",
                    shown(&path)
                )));
            }
            if let (Found::Lacking(all), Found::Lacking(more)) = (&mut found, &again) {
                let new: Vec<_> =
                    more.iter().filter(|fault| !all.contains(fault)).cloned().collect();
                all.extend(new);
            } else if matches!(found, Found::Lacking(_)) {
                continue;
            } else if matches!(
                (&found, &again),
                (Found::File, Found::Part(_)) | (Found::Part(_), Found::File)
            ) && path.exists()
            {
                found =
                    Found::Unreadable("is both a file and a part of another; rename one".into());
            } else if matches!(again, Found::Descriptor(_) | Found::Lacking(_))
                || matches!(found, Found::Skipped)
                || (found.is_folder() && !again.is_folder())
            {
                found = again;
            }
        }
        Ok(Some((path, found)))
    }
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
