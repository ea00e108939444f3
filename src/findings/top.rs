//! The findings that may be listed, and their order.
//!
//! The list is filled in rounds. The first round takes the first finding of each rule and column,
//! the second round the second, and so on. Within a round the rules take turns, so that one rule's
//! many columns do not crowd out another rule.
//!
//! The audit ranks its findings itself, and each round takes the next of them.
//!
//! More findings can only push a finding further back. So a finding that misses its block's list
//! would miss the file's too, and the result does not depend on where blocks end.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;

use super::cutoff::{Cutoff, OPEN};
use super::violation::Spot;
use crate::result::{Finding, Severity, Unlisted};

/// The `limit` findings that come first in the rounds, among others that have not been cut yet.
pub(super) struct TopFindings {
    pub listed: Vec<Finding>,
    /// Roughly what `listed` takes.
    pub bytes: usize,
    limit: usize,
    /// One for each rule.
    pub cutoffs: Vec<Cutoff>,
}

/// When a finding gets on the list. The lowest is the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// How many findings of its rule and column come before it.
    round: usize,
    /// How many findings of its rule come before it in its round.
    turn: usize,
    /// Its place among the sorted findings.
    index: usize,
}

impl TopFindings {
    pub(super) fn new(limit: usize) -> TopFindings {
        TopFindings { listed: Vec::new(), bytes: 0, limit, cutoffs: Vec::new() }
    }

    /// The place of a rule's cutoff.
    pub(super) fn cutoff_of(&mut self, rule: Cow<'static, str>) -> usize {
        self.cutoffs.iter().position(|cutoff| cutoff.rule == rule).unwrap_or_else(|| {
            self.cutoffs.push(Cutoff::new(rule));
            self.cutoffs.len() - 1
        })
    }

    pub(super) fn merge(&mut self, other: TopFindings) {
        for cutoff in other.cutoffs {
            let own = self.cutoff_of(cutoff.rule.clone());
            for (column, count) in cutoff.turned_away() {
                self.cutoffs[own].count(column, count);
            }
        }
        self.extend(other.listed);
    }

    #[inline(never)]
    pub(super) fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            if finding.rank.is_some() {
                let cutoff = self.cutoff_of(finding.rule.clone());
                self.cutoffs[cutoff].is_ranked = true;
            }
            self.bytes += finding.memory();
            self.listed.push(finding);
        }
        if self.listed.len() >= self.limit.saturating_mul(2) {
            self.cut(self.limit);
        }
    }

    /// Keeps `len` findings, sorted by place, and narrows the cutoffs to what could displace one.
    pub(super) fn cut(&mut self, len: usize) {
        sort(&mut self.listed);
        if self.listed.len() <= len {
            return;
        }
        let ranks = ranks(&self.listed);
        let first_out = *ranks.clone().select_nth_unstable(len).1;
        let first_out_spot = position(&self.listed[first_out.index]);
        // For each cutoff: how many findings it keeps in the last round, and the last of them.
        let mut last_round: HashMap<usize, (usize, Spot)> = HashMap::new();
        // For each cutoff and column: the last round in which it has a finding, and that finding.
        let mut ends: HashMap<(usize, u64), (usize, Spot)> = HashMap::new();
        for (finding, rank) in std::mem::take(&mut self.listed).into_iter().zip(ranks) {
            let (cutoff, spot) = (self.cutoff_of(finding.rule.clone()), position(&finding));
            if rank >= first_out {
                if first_out.round > 0 || finding.rank.is_some() {
                    self.cutoffs[cutoff].count(spot.1, 1);
                }
                continue;
            }
            if rank.round == first_out.round {
                last_round.insert(cutoff, (rank.turn + 1, spot));
            }
            ends.insert((cutoff, spot.1), (rank.round, spot));
            self.listed.push(finding);
        }
        self.bytes = self.listed.iter().map(Finding::memory).sum();

        // Past this spot, a rule's finding is too late for the last round.
        let deadline = |cutoff: usize| {
            let (turns, last) = last_round.get(&cutoff).copied().unwrap_or_default();
            match turns.cmp(&first_out.turn) {
                Ordering::Less => OPEN,
                Ordering::Equal => last.max(first_out_spot),
                Ordering::Greater => last,
            }
        };
        if first_out.round == 0 {
            for (at, cutoff) in self.cutoffs.iter_mut().enumerate() {
                cutoff.narrow(deadline(at));
            }
            return;
        }
        for ((cutoff, column), (round, last)) in ends {
            let end = match (round + 1).cmp(&first_out.round) {
                Ordering::Less => OPEN,
                Ordering::Equal => last.max(deadline(cutoff)),
                Ordering::Greater => last,
            };
            self.cutoffs[cutoff].narrow_column(column, end);
        }
    }

    /// What is left out of each rule and column that has several findings listed. Such a list never
    /// ended in its first round, so its cutoffs have counted every column.
    pub(super) fn unlisted(&self, severity: Severity) -> Vec<Unlisted> {
        let mut unlisted = Vec::new();
        if self.cutoffs.iter().all(|cutoff| cutoff.turned_away().next().is_none()) {
            return unlisted;
        }
        let mut listed = HashMap::new();
        for finding in &self.listed {
            let before = listed
                .entry((finding.rule(), finding.place.column))
                .and_modify(|count| *count += 1)
                .or_insert(0);
            let cutoff = self.cutoffs.iter().find(|cutoff| cutoff.rule == finding.rule);
            let count = cutoff.map_or(0, |cutoff| cutoff.turned_away_in(position(finding).1));
            if *before == 1 && count > 0 {
                let (rule, column) = (finding.rule.clone(), finding.place.column);
                unlisted.push(Unlisted { rule, severity, column, count });
            }
        }
        unlisted
    }
}

fn ranks(sorted: &[Finding]) -> Vec<Rank> {
    let (mut rounds, mut turns) = (HashMap::new(), HashMap::new());
    let mut ranks = Vec::with_capacity(sorted.len());
    let mut own_ranks = Vec::from_iter(sorted.iter().filter_map(|finding| finding.rank));
    own_ranks.sort_unstable();
    for (index, finding) in sorted.iter().enumerate() {
        if let Some(own) = finding.rank {
            ranks.push(Rank {
                round: own_ranks.partition_point(|&other| other < own),
                turn: 0,
                index,
            });
            continue;
        }
        let round = rounds.entry((finding.rule(), finding.place.column)).or_insert(0);
        let turn = turns.entry((finding.rule(), *round)).or_insert(0);
        ranks.push(Rank { round: *round, turn: *turn, index });
        *round += 1;
        *turn += 1;
    }
    ranks
}

pub(super) fn position(finding: &Finding) -> Spot {
    (finding.place.row.unwrap_or(0), finding.place.column.unwrap_or(0))
}

pub(super) fn sort(findings: &mut [Finding]) {
    findings.sort_by(compare);
}

/// A total order, so that the result does not depend on which finding came first.
pub(super) fn compare(a: &Finding, b: &Finding) -> Ordering {
    (position(a), &a.rule, &a.message, &a.other, &a.check_message).cmp(&(
        position(b),
        &b.rule,
        &b.message,
        &b.other,
        &b.check_message,
    ))
}
