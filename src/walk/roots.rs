//! Starts a walk at its PATHs, spelled so that one file has one path.

use std::cell::OnceCell;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::state::{Found, NOT_A_FILE};
use super::{Selection, VersionFinder, Walk};
use crate::config::{Resolver, RuleOrigins};
use crate::engine::Options;
use crate::error::Error;
use crate::lookup::Lookups;
use crate::lookup::lister::on_disk;
use crate::paths::{Container, DESCRIPTORS, shown, split_part, without_dots};
use crate::source::Catalog;

struct Root {
    path: PathBuf,
    is_listed: bool,
    /// `./-` is a file, and has the same `path`.
    is_stdin: bool,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(
        paths: &[PathBuf],
        selection: &'a Selection,
        options: &'a Options,
        origins: &'a RuleOrigins,
    ) -> Result<Walk<'a>, Error> {
        let mut walk = Walk {
            selection,
            options,
            origins,
            resolver: Resolver::new(origins)?,
            lookups: Lookups::new(&origins.flags, options, &selection.reports),
            heads: BinaryHeap::new(),
            walked: Vec::new(),
            roots: Vec::new(),
            code_page_warning: None,
            named_containers: HashSet::new(),
            found: 0,
            versions: VersionFinder::new(paths, selection, options)?,
            deleted: HashSet::new(),
            unlisted: None,
            with_untracked: OnceCell::new(),
        };
        let catalog = &mut Catalog::new(options.container_limits());
        let mut containers = Vec::new();
        for root in tidy(paths, &selection.listed) {
            walk.add_root(root, catalog, &mut containers)?;
        }
        // One that is saved under its own name is found as any file is.
        for frame in options.frames.values().filter(|frame| frame.name != frame.file) {
            walk.push(frame.name.clone(), Found::Stdin);
        }
        if origins.rules.is_some() {
            walk.lookups.datasets.further.clone_from(&walk.walked);
            walk.versions.further.clone_from(&walk.walked);
        }
        walk.expect_parts(&containers)?;
        Ok(walk)
    }

    /// Adds the root to `containers` if it is a workbook or an archive.
    fn add_root(
        &mut self,
        root: Root,
        catalog: &mut Catalog,
        containers: &mut Vec<PathBuf>,
    ) -> Result<(), Error> {
        let Root { path, is_listed, is_stdin } = root;
        if is_stdin {
            self.push(self.selection.stdin_name.clone().unwrap_or(path), Found::Stdin);
            return Ok(());
        }
        let metadata = on_disk(&path).metadata();
        let is_folder = metadata.as_ref().is_ok_and(|metadata| metadata.is_dir());
        let is_descriptor = !is_folder
            && path.file_name().is_some_and(|name| {
                DESCRIPTORS.iter().any(|end| name.as_encoded_bytes().ends_with(end.as_bytes()))
            });
        if is_listed
            && !self.selection.takes_listed(&path, is_folder, is_descriptor, &mut self.resolver)?
        {
            return Ok(());
        }
        match metadata {
            _ if self.selection.reports.has(&path) => {
                return Err(Error::Usage(format!(
                    "{} is both an input and a report",
                    shown(&path)
                )));
            }
            Err(_) if split_part(&path).is_some_and(|(file, _)| file.is_file()) => {
                self.add_named_part(path, catalog)?
            }
            Err(error) => {
                self.add_deleted_root(&path)?;
                self.push(path, Found::Unreadable(format!("cannot be read: {error}")))
            }
            Ok(_) if is_folder => {
                self.walked.push(self.resolver.absolute(&path));
                self.roots.push(path.clone());
                self.add_absent_tracked(&path)?;
                self.push(path.clone(), Found::Root(path));
            }
            Ok(metadata) if is_listed && !metadata.is_file() => {
                self.push(path, Found::Unreadable(NOT_A_FILE.into()))
            }
            Ok(_) if is_descriptor => {
                let package = self.resolver.name_package(&path);
                self.add_package(path, package, None)?;
            }
            Ok(_) => {
                if Container::of(&path).is_some() {
                    if !is_listed {
                        self.named_containers.insert(path.clone());
                    }
                    containers.push(path.clone());
                }
                self.push(path, Found::File);
            }
        }
        Ok(())
    }
}

/// A path that another one repeats or contains is spelled as that one is, so that `data/a.csv`
/// and `/home/me/data` meet in the walk.
fn tidy(named: &[PathBuf], listed: &[PathBuf]) -> Vec<Root> {
    let all = named.iter().map(|path| (path, false)).chain(listed.iter().map(|path| (path, true)));
    let mut roots: Vec<Root> = all
        .map(|(path, is_listed)| Root {
            path: without_dots(path),
            is_listed,
            is_stdin: !is_listed && path.as_os_str() == "-",
        })
        .collect();
    if roots.len() < 2 {
        return roots;
    }
    let mut real_folders = HashMap::new();
    let reals: Vec<Option<PathBuf>> =
        roots.iter().map(|root| real(root, &mut real_folders)).collect();
    let mut spellings: HashMap<&Path, PathBuf> = HashMap::new();
    for (root, real) in roots.iter().zip(&reals) {
        if let Some(real) = real {
            spellings.entry(real).or_insert_with(|| root.path.clone());
        }
    }
    for (root, real) in
        roots.iter_mut().zip(&reals).filter_map(|(root, real)| Some((root, real.as_ref()?)))
    {
        let outermost = real
            .ancestors()
            .filter_map(|above| Some((spellings.get(above)?, real.strip_prefix(above).ok()?)))
            .last();
        if let Some((spelling, below)) = outermost {
            root.path = spelling.components().chain(below.components()).collect();
        }
    }
    roots
}

/// A link to a file keeps its own name, as it does in a walk.
fn real(root: &Root, folders: &mut HashMap<PathBuf, Option<PathBuf>>) -> Option<PathBuf> {
    let path = &root.path;
    match (path.parent(), path.file_name()) {
        _ if root.is_stdin => None,
        (Some(parent), Some(name)) => Some(
            folders
                .entry(parent.into())
                .or_insert_with(|| on_disk(parent).canonicalize().ok())
                .as_ref()?
                .join(name),
        ),
        _ => on_disk(path).canonicalize().ok(),
    }
}
