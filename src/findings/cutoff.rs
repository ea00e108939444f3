//! Tells, before a rule's finding is built, whether it could make the list.

use std::borrow::Cow;

use super::violation::Spot;

/// The cutoff that turns nothing away.
pub(super) const OPEN: Spot = (u64::MAX, u64::MAX);

/// If the list is full after its first round (see `top`), each rule has one cutoff. Otherwise
/// every column with findings fits on the list, so there are few, and each has a cutoff of its own.
#[derive(Clone)]
pub(super) struct Cutoff {
    pub rule: Cow<'static, str>,
    /// Whether its findings are listed by their rank, so that a place rules none out.
    pub is_ranked: bool,
    /// Nothing after this spot can make the list.
    last: Spot,
    /// Sorted by column.
    lanes: Vec<Lane>,
    /// The lane that was used last. Most rules go down one column at a time.
    recent: usize,
}

#[derive(Clone)]
struct Lane {
    column: u64,
    /// Nothing below this row can make the list.
    last_row: u64,
    turned_away: u64,
}

impl Cutoff {
    pub(super) fn new(rule: Cow<'static, str>) -> Cutoff {
        Cutoff { rule, is_ranked: false, last: OPEN, lanes: Vec::new(), recent: 0 }
    }

    /// The same cutoffs, with nothing counted yet.
    pub(super) fn fresh(&self) -> Cutoff {
        let mut fresh = self.clone();
        fresh.lanes.iter_mut().for_each(|lane| lane.turned_away = 0);
        fresh
    }

    /// Whether a finding at `spot` could make the list. If not, `count` findings are counted as
    /// turned away: this one, and those below it.
    #[inline]
    pub(super) fn lets_in(&mut self, spot: Spot, count: u64) -> bool {
        if self.lanes.is_empty() {
            return spot <= self.last;
        }
        if self.lanes[self.recent].column != spot.1 {
            let Ok(at) = self.find(spot.1) else { return spot <= self.last };
            self.recent = at;
        }
        let lane = &mut self.lanes[self.recent];
        let is_in_time = spot.0 <= lane.last_row;
        lane.turned_away += if is_in_time { 0 } else { count };
        is_in_time
    }

    /// Gives up the lanes, and with them the counts by column.
    pub(super) fn narrow(&mut self, cutoff: Spot) {
        if !self.is_ranked {
            (self.last, self.lanes, self.recent) = (self.last.min(cutoff), Vec::new(), 0);
        }
    }

    pub(super) fn narrow_column(&mut self, column: u64, cutoff: Spot) {
        if !self.is_ranked {
            let lane = self.lane(column);
            lane.last_row = lane.last_row.min(cutoff.0);
        }
    }

    /// Counts findings that were left out elsewhere.
    pub(super) fn count(&mut self, column: u64, count: u64) {
        self.lane(column).turned_away += count;
    }

    /// Each column that has findings left out, and their number.
    pub(super) fn turned_away(&self) -> impl Iterator<Item = (u64, u64)> {
        let lanes = self.lanes.iter().filter(|lane| lane.turned_away > 0);
        lanes.map(|lane| (lane.column, lane.turned_away))
    }

    pub(super) fn turned_away_in(&self, column: u64) -> u64 {
        self.find(column).map_or(0, |at| self.lanes[at].turned_away)
    }

    #[inline(never)]
    fn find(&self, column: u64) -> Result<usize, usize> {
        self.lanes.binary_search_by_key(&column, |lane| lane.column)
    }

    fn lane(&mut self, column: u64) -> &mut Lane {
        let at = self.find(column).unwrap_or_else(|at| {
            self.lanes.insert(at, Lane { column, last_row: self.last.0, turned_away: 0 });
            at
        });
        &mut self.lanes[at]
    }
}
