//! Which files a run checks, in path order, and the plan for each.

mod containers;
mod deleted;
mod dry_run;
mod expected;
mod filter;
mod inputs;
mod order;
mod previous;
mod roots;
mod shard;
mod state;
mod tracked;
mod tree;

use std::sync::Arc;

pub(crate) use dry_run::protect_inputs;
pub(crate) use filter::Selection;
pub(crate) use inputs::Inputs;
pub(crate) use previous::VersionFinder;
pub(crate) use shard::Shard;
use state::Found;
pub(crate) use state::Walk;

use crate::engine::{Program, Threads, unopened};
use crate::error::Error;
use crate::paths::{shown, split_part};
use crate::result::{FailureKind, FileResult, Summary};
use crate::source::Source;
use crate::versions::Previous;

/// One line of the report, still to be worked out.
pub(crate) struct Job {
    pub source: Source,
    pub work: Work,
    /// `None` if nothing asks for a previous version.
    pub previous: Option<Box<Previous>>,
}

pub(crate) enum Work {
    Check(Arc<Program>),
    Done(Box<FileResult>),
    /// A table that is gone, with the result that its absence has under other rules.
    Deleted(Arc<Program>, Option<Box<FileResult>>),
}

impl<'a> Walk<'a> {
    /// Lets those threads help to read the files that others refer to.
    pub(crate) fn share(&mut self, threads: Threads<'a>) {
        self.lookups.threads = threads;
    }

    pub(crate) fn next(&mut self) -> Result<Option<Job>, Error> {
        while let Some((path, found)) = self.next_path()? {
            let source = match &found {
                Found::Stdin => Source::Stdin(path),
                Found::Part(part) => Source::Part(part.clone()),
                _ => Source::File(path),
            };
            let Some(work) = self.work(&source, found)? else { continue };
            if self.selection.shard.is_none_or(|shard| shard.has(&shown(source.name()))) {
                let mut previous = None;
                if let Work::Check(program) | Work::Deleted(program, _) = &work {
                    let table = (&source, source.is_unnamed());
                    previous = self.versions.find(table, program, &mut self.resolver)?;
                }
                if let (Work::Deleted(..), Some(previous)) = (&work, &mut previous) {
                    previous.series.clear();
                    previous.is_on_disk = previous.is_in_git;
                }
                return Ok(Some(Job { source, work, previous }));
            }
        }
        self.lookups.catch_up(&mut self.resolver)?;
        Ok(None)
    }

    /// `None` for what has no result of its own.
    fn work(&mut self, source: &Source, found: Found) -> Result<Option<Work>, Error> {
        let name = source.name();
        let unreadable =
            |why: String| Work::Done(Box::new(FileResult::failure(FailureKind::Io, why)));
        let is_table =
            !found.is_folder() && !matches!(found, Found::Skipped | Found::Descriptor(_));
        self.found += u64::from(is_table);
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
            Found::Deleted(absence) => {
                let absence = match absence.map(|found| self.work(source, *found)).transpose()? {
                    Some(Some(Work::Done(result))) => Some(result),
                    _ => None,
                };
                let plan = self.resolver.plan(name)?;
                self.lookups.catch_up(&mut self.resolver)?;
                Some(plan.map_or_else(unreadable, |plan| Work::Deleted(plan, absence)))
            }
            Found::Unreadable(why) => Some(unreadable(why)),
            Found::Unmet(violations) => {
                Some(Work::Done(Box::new(self.unmet_result(name, violations)?)))
            }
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

    /// Why the walk may have missed tables that were deleted.
    pub(crate) fn why_unlisted(&self) -> Option<String> {
        self.unlisted.as_ref().map(|why| format!("cannot tell whether tables were deleted: {why}"))
    }

    /// Adds what is wrong with a walk that has run to its end.
    pub(crate) fn conclude(&self, summary: &mut Summary) {
        if !self.selection.is_narrowed() {
            summary.problems = self.unmatched_checks();
            summary.problems.extend(self.resolver.absent_files(&self.walked));
        }
        // Otherwise the tables that are there have most likely said the same.
        summary.problems.extend(self.why_unlisted().filter(|_| summary.errors == 0));
        self.warn_of_code_page(summary);
        if self.found == 0 && !self.selection.allows_empty {
            summary.problems.push("found no CSV file or other table to check; --include takes other names, and --allow-empty accepts none".into());
        }
    }
}
