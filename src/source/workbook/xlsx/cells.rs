//! Reads the cells of a worksheet's XML.

use std::io::{self, Read};
use std::ops::Range;

use quick_xml::events::BytesStart;

use super::strings::{read_rich_text, unescape};
use super::usual;
use crate::source::workbook::bounds::{MAX_COLUMNS, MAX_MERGES};
use crate::source::workbook::dates::{ShownAs, write_iso, write_serial};
use crate::source::workbook::errors::damaged;
use crate::source::workbook::lookups::CellLookups;
use crate::source::workbook::numbers::{is_written_plainly, write_stored};
use crate::source::workbook::rows::{CellPlace, RowWriter};
use crate::source::workbook::xml::{
    XmlCursor, XmlNode, attribute, each_attribute, local_name, whole_number,
};
use crate::source::{CellKind, TypedCell};

/// How a cell's value is stored: its attribute `t`.
#[derive(Clone, Copy, Default, PartialEq)]
enum StoredAs {
    /// A number as a rule, but some writers put text here.
    #[default]
    Untyped,
    Number,
    SharedString,
    Text,
    Boolean,
    IsoDate,
    /// Not at all: it has a formula, and no result.
    Unsaved,
}

/// The attributes of a `<c>`.
#[derive(Default)]
struct CellTag {
    place: CellPlace,
    stored: StoredAs,
    style: u64,
}

pub(super) struct CellScanner<'a> {
    xml: XmlCursor<'a>,
    /// Whether the innermost open element is a `<row>` of the sheet, with no prefix.
    is_in_usual_row: bool,
    /// Rows and cells need not give their places. Each then follows the one before.
    next_row: u64,
    next_place: CellPlace,
    /// The value of the last cell, as it is stored.
    value: String,
    awaits_calculation: bool,
    /// For each column, the last row that an array formula with no saved value covers.
    unsaved_to: Vec<Option<u64>>,
    /// The cells of that formula's first row that are still to be handed out. A writer may leave
    /// them out.
    unsaved_ahead: Range<u64>,
    /// The last cell of that row.
    last_unsaved: Option<CellPlace>,
    /// The first and the last cell of each.
    merges: Vec<(CellPlace, CellPlace)>,
}

impl<'a> CellScanner<'a> {
    pub(super) fn new(part: &'a mut dyn Read, awaits_calculation: bool) -> io::Result<Self> {
        let mut xml = XmlCursor::new(part);
        xml.open_root("worksheet")?;
        Ok(CellScanner {
            xml,
            is_in_usual_row: false,
            next_row: 0,
            next_place: CellPlace::default(),
            value: String::new(),
            awaits_calculation,
            unsaved_to: Vec::new(),
            unsaved_ahead: 0..0,
            last_unsaved: None,
            merges: Vec::new(),
        })
    }

    pub(super) fn holds_nothing(mut self) -> io::Result<bool> {
        if self.next_value()?.is_some() {
            return Ok(false);
        }
        self.xml.finish()?;
        Ok(true)
    }

    pub(super) fn write_all(
        mut self,
        lookups: &CellLookups,
        rows: &mut RowWriter,
    ) -> io::Result<()> {
        let mut scratch = String::new();
        while let Some(cell) = self.next_value()? {
            scratch.clear();
            rows.put(cell.place, cell.typed(&self.value, lookups, &mut scratch)?)?;
        }
        self.merges.into_iter().for_each(|(first, last)| rows.merge(first, last));
        self.xml.finish()
    }

    /// The next cell that holds a value.
    fn next_value(&mut self) -> io::Result<Option<CellTag>> {
        if let Some(column) = self.unsaved_ahead.next() {
            let place = CellPlace { row: self.next_place.row, column };
            return Ok(Some(CellTag { place, stored: StoredAs::Unsaved, style: 0 }));
        }
        while self.xml.depth() > 0 {
            let cell = match self.usual_cell() {
                Some(cell) => cell,
                None => match self.parse_node()? {
                    Some(cell) => cell,
                    None => continue,
                },
            };
            self.next_place = CellPlace { column: cell.place.column + 1, ..cell.place };
            if !self.value.is_empty() || cell.stored == StoredAs::Unsaved {
                return Ok(Some(cell));
            }
        }
        Ok(None)
    }

    /// Takes the next cell without the parser, if it is spelled as usual.
    #[inline]
    fn usual_cell(&mut self) -> Option<CellTag> {
        if !self.is_in_usual_row {
            return None;
        }
        let mut ahead = self.xml.ahead();
        if let Some(row) = usual::next_row(&mut ahead) {
            self.xml.pass_until(ahead.len());
            self.start_row(row);
        }
        let mut ahead = self.xml.ahead();
        let usual::Cell { place, style, type_name, is_inline, value } = usual::cell(&mut ahead)?;
        let stored = type_name.map_or(Some(StoredAs::Untyped), parse_type)?;
        let stored = if is_inline { StoredAs::Text } else { stored };
        let cell = CellTag { place: place.unwrap_or(self.next_place), stored, style };
        if self.is_in_unsaved_array(cell.place) {
            return None;
        }
        self.value.clear();
        self.value.push_str(value);
        self.xml.pass_until(ahead.len());
        Some(cell)
    }

    /// Takes the next node, or the whole of a cell.
    fn parse_node(&mut self) -> io::Result<Option<CellTag>> {
        let depth = self.xml.depth();
        let tag = match self.xml.next()? {
            XmlNode::Open(tag) => tag,
            node => {
                self.is_in_usual_row &= !matches!(node, XmlNode::Close);
                return Ok(None);
            }
        };
        if local_name(&tag) == "c" && depth > 1 {
            let mut cell = CellTag::parse(&tag, self.next_place)?;
            self.read_value(&mut cell)?;
            return Ok(Some(cell));
        }
        self.is_in_usual_row = depth == 2 && tag.name().into_inner() == "row";
        match local_name(&tag) {
            "sheetData" | "mergeCells" => {}
            _ if depth == 1 => self.xml.skip_element()?,
            "row" => {
                let row = row_of(&tag)?.unwrap_or(self.next_row);
                self.start_row(row);
            }
            "mergeCell" if self.merges.len() < MAX_MERGES => self.merges.extend(range(&tag)?),
            "extLst" => self.xml.skip_element()?,
            _ => {}
        }
        Ok(None)
    }

    fn start_row(&mut self, row: u64) {
        self.next_place = CellPlace { row, column: 0 };
        self.next_row = row.saturating_add(1);
    }

    fn is_in_unsaved_array(&self, CellPlace { row, column }: CellPlace) -> bool {
        self.unsaved_to.get(column as usize).is_some_and(|&last| last >= Some(row))
    }

    /// Leaves a `<c>`.
    fn read_value(&mut self, cell: &mut CellTag) -> io::Result<()> {
        self.value.clear();
        let (mut is_inline, mut has_value) = (false, false);
        // The last cell that its formula gives a value.
        let mut formula_end = None;
        loop {
            match self.xml.next()? {
                XmlNode::Open(tag) => match local_name(&tag) {
                    "f" => {
                        formula_end = Some(array_end(&tag)?.unwrap_or(cell.place));
                        self.xml.skip_element()?;
                    }
                    "v" if !is_inline => {
                        has_value = true;
                        self.value.clear();
                        self.xml.read_text(&mut self.value)?;
                    }
                    "is" => {
                        (is_inline, has_value, cell.stored) = (true, true, StoredAs::Text);
                        self.value.clear();
                        read_rich_text(&mut self.xml, &mut self.value)?;
                    }
                    _ => self.xml.skip_element()?,
                },
                XmlNode::Close => break,
                _ => {}
            }
        }
        if self.is_in_unsaved_array(cell.place) {
            if self.last_unsaved >= Some(cell.place) {
                self.value.clear();
                return Ok(());
            }
        } else if let Some(end) = formula_end.filter(|_| !has_value || self.is_placeholder(cell)) {
            self.cover_array(cell.place, end);
        } else {
            return Ok(());
        }
        cell.stored = StoredAs::Unsaved;
        Ok(())
    }

    /// Whether the value that is saved with a formula only stands in for its result.
    fn is_placeholder(&self, cell: &CellTag) -> bool {
        match cell.stored {
            StoredAs::Text => self.awaits_calculation && matches!(&*self.value, "" | "0"),
            _ if self.value.trim_ascii().is_empty() => true,
            StoredAs::Number | StoredAs::Untyped => {
                self.awaits_calculation && self.value.trim_ascii().parse() == Ok(0.0)
            }
            _ => false,
        }
    }

    fn cover_array(&mut self, first: CellPlace, last: CellPlace) {
        let end = MAX_COLUMNS.min(last.column + 1);
        if first.column < end && first != last {
            self.unsaved_to.resize(self.unsaved_to.len().max(end as usize), None);
            self.unsaved_to[first.column as usize..end as usize].fill(Some(last.row));
            self.unsaved_ahead = first.column + 1..end;
            self.last_unsaved = Some(CellPlace { row: first.row, column: end - 1 });
        }
    }
}

/// The last cell of an array formula. `None` for any other `<f>`.
fn array_end(tag: &BytesStart) -> io::Result<Option<CellPlace>> {
    if attribute(tag, "t")?.as_deref() != Some("array") {
        return Ok(None);
    }
    Ok(range(tag)?.map(|(_, last)| last))
}

/// The first and the last cell of a `ref` such as `A2:C5`.
fn range(tag: &BytesStart) -> io::Result<Option<(CellPlace, CellPlace)>> {
    let range = attribute(tag, "ref")?.unwrap_or_default();
    Ok(range.split_once(':').and_then(|(first, last)| parse_place(first).zip(parse_place(last))))
}

impl CellTag {
    fn parse(tag: &BytesStart, place: CellPlace) -> io::Result<CellTag> {
        let mut cell = CellTag { place, ..CellTag::default() };
        each_attribute(tag, |name, attribute| {
            let value = &*attribute.value;
            match name {
                "r" => {
                    let fault = || damaged(format!("the place of a cell is {value:?}"));
                    cell.place = parse_place(value).ok_or_else(fault)?;
                }
                "s" if !value.is_empty() => cell.style = whole_number(value, "a cell's style")?,
                "t" => {
                    let fault = || damaged(format!("the type of a cell is {value:?}"));
                    cell.stored = parse_type(value.as_bytes()).ok_or_else(fault)?;
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(cell)
    }

    /// The cell whose stored value is `value`.
    fn typed<'a>(
        &self,
        value: &'a str,
        lookups: &'a CellLookups,
        scratch: &'a mut String,
    ) -> io::Result<TypedCell<'a>> {
        let (format, trimmed) = (lookups.format(self.style), value.trim_ascii());
        let (shown, text) = (format.shown, |text| TypedCell::new(CellKind::Text, text));
        Ok(match self.stored {
            StoredAs::Unsaved => TypedCell::UNSAVED,
            StoredAs::SharedString => {
                let string = trimmed.parse().ok().and_then(|index| lookups.strings.get(index));
                text(string.ok_or_else(|| self.fault(value, "the index of a shared string"))?)
            }
            StoredAs::Text => {
                scratch.push_str(&unescape(value));
                text(scratch)
            }
            _ if trimmed.is_empty() => TypedCell::NULL,
            StoredAs::Boolean => match trimmed {
                "1" | "true" | "True" | "TRUE" => text("TRUE"),
                "0" | "false" | "False" | "FALSE" => text("FALSE"),
                _ => return Err(self.fault(value, "a boolean")),
            },
            StoredAs::IsoDate => {
                write_iso(trimmed, shown, scratch);
                TypedCell::new(CellKind::Date, scratch)
            }
            _ if shown == ShownAs::Number && is_written_plainly(trimmed) => {
                format.cell(CellKind::Number, trimmed)
            }
            StoredAs::Number | StoredAs::Untyped => match trimmed.parse() {
                Ok(number) if shown == ShownAs::Number => {
                    write_stored(trimmed, number, scratch);
                    format.cell(CellKind::Number, scratch)
                }
                Ok(number) => {
                    TypedCell::new(write_serial(number, shown, lookups.is_1904, scratch), scratch)
                }
                Err(_) if self.stored == StoredAs::Untyped => text(value),
                Err(_) => return Err(self.fault(value, "a number")),
            },
        })
    }

    fn fault(&self, value: &str, expected: &str) -> io::Error {
        let (row, column) = (self.place.row.saturating_add(1), self.place.column + 1);
        damaged(format!("in row {row}, column {column}, {value:?} is not {expected}"))
    }
}

fn parse_type(name: &[u8]) -> Option<StoredAs> {
    Some(match name {
        b"n" => StoredAs::Number,
        b"s" => StoredAs::SharedString,
        b"str" | b"inlineStr" | b"e" => StoredAs::Text,
        b"b" => StoredAs::Boolean,
        b"d" => StoredAs::IsoDate,
        _ => return None,
    })
}

/// The row that a `<row>` says it is, counted from 0.
fn row_of(tag: &BytesStart) -> io::Result<Option<u64>> {
    let mut row = None;
    each_attribute(tag, |name, attribute| {
        if name == "r" {
            let number = whole_number(&attribute.value, "the number of a row")?;
            row = Some(number.checked_sub(1).ok_or_else(|| damaged("it has a row 0"))?);
        }
        Ok(())
    })?;
    Ok(row)
}

/// Reads a reference such as `C5`.
fn parse_place(reference: &str) -> Option<CellPlace> {
    let letters = reference.bytes().take_while(u8::is_ascii_alphabetic).count();
    let mut column = 0_u32;
    for letter in reference[..letters].bytes() {
        let digit = u32::from(letter.to_ascii_uppercase() - b'A' + 1);
        column = column.checked_mul(26)?.checked_add(digit)?;
    }
    let row: u64 = reference[letters..].parse().ok()?;
    Some(CellPlace { row: row.checked_sub(1)?, column: column.checked_sub(1)?.into() })
}
