//! The part of a check that sees the blocks in order, and ends in the file's result.

use super::allowance::Origin;
use super::dossier::{Docket, Stage};
use super::excerpt::Excerpter;
use super::pipeline::Worker;
use super::sieve::Sieve;
use super::{
    BoundCheck, Context, Extent, Findings, Groups, Plan, Room, RowSink, Sequence, TableRows,
    TableTracker, Tracker, stopped,
};
use crate::error::OUT_OF_MEMORY;
use crate::read::{BlockReader, TextEncoding};
use crate::result::{FailureKind, FileResult, Finding};
use crate::words::{describe_size, shorten};

pub(super) struct Tally<'a> {
    context: &'a Context<'a>,
    findings: Findings<'a>,
    /// Findings that count only if a data row follows.
    held: Findings<'a>,
    /// One for each check.
    memories: Vec<Memory<'a>>,
    table_trackers: Vec<Box<dyn TableTracker>>,
    sinks: Vec<&'a mut dyn RowSink>,
    sieve: Option<Box<Sieve<'a>>>,
    /// The last block's violations, if rows are written out.
    pub docket: Option<Docket>,
    excerpter: Excerpter,
    /// For the first fault that an allowance took, which may yet be a violation.
    spare_excerpter: Excerpter,
    extent: Extent,
    is_cut_short: bool,
    /// What replaces the result, if the file could not be read to its end.
    ending: Option<Box<FileResult>>,
}

/// What one check remembers of earlier rows.
struct Memory<'a> {
    /// Each with the place of its rule in the check.
    trackers: Vec<(usize, Box<dyn Tracker + 'a>)>,
    groups: Option<Groups>,
}

impl<'a> Memory<'a> {
    fn new(bound: BoundCheck<'a>, plan: &Plan) -> Memory<'a> {
        let rules = plan.rules_of(bound.check);
        let trackers: Vec<_> =
            rules.filter_map(|(place, rule)| Some((place, rule.tracker()?))).collect();
        let needs_groups = !trackers.is_empty() && !plan.is_survey;
        let groups = if needs_groups { Groups::key_of(&bound).map(Groups::new) } else { None };
        Memory { trackers, groups }
    }
}

impl<'a> Tally<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        encoding: TextEncoding,
        mut sinks: Vec<&'a mut dyn RowSink>,
    ) -> Box<Tally<'a>> {
        sinks.iter_mut().for_each(|sink| sink.start(context.table));
        let mut tally = Box::new(Tally {
            context,
            findings: Findings::new(context.listing),
            held: context.new_held(),
            memories: context
                .table
                .checks()
                .map(|bound| Memory::new(bound, context.table.plan))
                .collect(),
            table_trackers: context
                .table
                .plan
                .table_rules
                .iter()
                .filter_map(|rule| rule.tracker(context.table))
                .collect(),
            sinks,
            sieve: context.has_sieve.then(|| Box::new(Sieve::new(context))),
            docket: None,
            excerpter: Excerpter::default(),
            spare_excerpter: Excerpter::default(),
            extent: Extent { encoding, ..Extent::default() },
            is_cut_short: false,
            ending: None,
        });
        tally.check_header();
        tally
    }

    fn check_header(&mut self) {
        let table = self.context.table;
        let mut out = self.context.new_findings(&Room::default());
        for (rule, message) in &table.plan.notes {
            out.add(rule, 0, 0, || Finding::new(message));
        }
        for rule in table.plan.table_rules {
            out.check_severity = None;
            rule.check_header(table, &mut out);
        }
        for bound in table.checks() {
            out.check_severity = bound.check.severity;
            for (_, rule) in table.plan.rules_of(bound.check) {
                rule.check_file(&mut out);
                // A file with no cells at all is empty, which says more than any check would.
                if table.layout.width > 0 {
                    rule.check_header(&bound, &mut out);
                }
            }
        }
        self.sift(&mut out, None);
        self.file_in_dossier(&mut out, Stage::WholeTable);
        self.commit(out);
    }

    fn file_in_dossier(&self, out: &mut Findings, stage: Stage) {
        if let Some(dossier) = &self.context.table.settings.dossier
            && let Some(log) = out.log.take()
        {
            dossier.file(*log, stage);
        }
    }

    /// Leaves in `out` only the violations that nothing excuses. See [`Sieve::sift`].
    fn sift(&mut self, out: &mut Findings, rows: Option<&TableRows>) -> Option<(u64, u64)> {
        self.sieve.as_mut()?.sift(out, rows)
    }

    /// Takes in findings that all come after those taken so far.
    fn commit(&mut self, mut findings: Findings<'a>) {
        if self.is_cut_short || findings.is_empty() {
            return;
        }
        if self.context.table.settings.fail_fast {
            findings.keep_first();
            self.is_cut_short = findings.first_violation().is_some();
        }
        self.findings.merge(findings);
    }

    pub(super) fn room(&self) -> Room {
        self.findings.room()
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_cut_short || self.ending.is_some()
    }

    /// Takes the next block, with the findings of the steps before this one, and the bytes that
    /// those steps remember.
    pub(super) fn add(&mut self, worker: &mut Worker, mut out: Findings<'a>, remembered: usize) {
        if self.is_over() {
            return;
        }
        let table = self.context.table;
        let settings = table.settings;
        let mut memory = remembered + self.run_trackers(worker, &mut out);
        let rows = TableRows { table, block: &worker.block, records: &worker.records };
        if rows.records.data_ends().is_some() && !self.held.is_empty() {
            let mut confirmed = std::mem::replace(&mut self.held, self.context.new_held());
            self.sift(&mut confirmed, None);
            self.file_in_dossier(&mut confirmed, Stage::EarlierRows);
            self.commit(confirmed);
        }
        let first_allowed = self.sift(&mut out, Some(&rows));
        if table.plan.has_allowances {
            self.spare_excerpter.add(&rows, first_allowed);
        }
        self.excerpter.add(&rows, out.faulty_cells.first());
        (out.check_severity, out.origin) = (None, None);
        for rule in table.plan.table_rules {
            rule.check_in_order(&rows, &self.extent, &mut out, &mut self.held);
        }
        self.table_trackers.iter_mut().for_each(|tracker| tracker.check(&rows));
        self.sift(&mut out, Some(&rows));
        memory += self.sieve.as_ref().map_or(0, |sieve| sieve.memory());
        for sink in &mut self.sinks {
            sink.take(&rows, &out.verdicts());
            memory += sink.memory();
        }
        if let (Some(dossier), Some(log)) = (&settings.dossier, out.log.take()) {
            self.docket = Some(dossier.admit(*log, self.held.has_faults()));
        }
        self.commit(out);
        self.extend(&rows);
        if self.is_cut_short {
            return;
        }
        let limit = || describe_size(settings.max_memory);
        let past_limit =
            |message: String| Some(FileResult::failure(FailureKind::Limit, message).into());
        if memory >= OUT_OF_MEMORY {
            self.ending = past_limit(
                "the rules that remember rows need more memory for this file than the system gives"
                    .into(),
            );
        } else if memory > settings.max_memory {
            self.ending = past_limit(format!(
                "the rules that remember rows need more than {} for this file; raise --max-memory",
                limit()
            ));
        } else if self.findings.memory() + self.held.memory() > settings.max_memory {
            self.ending = past_limit(format!(
                "listing this file's findings needs more than {}; lower --max-findings, or raise --max-memory",
                limit()
            ));
        } else if let Some(stop) = worker.block.stop.take() {
            self.ending =
                Some(stopped(stop, Some(worker.block.end().line), table.plan, settings).into());
        }
    }

    /// Returns how many bytes they remember.
    fn run_trackers(&mut self, worker: &mut Worker, out: &mut Findings) -> usize {
        let (table, mut bytes) = (self.context.table, 0);
        let rows = TableRows { table, block: &worker.block, records: &worker.records };
        for (at, (bound, Memory { trackers, groups })) in
            table.checks().zip(&mut self.memories).enumerate()
        {
            if trackers.is_empty() {
                continue;
            }
            let batch = worker.storage.batch(at, bound, rows);
            if let Some(groups) = groups {
                groups.assign(&worker.keys.get(at, &batch, &groups.key));
                bytes += groups.memory();
            }
            let sequence = Sequence {
                rows: &worker.records,
                groups: groups.as_ref(),
                indexes: &table.plan.indexes,
                rows_before: self.extent.rows,
                last_broken_before: self.extent.last_broken_row,
                is_last: worker.block.is_last,
                prepared: &worker.keys,
                check: at,
            };
            out.check_severity = bound.check.severity;
            for (place, tracker) in trackers {
                out.origin = Origin::of_rule(at, bound.check, *place);
                tracker.check(&batch, &sequence, out);
                bytes += tracker.memory();
            }
        }
        bytes
    }

    /// Counts a block's rows. Under `--fail-fast`, those after the violation are left out.
    fn extend(&mut self, &TableRows { block, records, .. }: &TableRows) {
        let end = match self.findings.first_violation() {
            Some((row, _)) if self.is_cut_short => row,
            _ => u64::MAX,
        };
        let extent = &mut self.extent;
        let good = records.good.partition_point(|good| block.row(good.record as usize) <= end);
        let broken = records.broken.partition_point(|&record| block.row(record as usize) <= end);
        let folded = if good == records.good.len() { block.folded() } else { 0 };
        extent.rows += (good + broken + folded) as u64;
        extent.last_row = end.min(block.end().row - 1);
        if let Some(&record) = records.broken.last() {
            extent.last_broken_row = block.row(record as usize);
        }
        if end == u64::MAX
            && let Some(notes) = &block.notes
        {
            extent.notes = notes.lines;
        }
        extent.has_bad_quotes |= block.flaws().iter().any(|(_, flaw)| flaw.is_bad_quote());
    }

    pub(super) fn finish(&mut self, reader: &BlockReader) -> FileResult {
        let layout = self.context.table.layout;
        let mut dialect = reader.dialect(layout, self.extent.encoding);
        if self.extent.notes > 0 {
            dialect.skipped_footer = self.extent.notes;
            dialect.guessed.push("skipped_footer".into());
        }
        if let Some(ending) = self.ending.take() {
            return FileResult { dialect, ..*ending };
        }
        let is_cut_short = self.is_cut_short;
        if !is_cut_short {
            self.check_end();
        }
        let columns = layout.data_columns().len() as u64;
        let mut result = FileResult {
            rows: self.extent.rows,
            columns,
            dialect,
            is_cut_short,
            ..FileResult::default()
        };
        self.findings.move_into(&mut result, self.extent.last_row);
        if let (Some(map), Some(header)) = (&mut result.map, &self.context.table.layout.header) {
            let firsts = header.names.iter().step_by(map.tile_columns as usize).take(32);
            map.names = firsts.map(|name| shorten(name.as_bytes(), 40)).collect();
        }
        if !is_cut_short {
            for (bound, memory) in self.context.table.checks().zip(&self.memories) {
                result.profile.extend(
                    memory.trackers.iter().flat_map(|(_, tracker)| tracker.profile(&bound)),
                );
            }
        }

        if let Some(sieve) = self.sieve.take() {
            sieve.close(&mut result, self.is_cut_short);
        }
        if result.findings.is_empty() {
            return result;
        }
        let excerpts = [&mut self.excerpter, &mut self.spare_excerpter]
            .map(|excerpter| excerpter.finish(&result, &self.findings.faulty_cells, layout));
        let first = excerpts.into_iter().flatten().min_by_key(|excerpt| excerpt.finding);
        result.excerpt = first.map(Box::new);
        // A result must equal its saved form.
        result.findings.iter_mut().for_each(|finding| finding.contrast = None);
        result
    }

    fn check_end(&mut self) {
        let (table, extent) = (self.context.table, &self.extent);
        let mut out = self.context.new_findings(&Room::default());
        table.plan.table_rules.iter().for_each(|rule| rule.check_end(table, extent, &mut out));
        self.table_trackers.iter_mut().for_each(|tracker| tracker.finish(table, &mut out));
        if table.layout.width > 0 && (extent.rows > 0 || table.may_be_empty()) {
            for (at, (bound, memory)) in table.checks().zip(&mut self.memories).enumerate() {
                out.check_severity = bound.check.severity;
                for (place, tracker) in &mut memory.trackers {
                    out.origin = Origin::of_rule(at, bound.check, *place);
                    tracker.finish(&bound, extent.last_broken_row == 0, &mut out);
                }
                for (_, rule) in table.plan.rules_of(bound.check) {
                    rule.check_size(&bound, extent.rows, &mut out);
                }
            }
        }
        if let Some(sieve) = &mut self.sieve {
            sieve.sift(&mut out, None);
            sieve.settle(extent.rows, &mut out);
        }
        self.file_in_dossier(&mut out, Stage::WholeTable);
        if let Some(dossier) = &table.settings.dossier {
            dossier.close(table.layout, extent.encoding);
        }
        self.commit(out);
    }
}
