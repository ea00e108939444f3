//! One sheet of a workbook or one member of an archive, however deep in its file it lies.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::paths::{Container, is_table_name};
use crate::source::archive::Content;
use crate::source::workbook::{SheetEntry, Workbook};
use crate::source::{ContainerLimits, Input, Refusal};
use crate::words::quoted;

/// How many of the parts that are there a message lists.
const NAMES_LISTED: usize = 8;

/// A sheet, or a member of an archive.
#[derive(Clone)]
pub(crate) struct Part {
    /// The file on disk.
    pub file: PathBuf,
    /// With a `#` after each workbook or archive that lies between, as in `2024/book.xlsx#Orders`.
    pub name: String,
    /// Both together.
    pub path: PathBuf,
    pub(super) is_in_code_page: bool,
    pub(super) place: PartPlace,
}

#[derive(Clone)]
pub(super) enum PartPlace {
    Sheet(Arc<Workbook>, SheetEntry),
    Member(Content),
}

impl Part {
    /// Why `parts` have none called `name`.
    pub(crate) fn absent(name: &str, parts: &[Part]) -> io::Error {
        let is_sheet = parts.first().is_some_and(|part| part.sheet() == Some(&part.name));
        let noun = if is_sheet { "sheet" } else { "member" };
        let message = format!("there is no {noun} {}{}", quoted(name.as_bytes()), others(parts));
        Refusal::Absent(message).into()
    }

    /// Why none of `parts` is a table.
    pub(crate) fn no_table(file: &Path, parts: &[Part]) -> io::Error {
        let message = match Container::of(file) {
            Some(Container::Workbook) => "the workbook has no sheet with a value in it".into(),
            _ => format!("the archive holds no table{}", others(parts)),
        };
        Refusal::Absent(message).into()
    }

    /// Why a name or a glob may miss one of `parts`, if their names are in a code page.
    pub(crate) fn code_page_warning(parts: &[Part]) -> Option<String> {
        let part = parts.iter().find(|part| part.is_in_code_page)?;
        Some(format!(
            "the names in {} are in a code page and not UTF-8, so {} may be misspelt; pack it again with UTF-8 names, or write * for such letters in a glob",
            crate::paths::shown(&part.file),
            quoted(part.name.as_bytes())
        ))
    }

    /// The sheet's own name, without that of its workbook.
    pub(crate) fn sheet(&self) -> Option<&str> {
        if let PartPlace::Sheet(_, sheet) = &self.place { Some(&sheet.name) } else { None }
    }

    pub(crate) fn is_sheet(&self) -> bool {
        self.sheet().is_some()
    }

    /// Whether it is a workbook or an archive that has no parts of its own.
    pub(crate) fn is_unopened(&self) -> bool {
        !self.is_sheet() && Container::of(Path::new(&self.name)).is_some()
    }

    pub(crate) fn is_hidden_table(&self) -> bool {
        matches!(&self.place, PartPlace::Sheet(_, sheet) if sheet.is_hidden && !sheet.is_empty)
    }

    /// Whether it is checked without being asked for by name. A workbook or an archive is a part
    /// only if it could not be opened, and reading it then says why.
    pub(crate) fn is_table(&self) -> bool {
        let name = Path::new(&self.name);
        match &self.place {
            PartPlace::Sheet(_, sheet) => !sheet.is_empty,
            PartPlace::Member(_) => is_table_name(name) || Container::of(name).is_some(),
        }
    }

    pub(in crate::source) fn read<T>(
        &self,
        limits: &ContainerLimits,
        read: impl FnOnce(Input) -> T,
    ) -> io::Result<T> {
        match &self.place {
            PartPlace::Sheet(book, sheet) => {
                Ok(read(Input::Cells(book.open_sheet(&sheet.name, limits)?)))
            }
            PartPlace::Member(content) => content.read(&limits.cancel, |member| {
                Input::of_stream(&self.path, member, || limits.clone()).map(read)
            })?,
        }
    }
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
