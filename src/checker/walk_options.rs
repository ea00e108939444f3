//! The options for which files are checked.

use std::path::{Path, PathBuf};

use super::Checker;
use crate::error::Error;
use crate::paths::{Globs, absolute, without_dots};
use crate::report::is_earlier_report;
use crate::source::Repository;
use crate::walk::Shard;

/// Options for the walk.
impl Checker {
    /// Takes the files that match these globs, in place of those with the usual extensions.
    pub fn include(mut self, globs: &[impl AsRef<str>]) -> Result<Checker, Error> {
        self.setup.selection.include = Globs::new(globs).map_err(|(_, why)| Error::Usage(why))?;
        Ok(self)
    }

    /// Leaves out the files and folders that match these globs.
    pub fn exclude(mut self, globs: &[impl AsRef<str>]) -> Result<Checker, Error> {
        self.setup.selection.exclude = Globs::new(globs).map_err(|(_, why)| Error::Usage(why))?;
        Ok(self)
    }

    /// Takes entries whose names start with a dot, but never `.git`.
    pub fn hidden(mut self, yes: bool) -> Checker {
        self.setup.selection.takes_hidden = yes;
        self
    }

    /// Follows links to folders. Otherwise one that leads to tables outside the run is an error.
    /// Links to files are always followed.
    pub fn follow_links(mut self, yes: bool) -> Checker {
        self.setup.selection.follows_links = yes;
        self
    }

    /// Goes at most this far below a path: 1 is the files directly in it.
    pub fn max_depth(mut self, depth: usize) -> Checker {
        self.setup.selection.max_depth = Some(depth);
        self
    }

    /// Also checks those of `paths` that pass the walk's filters.
    pub fn files_from(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Checker {
        self.setup.selection.listed = paths.into_iter().map(Into::into).collect();
        self
    }

    /// Does not count finding no file as a [problem](crate::Summary::problems).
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

    /// Passes over submodules and the files that git does not track, and makes an error of a tracked
    /// table that is not on disk. It asks `git` at once, about the current folder's repository.
    pub fn tracked(mut self) -> Result<Checker, Error> {
        let checkout = Repository::around(Path::new("."))
            .and_then(|repository| repository.checkout())
            .map_err(|why| Error::Usage(format!("--tracked needs git, which failed: {why}")))?;
        let (selection, cwd) = (&mut self.setup.selection, std::env::current_dir()?);
        let real_cwd = cwd.canonicalize()?;
        selection.absent_tracked =
            checkout.absent.iter().map(|path| absolute(&real_cwd, path)).collect();
        selection.untracked = checkout.untracked.iter().map(|path| absolute(&cwd, path)).collect();
        Ok(self.leave_out(checkout.untracked.into_iter().chain(checkout.submodules)))
    }

    /// Passes over these files and folders, besides any that were given before.
    pub fn leave_out(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Checker {
        let cwd = std::env::current_dir().unwrap_or_default();
        let paths = paths.into_iter().map(|path| absolute(&cwd, path.as_ref()));
        self.setup.selection.left_out.extend(paths);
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

    /// Like [`Checker::read_option`], but only for standard input. The files that it is compared
    /// with are read as usual.
    pub fn stdin_option(mut self, name: &str, value: &str) -> Result<Checker, Error> {
        let options = self.setup.selection.stdin_options.get_or_insert_default();
        options.set(name, value).and_then(|()| options.check()).map_err(Error::Usage)?;
        Ok(self)
    }

    /// Names a file that the run's report goes to. If it is empty or an earlier report, the walk
    /// passes over it. If it is anything else and an input of the run, the run does not start.
    pub fn report_file(mut self, path: impl AsRef<Path>) -> Checker {
        let (path, selection) = (path.as_ref(), &mut self.setup.selection);
        self.setup.rows_out.reports.push(path.into());
        if path.is_file() && !is_earlier_report(path) {
            selection.at_risk.push(path.into());
        } else if path.is_file() || (path.is_symlink() && !path.exists()) {
            selection.reports.add(path);
        }
        self
    }
}
