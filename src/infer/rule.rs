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
        Bounds::new(if min > 0.0 { min } else { f64::NAN }, if max < 1.0 { max } else { f64::NAN })
    }
}
