//! Reads the cells of one sheet of an `.xls`.

use std::io;

use super::records::{BEGIN, END, Records, TextForm, too_old};
use crate::source::limits::ContainerLimits;
use crate::source::workbook::binary::{BinaryCell, CellValue, Fields};
use crate::source::workbook::bounds::MAX_MERGES;
use crate::source::workbook::errors::{self, damaged};
use crate::source::workbook::lookups::CellLookups;
use crate::source::workbook::rows::CellPlace;

/// Some writers use the kinds of Excel 3 and 4, with the fields of today's record.
const FORMULAS: [u16; 3] = [0x0006, 0x0206, 0x0406];
const FORMULA_TEXT: u16 = 0x0207;
const NUMBER: u16 = 0x0203;
const RK_NUMBER: u16 = 0x027E;
const RK_NUMBERS: u16 = 0x00BD;
const TEXT: u16 = 0x0204;
const RICH_TEXT: u16 = 0x00D6;
const SHARED_STRING: u16 = 0x00FD;
const BOOLEAN_OR_ERROR: u16 = 0x0205;
const MERGES: u16 = 0x00E5;
const NOT_CALCULATED: u16 = 0x005E;
const ROW_INDEX: u16 = 0x020B;

/// What the workbook's own records say, and its sheets need.
pub(super) struct Globals {
    pub lookups: CellLookups,
    pub text_form: TextForm,
    /// Whether a spreadsheet program says that it has calculated the formulas.
    pub is_calculated: bool,
}

pub(super) fn read<'a>(
    stream: &[u8],
    book: &'a Globals,
    limits: &ContainerLimits,
) -> io::Result<SheetCells<'a>> {
    let mut records = Records::new(stream);
    if records.next()? != BEGIN {
        return Err(damaged("a sheet has no beginning"));
    }
    let mut sheet = SheetCells {
        book,
        cells: Vec::new(),
        merges: Vec::new(),
        is_calculated: book.is_calculated,
        awaiting: None,
    };
    // A chart lies between a beginning and an end of its own, and has cells of its own.
    let mut depth = 1_usize;
    while depth > 0 {
        match records.next()? {
            BEGIN => depth += 1,
            END => depth -= 1,
            kind if depth == 1 => sheet.add(kind, &mut records)?,
            _ => {}
        }
        errors::check_loaded("cells", size_of_val(&sheet.cells[..]), limits)?;
    }
    // Of two records for one cell, the later counts.
    let cells = &mut sheet.cells;
    cells.reverse();
    cells.sort_by_key(|cell| cell.place);
    cells.dedup_by_key(|cell| cell.place);
    cells.retain(|cell| !cell.value.is_empty());
    Ok(sheet)
}

pub(super) struct SheetCells<'a> {
    book: &'a Globals,
    /// Those that hold a value, in reading order. Their records may come in any.
    pub cells: Vec<BinaryCell<'a>>,
    /// The first and the last cell of each.
    pub merges: Vec<(CellPlace, CellPlace)>,
    is_calculated: bool,
    /// The formula among `cells` whose result is in a later record.
    awaiting: Option<usize>,
}

impl<'a> SheetCells<'a> {
    fn add(&mut self, kind: u16, records: &mut Records) -> io::Result<()> {
        let form = self.book.text_form;
        match kind {
            NOT_CALCULATED => self.is_calculated = false,
            // Excel 5 and 95 do not say that they have calculated, but only they write an index.
            ROW_INDEX => self.is_calculated |= matches!(form, TextForm::CodePage(_)),
            FORMULA_TEXT => {
                let Some(formula) = self.awaiting.take() else {
                    return Err(damaged("the result of a formula has no cell"));
                };
                self.cells[formula].value =
                    self.result(CellValue::Text(records.string(form)?.into()));
            }
            MERGES => {
                // Their number comes first.
                let mut body = Fields(records.body.0.get(2..).unwrap_or_default());
                while body.0.len() >= 8 && self.merges.len() < MAX_MERGES {
                    self.merges.push(body.range(|fields| fields.u16().map(u64::from))?);
                }
            }
            RK_NUMBERS => {
                let body = &mut records.body;
                let mut place = read_place(body)?;
                // The number of the last column follows them.
                while body.0.len() > 2 {
                    let (style, value) = (body.u16()?.into(), CellValue::Number(body.rk()?));
                    self.cells.push(BinaryCell { place, style, value });
                    place.column += 1;
                }
            }
            NUMBER | RK_NUMBER | TEXT | RICH_TEXT | SHARED_STRING | BOOLEAN_OR_ERROR => {
                self.add_cell(kind, records)?;
            }
            _ if FORMULAS.contains(&kind) => self.add_cell(kind, records)?,
            0x0002..=0x0005 => return Err(too_old()),
            _ => {}
        }
        Ok(())
    }

    fn add_cell(&mut self, kind: u16, records: &mut Records) -> io::Result<()> {
        let body = &mut records.body;
        let (place, style) = (read_place(body)?, body.u16()?.into());
        let value = match kind {
            NUMBER => CellValue::Number(body.f64()?),
            RK_NUMBER => CellValue::Number(body.rk()?),
            SHARED_STRING => CellValue::shared_string(body.u32()?, &self.book.lookups)?,
            BOOLEAN_OR_ERROR => match body.array()? {
                [byte, 0] => CellValue::boolean(byte),
                [code, _] => CellValue::error(code)?,
            },
            TEXT | RICH_TEXT => CellValue::Text(records.string(self.book.text_form)?.into()),
            _ => self.formula(body.array()?)?,
        };
        self.cells.push(BinaryCell { place, style, value });
        Ok(())
    }

    /// `stored` is a float, unless it ends in two bytes of 0xFF.
    fn formula(&mut self, stored: [u8; 8]) -> io::Result<CellValue<'a>> {
        self.awaiting = None;
        let value = match stored {
            [0, .., 0xFF, 0xFF] => {
                self.awaiting = Some(self.cells.len());
                CellValue::Unsaved
            }
            [1, _, byte, .., 0xFF, 0xFF] => CellValue::boolean(byte),
            [2, _, code, .., 0xFF, 0xFF] => CellValue::error(code)?,
            [3, .., 0xFF, 0xFF] => CellValue::Text("".into()),
            [.., 0xFF, 0xFF] => CellValue::Unsaved,
            number => CellValue::Number(f64::from_le_bytes(number)),
        };
        Ok(self.result(value))
    }

    fn result(&self, saved: CellValue<'a>) -> CellValue<'a> {
        if saved.is_placeholder() && !self.is_calculated { CellValue::Unsaved } else { saved }
    }
}

fn read_place(body: &mut Fields) -> io::Result<CellPlace> {
    Ok(CellPlace { row: body.u16()?.into(), column: body.u16()?.into() })
}
