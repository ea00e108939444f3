//! All that is wrong with one file, row by row, for those who write its rows out.
//!
//! Most verdicts are final with their block, and those rows go straight to an [`Outlet`]. Some are
//! final only at the file's end, where allowances are settled and references within the file are
//! resolved. From the first such row on, each row that has or may yet get a violation waits in a
//! [`Spool`], and the [`Judgement`] hands out those that turned out to be faulty.

mod docket;
mod outlet;
mod spool;

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) use docket::Docket;
pub(crate) use outlet::{NotedRecord, Outlet};
pub(crate) use spool::FaultyRow;
use spool::Spool;

use super::violation_log::sort;
use super::{TableRows, Violation, ViolationLog};
use crate::read::{Layout, TextEncoding, Transcript};

#[derive(Debug)]
pub(crate) struct Dossier {
    pub transcript: Arc<Transcript>,
    outlet: Option<Arc<dyn Outlet>>,
    /// Whether no row has had to wait so far.
    is_settled: AtomicBool,
    /// How many more violations get a message. Wording one costs far more than finding it.
    words_left: AtomicU64,
    wants_reasons: bool,
    contents: Mutex<DossierContents>,
}

#[derive(Debug)]
struct DossierContents {
    spool: Spool,
    /// The violations of rows that had already been spooled. They can stay in memory, since their
    /// rules had to remember those rows anyway.
    late: Vec<Violation>,
    of_table: Vec<Violation>,
    /// The rule of a quote that never closes, which hides the rest of the file.
    hides_rest: Option<&'static str>,
    exceeded: Vec<u64>,
    /// Set once the table has been checked to its end.
    table: Option<(Layout, TextEncoding)>,
}

/// What a log is about, if not a block.
pub(super) enum Stage {
    EarlierRows,
    /// The header, or the file's end.
    WholeTable,
}

impl Dossier {
    /// What does not fit in memory goes to a nameless file in `folder`. The first `worded`
    /// violations of rows get a message. With none, a row may keep only one of its violations.
    pub(crate) fn new(
        transcript: Arc<Transcript>,
        outlet: Option<Arc<dyn Outlet>>,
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
            is_settled: outlet.is_some().into(),
            outlet,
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
            Stage::EarlierRows => contents.late.append(&mut log.violations),
            Stage::WholeTable => {
                let (of_rows, of_table): (Vec<_>, Vec<_>) =
                    log.violations.into_iter().partition(|violation| violation.blames_row);
                contents.late.extend(of_rows);
                contents.of_table.extend(of_table);
            }
        }
    }

    /// Takes a block's log in order, and does only what cannot wait for [`Dossier::file_block`].
    /// `has_held_rows` says that blank rows at its end are faulty if a data row follows.
    pub(super) fn admit(&self, mut log: ViolationLog, has_held_rows: bool) -> Docket {
        if self.words_left.load(Relaxed) > 0 {
            sort(&mut log.violations);
        }
        self.ration_words(&mut log.violations);
        let is_final = !has_held_rows
            && log.awaited_rows.is_empty()
            && log.violations.iter().all(|violation| violation.budget == 0);
        Docket { log, is_settled: self.is_settled.fetch_and(is_final, Relaxed) && is_final }
    }

    /// Does what any thread can, and returns the rest, which must be run in the order of the blocks.
    pub(super) fn file_block<'a>(
        &'a self,
        docket: &'a mut Docket,
        rows: &'a TableRows,
    ) -> impl FnOnce() {
        let outlet = self.outlet.as_ref().filter(|_| docket.is_settled);
        let mut sorted = docket.sort(rows);
        let text = outlet.map(|outlet| outlet.render(rows, &sorted.records)).unwrap_or_default();
        move || {
            if let Some(outlet) = outlet {
                outlet.write(rows, &sorted.records, &text);
            }
            let mut contents = self.contents();
            contents.late.append(&mut sorted.of_earlier_rows);
            contents.of_table.append(&mut sorted.of_table);
            contents.hides_rest = sorted.hides_rest.or(contents.hides_rest);
            if outlet.is_none() {
                sorted.records.iter().for_each(|noted| contents.spool.add(rows.block, noted));
            }
        }
    }

    /// Drops the messages past the limit. Threads that ran ahead may have built some, and the
    /// output must not depend on timing.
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
    pub(crate) fn judge(self) -> Option<Judgement> {
        let mut contents = self.contents.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (layout, encoding) = contents.table.take()?;
        contents.exceeded.sort_unstable();
        contents.late.retain(|violation| violation.counts(&contents.exceeded));
        sort(&mut contents.late);
        Some(Judgement { layout, encoding, contents })
    }
}

impl Violation {
    fn counts(&self, exceeded: &[u64]) -> bool {
        self.budget == 0 || exceeded.binary_search(&self.budget).is_ok()
    }
}

/// The final verdicts on a table that was checked to its end.
pub(crate) struct Judgement {
    pub layout: Layout,
    pub encoding: TextEncoding,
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

    /// Passes on the rows that have a violation and did not go to the outlet, in order.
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
                if violation.row == row.number {
                    row.violations.push(violation);
                } else {
                    of_table.push(violation);
                }
            }
            if row.violations.is_empty() { Ok(()) } else { each(row) }
        })?;
        of_table.extend(late);
        Ok(())
    }
}
