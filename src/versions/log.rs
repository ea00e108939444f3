//! The recent versions of files in git, from which `init` learns how they change.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use super::blobs::Blobs;
use super::old_file::{Content, OldFile};
use crate::cancel::Cancel;
use crate::paths::path_of;
use crate::source::{ContainerLimits, Repository, Source};

/// With more files, git is asked about their whole folder.
const MAX_NAMED_FILES: usize = 100;
/// In a very busy folder, the search gives up on the files that seldom change.
const MAX_RECORDS: usize = 1_000_000;

/// One version of a file, which is read anew each time that it is asked for.
#[derive(Clone)]
pub(crate) struct Committed {
    blobs: Arc<Blobs>,
    pub id: String,
}

impl Committed {
    /// The file that is now at `path`, or its sheet or member `part`.
    pub(crate) fn table(
        &self,
        path: &Path,
        part: Option<&str>,
        limits: &ContainerLimits,
    ) -> Option<Source> {
        let content =
            Content::Blob { blobs: Arc::clone(&self.blobs), id: self.id.clone(), new: path.into() };
        OldFile::new(path.into(), content).table(part, limits).ok()?
    }
}

/// For each of `files`, which lie below `folder`, up to `most` committed versions, the newest first.
/// If git cannot tell, there are none.
pub(crate) fn recent_versions(
    folder: &Path,
    files: &[&Path],
    most: usize,
    cancel: &Cancel,
) -> HashMap<PathBuf, Vec<Committed>> {
    let Some(Ok(repository)) = (!files.is_empty()).then(|| Repository::around(folder)) else {
        return HashMap::new();
    };
    let blobs = Arc::new(Blobs::new(repository, "HEAD".into()));
    let top = blobs.repository.top();
    let from_top = |path: &Path| {
        let whole = Path::new(".").join(path).canonicalize().ok()?;
        Some(whole.strip_prefix(top).ok()?.to_owned())
    };
    let names: HashMap<_, _> =
        files.iter().filter_map(|&file| Some((from_top(file)?, file))).collect();
    let asked = match names.len() {
        1..=MAX_NAMED_FILES => names.keys().cloned().collect(),
        _ => Vec::from_iter(from_top(folder).map(|folder| Path::new(".").join(folder))),
    };
    let mut ids = names.keys().map(|name| (name.clone(), Vec::new())).collect();
    // The versions that were listed before a failure are as good as any.
    let _ = list_blobs(&blobs, &asked, &mut ids, most, cancel);
    let versions = |(name, ids): (PathBuf, Vec<String>)| {
        let old = |id| Committed { blobs: Arc::clone(&blobs), id };
        (names[&name].into(), ids.into_iter().map(old).collect())
    };
    ids.into_iter().map(versions).collect()
}

/// Walks the history once for all files, and stops as soon as each has enough versions or is new.
fn list_blobs(
    blobs: &Blobs,
    asked: &[PathBuf],
    ids: &mut HashMap<PathBuf, Vec<String>>,
    most: usize,
    cancel: &Cancel,
) -> io::Result<()> {
    let mut git = blobs.offline();
    git.args(["--literal-pathspecs", "log", "--first-parent", "-m", "--root", "--format="]);
    git.args(["--raw", "-z", "--no-abbrev", "--no-renames", "--no-follow", "--no-show-signature"]);
    git.args(["HEAD", "--"]).args(asked);
    let mut git = git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut fields = BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).split(0);
    let mut open: HashMap<_, _> = ids.iter_mut().collect();
    for _ in (0..MAX_RECORDS).take_while(|_| !cancel.is_cancelled()) {
        // A record is ":MODE MODE OLD NEW STATUS", and then the path.
        let (Some(Ok(record)), Some(Ok(path))) = (fields.next(), fields.next()) else { break };
        let (record, path) = (String::from_utf8_lossy(&record), path_of(&path));
        let (&[.., id, status], Some(versions)) =
            (&Vec::from_iter(record.split(' '))[..], open.get_mut(&path))
        else {
            continue;
        };
        versions.extend(matches!(status, "M" | "A").then(|| id.to_owned()));
        if status != "M" || versions.len() == most {
            open.remove(&path);
        }
        if open.is_empty() {
            break;
        }
    }
    git.kill()?;
    git.wait().map(drop)
}
