//! The previous version of a file. It is read when the first of its tables is asked for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::blobs::Blobs;
use super::line_ends;
use crate::source::{ContainerLimits, Part, Source};

/// Where a file's past was looked for, and what was found.
#[derive(Clone, Default)]
pub(crate) struct Past {
    /// The name of the commit or the folder. `None` if there is no earlier commit.
    pub version: Option<String>,
    /// `None` for a new file.
    pub file: Option<Arc<OldFile>>,
}

/// A file of the previous version that is not there any more.
pub(crate) struct Gone {
    /// Spelled as the folder or the path that was asked about.
    pub path: PathBuf,
    /// Absolute.
    pub renamed_to: Option<PathBuf>,
}

pub(crate) struct OldFile {
    /// As messages show it.
    pub path: PathBuf,
    content: Content,
    opened: OnceLock<Result<Opened, String>>,
}

pub(super) enum Content {
    OnDisk,
    /// The file of the work tree, which git knows to be as it was.
    Unchanged(PathBuf),
    /// `new` is the file of the work tree that has taken its place.
    Blob {
        blobs: Arc<Blobs>,
        id: String,
        new: PathBuf,
    },
}

struct Opened {
    whole: Source,
    /// By name. `None` if it is no workbook or archive.
    parts: Option<BTreeMap<String, Part>>,
}

impl OldFile {
    pub(super) fn new(path: PathBuf, content: Content) -> Arc<OldFile> {
        Arc::new(OldFile { path, content, opened: OnceLock::new() })
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        matches!(self.content, Content::Unchanged(_))
    }

    fn open(&self, limits: &ContainerLimits) -> Result<&Opened, String> {
        let on_disk = |path: &PathBuf| (Part::list(path, limits), Source::File(path.clone()));
        let open = || {
            let (parts, whole) = match &self.content {
                Content::OnDisk => on_disk(&self.path),
                Content::Unchanged(path) => on_disk(path),
                Content::Blob { blobs, id, new } => {
                    let saved = blobs.read(id, &self.path, &limits.cancel)?;
                    let saved = line_ends::like(new, saved, &limits.cancel)
                        .map_err(|error| error.to_string())?;
                    (saved.parts(limits), Source::Saved(Arc::new(saved)))
                }
            };
            let by_name = |parts: Vec<Part>| {
                parts.into_iter().map(|part| (part.name.clone(), part)).collect()
            };
            Ok(Opened { whole, parts: parts.map_err(|error| error.to_string())?.map(by_name) })
        };
        self.opened.get_or_init(open).as_ref().map_err(String::clone)
    }

    /// The file itself, or its sheet or member `part`. `None` if it had no such part.
    pub(crate) fn table(
        &self,
        part: Option<&str>,
        limits: &ContainerLimits,
    ) -> Result<Option<Source>, String> {
        let Opened { whole, parts } = self.open(limits)?;
        let Some(name) = part else { return Ok(Some(whole.clone())) };
        let parts = parts.as_ref().ok_or("it was no workbook or archive")?;
        // A workbook within an archive is a part only if it cannot be opened. Reading it says why.
        let mut around = name.match_indices('#').filter_map(|(at, _)| parts.get(&name[..at]));
        let found = parts.get(name).or_else(|| around.find(|part| part.is_unopened()));
        let found = found.filter(|part| part.is_table() || !part.is_sheet());
        Ok(found.map(|part| Source::Part(Box::new(part.clone()))))
    }

    /// `None` if it was no workbook or archive.
    pub(crate) fn parts(&self, limits: &ContainerLimits) -> Result<Option<Vec<&Part>>, String> {
        Ok(self.open(limits)?.parts.as_ref().map(|parts| parts.values().collect()))
    }
}
