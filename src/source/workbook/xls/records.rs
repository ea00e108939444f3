//! Looks over the records of an `.xls` (MS-XLS) before calamine loads them.
//!
//! calamine accepts a sheet without an end, and drops a cell whose string does not exist. It also
//! copies a shared string into each cell and spells out each formula, with no limit on either.

use std::collections::BTreeSet;
use std::io;

use crate::source::limits::ContainerLimits;
use crate::source::workbook::bounds::MAX_SHEETS;
use crate::source::workbook::errors::{self, damaged};

const FORMULA: usize = 0x0006;
const END: usize = 0x000A;
const DEFINED_NAME: usize = 0x0018;
const PASSWORD: usize = 0x002F;
const CONTINUE: usize = 0x003C;
const SHEET: usize = 0x0085;
const NUMBERS: usize = 0x00BD;
const STRINGS: usize = 0x00FC;
const STRING_CELL: usize = 0x00FD;
const ARRAY_FORMULA: usize = 0x0221;
const SHARED_FORMULA: usize = 0x04BC;
const BEGIN: usize = 0x0809;
/// A kind of record that calamine passes over.
const IGNORED: [u8; 2] = [0xFF, 0xFF];

/// The memory that calamine needs for a cell or a string, beyond its text.
const CELL_COST: usize = 64;

/// Fails for a workbook that is encrypted, incomplete or too large. Erases its formulas, of which
/// only the saved values are needed.
pub(super) fn prepare(stream: &mut [u8], limits: &ContainerLimits) -> io::Result<()> {
    let mut survey = RecordSurvey::default();
    let mut at = 0;
    // The records of the workbook come first, then those of each sheet, and then padding.
    loop {
        let (kind, body) = record_at(stream, at)?;
        let end = at + 4 + body.len();
        survey.add(kind, body, at, stream, limits)?;
        errors::check_loaded("cells", survey.cost, limits)?;
        match kind {
            DEFINED_NAME | ARRAY_FORMULA | SHARED_FORMULA => {
                stream[at..at + 2].copy_from_slice(&IGNORED);
            }
            // The value ends at byte 20 of the body, where the length of the formula follows.
            FORMULA if end >= at + 4 + 22 => stream[at + 4 + 20..end].fill(0),
            _ => {}
        }
        at = end;
        if survey.depth == 0 {
            match survey.sheet_starts.first() {
                Some(&start) if start >= at => at = start,
                Some(_) => return Err(damaged("two sheets overlap")),
                None => return Ok(()),
            }
            survey.sheet_starts.remove(&at);
            limits.cancel.check_io()?;
        }
    }
}

#[derive(Default)]
struct RecordSurvey {
    /// How many `BEGIN` records still lack their `END`.
    depth: usize,
    is_in_sheets: bool,
    /// Where the sheets that have not been seen yet begin.
    sheet_starts: BTreeSet<usize>,
    string_lens: Vec<usize>,
    cost: usize,
}

impl RecordSurvey {
    fn add(
        &mut self,
        kind: usize,
        body: &[u8],
        at: usize,
        stream: &[u8],
        limits: &ContainerLimits,
    ) -> io::Result<()> {
        match kind {
            BEGIN => self.depth += 1,
            _ if self.depth == 0 => return Err(damaged("a sheet has no beginning")),
            END => (self.depth, self.is_in_sheets) = (self.depth - 1, true),
            PASSWORD => return Err(errors::encrypted()),
            SHEET => {
                if !self.sheet_starts.insert(number(body, 0, 4)?) {
                    return Err(damaged("two sheets overlap"));
                }
                errors::check_count("sheets", self.sheet_starts.len(), MAX_SHEETS)?;
            }
            STRINGS if !self.is_in_sheets => {
                let rest = body.get(8..).unwrap_or_default();
                let mut table = StringRecords { stream, next: at + 4 + body.len(), rest };
                self.string_lens.clear();
                while table.has_more() {
                    let len = table.skip_string()?;
                    self.string_lens.push(len);
                    self.cost += CELL_COST + len;
                    errors::check_loaded("shared strings", self.cost, limits)?;
                }
            }
            STRING_CELL => {
                let index = number(body, 6, 4)?;
                let Some(len) = self.string_lens.get(index) else {
                    return Err(damaged(format!("{index} is not the index of a shared string")));
                };
                self.cost += CELL_COST + len;
            }
            NUMBERS => self.cost += CELL_COST * (body.len() / 6),
            FORMULA => self.cost += 3 * CELL_COST,
            _ => self.cost += CELL_COST.max(body.len()),
        }
        Ok(())
    }
}

/// The kind and the body of a record.
fn record_at(stream: &[u8], at: usize) -> io::Result<(usize, &[u8])> {
    let rest = stream.get(at..).unwrap_or_default();
    let (kind, len) = (number(rest, 0, 2)?, number(rest, 2, 2)?);
    Ok((kind, rest.get(4..4 + len).ok_or_else(cut_off)?))
}

/// A little-endian number of at most four bytes.
fn number(bytes: &[u8], at: usize, len: usize) -> io::Result<usize> {
    let mut padded = [0; 4];
    padded[..len].copy_from_slice(bytes.get(at..at + len).ok_or_else(cut_off)?);
    Ok(u32::from_le_bytes(padded) as usize)
}

fn cut_off() -> io::Error {
    damaged("it is cut off")
}

/// The table of shared strings, which runs on through `CONTINUE` records.
struct StringRecords<'a> {
    stream: &'a [u8],
    /// Where the next record starts, and what is left of this one.
    next: usize,
    rest: &'a [u8],
}

impl StringRecords<'_> {
    fn has_more(&mut self) -> bool {
        while self.rest.is_empty() {
            let Ok((CONTINUE, body)) = record_at(self.stream, self.next) else { return false };
            self.next += 4 + body.len();
            self.rest = body;
        }
        true
    }

    /// Returns the most bytes that the string can have as UTF-8.
    fn skip_string(&mut self) -> io::Result<usize> {
        let mut characters = self.take_number(2)?;
        let mut flags = self.take_number(1)?;
        let runs = if flags & 8 != 0 { self.take_number(2)? } else { 0 };
        let phonetic_bytes = if flags & 4 != 0 { self.take_number(4)? } else { 0 };
        let mut len = 0;
        loop {
            let width = 1 + (flags & 1);
            let here = characters.min(self.rest.len() / width);
            self.rest = &self.rest[here * width..];
            len += here * (width + 1);
            characters -= here;
            if characters == 0 {
                break;
            }
            // In a new record, a string says again how wide its characters are.
            self.rest = &[];
            self.has_more();
            flags = self.take_number(1)?;
        }
        self.skip(phonetic_bytes.saturating_add(4 * runs))?;
        Ok(len)
    }

    fn take_number(&mut self, len: usize) -> io::Result<usize> {
        let value = number(self.rest, 0, len)?;
        self.rest = &self.rest[len..];
        Ok(value)
    }

    fn skip(&mut self, mut len: usize) -> io::Result<()> {
        while len > 0 {
            if !self.has_more() {
                return Err(cut_off());
            }
            let here = len.min(self.rest.len());
            self.rest = &self.rest[here..];
            len -= here;
        }
        Ok(())
    }
}
