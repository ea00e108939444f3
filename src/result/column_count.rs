//! The findings of a column that `--max-findings` has cut.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Severity;

/// All findings of one rule, severity and column, listed or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ColumnCount {
    pub rule: Cow<'static, str>,
    pub severity: Severity,
    /// `None` for findings about whole rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column_name: Option<String>,
    pub count: u64,
    /// Empty unless the values of all its cells were counted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commonest: Vec<(String, u64)>,
}
