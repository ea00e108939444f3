//! Workbooks and archives: which of their parts are checked.

use std::path::{Path, PathBuf};

use super::{Found, Walk};
use crate::error::Error;
use crate::paths::{Container, part_path, split_innermost, split_part};
use crate::result::Summary;
use crate::source::{Catalog, Part, Refusal};

impl Walk<'_> {
    /// Puts the parts of `file` among the paths to come. Returns what is left to report of the file itself.
    pub(super) fn open_container(&mut self, file: &Path) -> Result<Found, Error> {
        match Part::list(file, &self.options.container_limits()) {
            Ok(Some(parts)) => {
                let found = self.add_parts(file, &parts)?;
                self.add_deleted_parts(file, None, &parts)?;
                Ok(found)
            }
            Ok(None) => Ok(Found::File),
            Err(error) => Ok(Found::Unopened(error)),
        }
    }

    /// A PATH such as `book.xlsx#Sheet1`, or `delivery.zip#book.xlsx` with all of its sheets.
    pub(super) fn add_named_part(
        &mut self,
        path: PathBuf,
        catalog: &mut Catalog,
    ) -> Result<(), Error> {
        let Some((file, name)) = split_part(&path) else { return Ok(()) };
        let found = match catalog.parts(file, name) {
            Ok(Some(mut parts)) if parts[0].path == path => Found::Part(Box::new(parts.remove(0))),
            Ok(Some(parts)) => {
                self.named_containers.insert(path.clone());
                self.add_deleted_parts(file, Some(name), &parts)?;
                self.add_parts(&path, &parts)?
            }
            Ok(None) => Found::File,
            Err(error) => {
                if matches!(Refusal::within(&error), Some(Refusal::Absent(_))) {
                    self.add_deleted_parts(file, Some(name), &[])?;
                }
                Found::Unopened(error)
            }
        };
        self.push(path, found);
        Ok(())
    }

    fn add_parts(&mut self, container: &Path, parts: &[Part]) -> Result<Found, Error> {
        if Container::of(container) == Some(Container::Workbook) {
            return self.add_sheets(container, container, parts);
        }
        let mut has_table = false;
        for group in parts.chunk_by(|one, other| workbook_of(one) == workbook_of(other)) {
            if let Some(workbook) = workbook_of(&group[0]) {
                let found = self.add_sheets(workbook, container, group)?;
                self.push_if_taken(workbook, container, found)?;
                has_table = true;
                continue;
            }
            for part in group {
                if part.is_table() || self.selection.names_member(&part.path, &mut self.resolver)? {
                    self.push_if_taken(&part.path, container, Found::Part(Box::new(part.clone())))?;
                    has_table = true;
                }
            }
        }
        if self.code_page_warning.is_none() {
            self.code_page_warning = Part::code_page_warning(parts);
        }
        // An archive that the walk comes across may well hold something else, such as pictures.
        Ok(if !has_table && self.named_containers.contains(container) {
            Found::Unopened(Part::no_table(container, parts))
        } else {
            Found::Skipped
        })
    }

    /// `workbook` is `container`, or lies within it.
    fn add_sheets(
        &mut self,
        workbook: &Path,
        container: &Path,
        sheets: &[Part],
    ) -> Result<Found, Error> {
        let mut chosen = self.resolver.sheets_of(workbook)?;
        let mut has_table = false;
        for sheet in sheets {
            let count = chosen.len();
            chosen.retain(|(name, _)| Some(name.as_str()) != sheet.sheet());
            if sheet.is_table() || chosen.len() < count {
                self.push_if_taken(&sheet.path, container, Found::Part(Box::new(sheet.clone())))?;
                has_table = true;
            }
        }
        for (name, _) in chosen.iter().filter(|(_, is_needed)| *is_needed) {
            let absent = Found::Unopened(Part::absent(name, sheets));
            self.push_if_taken(&part_path(workbook, name), container, absent)?;
            has_table = true;
        }
        Ok(if has_table {
            Found::Skipped
        } else {
            Found::Unopened(Part::no_table(workbook, sheets))
        })
    }

    fn push_if_taken(&mut self, part: &Path, container: &Path, found: Found) -> Result<(), Error> {
        if self.selection.takes_part(part, container, &self.roots, &mut self.resolver)? {
            self.push(part.into(), found);
        }
        Ok(())
    }

    /// Gives the warning in a note, and beside each glob that may have matched nothing because of it.
    pub(super) fn warn_of_code_page(&self, summary: &mut Summary) {
        let Some(warning) = &self.code_page_warning else { return };
        for problem in summary.problems.iter_mut().filter(|problem| !problem.is_ascii()) {
            *problem += &format!("; {warning}");
        }
        summary.notes.push(warning.clone());
    }
}

fn workbook_of(part: &Part) -> Option<&Path> {
    part.sheet().and_then(|_| split_innermost(&part.path)).map(|(workbook, _)| workbook)
}
