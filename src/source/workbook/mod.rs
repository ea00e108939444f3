//! Reads each sheet of a workbook as typed cells.
//!
//! A reader for each format hands the cells that hold a value to a [`rows::RowWriter`], and
//! [`stream`] hands them on once the width is known. The readers are our own, because calamine takes a bad
//! string index for string 0 and `0.00 EUR` for a date, does not tell a formula's placeholder from
//! its result, and spells out every repeated cell of an `.ods` in memory.

mod binary;
mod bounds;
mod dates;
mod errors;
mod links;
mod load_once;
mod lookups;
mod merges;
mod numbers;
mod ods;
mod package;
mod rows;
mod stream;
mod xls;
mod xlsb;
mod xlsx;
mod xml;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::stored::StoredFile;
use super::{Cells, ContainerLimits};
use load_once::LoadOnce;
use package::ZipPackage;
use rows::SheetReader;

/// One sheet in a workbook's list.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SheetEntry {
    pub name: String,
    pub is_hidden: bool,
    /// False for a damaged sheet, so that it is opened and fails.
    pub is_empty: bool,
}

/// A workbook that is opened when its first sheet is read. Its sheets then share what takes time
/// to load, such as its strings.
pub(crate) struct Workbook {
    file: StoredFile,
    opened: LoadOnce<OpenBook>,
}

struct OpenBook {
    reader: Arc<dyn SheetReader>,
    /// The place of each sheet, by its name.
    places: HashMap<String, usize>,
}

impl Workbook {
    pub(crate) fn new(file: StoredFile) -> Workbook {
        Workbook { file, opened: LoadOnce::new() }
    }

    /// The sheets in the workbook's order. Chart sheets and the like are left out or empty.
    pub(crate) fn sheets(&self, limits: &ContainerLimits) -> io::Result<Vec<SheetEntry>> {
        let book = open_workbook(self.file.path(), limits)?;
        let (mut seen, mut entries) = (HashSet::new(), Vec::new());
        for (index, (name, is_hidden)) in book.names().into_iter().enumerate() {
            if !seen.insert(name) {
                return Err(errors::damaged("two sheets have the same name"));
            }
            let is_empty = book.is_empty(index, limits).unwrap_or(false);
            limits.cancel.check_io()?;
            entries.push(SheetEntry { name: name.to_owned(), is_hidden, is_empty });
        }
        Ok(entries)
    }

    pub(crate) fn open_sheet(&self, sheet: &str, limits: &ContainerLimits) -> io::Result<Cells> {
        let book = self.opened.get(|| {
            let reader: Arc<dyn SheetReader> = open_workbook(self.file.path(), limits)?.into();
            let places = reader.names().iter().map(|&(name, _)| name.into()).zip(0..).collect();
            Ok(OpenBook { reader, places })
        })?;
        let Some(&index) = book.places.get(sheet) else {
            return Err(io::Error::new(io::ErrorKind::NotFound, "the workbook has no such sheet"));
        };
        stream::open(Arc::clone(&book.reader), index, self.file.len(), limits)
    }
}

/// Tells the format from the file's bytes.
fn open_workbook(path: &Path, limits: &ContainerLimits) -> io::Result<Box<dyn SheetReader>> {
    limits.cancel.check_io()?;
    let file = File::open(path)?;
    let mut magic = Vec::new();
    (&file).take(8).read_to_end(&mut magic)?;
    if magic == b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1" {
        return Ok(Box::new(xls::XlsBook::open(file, limits)?));
    }
    if magic.is_empty() {
        return Err(errors::wrong_kind("an empty file that is named like a workbook"));
    }
    if !magic.starts_with(b"PK\x03\x04") && !magic.starts_with(b"PK\x05\x06") {
        return Err(errors::wrong_kind("a file that is named like a workbook and is not one"));
    }
    let package = ZipPackage::open(file)?;
    if package.has(xlsb::MAIN_PART) {
        Ok(Box::new(xlsb::XlsbBook::open(package, limits)?))
    } else if package.has("content.xml") || package.has("encrypted-package") {
        Ok(Box::new(ods::OdsBook::open(package, limits)?))
    } else {
        Ok(Box::new(xlsx::XlsxBook::open(package, limits)?))
    }
}

#[cfg(test)]
mod tests;
