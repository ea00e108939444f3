//! Finds the past of files in the repositories that hold them.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::base::{self, Bases};
use super::commit::Commit;
use super::old_file::{Gone, OldFile, Past};
use crate::cancel::Cancel;
use crate::paths::{absolute, relative, shown, shown_from};
use crate::source::Repository;

const NO_REPOSITORY: &str =
    "it is in no git repository; give the folder of the old files with --previous DIR";
const IGNORED: &str = "git ignores it, or tracks it under another spelling; add it to git, or give the folder of the old files with --previous DIR";
const NOT_PINNED: &str = "its git repository was not there when the run was split into shards";

pub(crate) struct Repositories<'a> {
    since: Option<&'a str>,
    /// If there are any, no commit is chosen anew.
    pinned: Option<&'a Bases>,
    /// Those of the repositories that have been opened.
    pub bases: Bases,
    /// The absolute paths that count as absent, though they are on disk.
    untracked: &'a HashSet<PathBuf>,
    cancel: &'a Cancel,
    cwd: PathBuf,
    /// By the real path of the folder that has `.git`.
    by_top: HashMap<PathBuf, Result<Rc<Checkout>, String>>,
    /// The folder that was last asked about, and its place.
    last: Option<(PathBuf, Result<Option<Place>, String>)>,
}

/// One repository.
struct Checkout {
    top: PathBuf,
    /// `None` if there is no earlier commit.
    commit: Option<Commit>,
    /// The files that are gone, by the nearest folder above them that is not.
    gone: OnceCell<HashMap<PathBuf, Vec<PathBuf>>>,
}

/// A repository, and a path from its top.
type Place = (Rc<Checkout>, PathBuf);

impl<'a> Repositories<'a> {
    pub(crate) fn new(
        since: Option<&'a str>,
        pinned: Option<&'a Bases>,
        untracked: &'a HashSet<PathBuf>,
        cancel: &'a Cancel,
    ) -> Repositories<'a> {
        let cwd = std::env::current_dir().unwrap_or_default();
        let (bases, by_top) = Default::default();
        Repositories { since, pinned, bases, untracked, cancel, cwd, by_top, last: None }
    }

    fn open(&mut self, folder: &Path) -> Result<Rc<Checkout>, String> {
        let repository = Repository::around(folder).map_err(|why| {
            format!("git failed ({why}); without it, give the old files with --previous DIR")
        })?;
        let top = PathBuf::from(repository.top());
        let base = match self.pinned {
            Some(pinned) => pinned.get(&shown(&top)).ok_or(NOT_PINNED)?.clone(),
            None => base::choose(&repository, self.since),
        };
        let read = |base: Option<_>| base.map(|base| Commit::read(repository, base)).transpose();
        let commit = base.clone().and_then(read);
        self.bases.insert(shown(&top), commit.as_ref().map_err(String::clone).and(base));
        Ok(Rc::new(Checkout { top, commit: commit?, gone: OnceCell::new() }))
    }

    /// `folder` is absolute, and need not exist. Links below the top are not followed.
    fn place(&mut self, folder: &Path) -> Result<Option<Place>, String> {
        if let Some((_, place)) = self.last.as_ref().filter(|(last, _)| last == folder) {
            return place.clone();
        }
        let has_git = |above: &&Path| above.join(".git").exists();
        let named = std::env::var_os("GIT_WORK_TREE").map(|top| absolute(&self.cwd, top.as_ref()));
        let top =
            folder.ancestors().find(|above| has_git(above) || named.as_deref() == Some(above));
        let Some(top) = top else { return Ok(None) };
        let real_top = real(top);
        if !self.by_top.contains_key(&real_top) {
            let checkout = self.open(top);
            self.by_top.insert(real_top.clone(), checkout);
        }
        let place = self.by_top[&real_top].clone().map(|checkout| {
            let path = relative(&checkout.top, &real_top).join(relative(top, folder));
            Some((checkout, path))
        });
        self.last = Some((folder.into(), place.clone()));
        place
    }

    fn place_of_file(&mut self, file: &Path) -> Result<Option<Place>, String> {
        let place = self.place(file.parent().unwrap_or(file))?;
        let name = file.file_name().unwrap_or_default();
        Ok(place.map(|(checkout, folder)| (checkout, folder.join(name))))
    }

    /// A file that is reached through a link has the past of that path or, if the link is not in
    /// the commit, the past of its target.
    pub(crate) fn past_of(&mut self, file: &Path) -> Result<Past, String> {
        let spelled = absolute(&self.cwd, file);
        let first = self.past_at(&spelled, file);
        if matches!(first, Ok(Past { file: Some(_), .. })) {
            return first;
        }
        let target = real(&self.cwd.join(file));
        if target == spelled {
            return first;
        }
        match (first, self.past_at(&target, shown_from(&self.cwd, &target).as_ref())) {
            (Err(_), Ok(past)) | (_, Ok(past @ Past { file: Some(_), .. })) => Ok(past),
            (first, _) => first,
        }
    }

    /// `file` is absolute, and `name` is how the run spells it.
    fn past_at(&mut self, file: &Path, name: &Path) -> Result<Past, String> {
        let (checkout, path) = self.place_of_file(file)?.ok_or(NO_REPOSITORY)?;
        let Some(commit) = &checkout.commit else { return Ok(Past::default()) };
        let old = match commit.find(&path, self.cancel)? {
            Some((old, content)) if old == path => Some(OldFile::new(name.into(), content)),
            Some((old, content)) => {
                Some(OldFile::new(relative(&self.cwd, &checkout.top.join(old)), content))
            }
            None if !file.exists() || commit.is_new(&path)? => None,
            None => return Err(IGNORED.into()),
        };
        Ok(Past { version: Some(commit.name.clone()), file: old })
    }

    /// The files that are gone from `path`, and from the folders below it that are gone too. `path`
    /// is a folder, or is itself gone.
    pub(crate) fn gone_from(&mut self, path: &Path) -> Result<Vec<Gone>, String> {
        let whole = real(&self.cwd.join(path));
        let Some((checkout, within)) = self.place(&whole)? else { return Ok(Vec::new()) };
        let Some(commit) = &checkout.commit else { return Ok(Vec::new()) };
        let by_folder = checkout.gone.get_or_init(|| self.list_gone(commit));
        let files = self.nearest_folder(commit, &within).and_then(|folder| by_folder.get(folder));
        let mut gone = Vec::new();
        for file in files.into_iter().flatten() {
            if let Ok(below) = file.strip_prefix(&within) {
                let renamed_to = commit.new_name(file)?.map(|new| checkout.top.join(new));
                gone.push(Gone { path: path.iter().chain(below).collect(), renamed_to });
            }
        }
        Ok(gone)
    }

    fn list_gone(&self, commit: &Commit) -> HashMap<PathBuf, Vec<PathBuf>> {
        let mut by_folder = HashMap::<_, Vec<_>>::new();
        for file in commit.changed_files() {
            let whole = commit.top().join(file);
            let is_there = whole.symlink_metadata().is_ok_and(|entry| !entry.is_dir());
            if (!is_there || self.is_untracked(&whole))
                && let Some(folder) = self.nearest_folder(commit, file.parent().unwrap_or(file))
            {
                by_folder.entry(folder.into()).or_default().push(file.clone());
            }
        }
        by_folder
    }

    fn nearest_folder<'p>(&self, commit: &Commit, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|above| {
            let whole = commit.top().join(above);
            whole.symlink_metadata().is_ok_and(|entry| entry.is_dir()) && !self.is_untracked(&whole)
        })
    }

    fn is_untracked(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.untracked.contains(above))
    }
}

/// With the links followed, as far as `path` exists.
fn real(path: &Path) -> PathBuf {
    let follow =
        |above: &Path| Some(absolute(&above.canonicalize().ok()?, path.strip_prefix(above).ok()?));
    path.ancestors().find_map(follow).unwrap_or_else(|| path.into())
}
