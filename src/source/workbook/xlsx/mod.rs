//! Reads `.xlsx` and `.xlsm` (ECMA-376). Relationships lead from the package to the workbook's
//! part, and from there to its sheets, strings and styles.

mod cells;
mod strings;
mod styles;
mod usual;

use std::io::{self, Read};

use quick_xml::events::BytesStart;

use super::errors::{self, damaged};
use super::links::{Links, Outline};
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

impl XlsxBook {
    pub(super) fn open(package: ZipPackage, limits: &ContainerLimits) -> io::Result<XlsxBook> {
        let links = Links::read(&package, "", &limits.cancel)?;
        let usual = Some("xl/workbook.xml").filter(|name| package.has(name));
        let Some(main) = links.target("officeDocument").or(usual) else {
            return Err(errors::wrong_kind("a zip archive that holds no workbook"));
        };
        let links = Links::read(&package, main, &limits.cancel)?;
        Ok(XlsxBook {
            outline: package.read_part(main, &limits.cancel, |part| read_workbook(part, &links))?,
            strings_part: links.find(&package, "sharedStrings", "xl/sharedStrings.xml"),
            styles_part: links.find(&package, "styles", "xl/styles.xml"),
            package,
            lookups: LoadOnce::new(),
        })
    }

    fn load_lookups(&self, limits: &ContainerLimits) -> io::Result<CellLookups> {
        let (package, cancel) = (&self.package, &limits.cancel);
        let mut lookups = CellLookups { is_1904: self.outline.is_1904, ..CellLookups::default() };
        if let Some(name) = &self.strings_part {
            lookups.strings =
                package.read_part(name, cancel, |part| strings::read_shared(part, limits))?;
        }
        if let Some(name) = &self.styles_part {
            lookups.styles = package.read_part(name, cancel, styles::read)?;
        }
        Ok(lookups)
    }
}

impl SheetReader for XlsxBook {
    fn names(&self) -> Vec<(&str, bool)> {
        self.outline.sheets.iter().map(|sheet| (sheet.name.as_str(), sheet.is_hidden)).collect()
    }

    fn is_empty(&self, sheet: usize, limits: &ContainerLimits) -> io::Result<bool> {
        self.package.read_part(&self.outline.sheets[sheet].part, &limits.cancel, |part| {
            CellScanner::new(part, self.outline.awaits_calculation)?.holds_nothing()
        })
    }

    fn read(&self, sheet: usize, rows: &mut RowWriter, limits: &ContainerLimits) -> io::Result<()> {
        let lookups = self.lookups.get(|| self.load_lookups(limits))?;
        self.package.read_part(&self.outline.sheets[sheet].part, &limits.cancel, |part| {
            CellScanner::new(part, self.outline.awaits_calculation)?.write_all(&lookups, rows)
        })
    }
}

fn read_workbook(part: &mut dyn Read, links: &Links) -> io::Result<Outline> {
    let mut outline = Outline::default();
    XmlCursor::new(part).each_tag(|tag, depth| {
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
                outline.add(name, is_hidden, &id, links)?;
            }
            _ => {}
        }
        Ok(())
    })?;
    if outline.parts.is_empty() {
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

#[cfg(test)]
mod tests;
