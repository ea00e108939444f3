//! Workbooks and archives: which of their parts are checked, and what is said of the rest.

use std::path::{Path, PathBuf};

use super::{Found, Walk};
use crate::document::{Container, is_closed_data, part_path, shown};
use crate::error::Error;
use crate::result::Summary;
use crate::source::{Part, Source};
use crate::words::counted;

/// More parts that were left out are only counted.
const PARTS_NAMED: usize = 20;

/// Data that the run came across and did not check.
#[derive(Default)]
pub(super) struct PassedOver {
    part_notes: Vec<String>,
    more_parts: u64,
}

impl PassedOver {
    /// A part that is not checked gets a note only if it may hold data.
    fn add_part(&mut self, part: &Part) {
        let path = shown(&part.path);
        let note = if part.is_hidden_table() {
            format!(
                "the hidden sheet {path} was left out; to check it, name it as a path or in `sheet`"
            )
        } else if !part.is_sheet() && is_closed_data(&part.path) {
            format!("{path} was left out; to check it, unpack its archive")
        } else {
            return;
        };
        if self.part_notes.len() < PARTS_NAMED {
            self.part_notes.push(note);
        } else {
            self.more_parts += 1;
        }
    }

    pub(super) fn report(&self, summary: &mut Summary) {
        summary.notes.extend(self.part_notes.iter().cloned());
        if self.more_parts > 0 {
            summary.notes.push(format!("{} left out", counted(self.more_parts, "more part")));
        }
    }
}

impl Walk<'_> {
    /// Puts the parts of `file` among the paths to come. Returns what is left to report of the file itself.
    pub(super) fn open_container(&mut self, file: &Path) -> Result<Found, Error> {
        let parts = match Part::list(file, &self.settings.container_limits()) {
            Ok(Some(parts)) => parts,
            Ok(None) => return Ok(Found::File),
            Err(error) => return Ok(Found::Unopened(error)),
        };
        let sheets = self.resolver.sheets_of(file)?;
        let mut has_table = false;
        for part in &parts {
            let is_chosen = sheets.iter().any(|(sheet, _)| *sheet == part.name);
            let is_table = part.is_table()
                || is_chosen
                || self.selection.names_part(part, &mut self.resolver)?;
            has_table |= is_table;
            if !self.selection.takes_part(part, &self.roots, &mut self.resolver)? {
                continue;
            } else if is_table {
                self.push(part.path.clone(), Found::Part(Box::new(part.clone())));
            } else if self.is_in_shard(&part.path) {
                self.passed_over.add_part(part);
            }
        }
        for (sheet, is_needed) in sheets {
            if is_needed && parts.iter().all(|part| part.name != sheet) {
                self.push(part_path(file, &sheet), Found::Unopened(Part::absent(&sheet, &parts)));
                has_table = true;
            }
        }
        // An archive may well hold something else, such as pictures.
        let needs_table = Container::of(file) == Some(Container::Workbook)
            || self.named_containers.contains(file);
        Ok(if needs_table && !has_table {
            Found::Unopened(Part::no_table(file, &parts))
        } else {
            Found::Skipped
        })
    }

    /// A PATH such as `book.xlsx#Sheet1`.
    pub(super) fn add_named_part(&mut self, path: PathBuf) {
        let found = match Source::find(&path, &self.settings.container_limits()) {
            Ok(Source::Part(part)) => Found::Part(part),
            Ok(_) => Found::File,
            Err(error) => Found::Unopened(error),
        };
        self.push(path, found);
    }
}
