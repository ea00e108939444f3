//! Counts what has changed, and keeps the first few rows of each kind.

use crate::engine::RowBatch;
use crate::hash::stable;
use crate::plan::Previous;
use crate::snapshot::{Copies, RowChange};
use crate::value::{Value, trim};
use crate::words::{SHOWN, shorten};

/// How many rows a finding shows.
pub(super) const EXAMPLES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Added,
    Removed,
    Edited,
    Emptied,
    Changed,
}

impl Kind {
    pub(super) const ALL: [Kind; 5] =
        [Kind::Added, Kind::Removed, Kind::Edited, Kind::Emptied, Kind::Changed];

    pub(super) fn name(self) -> &'static str {
        ["added", "removed", "edited", "emptied", "changed"][self as usize]
    }

    /// The kinds that add up to this one.
    pub(super) fn parts(self) -> &'static [Kind] {
        if self == Kind::Changed { &Kind::ALL[..3] } else { &Kind::ALL[self as usize..][..1] }
    }

    pub(super) fn counts_removed(self) -> bool {
        self.parts().contains(&Kind::Removed)
    }

    /// What a percentage is of: the old rows, or their cells.
    pub(super) fn whole(self, old: &Previous) -> u64 {
        old.selected_rows() * if self == Kind::Emptied { old.width as u64 } else { 1 }
    }
}

#[derive(Default)]
pub(super) struct Tally {
    pub count: u64,
    /// A sum over the rows, so that a baseline accepts these changes and no others.
    pub fingerprint: u64,
    pub examples: Vec<Example>,
}

/// One row that was added, removed or edited.
pub(super) struct Example {
    /// Its entry in the previous version.
    pub old: Option<usize>,
    /// Its cells, in the order of the old columns. A column that is gone is empty.
    pub new: Vec<String>,
    /// The old columns that a finding should name first.
    pub columns: Vec<usize>,
}

/// By kind, but for `changed`.
#[derive(Default)]
pub(super) struct Changes([Tally; 4]);

impl Changes {
    pub(super) fn of(&self, kind: Kind) -> impl Iterator<Item = (Kind, &Tally)> + Clone {
        kind.parts().iter().map(|&part| (part, &self.0[part as usize]))
    }

    pub(super) fn count(&self, kind: Kind) -> u64 {
        self.of(kind).map(|(_, tally)| tally.count).sum()
    }

    fn add(&mut self, kind: Kind, count: usize, hash: u64, example: impl FnOnce() -> Example) {
        let tally = &mut self.0[kind as usize];
        tally.count += count as u64;
        tally.fingerprint = tally.fingerprint.wrapping_add(hash);
        if tally.examples.len() < EXAMPLES {
            tally.examples.push(example());
        }
    }
}

pub(super) struct Counter {
    /// The old rows that no new row has stood for yet.
    unpaired: Copies,
    changes: Changes,
}

impl Counter {
    pub(super) fn new(old: &Previous) -> Counter {
        Counter { unpaired: old.copies.clone(), changes: Changes::default() }
    }

    pub(super) fn add(&mut self, batch: &RowBatch, old: &Previous) {
        for row in 0..batch.len() {
            let entry = match self.unpaired.take(batch.pair(row)) {
                RowChange::Same => continue,
                RowChange::Added => None,
                RowChange::Edited(entry) => Some(entry),
            };
            let text =
                |column: &Option<usize>| column.map_or(&[][..], |at| trim(batch.raw(row, at)));
            let hashes = old.new_columns.iter().map(|column| stable(text(column)));
            let hash = hashes.fold(0, |all: u64, hash| all.wrapping_mul(31).wrapping_add(hash));
            let example = |columns| {
                let new = old.new_columns.iter().map(|column| shorten(text(column), SHOWN));
                Example { old: entry, new: new.collect(), columns }
            };
            if entry.is_none() {
                self.changes.add(Kind::Added, 1, hash, || example(Vec::new()));
                continue;
            }
            self.changes.add(Kind::Edited, 1, hash, || example(Vec::new()));
            let is_empty = |&column: &usize| {
                old.new_columns[column].is_none_or(|at| batch.values(at)[row] == Value::Missing)
            };
            let emptied = Vec::from_iter(batch.filled_before(row).filter(is_empty));
            if !emptied.is_empty() {
                self.changes.add(Kind::Emptied, emptied.len(), hash, || example(emptied));
            }
        }
    }

    /// `names` are those in the new table's header.
    pub(super) fn finish(mut self, old: &Previous, names: &[String]) -> Changes {
        // With no numbers below it, a header is taken for a row.
        if self.unpaired.has(0)
            && old.names.is_empty()
            && !names.is_empty()
            && old.cells_of([0]).get(&0).is_some_and(|cells| names.starts_with(cells))
        {
            self.unpaired.remove(0);
        }
        for entry in self.unpaired.entries() {
            let hash = stable(&old.row_number(entry).to_le_bytes());
            let example = || Example { old: Some(entry), new: Vec::new(), columns: Vec::new() };
            self.changes.add(Kind::Removed, 1, hash, example);
        }
        self.changes
    }
}
