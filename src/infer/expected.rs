//! The files that must be there tomorrow too: those that are no part of a dated series.

use std::path::{Path, PathBuf};

use super::globs::is_dated;
use super::render::long_list;

/// A check with more names than this counts its files instead.
const MOST_NAMES: usize = 20;

/// The value of `expect-files` for a check's `paths`, which are relative to the rules file.
pub(super) fn propose(paths: &[PathBuf]) -> Option<String> {
    let lasting: Vec<&Path> =
        paths.iter().map(PathBuf::as_path).filter(|path| !is_dated(path)).collect();
    let names: Option<Vec<String>> = lasting.iter().map(|path| name(path)).collect();
    match names {
        _ if lasting.is_empty() => None,
        Some(names) if names.len() <= MOST_NAMES || lasting.len() < paths.len() => {
            Some(long_list(&names))
        }
        _ => Some(format!("{{ min = {} }}", lasting.len())),
    }
}

/// `None` if `expect-files` cannot spell it.
fn name(path: &Path) -> Option<String> {
    let steps: Option<Vec<&str>> = path.iter().map(|step| step.to_str()).collect();
    Some(steps?.join("/")).filter(|name| !name.contains(['*', '?']))
}
