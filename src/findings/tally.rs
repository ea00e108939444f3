//! What is known of all findings, listed or not: where those of each rule lie, how many each column
//! has, and which values its faulty cells hold. None of it depends on where blocks end.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::about::About;
use super::tiles::Tiles;
use super::violation::Violation;
use crate::keys::KeyTable;
use crate::read::Layout;
use crate::result::{ColumnCount, FileResult, Severity};
use crate::words::{SHOWN, shorten};

/// How many different values are counted in one column, and in all columns together.
const VALUES_A_COLUMN: usize = 1024;
const VALUES_A_TABLE: usize = 1 << 16;
const COMMONEST: usize = 5;
/// A result counts so many columns beside those of its listed findings.
const MORE_COLUMNS: usize = 200;

pub(crate) struct Tally {
    rules: Vec<RuleTally>,
    width: usize,
    pub overflowed: Overflowed,
}

/// The rules and columns with too many values to count. Later blocks need not try.
#[derive(Clone, Default)]
pub(crate) struct Overflowed(Option<Arc<HashSet<RuleAndColumn>>>);

type RuleAndColumn = (&'static str, Severity, usize);

struct RuleTally {
    rule: &'static About,
    severity: Severity,
    tiles: Tiles,
    /// By column number, where 0 is the whole row.
    columns: Vec<ColumnTally>,
}

#[derive(Default)]
struct ColumnTally {
    count: u64,
    values: Option<Box<Values>>,
}

/// Exact counts, which stop once there is one value more than there is room for.
#[derive(Default)]
struct Values {
    texts: KeyTable,
    counts: Vec<u64>,
}

impl Tally {
    pub(crate) fn new(width: usize) -> Tally {
        Tally { rules: Vec::new(), width, overflowed: Overflowed::default() }
    }

    fn room(&self) -> usize {
        (VALUES_A_TABLE / self.width.max(1)).clamp(1, VALUES_A_COLUMN)
    }

    #[inline]
    fn rule(&mut self, rule: &'static About, severity: Severity) -> &mut RuleTally {
        let is_its = |own: &RuleTally| {
            own.severity == severity && (std::ptr::eq(own.rule, rule) || own.rule.id == rule.id)
        };
        let at = self.rules.iter().rposition(is_its).unwrap_or_else(|| {
            let tiles = Tiles::new(self.width);
            self.rules.push(RuleTally { rule, severity, tiles, columns: Vec::new() });
            self.rules.len() - 1
        });
        &mut self.rules[at]
    }

    /// Counts a violation, but not its value.
    #[inline]
    pub(super) fn add(&mut self, &Violation { rule, severity, row, column, .. }: &Violation) {
        if row > 0 {
            self.add_down(rule, severity, column as usize, [row].into_iter());
        }
    }

    /// Counts violations in `rows`, which ascend.
    #[inline]
    pub(super) fn add_down(
        &mut self,
        rule: &'static About,
        severity: Severity,
        column: usize,
        rows: impl DoubleEndedIterator<Item = u64> + ExactSizeIterator,
    ) {
        let own = self.rule(rule, severity);
        own.column(column).count += rows.len() as u64;
        if severity == Severity::Error {
            own.tiles.mark_down(rows, column);
        }
    }

    pub(super) fn add_values<'t>(
        &mut self,
        rule: &'static About,
        severity: Severity,
        column: usize,
        texts: impl Iterator<Item = &'t [u8]>,
    ) {
        if self.overflowed.0.as_ref().is_some_and(|all| all.contains(&(rule.id, severity, column)))
        {
            return;
        }
        let room = self.room();
        let values = self.rule(rule, severity).column(column).values.get_or_insert_default();
        for text in texts {
            if values.counts.len() > room {
                break;
            } else if text.len() <= SHOWN {
                values.add(text, 1);
            } else {
                values.add(shorten(text, SHOWN).as_bytes(), 1);
            }
        }
    }

    /// Counts the value of a violation that was worded for an excuse.
    pub(super) fn add_value_of(&mut self, violation: &Violation) {
        let &Violation { rule, severity, column, .. } = violation;
        let value = violation.finding.as_ref().and_then(|finding| finding.place.value());
        if let Some(value) = value.filter(|_| rule.counts_values) {
            self.add_values(rule, severity, column as usize, [value.as_bytes()].into_iter());
        }
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: Tally) {
        for RuleTally { rule, severity, tiles, columns } in other.rules {
            let room = self.room();
            let own = self.rule(rule, severity);
            own.tiles.merge(tiles);
            let mut overflowed = Vec::new();
            for (column, more) in columns.into_iter().enumerate() {
                let (tally, has_values) = (own.column(column), more.values.is_some());
                tally.merge(more, room);
                if has_values && tally.values.as_ref().is_some_and(|it| it.counts.len() > room) {
                    overflowed.push((rule.id, severity, column));
                }
            }
            if !overflowed.is_empty() {
                Arc::make_mut(self.overflowed.0.get_or_insert_default()).extend(overflowed);
            }
        }
    }

    /// Adds to a result that has its findings, its map and its profile.
    pub(crate) fn move_into(&mut self, result: &mut FileResult, layout: &Layout) {
        if self.rules.is_empty() {
            return;
        }
        if result.unlisted() > 0 {
            result.by_column = self.cut_columns(result, layout);
        }
        for own in &self.rules {
            for (summary, column) in result.profile.iter_mut().zip(own.columns.iter().skip(1)) {
                summary.findings += column.count;
            }
        }
        self.rules.retain(|own| own.severity == Severity::Error);
        if let Some(map) = result.map.as_mut().filter(|_| self.rules.len() > 1) {
            for RuleTally { rule, tiles, .. } in self.rules.drain(..) {
                let own = tiles.into_map(map.rows, map.columns);
                map.by_rule.extend(own.map(|own| (rule.id.into(), own.tiles)));
            }
        }
    }

    /// Each rule and column that has more findings than are listed, from left to right.
    fn cut_columns(&self, result: &FileResult, layout: &Layout) -> Vec<ColumnCount> {
        let mut listed = HashMap::new();
        for finding in result.findings.iter().filter(|finding| finding.place.row.is_some()) {
            let column = finding.place.column.unwrap_or(0) as usize;
            *listed.entry((finding.rule(), finding.severity, column)).or_insert(0) += 1;
        }
        let mut rules = Vec::from_iter(&self.rules);
        rules.sort_by_key(|own| (own.severity != Severity::Error, own.rule.id));
        let (mut counts, mut spare) = (Vec::new(), MORE_COLUMNS);
        for own in rules {
            for (column, tally) in own.columns.iter().enumerate() {
                if tally.count == 0 {
                    continue;
                }
                let listed = listed.get(&(own.rule.id, own.severity, column)).copied().unwrap_or(0);
                if tally.count <= listed || (listed == 0 && spare == 0) {
                    continue;
                }
                spare -= usize::from(listed == 0);
                let name = column.checked_sub(1).and_then(|at| layout.name(at));
                counts.push(ColumnCount {
                    rule: own.rule.id.into(),
                    severity: own.severity,
                    column: (column > 0).then_some(column as u64),
                    column_name: name.map(|name| shorten(name.as_bytes(), SHOWN)),
                    count: tally.count,
                    commonest: tally.commonest(self.room()),
                });
            }
        }
        counts.sort_by_key(|count| count.column);
        counts
    }
}

impl RuleTally {
    #[inline]
    fn column(&mut self, column: usize) -> &mut ColumnTally {
        if self.columns.len() <= column {
            self.columns.resize_with(column + 1, ColumnTally::default);
        }
        &mut self.columns[column]
    }
}

impl ColumnTally {
    fn merge(&mut self, other: ColumnTally, room: usize) {
        self.count += other.count;
        match (&mut self.values, other.values) {
            (None, more) => self.values = more,
            (Some(own), Some(more)) if own.counts.len() <= room => {
                more.iter().for_each(|(text, count)| own.add(text, count));
            }
            _ => {}
        }
    }

    /// Empty unless the value of every cell was counted.
    fn commonest(&self, room: usize) -> Vec<(String, u64)> {
        let Some(values) = &self.values else { return Vec::new() };
        if values.counts.len() > room || values.counts.iter().sum::<u64>() != self.count {
            return Vec::new();
        }
        let mut all = Vec::from_iter(values.iter());
        all.sort_unstable_by_key(|&(text, count)| (Reverse(count), text));
        all.iter().take(COMMONEST).map(|&(text, count)| (shorten(text, SHOWN), count)).collect()
    }
}

impl Values {
    #[inline]
    fn add(&mut self, text: &[u8], count: u64) {
        match self.texts.find_or_add(text) {
            Some(number) => self.counts[number] += count,
            None => self.counts.push(count),
        }
    }

    fn iter(&self) -> impl Iterator<Item = (&[u8], u64)> {
        self.counts.iter().enumerate().map(|(number, &count)| (self.texts.key(number), count))
    }
}
