//! One thing that is wrong, and where.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Breach;

/// Whether a finding fails its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// A violation: the file fails.
    #[default]
    Error,
    /// The file may still pass.
    Warning,
    /// A violation that a baseline accepts. It is listed only with
    /// [`Checker::show_accepted`](crate::Checker::show_accepted).
    Accepted,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Accepted => "accepted",
        }
    }
}

/// A cell, a row or a whole file. Positions count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) row: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) column: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<String>,
    /// The whole text of a long `other` cell. It is dropped once the finding has its place.
    #[serde(skip)]
    pub(crate) long_text: Option<Box<[u8]>>,
}

impl Place {
    /// The physical line on which the cell starts. A whole file has none.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The row in which a spreadsheet shows the cell. A whole file has none.
    pub fn row(&self) -> Option<u64> {
        self.row
    }

    /// The column in which a spreadsheet shows the cell. A whole row has none.
    pub fn column(&self) -> Option<u64> {
        self.column
    }

    /// The cell's text. A long one is cut, and ends in `…`.
    pub fn value(&self) -> Option<&str> {
        self.value.as_deref()
    }
}

/// A broken rule, or a doubt about how a file was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub(crate) rule: Cow<'static, str>,
    pub(crate) severity: Severity,
    #[serde(flatten)]
    pub(crate) place: Place,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) column_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cell: Option<String>,
    pub(crate) message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) suggestion: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) check_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) other: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) measured: Option<Box<Measured>>,
    /// Its two long cells, cut to where they differ. They are dropped once the excerpt is made.
    #[serde(skip)]
    pub(crate) contrast: Option<Box<[String; 2]>>,
    /// See [`Finding::with_facts`]. Each is followed by a NUL.
    #[serde(skip)]
    pub(crate) facts: Vec<u8>,
    /// If its rule knows which of its findings should be listed first.
    #[serde(skip)]
    pub(crate) rank: Option<u32>,
    /// What the rules would have to say for it to pass. A fault has none.
    #[serde(skip)]
    pub(crate) breach: Option<Box<Breach>>,
}

/// A statistic and its bounds, so that a report can draw them. The numbers are text, as they are exact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Measured {
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// For a baseline: the statistic, the bound that it breaks, and the value with no rounding.
    #[serde(skip)]
    pub exact: String,
}

impl Finding {
    pub(crate) fn new(message: impl Into<String>) -> Finding {
        Finding { message: message.into(), ..Finding::default() }
    }

    pub(crate) fn with_hint(self, hint: Option<impl Into<String>>) -> Finding {
        Finding { hint: self.hint.or(hint.map(Into::into)), ..self }
    }

    pub(crate) fn with_breach(self, breach: Option<Breach>) -> Finding {
        Finding { breach: breach.map(Box::new), ..self }
    }

    pub(crate) fn ranked(self, rank: usize) -> Finding {
        Finding { rank: Some(rank as u32), ..self }
    }

    /// Its breach, which a rule gives before the finding has a column.
    pub(crate) fn placed_breach(&self) -> Option<Breach> {
        let breach = self.breach.as_deref()?.clone();
        Some(Breach { column: self.place.column.unwrap_or(0), ..breach })
    }

    /// Line 0 is the whole file.
    pub(crate) fn on_line(self, line: u64) -> Finding {
        Finding { place: Place { line: (line > 0).then_some(line), ..self.place }, ..self }
    }

    pub(crate) fn with_other(self, other: Place) -> Finding {
        let text = other.long_text.as_deref().or(other.value.as_ref().map(String::as_bytes));
        let finding = self.with_facts(text);
        Finding { other: Some(other), ..finding }
    }

    /// Adds what a baseline needs to tell this fault from another of the same rule id, column and
    /// row: the terms of the rule, such as its bound, and any cell of another row that it read.
    /// Baselines keep their digest, so facts hold no wording, and never change.
    pub(crate) fn with_facts(mut self, facts: impl IntoIterator<Item: AsRef<[u8]>>) -> Finding {
        for fact in facts {
            self.facts.extend_from_slice(fact.as_ref());
            self.facts.push(0);
        }
        self
    }

    /// A result must equal its saved form, which lacks what only a baseline needs.
    pub(crate) fn forget_facts(&mut self) {
        (self.facts, self.rank) = (Vec::new(), None);
        if let Some(measured) = &mut self.measured {
            measured.exact = String::new();
        }
    }

    /// The bytes that it takes in a growing list, and then again in a report.
    pub(crate) fn memory(&self) -> usize {
        let texts = [&self.place.value, &self.column_name, &self.hint, &self.check_message];
        let texts = texts.into_iter().flatten();
        let len = self.message.len() + self.facts.len() + texts.map(String::len).sum::<usize>();
        2 * (size_of::<Finding>() + len)
    }

    /// The rule's id, such as `below-equal`.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// Whether this fails the file.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Where it is. A rule about two cells is placed on the later one.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The earlier cell, for a rule about two.
    pub fn other(&self) -> Option<&Place> {
        self.other.as_ref()
    }

    /// What the cell should be, if an audit can tell.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }

    /// The column's name in the header.
    pub fn column_name(&self) -> Option<&str> {
        self.column_name.as_deref()
    }

    /// The cell's name in a sheet, such as `C5`. The message then starts with it.
    pub fn cell(&self) -> Option<&str> {
        self.cell.as_deref()
    }

    /// What is wrong, for a person. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The `message` of the check that found it, if that has one. The [message](Self::message) ends with it.
    pub fn check_message(&self) -> Option<&str> {
        self.check_message.as_deref()
    }

    /// Ends the message with the check's own. A baseline must have judged the finding by then.
    pub(crate) fn append_check_message(&mut self) {
        if let Some(own) = &self.check_message {
            self.message += &format!(" ({own})");
        }
    }

    /// The likely cause, and the fix.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}

/// How many findings of one rule, severity and column are counted but not listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unlisted {
    pub rule: Cow<'static, str>,
    pub severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u64>,
    pub count: u64,
}
