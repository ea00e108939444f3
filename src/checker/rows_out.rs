//! The options for writing rows out.

use std::path::PathBuf;

use super::Checker;

/// Options for writing rows out. Only [`Checker::check_paths`] writes anything, and it cannot then
/// [fail fast](Checker::fail_fast). Each result says [what was written](crate::FileResult::written).
///
/// Each folder gets a hidden record of its outputs. No other file in it is replaced or removed: if
/// one is in the way, the table's result is an error.
impl Checker {
    /// Writes each file below `folder`, byte for byte, but without the rows that have a violation.
    /// A file with a fault of the whole table gets none.
    ///
    /// ```
    /// let folder = tempfile::tempdir()?;
    /// let checker = gridcheck::Checker::new().good_rows(folder.path());
    /// checker.check_paths(["fixtures/passing"], |result| {
    ///     let good = result.written().and_then(|written| written.good_rows());
    ///     assert_eq!(good.map(|file| file.rows()), Some(result.rows()));
    ///     Ok(())
    /// })?;
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn good_rows(mut self, folder: impl Into<PathBuf>) -> Checker {
        self.setup.rows_out.good_rows = Some(folder.into());
        self
    }

    /// Writes the rows that have a violation below `folder`, each with its line and its reasons.
    pub fn bad_rows(mut self, folder: impl Into<PathBuf>) -> Checker {
        self.setup.rows_out.bad_rows = Some(folder.into());
        self
    }

    /// Writes each failing table below `folder`, as a workbook in which its faults are marked.
    pub fn marked(mut self, folder: impl Into<PathBuf>) -> Checker {
        self.setup.rows_out.marked = Some(folder.into());
        self
    }
}
