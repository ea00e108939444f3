//! Brings all paths of a run into one order.
//!
//! Each PATH is a sorted stream of its own, and so are a package's resources. A heap merges them,
//! which also brings a path that is given twice together.

use std::path::PathBuf;

use super::Walk;
use super::state::{Found, Head, Tree};
use crate::error::Error;
use crate::lookup::lister::Lister;
use crate::paths::{Container, folder_and_name, shown};

impl Walk<'_> {
    /// The next path, with workbooks and archives opened.
    pub(super) fn next_path(&mut self) -> Result<Option<(PathBuf, Found)>, Error> {
        let Some((path, mut found)) = self.pop_distinct()? else { return Ok(None) };
        if matches!(found, Found::File) && Container::of(&path).is_some() {
            found = self.open_container(&path)?;
        }
        Ok(Some((path, found)))
    }

    /// Takes the smallest path off the heap, and puts its successor on.
    fn pop(&mut self) -> Result<Option<(PathBuf, Found)>, Error> {
        let Some(Head { path, found, mut rest }) = self.heads.pop() else { return Ok(None) };
        if let Found::Root(root) = &found {
            let tree = self.depth_below(&path, root).map(|depth| {
                // `walkdir` would report bad links out of order, so each link is a root of its own.
                let entries = Lister::new(&path, depth, false);
                Box::new(Tree { root: root.clone(), entries })
            });
            // A link's own walk comes before the rest of the one that found it.
            if let Some(outer) = std::mem::replace(&mut rest, tree) {
                self.advance(outer)?;
            }
        }
        let Some(tree) = rest else { return Ok(Some((path, found))) };
        if found.is_folder() {
            if let Some((descriptor, package)) = self.resolver.enter(&path)?
                && self.selection.takes_resource(&descriptor, &tree.root, &mut self.resolver)?
            {
                self.add_package(descriptor, package, Some(&tree.root))?;
            }
            self.expect_files(&path, &tree.root)?;
            self.add_deleted_in(&path, &tree.root)?;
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
        let mut is_deleted = matches!(found, Found::Deleted(_));
        // Comparing file names first is faster than comparing paths, which parses both.
        let is_file = matches!(found, Found::File);
        let is_other_file = |next: &Head| {
            is_file
                && matches!(next.found, Found::File)
                && folder_and_name(&next.path).1 != folder_and_name(&path).1
        };
        while self.heads.peek().is_some_and(|next| !is_other_file(next) && next.path == path) {
            let Some((_, again)) = self.pop()? else { break };
            if matches!(again, Found::Deleted(_)) {
                is_deleted = true;
                continue;
            } else if matches!(found, Found::Deleted(_)) {
                found = again;
                continue;
            }
            if matches!(found, Found::Stdin) != matches!(again, Found::Stdin) {
                return Err(Error::Usage(format!(
                    "{} is both a path of this run and the name of standard input",
                    shown(&path)
                )));
            }
            if let (Found::Unmet(all), Found::Unmet(more)) = (&mut found, &again) {
                let new: Vec<_> =
                    more.iter().filter(|violation| !all.contains(violation)).cloned().collect();
                all.extend(new);
            } else if matches!(found, Found::Unmet(_)) {
                continue;
            } else if matches!(
                (&found, &again),
                (Found::File, Found::Part(_)) | (Found::Part(_), Found::File)
            ) && path.exists()
            {
                found =
                    Found::Unreadable("is both a file and a part of another; rename one".into());
            } else if matches!(again, Found::Descriptor(_) | Found::Unmet(_))
                || matches!(found, Found::Skipped)
                || (found.is_folder() && !again.is_folder())
            {
                found = again;
            }
        }
        let found = match found {
            Found::Unmet(_) | Found::Unopened(_) if is_deleted => {
                Found::Deleted(Some(found.into()))
            }
            Found::Unreadable(_) | Found::Root(_) | Found::Folder if is_deleted => {
                Found::Deleted(None)
            }
            Found::Unreadable(_) if self.deleted.contains(&path) => Found::Skipped,
            found => found,
        };
        Ok(Some((path, found)))
    }
}
