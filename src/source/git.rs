//! What the `git` command knows of a repository.

use std::env;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::paths::path_of;

const SUBMODULE_MODE: &[u8] = b"160000";

pub(crate) struct Repository {
    top: PathBuf,
    git_dir: PathBuf,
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
    /// The repository that holds `folder`. Its commands run at its top.
    pub(crate) fn around(folder: &Path) -> io::Result<Repository> {
        let folder = Path::new(".").join(folder).canonicalize()?;
        // A hook in a linked worktree gets GIT_DIR alone, which tells git that the current folder
        // is the top of the work tree. So GIT_DIR counts only together with GIT_WORK_TREE.
        let named = env::var_os("GIT_WORK_TREE")
            .and_then(|_| Repository::locate(|| Command::new("git")).ok());
        let mut repository = match named {
            Some(named) if folder.starts_with(&named.top) => named,
            _ => Repository::locate(|| git_in(&folder))?,
        };
        if let Some(index) = env::var_os("GIT_INDEX_FILE") {
            // The path starts at the top of the hook's repository, which may not be this one.
            let current = Repository::locate(|| git_in(Path::new(".")));
            let index = current.map(|current| current.top).unwrap_or_default().join(index);
            let home = index.parent().and_then(|home| home.canonicalize().ok());
            if home == Some(repository.git_dir.canonicalize()?) {
                repository.index = Some(std::path::absolute(index)?);
            }
        }
        Ok(repository)
    }

    fn locate(git: impl Fn() -> Command) -> io::Result<Repository> {
        let ask = |flag| {
            let line = output_of(git().args(["rev-parse", flag]))?;
            io::Result::Ok(path_of(line.strip_suffix(b"\n").unwrap_or(&line)))
        };
        let top = ask("--show-toplevel")?.canonicalize()?;
        Ok(Repository { top, git_dir: ask("--absolute-git-dir")?, index: None })
    }

    /// The top of the work tree, as a canonical path.
    pub(crate) fn top(&self) -> &Path {
        &self.top
    }

    /// Whether this process is a hook of a commit that is being made here.
    pub(crate) fn is_committing(&self) -> bool {
        self.index.is_some()
    }

    /// `git`, ready to run at the top of this repository.
    pub(crate) fn command(&self) -> Command {
        let mut command = git_in(&self.top);
        if env::var_os("GIT_WORK_TREE").is_some() {
            command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.top);
        }
        if let Some(index) = &self.index {
            command.env("GIT_INDEX_FILE", index);
        }
        command
    }

    /// What the command prints. If it fails, the error has what git said.
    pub(crate) fn run(&self, args: &[&str]) -> io::Result<Vec<u8>> {
        output_of(self.command().args(args))
    }

    /// The tracked files that differ from `HEAD`, whether staged or not. Paths start at the top.
    pub(crate) fn uncommitted(&self) -> io::Result<Vec<PathBuf>> {
        let mut status = self.command();
        status.args(["--no-optional-locks", "-c", "core.fileMode=false", "status", "--porcelain"]);
        status.args(["-z", "--no-renames", "--untracked-files=no", "--ignore-submodules"]);
        // Each record is "XY PATH".
        Ok(records(&output_of(&mut status)?)
            .filter_map(|record| record.get(3..))
            .map(path_of)
            .collect())
    }

    pub(crate) fn checkout(&self) -> io::Result<Checkout> {
        let list = |flags: &[&str]| {
            output_of(
                self.command().current_dir(".").args(["ls-files", "-z"]).args(flags).arg(":/"),
            )
        };
        let others = list(&["--others", "--directory"])?;
        let mut checkout =
            Checkout { untracked: records(&others).map(path_of).collect(), ..Checkout::default() };
        // Each record is "TAG MODE OBJECT STAGE\tPATH". S is for skip-worktree, and R for removed.
        for record in records(&list(&["-t", "--stage", "--deleted"])?) {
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

/// `git`, left to find the repository from `folder`, whatever a hook's environment says.
fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder);
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(name);
    }
    command
}

fn output_of(command: &mut Command) -> io::Result<Vec<u8>> {
    let output = command.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("git is not installed, or is not on the PATH"),
        _ => error,
    })?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(output.stdout)
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}
