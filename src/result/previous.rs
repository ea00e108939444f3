//! What a table was compared with.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::words::counted;

/// Where a table's previous version was looked for, and what was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreviousVersion {
    pub(crate) from: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    History,
    Series,
}

impl PreviousVersion {
    /// Whether it is the table before this one in a series, and not the table's own past.
    pub fn is_series(&self) -> bool {
        self.from == Origin::Series
    }

    /// The commit, such as `HEAD (1a2b3c4)`, or the folder of
    /// [`Checker::previous`](crate::Checker::previous). `None` for a series, and if there is no
    /// earlier commit.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The path of the old table. `None` if this table is new, or the first of its series.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }
}

/// What the tables of a run were compared with.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PreviousTotals {
    versions: BTreeSet<String>,
    new: u64,
    has_series: bool,
}

impl PreviousTotals {
    pub(super) fn add(&mut self, previous: &PreviousVersion) {
        if previous.is_series() {
            self.has_series = true;
            return;
        }
        self.new += u64::from(previous.path.is_none());
        if let Some(version) = previous.version().filter(|&name| !self.versions.contains(name)) {
            self.versions.insert(version.into());
        }
    }

    /// For the end of a report.
    pub(crate) fn sentences(&self) -> Vec<String> {
        let versions = Vec::from_iter(self.versions.iter().map(String::as_str)).join(" and ");
        let verb = if self.new == 1 { "is" } else { "are" };
        let new = format!("{} {verb} new", counted(self.new, "table"));
        let history = match (versions.is_empty(), self.new) {
            (true, 0) => None,
            (true, _) => Some(format!("there is no earlier commit to compare with, so {new}")),
            (false, 0) => Some(format!("compared with {versions}")),
            (false, _) => Some(format!("compared with {versions}; {new}")),
        };
        let series = "compared each table of a series with the one before it";
        history.into_iter().chain(self.has_series.then(|| series.into())).collect()
    }
}
