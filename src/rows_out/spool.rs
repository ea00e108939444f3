//! Rows and their violations, kept in a temporary file so that memory stays flat.
//!
//! The file is a series of pages, each with its length in front.
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use serde::Deserialize;
use serde_bytes::Bytes;
use tempfile::SpooledTempFile;

use super::row::Row;
use crate::findings::{About, Subject, Violation};
use crate::read::Block;
use crate::result::{Finding, Severity};
use crate::spill::{decode_first, encode};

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
        encode(&(number, lines, is_counted, kept, violations.len()), page);
        block.cells(record).take(kept).for_each(|cell| encode(&Bytes::new(cell), page));
        for violation in violations {
            let rule = self.rules.iter().position(|&rule| rule.id == violation.rule.id);
            let rule = rule.unwrap_or_else(|| {
                self.rules.push(violation.rule);
                self.rules.len() - 1
            });
            let Violation { column, allowance, .. } = violation;
            encode(&(rule, column, allowance, violation.message(), violation.hint()), page);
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
                let (number, lines, is_counted, kept, faults): (_, _, _, usize, usize) = take(page);
                cells.clear();
                cells.extend((0..kept).map(|_| take::<&[u8]>(page)));
                violations.clear();
                violations.extend((0..faults).map(|_| self.take_violation(page, number)));
                each(Row { number, lines, is_counted, violations: &violations }, &cells)?;
            }
        }
        Ok(())
    }

    fn take_violation(&self, page: &mut &[u8], row: u64) -> Violation {
        let (rule, column, allowance, message, hint): (usize, _, _, &str, &str) = take(page);
        let finding =
            (!message.is_empty()).then(|| Finding::new(message).with_hint(Some(hint)).into());
        let (rule, severity, subject) = (self.rules[rule], Severity::Error, Subject::Row);
        Violation { rule, severity, row, column, subject, origin: None, allowance, finding }
    }
}

fn take<'a, T: Deserialize<'a>>(page: &mut &'a [u8]) -> T {
    let value;
    (value, *page) = decode_first(page);
    value
}
