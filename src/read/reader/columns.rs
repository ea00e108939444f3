//! Batches of columns to blocks. A block decodes its batch when it is split, on any thread.

use crate::cancel::Cancel;
use crate::read::{Block, Expectation, Layout, Limits, Stop, Transcript};
use crate::source::{Batch, Columns, ReadAhead};
use std::io;

pub(super) struct ColumnReader<'a> {
    names: Vec<String>,
    batches: Box<dyn Iterator<Item = io::Result<Batch>> + Send + 'a>,
    /// One is taken early, so that a block knows whether it is the last.
    upcoming: Option<io::Result<Batch>>,
    pub read_ahead: ReadAhead,
    limits: Limits,
    cancel: &'a Cancel,
    transcript: Option<&'a Transcript>,
}

impl<'a> ColumnReader<'a> {
    pub(super) fn new(source: Columns<'a>, expected: &Expectation<'a>) -> ColumnReader<'a> {
        ColumnReader {
            names: source.names,
            batches: source.batches,
            upcoming: None,
            read_ahead: source.read_ahead,
            limits: expected.limits,
            cancel: expected.cancel,
            transcript: expected.transcript.filter(|transcript| transcript.is_whole()),
        }
    }

    pub(super) fn find_table(&mut self) -> Result<Layout, Stop> {
        if self.names.len() > self.limits.columns {
            return Err(Stop::TooManyColumns);
        }
        self.upcoming = self.batches.next();
        let (layout, has_rows) = (Layout::named(&self.names), matches!(self.upcoming, Some(Ok(_))));
        Ok(Layout { first_row: has_rows.then_some(layout.origin), ..layout })
    }

    pub(super) fn has_more(&self) -> bool {
        self.upcoming.is_some()
    }

    /// Loads `block` with the next rows, or with the reason why there are none. A block that
    /// `is_saved` needs its cells at once.
    pub(super) fn next(&mut self, block: &mut Block, is_saved: bool) {
        block.start_typed();
        match self.cancel.check_io().and(self.upcoming.take().transpose()) {
            Ok(batch) => block.batch = batch,
            Err(error) => block.stop = Some(error.into()),
        }
        if is_saved || self.transcript.is_some() {
            block.decode_batch(&self.limits);
        }
        if let Some(transcript) = self.transcript {
            transcript.copy_rows((0..block.len()).map(|record| block.cells(record)));
        }
        if block.stop.is_none() {
            self.upcoming = self.batches.next();
        }
        (block.is_last, block.notes) = (!self.has_more(), None);
    }
}
