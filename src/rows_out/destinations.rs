//! The outputs of one table, from their drafts to their names.

use std::io;
use std::sync::Arc;

use tempfile::NamedTempFile;

use super::marked::{self, Marks};
use super::parquet::{LeftOut, Original};
use super::record::Kind;
use super::sink::RowSink;
use super::target::Target;
use crate::engine::{Options, Program, Task, unopened};
use crate::plan::Plan;
use crate::read::Transcript;
use crate::result::{Failure, FailureKind, FileResult, Status, Written};
use crate::source::Source;

/// How many of a file's violations get a whole message among its bad rows.
const WORDED_REASONS: u64 = 10_000;

/// Where one table's rows go.
pub(crate) struct Destinations {
    good_rows: Option<Target>,
    bad_rows: Option<Target>,
    marked: Option<Target>,
    /// Whether what is at those names is this table's to remove.
    has_names: bool,
}

impl Destinations {
    pub(super) fn new(targets: Vec<Target>, has_names: bool) -> Destinations {
        let of = |kind| targets.iter().find(|target| target.folder.kind == kind).cloned();
        Destinations {
            good_rows: of(Kind::GoodRows),
            bad_rows: of(Kind::BadRows),
            marked: of(Kind::Marked),
            has_names,
        }
    }

    /// Runs `check` with a sink for the outputs, and then delivers them. It may be given a copy of
    /// the source.
    pub(crate) fn fill(
        &self,
        task: Task,
        (source, program, options): (&Source, &Program, &Options),
        mut check: impl FnMut(&Source, Task) -> FileResult,
    ) -> FileResult {
        let is_read_again = self.good_rows.is_some() || self.marked.is_some();
        let parquet = match is_read_again.then(|| Original::of(source, options)).transpose() {
            Ok(parquet) => parquet.flatten(),
            Err(error) => return self.leave_empty(unopened(error, program, options)),
        };
        let source = parquet.as_ref().map_or(source, |parquet| &parquet.source);
        let (table, mut check) =
            ((source, &program.plan, options), |task: Task| check(source, task));
        let mut written = Written::default();
        let (mut result, outcome) = match self.prepare(parquet.is_some()) {
            Ok((mut sink, copy)) => {
                let transcript = Arc::clone(&sink.transcript);
                let result =
                    check(Task { transcript: Some(&transcript), sink: Some(&mut sink), ..task });
                // Damage can show after the last row, as when the file changed meanwhile.
                if !sink.has_whole_table() || result.status == Status::Error {
                    return self.conclude(result, written);
                }
                let outcome =
                    self.write(table, &result, sink, (copy, parquet.as_ref()), &mut written);
                (result, outcome)
            }
            Err(error) => (check(task), Err(error)),
        };
        if let Err(error) = outcome {
            result = failed(result, format!("its rows cannot be written: {error}"));
        }
        self.conclude(result, written)
    }

    /// For a result that has no table behind it.
    pub(crate) fn leave_empty(&self, result: FileResult) -> FileResult {
        self.conclude(result, Written::default())
    }

    /// Also gives the transcript's file, if an output needs the table's bytes. It turns into the good rows.
    /// For Parquet, it stays empty until they are written.
    fn prepare(&self, is_parquet: bool) -> io::Result<(RowSink, Option<NamedTempFile>)> {
        let of_copy = self.good_rows.as_ref().or(self.marked.as_ref());
        let copy = of_copy.map(Target::draft).transpose()?;
        let filled = copy.as_ref().filter(|_| !is_parquet);
        let transcript = Transcript::new(filled.map(NamedTempFile::reopen).transpose()?);
        let good = filled.filter(|_| self.good_rows.is_some());
        let files =
            (good.map(|copy| copy.as_file().try_clone()).transpose()?, self.bad_rows.clone());
        let scratch = of_copy.or(self.bad_rows.as_ref()).ok_or(io::ErrorKind::NotFound)?.scratch();
        let words = match (&self.marked, &self.bad_rows) {
            (Some(_), _) => marked::MAX_ROWS,
            (None, Some(_)) => WORDED_REASONS,
            (None, None) => 0,
        };
        // A workbook needs the whole table and all of its violations, so every row waits.
        let mut sink =
            RowSink::new(Arc::new(transcript), files, scratch, words, self.marked.is_some());
        sink.left_out = is_parquet.then(LeftOut::default);
        Ok((sink, copy))
    }

    fn write(
        &self,
        table: (&Source, &Plan, &Options),
        result: &FileResult,
        mut sink: RowSink,
        (copy, parquet): (Option<NamedTempFile>, Option<&Original>),
        written: &mut Written,
    ) -> io::Result<()> {
        let has_marks = result.status == Status::Fail || !sink.doubts.is_empty();
        let marked = self.marked.as_ref().filter(|_| has_marks);
        let mut marks = marked.map(|_| Marks::of_doubts(std::mem::take(&mut sink.doubts)));
        if marked.is_some() {
            sink.transcript.store()?;
        }
        // The workbook is made from the whole copy, so its lines are then cut from a second one.
        let (whole, good) = match (copy, &self.good_rows, marked) {
            (Some(copy), Some(_), Some(target)) => {
                let mut whole = target.draft()?;
                io::copy(&mut copy.reopen()?, whole.as_file_mut())?;
                (Some(whole), Some(copy))
            }
            (copy, Some(_), _) => (None, copy),
            (copy, None, _) => (copy, None),
        };
        sink.write_rest(|row| marks.iter_mut().for_each(|marks| marks.add(row)))?;
        let Some(drafts) = sink.drafts.take() else { return Ok(()) };
        drafts.good.map(|good| good.finish()).transpose()?;
        table.2.cancel.check_io()?;
        written.bad_rows =
            drafts.bad.map(|bad| bad.finish(drafts.encoding.encoding)).transpose()?.flatten();
        if let (Some(target), Some(marks), Some(whole)) = (marked, marks, whole) {
            let mut input = whole.reopen()?;
            written.marked =
                Some(marks.write(target, &mut input, table, &sink.of_table, &drafts.layout)?);
        }
        if let (Some(target), Some(good)) = (&self.good_rows, good) {
            match sink.rule_of_table() {
                Some(rule) => written.no_good_rows = Some(fault_of_table(rule)),
                None => {
                    if let Some((parquet, left_out)) = parquet.zip(sink.left_out.as_ref()) {
                        parquet.write(left_out, good.as_file(), table.2)?;
                    }
                    written.good_rows = Some(target.deliver(good, result.rows - drafts.rows_lost)?)
                }
            }
        }
        Ok(())
    }

    /// Removes each earlier output that has not been replaced, and says what was written.
    fn conclude(&self, mut result: FileResult, mut written: Written) -> FileResult {
        let outputs = [
            (&self.good_rows, &written.good_rows),
            (&self.bad_rows, &written.bad_rows),
            (&self.marked, &written.marked),
        ];
        for (target, file) in outputs {
            if let (Some(target), None, true) = (target, file, self.has_names)
                && let Err(error) = target.clear()
            {
                result = failed(result, format!("its earlier rows cannot be removed: {error}"));
            }
        }
        if self.good_rows.is_some() && written.good_rows.is_none() {
            written.no_good_rows.get_or_insert_with(|| match (result.error(), result.findings()) {
                (None, [first, ..]) => fault_of_table(first.rule()),
                (error, _) => error.unwrap_or("it could not be checked").into(),
            });
        }
        FileResult { written: Some(written.into()), ..result }
    }
}

fn fault_of_table(rule: &str) -> String {
    format!("it has a fault of the whole table [{rule}]")
}

/// An earlier error stays, as it is the more likely cause.
fn failed(result: FileResult, message: String) -> FileResult {
    let error = result.error.or(Some(Failure { kind: FailureKind::Io, message }));
    FileResult { status: Status::Error, error, ..result }
}
