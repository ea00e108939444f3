//! Reads `.xlsx` and `.xlsm` (ECMA-376). Relationships lead from the package to the workbook's
//! part, and from there to its sheets, strings and styles.

mod cells;
mod strings;
mod styles;

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;

use quick_xml::events::BytesStart;

use super::errors::{self, damaged};
use super::links::{Relationship, find_part, relationships};
use super::load_once::LoadOnce;
use super::lookups::CellLookups;
use super::package::ZipPackage;
use super::rows::{RowWriter, SheetReader};
use super::xml::{XmlCursor, attribute, local_name, name_attribute};
use crate::source::limits::ContainerLimits;
use cells::CellScanner;

pub(super) struct XlsxBook {
    package: ZipPackage,
    outline: Outline,
    strings_part: Option<String>,
    styles_part: Option<String>,
    /// Listing the sheets does not load them.
    lookups: LoadOnce<CellLookups>,
}

struct XlsxSheet {
    name: String,
    is_hidden: bool,
    part: String,
}

/// What the workbook's own part says.
#[derive(Default)]
struct Outline {
    sheets: Vec<XlsxSheet>,
    is_1904: bool,
    /// Whether the program that wrote it left the formulas to be calculated when it is opened.
    awaits_calculation: bool,
}

impl XlsxBook {
    pub(super) fn open(package: ZipPackage, limits: &ContainerLimits) -> io::Result<XlsxBook> {
        let links = relationships(&package, "", &limits.cancel)?;
        let Some(main) = find_part(&package, &links, "officeDocument", "xl/workbook.xml") else {
            return Err(errors::wrong_kind("a zip archive that holds no workbook"));
        };
        let links = relationships(&package, &main, &limits.cancel)?;
        let outline = package
            .read_part(&main, &limits.cancel, |part| read_workbook(XmlCursor::new(part), &links))?;
        Ok(XlsxBook {
            strings_part: find_part(&package, &links, "sharedStrings", "xl/sharedStrings.xml"),
            styles_part: find_part(&package, &links, "styles", "xl/styles.xml"),
            package,
            outline,
            lookups: LoadOnce::new(),
        })
    }

    fn load_lookups(&self, limits: &ContainerLimits) -> io::Result<Arc<CellLookups>> {
        let mut lookups = CellLookups { is_1904: self.outline.is_1904, ..CellLookups::default() };
        // Some writers link to parts that they leave out. A cell that needs one fails.
        if let Some(name) = self.strings_part.as_ref().filter(|name| self.package.has(name)) {
            lookups.strings = self.package.read_part(name, &limits.cancel, |part| {
                strings::read_shared(XmlCursor::new(part), limits)
            })?;
        }
        if let Some(name) = self.styles_part.as_ref().filter(|name| self.package.has(name)) {
            lookups.styles = self
                .package
                .read_part(name, &limits.cancel, |part| styles::read(XmlCursor::new(part)))?;
        }
        Ok(Arc::new(lookups))
    }
}

impl SheetReader for XlsxBook {
    fn names(&self) -> Vec<(&str, bool)> {
        self.outline.sheets.iter().map(|sheet| (sheet.name.as_str(), sheet.is_hidden)).collect()
    }

    fn is_empty(&self, sheet: usize, limits: &ContainerLimits) -> io::Result<bool> {
        self.package.read_part(&self.outline.sheets[sheet].part, &limits.cancel, |part| {
            CellScanner::new(XmlCursor::new(part), self.outline.awaits_calculation)?.holds_nothing()
        })
    }

    fn read(&self, sheet: usize, rows: &mut RowWriter, limits: &ContainerLimits) -> io::Result<()> {
        let lookups = self.lookups.get(|| self.load_lookups(limits))?;
        self.package.read_part(&self.outline.sheets[sheet].part, &limits.cancel, |part| {
            CellScanner::new(XmlCursor::new(part), self.outline.awaits_calculation)?
                .write_all(&lookups, rows)
        })
    }
}

fn read_workbook(xml: XmlCursor, links: &HashMap<String, Relationship>) -> io::Result<Outline> {
    let mut outline = Outline::default();
    let mut parts = HashSet::new();
    xml.each_tag(|tag, depth| {
        match (local_name(tag), depth) {
            ("workbook", 1) => {}
            (_, 1) => return Err(errors::wrong_kind("an Office document that is no workbook")),
            ("workbookPr", 2) => outline.is_1904 = switch(tag, "date1904")? == Some(true),
            ("calcPr", 2) => outline.awaits_calculation = awaits_calculation(tag)?,
            ("sheet", 3) => {
                let name = strings::unescape(&name_attribute(tag, "name")?).into_owned();
                let state = attribute(tag, "state")?;
                let is_hidden = matches!(state.as_deref(), Some("hidden" | "veryHidden"));
                let id = attribute(tag, "id")?.unwrap_or_default();
                // A module of macros from an old workbook is listed as a hidden sheet with no part.
                if id.is_empty() && is_hidden {
                    return Ok(());
                }
                let Some(link) = links.get(&id) else {
                    return Err(damaged(format!("the sheet {name:?} has no part")));
                };
                if !parts.insert(&link.part) {
                    return Err(damaged("two sheets have the same part"));
                }
                if link.is_worksheet() {
                    outline.sheets.push(XlsxSheet { name, is_hidden, part: link.part.clone() });
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    if parts.is_empty() {
        return Err(damaged("it lists no sheets"));
    }
    Ok(outline)
}

fn awaits_calculation(tag: &BytesStart) -> io::Result<bool> {
    // In manual mode, XlsxWriter asks for no calculation. It always gives the id of Excel 2007.
    let is_manual = switch(tag, "calcOnSave")? == Some(false)
        && attribute(tag, "calcId")?.as_deref() == Some("124519");
    Ok(is_manual || switch(tag, "fullCalcOnLoad")? == Some(true))
}

fn switch(tag: &BytesStart, name: &str) -> io::Result<Option<bool>> {
    Ok(attribute(tag, name)?.map(|value| matches!(&*value, "1" | "true")))
}
