//! Spells the PATHs of a run so that one file has one path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::on_disk;
use crate::paths::without_dots;

pub(super) struct Root {
    pub path: PathBuf,
    pub is_listed: bool,
    /// `./-` is a file, and has the same `path`.
    pub is_stdin: bool,
}

/// A path that another one repeats or contains is spelled as that one is, so that `data/a.csv`
/// and `/home/me/data` meet in the walk.
pub(super) fn tidy(named: &[PathBuf], listed: &[PathBuf]) -> Vec<Root> {
    let all = named.iter().map(|path| (path, false)).chain(listed.iter().map(|path| (path, true)));
    let mut roots: Vec<Root> = all
        .map(|(path, is_listed)| Root {
            path: without_dots(path),
            is_listed,
            is_stdin: !is_listed && path.as_os_str() == "-",
        })
        .collect();
    if roots.len() < 2 {
        return roots;
    }
    let mut real_folders = HashMap::new();
    let reals: Vec<Option<PathBuf>> =
        roots.iter().map(|root| real(root, &mut real_folders)).collect();
    let mut spellings: HashMap<&Path, PathBuf> = HashMap::new();
    for (root, real) in roots.iter().zip(&reals) {
        if let Some(real) = real {
            spellings.entry(real).or_insert_with(|| root.path.clone());
        }
    }
    for (root, real) in
        roots.iter_mut().zip(&reals).filter_map(|(root, real)| Some((root, real.as_ref()?)))
    {
        let outermost = real
            .ancestors()
            .filter_map(|above| Some((spellings.get(above)?, real.strip_prefix(above).ok()?)))
            .last();
        if let Some((spelling, below)) = outermost {
            root.path = spelling.components().chain(below.components()).collect();
        }
    }
    roots
}

/// A link to a file keeps its own name, as it does in a walk.
fn real(root: &Root, folders: &mut HashMap<PathBuf, Option<PathBuf>>) -> Option<PathBuf> {
    let path = &root.path;
    match (path.parent(), path.file_name()) {
        _ if root.is_stdin => None,
        (Some(parent), Some(name)) => Some(
            folders
                .entry(parent.into())
                .or_insert_with(|| on_disk(parent).canonicalize().ok())
                .as_ref()?
                .join(name),
        ),
        _ => on_disk(path).canonicalize().ok(),
    }
}
