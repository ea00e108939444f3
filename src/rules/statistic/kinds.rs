//! The statistics that there are.

use crate::result::Scale;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Statistic {
    MissingShare,
    Distinct,
    Mean,
    Median,
    StandardDeviation,
    InterquartileRange,
    IntegerShare,
    UpperCaseShare,
    MeanLength,
}

impl Statistic {
    /// In the order of the family's keys, each as a message names it.
    pub(super) const ALL: [(Statistic, &str); 9] = [
        (Statistic::MissingShare, "share of missing cells"),
        (Statistic::Distinct, "number of distinct values"),
        (Statistic::Mean, "mean"),
        (Statistic::Median, "median"),
        (Statistic::StandardDeviation, "standard deviation"),
        (Statistic::InterquartileRange, "interquartile range"),
        (Statistic::IntegerShare, "share of whole numbers"),
        (Statistic::UpperCaseShare, "share of values in capitals"),
        (Statistic::MeanLength, "mean length"),
    ];

    pub(super) fn needs_values(self) -> bool {
        !matches!(self, Statistic::MissingShare | Statistic::Distinct)
    }

    pub(super) fn needs_numbers(self) -> bool {
        self.needs_values() && !matches!(self, Statistic::UpperCaseShare | Statistic::MeanLength)
    }

    pub(super) fn scale(self) -> Scale {
        match self {
            Statistic::Mean | Statistic::Median | Statistic::MeanLength => Scale::Level,
            Statistic::StandardDeviation | Statistic::InterquartileRange => Scale::Spread,
            Statistic::Distinct => Scale::Distinct,
            Statistic::MissingShare | Statistic::IntegerShare | Statistic::UpperCaseShare => {
                Scale::Share
            }
        }
    }

    pub(super) fn is_share(self) -> bool {
        matches!(
            self,
            Statistic::MissingShare | Statistic::IntegerShare | Statistic::UpperCaseShare
        )
    }
}
