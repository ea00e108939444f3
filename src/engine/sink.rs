//! The way out for a table's rows, and for the verdicts on them.

use std::sync::Arc;

use super::storage::Batches;
use super::table::{Table, TableRows};
use crate::findings::{Findings, Verdicts};
use crate::result::FileResult;
use crate::spill::Disk;

/// Takes a table's blocks in order, after the rules. It fills in the steps that it needs.
pub(crate) trait Sink: Send {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// Runs once, before any row. What it returns runs on each block, on any thread.
    fn start(&mut self, _table: &Table) -> Option<Render> {
        None
    }

    /// `rendered` is what its [`Render`] made of the block.
    fn take(&mut self, block: &mut Batches, verdicts: &Verdicts, rendered: &[u8]);

    /// Runs after the last block, for findings of its own.
    fn check_end(&mut self, _table: &Table, _out: &mut Findings) {}

    /// Runs if the table was checked to its end, with the verdicts that no block has brought.
    fn finish(&mut self, _table: &Table, _verdicts: &Verdicts, _result: &mut FileResult) {}

    /// The bytes that grow with the file, for `--max-memory`.
    fn memory(&self) -> usize {
        0
    }

    /// Moves those bytes to `disk`, if it can. It may be told so again.
    fn spill(&mut self, _disk: &Disk) {}
}

pub(crate) type Render = Arc<dyn Fn(&TableRows, &Verdicts) -> Vec<u8> + Send + Sync>;

#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    /// Without this, its [`Verdicts`] may be empty.
    pub verdicts: bool,
    /// How many of the first violations must have a message.
    pub words: u64,
    /// Whether it calls rayon. Its file then gets no helper threads, which could deadlock with it.
    pub own_threads: bool,
}
