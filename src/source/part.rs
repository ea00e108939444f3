//! The tables within a workbook or an archive.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Archive;
use super::workbook::{self, SheetEntry, Workbook};
use super::{ContainerLimits, Refusal};
use crate::document::{Container, is_table_name, part_path};
use crate::words::quoted;

/// How many of the parts that are there a message lists.
const NAMES_LISTED: usize = 8;

/// A sheet, or a member of an archive.
#[derive(Clone)]
pub(crate) struct Part {
    pub file: PathBuf,
    pub name: String,
    /// Both together.
    pub path: PathBuf,
    place: PartPlace,
}

#[derive(Clone)]
enum PartPlace {
    Sheet { book: Arc<Workbook>, is_hidden: bool, is_empty: bool },
    Member(Arc<Archive>, usize),
}

impl Part {
    /// All that is in `file`. `None` if it is no workbook or archive, as when text is saved as `.xls`.
    pub(crate) fn list(file: &Path, limits: &ContainerLimits) -> io::Result<Option<Vec<Part>>> {
        let Some(container) = Container::of(file).filter(|_| starts_as_container(file)) else {
            return Ok(None);
        };
        let part = |name: String, place| Part {
            file: file.into(),
            path: part_path(file, &name),
            name,
            place,
        };
        Ok(Some(match container {
            Container::Workbook => {
                let book = Arc::new(Workbook::new(file));
                let sheet = |SheetEntry { name, is_hidden, is_empty }| {
                    part(name, PartPlace::Sheet { book: Arc::clone(&book), is_hidden, is_empty })
                };
                workbook::sheets(file, limits)?.into_iter().map(sheet).collect()
            }
            Container::Archive => {
                let (archive, members) = Archive::open(file)?;
                let archive = Arc::new(archive);
                members
                    .into_iter()
                    .map(|(name, index)| part(name, PartPlace::Member(Arc::clone(&archive), index)))
                    .collect()
            }
        }))
    }

    /// Why `parts` have none called `name`.
    pub(crate) fn absent(name: &str, parts: &[Part]) -> io::Error {
        let noun = if parts.iter().any(Part::is_sheet) { "sheet" } else { "member" };
        let message = format!("there is no {noun} {}{}", quoted(name.as_bytes()), others(parts));
        Refusal::Absent(message).into()
    }

    /// Why none of `parts` is a table.
    pub(crate) fn no_table(file: &Path, parts: &[Part]) -> io::Error {
        let message = match Container::of(file) {
            Some(Container::Workbook) => {
                "the workbook has no visible sheet with a value in it".into()
            }
            _ => format!("the archive holds no CSV or TSV file{}", others(parts)),
        };
        Refusal::Absent(message).into()
    }

    pub(crate) fn is_sheet(&self) -> bool {
        matches!(self.place, PartPlace::Sheet { .. })
    }

    /// Whether it is checked without being asked for by name.
    pub(crate) fn is_table(&self) -> bool {
        match self.place {
            PartPlace::Sheet { is_hidden, is_empty, .. } => !is_hidden && !is_empty,
            PartPlace::Member(..) => is_table_name(Path::new(&self.name)),
        }
    }

    pub(crate) fn is_hidden_table(&self) -> bool {
        matches!(self.place, PartPlace::Sheet { is_hidden: true, is_empty: false, .. })
    }

    /// `read` is also told how many empty columns were left out on the left.
    pub(super) fn read<T>(
        &self,
        limits: &ContainerLimits,
        read: impl FnOnce(&mut (dyn Read + Send), u64) -> T,
    ) -> io::Result<T> {
        match &self.place {
            PartPlace::Sheet { book, .. } => {
                let (mut rows, margin) = book.open_sheet(&self.name, limits)?;
                Ok(read(&mut rows, margin))
            }
            PartPlace::Member(archive, index) => archive.read(*index, |member| read(member, 0)),
        }
    }
}

/// A pipe is not looked into, as that would take its first bytes.
fn starts_as_container(file: &Path) -> bool {
    let mut head = [0; 4];
    file.is_file()
        && File::open(file).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && matches!(head, [b'P', b'K', ..=8, ..=8] | [0xD0, 0xCF, 0x11, 0xE0])
}

fn others(parts: &[Part]) -> String {
    let names: Vec<String> =
        parts.iter().take(NAMES_LISTED).map(|part| quoted(part.name.as_bytes())).collect();
    match parts.len() {
        0 => String::new(),
        1..=NAMES_LISTED => format!("; it has {}", names.join(", ")),
        len => format!("; it has {} and {} more", names.join(", "), len - NAMES_LISTED),
    }
}
