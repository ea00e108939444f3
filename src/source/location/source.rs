//! Where one table is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::source::{Part, Saved};

#[derive(Clone)]
pub(crate) enum Source {
    File(PathBuf),
    /// With the name that it was given, or `-`.
    Stdin(PathBuf),
    Part(Box<Part>),
    Saved(Arc<Saved>),
}

impl Source {
    pub(crate) fn part(&self) -> Option<&Part> {
        if let Source::Part(part) = self { Some(part) } else { None }
    }

    /// What globs match, and what the result is called.
    pub(crate) fn name(&self) -> &Path {
        match self {
            Source::File(name) | Source::Stdin(name) => name,
            Source::Part(part) => &part.path,
            Source::Saved(saved) => &saved.name,
        }
    }

    pub(crate) fn into_name(self) -> PathBuf {
        match self {
            Source::File(name) | Source::Stdin(name) => name,
            Source::Part(part) => part.path,
            Source::Saved(saved) => saved.name.clone(),
        }
    }

    /// Whether the name says nothing about the data, like the one that a shell gives to `<(...)`.
    pub(crate) fn is_unnamed(&self) -> bool {
        let name = self.name().as_os_str().as_encoded_bytes();
        matches!(name, b"-" | b"/dev/stdin")
            || name.starts_with(b"/dev/fd/")
            || name.starts_with(b"/proc/self/fd/")
    }
}
