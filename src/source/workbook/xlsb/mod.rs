//! Reads `.xlsb` (MS-XLSB). It has the parts of an `.xlsx`, with records in place of XML.

mod cells;
mod records;

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};

use super::bounds::MAX_NAME_BYTES;
use super::errors::{self, damaged};
use super::links::{Relationship, find_part, relationships};
use super::lookups::{CellLookups, NumberFormat, SharedStrings, StyleList};
use super::package::ZipPackage;
use super::rows::{RowWriter, SheetReader};
use crate::source::limits::ContainerLimits;
use cells::{CellScanner, Globals};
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
    sheets: Vec<XlsbSheet>,
    globals: Globals,
}

struct XlsbSheet {
    name: String,
    is_hidden: bool,
    part: String,
}

impl XlsbBook {
    pub(super) fn open(package: ZipPackage, limits: &ContainerLimits) -> io::Result<XlsbBook> {
        let cancel = &limits.cancel;
        let links = relationships(&package, MAIN_PART, cancel)?;
        let mut lookups = CellLookups::default();
        let (sheets, awaits_calculation) = package
            .read_part(MAIN_PART, cancel, |part| read_workbook(part, &links, &mut lookups))?;
        // Some writers link to parts that they leave out. A cell that needs a string then fails.
        let find = |kind, usual_name| {
            find_part(&package, &links, kind, usual_name).filter(|name| package.has(name))
        };
        if let Some(name) = find("sharedStrings", "xl/sharedStrings.bin") {
            lookups.strings =
                package.read_part(&name, cancel, |part| read_strings(part, limits))?;
        }
        if let Some(name) = find("styles", "xl/styles.bin") {
            lookups.styles = package.read_part(&name, cancel, read_styles)?;
        }
        Ok(XlsbBook { package, sheets, globals: Globals { lookups, awaits_calculation } })
    }
}

impl SheetReader for XlsbBook {
    fn names(&self) -> Vec<(&str, bool)> {
        self.sheets.iter().map(|sheet| (sheet.name.as_str(), sheet.is_hidden)).collect()
    }

    fn is_empty(&self, sheet: usize, limits: &ContainerLimits) -> io::Result<bool> {
        self.package.read_part(&self.sheets[sheet].part, &limits.cancel, |part| {
            let mut cells = CellScanner::new(part, &self.globals);
            if cells.next()?.is_some() {
                return Ok(false);
            }
            cells.read_merges(|_, _| {})?;
            Ok(true)
        })
    }

    fn read(&self, sheet: usize, rows: &mut RowWriter, limits: &ContainerLimits) -> io::Result<()> {
        self.package.read_part(&self.sheets[sheet].part, &limits.cancel, |part| {
            let mut cells = CellScanner::new(part, &self.globals);
            while let Some(cell) = cells.next()? {
                cell.write(&self.globals.lookups, rows)?;
            }
            cells.read_merges(|first, last| rows.merge(first, last))
        })
    }
}

/// The sheets that have cells, and whether the formulas await calculation. Also sets the epoch.
fn read_workbook(
    part: &mut dyn Read,
    links: &HashMap<String, Relationship>,
    lookups: &mut CellLookups,
) -> io::Result<(Vec<XlsbSheet>, bool)> {
    let (mut sheets, mut parts) = (Vec::new(), HashSet::new());
    let (mut has_all_sheets, mut awaits_calculation) = (false, false);
    let mut records = Records::new(part);
    while let Some((kind, mut body)) = records.next()? {
        match kind {
            PROPERTIES => lookups.is_1904 = body.u8()? & 1 != 0,
            // Its flags follow the engine, the mode, the iterations and the threads.
            CALCULATION => awaits_calculation = body.0.get(24).is_some_and(|flags| flags & 1 != 0),
            END_OF_SHEETS => has_all_sheets = true,
            SHEET => {
                let (is_hidden, _number) = (body.u32()? != 0, body.u32()?);
                let (id, name) = (string(&mut body)?, string(&mut body)?);
                errors::check_count("bytes in a name", name.len(), MAX_NAME_BYTES)?;
                // A module of macros from an old workbook is listed as a hidden sheet with no part.
                if id.is_empty() && is_hidden {
                    continue;
                }
                let Some(link) = links.get(&id) else {
                    return Err(damaged(format!("the sheet {name:?} has no part")));
                };
                if !parts.insert(&link.part) {
                    return Err(damaged("two sheets have the same part"));
                }
                if link.is_worksheet() {
                    sheets.push(XlsbSheet { name, is_hidden, part: link.part.clone() });
                }
            }
            _ => {}
        }
    }
    if !has_all_sheets {
        return Err(damaged("its list of sheets is cut off"));
    }
    Ok((sheets, awaits_calculation))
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
