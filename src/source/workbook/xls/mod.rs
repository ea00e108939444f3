//! Reads `.xls` (MS-XLS), from Excel 5 on. One stream has the records of the workbook, and then
//! those of each sheet.

mod cells;
mod records;

use std::fs::File;
use std::io::{self, BufReader, Read};

use cfb::CompoundFile;

use super::bounds::MAX_SHEETS;
use super::errors::{self, damaged, from_decoder};
use super::lookups::{CellLookups, StyleList};
use super::rows::{RowWriter, SheetReader};
use crate::source::limits::ContainerLimits;
use cells::{Globals, SheetCells};
use records::{BEGIN, END, Records, TextForm, too_old};

const CALCULATED_BY: u16 = 0x01C1;
const CODE_PAGE: u16 = 0x0042;
const EPOCH: u16 = 0x0022;
const NUMBER_FORMAT: u16 = 0x041E;
const PASSWORD: u16 = 0x002F;
const SHEET: u16 = 0x0085;
const STRINGS: u16 = 0x00FC;
const STYLE: u16 = 0x00E0;

pub(super) struct XlsBook {
    stream: Vec<u8>,
    sheets: Vec<XlsSheet>,
    /// Where each of them starts in `stream`, sorted.
    starts: Vec<usize>,
    globals: Globals,
}

struct XlsSheet {
    name: String,
    is_hidden: bool,
    start: usize,
}

impl XlsBook {
    pub(super) fn open(file: File, limits: &ContainerLimits) -> io::Result<XlsBook> {
        let stream = read_stream(file, limits)?;
        let mut records = Records::new(&stream);
        let mut text_form = read_version(&mut records)?;
        let (mut sheets, mut is_calculated) = (Vec::new(), false);
        let (mut lookups, mut styles) = (CellLookups::default(), StyleList::default());
        loop {
            match (records.next()?, text_form) {
                (END, _) => break,
                (PASSWORD, _) => return Err(errors::encrypted()),
                (CODE_PAGE, TextForm::CodePage(_)) => {
                    text_form = TextForm::CodePage(records.body.u16()?);
                }
                (EPOCH, _) => lookups.is_1904 = records.body.u16()? == 1,
                (CALCULATED_BY, _) => {
                    records.body.bytes(4)?;
                    is_calculated = records.body.u32()? != 0;
                }
                (NUMBER_FORMAT, TextForm::Unicode) => {
                    styles.add_format(records.body.u16()?.into(), &records.string(text_form)?)?;
                }
                (NUMBER_FORMAT, TextForm::CodePage(_)) => {
                    let id = records.body.u16()?.into();
                    styles.add_format(id, &records.short_string(text_form)?)?;
                }
                (STYLE, _) => {
                    records.body.bytes(2)?;
                    styles.add_style(records.body.u16()?.into())?;
                }
                (SHEET, _) => {
                    sheets.extend(read_worksheet(&mut records, text_form)?);
                    errors::check_count("sheets", sheets.len(), MAX_SHEETS)?;
                }
                (STRINGS, _) => {
                    records.body.bytes(8)?;
                    while records.has_more()? {
                        lookups.strings.push(&records.string(TextForm::Unicode)?, limits)?;
                    }
                }
                _ => {}
            }
        }
        lookups.styles = styles.finish();
        let mut starts: Vec<usize> = sheets.iter().map(|sheet| sheet.start).collect();
        starts.sort_unstable();
        if starts.first() == Some(&0) || !starts.is_sorted_by(|a, b| a < b) {
            return Err(damaged("two sheets overlap"));
        }
        let globals = Globals { lookups, text_form, is_calculated };
        Ok(XlsBook { stream, sheets, starts, globals })
    }

    fn cells(&self, sheet: usize, limits: &ContainerLimits) -> io::Result<SheetCells<'_>> {
        let start = self.sheets[sheet].start;
        let next = self.starts.get(self.starts.partition_point(|&other| other <= start));
        let end = next.map_or(self.stream.len(), |&next| next.min(self.stream.len()));
        cells::read(self.stream.get(start..end).unwrap_or_default(), &self.globals, limits)
    }
}

impl SheetReader for XlsBook {
    fn names(&self) -> Vec<(&str, bool)> {
        self.sheets.iter().map(|sheet| (sheet.name.as_str(), sheet.is_hidden)).collect()
    }

    fn is_empty(&self, sheet: usize, limits: &ContainerLimits) -> io::Result<bool> {
        Ok(self.cells(sheet, limits)?.cells.is_empty())
    }

    fn read(&self, sheet: usize, rows: &mut RowWriter, limits: &ContainerLimits) -> io::Result<()> {
        let SheetCells { cells, merges, .. } = self.cells(sheet, limits)?;
        merges.into_iter().for_each(|(first, last)| rows.merge(first, last));
        cells.iter().try_for_each(|cell| cell.write(&self.globals.lookups, rows))
    }
}

fn read_version(records: &mut Records) -> io::Result<TextForm> {
    if records.next()? != BEGIN {
        return Err(damaged("it has no beginning"));
    }
    match records.body.u16()? {
        0x0001..0x0500 => Err(too_old()),
        0x0500 => Ok(TextForm::CodePage(1252)),
        _ => Ok(TextForm::Unicode),
    }
}

/// `None` for a sheet of charts or macros.
fn read_worksheet(records: &mut Records, form: TextForm) -> io::Result<Option<XlsSheet>> {
    let (start, [state, kind]) = (records.body.u32()? as usize, records.body.array()?);
    let name = records.short_string(form)?.replace('\0', "");
    match kind {
        0 => Ok(Some(XlsSheet { name, is_hidden: state & 3 != 0, start })),
        1 | 2 | 6 => Ok(None),
        _ => Err(damaged(format!("the sheet {name:?} is of no known kind"))),
    }
}

/// The records of the workbook, from the compound file that holds them. An `.xlsx` with a
/// password is such a file too.
fn read_stream(file: File, limits: &ContainerLimits) -> io::Result<Vec<u8>> {
    let len = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    let mut compound = CompoundFile::open(BufReader::new(file)).map_err(from_decoder)?;
    if compound.exists("EncryptedPackage") {
        return Err(errors::encrypted());
    }
    let Some(name) = ["Workbook", "Book"].into_iter().find(|name| compound.is_stream(name)) else {
        return Err(errors::wrong_kind("an Office document that is no workbook"));
    };
    let mut stream = compound.open_stream(name).map_err(from_decoder)?;
    if stream.len() > len as u64 {
        return Err(damaged("it is cut off"));
    }
    let len = stream.len() as usize;
    errors::check_loaded("cells", len, limits)?;
    let mut bytes = vec![0; len];
    stream.read_exact(&mut bytes).map_err(from_decoder)?;
    Ok(bytes)
}
