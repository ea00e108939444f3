//! Decides which violations an allowance or a baseline excuses.
//!
//! ```text
//! violation ─▶ within an allowance? ─no─▶ in the baseline? ─no─▶ it stands
//!                     └─▶ warning               └─▶ accepted
//! ```
//!
//! Whether an allowance holds is known only at the file's end, so its violations are listed both
//! ways until then.

mod allowance;
mod identity;
mod matcher;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

pub(crate) use allowance::{Allowance, RowLimit};
pub(crate) use identity::{Fingerprint, KnownViolations, ViolationCounts, digest_of};
use matcher::{Fingerprints, Matcher};
use serde::{Deserialize, Serialize};

use super::collector::Findings;
use super::list::List;
use super::listing::Listing;
use super::tally::Tally;
use super::top::compare;
use super::violation::{Spot, Subject, Violation};
use crate::read::{Block, Flaw, Layout, Records};
use crate::result::{FileResult, Severity};
use crate::spill::{Disk, Log, decode};
use crate::words::counted;

/// Gives the allowance that covers a violation, with its column if that is counted by itself.
type FindAllowance<'a> =
    Box<dyn Fn(&Violation) -> Option<(&'a Allowance, Option<u64>)> + Send + 'a>;

pub(crate) struct Excuses<'a> {
    layout: &'a Layout,
    listing: Listing<'a>,
    stops_at_first: bool,
    find_allowance: FindAllowance<'a>,
    matcher: Option<Matcher<'a>>,
    budgets: BTreeMap<BudgetKey, Budget<'a>>,
    /// By number, the rows of this block that may still get a violation at the file's end.
    awaited: HashMap<u64, SeenRow>,
    /// Those of earlier blocks, each with its number.
    awaited_earlier: Log,
    /// The number of this block's first row.
    block_start: u64,
    /// The row whose quote never closes, and so holds the rest of the file unchecked.
    unclosed_row: Option<u64>,
}

/// An allowance's id, and the column if it is that of a glob.
type BudgetKey = (usize, Option<u64>);

#[derive(Default, Serialize, Deserialize)]
struct SeenRow {
    /// Set only under a baseline. A blank row has none, since it may be reported a block later.
    digest: Option<u64>,
    /// The budgets that have counted it.
    counted_in: BTreeSet<BudgetKey>,
}

/// How much of one allowance a file has used.
struct Budget<'a> {
    /// From 1. Sinks know the allowance by it.
    number: u64,
    allowance: &'a Allowance,
    failing_rows: u64,
    /// By the first row of each failing group, how many more it has. They count towards a share.
    groups: HashMap<u64, u64>,
    /// What is reported if the allowance holds.
    within: Outcome<'a>,
    /// What is reported if it does not.
    past: Outcome<'a>,
    /// The violations that are not in `past`, as the baseline may accept them.
    known: Vec<(Fingerprints, Violation)>,
    known_bytes: usize,
}

struct Outcome<'a> {
    list: List<'a>,
    tally: Tally,
}

impl<'a> Outcome<'a> {
    fn new(listing: Listing<'a>) -> Outcome<'a> {
        Outcome { list: List::new(listing), tally: Tally::new(listing.width) }
    }

    fn add(&mut self, violation: Violation) {
        self.tally.add(&violation);
        self.tally.add_value_of(&violation);
        self.list.add(violation);
    }
}

impl<'a> Excuses<'a> {
    pub(crate) fn new(
        layout: &'a Layout,
        listing: Listing<'a>,
        stops_at_first: bool,
        baseline: Option<&'a KnownViolations>,
        find_allowance: FindAllowance<'a>,
    ) -> Excuses<'a> {
        Excuses {
            layout,
            listing,
            stops_at_first,
            find_allowance,
            matcher: baseline
                .map(|known| Matcher::new(known, listing.shows_accepted.then_some(listing))),
            budgets: BTreeMap::new(),
            awaited: HashMap::new(),
            awaited_earlier: Log::default(),
            block_start: 0,
            unclosed_row: None,
        }
    }

    /// Judges the new violations of `out`, and upholds those that nothing excuses. `rows` is the
    /// block that they were found in. Returns the spot of the first that an allowance took.
    pub(crate) fn judge(
        &mut self,
        out: &mut Findings,
        rows: Option<(&Block, &Records)>,
    ) -> Option<Spot> {
        if let Some((block, records)) = rows {
            if std::mem::replace(&mut self.block_start, block.origin.row) != block.origin.row {
                self.awaited.drain().for_each(|row| self.awaited_earlier.push(&row));
            }
            let mut flaws = block.flaws().iter();
            if let Some(&(cell, _)) = flaws.find(|(_, flaw)| *flaw == Flaw::UnclosedQuote) {
                self.unclosed_row = Some(block.row(block.record_of(cell as usize)));
            }
            for number in out.found().awaited_rows.drain(..) {
                let row = self.look_at(number, (block, records)).unwrap_or_default();
                self.awaited.entry(number).or_insert(row);
            }
        }
        let mut violations = std::mem::take(&mut out.found().unjudged);
        violations.sort_by(|a, b| match (&a.finding, &b.finding) {
            (Some(a), Some(b)) => compare(a, b),
            _ => a.spot().cmp(&b.spot()),
        });
        let (mut violations, mut first_taken) = (violations.into_iter().peekable(), None);
        while let Some(number) = violations.peek().map(|next| next.row) {
            let awaited = self.awaited.remove(&number);
            let was_awaited = awaited.is_some();
            let mut row = awaited.or_else(|| self.look_at(number, rows?));
            while let Some(violation) = violations.next_if(|next| next.row == number) {
                let row = row.as_mut().filter(|_| violation.subject != Subject::Table);
                let ids = self.identify(&violation, row.as_deref());
                // An allowance makes warnings, which `--deny-warnings` would turn back.
                if let Some(row) = row
                    && !self.listing.deny_warnings
                    && let Some(allowance) = (self.find_allowance)(&violation)
                {
                    first_taken.get_or_insert(violation.spot());
                    self.charge(allowance, row, ids, violation, out);
                } else if let Some(violation) = self.offer(ids, violation) {
                    out.found().tally.add_value_of(&violation);
                    out.uphold(violation);
                    if self.stops_at_first {
                        return first_taken;
                    }
                }
            }
            if was_awaited {
                self.awaited.extend(row.map(|row| (number, row)));
            }
        }
        first_taken
    }

    /// Fetches the awaited rows on which `out` has violations, now that the file has ended.
    pub(crate) fn recall_awaited(&mut self, out: &mut Findings) {
        let wanted =
            HashSet::<u64>::from_iter(out.found().unjudged.iter().map(|violation| violation.row));
        let mut earlier = std::mem::take(&mut self.awaited_earlier).read();
        while let Some(record) = earlier.next().filter(|_| !wanted.is_empty()) {
            let (number, row) = decode(record.note);
            self.awaited.extend(wanted.contains(&number).then_some((number, row)));
        }
    }

    pub(crate) fn spill(&mut self, disk: &Disk) {
        self.awaited_earlier.spill(disk);
    }

    /// `None` if the block has no such row.
    fn look_at(&self, number: u64, (block, records): (&Block, &Records)) -> Option<SeenRow> {
        let record = usize::try_from(number.checked_sub(block.origin.row)?).ok()?;
        if record >= block.len() || block.row(record) != number {
            return None;
        }
        let has_digest =
            self.matcher.is_some() && records.blank.binary_search(&(record as u32)).is_err();
        let digest = has_digest.then(|| digest_of(block.cells(record)));
        Some(SeenRow { digest, counted_in: BTreeSet::new() })
    }

    /// `None` if no baseline can accept the violation.
    fn identify(&self, violation: &Violation, row: Option<&SeenRow>) -> Option<Fingerprints> {
        let matcher = self.matcher.as_ref().filter(|_| self.unclosed_row != Some(violation.row))?;
        let digest = match violation.subject {
            Subject::Key(digest) => Some(digest),
            _ => row.and_then(|row| row.digest),
        };
        Some(matcher.identify(violation.finding.as_ref()?, digest, self.layout))
    }

    /// Hands back a violation that the baseline does not accept.
    fn offer(&mut self, ids: Option<Fingerprints>, violation: Violation) -> Option<Violation> {
        match (&mut self.matcher, ids) {
            (Some(matcher), Some(ids)) => matcher.offer(ids, violation),
            _ => Some(violation),
        }
    }

    fn charge(
        &mut self,
        (allowance, column): (&'a Allowance, Option<u64>),
        row: &mut SeenRow,
        ids: Option<Fingerprints>,
        violation: Violation,
        out: &mut Findings,
    ) {
        let (key, number) = ((allowance.id, column), self.budgets.len() as u64 + 1);
        let budget = self.budgets.entry(key).or_insert_with(|| Budget {
            number,
            allowance,
            failing_rows: 0,
            groups: HashMap::new(),
            within: Outcome::new(self.listing),
            past: Outcome::new(self.listing),
            known: Vec::new(),
            known_bytes: 0,
        });
        budget.failing_rows += u64::from(row.counted_in.insert(key));
        if let (Subject::Group(at), RowLimit::Billionths(_)) = (violation.subject, allowance.limit)
        {
            budget.groups.insert(violation.row, out.found().verdicts.groups[at].len() as u64);
        }
        budget.within.add(Violation { severity: Severity::Warning, ..violation.clone() });
        let violation = Violation { allowance: budget.number, ..violation };
        match ids.filter(|ids| self.matcher.as_ref().is_some_and(|all| all.would_accept(ids))) {
            Some(ids) => {
                budget.known_bytes += violation.memory();
                out.found().verdicts.awaited_rows.push(violation.row);
                budget.known.push((ids, violation));
            }
            None => {
                out.tell_sinks(&violation);
                budget.past.add(violation);
            }
        }
    }

    /// Gives `out` what the allowances took, now that the file is known to have `rows` rows.
    pub(crate) fn settle(&mut self, rows: u64, out: &mut Findings) {
        for budget in std::mem::take(&mut self.budgets).into_values() {
            let Budget { number, allowance, failing_rows, within, mut past, known, .. } = budget;
            let in_groups = budget.groups.values().sum::<u64>();
            let failing_rows = failing_rows + in_groups.min(rows.saturating_sub(failing_rows));
            let limit = allowance.limit.of(rows);
            let (Outcome { mut list, tally }, verdict) = if failing_rows <= limit {
                (within, "within")
            } else {
                for violation in
                    known.into_iter().filter_map(|(ids, known)| self.offer(Some(ids), known))
                {
                    out.tell_sinks(&violation);
                    past.add(violation);
                }
                out.found().verdicts.exceeded.push(number);
                (past, "more than")
            };
            let (rows, text) = (counted(rows, "row"), &allowance.text);
            list.add_hint(&format!(
                "{failing_rows} of {rows} failed, {verdict} the {limit} that `allow = {text}` lets fail"
            ));
            out.found().list.merge(list);
            out.found().tally.merge(tally);
        }
    }

    /// The bytes that grow with the file.
    pub(crate) fn memory(&self) -> usize {
        let of_budget = |budget: &Budget| {
            budget.known_bytes + budget.within.list.memory() + budget.past.list.memory()
        };
        self.budgets.values().map(of_budget).sum::<usize>()
            + self.awaited_earlier.memory()
            + self.matcher.as_ref().map_or(0, Matcher::memory)
    }

    /// Adds what the baseline accepted. `is_cut_short` says whether `--fail-fast` dropped anything.
    pub(crate) fn close(self, result: &mut FileResult, is_cut_short: bool) {
        if let Some(matcher) = self.matcher {
            matcher.close(result, !is_cut_short && self.unclosed_row.is_none());
        }
    }
}
