//! The options for living with old faults.

use std::path::{Path, PathBuf};

use super::Checker;
use crate::baseline::{BaselineMode, BaselineOptions};

/// Options for baselines. A baseline is read anew by each call that checks something, and only
/// [`Checker::check_paths`] ever changes one.
impl Checker {
    /// Accepts the violations that this file lists, in place of any `baseline` of a rules file.
    ///
    /// ```
    /// let folder = std::path::Path::new("fixtures/saved/baseline-1");
    /// let checker = gridcheck::Checker::new().baseline(folder.join("gridcheck.baseline"));
    /// let summary = checker.check_paths([folder], |_result| Ok(()))?;
    /// assert_eq!((summary.violations(), summary.accepted()), (0, 7));
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn baseline(self, path: impl Into<PathBuf>) -> Checker {
        let mode = match self.setup.baselines.mode {
            BaselineMode::Write => BaselineMode::Read,
            mode => mode,
        };
        self.with_baseline(&path.into(), mode)
    }

    /// Accepts every violation that a baseline can, and lists them in this file at the run's end.
    /// Its entries for files that the run does not check are kept.
    pub fn write_baseline(self, path: impl Into<PathBuf>) -> Checker {
        self.with_baseline(&path.into(), BaselineMode::Write)
    }

    /// Removes what is [fixed](crate::Summary::fixed) from the run's baselines, and adds nothing.
    /// It also brings the entries of the files that it checks to the current version of the format.
    pub fn prune_baseline(mut self, yes: bool) -> Checker {
        let mode = &mut self.setup.baselines.mode;
        if yes {
            *mode = BaselineMode::Prune;
        } else if *mode == BaselineMode::Prune {
            *mode = BaselineMode::Read;
        }
        self
    }

    /// Lists accepted violations among the findings, as [`Severity::Accepted`](crate::Severity::Accepted).
    pub fn show_accepted(mut self, yes: bool) -> Checker {
        self.setup.options.shows_accepted = yes;
        self
    }

    fn with_baseline(mut self, path: &Path, mode: BaselineMode) -> Checker {
        // The walk passes over it, whatever `include` takes.
        self.setup.selection.reports.add(path);
        self.setup.baselines = BaselineOptions { path: Some(path.into()), mode };
        self
    }
}
