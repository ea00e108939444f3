//! The way in. This file checks grids, readers and paths; each group of options has its own file.

mod baselines;
mod compiled;
mod diff;
mod rows_out;
mod rule_options;
mod run_options;
mod shards;
mod versions;
mod walk_options;

use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub use compiled::Rules;

use crate::baseline::{BaselineMode, BaselineOptions, Baselines};
use crate::batch::{self, Setup};
use crate::config::{Resolver, RuleOrigins};
use crate::engine::{Task, check, unopened};
use crate::error::Error;
use crate::infer::Inferred;
use crate::lookup::Lookups;
use crate::paths::shown;
use crate::read::ReadOptions;
use crate::result::{FailureKind, FileResult, Summary};
use crate::source::{CellKind, Cells, Input, Rows, Source, TypedCell};
use crate::update::Updated;
use crate::walk::VersionFinder;

/// Checks grids, readers and trees. Each option is the command-line flag of the same name.
///
/// ```
/// use gridcheck::{Checker, Status};
///
/// let checker = Checker::new().max_findings(5).read_option("delimiter", ";")?;
/// let result = checker.check_reader("data.csv", "1;0;2\n1;5;2\n".as_bytes())?;
/// assert_eq!(result.status(), Status::Fail);
/// assert_eq!(result.findings()[0].rule(), "below-equal");
/// assert_eq!(result.findings()[0].place().line(), Some(2));
/// # Ok::<(), gridcheck::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Checker {
    setup: Setup,
    /// The reading options as they were given, for an inferred rules file to repeat.
    told: Vec<(String, String)>,
    /// The columns that pair the rows of a diff.
    key: Vec<String>,
}

/// Checking.
impl Checker {
    /// A checker with the command line's defaults.
    pub fn new() -> Checker {
        Checker::default()
    }

    /// Checks rows of cells. Nothing is guessed, so the first row is data unless the rules name
    /// columns. Only a rules file or schema that was set on this checker is used.
    ///
    /// The grid counts as a CSV file with no name of its own, so `files = "*.csv"` matches it. If
    /// `files` keeps some checks from it, it fails as `unmatched`.
    ///
    /// ```
    /// let result = gridcheck::Checker::new().check_grid([[1, 0], [1, 1]])?;
    /// let rules: Vec<&str> = result.findings().iter().map(|finding| finding.rule()).collect();
    /// assert_eq!(rules, ["below-equal", "right-different"]);
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn check_grid(
        &self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Display>>,
    ) -> Result<FileResult, Error> {
        let task = Task { is_unnamed: true, ..Task::new("-.csv".as_ref()) };
        Ok(FileResult { path: "-".into(), ..self.check_rows(task, rows)? })
    }

    /// Like [`Checker::check_grid`], with a `name` for the result and for a check's `files`.
    pub fn check_grid_as(
        &self,
        name: impl AsRef<Path>,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Display>>,
    ) -> Result<FileResult, Error> {
        self.check_rows(Task::new(name.as_ref()), rows)
    }

    fn check_rows(
        &self,
        task: Task,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Display>>,
    ) -> Result<FileResult, Error> {
        let (mut blocks, mut block) = (Vec::new(), Rows::default());
        for row in rows {
            self.setup.options.cancel.check()?;
            for cell in row {
                block.push(TypedCell::new(CellKind::Text, &cell.to_string()));
            }
            block.end_row();
            if block.is_full() {
                blocks.push(std::mem::take(&mut block));
            }
        }
        let blocks = Box::new(blocks.into_iter().chain([block]).map(Ok));
        // With no width of its own, a row that is short is ragged.
        let cells = Cells { width: 0, sheet: None, blocks };
        let as_written = ReadOptions { strict: Some(true), ..ReadOptions::default() };
        let mut checker = self.clone();
        checker.setup.origins.flags = as_written.or(&self.setup.origins.flags);
        checker.check_input(task, Ok(Input::Cells(cells)))
    }

    /// Checks the bytes of one file, in memory that does not grow with its length. `name` goes into
    /// the result, and is what a check's `files` are matched against. Only a rules file or schema
    /// that was set on this checker is used.
    pub fn check_reader(
        &self,
        name: impl AsRef<Path>,
        mut reader: impl Read + Send,
    ) -> Result<FileResult, Error> {
        let (name, limits) = (name.as_ref(), || self.setup.options.container_limits());
        self.check_input(Task::new(name), Input::of_stream(name, &mut reader, limits))
    }

    fn check_input(&self, task: Task, input: io::Result<Input>) -> Result<FileResult, Error> {
        let name = task.name;
        let origins = RuleOrigins { no_config: true, ..self.setup.origins.clone() };
        let options = self.setup.start();
        let mut lookups = Lookups::new(&origins.flags, &options, &self.setup.selection.reports);
        lookups.datasets.is_in_memory = true;
        let mut versions = VersionFinder::new(&[], &self.setup.selection, &options)?;
        let (resolver, source) = (&mut Resolver::new(&origins)?, &Source::Stdin(name.into()));
        let plan = lookups.plan(resolver, source);
        let (mut known, mut previous) = (None, None);
        if let Ok(Ok(program)) = &plan {
            previous = versions.find(
                (source, task.is_unnamed || source.is_unnamed()),
                program,
                resolver,
            )?;
            let options =
                BaselineOptions { mode: BaselineMode::Read, ..self.setup.baselines.clone() };
            known = Baselines::new(&options)?.take(name, &program.plan)?;
        }
        let result = plan.map(|plan| match plan {
            Ok(program) => {
                let threads = self.setup.helpers(None);
                let check = |previous: &[_]| {
                    let task = Task { baseline: known.as_deref(), previous, sink: None, ..task };
                    match input {
                        Ok(input) => check(input, &program, task, &options, threads),
                        Err(error) => unopened(error, &program, &options),
                    }
                };
                match previous {
                    Some(previous) => previous
                        .check(&program, &options, threads, check)
                        .unwrap_or_else(|failure| *failure),
                    None => check(&[]),
                }
            }
            Err(why) => FileResult::failure(FailureKind::Io, why),
        });
        let mut result = options.cancel.check().and(result)?;
        result.forget_breaches();
        Ok(FileResult { path: shown(name), ..result })
    }

    /// Checks files and folders in parallel, each by the rules file or descriptor that governs it,
    /// and passes the results to `each` in path order. `-` is standard input. An error from `each`
    /// ends the run.
    ///
    /// ```
    /// let mut failing = Vec::new();
    /// let summary = gridcheck::Checker::new().check_paths(["fixtures/failing"], |result| {
    ///     failing.push(result.path().to_owned());
    ///     Ok(())
    /// })?;
    /// assert_eq!(summary.failed(), 3);
    /// assert_eq!(failing[0], "fixtures/failing/changed-cell.csv");
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn check_paths(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        mut each: impl FnMut(FileResult) -> io::Result<()>,
    ) -> Result<Summary, Error> {
        let start = Instant::now();
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().into()).collect();
        let summary = batch::run(&self.setup, &paths, &mut each)?;
        Ok(Summary {
            seconds: start.elapsed().as_millis() as f64 / 1000.0,
            shard: self.setup.selection.shard.map(|shard| shard.to_string()),
            ..summary
        })
    }

    /// Infers rules from a folder or a file, to be saved in that folder or beside that file. They
    /// accept every well-formed file that was read. Rules that are already there are ignored.
    ///
    /// ```
    /// let inferred = gridcheck::Checker::new().infer("fixtures/sensor-log/monday.csv")?;
    /// assert!(inferred.rules().is_some_and(|rules| rules.contains("group-by = [\"sensor\"]")));
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn infer(&self, path: impl AsRef<Path>) -> Result<Inferred, Error> {
        crate::infer::infer(&self.setup, path.as_ref(), &self.told)
    }

    /// Works out the smallest edit of the rules file for `path` that lets the good data there pass.
    /// Faults are not learned. Nothing is written until [`Updated::save`].
    ///
    /// ```
    /// let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("gridcheck.toml"), "[[check]]\ncolumn.kg.max = 50\n")?;
    /// std::fs::write(folder.path().join("a.csv"), "kg\n70\n")?;
    /// let updated = gridcheck::Checker::new().update(folder.path())?;
    /// assert_eq!(updated.rules(), "[[check]]\ncolumn.kg.max = 100\n");
    /// updated.save()?;
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn update(&self, path: impl AsRef<Path>) -> Result<Updated, Error> {
        crate::update::update(&self.setup, path.as_ref(), &self.told)
    }
}

#[cfg(test)]
mod tests;
