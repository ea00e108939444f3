//! Fetches a few whole rows of a previous version, which its snapshot does not keep.

use crate::engine::{Batches, Options, Program, Sink, Threads, read_into};
use crate::findings::Verdicts;
use crate::plan::Plan;
use crate::snapshot::Reread;
use crate::source::Source;
use crate::value::trim;

/// `plan` is the one that the snapshot was made with.
pub(super) fn of(source: &Source, plan: &Plan, options: &Options) -> Reread {
    let program = Program::rereading(plan);
    let (source, options) = (source.clone(), options.clone());
    Box::new(move |numbers| {
        let mut sink = RowPicker { numbers, rows: Vec::new() };
        read_into(&source, &program, &mut sink, &options, Threads::default());
        sink.rows
    })
}

struct RowPicker<'a> {
    numbers: &'a [u64],
    rows: Vec<Vec<String>>,
}

impl Sink for RowPicker<'_> {
    fn take(&mut self, batches: &mut Batches, _: &Verdicts, _: &[u8]) {
        let block = batches.rows.block;
        for &number in &self.numbers[self.rows.len()..] {
            let record = number.saturating_sub(block.origin.row) as usize;
            if record >= block.len() {
                break;
            }
            let cells = block.cells(record).map(|cell| String::from_utf8_lossy(trim(cell)).into());
            self.rows.push(cells.collect());
        }
    }
}
