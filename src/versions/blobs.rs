//! Reads old files out of a repository, through one `git cat-file` for the whole run.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::cancel::Cancel;
use crate::paths::shown;
use crate::source::{Repository, Saved};

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1";

pub(super) struct Blobs {
    pub repository: Repository,
    pub commit: String,
    reader: Mutex<Option<CatFile>>,
    lfs_folder: OnceLock<PathBuf>,
}

impl Blobs {
    pub(super) fn new(repository: Repository, commit: String) -> Blobs {
        Blobs { repository, commit, reader: Mutex::default(), lfs_folder: OnceLock::new() }
    }

    /// `git`, kept from fetching what a partial clone lacks. The second variable is for versions
    /// that do not know the first.
    pub(super) fn offline(&self) -> Command {
        let mut command = self.repository.command();
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command
    }

    /// The records that a command with `-z` prints.
    pub(super) fn list(&self, args: &[&str]) -> Result<Vec<Vec<u8>>, String> {
        let output = self.offline().args(args).output().map_err(|error| error.to_string())?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let said = said.lines().last().unwrap_or_default();
            return Err(format!("`git {}` failed ({said}); {}", args[0], self.how_to_fetch()));
        }
        let records = output.stdout.split(|&byte| byte == 0).filter(|record| !record.is_empty());
        Ok(records.map(Vec::from).collect())
    }

    fn how_to_fetch(&self) -> String {
        format!(
            "if this is a partial clone, `git diff --stat {}` fetches what it lacks",
            self.commit
        )
    }

    /// The file `name`, whose blob is `id`.
    pub(super) fn read(&self, id: &str, name: &Path, cancel: &Cancel) -> Result<Saved, String> {
        let saved = self.read_blob(id, name, cancel)?;
        let text = saved.bytes().filter(|bytes| bytes.starts_with(LFS_POINTER.as_bytes()));
        match text.and_then(|text| lfs_id(str::from_utf8(text).ok()?)) {
            Some(id) => self.read_lfs(id, name),
            None => Ok(saved),
        }
    }

    fn read_blob(&self, id: &str, name: &Path, cancel: &Cancel) -> Result<Saved, String> {
        let mut slot = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        // After a failure the process may be in the middle of a blob, so it is not put back.
        let reader = slot.take().map_or_else(|| CatFile::start(self.offline()), Ok);
        let outcome = reader.and_then(|mut reader| {
            let saved = reader.read(id, name, cancel)?;
            *slot = Some(reader);
            Ok(saved)
        });
        let saved = outcome.map_err(|error| error.to_string())?;
        saved.ok_or_else(|| format!("git lacks its content; {}", self.how_to_fetch()))
    }

    fn read_lfs(&self, id: &str, name: &Path) -> Result<Saved, String> {
        let folder = self.lfs_folder.get_or_init(|| {
            let ask = |args| {
                let line = self.repository.run(args).ok()?;
                Some(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
            };
            let shared = ask(&["rev-parse", "--git-common-dir"]).unwrap_or_default();
            let storage = ask(&["config", "lfs.storage"]).unwrap_or("lfs".into());
            self.repository.top().join(shared).join(storage).join("objects")
        });
        Saved::at(name, &folder.join(&id[..2]).join(&id[2..4]).join(id)).map_err(|_| {
            format!(
                "{} is a Git LFS pointer there, and its content is not in this clone; get it with `git lfs fetch origin {}`",
                shown(name),
                self.commit
            )
        })
    }
}

fn lfs_id(pointer: &str) -> Option<&str> {
    let id = pointer.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
    (id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}

struct CatFile {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl CatFile {
    fn start(mut git: Command) -> io::Result<CatFile> {
        git.args(["cat-file", "--batch"]);
        let mut process =
            git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(CatFile { process, output: BufReader::with_capacity(1 << 16, output) })
    }

    /// `None` if git lacks the blob.
    fn read(&mut self, id: &str, name: &Path, cancel: &Cancel) -> io::Result<Option<Saved>> {
        let input = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        // Some versions of git answer "ID missing", and others end, so that the next write fails.
        let mut header = String::new();
        if input.write_all(format!("{id}\n").as_bytes()).is_ok() {
            self.output.read_line(&mut header)?;
        }
        let len = header.split_once(" blob ").and_then(|(_, len)| len.trim_end().parse().ok());
        let Some(len) = len else { return Ok(None) };
        let saved = Saved::new(name, self.output.by_ref().take(len), cancel)?;
        // A blob that was cut short lacks the line break after it.
        self.output.read_exact(&mut [0])?;
        Ok(Some(saved))
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
