//! Writes the good and the bad rows of one table, while it is checked.
//!
//! Most verdicts are final with their block, and those rows are written at once. Some are final only
//! at the file's end, where allowances are settled and references within the file are resolved. From
//! the first such row on, each row that has or may yet get a violation waits in a [`Spool`].

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::bad::{Reasons, RowFormat};
use super::bad_file::BadFile;
use super::good::LineCutter;
use super::groups::GroupRows;
use super::lines::LineEnds;
use super::parquet::LeftOut;
use super::row::{ByRow, Row, by_row};
use super::spool::Spool;
use super::target::Target;
use crate::engine::{Batches, Needs, Render, Sink, Table, TableRows};
use crate::findings::{Subject, Verdicts, Violation};
use crate::read::{Layout, TextEncoding, Transcript};
use crate::result::FileResult;

pub(super) struct RowSink {
    pub transcript: Arc<Transcript>,
    /// Until the table's layout is known.
    good_file: Option<File>,
    bad_target: Option<Target>,
    /// How many violations get a whole message.
    words: u64,
    /// Whether every row waits, whatever is known of it.
    holds_all: bool,
    pub drafts: Option<Drafts>,
    /// For good rows that are written only after the check.
    pub left_out: Option<LeftOut>,
    spool: Spool,
    /// The violations of rows that had already been spooled. They can stay in memory, since their
    /// rules had to remember those rows anyway.
    late: Vec<Violation>,
    /// As in [`Verdicts::groups`].
    groups: Vec<Vec<u64>>,
    /// Those that leaving rows out would not mend.
    pub of_table: Vec<Violation>,
    /// As in [`Verdicts::doubts`]. They make no row bad.
    pub doubts: Vec<Violation>,
    /// The rule of a quote that never closes, which hides the rest of the file.
    hides_rest: Option<&'static str>,
    /// The allowances that were exceeded, once the table has been checked to its end.
    exceeded: Option<Vec<u64>>,
}

pub(super) struct Drafts {
    pub layout: Layout,
    pub encoding: TextEncoding,
    format: Arc<RowFormat>,
    pub good: Option<LineCutter>,
    pub bad: Option<BadFile>,
    /// How many of a result's `rows` are bad.
    pub rows_lost: u64,
    /// Why writing failed. The check then goes on without its outputs.
    failure: Option<io::Error>,
}

impl RowSink {
    /// What does not fit in memory goes to a nameless file in `scratch`.
    pub(super) fn new(
        transcript: Arc<Transcript>,
        (good_file, bad_target): (Option<File>, Option<Target>),
        scratch: &Path,
        words: u64,
        holds_all: bool,
    ) -> RowSink {
        RowSink {
            spool: Spool::new(scratch, bad_target.is_some()),
            transcript,
            good_file,
            bad_target,
            words,
            holds_all,
            drafts: None,
            left_out: None,
            late: Vec::new(),
            groups: Vec::new(),
            of_table: Vec::new(),
            doubts: Vec::new(),
            hides_rest: None,
            exceeded: None,
        }
    }

    pub(super) fn has_whole_table(&self) -> bool {
        self.exceeded.is_some()
    }

    /// The id of a rule that the table breaks as a whole.
    pub(super) fn rule_of_table(&self) -> Option<&'static str> {
        self.of_table.first().map(|violation| violation.rule.id).or(self.hides_rest)
    }

    /// Writes the rows that waited and turned out to be bad, and shows each of them to `each`.
    pub(super) fn write_rest(&mut self, mut each: impl FnMut(&Row)) -> io::Result<()> {
        let (Some(drafts), Some(exceeded)) = (&mut self.drafts, &self.exceeded) else {
            return Ok(());
        };
        drafts.failure.take().map_or(Ok(()), Err)?;
        let counts = |violation: &Violation| {
            violation.allowance == 0 || exceeded.contains(&violation.allowance)
        };
        let mut late =
            Verdicts { violations: std::mem::take(&mut self.late), ..Verdicts::default() };
        late.sort();
        late.violations.retain(counts);
        let mut in_groups = GroupRows::new(&late.violations, std::mem::take(&mut self.groups));
        let mut late = late.violations.into_iter().peekable();
        let (mut violations, mut reasons, mut text) = (Vec::new(), Reasons::default(), Vec::new());
        self.spool.replay(|row, cells| {
            violations.clear();
            violations
                .extend(row.violations.iter().filter(|&violation| counts(violation)).cloned());
            while let Some(violation) = late.next_if(|next| next.row <= row.number) {
                // A violation whose row is not at hand must not be lost, so it fails the table.
                let list =
                    if violation.row == row.number { &mut violations } else { &mut self.of_table };
                list.push(violation);
            }
            violations.extend(std::iter::from_fn(|| in_groups.take(row.number)));
            if violations.is_empty() {
                return Ok(());
            }
            let row = Row { violations: &violations, ..row };
            each(&row);
            self.left_out.iter_mut().for_each(|left_out| left_out.add(row.number));
            drafts.rows_lost += u64::from(row.is_counted);
            drafts.good.iter_mut().try_for_each(|good| good.cut(&row.lines))?;
            let (Some(bad), format) = (&mut drafts.bad, &drafts.format) else { return Ok(()) };
            text.clear();
            let reasons = reasons.spell(&violations, format, &drafts.layout);
            format.start_row(row.lines.start, reasons, &mut text);
            format.end_row(cells.iter().copied(), &mut text);
            bad.add(&text, 1)
        })?;
        self.of_table.extend(late);
        Ok(())
    }
}

impl Sink for RowSink {
    fn needs(&self) -> Needs {
        Needs { verdicts: true, words: self.words, ..Needs::default() }
    }

    fn start(&mut self, &Table { layout, encoding, .. }: &Table) -> Option<Render> {
        let (ends, head) = (LineEnds::of(encoding.encoding), self.transcript.head());
        let format = Arc::new(RowFormat::new(layout.syntax, ends.first(head)));
        let cutter = |file| LineCutter::new(Arc::clone(&self.transcript), file, layout, ends);
        let bad_file = |target| BadFile::new(target, format.top(layout, head));
        self.drafts = Some(Drafts {
            layout: layout.clone(),
            encoding,
            format: Arc::clone(&format),
            good: self.good_file.take().map(cutter),
            bad: self.bad_target.clone().map(bad_file),
            rows_lost: 0,
            failure: None,
        });
        let renders = self.bad_target.is_some() && !self.holds_all;
        renders.then(|| {
            Arc::new(move |rows: &TableRows, verdicts: &Verdicts| render(&format, rows, verdicts))
                as _
        })
    }

    fn take(&mut self, block: &mut Batches, verdicts: &Verdicts, rendered: &[u8]) {
        let waits = self.holds_all || !verdicts.are_final;
        let ByRow { rows, of_earlier_rows, of_table, hides_rest } =
            by_row(&block.rows, verdicts, waits);
        let block = block.rows.block;
        self.late.extend(of_earlier_rows);
        self.of_table.extend(of_table);
        self.hides_rest = hides_rest.or(self.hides_rest);
        if waits {
            rows.iter().for_each(|(record, row)| self.spool.add(block, *record, row));
        } else if let Some(drafts) = self.drafts.as_mut().filter(|drafts| drafts.failure.is_none())
        {
            if let Some(left_out) = &mut self.left_out {
                rows.iter().for_each(|(_, row)| left_out.add(row.number));
            }
            drafts.failure = drafts.add_block(&rows, rendered, block.end().line).err();
        }
    }

    fn finish(&mut self, _: &Table, verdicts: &Verdicts, _: &mut FileResult) {
        let is_of_table = |violation: &Violation| violation.subject == Subject::Table;
        let (of_table, late): (Vec<_>, Vec<_>) =
            verdicts.violations.iter().cloned().partition(is_of_table);
        self.of_table.splice(..0, of_table);
        self.late.extend(late);
        self.groups.clone_from(&verdicts.groups);
        self.doubts.clone_from(&verdicts.doubts);
        self.exceeded = Some(verdicts.exceeded.clone());
    }
}

/// The bad rows of a block whose verdicts are final.
fn render(format: &RowFormat, rows: &TableRows, verdicts: &Verdicts) -> Vec<u8> {
    let (mut text, mut reasons) = (Vec::new(), Reasons::default());
    if verdicts.are_final {
        for (record, row) in by_row(rows, verdicts, false).rows {
            let reasons = reasons.spell(row.violations, format, rows.table.layout);
            format.start_row(row.lines.start, reasons, &mut text);
            format.end_row_from(rows.block, record, &mut text);
        }
    }
    text
}

impl Drafts {
    fn add_block(&mut self, rows: &[(usize, Row)], text: &[u8], end_line: u64) -> io::Result<()> {
        self.rows_lost += rows.iter().filter(|(_, row)| row.is_counted).count() as u64;
        if let Some(good) = &mut self.good {
            for run in rows.chunk_by(|(_, a), (_, b)| a.lines.end == b.lines.start) {
                good.cut(&(run[0].1.lines.start..run[run.len() - 1].1.lines.end))?;
            }
            good.keep_to(end_line)?;
        }
        self.bad.iter_mut().try_for_each(|bad| bad.add(text, rows.len()))
    }
}
