//! Today's files, sorted so that a glob is tried only on those that start as it does.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::spelling::literal;
use crate::paths::{Globs, shown, split_part};

/// A path or a name by which a glob may match a file, the file, and its group.
type Listed<'a> = (String, &'a Path, usize);

pub(super) struct TodaysFiles<'a> {
    by_path: Vec<Listed<'a>>,
    by_name: Vec<Listed<'a>>,
    /// The names of all that is in a folder, or is one.
    nested_names: HashSet<&'a OsStr>,
    /// The globs that match files of two groups, and so can serve none.
    shared: HashSet<Vec<String>>,
}

impl<'a> TodaysFiles<'a> {
    pub(super) fn new(groups: &'a [Vec<PathBuf>]) -> TodaysFiles<'a> {
        let (mut by_path, mut by_name, mut nested_names) = (Vec::new(), Vec::new(), HashSet::new());
        for (group, paths) in groups.iter().enumerate() {
            for path in paths.iter().map(PathBuf::as_path) {
                // A member is also matched as if its archives were folders.
                let as_folder = |path: &PathBuf| {
                    split_part(path).map(|(file, part)| file.join(part.trim_start_matches('/')))
                };
                for spelling in std::iter::successors(Some(path.to_owned()), as_folder) {
                    by_path.push((shown(&spelling), path, group));
                    by_name.push((shown(spelling.file_name().unwrap_or_default()), path, group));
                }
                if path.iter().count() > 1 {
                    nested_names.extend(path);
                }
            }
        }
        by_path.sort_unstable();
        by_name.sort_unstable();
        TodaysFiles { by_path, by_name, nested_names, shared: HashSet::new() }
    }

    /// The first candidate that matches all of `paths`, and no file of another group.
    pub(super) fn first_fit(
        &mut self,
        group: usize,
        paths: &[&Path],
        candidates: Vec<Vec<String>>,
    ) -> Option<Vec<String>> {
        for globs in candidates {
            if self.shared.contains(&globs) {
                continue;
            }
            let Ok(compiled) = Globs::new(&globs) else { continue };
            if !paths.iter().all(|path| compiled.matches(path)) {
                continue;
            }
            let is_taken = |(path, other)| other != group && compiled.matches(path);
            if !globs.iter().flat_map(|glob| self.near(glob)).any(is_taken) {
                return Some(globs);
            }
            self.shared.insert(globs);
        }
        None
    }

    /// All files that `glob` matches, among some that it does not, each with its group.
    pub(super) fn near(&self, glob: &str) -> impl Iterator<Item = (&'a Path, usize)> {
        let files = if glob.contains(['/', '#']) { &self.by_path } else { &self.by_name };
        let glob = glob.trim_start_matches('/');
        // A workbook may be in any folder, and an extension in any letter case.
        let start = if glob.contains('#') { "" } else { plain_start(glob) };
        let before_extension = glob.split('.').next().unwrap_or_default();
        let after_star = before_extension.rsplit('*').map(plain_start);
        let piece = after_star.filter(|_| !glob.contains("[*]")).max_by_key(|piece| piece.len());
        let piece = piece.unwrap_or_default().trim_start_matches('/');
        files[files.partition_point(|(key, ..)| key.as_str() < start)..]
            .iter()
            .take_while(move |(key, ..)| key.starts_with(start))
            .filter(move |(key, ..)| key.contains(piece))
            .map(|&(_, path, group)| (path, group))
    }

    /// A bare name would also match its namesakes in folders.
    pub(super) fn exact_glob(&self, path: &Path) -> String {
        let anchor = if self.nested_names.contains(path.as_os_str()) { "/" } else { "" };
        format!("{anchor}{}", literal(path))
    }
}

fn plain_start(glob: &str) -> &str {
    glob.split(['*', '?', '[', '{', '\\', '.']).next().unwrap_or_default()
}
