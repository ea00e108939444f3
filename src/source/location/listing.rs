//! Opens a workbook or an archive, and those within it, into one flat list of parts.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::part::PartPlace;
use crate::paths::{Container, part_path};
use crate::source::archive::{self, Content, Member};
use crate::source::expansion::Budget;
use crate::source::refusal::unsupported;
use crate::source::stored::StoredFile;
use crate::source::workbook::{SheetEntry, Workbook};
use crate::source::{ContainerLimits, Part, Refusal};

/// How many workbooks and archives may lie around a table, the file on disk included.
const MAX_DEPTH: usize = 4;

impl Part {
    /// All that is in `file`. `None` if it is no workbook or archive, as when text is saved as `.xls`.
    pub(crate) fn list(file: &Path, limits: &ContainerLimits) -> io::Result<Option<Vec<Part>>> {
        // A pipe is not looked into, as that would take its first bytes.
        if Container::of(file).is_none() || !file.is_file() {
            return Ok(None);
        }
        Part::list_stored(file, StoredFile::at(file)?, limits)
    }

    /// The same, for a workbook or an archive called `file` whose bytes are in `stored`.
    pub(super) fn list_stored(
        file: &Path,
        stored: StoredFile,
        limits: &ContainerLimits,
    ) -> io::Result<Option<Vec<Part>>> {
        require_support(file)?;
        let mut lister = Lister { file, limits, budget: Budget::new(stored.len()) };
        let mut parts = lister.parts(stored, file, 1)?;
        if let Some(parts) = &mut parts {
            refuse_namesakes(parts);
            parts.iter_mut().for_each(|part| part.path = part_path(file, &part.name));
        }
        Ok(parts)
    }
}

struct Lister<'a> {
    file: &'a Path,
    limits: &'a ContainerLimits,
    budget: Budget,
}

impl Lister<'_> {
    /// The parts of the container called `name`, with the names that they have within it.
    fn parts(
        &mut self,
        stored: StoredFile,
        name: &Path,
        depth: usize,
    ) -> io::Result<Option<Vec<Part>>> {
        if Container::of(name) == Some(Container::Workbook) {
            return self.sheets(stored);
        }
        let mut parts = Vec::new();
        for member in archive::members(stored.into(), name, &mut self.budget, &self.limits.cancel)?
        {
            let content = match self.parts_within(&member, depth + 1) {
                Ok(Some(within)) => {
                    parts.extend(within.into_iter().map(|part| Part {
                        name: format!("{}#{}", member.name, part.name),
                        is_in_code_page: member.is_in_code_page || part.is_in_code_page,
                        ..part
                    }));
                    continue;
                }
                Ok(None) => member.content,
                Err(error) => Content::Unreadable(error.into()),
            };
            let part = self.part(member.name, PartPlace::Member(content));
            parts.push(Part { is_in_code_page: member.is_in_code_page, ..part });
        }
        self.limits.cancel.check_io()?;
        Ok(Some(parts))
    }

    /// `None` if `member` is no workbook or archive.
    fn parts_within(&mut self, member: &Member, depth: usize) -> io::Result<Option<Vec<Part>>> {
        let (name, cancel) = (Path::new(&member.name), &self.limits.cancel);
        if Container::of(name).is_none() {
            return Ok(None);
        }
        require_support(name)?;
        if depth > MAX_DEPTH {
            return Err(Refusal::TooLarge(format!(
                "it lies within {MAX_DEPTH} archives, which is too deep to open; unpack it to check it, or leave it out with --exclude"
            ))
            .into());
        }
        let stored = member.content.read(cancel, |bytes| StoredFile::copy_of(bytes, cancel))??;
        // Links let one member be copied many times over.
        self.budget.spend(stored.len())?;
        self.parts(stored, name, depth)
    }

    fn sheets(&self, stored: StoredFile) -> io::Result<Option<Vec<Part>>> {
        let head = stored.head()?;
        if !matches!(head[..], [b'P', b'K', ..=8, ..=8, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..]) {
            return Ok(None);
        }
        let book = Arc::new(Workbook::new(stored));
        let part = |sheet: SheetEntry| {
            self.part(sheet.name.clone(), PartPlace::Sheet(Arc::clone(&book), sheet))
        };
        Ok(Some(book.sheets(self.limits)?.into_iter().map(part).collect()))
    }

    /// Its path is filled in once its whole name is known.
    fn part(&self, name: String, place: PartPlace) -> Part {
        Part { file: self.file.into(), name, path: PathBuf::new(), is_in_code_page: false, place }
    }
}

fn require_support(name: &Path) -> io::Result<()> {
    if Container::of(name) == Some(Container::Unsupported) {
        let extension = name.extension().unwrap_or_default().to_string_lossy();
        return Err(unsupported(format!("gridcheck cannot open this .{extension} file")));
    }
    Ok(())
}

/// A path has one result, so of two tables with one name, one would go unread.
fn refuse_namesakes(parts: &mut [Part]) {
    let mut firsts = HashMap::new();
    for at in 0..parts.len() {
        let first = *firsts.entry(parts[at].name.clone()).or_insert(at);
        if first != at {
            for at in [first, at] {
                let error = Refusal::NotATable("one of two members with the same name".into());
                parts[at].place =
                    PartPlace::Member(Content::Unreadable(io::Error::from(error).into()));
            }
        }
    }
}
