//! Rules that are compiled once, and used for any number of tables.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use crate::config::RulesFile;
use crate::document::Document;
use crate::engine::Options;
use crate::error::RulesError;
use crate::lookup::{Lookups, Reports};
use crate::paths::{absolute, shown_from};
use crate::read::ReadOptions;

/// The rules of a `gridcheck.toml`, compiled. They are cheap to clone, and threads can share them.
///
/// The files that they name, as in `references`, are read now and never again.
///
/// ```
/// use gridcheck::{Checker, Rules, Status};
///
/// let rules = Rules::from_toml("[[check]]\ncolumn.price = { type = 'number', min = 0 }")?;
/// let checker = Checker::new().rules(&rules);
/// assert_eq!(checker.check_reader("a.csv", "price\n3\n".as_bytes())?.status(), Status::Pass);
/// assert_eq!(checker.check_grid([["price"], ["-1"]])?.status(), Status::Fail);
/// # Ok::<(), gridcheck::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rules {
    pub(super) file: Arc<RulesFile>,
}

impl Rules {
    /// Compiles the text of a rules file. Its globs and paths are relative to the current folder.
    pub fn from_toml(text: &str) -> Result<Rules, RulesError> {
        let folder = std::env::current_dir().unwrap_or_default();
        Rules::with_lookups(RulesFile::parse(Document::new("<rules>".into(), text), folder)?)
    }

    /// Compiles a rules file. Its globs and paths are relative to its own folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Rules, RulesError> {
        let cwd = std::env::current_dir().unwrap_or_default();
        let path = absolute(&cwd, path.as_ref());
        Rules::with_lookups(RulesFile::load(&path, &path, &shown_from(&cwd, &path))?)
    }

    fn with_lookups(file: RulesFile) -> Result<Rules, RulesError> {
        Lookups::new(&ReadOptions::default(), &Options::default(), &Reports::default())
            .fill_all(&file)?;
        Ok(Rules { file: Arc::new(file) })
    }
}

impl FromStr for Rules {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Rules, RulesError> {
        Rules::from_toml(text)
    }
}
