//! The rules that `init` can propose. `render` spells each of them, and `trial` knows its findings.

use crate::value::{Decimal, Kind, Unit};

pub(super) enum Rule {
    NoOtherColumns,
    ColumnOrder,
    /// With the name of the key.
    UniqueAcrossFiles(String),
    /// With its expression.
    Assert(String),

    Rows(Bounds),
    Columns(usize),
    Square,
    Symmetric,
    /// With the text of each cell on it.
    Diagonal(&'static str),
    LabelsMatch,
    Sum(u8),

    Type(Kind, Option<Unit>),
    Required,
    MissingShare(Bounds),
    Unique,
    Range(Bounds),
    /// No date lies before this year.
    FromYear(f64),
    Statistic(Statistic, Bounds),
    OneOf(Vec<String>),
    SpelledAs(Vec<String>),
    Pattern(Pattern),
    /// With the globs of the other table, and the name of its key.
    References(Vec<String>, String),
    /// With the name of the code.
    DeterminedBy(String),
    Below(Relation),
    RightDifferent,

    Change(Change),
    RowsChange(Limit),
    /// With how many rows may break it.
    Previous(Previous, Option<Limit>),
    /// As a share of the old median.
    MedianChange(f64),
    /// With the name of a running total, which may fall in at most half of the rows.
    MostlyRising(String),
}

impl Rule {
    pub(super) fn needs_previous(&self) -> bool {
        matches!(
            self,
            Rule::Change(_)
                | Rule::RowsChange(_)
                | Rule::Previous(..)
                | Rule::MedianChange(_)
                | Rule::MostlyRising(_)
        )
    }
}

/// The most rows, or cells, that may change in each way.
#[derive(Default)]
pub(super) struct Change {
    /// The names of its columns.
    pub key: Vec<String>,
    pub is_series: bool,
    pub is_always_new: bool,
    pub added: Option<Limit>,
    pub removed: Option<Limit>,
    pub edited: Option<Limit>,
    pub emptied: Option<Limit>,
}

impl Change {
    pub(super) fn has_bounds(&self) -> bool {
        self.is_always_new || self.removed.or(self.edited).or(self.emptied).is_some()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Limit {
    Count(u64),
    Share(f64),
}

impl Limit {
    pub(super) fn share_of(self, rows: f64) -> f64 {
        match self {
            Limit::Count(count) => count as f64 / rows,
            Limit::Share(share) => share,
        }
    }
}

/// How a cell relates to its previous version. The numbers are shares of that.
#[derive(PartialEq)]
pub(super) enum Previous {
    Equal,
    NonDecreasing,
    MaxChange(f64),
    MaxDecrease(f64),
}

pub(super) enum Statistic {
    Distinct,
    Median,
    InterquartileRange,
    IntegerShare,
    UpperCaseShare,
    MeanLength,
}

pub(super) struct Pattern {
    pub regex: String,
    /// Whether the codes start alike, so that another column with this pattern may refer to them.
    pub has_prefix: bool,
}

/// How a cell relates to the one above it.
#[derive(PartialEq)]
pub(super) enum Relation {
    Equal,
    Increasing,
    Decreasing,
    NonDecreasing,
    Step(Decimal),
    /// A step in time, such as `1mo`.
    Period(String),
}

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Bounds {
    /// Those of the two that are finite, if any is.
    pub(super) fn new(min: f64, max: f64) -> Option<Bounds> {
        let [min, max] = [min, max].map(|bound| bound.is_finite().then_some(bound));
        min.or(max).and(Some(Bounds { min, max }))
    }

    pub(super) fn at_least(min: f64) -> Option<Bounds> {
        Bounds::new(min, f64::INFINITY)
    }

    /// Leaves out a bound that no share can pass.
    pub(super) fn of_share(min: f64, max: f64) -> Option<Bounds> {
        Bounds::new(
            if min >= 0.001 { min } else { f64::NAN },
            if max < 1.0 { max } else { f64::NAN },
        )
    }
}
