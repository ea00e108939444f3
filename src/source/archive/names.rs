//! The names of members, as results spell them.

use std::path::Path;

use crate::paths::is_lock_file;

/// With `/` between its steps. `..` is spelled out, so that no path leads out of the archive.
pub(super) fn plain(name: &str) -> String {
    steps(name).map(|step| if step == ".." { "%2E%2E" } else { step }).collect::<Vec<_>>().join("/")
}

/// The member that the symbolic link called `link` leads to. Empty if it leads out of the archive.
pub(super) fn link_target(link: &str, target: &str) -> String {
    if target.starts_with('/') {
        return String::new();
    }
    let mut path: Vec<&str> = steps(link).collect();
    path.pop();
    for step in steps(target) {
        if step != ".." {
            path.push(step);
        } else if path.pop().is_none() {
            return String::new();
        }
    }
    path.join("/")
}

fn steps(name: &str) -> impl Iterator<Item = &str> {
    name.split(['/', '\\']).filter(|step| !["", "."].contains(step))
}

/// Bytes that are not UTF-8 are written in hex, as in `caf%E9.csv`.
pub(super) fn decode(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    text
}

/// Whether macOS, git or Excel left the member. It holds no table, though it may be named like one.
pub(super) fn is_litter(name: &str) -> bool {
    steps(name).any(|step| step == "__MACOSX" || step == ".git")
        || steps(name).last().is_none_or(|last| last.starts_with("._"))
        || is_lock_file(Path::new(name))
}
