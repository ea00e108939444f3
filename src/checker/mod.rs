//! The way in: options, and the three things that can be checked with them.

mod baselines;
mod compiled;
mod rows_out;

use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

pub use compiled::Rules;

use crate::baseline::{BaselineMode, BaselineOptions, Baselines};
use crate::batch;
use crate::batch::Setup;
use crate::cancel::Cancel;
use crate::config::{NamedRules, Resolver, RuleOrigins};
use crate::document::{Globs, absolute, shown, without_dots};
use crate::engine::check;
use crate::error::Error;
use crate::infer::Inferred;
use crate::lookup::Lookups;
use crate::progress::Progress;
use crate::read::{Delimiter, Limits, ReadOptions};
use crate::report::is_earlier_report;
use crate::result::{FailureKind, FileResult, Summary};
use crate::source::Source;
use crate::value::parse_instant;
use crate::walk::Shard;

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
    /// `files` keeps some checks from it, it gets an `unmatched` warning, and if all, a violation.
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
        let mut checker = self.clone().deny_unmatched(true);
        checker.setup.settings.is_unnamed = true;
        Ok(FileResult { path: "-".into(), ..checker.check_grid_as("-.csv", rows)? })
    }

    /// Like [`Checker::check_grid`], with a `name` for the result and for a check's `files`.
    pub fn check_grid_as(
        &self,
        name: impl AsRef<Path>,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Display>>,
    ) -> Result<FileResult, Error> {
        let mut writer = csv::WriterBuilder::new()
            .flexible(true)
            .quote_style(csv::QuoteStyle::Always)
            .from_writer(Vec::new());
        for row in rows {
            self.setup.settings.cancel.check()?;
            writer
                .write_record(row.into_iter().map(|cell| cell.to_string()))
                .map_err(io::Error::from)?;
        }
        let text = writer.into_inner().map_err(|error| error.into_error())?;
        let as_written = ReadOptions {
            strict: Some(true),
            delimiter: Some(Delimiter::COMMA),
            quote: Some(Some(b'"')),
            encoding: Some(encoding_rs::UTF_8),
            ..ReadOptions::default()
        };
        let mut checker = self.clone();
        checker.setup.origins.flags = as_written.or(&self.setup.origins.flags);
        checker.check_reader(name, text.as_slice())
    }

    /// Checks the bytes of one file, in memory that does not grow with its length. `name` goes into
    /// the result, and is what a check's `files` are matched against. Only a rules file or schema
    /// that was set on this checker is used.
    pub fn check_reader(
        &self,
        name: impl AsRef<Path>,
        mut reader: impl Read + Send,
    ) -> Result<FileResult, Error> {
        let name = name.as_ref();
        let origins = RuleOrigins { no_config: true, ..self.setup.origins.clone() };
        let mut settings = self.setup.run_settings();
        let plan = Lookups::new(&origins.flags, &settings)
            .plan(&mut Resolver::new(&origins)?, &Source::Stdin(name.into()));
        if let Ok(Ok(plan)) = &plan {
            let options =
                BaselineOptions { mode: BaselineMode::Read, ..self.setup.baselines.clone() };
            settings.known = Baselines::new(&options)?.take(name, plan)?;
        }
        let result = plan.map(|plan| match plan {
            Ok(plan) => check(&mut reader, name, &plan, &settings, &mut []),
            Err(why) => FileResult::failure(FailureKind::Io, why),
        });
        let result = settings.cancel.check().and(result)?;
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
}

/// Options for reading and for rules.
impl Checker {
    /// Sets a reading option by its name in a rules file, such as `("header", "true")` or
    /// `("delimiter", "tab")`. It beats the rules file, which beats a guess.
    pub fn read_option(mut self, name: &str, value: &str) -> Result<Checker, Error> {
        self.setup.origins.flags.set(name, value).map_err(Error::Usage)?;
        self.told.retain(|(earlier, _)| earlier != name);
        self.told.push((name.into(), value.into()));
        Ok(self)
    }

    /// Uses this rules file for every file.
    pub fn config(mut self, path: impl Into<PathBuf>) -> Checker {
        self.setup.origins.rules = Some(NamedRules::File(path.into()));
        self
    }

    /// Like [`Checker::config`], but as if the file were at `place`, which need not exist. Its
    /// globs and paths start from that folder, and results name it so.
    pub fn config_as(mut self, path: impl Into<PathBuf>, place: impl Into<PathBuf>) -> Checker {
        self.setup.origins.rules =
            Some(NamedRules::Moved { file: path.into(), place: place.into() });
        self
    }

    /// Uses these compiled rules for every file, in place of a rules file.
    pub fn rules(mut self, rules: &Rules) -> Checker {
        self.setup.origins.rules = Some(NamedRules::Compiled(Arc::clone(&rules.file)));
        self
    }

    /// Does not look for rules files and descriptors.
    pub fn no_config(mut self, yes: bool) -> Checker {
        self.setup.origins.no_config = yes;
        self
    }

    /// Checks every file against this Table Schema.
    pub fn schema(mut self, path: impl Into<PathBuf>) -> Checker {
        self.setup.origins.schema = Some(path.into());
        self
    }

    /// Warns of cells that do not fit their column, and gives each result a
    /// [profile](FileResult::profile). It takes the built-in rule's place, and adds to any other
    /// rules. A walk then opens workbooks and archives too.
    ///
    /// ```
    /// let checker = gridcheck::Checker::new().audit(true);
    /// let result = checker.check_reader("a.csv", "item,share\nrent,0.4\nfood,#REF!\n".as_bytes())?;
    /// assert_eq!(result.findings()[0].rule(), "suspect");
    /// assert_eq!(result.profile()[1].max(), Some("0.4"));
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn audit(mut self, yes: bool) -> Checker {
        self.setup.origins.audits = yes;
        self.setup.selection.opens_containers = yes;
        self
    }

    /// Compares untyped numbers as text, so that `1.0` differs from `1`.
    pub fn compare_text(mut self, yes: bool) -> Checker {
        self.setup.settings.compares_text = yes;
        self
    }

    /// Fixes the time from which bounds such as `"today"` and `"now - 2d"` count. It is a date, or a
    /// date and time, in ISO 8601, and in UTC unless it has an offset. By default, each call that
    /// checks something reads the clock once.
    ///
    /// ```
    /// use gridcheck::{Checker, Rules, Status};
    ///
    /// let rules = Rules::from_toml("[[check]]\ncolumn.born.max = 'today'")?;
    /// let checker = Checker::new().rules(&rules).now("2024-05-01T12:00:00Z")?;
    /// assert_eq!(checker.check_grid([["born"], ["2024-05-02"]])?.status(), Status::Fail);
    /// # Ok::<(), gridcheck::Error>(())
    /// ```
    pub fn now(mut self, time: &str) -> Result<Checker, Error> {
        self.setup.settings.now = Some(parse_instant(time).ok_or_else(|| {
            Error::Usage(format!("now is a time such as 2024-05-01T12:00:00Z, not {time:?}"))
        })?);
        Ok(self)
    }

    /// Makes it a violation that no check matches a file.
    pub fn deny_unmatched(mut self, yes: bool) -> Checker {
        self.setup.settings.deny_unmatched = yes;
        self
    }

    /// Makes every warning a violation.
    pub fn deny_warnings(mut self, yes: bool) -> Checker {
        self.setup.settings.deny_warnings = yes;
        self
    }
}

/// Options for the walk.
impl Checker {
    /// Takes the files that match these globs, in place of `*.csv` and `*.tsv`.
    pub fn include(mut self, globs: &[impl AsRef<str>]) -> Result<Checker, Error> {
        self.setup.selection.include = Globs::new(globs).map_err(|(_, why)| Error::Usage(why))?;
        Ok(self)
    }

    /// Leaves out the files and folders that match these globs.
    pub fn exclude(mut self, globs: &[impl AsRef<str>]) -> Result<Checker, Error> {
        self.setup.selection.exclude = Globs::new(globs).map_err(|(_, why)| Error::Usage(why))?;
        Ok(self)
    }

    /// Takes entries whose names start with a dot.
    pub fn hidden(mut self, yes: bool) -> Checker {
        self.setup.selection.takes_hidden = yes;
        self
    }

    /// Follows links to folders. Links to files are always followed.
    pub fn follow_links(mut self, yes: bool) -> Checker {
        self.setup.selection.follows_links = yes;
        self
    }

    /// Goes at most this far below a path: 1 is the files directly in it.
    pub fn max_depth(mut self, depth: usize) -> Checker {
        self.setup.selection.max_depth = depth;
        self
    }

    /// Also checks those of `paths` that pass the walk's filters.
    pub fn files_from(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Checker {
        self.setup.selection.listed = paths.into_iter().map(Into::into).collect();
        self
    }

    /// Does not count finding no file as a [problem](Summary::problems).
    pub fn allow_empty(mut self, yes: bool) -> Checker {
        self.setup.selection.allows_empty = yes;
        self
    }

    /// Checks only one part of the files, given as `K/N` with K from 1 to N.
    pub fn shard(mut self, shard: &str) -> Result<Checker, Error> {
        self.setup.selection.shard = Some(Shard::parse(shard).ok_or_else(|| {
            Error::Usage(format!("a shard is K/N with K from 1 to N, not {shard:?}"))
        })?);
        Ok(self)
    }

    /// Passes over these files and folders, as `--tracked` does with what git does not track.
    pub fn leave_out(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Checker {
        let cwd = std::env::current_dir().unwrap_or_default();
        self.setup.selection.left_out =
            paths.into_iter().map(|path| absolute(&cwd, path.as_ref())).collect();
        self
    }

    /// Checks standard input as if it were the file `name`, which need not exist.
    pub fn stdin_name(mut self, name: impl AsRef<Path>) -> Result<Checker, Error> {
        if name.as_ref().file_name().is_none() {
            return Err(Error::Usage("the name of standard input must end in a file name".into()));
        }
        self.setup.selection.stdin_name = Some(without_dots(name.as_ref()));
        Ok(self)
    }

    /// Names a file that the run's report goes to. If it is empty or an earlier report, the walk
    /// passes over it. If it is anything else and an input of the run, the run does not start.
    pub fn report_file(mut self, path: impl AsRef<Path>) -> Checker {
        let (path, selection) = (path.as_ref(), &mut self.setup.selection);
        if path.is_file() && !is_earlier_report(path) {
            selection.at_risk.push(path.into());
        } else if path.is_file() || (path.is_symlink() && !path.exists()) {
            selection.add_report(path);
        }
        self
    }
}

/// Options for running.
impl Checker {
    /// The number of threads that check, or 0 for one a core. Results do not depend on it.
    pub fn jobs(mut self, jobs: usize) -> Checker {
        self.setup.jobs = jobs;
        self
    }

    /// Stops at the first violation, of the first file that does not pass.
    pub fn fail_fast(mut self, yes: bool) -> Checker {
        self.setup.settings.fail_fast = yes;
        self
    }

    /// The findings listed for each file, or 0 for all. The default is 20. Counts stay exact.
    /// The first finding of each rule and column is listed before the second of any.
    pub fn max_findings(mut self, count: usize) -> Checker {
        self.setup.settings.max_findings = if count == 0 { usize::MAX } else { count };
        self
    }

    /// The longest row. The default is 64 MiB, and the most 1 GiB.
    pub fn max_row_bytes(mut self, bytes: usize) -> Checker {
        self.setup.settings.limits.row_bytes = bytes.min(Limits::MAX_ROW_BYTES);
        self
    }

    /// The most cells in a row. The default is 1,000,000.
    pub fn max_columns(mut self, count: usize) -> Checker {
        self.setup.settings.limits.columns = count;
        self
    }

    /// The memory that rules may use, in each file, to remember rows. The default is 2 GiB.
    pub fn max_memory(mut self, bytes: usize) -> Checker {
        self.setup.settings.max_memory = bytes;
        self
    }

    /// Lets `cancel` stop whatever this checker does.
    pub fn cancel_with(mut self, cancel: Cancel) -> Checker {
        self.setup.settings.cancel = cancel;
        self
    }

    /// Keeps `progress` up to date during [`Checker::check_paths`].
    pub fn progress(mut self, progress: Arc<Progress>) -> Checker {
        self.setup.progress = progress;
        self
    }
}

#[cfg(test)]
mod tests;
