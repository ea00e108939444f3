//! Finds the columns that identify a row in both versions.

use foldhash::{HashMap, HashSet};

use super::columns::Columns;
use super::sample::Sample;
use crate::words::words_of;

/// For keys of one to four columns: among how many of the first columns they are sought.
const CANDIDATES: [usize; 4] = [50, 12, 8, 7];

/// The last words of names whose numbers label a row, and measure nothing.
const LABELS: [&str; 16] = [
    "id",
    "key",
    "code",
    "no",
    "nr",
    "number",
    "sku",
    "zip",
    "fips",
    "isbn",
    "year",
    "month",
    "week",
    "day",
    "date",
    "timestamp",
];

pub(super) enum Search {
    /// With its new columns.
    Found(Vec<usize>),
    /// Some columns are unique, but pair too few of these rows.
    Unpaired,
    NothingUnique,
}

#[derive(Clone, Copy)]
struct Candidate {
    old: usize,
    new: usize,
    is_label: bool,
    counts_rows: bool,
    /// Whether it can be a key by itself.
    stands_alone: bool,
}

pub(super) fn find(old: &Sample, new: &Sample, columns: &Columns) -> Search {
    let candidates = columns.shared().filter_map(|places| candidate(places, old, new, columns));
    let candidates = Vec::from_iter(candidates.take(CANDIDATES[0]));
    let mut outcome = Search::NothingUnique;
    for (size, most) in (1..).zip(CANDIDATES) {
        let keys = combinations(&candidates[..most.min(candidates.len())], size).into_iter();
        let keys = keys.filter(|key| key.iter().any(|column| column.stands_alone));
        let unique = Vec::from_iter(keys.filter_map(|key| Some((paired(&key, old, new)?, key))));
        let Some(best) = unique.iter().map(|(paired, _)| *paired).max() else { continue };
        outcome = Search::Unpaired;
        if best == 0 || best * 2 < old.rows().min(new.rows()) {
            continue;
        }
        // Of keys that pair about as many rows, the one that looks most like a key wins.
        let good = unique.iter().filter(|(paired, _)| paired * 5 >= best * 4);
        let doubt = |column: &Candidate| match (column.is_label, column.counts_rows) {
            (true, _) => 0,
            (false, false) => 1,
            (false, true) => 2,
        };
        if let Some((_, key)) = good.min_by_key(|(_, key)| key.iter().map(doubt).sum::<u32>()) {
            return Search::Found(key.iter().map(|column| column.new).collect());
        }
    }
    outcome
}

/// `None` for a measurement, and for a row number that shifts.
fn candidate(
    (from, to): (usize, usize),
    old: &Sample,
    new: &Sample,
    columns: &Columns,
) -> Option<Candidate> {
    let (before, after) = (&old.columns[from], &new.columns[to]);
    let last_word = new.head.names.get(to).and_then(|name| words_of(name).pop());
    let is_label = last_word.is_some_and(|word| LABELS.contains(&word.as_str()));
    let counts_rows = before.counts_rows() && after.counts_rows();
    let has_fractions = before.has_fractions || after.has_fractions;
    let stands_alone = is_label || (!has_fractions && (to == 0 || after.has_text));
    // Whole numbers that repeat, such as the trials of an experiment, may be a part of a key.
    let is_level = || {
        let distinct = HashSet::from_iter(&after.hashes).len();
        !has_fractions && to + 1 < new.head.width && distinct < new.rows()
    };
    let is_usable = (stands_alone || is_level()) && !(counts_rows && shifts(to, old, new, columns));
    is_usable.then_some(Candidate { old: from, new: to, is_label, counts_rows, stands_alone })
}

/// Whether rows that are otherwise the same have got other numbers in the new column `counter`.
fn shifts(counter: usize, old: &Sample, new: &Sample, columns: &Columns) -> bool {
    let (before, after) = columns.shared().filter(|&(_, new)| new != counter).unzip();
    // A row that repeats could have come from anywhere.
    let mut places = HashMap::default();
    for (row, hash) in old.joint(before).enumerate() {
        places.entry(hash).and_modify(|place| *place = None).or_insert(Some(row));
    }
    let origins = Vec::from_iter(new.joint(after).map(|hash| places.get(&hash).copied().flatten()));
    let known = || origins.iter().enumerate().filter_map(|(row, from)| Some((row, (*from)?)));
    let moved = || known().filter(|(row, from)| row != from);
    moved().count() * 2 > known().count()
        || moved().any(|(row, from)| origins.get(row + 1) == Some(&Some(from + 1)))
}

/// How many rows `key` pairs, or `None` if it repeats.
fn paired(key: &[Candidate], old: &Sample, new: &Sample) -> Option<usize> {
    let distinct = |sample: &Sample, columns| {
        let mut seen = HashSet::default();
        let is_unique = sample.joint(columns).all(|hash| seen.insert(hash));
        is_unique.then_some(seen)
    };
    let (before, after) = key.iter().map(|column| (column.old, column.new)).unzip();
    Some(distinct(old, before)?.intersection(&distinct(new, after)?).count())
}

/// Those with the first columns come first.
fn combinations(columns: &[Candidate], size: usize) -> Vec<Vec<Candidate>> {
    if size == 0 {
        return vec![Vec::new()];
    }
    let starting_at = |at: usize| {
        let rests = combinations(&columns[at + 1..], size - 1).into_iter();
        rests.map(move |rest| [&columns[at..=at], &rest].concat())
    };
    (0..columns.len()).flat_map(starting_at).collect()
}
