//! Runs the rules of a `column-glob` on each matching column, as if they named that column alone.

use crate::engine::{CheckRules, Groups, Recorder, RowBatch, Rule, Sequence, Tracker};
use crate::findings::Findings;
use crate::plan::{BoundCheck, ColumnRef};
use crate::spill::Disk;

/// If `target` is a glob, makes the rules from `first` on run once for each of its columns.
pub(crate) fn repeat_for_matches(check: &mut CheckRules, target: ColumnRef, first: usize) {
    if let ColumnRef::Column(glob) = target
        && check.globs.contains_key(&glob)
    {
        let rules = check.rules.split_off(first);
        check.add(EachMatch { glob, rules });
    }
}

struct EachMatch {
    /// Its place among the check's columns.
    glob: usize,
    rules: Vec<Box<dyn Rule>>,
}

impl EachMatch {
    fn trackers(&self) -> Vec<Box<dyn Tracker + '_>> {
        self.rules.iter().filter_map(|rule| rule.tracker()).collect()
    }
}

impl Rule for EachMatch {
    fn check_file(&self, out: &mut Findings) {
        self.rules.iter().for_each(|rule| rule.check_file(out));
    }

    fn check_header(&self, table: &BoundCheck, out: &mut Findings) {
        for bound in table.each_match(self.glob) {
            self.rules.iter().for_each(|rule| rule.check_header(&bound, out));
        }
    }

    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        for bound in batch.each_match(self.glob) {
            self.rules.iter().for_each(|rule| rule.check(&batch.with(bound), out));
        }
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        if self.trackers().is_empty() {
            return None;
        }
        Some(Box::new(MatchTrackers { rule: self, by_match: Vec::new() }))
    }

    fn check_size(&self, table: &BoundCheck, rows: u64, out: &mut Findings) {
        for bound in table.each_match(self.glob) {
            self.rules.iter().for_each(|rule| rule.check_size(&bound, rows, out));
        }
    }

    fn recorders(&self) -> Vec<Box<dyn Recorder + '_>> {
        self.rules.iter().flat_map(|rule| rule.recorders()).collect()
    }

    fn allows_folding(&self) -> bool {
        self.rules.iter().all(|rule| rule.allows_folding())
    }
}

struct MatchTrackers<'a> {
    rule: &'a EachMatch,
    by_match: Vec<Vec<Box<dyn Tracker + 'a>>>,
}

impl MatchTrackers<'_> {
    fn for_each<'b>(
        &mut self,
        table: &BoundCheck<'b>,
        mut step: impl FnMut(&mut dyn Tracker, BoundCheck<'b>),
    ) {
        let matches = table.each_match(self.rule.glob);
        self.by_match.resize_with(matches.len(), || self.rule.trackers());
        for (bound, trackers) in matches.zip(&mut self.by_match) {
            trackers.iter_mut().for_each(|tracker| step(&mut **tracker, bound));
        }
    }
}

impl Tracker for MatchTrackers<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        self.for_each(batch, |tracker, bound| {
            tracker.check(&batch.with(bound), sequence, out);
        });
    }

    fn finish(&mut self, table: &BoundCheck, is_whole: bool, out: &mut Findings) {
        self.for_each(table, |tracker, bound| tracker.finish(&bound, is_whole, out));
    }

    fn memory(&self) -> usize {
        self.by_match.iter().flatten().map(|tracker| tracker.memory()).sum()
    }

    fn spill(&mut self, table: &BoundCheck, groups: Option<&Groups>, disk: &Disk) -> bool {
        let mut wants_preview = false;
        self.for_each(table, |tracker, bound| wants_preview |= tracker.spill(&bound, groups, disk));
        wants_preview
    }

    fn starts_spilled(&self, table: &BoundCheck) -> bool {
        let trackers = self.rule.trackers();
        let mut matches = table.each_match(self.rule.glob);
        matches.any(|bound| trackers.iter().any(|tracker| tracker.starts_spilled(&bound)))
    }

    fn preview(&mut self, batch: &RowBatch, sequence: &Sequence) {
        self.for_each(batch, |tracker, bound| tracker.preview(&batch.with(bound), sequence));
    }

    fn end_preview(&mut self, table: &BoundCheck) {
        self.for_each(table, |tracker, bound| tracker.end_preview(&bound));
    }
}
