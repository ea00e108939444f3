//! The rules between one version and the next.
//!
//! Real data is revised. So each bound is a few times the worst that the history shows, and what
//! has never happened is still allowed a little, unless the history gave it many chances.

use super::draft::{Draft, Proposal, Section, Subject};
use super::history::{ColumnHabits, Habits, Step};
use super::round::roundest;
use super::rule::{Bounds, Change, Limit, Previous, Rule, Statistic};
use crate::value::Kind;
use crate::words::counted;

/// Fewer steps show no habit.
const ENOUGH_STEPS: usize = 4;
/// So many cells must have risen, for a lack of falls to be no chance.
const ENOUGH_RISES: u64 = 20;
/// A bound above this share of the rows would guard nothing.
const USELESS: f64 = 0.6;
/// A column counts as steady if no step changed more of its cells.
const SELDOM: f64 = 0.05;
/// How far a number may be corrected. A slip of a digit or a unit goes further.
const CORRECTIONS: [f64; 3] = [0.1, 0.25, 0.4];

pub(super) fn propose(habits: &Habits, draft: &mut Draft) {
    let Some(newest) = habits.steps.first().filter(|_| habits.columns.len() == draft.columns.len())
    else {
        return;
    };
    let judge = Judge { habits, rows: newest.new_rows as f64 };
    let is_always_new = judge.is_always_new(draft);
    let mut change = Change { is_series: habits.is_series, is_always_new, ..Change::default() };
    if habits.steps.len() < ENOUGH_STEPS {
        let proposal =
            Proposal::because(Rule::Change(change), "so a file that is sent again fails");
        return draft.section(Subject::Check).add(is_always_new.then_some(proposal));
    }
    change.key = habits.key.iter().map(|&at| draft.columns[at].clone()).collect();
    for &at in habits.key.iter().filter(|_| habits.key.len() > 1) {
        // By itself, a part of the key has been unique only by luck.
        draft.section(Subject::Column(at)).remove(|rule| matches!(rule, Rule::Unique));
    }
    judge.bound_rows(&mut change, draft);
    let edited = change.edited.map_or(1.0, |limit| limit.share_of(judge.rows));
    let mut has_rules = judge.bound_size(&change, draft);
    for (at, column) in habits.columns.iter().enumerate().filter(|(at, _)| !habits.key.contains(at))
    {
        let is_named = !draft.columns[at].starts_with('#');
        let section = draft.section(Subject::Column(at));
        let kind = section.rules().find_map(|rule| match rule {
            Rule::Type(kind, _) => Some(kind.clone()),
            _ => None,
        });
        let kind = kind.unwrap_or(Kind::Untyped);
        let previous =
            judge.rising(column, &kind).or_else(|| judge.steadiness(column, &kind, edited));
        // An allowance needs a glob, and that needs a name.
        let previous =
            previous.filter(|one| is_named || matches!(one.rule, Rule::Previous(_, None)));
        let is_watched =
            edited <= USELESS || column.changes.worst_share <= SELDOM && !habits.key.is_empty();
        let level = judge.level(column, &kind).filter(|_| !is_watched);
        // A level that drifts would soon leave any fixed bounds.
        let drifts = level.is_some() && column.rises.cells > 0;
        if drifts || judge.rises(column) {
            section.remove(|rule| matches!(rule, Rule::Statistic(Statistic::Median, _)));
        }
        if judge.rises(column) {
            lift_ceiling(section);
        }
        // What cannot change needs no statistics.
        if previous
            .as_ref()
            .is_some_and(|one| matches!(one.rule, Rule::Previous(Previous::Equal, None)))
            && change.added.is_some()
        {
            section.remove(|rule| matches!(rule, Rule::Statistic(..)));
        }
        has_rules |= previous.is_some() || level.is_some();
        section.add(previous.into_iter().chain(level));
    }
    if change.has_bounds() || has_rules && (change.is_series || !change.key.is_empty()) {
        let reason = judge.summary(&change);
        let bare =
            Change { key: change.key.clone(), is_series: change.is_series, ..Change::default() };
        let has_fallback =
            change.has_bounds() && has_rules && (bare.is_series || !bare.key.is_empty());
        let fallbacks = Vec::from_iter(has_fallback.then_some(Rule::Change(bare)));
        draft
            .section(Subject::Check)
            .add([Proposal { fallbacks, ..Proposal::because(Rule::Change(change), reason) }]);
        let against_a_restore = judge.mostly_rising(draft);
        draft.section(Subject::Check).add(against_a_restore);
    }
}

fn lift_ceiling(section: &mut Section) {
    section.remove(|rule| matches!(rule, Rule::Range(Bounds { min: None, .. })));
    for proposal in &mut section.proposals {
        if let Rule::Range(bounds) = &mut proposal.rule {
            bounds.max = None;
        }
    }
}

struct Judge<'a> {
    habits: &'a Habits,
    /// In the newest version.
    rows: f64,
}

impl Judge<'_> {
    fn most(&self, count: fn(&Step) -> u64) -> u64 {
        self.habits.steps.iter().map(count).max().unwrap_or(0)
    }

    fn worst_share(&self, count: fn(&Step) -> u64) -> f64 {
        let shares = self.habits.steps.iter().map(|step| count(step) as f64 / step.old_rows as f64);
        shares.fold(0.0, f64::max)
    }

    /// How many times the worst so far the next step may be. A short history leaves more open.
    fn room(&self) -> f64 {
        2.0 + 12.0 / self.habits.steps.len() as f64
    }

    /// Room above the `worst` share of rows, and at least the share `floor` and `least_rows`.
    fn limit(&self, worst: f64, floor: f64, least_rows: u64) -> Limit {
        let wanted = 100.0 * worst * self.room();
        let share =
            if wanted <= 100.0 * floor { floor } else { roundest(wanted, 1.3 * wanted) / 100.0 };
        if share * self.rows < least_rows as f64 {
            Limit::Count(least_rows)
        } else {
            Limit::Share(share)
        }
    }

    fn useful(&self, limit: Limit) -> Option<Limit> {
        (limit.share_of(self.rows) <= USELESS).then_some(limit)
    }

    fn versions(&self) -> String {
        let sampled = if self.habits.thinning > 1 { "samples of " } else { "" };
        format!("{sampled}{}", counted(self.habits.steps.len() as u64 + 1, "version"))
    }

    /// In git, a file that has not changed is no delivery.
    fn is_always_new(&self, draft: &Draft) -> bool {
        let steps = &self.habits.steps;
        let is_mostly_new = |step: &Step| 2 * step.changed() >= step.old_rows;
        let is_habit = steps.len() >= ENOUGH_STEPS && steps.iter().all(|step| step.changed() > 0);
        let is_caught = draft.proposals().any(|one| matches!(one.rule, Rule::UniqueAcrossFiles(_)));
        self.habits.is_series
            && !is_caught
            && (is_habit || steps.len() > 1 && steps.iter().all(is_mostly_new))
    }

    fn bound_rows(&self, change: &mut Change, draft: &Draft) {
        let (came, went) = (self.most(|step| step.added), self.most(|step| step.removed));
        let [added, removed, edited] =
            [|step: &Step| step.added, |step: &Step| step.removed, |step: &Step| step.edited]
                .map(|count| self.worst_share(count));
        let has_key = !change.key.is_empty();
        change.removed = self.useful(match went {
            _ if has_key && self.always_grows() => self.below_a_restore(went),
            0 if came == 0 => self.limit(0.0, 0.02, 0),
            0 => self.limit(0.0, 0.02, 2),
            _ => self.limit(removed, 0.05, 2),
        });
        if change.removed.is_some() {
            change.added = self.useful(self.limit(added, if came == 0 { 0.1 } else { 0.25 }, 3));
        }
        if has_key {
            change.edited =
                self.useful(self.limit(edited, if edited == 0.0 { 0.02 } else { 0.05 }, 2));
            let required =
                draft.proposals().filter(|one| matches!(one.rule, Rule::Required)).count();
            let others = self.habits.columns.len() - change.key.len();
            // A few cells of one row may be withdrawn, but not half of it.
            if self.most(|step| step.emptied) == 0 && required < self.habits.columns.len() {
                change.emptied = Some(Limit::Count(others as u64 / 4));
            }
        }
    }

    fn always_grows(&self) -> bool {
        self.habits.steps.iter().all(|step| step.new_rows > step.old_rows)
    }

    /// An older version of a growing table lacks the rows of a few deliveries.
    fn below_a_restore(&self, went: u64) -> Limit {
        let mut added = Vec::from_iter(self.habits.steps.iter().map(|step| step.added));
        added.sort_unstable();
        let usual = (2.0 * added[added.len() / 2] as f64).min(0.02 * self.rows);
        let wanted = usual.max(went as f64 * self.room()).max(2.0);
        Limit::Count(roundest(wanted, 1.2 * wanted).ceil() as u64)
    }

    /// Where many rows may go, as many must come. Returns whether that became a rule.
    fn bound_size(&self, change: &Change, draft: &mut Draft) -> bool {
        let moved = self.worst_share(|step| step.new_rows.abs_diff(step.old_rows));
        let limit = self.limit(moved, 0.05, 2);
        let removed = change.removed.map_or(USELESS, |removed| removed.share_of(self.rows));
        let is_tighter = limit.share_of(self.rows) < removed;
        if is_tighter {
            let most = self.most(|step| step.new_rows.abs_diff(step.old_rows));
            let reason = match most {
                0 => format!("the same in {}", self.versions()),
                _ => format!("changed by up to {most} in {}", self.versions()),
            };
            let grid = draft.section(Subject::Grid);
            grid.remove(|rule| matches!(rule, Rule::Rows(_)));
            grid.add([Proposal::because(Rule::RowsChange(limit), reason)]);
        }
        is_tighter
    }

    /// For a column that keeps its value for a key. `edited` is the share of rows that may be edited.
    fn steadiness(&self, column: &ColumnHabits, kind: &Kind, edited: f64) -> Option<Proposal> {
        let is_number = kind.serves(&Kind::Number);
        // Gaps get filled, and a few numbers that stand still are likely to be zeros that will not.
        let is_varied =
            column.distinct as f64 >= if is_number { 8.0_f64.min(0.8 * self.rows) } else { 2.0 };
        if self.habits.key.is_empty()
            || column.changes.worst_share > SELDOM
            || column.filled < 0.5
            || !is_varied
        {
            return None;
        }
        let kept_rows = self.rows / self.habits.thinning as f64;
        let edits: u64 = self.habits.steps.iter().map(|step| step.edited).sum();
        let unchanged = format!("unchanged in {}", self.versions());
        let (previous, allow, reason) = match column.changes.cells {
            // It stood still while the rest of its row changed again and again.
            0 if edits as f64 >= 2.0 * self.rows => (Previous::Equal, None, unchanged),
            _ if edited > 0.1 && (!is_number || 2.0 * column.distinct as f64 >= kept_rows) => {
                let allow = self.limit(column.changes.worst_share, 0.05, 2);
                (Previous::Equal, Some(allow), format!("seldom changed in {}", self.versions()))
            }
            0 if is_number => (Previous::MaxChange(CORRECTIONS[1]), None, unchanged),
            _ => return None,
        };
        Some(Proposal::because(Rule::Previous(previous, allow), reason))
    }

    fn rises(&self, column: &ColumnHabits) -> bool {
        column.rises.cells >= ENOUGH_RISES.max(20 * column.falls.cells)
            && column.rises.steps >= ENOUGH_STEPS
    }

    /// For a running total, or the time of the last update.
    fn rising(&self, column: &ColumnHabits, kind: &Kind) -> Option<Proposal> {
        if !self.rises(column) {
            return None;
        }
        // If one total of a table is corrected, the others will be too.
        let totals = self.habits.columns.iter().filter(|other| self.rises(other));
        let deepest = totals.map(|total| total.deepest_fall).fold(0.0, f64::max) * self.room();
        let correction =
            CORRECTIONS.into_iter().find(|&share| deepest <= share).unwrap_or(CORRECTIONS[2]);
        let is_number = kind.serves(&Kind::Number);
        // For a small count, the least correction is a large share.
        let has_small_counts = *kind == Kind::Integer && column.small_counts > 2;
        let (previous, allow) =
            if is_number && !has_small_counts && column.deepest_fall * self.room() <= correction {
                (Previous::MaxDecrease(correction), None)
            } else if !is_number && column.falls.cells == 0 {
                (Previous::NonDecreasing, None)
            } else {
                (Previous::NonDecreasing, Some(self.limit(column.falls.worst_share, 0.1, 2)))
            };
        Some(Proposal::because(
            Rule::Previous(previous, allow),
            format!("rose through {}", self.versions()),
        ))
    }

    /// In an old version that is sent by mistake, each total has fallen by as little as a correction
    /// might. Only the number of rows that fell tells the two apart. One column is enough for that.
    fn mostly_rising(&self, draft: &Draft) -> Option<Proposal> {
        // Lost rows give such a version away, and `group-by` would make this a rule on each group.
        if self.always_grows() || draft.proposals().any(|one| one.is_grouped) {
            return None;
        }
        let is_total = |&at: &usize| {
            let (column, section) =
                (&self.habits.columns[at], draft.sections.get(&Subject::Column(at)));
            let may_fall =
                |rule: &Rule| matches!(rule, Rule::Previous(Previous::MaxDecrease(_), _));
            section.is_some_and(|section| section.rules().any(may_fall))
                && !draft.columns[at].starts_with('#')
                && column.rises.worst_share > 0.5
                && column.falls.worst_share * self.room() <= 0.5
        };
        let totals = (0..draft.columns.len()).filter(is_total);
        let at = totals.max_by_key(|&at| self.habits.columns[at].rises.cells)?;
        let reason =
            format!("holds in {} versions, and fails an old one", self.habits.steps.len() + 1);
        // Of fewer rows, a few corrections may be half.
        (self.rows >= 10.0)
            .then(|| Proposal::because(Rule::MostlyRising(draft.columns[at].clone()), reason))
    }

    fn level(&self, column: &ColumnHabits, kind: &Kind) -> Option<Proposal> {
        // A small whole number moves by half at its least step.
        let least = if *kind == Kind::Integer { 3.0 } else { f64::MIN_POSITIVE };
        let share =
            [0.5, 1.0].into_iter().find(|&share| column.level_move * self.room() <= share)?;
        let share = if *kind == Kind::Integer && column.least_level < 10.0 { 1.0 } else { share };
        let reason = format!("median moved under {:.0}%", (100.0 * share / self.room()).ceil());
        (kind.serves(&Kind::Number) && column.least_level >= least && column.distinct > 2)
            .then(|| Proposal::because(Rule::MedianChange(share), reason))
    }

    /// The most rows that came, went and were edited in one step.
    fn summary(&self, change: &Change) -> String {
        let seen = [
            change.added.map(|_| format!("{} added", self.most(|step| step.added))),
            change.removed.map(|_| format!("{} removed", self.most(|step| step.removed))),
            change.edited.map(|_| format!("{} edited", self.most(|step| step.edited))),
        ];
        match Vec::from_iter(seen.into_iter().flatten()).join(", ") {
            seen if seen.is_empty() => format!("as in {}", self.versions()),
            seen => format!("most in {}: {seen}", self.versions()),
        }
    }
}
