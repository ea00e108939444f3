//! Whether a table that an earlier run knew is still there.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::paths::{Container, as_part};
use crate::source::{ContainerLimits, Part};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    /// Also for a table that merely cannot be reached.
    There,
    /// A sheet that a run does not take for a table, as when it is empty.
    Idle,
    Gone,
}

/// Looks for tables on disk, and lists each workbook or archive only once.
pub(crate) struct Finder {
    limits: ContainerLimits,
    /// By file, the paths of its parts. `None` if it cannot be listed.
    parts: HashMap<PathBuf, Option<HashMap<PathBuf, Presence>>>,
}

impl Finder {
    pub(crate) fn new(limits: ContainerLimits) -> Finder {
        Finder { limits, parts: HashMap::new() }
    }

    pub(crate) fn find(&mut self, table: &Path) -> Presence {
        let Some((file, _)) = as_part(table) else { return on_disk(table) };
        let parts = self.parts.entry(file.into()).or_insert_with(|| list(file, &self.limits));
        match parts {
            // A workbook or an archive within the file is itself a part if it cannot be opened.
            Some(parts) => {
                enclosing(table).find_map(|path| parts.get(path).copied()).unwrap_or(Presence::Gone)
            }
            None => on_disk(file),
        }
    }
}

fn list(file: &Path, limits: &ContainerLimits) -> Option<HashMap<PathBuf, Presence>> {
    let presence = |part: Part| {
        let is_idle = part.is_sheet() && !part.is_table();
        (part.path, if is_idle { Presence::Idle } else { Presence::There })
    };
    Some(Part::list(file, limits).ok()??.into_iter().map(presence).collect())
}

fn on_disk(path: &Path) -> Presence {
    match path.symlink_metadata().map_err(|error| error.kind()) {
        Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => Presence::Gone,
        _ => Presence::There,
    }
}

/// `table` itself, and each folder, workbook and archive that it lies in.
pub(crate) fn enclosing(table: &Path) -> impl Iterator<Item = &Path> {
    let text = table.to_str().unwrap_or_default();
    let before_marks = text.match_indices('#').map(|(at, _)| Path::new(&text[..at]));
    table.ancestors().chain(before_marks.filter(|file| Container::of(file).is_some()))
}
