//! Reads `.xlsb` (MS-XLSB). It has the parts of an `.xlsx`, with records in place of XML.

mod cells;
mod records;

use std::io::{self, Read};

use super::bounds::MAX_NAME_BYTES;
use super::errors::{self, damaged};
use super::links::{Links, Outline};
use super::lookups::{CellLookups, NumberFormat, SharedStrings, StyleList};
use super::package::ZipPackage;
use super::rows::{RowWriter, SheetReader};
use crate::source::limits::ContainerLimits;
use cells::CellScanner;
use records::{Records, string};

pub(super) const MAIN_PART: &str = "xl/workbook.bin";

const CALCULATION: usize = 0x009D;
const CELL_STYLES: usize = 0x0269;
const END_OF_CELL_STYLES: usize = 0x026A;
const END_OF_SHEETS: usize = 0x0090;
const NUMBER_FORMAT: usize = 0x002C;
const PROPERTIES: usize = 0x0099;
const SHARED_STRING: usize = 0x0013;
const SHEET: usize = 0x009C;
const STYLE: usize = 0x002F;

pub(super) struct XlsbBook {
    package: ZipPackage,
    outline: Outline,
    lookups: CellLookups,
}

impl XlsbBook {
    pub(super) fn open(package: ZipPackage, limits: &ContainerLimits) -> io::Result<XlsbBook> {
        let cancel = &limits.cancel;
        let links = Links::read(&package, MAIN_PART, cancel)?;
        let outline = package.read_part(MAIN_PART, cancel, |part| read_workbook(part, &links))?;
        let mut lookups = CellLookups { is_1904: outline.is_1904, ..CellLookups::default() };
        if let Some(name) = links.find(&package, "sharedStrings", "xl/sharedStrings.bin") {
            lookups.strings =
                package.read_part(&name, cancel, |part| read_strings(part, limits))?;
        }
        if let Some(name) = links.find(&package, "styles", "xl/styles.bin") {
            lookups.styles = package.read_part(&name, cancel, read_styles)?;
        }
        Ok(XlsbBook { package, outline, lookups })
    }
}

impl SheetReader for XlsbBook {
    fn names(&self) -> Vec<(&str, bool)> {
        self.outline.sheets.iter().map(|sheet| (sheet.name.as_str(), sheet.is_hidden)).collect()
    }

    fn is_empty(&self, sheet: usize, limits: &ContainerLimits) -> io::Result<bool> {
        self.package.read_part(&self.outline.sheets[sheet].part, &limits.cancel, |part| {
            let mut cells = CellScanner::new(part, &self.lookups, self.outline.awaits_calculation);
            if cells.next()?.is_some() {
                return Ok(false);
            }
            cells.read_merges(|_, _| {})?;
            Ok(true)
        })
    }

    fn read(&self, sheet: usize, rows: &mut RowWriter, limits: &ContainerLimits) -> io::Result<()> {
        self.package.read_part(&self.outline.sheets[sheet].part, &limits.cancel, |part| {
            let mut cells = CellScanner::new(part, &self.lookups, self.outline.awaits_calculation);
            while let Some(cell) = cells.next()? {
                cell.write(&self.lookups, rows)?;
            }
            cells.read_merges(|first, last| rows.merge(first, last))
        })
    }
}

fn read_workbook(part: &mut dyn Read, links: &Links) -> io::Result<Outline> {
    let (mut outline, mut has_all_sheets) = (Outline::default(), false);
    let mut records = Records::new(part);
    while let Some((kind, mut body)) = records.next()? {
        match kind {
            PROPERTIES => outline.is_1904 = body.u8()? & 1 != 0,
            // Its flags follow the engine, the mode, the iterations and the threads.
            CALCULATION => {
                outline.awaits_calculation = body.0.get(24).is_some_and(|flags| flags & 1 != 0)
            }
            END_OF_SHEETS => has_all_sheets = true,
            SHEET => {
                let (is_hidden, _number) = (body.u32()? != 0, body.u32()?);
                let (id, name) = (string(&mut body)?, string(&mut body)?);
                errors::check_count("bytes in a name", name.len(), MAX_NAME_BYTES)?;
                outline.add(name, is_hidden, &id, links)?;
            }
            _ => {}
        }
    }
    if !has_all_sheets {
        return Err(damaged("its list of sheets is cut off"));
    }
    Ok(outline)
}

fn read_strings(part: &mut dyn Read, limits: &ContainerLimits) -> io::Result<SharedStrings> {
    let (mut records, mut strings) = (Records::new(part), SharedStrings::default());
    while let Some((kind, mut body)) = records.next()? {
        if kind == SHARED_STRING {
            body.bytes(1)?;
            strings.push(&string(&mut body)?, limits)?;
        }
    }
    Ok(strings)
}

fn read_styles(part: &mut dyn Read) -> io::Result<Vec<NumberFormat>> {
    let (mut records, mut styles) = (Records::new(part), StyleList::default());
    let mut is_for_cells = false;
    while let Some((kind, mut body)) = records.next()? {
        match kind {
            NUMBER_FORMAT => styles.add_format(body.u16()?.into(), &string(&mut body)?)?,
            CELL_STYLES | END_OF_CELL_STYLES => is_for_cells = kind == CELL_STYLES,
            STYLE if is_for_cells => {
                body.bytes(2)?;
                styles.add_style(body.u16()?.into())?;
            }
            _ => {}
        }
    }
    Ok(styles.finish())
}
