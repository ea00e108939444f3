//! The good and the bad rows of one table, while they are being written.

use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::bad::{Reasons, RowFormat};
use super::bad_file::BadFile;
use super::good::LineCutter;
use super::lines::LineEnds;
use super::target::Target;
use crate::engine::{FaultyRow, NotedRecord, Outlet, TableRows};
use crate::read::{Layout, TextEncoding, Transcript};

#[derive(Debug)]
pub(super) struct Writers {
    transcript: Arc<Transcript>,
    /// Until the table's layout is known.
    good_file: Mutex<Option<File>>,
    bad_target: Option<Target>,
    opened: OnceLock<(RowFormat, Mutex<Drafts>)>,
}

#[derive(Debug, Default)]
pub(super) struct Drafts {
    pub good: Option<LineCutter>,
    pub bad: Option<BadFile>,
    /// How many of a result's `rows` are bad.
    pub rows_lost: u64,
    /// Why writing failed. The check then goes on without its outputs.
    pub failure: Option<io::Error>,
    reasons: Reasons,
    /// A buffer that each row reuses.
    text: Vec<u8>,
}

impl Writers {
    pub(super) fn new(
        transcript: Arc<Transcript>,
        good_file: Option<File>,
        bad_target: Option<Target>,
    ) -> Writers {
        Writers {
            transcript,
            good_file: Mutex::new(good_file),
            bad_target,
            opened: OnceLock::new(),
        }
    }

    /// Of the encoding, only its line ends count, and those are known from the start.
    fn open(&self, layout: &Layout, encoding: TextEncoding) -> &(RowFormat, Mutex<Drafts>) {
        self.opened.get_or_init(|| {
            let (ends, head) = (LineEnds::of(encoding.encoding), self.transcript.head());
            let format = RowFormat::new(layout.syntax, ends.first(head));
            let cutter = |file| LineCutter::new(Arc::clone(&self.transcript), file, layout, ends);
            let drafts = Drafts {
                good: lock(&self.good_file).take().map(cutter),
                bad: self
                    .bad_target
                    .clone()
                    .map(|target| BadFile::new(target, format.top(layout, head))),
                ..Drafts::default()
            };
            (format, Mutex::new(drafts))
        })
    }

    /// Once the check has ended, for the rows that had to wait until then.
    pub(super) fn take_over(
        &self,
        layout: &Layout,
        encoding: TextEncoding,
    ) -> (&RowFormat, Drafts) {
        let (format, drafts) = self.open(layout, encoding);
        (format, std::mem::take(&mut lock(drafts)))
    }
}

impl Outlet for Writers {
    fn render(
        &self,
        &TableRows { table, block, .. }: &TableRows,
        faulty: &[NotedRecord],
    ) -> Vec<u8> {
        if self.bad_target.is_none() {
            return Vec::new();
        }
        let (format, _) = self.open(table.layout, block.encoding);
        let (mut text, mut reasons) = (Vec::with_capacity(128 * faulty.len()), Reasons::default());
        for noted in faulty {
            let reasons = reasons.spell(noted.violations, format, table.layout);
            format.start_row(noted.lines.start, reasons, &mut text);
            format.end_row_from(block, noted.record, &mut text);
        }
        text
    }

    fn write(&self, rows: &TableRows, faulty: &[NotedRecord], text: &[u8]) {
        let mut drafts = lock(&self.open(rows.table.layout, rows.block.encoding).1);
        if let Err(error) = drafts.add_block(faulty, text, rows.block.end().line) {
            *drafts = Drafts { failure: Some(error), ..Drafts::default() };
        }
    }
}

impl Drafts {
    fn add_block(&mut self, faulty: &[NotedRecord], text: &[u8], end_line: u64) -> io::Result<()> {
        self.rows_lost += faulty.iter().filter(|noted| noted.is_counted).count() as u64;
        if let Some(good) = &mut self.good {
            for run in faulty.chunk_by(|a, b| a.lines.end == b.lines.start) {
                good.cut(&(run[0].lines.start..run[run.len() - 1].lines.end))?;
            }
            good.keep_to(end_line)?;
        }
        self.bad.iter_mut().try_for_each(|bad| bad.add(text, faulty.len()))
    }

    pub(super) fn add_row(
        &mut self,
        row: &FaultyRow,
        format: &RowFormat,
        layout: &Layout,
    ) -> io::Result<()> {
        self.rows_lost += u64::from(row.is_counted);
        self.good.iter_mut().try_for_each(|good| good.cut(&row.lines))?;
        let Some(bad) = &mut self.bad else { return Ok(()) };
        self.text.clear();
        format.start_row(
            row.lines.start,
            self.reasons.spell(&row.violations, format, layout),
            &mut self.text,
        );
        format.end_row(row.cells.iter().copied(), &mut self.text);
        bad.add(&self.text, 1)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
