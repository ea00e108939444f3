//! What all rows of a group's files say of its columns, and how much evidence is enough.

use crate::profile::ColumnProfile;

/// Enough to tell whether a column climbs from file to file.
const MAX_LEVELS: usize = 20;
/// From fewer rows than this, whatever holds is as likely to be chance.
pub(crate) const ENOUGH_ROWS: usize = 20;
/// From fewer cells, an exception as rare as one in a thousand may well be still to come.
pub(crate) const SURE_CELLS: u64 = 5000;
/// A longer list of categories is unlikely to be complete.
pub(crate) const MAX_CHOICES: usize = 12;
pub(crate) const MAX_NEAR_MISSES: u64 = 50;

/// Whether so few rows break a rule that they, and not the rule, may be wrong.
pub(crate) fn is_near_miss(faults: u64, rows: u64) -> bool {
    (1..=MAX_NEAR_MISSES).contains(&faults) && faults * 50 <= rows
}

/// The least and the most that a figure was in any one file.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    pub least: f64,
    pub most: f64,
}

impl Spread {
    const NONE: Spread = Spread { least: f64::INFINITY, most: f64::NEG_INFINITY };

    fn of(figure: f64) -> Spread {
        if figure.is_nan() { Spread::NONE } else { Spread { least: figure, most: figure } }
    }

    fn widen(&mut self, other: Spread) {
        self.least = self.least.min(other.least);
        self.most = self.most.max(other.most);
    }

    pub(crate) fn width(self) -> f64 {
        self.most - self.least
    }
}

pub(crate) struct Evidence {
    pub files: usize,
    pub all_rows: u64,
    pub rows: Spread,
    /// Whether each file has more rows than the one before.
    pub is_lengthening: bool,
    pub columns: Vec<ColumnEvidence>,
}

impl Evidence {
    pub(super) fn of_file(profiles: Vec<ColumnProfile>, rows: u64) -> Evidence {
        Evidence {
            files: 1,
            all_rows: rows,
            rows: Spread::of(rows as f64),
            is_lengthening: true,
            columns: profiles.into_iter().map(ColumnEvidence::of_file).collect(),
        }
    }

    pub(super) fn merge(&mut self, next: &Evidence) {
        self.files += next.files;
        self.all_rows += next.all_rows;
        self.is_lengthening &= next.rows.least > self.rows.most;
        self.rows.widen(next.rows);
        self.columns.iter_mut().zip(&next.columns).for_each(|(column, next)| column.merge(next));
    }

    pub(super) fn memory(&self) -> usize {
        self.columns.iter().map(|column| size_of_val(column) + column.profile.memory()).sum()
    }
}

pub(crate) struct ColumnEvidence {
    /// Of all files together.
    pub profile: ColumnProfile,
    /// The count of cells that are sure to be values.
    pub present: Spread,
    /// Reaches from the empty cells alone to all that may stand for no value.
    pub missing_share: Spread,
    /// No more than a profile keeps.
    pub distinct: Spread,
    pub median: Spread,
    pub interquartile_range: Spread,
    pub integer_share: Spread,
    pub upper_case_share: Spread,
    pub mean_length: Spread,
    /// The cells that repeat a value of their own file, estimated from the values that are kept.
    pub repeats: u64,
    /// The first and third quartiles of the first files.
    pub levels: Vec<Spread>,
}

impl ColumnEvidence {
    fn of_file(profile: ColumnProfile) -> ColumnEvidence {
        let numbers = &profile.numbers;
        let placeholders = numbers.placeholders();
        let quantiles = numbers.quantiles(&placeholders);
        let at = |share: f64| quantiles.as_ref().map_or(f64::NAN, |all| all.at(share));
        let stand_ins = count_of(&profile, &placeholders);
        let (cells, filled) = (profile.cells as f64, profile.filled() as f64);
        let present = filled - (profile.markers + stand_ins) as f64;
        let mut missing_share = Spread::of(profile.empty as f64 / cells);
        missing_share.widen(Spread::of(1.0 - present / cells));
        let integers = numbers.integers.saturating_sub(stand_ins);
        ColumnEvidence {
            present: Spread::of(present),
            missing_share,
            distinct: Spread::of(profile.values.len() as f64),
            median: Spread::of(at(0.5)),
            interquartile_range: Spread::of(at(0.75) - at(0.25)),
            integer_share: Spread::of(integers as f64 / (numbers.count - stand_ins) as f64),
            upper_case_share: Spread::of(profile.upper_case as f64 / filled),
            mean_length: Spread::of(profile.characters as f64 / filled),
            repeats: (filled
                * (1.0 - profile.values.len() as f64 / (filled - profile.values.others as f64)))
                .round() as u64,
            levels: vec![Spread { least: at(0.25), most: at(0.75) }],
            profile,
        }
    }

    fn merge(&mut self, next: &ColumnEvidence) {
        self.profile.merge(&next.profile);
        self.present.widen(next.present);
        self.repeats += next.repeats;
        self.missing_share.widen(next.missing_share);
        self.distinct.widen(next.distinct);
        self.median.widen(next.median);
        self.interquartile_range.widen(next.interquartile_range);
        self.integer_share.widen(next.integer_share);
        self.upper_case_share.widen(next.upper_case_share);
        self.mean_length.widen(next.mean_length);
        self.levels.extend(next.levels.iter().take(MAX_LEVELS - self.levels.len()));
    }

    /// The standard error of a share of one half, between today's files and the next one.
    pub(crate) fn noise(&self) -> f64 {
        let all = self.profile.filled() as f64;
        0.5 * (1.0 / self.present.least + 1.0 / all).sqrt()
    }
}

/// How many cells hold one of `extremes`, which are among the column's lowest or highest numbers.
pub(crate) fn count_of(profile: &ColumnProfile, extremes: &[f64]) -> u64 {
    let ends = || profile.numbers.lowest().chain(profile.numbers.highest());
    let found = extremes.iter().filter_map(|&wanted| ends().find(|&(number, _)| number == wanted));
    found.map(|(_, count)| count).sum()
}
