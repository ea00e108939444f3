//! What holds for every file of a run: its options, and its threads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::frame::Frame;
use crate::cancel::Cancel;
use crate::findings::Listing;
use crate::paths::absolute;
use crate::read::Limits;
use crate::result::Severity;
use crate::source::{ContainerLimits, Source};
use crate::spill::Disk;

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub limits: Limits,
    pub max_findings: usize,
    pub max_memory: usize,
    /// Whether the run may use more than one thread.
    pub is_parallel: bool,
    pub fail_fast: bool,
    pub deny_warnings: bool,
    pub compares_text: bool,
    /// Beats the rules file's `severity.unmatched`.
    pub deny_unmatched: Option<bool>,
    pub shows_accepted: bool,
    /// By the absolute path that each stands for.
    pub frames: Arc<BTreeMap<PathBuf, Frame>>,
    pub cancel: Cancel,
    /// What `now` and `today` mean. A run that is not told reads the clock once, at its start.
    pub now: Option<jiff::Timestamp>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            limits: Limits::default(),
            max_findings: 20,
            max_memory: 1 << 31,
            is_parallel: false,
            fail_fast: false,
            deny_warnings: false,
            compares_text: false,
            deny_unmatched: None,
            shows_accepted: false,
            frames: Arc::default(),
            cancel: Cancel::new(),
            now: None,
        }
    }
}

impl Options {
    /// Like standard input, a frame has a name but no place on disk. Its own file also leads to it.
    pub(crate) fn frame_of(&self, source: &Source) -> Option<&Frame> {
        match source {
            Source::Stdin(name) => {
                self.frames.get(&absolute(&std::env::current_dir().unwrap_or_default(), name))
            }
            Source::File(file) => self.frame_in(file),
            _ => None,
        }
    }

    pub(crate) fn frame_in(&self, file: &Path) -> Option<&Frame> {
        self.frames.values().find(|frame| frame.file == file)
    }

    /// How much the tables of one file may hold before they spill. A table that grows is twice as
    /// large for a moment.
    pub(crate) fn table_bytes(&self) -> usize {
        self.max_memory / 2
    }

    /// A new place to spill to.
    pub(crate) fn disk(&self) -> Disk {
        let buffer_bytes = (self.max_memory / 4).max(self.limits.block_bytes * 16);
        Disk::new(buffer_bytes, self.is_parallel, &self.cancel)
    }

    pub(crate) fn container_limits(&self) -> ContainerLimits {
        ContainerLimits { max_memory: self.max_memory, cancel: self.cancel.clone() }
    }

    pub(crate) fn listing<'a>(&self, severities: &'a [(String, Option<Severity>)]) -> Listing<'a> {
        let Options { max_findings: limit, deny_warnings, shows_accepted, .. } = *self;
        Listing { limit, severities, deny_warnings, shows_accepted, width: 0 }
    }
}

/// The threads that may join in on one large file. By default there are none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Threads<'a> {
    pub helpers: usize,
    /// Where they come from, if not from rayon's own pool.
    pub pool: Option<&'a rayon::ThreadPool>,
    /// How many batches of files wait for one of them.
    pub queued: Option<&'a AtomicUsize>,
}

impl Threads<'_> {
    /// A thread does more with a file of its own, where it never waits for an ordered step.
    pub(super) fn are_wanted_elsewhere(self) -> bool {
        self.queued.is_some_and(|queued| queued.load(Ordering::Relaxed) > 0)
    }
}
