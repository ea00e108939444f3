//! The records of an `.xls`, and the strings in them.

use std::io;

use encoding_rs::Encoding;

use crate::source::workbook::binary::{Fields, cut_off, utf16_units};
use crate::source::workbook::errors::{self, damaged};

pub(super) const BEGIN: u16 = 0x0809;
pub(super) const END: u16 = 0x000A;
const CONTINUE: u16 = 0x003C;

/// How a workbook stores its text.
#[derive(Clone, Copy)]
pub(super) enum TextForm {
    /// Since Excel 97.
    Unicode,
    /// In Excel 5 and 95.
    CodePage(u16),
}

/// Reads one record after another.
pub(super) struct Records<'a> {
    /// What is left of the current record.
    pub body: Fields<'a>,
    ahead: Fields<'a>,
}

impl<'a> Records<'a> {
    pub(super) fn new(stream: &'a [u8]) -> Records<'a> {
        Records { body: Fields(&[]), ahead: Fields(stream) }
    }

    /// Moves to the next record, and returns its kind.
    pub(super) fn next(&mut self) -> io::Result<u16> {
        let (kind, len) = (self.ahead.u16()?, self.ahead.u16()?);
        self.body = Fields(self.ahead.bytes(len.into())?);
        Ok(kind)
    }

    /// Whether the record has more bytes. A long one runs on through `CONTINUE` records.
    pub(super) fn has_more(&mut self) -> io::Result<bool> {
        while self.body.0.is_empty() && self.ahead.0.starts_with(&CONTINUE.to_le_bytes()) {
            self.next()?;
        }
        Ok(!self.body.0.is_empty())
    }

    /// A string whose length takes one byte.
    pub(super) fn short_string(&mut self, form: TextForm) -> io::Result<String> {
        let len = self.body.u8()?;
        self.characters(len.into(), form)
    }

    /// A string whose length takes two bytes.
    pub(super) fn string(&mut self, form: TextForm) -> io::Result<String> {
        let len = self.body.u16()?;
        self.characters(len.into(), form)
    }

    fn characters(&mut self, len: usize, form: TextForm) -> io::Result<String> {
        match form {
            // Some writers end an empty string before its flags.
            _ if len == 0 && self.body.0.is_empty() => Ok(String::new()),
            TextForm::Unicode => self.unicode(len),
            TextForm::CodePage(page) => {
                let mut bytes = Vec::new();
                self.take(len, |part| bytes.extend_from_slice(part))?;
                decode(&bytes, page)
            }
        }
    }

    fn unicode(&mut self, len: usize) -> io::Result<String> {
        let mut flags = self.body.u8()?;
        let runs = if flags & 8 != 0 { self.body.u16()? } else { 0 };
        let phonetic_bytes = if flags & 4 != 0 { self.body.u32()? } else { 0 };
        let mut units = Vec::with_capacity(len);
        loop {
            let (wanted, at_hand) = (len - units.len(), self.body.0.len());
            if flags & 1 != 0 {
                units.extend(utf16_units(self.body.bytes(2 * wanted.min(at_hand / 2))?));
            } else {
                units.extend(self.body.bytes(wanted.min(at_hand))?.iter().copied().map(u16::from));
            }
            if units.len() == len {
                break;
            }
            // In a new record, a string says again how wide its characters are.
            self.body = Fields(&[]);
            self.has_more()?;
            flags = self.body.u8()?;
        }
        self.take(4 * usize::from(runs), |_| {})?;
        self.take(phonetic_bytes as usize, |_| {})?;
        Ok(String::from_utf16_lossy(&units))
    }

    /// Passes `each` the next `len` bytes, in one part for each record.
    fn take(&mut self, mut len: usize, mut each: impl FnMut(&[u8])) -> io::Result<()> {
        while len > 0 {
            if !self.has_more()? {
                return Err(cut_off());
            }
            let part = self.body.bytes(len.min(self.body.0.len()))?;
            len -= part.len();
            each(part);
        }
        Ok(())
    }
}

fn decode(bytes: &[u8], page: u16) -> io::Result<String> {
    let label = match page {
        _ if bytes.is_ascii() => "utf-8".into(),
        367 | 1200 | 32769 => "windows-1252".into(),
        866 => "ibm866".into(),
        932 => "shift_jis".into(),
        936 => "gbk".into(),
        949 => "euc-kr".into(),
        950 => "big5".into(),
        10000 | 32768 => "macintosh".into(),
        10007 => "x-mac-cyrillic".into(),
        65001 => "utf-8".into(),
        _ => format!("windows-{page}"),
    };
    let Some(encoding) = Encoding::for_label(label.as_bytes()) else {
        return Err(errors::wrong_kind(&format!(
            "a workbook in code page {page}, which must be saved as .xlsx to be read"
        )));
    };
    match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => Ok(text.into()),
        None => Err(damaged(format!("a text is not in its code page, {page}"))),
    }
}

pub(super) fn too_old() -> io::Error {
    errors::wrong_kind("a workbook from before Excel 5, which must be saved as .xlsx to be read")
}
