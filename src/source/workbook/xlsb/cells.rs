//! Reads the cells of one sheet of an `.xlsb`.

use std::io::{self, Read};
use std::ops::RangeInclusive;

use super::records::{Records, string};
use crate::source::workbook::binary::{BinaryCell, CellValue, Fields};
use crate::source::workbook::errors::damaged;
use crate::source::workbook::lookups::CellLookups;
use crate::source::workbook::rows::CellPlace;

const ROW: usize = 0x00;
const BLANK: usize = 0x01;
const RK_NUMBER: usize = 0x02;
const ERROR: usize = 0x03;
const BOOLEAN: usize = 0x04;
const NUMBER: usize = 0x05;
const TEXT: usize = 0x06;
const SHARED_STRING: usize = 0x07;
const FORMULA_TEXT: usize = 0x08;
const FORMULA_NUMBER: usize = 0x09;
const FORMULA_BOOLEAN: usize = 0x0A;
const FORMULA_ERROR: usize = 0x0B;
/// Like the kinds from `BLANK` on, but with no column: the cell follows the one before.
const SHORT_CELLS: RangeInclusive<usize> = 0x0C..=0x12;
const RICH_TEXT: usize = 0x3E;
const END_OF_CELLS: usize = 0x92;
const MERGE: usize = 0xB0;

/// The rows of a sheet in this format.
const ROWS: u32 = 1 << 20;

pub(super) struct CellScanner<'a> {
    records: Records<'a>,
    lookups: &'a CellLookups,
    awaits_calculation: bool,
    next_place: CellPlace,
}

impl<'a> CellScanner<'a> {
    pub(super) fn new(
        part: &'a mut dyn Read,
        lookups: &'a CellLookups,
        awaits_calculation: bool,
    ) -> Self {
        let next_place = CellPlace::default();
        CellScanner { records: Records::new(part), lookups, awaits_calculation, next_place }
    }

    /// The next cell that holds a value.
    pub(super) fn next(&mut self) -> io::Result<Option<BinaryCell<'a>>> {
        while let Some((mut kind, mut body)) = self.records.next()? {
            match kind {
                ROW => {
                    let row = body.u32()?;
                    if row >= ROWS {
                        return Err(damaged("a row lies outside its sheet"));
                    }
                    self.next_place = CellPlace { row: row.into(), column: 0 };
                    continue;
                }
                END_OF_CELLS => return Ok(None),
                BLANK..=FORMULA_ERROR | RICH_TEXT => self.next_place.column = body.u32()?.into(),
                _ if SHORT_CELLS.contains(&kind) => kind -= SHORT_CELLS.start() - BLANK,
                _ => continue,
            }
            let (place, style) = (self.next_place, body.u32()? & 0x00FF_FFFF);
            self.next_place.column += 1;
            let value = read_value(kind, &mut body, self.lookups)?;
            let is_formula = matches!(kind, FORMULA_TEXT | FORMULA_NUMBER);
            if is_formula && self.awaits_calculation && value.is_placeholder() {
                return Ok(Some(BinaryCell { place, style, value: CellValue::Unsaved }));
            } else if !value.is_empty() {
                return Ok(Some(BinaryCell { place, style, value }));
            }
        }
        Err(damaged("a sheet is cut off"))
    }

    /// Reads all that follows the cells, and passes `each` the first and last cell of each merge.
    pub(super) fn read_merges(
        mut self,
        mut each: impl FnMut(CellPlace, CellPlace),
    ) -> io::Result<()> {
        while let Some((kind, mut body)) = self.records.next()? {
            if kind == MERGE && body.0.len() >= 16 {
                let (first, last) = body.range(|fields| fields.u32().map(u64::from))?;
                each(first, last);
            }
        }
        Ok(())
    }
}

fn read_value<'a>(
    kind: usize,
    body: &mut Fields,
    book: &'a CellLookups,
) -> io::Result<CellValue<'a>> {
    Ok(match kind {
        RK_NUMBER => CellValue::Number(body.rk()?),
        NUMBER | FORMULA_NUMBER => CellValue::Number(body.f64()?),
        ERROR | FORMULA_ERROR => CellValue::error(body.u8()?)?,
        BOOLEAN | FORMULA_BOOLEAN => CellValue::boolean(body.u8()?),
        SHARED_STRING => CellValue::shared_string(body.u32()?, book)?,
        TEXT | FORMULA_TEXT => CellValue::Text(string(body)?.into()),
        RICH_TEXT => {
            body.bytes(1)?;
            CellValue::Text(string(body)?.into())
        }
        _ => CellValue::Text("".into()),
    })
}
