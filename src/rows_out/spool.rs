//! Rows and their violations, kept in a temporary file so that memory stays flat.
//!
//! The file is a series of pages, each with its length in front. A number takes seven bits a byte.

use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::SpooledTempFile;

use super::row::Row;
use crate::findings::{About, Subject, Violation};
use crate::read::Block;
use crate::result::{Finding, Severity};

const PAGE_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(super) struct Spool {
    file: SpooledTempFile,
    full_pages: u64,
    page: Vec<u8>,
    keeps_cells: bool,
    /// The file holds a rule as its place in this list.
    rules: Vec<&'static About>,
    failure: Option<io::Error>,
}

impl Spool {
    pub(super) fn new(folder: &Path, keeps_cells: bool) -> Spool {
        Spool {
            file: tempfile::spooled_tempfile_in(4 * PAGE_BYTES, folder),
            full_pages: 0,
            page: Vec::new(),
            keeps_cells,
            rules: Vec::new(),
            failure: None,
        }
    }

    pub(super) fn add(&mut self, block: &Block, record: usize, row: &Row) {
        let &Row { number, ref lines, is_counted, violations } = row;
        let page = &mut self.page;
        let kept = if self.keeps_cells { block.record(record).len() } else { 0 };
        for number in [number, lines.start, lines.end - lines.start, is_counted.into(), kept as u64]
        {
            put_number(page, number);
        }
        block.cells(record).take(kept).for_each(|cell| put_bytes(page, cell));
        put_number(page, violations.len() as u64);
        for violation in violations {
            let rule = self.rules.iter().position(|&rule| rule.id == violation.rule.id);
            let rule = rule.unwrap_or_else(|| {
                self.rules.push(violation.rule);
                self.rules.len() - 1
            });
            for number in [rule as u64, violation.column, violation.allowance] {
                put_number(page, number);
            }
            put_bytes(page, violation.message().as_bytes());
            put_bytes(page, violation.hint().as_bytes());
        }
        if page.len() >= PAGE_BYTES
            && let Err(error) = self.turn_page()
        {
            self.failure = Some(error);
            self.page.clear();
        }
    }

    fn turn_page(&mut self) -> io::Result<()> {
        self.file.write_all(&self.page.len().to_le_bytes())?;
        self.file.write_all(&self.page)?;
        self.page.clear();
        self.full_pages += 1;
        Ok(())
    }

    /// Passes `each` the rows in order, with their cells if those are kept.
    pub(super) fn replay(
        &mut self,
        mut each: impl FnMut(Row, &[&[u8]]) -> io::Result<()>,
    ) -> io::Result<()> {
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        self.turn_page()?;
        self.file.rewind()?;
        for _ in 0..self.full_pages {
            let mut len = [0; size_of::<usize>()];
            self.file.read_exact(&mut len)?;
            self.page.resize(usize::from_le_bytes(len), 0);
            self.file.read_exact(&mut self.page)?;
            let mut rest = &self.page[..];
            let (mut cells, mut violations, page) = (Vec::new(), Vec::new(), &mut rest);
            while !page.is_empty() {
                let (number, line) = (take_number(page), take_number(page));
                let (lines, is_counted) = (line..line + take_number(page), take_number(page) > 0);
                cells.clear();
                cells.extend((0..take_number(page)).map(|_| take_bytes(page)));
                violations.clear();
                violations
                    .extend((0..take_number(page)).map(|_| self.take_violation(page, number)));
                each(Row { number, lines, is_counted, violations: &violations }, &cells)?;
            }
        }
        Ok(())
    }

    fn take_violation(&self, page: &mut &[u8], row: u64) -> Violation {
        let (rule, column, allowance) =
            (self.rules[take_number(page) as usize], take_number(page), take_number(page));
        let (message, hint) = (take_bytes(page), take_bytes(page));
        let text = String::from_utf8_lossy;
        let finding = (!message.is_empty())
            .then(|| Finding::new(text(message)).with_hint(Some(text(hint))).into());
        let (severity, subject) = (Severity::Error, Subject::Row);
        Violation { rule, severity, row, column, subject, origin: None, allowance, finding }
    }
}

fn put_number(page: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        page.push(number as u8 | 0x80);
        number >>= 7;
    }
    page.push(number as u8);
}

fn put_bytes(page: &mut Vec<u8>, bytes: &[u8]) {
    put_number(page, bytes.len() as u64);
    page.extend_from_slice(bytes);
}

fn take_number(page: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = page.split_off_first() {
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            break;
        }
        shift += 7;
    }
    number
}

fn take_bytes<'a>(page: &mut &'a [u8]) -> &'a [u8] {
    let len = take_number(page) as usize;
    page.split_off(..len).unwrap_or_default()
}
