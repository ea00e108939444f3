//! The options for how files are read, and for the rules that they are checked by.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Checker, Rules};
use crate::config::NamedRules;
use crate::error::Error;
use crate::value::parse_instant;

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
    /// [profile](crate::FileResult::profile). It takes the built-in rule's place, and adds to any other
    /// rules.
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
        self
    }

    /// Compares untyped numbers as text, so that `1.0` differs from `1`.
    pub fn compare_text(mut self, yes: bool) -> Checker {
        self.setup.options.compares_text = yes;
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
        self.setup.options.now = Some(parse_instant(time).ok_or_else(|| {
            Error::Usage(format!("now is a time such as 2024-05-01T12:00:00Z, not {time:?}"))
        })?);
        Ok(self)
    }

    /// Whether it is a violation that no check matches a file, whatever the rules file says. By
    /// default it is one, unless `severity.unmatched` lowers it.
    pub fn deny_unmatched(mut self, yes: bool) -> Checker {
        self.setup.options.deny_unmatched = Some(yes);
        self
    }

    /// Makes every warning a violation.
    pub fn deny_warnings(mut self, yes: bool) -> Checker {
        self.setup.options.deny_warnings = yes;
        self
    }
}
