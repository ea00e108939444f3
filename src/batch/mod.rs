//! Checks files in parallel, and hands on their results in path order.
//!
//! The calling thread walks and reports; the pool only checks. Between them lies a bounded window
//! of batches, so memory does not grow with the number of files.

use std::borrow::Cow;
use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

use rayon::ScopeFifo;
use rayon::prelude::*;

use crate::baseline::{BaselineOptions, Baselines};
use crate::config::RuleOrigins;
use crate::engine::{Options, Task, Threads, check_source};
use crate::error::Error;
use crate::findings::KnownViolations;
use crate::paths::{absolute, is_descriptor, shown, split_part};
use crate::presence::enclosing;
use crate::progress::Progress;
use crate::result::{FileResult, Status, Summary};
use crate::rows_out::{Destinations, OutputFolders, Router};
use crate::source::{Opener, Source};
use crate::versions::check_deleted;
use crate::walk::{Job, Selection, Walk, Work, protect_inputs};
use crate::words::for_shell;

/// Enough small files that handing them over costs little beside checking them.
const MAX_BATCH: u64 = 256;
const BATCHES_A_THREAD: usize = 4;

type Each<'a> = &'a mut dyn FnMut(FileResult) -> io::Result<()>;

/// Past this many, more threads on one file only queue for its ordered steps.
const MAX_THREADS_A_FILE: usize = 8;

/// All that a run is told.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setup {
    pub origins: RuleOrigins,
    pub selection: Selection,
    pub options: Options,
    pub baselines: BaselineOptions,
    pub rows_out: OutputFolders,
    /// 0 is one a core.
    pub jobs: usize,
    pub progress: Arc<Progress>,
}

impl Setup {
    fn threads(&self) -> usize {
        match self.jobs {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            jobs => jobs.min(512),
        }
    }

    pub(crate) fn thread_pool(&self) -> Result<rayon::ThreadPool, Error> {
        let threads = self.threads();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|error| Error::Usage(format!("cannot start {threads} threads: {error}")))
    }

    /// The options, fixed for one run.
    pub(crate) fn start(&self) -> Options {
        let now = self.options.now.unwrap_or_else(jiff::Timestamp::now);
        let (cancel, is_parallel) = (self.options.cancel.child(), self.jobs != 1);
        Options { cancel, now: Some(now), is_parallel, ..self.options.clone() }
    }

    pub(crate) fn helpers<'a>(&self, pool: Option<&'a rayon::ThreadPool>) -> Threads<'a> {
        Threads { helpers: self.threads().min(MAX_THREADS_A_FILE) - 1, pool, queued: None }
    }
}

struct Run<'a> {
    /// Its `cancel` is also set once no more results are wanted.
    options: &'a Options,
    threads: Threads<'a>,
    /// The batches that no thread has begun.
    queued: &'a AtomicUsize,
    progress: &'a Progress,
    origins: &'a RuleOrigins,
    /// What `init --update` needs to see the same previous versions.
    update_flags: &'a str,
}

pub(crate) fn run(setup: &Setup, paths: &[PathBuf], each: Each) -> Result<Summary, Error> {
    let (options, mut selection) = (setup.start(), Cow::Borrowed(&setup.selection));
    protect_inputs(paths, &selection, &options, &setup.origins)?;
    let mut baselines = Baselines::new(&setup.baselines)?;
    let mut router = None;
    if !setup.rows_out.is_empty() {
        router = Some(Router::open(
            &setup.rows_out,
            setup.baselines.path.as_deref(),
            paths,
            selection.to_mut(),
            &options,
            &setup.origins,
        )?);
    }
    let pool = setup.thread_pool()?;
    let (options, threads) = (&options, setup.threads());
    let mut walk = Walk::new(paths, &selection, options, &setup.origins)?;
    walk.share(setup.helpers(Some(&pool)));
    let queued = &AtomicUsize::new(0);
    let helpers = Threads { queued: Some(queued), ..setup.helpers(Some(&pool)) };
    let update_flags = &match (&selection.since, &selection.previous) {
        (Some(revision), _) => format!(" --since {}", for_shell(revision)),
        (_, Some(folder)) => format!(" --previous {}", for_shell(&shown(folder))),
        _ => String::new(),
    };
    let run = Run {
        options,
        threads: helpers,
        queued,
        progress: &setup.progress,
        origins: &setup.origins,
        update_flags,
    };
    let mut summary = pool.in_place_scope_fifo(|scope| {
        let (baselines, router) = (&mut baselines, router.as_mut());
        let batches = Batches { walk, baselines, router, taken: 0, end: None };
        let outcome = run.feed(scope, batches, threads * BATCHES_A_THREAD, each);
        options.cancel.cancel();
        // A cancelled run ends in whatever error the step under way made of it.
        setup.options.cancel.check().and(outcome)
    })?;
    router.map(Router::close).transpose()?;
    if summary.complete {
        let limits = setup.options.container_limits();
        baselines.conclude(scope_of(paths, &setup.selection), &limits, &mut summary)?;
    }
    Ok(summary)
}

/// Tells whether an absolute path lies in one of the PATHs, and its name falls to this shard.
fn scope_of(paths: &[PathBuf], selection: &Selection) -> impl Fn(&Path, &str) -> bool {
    let cwd = std::env::current_dir().unwrap_or_default();
    let existing = paths.iter().filter(|root| root.exists());
    let roots: HashSet<PathBuf> = existing.map(|root| absolute(&cwd, root)).collect();
    move |path, name| {
        enclosing(path).any(|above| roots.contains(above))
            && selection.shard.is_none_or(|shard| shard.has(name))
    }
}

/// A job, with what a baseline accepts in its file, and where its rows go.
type Item = (Job, Option<Arc<KnownViolations>>, Option<Box<Destinations>>);

struct Batches<'a, 'b> {
    walk: Walk<'a>,
    baselines: &'b mut Baselines<'a>,
    router: Option<&'b mut Router>,
    taken: u64,
    /// A mistake in a rules file ends the walk, but the results before it are still reported.
    end: Option<Result<(), Error>>,
}

impl Batches<'_, '_> {
    fn next_item(&mut self) -> Result<Option<Item>, Error> {
        let Some(job) = self.walk.next()? else { return Ok(None) };
        let known = match &job.work {
            Work::Check(plan) | Work::Deleted(plan, _) => {
                self.baselines.take(job.source.name(), &plan.plan)?
            }
            Work::Done(_) => None,
        };
        let destinations = match (&mut self.router, &job.work) {
            (Some(router), Work::Check(_)) => Some(router.route(&job.source)?.into()),
            (Some(router), _) => Some(router.route_failure(&job.source).into()),
            (None, _) => None,
        };
        Ok(Some((job, known, destinations)))
    }

    fn next(&mut self) -> Option<Vec<Item>> {
        // Batches start small, so that the first results come at once.
        let len = (self.taken / 8).clamp(1, MAX_BATCH) as usize;
        let mut jobs = Vec::with_capacity(len);
        while self.end.is_none() && jobs.len() < len {
            match self.next_item() {
                Ok(Some(job)) => jobs.push(job),
                end => self.end = Some(end.map(drop)),
            }
        }
        self.taken += jobs.len() as u64;
        Some(jobs).filter(|jobs| !jobs.is_empty())
    }
}

impl Run<'_> {
    fn feed<'s>(
        &'s self,
        scope: &ScopeFifo<'s>,
        mut batches: Batches,
        window_len: usize,
        each: Each,
    ) -> Result<Summary, Error> {
        let (mut window, mut summary) = (VecDeque::new(), Summary::new());
        loop {
            while window.len() < window_len
                && let Some(jobs) = batches.next()
            {
                self.progress.found.fetch_add(jobs.len() as u64, Relaxed);
                let (sender, receiver) = mpsc::sync_channel::<Vec<FileResult>>(1);
                self.queued.fetch_add(1, Relaxed);
                scope.spawn_fifo(move |_| {
                    self.queued.fetch_sub(1, Relaxed);
                    // Each piece of a batch opens its folders anew, so a batch is split only in two.
                    let jobs_a_part = (jobs.len() / 2).max(1);
                    let results = jobs
                        .into_par_iter()
                        .with_min_len(jobs_a_part)
                        .map_init(Opener::default, |opener, job| self.check(job, opener));
                    // Nobody is listening once the run is over.
                    let _ = sender.send(results.collect());
                });
                window.push_back(receiver);
            }
            let Some(Ok(results)) = window.pop_front().map(|receiver| receiver.recv()) else {
                batches.end.unwrap_or(Ok(()))?;
                batches.walk.conclude(&mut summary);
                return Ok(summary);
            };
            self.progress.done.fetch_add(results.len() as u64, Relaxed);
            for result in results {
                self.options.cancel.check()?;
                summary.add(&result);
                let is_last = self.options.fail_fast && result.status != Status::Pass;
                each(result)?;
                if is_last {
                    summary.complete &= summary.files == batches.taken
                        && batches.next().is_none()
                        && matches!(batches.end, Some(Ok(())));
                    return Ok(summary);
                }
            }
        }
    }

    fn check(&self, item: Item, opener: &mut Opener) -> FileResult {
        let (Job { source, work, previous }, known, destinations) = item;
        let without_rows = |result| match &destinations {
            Some(destinations) if !is_descriptor(source.name()) => destinations.leave_empty(result),
            _ => result,
        };
        let mut result = match work {
            _ if self.options.cancel.is_cancelled() => FileResult::default(),
            Work::Done(result) => without_rows(*result),
            Work::Check(program) => {
                // A helper that waits for more input would keep `--fail-fast` waiting too.
                let is_alone = self.options.fail_fast && matches!(source, Source::Stdin(_));
                let threads = if is_alone { Threads::default() } else { self.threads };
                let Run { options, progress, .. } = *self;
                let mut check = |source: &Source, task: Task| {
                    check_source(source, (opener, progress), &program, task, options, threads)
                };
                let mut check = |previous: &[_]| {
                    let task = Task { baseline: known.as_deref(), previous, ..Task::of(&source) };
                    match &destinations {
                        Some(destinations) => {
                            destinations.fill(task, (&source, &program, options), &mut check)
                        }
                        None => check(&source, task),
                    }
                };
                match previous {
                    Some(previous) => previous
                        .check(&program, options, threads, check)
                        .unwrap_or_else(|failure| without_rows(*failure)),
                    None => check(&[]),
                }
            }
            Work::Deleted(program, absence) => {
                let check = |previous: &[_]| {
                    let task = Task { baseline: known.as_deref(), previous, ..Task::of(&source) };
                    check_deleted(&program, task, self.options)
                };
                let outcome =
                    previous.map(|old| old.check(&program, self.options, self.threads, check));
                let result = outcome.map(|outcome| outcome.unwrap_or_else(|failure| *failure));
                // One table has one result: the worse, or else the one that tells what was lost.
                let results = absence.map(|absence| *absence).into_iter().chain(result);
                let worst = results.max_by_key(|result| result.status).unwrap_or_default();
                without_rows(FileResult { deleted: true, ..worst })
            }
        };
        if let Some(part) = source.part() {
            result.set_part(shown(&part.file), &part.name);
        } else if let Some((file, part)) = split_part(source.name()).filter(|_| result.deleted) {
            result.set_part(shown(file), part);
        }
        if self.origins.trial.is_none() {
            // `init --update` reads only files, by the rules that it finds beside them.
            if self.origins.rules.is_none() && !matches!(source, Source::Stdin(_)) {
                result.offer_update(self.update_flags);
            }
            result.forget_breaches();
        }
        result.path = shown(source.into_name());
        result
    }
}
