//! What one column holds, as an audit reports it.

use serde::{Deserialize, Serialize};

/// The profile of one column. Its values are text, as a finding's are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColumnSummary {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) missing: u64,
    pub(crate) distinct: u64,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub(crate) more_distinct: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) min: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) max: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) median: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) histogram: Vec<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) commonest: Vec<(String, u64)>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub(crate) other_type: u64,
    /// Beside a histogram: the commonest values that are no numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) commonest_words: Vec<(String, u64)>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub(crate) findings: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) estimated: Vec<Figure>,
}

/// What may be an estimate in a long column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Figure {
    Median,
    Histogram,
    /// The counts of the commonest values, or words. They may be too low, but never too high.
    Commonest,
}

impl ColumnSummary {
    /// The column's name in the header.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What nine in ten of its values are: `integer`, `number`, `date` (or a time), or else `text`.
    /// A column with no value is `empty`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The cells that are empty, or hold a marker such as `NA`.
    pub fn missing(&self) -> u64 {
        self.missing
    }

    /// The cells of a column of numbers or dates that hold something else, and are not missing.
    pub fn other_type(&self) -> u64 {
        self.other_type
    }

    /// The number of findings on its cells, listed or not.
    pub fn findings(&self) -> u64 {
        self.findings
    }

    /// Whether the median, the histogram or the count of a common value is an estimate.
    pub fn has_estimates(&self) -> bool {
        !self.estimated.is_empty()
    }

    /// The number of different values that were counted.
    pub fn distinct(&self) -> u64 {
        self.distinct
    }

    /// Whether there are more different values than were [counted](Self::distinct).
    pub fn more_distinct(&self) -> bool {
        self.more_distinct
    }

    /// The lowest number, or the earliest ISO 8601 date.
    pub fn min(&self) -> Option<&str> {
        self.min.as_deref()
    }

    /// The highest number, or the latest ISO 8601 date.
    pub fn max(&self) -> Option<&str> {
        self.max.as_deref()
    }

    /// The middle number. It may be [an estimate](Self::has_estimates).
    pub fn median(&self) -> Option<&str> {
        self.median.as_deref()
    }

    /// How many numbers lie in each of ten equal steps from the lowest to the highest. It may be
    /// [an estimate](Self::has_estimates).
    pub fn histogram(&self) -> &[u64] {
        &self.histogram
    }

    /// Up to five of the commonest values with their counts, for a column with no histogram.
    pub fn commonest(&self) -> impl Iterator<Item = (&str, u64)> {
        self.commonest.iter().map(|(value, count)| (value.as_str(), *count))
    }
}
