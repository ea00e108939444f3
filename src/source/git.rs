//! What the `git` command knows of the repository around the current folder.

use std::env;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

const SUBMODULE_MODE: &[u8] = b"160000";

pub(crate) struct Repository {
    /// The index of the commit that is being made, if this is a hook of the repository.
    index: Option<PathBuf>,
}

/// Where the files on disk differ from those that git tracks. Paths start at the current folder.
#[derive(Default)]
pub(crate) struct Checkout {
    /// Files and folders. Asking for these, and not for the tracked ones, means that a path that
    /// git spells differently is checked rather than skipped.
    pub untracked: Vec<PathBuf>,
    pub submodules: Vec<PathBuf>,
    /// Tracked files that were deleted, or that a sparse checkout lacks.
    pub absent: Vec<PathBuf>,
}

impl Repository {
    pub(crate) fn find() -> io::Result<Repository> {
        let plain = Repository { index: None };
        let Some(index) = env::var_os("GIT_INDEX_FILE") else { return Ok(plain) };
        let ask = |flag| plain.run(&["rev-parse", flag]).map(|line| path_of(line.trim_ascii_end()));
        let (index, own) = (ask("--show-toplevel")?.join(index), ask("--absolute-git-dir")?);
        // A hook may have moved on to another repository, such as a submodule.
        let folder = index.parent().map(Path::canonicalize).transpose().unwrap_or_default();
        Ok(Repository { index: (folder == Some(own.canonicalize()?)).then_some(index) })
    }

    fn run(&self, args: &[&str]) -> io::Result<Vec<u8>> {
        let mut command = Command::new("git");
        // A hook in a linked worktree gets GIT_DIR alone, which tells git that the current folder
        // is the top of the work tree. That is wrong as soon as the hook changes folder.
        if env::var_os("GIT_WORK_TREE").is_none() {
            command.env_remove("GIT_DIR");
        }
        match &self.index {
            Some(index) => command.env("GIT_INDEX_FILE", index),
            None => command.env_remove("GIT_INDEX_FILE"),
        };
        let output = command.args(args).output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim()));
        }
        Ok(output.stdout)
    }

    pub(crate) fn checkout(&self) -> io::Result<Checkout> {
        let others = self.run(&["ls-files", "-z", "--others", "--directory", ":/"])?;
        let mut checkout =
            Checkout { untracked: records(&others).map(path_of).collect(), ..Checkout::default() };
        // Each record is "TAG MODE OBJECT STAGE\tPATH". S is for skip-worktree, and R for removed.
        for record in records(&self.run(&["ls-files", "-z", "-t", "--stage", "--deleted", ":/"])?) {
            let Some(tab) = memchr::memchr(b'\t', record) else { continue };
            let path = || path_of(&record[tab + 1..]);
            match record {
                [_, _, mode @ ..] if mode.starts_with(SUBMODULE_MODE) => {
                    checkout.submodules.push(path())
                }
                [b'S' | b'R', ..] if path().symlink_metadata().is_err() => {
                    checkout.absent.push(path())
                }
                _ => {}
            }
        }
        Ok(checkout)
    }
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

#[cfg(unix)]
fn path_of(name: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
fn path_of(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}
