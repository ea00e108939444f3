//! The step that sees the blocks in order: the trackers, the excuses, and the file's result.

use std::sync::Arc;

use super::program::Program;
use super::rule::TableTracker;
use super::run::Options;
use super::sink::Sink;
use super::table::{Extent, Table, TableRows};
use super::trackers::{Trackers, origin};
use super::worker::Worker;
use crate::error::OUT_OF_MEMORY;
use crate::findings::{
    ExcerptBuilder, Excuses, Findings, Found, KnownViolations, List, Listing, Origin, Route,
    Subject, Tally, TileLines, Verdicts, Violation, Wording,
};
use crate::read::{BlockReader, Stop};
use crate::result::{FailureKind, FileResult, Finding};
use crate::words::describe_size;

pub(super) struct Tracking<'a> {
    table: &'a Table<'a>,
    program: &'a Program,
    listing: Listing<'a>,
    route: Route,
    /// How many more violations the sinks want worded.
    words_left: u64,
    pub trackers: Trackers<'a>,
    /// How many bytes may be remembered before the next [spill](Tracking::spill).
    room: usize,
    /// Whether that is due.
    pub is_full: bool,
    table_trackers: Vec<Box<dyn TableTracker>>,
    excuses: Option<Box<Excuses<'a>>>,
    list: List<'a>,
    tally: Tally,
    tile_lines: TileLines,
    /// Findings that count only if a data row follows.
    held: Findings<'a>,
    /// Those on the header, until the file's end.
    verdicts: Verdicts,
    /// For the first violation, and for the first that an allowance took, which may yet be one.
    excerpts: [ExcerptBuilder; 2],
    extent: Extent,
    is_cut_short: bool,
    /// What replaces the result, if the file could not be read to its end.
    ending: Option<Box<FileResult>>,
}

impl<'a> Tracking<'a> {
    pub(super) fn new(
        table: &'a Table<'a>,
        program: &'a Program,
        baseline: Option<&'a KnownViolations>,
        sinks: &[&mut dyn Sink],
    ) -> Box<Tracking<'a>> {
        let Table { plan, layout, options, binding, .. } = *table;
        let listing = Listing { width: layout.width, ..options.listing(&plan.severities) };
        let words_left = sinks.iter().map(|sink| sink.needs().words).max().unwrap_or(0);
        let route = Route {
            has_excuses: plan.has_allowances || baseline.is_some(),
            has_sinks: sinks.iter().any(|sink| sink.needs().verdicts),
            sinks_want_words: words_left > 0,
        };
        let find_allowance = |violation: &Violation| {
            let Origin { check, rule } = violation.origin?;
            binding.check(check as usize).allowance(rule, violation.column)
        };
        let excuses =
            || Excuses::new(layout, listing, options.fail_fast, baseline, Box::new(find_allowance));
        let trackers = Trackers::new(table, program);
        let mut tracking = Box::new(Tracking {
            table,
            program,
            listing,
            route,
            words_left,
            room: options.table_bytes(),
            is_full: trackers.starts_spilled(),
            trackers,
            table_trackers: program
                .table_rules
                .iter()
                .filter_map(|rule| rule.tracker(table))
                .collect(),
            excuses: route.has_excuses.then(|| excuses().into()),
            list: List::new(listing),
            tally: Tally::new(listing.width),
            tile_lines: TileLines::default(),
            held: Findings::new(Wording { listing, route, limits: None }, Subject::Row),
            verdicts: Verdicts { are_final: true, ..Verdicts::default() },
            excerpts: Default::default(),
            extent: Extent::default(),
            is_cut_short: false,
            ending: None,
        });
        tracking.check_header();
        tracking
    }

    /// For the blocks to come.
    pub(super) fn wording(&self) -> Wording<'a> {
        let has_limits = !self.list.is_empty() && !self.table.options.fail_fast;
        let limits = || Arc::new((self.list.cutoffs(), self.tally.overflowed.clone()));
        Wording { limits: has_limits.then(limits), ..self.wording_of_all() }
    }

    fn wording_of_all(&self) -> Wording<'a> {
        let route = Route { sinks_want_words: self.words_left > 0, ..self.route };
        // `--fail-fast` must see each finding, to know which is the first.
        let limit = if self.table.options.fail_fast { usize::MAX } else { self.listing.limit };
        Wording { listing: Listing { limit, ..self.listing }, route, limits: None }
    }

    fn check_header(&mut self) {
        let table = self.table;
        let mut out = Findings::new(self.wording_of_all(), Subject::Table);
        for (rule, message) in &table.plan.notes {
            out.add(rule, 0, 0, || Finding::new(message));
        }
        for rule in self.program.table_rules {
            out.leave_check();
            rule.check_header(table, &mut out);
        }
        for (bound, check) in table.checks().zip(&self.program.checks) {
            check.enter(&mut out);
            for rule in &check.rules {
                rule.check_file(&mut out);
                // A file with no cells at all is empty, which says more than any check would.
                if table.layout.width > 0 {
                    rule.check_header(&bound, &mut out);
                }
            }
        }
        self.excuse(&mut out, None);
        self.commit_about_table(&mut out);
    }

    /// See [`Excuses::judge`].
    fn excuse(&mut self, out: &mut Findings, rows: Option<&TableRows>) -> Option<(u64, u64)> {
        self.excuses.as_mut()?.judge(out, rows.map(|rows| (rows.block, rows.records)))
    }

    /// Lists findings that all come after those listed so far, and returns their verdicts.
    fn commit(&mut self, found: Box<Found<'a>>) -> Verdicts {
        let Found { mut list, tally, mut verdicts, .. } = *found;
        if !self.is_cut_short && !list.is_empty() {
            if self.table.options.fail_fast {
                list.keep_first();
                self.is_cut_short = list.first_violation().is_some();
            }
            self.list.merge(list);
            self.tally.merge(tally);
        }
        self.words_left = verdicts.limit_words(self.words_left);
        verdicts
    }

    fn commit_about_table(&mut self, out: &mut Findings<'a>) {
        if let Some(found) = out.take() {
            let verdicts = self.commit(found);
            self.verdicts.append(verdicts);
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_cut_short || self.ending.is_some()
    }

    /// Takes the next block, with the findings of the steps before this one, and the bytes that those
    /// remember. Returns its verdicts, unless the check has ended.
    pub(super) fn add(
        &mut self,
        worker: &mut Worker,
        out: &mut Findings<'a>,
        remembered: usize,
    ) -> Option<Verdicts> {
        if self.is_over() {
            return None;
        }
        self.trackers.check(worker, &self.extent, out);
        let (Table { layout, options, .. }, Worker { block, records, .. }) = (self.table, &*worker);
        let rows = TableRows { table: self.table, block, records };
        let mut of_earlier_rows = None;
        if !self.held.is_empty() && records.data_ends().is_some() {
            self.excuses.as_mut().map(|excuses| excuses.judge(&mut self.held, None));
            of_earlier_rows = self.held.take().map(|confirmed| self.commit(confirmed));
        }
        let first_allowed = self.excuse(out, Some(&rows));
        if self.table.plan.has_allowances {
            self.excerpts[1].add(layout, block, records, first_allowed);
        }
        self.excerpts[0].add(layout, block, records, out.first_faulty_cell());
        out.leave_check();
        for rule in self.program.table_rules {
            rule.check_in_order(&rows, &self.extent, out, &mut self.held);
        }
        self.table_trackers.iter_mut().for_each(|tracker| tracker.check(&rows));
        self.excuse(out, Some(&rows));
        let mut verdicts = out.take().map(|found| self.commit(found)).unwrap_or_default();
        self.verdicts.are_final &= !self.held.has_errors()
            && verdicts.awaited_rows.is_empty()
            && verdicts.violations.iter().all(|violation| violation.allowance == 0);
        verdicts.are_final = self.verdicts.are_final;
        if let Some(earlier) = of_earlier_rows {
            verdicts.append(earlier);
        }
        self.extend(&rows);
        if self.is_cut_short {
            return None;
        }
        self.is_full |= self.memory().saturating_add(remembered) > self.room;
        self.ending = disk_failure(self.table);
        if self.ending.is_none() && self.list.memory() + self.held.memory() > options.max_memory {
            let limit = describe_size(options.max_memory);
            self.ending = Some(past_limit(format!(
                "listing this file's findings needs more than {limit}; lower --max-findings, or raise --max-memory"
            )).into());
        } else if self.ending.is_none()
            && let Some(stop) = worker.block.stop.take()
        {
            self.ending =
                Some(stopped(stop, Some(worker.block.end().line), self.program, options).into());
        }
        Some(verdicts)
    }

    fn memory(&self) -> usize {
        let of_excuses = self.excuses.as_ref().map_or(0, |excuses| excuses.memory());
        self.trackers.memory().saturating_add(of_excuses)
    }

    /// Spills until the trackers hold at most `room` bytes, or ends the check. The steps before this
    /// one hold `remembered` bytes. Returns the places of the checks that need a preview.
    pub(super) fn spill(&mut self, room: usize, remembered: usize) -> Vec<usize> {
        let options = self.table.options;
        let waiting = self.trackers.spill(room);
        self.excuses.iter_mut().for_each(|excuses| excuses.spill(self.table.disk()));
        let left = self.memory().saturating_add(remembered);
        self.room = left.saturating_add(options.table_bytes()).min(options.max_memory);
        (self.is_full, self.ending) = (false, past_memory(left, self.table));
        waiting
    }

    /// Counts a block's rows. Under `--fail-fast`, those after the violation are left out.
    fn extend(&mut self, &TableRows { block, records, .. }: &TableRows) {
        let end = match self.list.first_violation() {
            Some((row, _)) if self.is_cut_short => row,
            _ => u64::MAX,
        };
        let extent = &mut self.extent;
        let good = records.good.partition_point(|good| block.row(good.record as usize) <= end);
        let broken = records.broken.partition_point(|&record| block.row(record as usize) <= end);
        let folded = if good == records.good.len() { block.folded() } else { 0 };
        extent.rows += (good + broken + folded) as u64;
        extent.last_row = end.min(block.end().row - 1);
        self.tile_lines.add(block, extent.last_row);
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

    /// `ending` is the error that the sinks ended in.
    pub(super) fn finish(
        &mut self,
        reader: &BlockReader,
        sinks: &mut [&mut dyn Sink],
        ending: Option<Box<FileResult>>,
    ) -> FileResult {
        let (table, layout, is_cut_short) = (self.table, self.table.layout, self.is_cut_short);
        let mut dialect = reader.dialect(layout, table.encoding);
        if self.extent.notes > 0 {
            dialect.skipped_footer = self.extent.notes;
            dialect.guessed.push("skipped_footer".into());
        }
        if let Some(ending) = ending.or(self.ending.take()) {
            return FileResult { dialect, ..*ending };
        }
        if !is_cut_short {
            self.check_end(sinks);
        }
        // No sink may act on verdicts that lack what was spilled.
        if let Some(failure) = disk_failure(table) {
            return FileResult { dialect, ..*failure };
        }
        let (rows, columns) = (self.extent.rows, layout.data_columns().len() as u64);
        let mut result =
            FileResult { rows, columns, dialect, is_cut_short, ..FileResult::default() };
        self.list.move_into(&mut result, self.extent.last_row);
        if let Some(map) = &mut result.map {
            map.lines = self.tile_lines.lines(self.extent.last_row);
            map.name_columns(layout.names());
        }
        if let Some(excuses) = self.excuses.take() {
            excuses.close(&mut result, self.is_cut_short);
        }
        if !is_cut_short {
            sinks.iter_mut().for_each(|sink| sink.finish(table, &self.verdicts, &mut result));
            self.tally.move_into(&mut result, layout);
        }
        if let Some(failure) = disk_failure(table) {
            return FileResult { dialect: result.dialect, ..*failure };
        }
        if !result.findings.is_empty() {
            let excerpts =
                self.excerpts.iter_mut().filter_map(|one| one.finish(&result, &self.list, layout));
            result.excerpt = excerpts.min_by_key(|excerpt| excerpt.finding).map(Box::new);
            // A result must equal its saved form.
            result.findings.iter_mut().for_each(|finding| finding.contrast = None);
        }
        result
    }

    fn check_end(&mut self, sinks: &mut [&mut dyn Sink]) {
        let (table, extent) = (self.table, &self.extent);
        let mut out = Findings::new(self.wording_of_all(), Subject::Table);
        self.program.table_rules.iter().for_each(|rule| rule.check_end(table, extent, &mut out));
        self.table_trackers.iter_mut().for_each(|tracker| tracker.finish(table, &mut out));
        sinks.iter_mut().for_each(|sink| sink.check_end(table, &mut out));
        if table.layout.width > 0 && (extent.rows > 0 || table.may_be_empty()) {
            for (at, (bound, check)) in table.checks().zip(&self.program.checks).enumerate() {
                check.enter(&mut out);
                self.trackers.finish(at, extent.last_broken_row == 0, &mut out);
                check.rules.iter().for_each(|rule| rule.check_size(&bound, extent.rows, &mut out));
            }
        } else {
            for (at, (bound, check)) in table.checks().zip(&self.program.checks).enumerate() {
                check.enter(&mut out);
                out.origin = origin(check, at, None);
                check.rules.iter().for_each(|rule| rule.check_empty(&bound, &mut out));
            }
        }
        if let Some(excuses) = &mut self.excuses {
            excuses.recall_awaited(&mut out);
            excuses.judge(&mut out, None);
            excuses.settle(extent.rows, &mut out);
        }
        self.commit_about_table(&mut out);
    }
}

fn past_limit(message: String) -> FileResult {
    FileResult::failure(FailureKind::Limit, message)
}

fn disk_failure(table: &Table) -> Option<Box<FileResult>> {
    let why = table.disk.get()?.check().err()?;
    Some(FileResult::failure(FailureKind::Io, why).into())
}

/// The result for a table of which `memory` bytes are remembered after all that can has spilled, if
/// those are too many or the disk has failed.
pub(super) fn past_memory(memory: usize, table: &Table) -> Option<Box<FileResult>> {
    let options = table.options;
    let need = if memory >= OUT_OF_MEMORY {
        "memory for this file than the system gives".into()
    } else if memory > options.max_memory {
        format!("than {} for this file; raise --max-memory", describe_size(options.max_memory))
    } else {
        return disk_failure(table);
    };
    Some(past_limit(format!("the rules that remember rows need more {need}")).into())
}

/// The result for a file that could not be read past `line`. It lists nothing that came before,
/// so that it is the same however far other threads had got.
pub(super) fn stopped(
    stop: Stop,
    line: Option<u64>,
    program: &Program,
    options: &Options,
) -> FileResult {
    let row =
        line.map_or("a line above the table".into(), |line| format!("the row on line {line}"));
    match stop {
        Stop::Io(error) => FileResult::unreadable(&error),
        Stop::RowTooLong => {
            let limit = describe_size(options.limits.row_bytes);
            past_limit(format!(
                "{row} is longer than {limit}; look there for a quote left open, or raise --max-row-bytes"
            ))
        }
        Stop::TooManyColumns => past_limit(format!(
            "{row} has more than {} cells; raise --max-columns",
            options.limits.columns
        )),
        Stop::TooLarge(why) => past_limit(why),
        Stop::NotCsv(_) | Stop::NotJsonLines(_) | Stop::Encoding(_) | Stop::Absent(_) => {
            Findings::result_of(options.listing(&program.plan.severities), |out| {
                program.table_rules.iter().for_each(|rule| rule.check_stop(&stop, out));
            })
        }
    }
}
