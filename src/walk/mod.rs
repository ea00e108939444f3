//! Which files a run checks, in path order, and the plan for each.

mod containers;
mod expected;
mod filter;
mod links;
mod order;
mod rehearsal;
mod roots;
mod shard;
mod tracked;
mod tree;

use std::collections::{BinaryHeap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use filter::Selection;
use order::Head;
pub(crate) use rehearsal::protect_inputs;
use roots::Root;
pub(crate) use shard::Shard;

use crate::config::{Resolver, RuleOrigins};
use crate::engine::{Options, Program, Threads, unopened};
use crate::error::Error;
use crate::lookup::Lookups;
use crate::paths::{Container, DESCRIPTOR, shown, split_part};
use crate::result::{FailureKind, FileResult, Summary};
use crate::schema::Package;
use crate::source::{Catalog, Part, Source};

/// One line of the report, still to be worked out.
pub(crate) struct Job {
    pub source: Source,
    pub work: Work,
}

pub(crate) enum Work {
    Check(Arc<Program>),
    Done(Box<FileResult>),
}

enum Found {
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
    Lacking(Vec<expected::Shortfall>),
    /// A workbook or an archive that has no result of its own.
    Skipped,
}

impl Found {
    fn is_folder(&self) -> bool {
        matches!(self, Found::Root(_) | Found::Folder)
    }
}

pub(crate) struct Walk<'a> {
    selection: &'a Selection,
    options: &'a Options,
    origins: &'a RuleOrigins,
    resolver: Resolver<'a>,
    lookups: Lookups<'a>,
    heads: BinaryHeap<Head>,
    /// The folders given as PATHs, absolute.
    walked: Vec<PathBuf>,
    /// The same, as they were given.
    roots: Vec<PathBuf>,
    /// For the first archive whose names are in a code page.
    code_page_warning: Option<String>,
    /// The workbooks and archives given as PATHs.
    named_containers: HashSet<PathBuf>,
    /// Files to check, in this shard or another.
    found: u64,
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
            lookups: Lookups::new(&origins.flags, options),
            heads: BinaryHeap::new(),
            walked: Vec::new(),
            roots: Vec::new(),
            code_page_warning: None,
            named_containers: HashSet::new(),
            found: 0,
        };
        let catalog = &mut Catalog::new(options.container_limits());
        let mut containers = Vec::new();
        for root in roots::tidy(paths, &selection.listed) {
            walk.add_root(root, catalog, &mut containers)?;
        }
        for frame in options.frames.values() {
            walk.push(frame.name.clone(), Found::Stdin);
        }
        if origins.rules.is_some() {
            walk.lookups.further.clone_from(&walk.walked);
        }
        walk.expect_parts(&containers)?;
        Ok(walk)
    }

    /// Adds the root to `containers` if it is a workbook or an archive.
    /// Lets those threads help to read the files that others refer to.
    pub(crate) fn share(&mut self, threads: Threads<'a>) {
        self.lookups.threads = threads;
    }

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
            && path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().ends_with(DESCRIPTOR.as_bytes()));
        if is_listed
            && !self.selection.takes_listed(&path, is_folder, is_descriptor, &mut self.resolver)?
        {
            return Ok(());
        }
        match metadata {
            _ if self.selection.is_report(&path) => {
                return Err(Error::Usage(format!(
                    "{} is both an input and a report",
                    shown(&path)
                )));
            }
            Err(_) if split_part(&path).is_some_and(|(file, _)| file.is_file()) => {
                self.add_named_part(path, catalog)?
            }
            Err(error) => self.push(path, Found::Unreadable(format!("cannot be read: {error}"))),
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

    /// If the walk of `root` found the package, the walk's filters apply to its resources. A package
    /// that is a PATH has no `root`, and keeps them all.
    fn add_package(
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

    pub(crate) fn next(&mut self) -> Result<Option<Job>, Error> {
        while let Some((path, mut found)) = self.pop_distinct()? {
            if matches!(found, Found::File) && Container::of(&path).is_some() {
                found = self.open_container(&path)?;
            }
            let source = match &found {
                Found::Stdin => Source::Stdin(path),
                Found::Part(part) => Source::Part(part.clone()),
                _ => Source::File(path),
            };
            let Some(work) = self.work(&source, found)? else { continue };
            if self.is_in_shard(source.name()) {
                return Ok(Some(Job { source, work }));
            }
        }
        self.lookups.catch_up(&mut self.resolver)?;
        Ok(None)
    }

    fn is_in_shard(&self, name: &Path) -> bool {
        self.selection.shard.is_none_or(|shard| shard.has(&shown(name)))
    }

    /// `None` for what has no result of its own.
    fn work(&mut self, source: &Source, found: Found) -> Result<Option<Work>, Error> {
        let name = source.name();
        let unreadable =
            |why: String| Work::Done(Box::new(FileResult::failure(FailureKind::Io, why)));
        self.found += u64::from(matches!(
            found,
            Found::File
                | Found::Stdin
                | Found::Part(_)
                | Found::Unreadable(_)
                | Found::Unopened(_)
                | Found::Lacking(_)
        ));
        Ok(match found {
            Found::Root(_) | Found::Folder | Found::Skipped => None,
            Found::Unopened(error) => Some(match self.resolver.plan(name)? {
                Ok(plan) => {
                    let mut result = unopened(error, &plan, self.options);
                    if let Some((file, part)) = split_part(name) {
                        result.set_part(shown(file), part);
                    }
                    Work::Done(Box::new(result))
                }
                Err(why) => unreadable(why),
            }),
            Found::File | Found::Stdin | Found::Part(_) => {
                let mut plan = self.lookups.plan(&mut self.resolver, source)?;
                if let (Found::Stdin, Ok(plan), Some(options)) =
                    (found, &mut plan, &self.selection.stdin_options)
                {
                    let plan = &mut Arc::make_mut(plan).plan;
                    plan.options = options.or(&plan.options);
                }
                Some(plan.map_or_else(unreadable, Work::Check))
            }
            Found::Unreadable(why) => Some(unreadable(why)),
            Found::Lacking(faults) => Some(Work::Done(Box::new(self.lacking(name, faults)?))),
            Found::Descriptor(package) => {
                let rules = self.resolver.rules_over(name)?;
                let severities = rules.as_ref().map_or(&[][..], |rules| &rules.severities);
                package.result(self.options.listing(severities)).map(|result| {
                    self.found += u64::from(result.error.is_some());
                    Work::Done(Box::new(result))
                })
            }
        })
    }

    /// Adds what is wrong with a walk that has run to its end.
    pub(crate) fn conclude(&self, summary: &mut Summary) {
        if !self.selection.is_narrowed() {
            summary.problems = self.idle_checks();
            summary.problems.extend(self.resolver.absent_files(&self.walked));
        }
        self.warn_of_code_page(summary);
        if self.found == 0 && !self.selection.allows_empty {
            summary.problems.push("found no CSV file or other table to check; --include takes other names, and --allow-empty accepts none".into());
        }
    }
}

const NOT_A_FILE: &str = "is a pipe, a socket or a device, which the walk does not open";

fn on_disk(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}
