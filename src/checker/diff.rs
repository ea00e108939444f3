//! Comparing two versions of a table.

use std::io;
use std::path::Path;

use super::Checker;
use crate::diff::{self, DiffSummary, TableDiff};
use crate::error::Error;

/// Comparing.
impl Checker {
    /// The columns that pair the rows of a diff, by name or by position, as in `#1`. They beat the
    /// key of the rules. With neither, a key is sought in the data.
    pub fn key(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Checker {
        self.key = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Compares two files or folders, and passes each table's differences to `each`, in path order.
    /// Cells are compared by value, as the table's rules read them. An error from `each` ends the run.
    ///
    /// ```
    /// use gridcheck::{Change, Checker};
    ///
    /// let mut tables = Vec::new();
    /// let summary = Checker::new().diff("fixtures/diff/old.csv", "fixtures/diff/new.csv", |table| {
    ///     tables.push(table);
    ///     Ok(())
    /// })?;
    /// assert_eq!((summary.changed(), summary.rows(Change::Added)), (1, 1));
    /// assert!(tables[0].key().eq(["code"]));
    ///
    /// let row = tables[0].rows(Change::Edited).next().unwrap();
    /// let (column, old, new) = row.edits().next().unwrap();
    /// assert_eq!((tables[0].columns()[column].name(), old, new), ("name", "Turkey", "Türkiye"));
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn diff(
        &self,
        old: impl AsRef<Path>,
        new: impl AsRef<Path>,
        mut each: impl FnMut(TableDiff) -> io::Result<()>,
    ) -> Result<DiffSummary, Error> {
        diff::of_paths(&self.setup, &self.key, (old.as_ref(), new.as_ref()), &mut each)
    }

    /// Like [`Checker::diff`], but compares the tables at `paths` with their previous versions. Those
    /// are in git, unless [`Checker::previous`] names a folder.
    ///
    /// ```no_run
    /// let checker = gridcheck::Checker::new().since("v1.0");
    /// let summary = checker.diff_with_previous(["data"], |_| Ok(()))?;
    /// println!("{} tables changed", summary.changed());
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn diff_with_previous(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        mut each: impl FnMut(TableDiff) -> io::Result<()>,
    ) -> Result<DiffSummary, Error> {
        let paths = Vec::from_iter(paths.into_iter().map(|path| path.as_ref().to_owned()));
        diff::with_previous(&self.setup, &self.key, &paths, &mut each)
    }
}
