//! All that is wrong with one file, row by row, for those who write its rows out.
//!
//! A row's verdict is final only at the file's end, where allowances are settled and references
//! within the file are resolved. So each row that has or may yet get a violation waits in a
//! [`Spool`], and the [`Judgement`] hands out those that turned out to be faulty.

mod spool;

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use spool::FaultyRow;
use spool::Spool;

use super::violation_log::sort;
use super::{TableRows, Violation, ViolationLog};
use crate::read::{Flaw, Layout, TextEncoding, Transcript};

#[derive(Debug)]
pub(crate) struct Dossier {
    pub transcript: Transcript,
    /// How many more violations get a message. Wording one costs far more than finding it.
    words_left: AtomicU64,
    wants_reasons: bool,
    contents: Mutex<DossierContents>,
}

#[derive(Debug)]
struct DossierContents {
    spool: Spool,
    /// The violations of rows that had already been spooled. Their rules held them in memory too.
    late: Vec<Violation>,
    of_table: Vec<Violation>,
    /// The rule of a quote that never closes, which hides the rest of the file.
    hides_rest: Option<&'static str>,
    exceeded: Vec<u64>,
    /// Set once the table has been checked to its end.
    table: Option<(Layout, TextEncoding)>,
}

/// What the step that made a log has looked at.
pub(super) enum Stage<'a> {
    Block(&'a TableRows<'a>),
    EarlierRows,
    /// The header, or the file's end.
    WholeTable,
}

impl Dossier {
    /// What does not fit in memory goes to a nameless file in `folder`. The first `worded`
    /// violations of rows get a message. With none, a row may keep only one of its violations.
    pub(crate) fn new(
        transcript: Transcript,
        folder: &Path,
        keeps_cells: bool,
        worded: u64,
    ) -> Dossier {
        let contents = DossierContents {
            spool: Spool::new(folder, keeps_cells),
            late: Vec::new(),
            of_table: Vec::new(),
            hides_rest: None,
            exceeded: Vec::new(),
            table: None,
        };
        Dossier {
            transcript,
            words_left: worded.into(),
            wants_reasons: worded > 0,
            contents: Mutex::new(contents),
        }
    }

    pub(super) fn new_log(&self) -> ViolationLog {
        ViolationLog::new(self.words_left.load(Relaxed) > 0, self.wants_reasons)
    }

    fn contents(&self) -> MutexGuard<'_, DossierContents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Logs come in the order of their rows.
    pub(super) fn file(&self, mut log: ViolationLog, stage: Stage) {
        let mut contents = self.contents();
        sort(&mut log.violations);
        self.ration_words(&mut log.violations);
        contents.exceeded.append(&mut log.exceeded);
        match stage {
            Stage::Block(rows) => contents.add_block(log, rows),
            Stage::EarlierRows => contents.late.append(&mut log.violations),
            Stage::WholeTable => {
                let (of_rows, of_table): (Vec<_>, Vec<_>) =
                    log.violations.into_iter().partition(|violation| violation.blames_row);
                contents.late.extend(of_rows);
                contents.of_table.extend(of_table);
            }
        }
    }

    /// Threads that ran ahead have worded too many, which must not show.
    fn ration_words(&self, violations: &mut [Violation]) {
        let left = self.words_left.load(Relaxed);
        for violation in violations.iter_mut().skip(left as usize) {
            violation.message.clear();
            violation.hint.clear();
        }
        self.words_left.store(left.saturating_sub(violations.len() as u64), Relaxed);
    }

    pub(super) fn close(&self, layout: &Layout, encoding: TextEncoding) {
        self.contents().table = Some((layout.clone(), encoding));
    }

    /// `None` if the table could not be checked to its end.
    pub(crate) fn judge(self) -> io::Result<Option<Judgement>> {
        let mut contents = self.contents.into_inner().unwrap_or_else(PoisonError::into_inner);
        let Some((layout, encoding)) = contents.table.take() else { return Ok(None) };
        contents.exceeded.sort_unstable();
        contents.late.retain(|violation| violation.counts(&contents.exceeded));
        sort(&mut contents.late);
        Ok(Some(Judgement { layout, encoding, head: self.transcript.into_head()?, contents }))
    }
}

impl Violation {
    fn counts(&self, exceeded: &[u64]) -> bool {
        self.budget == 0 || exceeded.binary_search(&self.budget).is_ok()
    }
}

impl DossierContents {
    fn add_block(&mut self, log: ViolationLog, &TableRows { block, records, .. }: &TableRows) {
        let mut numbers = log.awaited_rows;
        // A blank row is reported only once a data row follows.
        numbers.extend(records.blank.iter().map(|&record| block.row(record as usize)));
        numbers.extend(log.violations.iter().map(|violation| violation.row));
        numbers.sort_unstable();
        numbers.dedup();
        let mut rest = &log.violations[..];
        for number in numbers {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|next| next.row == number).count());
            let Some(record) = number.checked_sub(block.origin.row).map(|at| at as usize) else {
                self.late.extend_from_slice(own);
                continue;
            };
            let at = record as u32;
            // In most blocks every record is a good row, which saves the search.
            let is_counted = records.good.get(record).is_some_and(|row| row.record == at)
                || records.good.binary_search_by_key(&at, |row| row.record).is_ok()
                || records.broken.binary_search(&at).is_ok();
            let is_data = is_counted || records.blank.binary_search(&at).is_ok();
            if !is_data || block.row(record) != number {
                self.of_table.extend_from_slice(own);
                continue;
            }
            if block.flaws_of(record).iter().any(|&(_, flaw)| flaw == Flaw::UnclosedQuote) {
                self.hides_rest = own.last().map(|violation| violation.rule);
            }
            self.spool.add(block, record, is_counted, own);
        }
    }
}

/// The final verdicts on a table that was checked to its end.
pub(crate) struct Judgement {
    pub layout: Layout,
    pub encoding: TextEncoding,
    /// The first bytes of the file.
    pub head: Vec<u8>,
    contents: DossierContents,
}

impl Judgement {
    /// The violations that leaving rows out would not mend. They are all known only after
    /// [`Judgement::each_faulty_row`].
    pub(crate) fn of_table(&self) -> &[Violation] {
        &self.contents.of_table
    }

    /// The id of a rule that the table breaks as a whole.
    pub(crate) fn rule_of_table(&self) -> Option<&'static str> {
        self.of_table().first().map(|violation| violation.rule).or(self.contents.hides_rest)
    }

    /// Passes on the rows that have a violation, in order.
    pub(crate) fn each_faulty_row(
        &mut self,
        mut each: impl FnMut(&FaultyRow) -> io::Result<()>,
    ) -> io::Result<()> {
        let DossierContents { spool, late, of_table, exceeded, .. } = &mut self.contents;
        let mut late = std::mem::take(late).into_iter().peekable();
        spool.replay(|row| {
            row.violations.retain(|violation| violation.counts(exceeded));
            while let Some(violation) = late.next_if(|next| next.row <= row.number) {
                // A violation whose row is not at hand must not be lost, so it fails the table.
                let is_own = violation.row == row.number;
                if is_own { &mut row.violations } else { &mut *of_table }.push(violation);
            }
            if row.violations.is_empty() { Ok(()) } else { each(row) }
        })?;
        of_table.extend(late);
        Ok(())
    }
}
