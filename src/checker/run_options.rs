//! The options for threads, limits, progress and stopping early.

use std::path::Path;
use std::sync::Arc;

use super::Checker;
use crate::cancel::Cancel;
use crate::engine::Frame;
use crate::paths::{absolute, without_dots};
use crate::progress::Progress;
use crate::read::Limits;

/// Options for running.
impl Checker {
    /// The number of threads that check, or 0 for one a core. Results do not depend on it.
    pub fn jobs(mut self, jobs: usize) -> Checker {
        self.setup.jobs = jobs;
        self
    }

    /// Stops at the first violation, of the first file that does not pass.
    pub fn fail_fast(mut self, yes: bool) -> Checker {
        self.setup.options.fail_fast = yes;
        self
    }

    /// The findings listed for each file, or 0 for all. The default is 20. Counts stay exact.
    /// The first finding of each rule and column is listed before the second of any.
    pub fn max_findings(mut self, count: usize) -> Checker {
        self.setup.options.max_findings = if count == 0 { usize::MAX } else { count };
        self
    }

    /// The longest row. The default is 64 MiB, and the most 1 GiB.
    pub fn max_row_bytes(mut self, bytes: usize) -> Checker {
        self.setup.options.limits.row_bytes = bytes.min(Limits::MAX_ROW_BYTES);
        self
    }

    /// The most cells in a row. The default is 1,000,000.
    pub fn max_columns(mut self, count: usize) -> Checker {
        self.setup.options.limits.columns = count;
        self
    }

    /// The memory that rules may use, in each file, to remember rows. The default is 2 GiB.
    pub fn max_memory(mut self, bytes: usize) -> Checker {
        self.setup.options.max_memory = bytes;
        self
    }

    /// Also checks `file` as if it were the file `name`, which need not exist. Rules over several
    /// files find it there too. It is how the Python package hands over a data frame, in a
    /// format that is private to the two. As a path to compare, `file` stands for the frame.
    #[doc(hidden)]
    pub fn frame(mut self, name: impl AsRef<Path>, file: impl AsRef<Path>) -> Checker {
        let frame = Frame { name: without_dots(name.as_ref()), file: file.as_ref().into() };
        let place = absolute(&std::env::current_dir().unwrap_or_default(), &frame.name);
        Arc::make_mut(&mut self.setup.options.frames).insert(place, frame);
        self
    }

    /// Lets `cancel` stop whatever this checker does.
    pub fn cancel_with(mut self, cancel: Cancel) -> Checker {
        self.setup.options.cancel = cancel;
        self
    }

    /// Keeps `progress` up to date during [`Checker::check_paths`].
    pub fn progress(mut self, progress: Arc<Progress>) -> Checker {
        self.setup.progress = progress;
        self
    }
}
