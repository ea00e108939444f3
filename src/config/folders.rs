//! Finds the rules file and the descriptors that govern a folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::cursor::Dir;

use super::RuleOrigins;
use crate::paths::{DESCRIPTORS, RULES_FILE, absolute, folder_and_name};

/// From this depth on, a folder is kept open, as looking up its long path again costs more.
const DEEP: usize = 24;

/// What governs one folder. All paths are absolute.
pub(super) struct Folder {
    pub path: PathBuf,
    pub rules_file: Option<PathBuf>,
    /// The nearest last.
    pub descriptors: Vec<PathBuf>,
}

pub(super) struct Folders {
    pub cwd: PathBuf,
    finds_rules_files: bool,
    pub finds_descriptors: bool,
    /// From the root down to the folder last asked about. Paths come sorted, so that is all the
    /// cache that is needed.
    ancestors: Vec<Folder>,
    /// That folder, as it was asked for.
    last_asked: Option<PathBuf>,
    /// That folder, if it is [`DEEP`].
    handle: Option<Dir>,
}

impl Folders {
    pub(super) fn new(origins: &RuleOrigins) -> Folders {
        Folders {
            cwd: std::env::current_dir().unwrap_or_default(),
            finds_rules_files: !origins.no_config && origins.rules.is_none(),
            finds_descriptors: !origins.no_config && origins.schema.is_none(),
            ancestors: Vec::new(),
            last_asked: None,
            handle: None,
        }
    }

    pub(super) fn get(&mut self, path: &Path) -> &Folder {
        if self.last_asked.as_ref().is_none_or(|last| last.as_os_str() != path.as_os_str()) {
            self.move_to(path);
            self.last_asked = Some(path.into());
        }
        &self.ancestors[self.ancestors.len() - 1]
    }

    fn move_to(&mut self, path: &Path) {
        let last = self.last_asked.as_deref();
        if last.is_some_and(|last| is_child(path, last)) {
            return self.descend(folder_and_name(path).1);
        }
        self.handle = None;
        if last.is_some_and(|last| is_child(last, path)) {
            self.ancestors.pop();
            return;
        }
        let wanted = absolute(&self.cwd, path);
        while self.ancestors.last().is_some_and(|folder| !wanted.starts_with(&folder.path)) {
            self.ancestors.pop();
        }
        for name in wanted.iter().skip(self.ancestors.len()) {
            self.descend(name);
        }
        if self.ancestors.is_empty() {
            self.descend(OsStr::new(""));
        }
    }

    fn descend(&mut self, name: &OsStr) {
        let path =
            self.ancestors.last().map_or_else(|| name.into(), |parent| parent.path.join(name));
        if self.ancestors.len() >= DEEP {
            let quickly = self.handle.take().and_then(|parent| parent.open_dir(name).ok());
            self.handle = quickly.or_else(|| Dir::open(&path).ok());
        }
        let lacks = |name: &str| {
            self.handle.as_ref().is_some_and(|handle| handle.symlink_metadata(name).is_err())
        };
        let mut folder = Folder { path, rules_file: None, descriptors: Vec::new() };
        if let Some(parent) = self.ancestors.last()
            && (parent.rules_file.is_some() || !parent.descriptors.is_empty())
            && (lacks(".git") || !folder.path.join(".git").exists())
        {
            folder.rules_file.clone_from(&parent.rules_file);
            folder.descriptors.clone_from(&parent.descriptors);
        }
        if self.finds_rules_files && !lacks(RULES_FILE) && is_there(&folder.path.join(RULES_FILE)) {
            folder.rules_file = Some(folder.path.join(RULES_FILE));
        }
        if self.finds_descriptors {
            let mut descriptors =
                DESCRIPTORS.iter().filter(|name| !lacks(name)).map(|name| folder.path.join(name));
            let own = descriptors.find(|descriptor| is_there(descriptor));
            folder.descriptors.extend(own);
        }
        self.ancestors.push(folder);
    }
}

/// A broken link is taken too, so that it is reported. A pipe is never opened.
fn is_there(file: &Path) -> bool {
    file.symlink_metadata().is_ok_and(|entry| entry.is_file() || file.is_file() || !file.exists())
}

fn is_child(path: &Path, of: &Path) -> bool {
    let (parent, name) = folder_and_name(path);
    !name.is_empty() && name != "." && parent.as_os_str() == of.as_os_str()
}
