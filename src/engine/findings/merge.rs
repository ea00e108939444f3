//! Joins the findings of a file's blocks, and moves them into its result.

use super::Findings;
use crate::engine::gate::Gate;
use crate::engine::shortlist::{Shortlist, position, sort};
use crate::engine::tiles::Tiles;
use crate::result::{FileResult, Finding, Severity, Status};

/// What a file's list still takes. The default takes everything.
#[derive(Default)]
pub(crate) struct Room {
    for_errors: Vec<Gate>,
    for_warnings: Vec<Gate>,
    /// The last row whose faulty cells an excerpt may still need.
    horizon: Option<u64>,
}

impl Findings<'_> {
    /// What the list still takes from later rows.
    pub(crate) fn room(&self) -> Room {
        let gates = |list: &Shortlist| list.gates.iter().map(Gate::fresh).collect();
        Room {
            for_errors: gates(&self.errors),
            for_warnings: gates(&self.warnings),
            horizon: Some(self.faulty_cells.horizon),
        }
    }

    /// Builds only what `room` still takes.
    pub(crate) fn keep_within(&mut self, room: &Room) {
        if !(room.for_errors.is_empty() && room.for_warnings.is_empty()) {
            self.errors.gates.clone_from(&room.for_errors);
            self.warnings.gates.clone_from(&room.for_warnings);
        }
        self.faulty_cells.horizon = room.horizon.unwrap_or(u64::MAX);
    }

    pub(crate) fn merge(&mut self, other: Findings) {
        if other.is_empty() {
            return;
        }
        for counter in other.counters {
            self.counter(counter.rule, counter.asked).count += counter.count;
        }
        self.errors.merge(other.errors);
        self.warnings.merge(other.warnings);
        self.tiles.merge(other.tiles);
        self.faulty_cells.merge(other.faulty_cells);
    }

    /// Forgets everything after the first violation.
    pub(crate) fn keep_first(&mut self) {
        let Some((row, column)) = self.first_violation() else { return };
        self.errors.cut(1);
        self.warnings.listed.retain(|finding| position(finding) <= (row, column));
        self.warnings.gates.iter_mut().for_each(|gate| *gate = gate.fresh());
        self.counters.iter_mut().for_each(|counter| counter.count = 0);
        for finding in self.errors.listed.iter().chain(&self.warnings.listed) {
            let counter = self.counters.iter_mut().find(|counter| {
                counter.rule.id == finding.rule && counter.severity == Some(finding.severity)
            });
            if let Some(counter) = counter {
                counter.count += 1;
            }
        }
        self.tiles = Tiles::new(self.listing.width);
        if row > 0 {
            self.tiles.mark(row, column as usize);
        }
    }

    /// A result that has nothing but these findings, none of which is on a row.
    pub(crate) fn into_result(mut self) -> FileResult {
        let mut result = FileResult::default();
        self.move_into(&mut result, 0);
        result
    }

    /// `last_row` is the number of the file's last row.
    pub(crate) fn move_into(&mut self, result: &mut FileResult, last_row: u64) {
        if self.is_empty() {
            return;
        }
        for counter in self.counters.iter().filter(|counter| counter.count > 0) {
            if counter.severity == Some(Severity::Error) {
                result.violations += counter.count;
            } else {
                result.warnings += counter.count;
            }
            *result.by_rule.entry(counter.rule.id.into()).or_default() += counter.count;
        }
        self.errors.cut(self.listing.limit);
        self.warnings.cut(self.listing.limit - self.errors.listed.len());
        result.unlisted = self.errors.unlisted(Severity::Error);
        result.unlisted.extend(self.warnings.unlisted(Severity::Warning));
        result.findings.append(&mut self.errors.listed);
        result.findings.append(&mut self.warnings.listed);
        result.findings.iter_mut().for_each(Finding::forget_facts);
        sort(&mut result.findings);
        result.status = if result.violations > 0 { Status::Fail } else { Status::Pass };
        result.map = std::mem::take(&mut self.tiles)
            .into_map(last_row, self.listing.width as u64)
            .map(Box::new);
    }
}
