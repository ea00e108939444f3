//! Checks files in parallel, and hands on their results in path order.
//!
//! The calling thread walks and reports; the pool only checks. Between them lies a bounded window
//! of batches, so memory does not grow with the number of files.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;

use rayon::prelude::*;

use crate::Error;
use crate::check::{Settings, check};
use crate::config::shown;
use crate::result::{FileResult, Status, Summary};
use crate::walk::{Job, Walk, Work};

/// Enough small files that handing them over costs little beside checking them.
const MAX_BATCH: u64 = 256;
const BATCHES_A_THREAD: usize = 4;
/// A file's size is worth a system call once it has shown itself to be this large.
const LARGE_FILE_BYTES: u64 = 1 << 20;

/// How far a run has got. Any thread may look while it runs.
#[derive(Debug, Default)]
pub struct Progress {
    found: AtomicU64,
    done: AtomicU64,
    large_bytes: AtomicU64,
    large_bytes_read: AtomicU64,
}

impl Progress {
    /// The files that are done, and those that have been found so far.
    pub fn files(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.found.load(Relaxed))
    }

    /// The bytes read of large files, and the size of those that have been opened so far.
    pub fn bytes(&self) -> (u64, u64) {
        (self.large_bytes_read.load(Relaxed), self.large_bytes.load(Relaxed))
    }
}

struct Run<'a> {
    settings: Settings,
    progress: &'a Progress,
    /// Set once no more results are wanted.
    is_over: AtomicBool,
}

pub(crate) fn run(
    mut walk: Walk,
    settings: &Settings,
    threads: usize,
    progress: &Progress,
    each: &mut dyn FnMut(FileResult) -> io::Result<()>,
) -> Result<Summary, Error> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|error| Error::Usage(format!("cannot start {threads} threads: {error}")))?;
    let run = &Run { settings: *settings, progress, is_over: AtomicBool::new(false) };
    let mut summary = Summary::new();
    pool.in_place_scope_fifo(|scope| {
        let (mut window, mut sent) = (VecDeque::new(), 0);
        // A mistake in a rules file ends the walk, but the results before it are still reported.
        let mut end: Option<Result<(), Error>> = None;
        let outcome = 'report: loop {
            while end.is_none() && window.len() < threads * BATCHES_A_THREAD {
                // Batches start small, so that the first results come at once.
                let mut jobs = Vec::new();
                while end.is_none() && jobs.len() as u64 <= (sent / 8).min(MAX_BATCH) {
                    end = walk.next().map(|job| job.map(|job| jobs.push(job))).map_or_else(
                        |error| Some(Err(error)),
                        |job| job.is_none().then_some(Ok(())),
                    );
                }
                sent += jobs.len() as u64;
                progress.found.fetch_add(jobs.len() as u64, Relaxed);
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| {
                    drop(
                        sender.send(
                            jobs.into_par_iter().map(|job| run.check(job)).collect::<Vec<_>>(),
                        ),
                    )
                });
                window.push_back(receiver);
            }
            let Some(Ok(results)) = window.pop_front().map(|receiver| receiver.recv()) else {
                summary.problems = walk.problems();
                break end.unwrap_or(Ok(()));
            };
            progress.done.fetch_add(results.len() as u64, Relaxed);
            for result in results {
                summary.add(&result);
                let stops = settings.fail_fast && result.status != Status::Pass;
                if let Err(error) = each(result) {
                    break 'report Err(error.into());
                } else if stops {
                    summary.complete &= summary.files == sent
                        && end.map_or_else(|| matches!(walk.next(), Ok(None)), |end| end.is_ok());
                    break 'report Ok(());
                }
            }
        };
        run.is_over.store(true, Relaxed);
        outcome
    })?;
    Ok(summary)
}

impl Run<'_> {
    fn check(&self, Job { path, work }: Job) -> FileResult {
        let result = match work {
            _ if self.is_over.load(Relaxed) => FileResult::default(),
            Work::Done(result) => *result,
            Work::File(plan, is_regular) => match File::open(&path) {
                Ok(file) => check(
                    &mut Watched {
                        input: &file,
                        file: Some(&file),
                        is_regular,
                        has_ended: false,
                        count: 0,
                        run: self,
                    },
                    &path,
                    &plan,
                    &self.settings,
                ),
                Err(error) => FileResult::unreadable(&error),
            },
            Work::Stdin(plan) => {
                // A helper that waits for more input would keep `--fail-fast` waiting too.
                let settings = Settings {
                    helpers: if self.settings.fail_fast { 0 } else { self.settings.helpers },
                    ..self.settings
                };
                check(
                    &mut Watched {
                        input: io::stdin(),
                        file: None,
                        is_regular: false,
                        has_ended: false,
                        count: 0,
                        run: self,
                    },
                    &path,
                    &plan,
                    &settings,
                )
            }
        };
        FileResult { path: shown(&path), ..result }
    }
}

/// An input that reports its progress, and gives up once the run is over.
struct Watched<'a, R> {
    input: R,
    file: Option<&'a File>,
    is_regular: bool,
    has_ended: bool,
    count: u64,
    run: &'a Run<'a>,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.run.is_over.load(Relaxed) {
            return Err(io::Error::other("the run is over"));
        } else if self.has_ended {
            return Ok(0);
        }
        let (len, progress) = (self.input.read(out)?, self.run.progress);
        // A second call only to learn that a small file has ended costs a tenth of its whole check.
        // A network or FUSE file may also come up short, but does so at the edge of a disk block.
        self.has_ended = self.is_regular
            && self.count == 0
            && len < out.len()
            && len % 512 != 0
            && out[..len].ends_with(b"\n");
        let was_large = self.count >= LARGE_FILE_BYTES;
        self.count += len as u64;
        if was_large {
            progress.large_bytes_read.fetch_add(len as u64, Relaxed);
        } else if self.count >= LARGE_FILE_BYTES {
            progress.large_bytes.fetch_add(
                self.file
                    .and_then(|file| file.metadata().ok())
                    .map_or(0, |metadata| metadata.len()),
                Relaxed,
            );
            progress.large_bytes_read.fetch_add(self.count, Relaxed);
        }
        Ok(len)
    }
}
