//! What a rule says about itself.

use crate::result::Severity;

/// A rule id, and what it means.
#[derive(Clone, Copy, Debug)]
pub(crate) struct About {
    pub id: &'static str,
    /// One sentence: what must hold.
    pub summary: &'static str,
    pub detail: &'static str,
    pub severity: Severity,
    /// Whether a finding of severity `error` means that rows could not be read, so that no rules
    /// file may lower it.
    pub is_fixed: bool,
    /// Whether the values of its faulty cells are counted, for a report to name the commonest.
    pub counts_values: bool,
    pub example: Example,
}

impl About {
    pub(crate) const fn new(
        id: &'static str,
        summary: &'static str,
        detail: &'static str,
        example: Example,
    ) -> About {
        About {
            id,
            summary,
            detail,
            severity: Severity::Error,
            is_fixed: false,
            counts_values: true,
            example,
        }
    }

    /// For a rule under which any value may pass, if the cell next to it is right.
    pub(crate) const fn of_neighbours(self) -> About {
        About { counts_values: false, ..self }
    }

    pub(crate) const fn warning(self) -> About {
        About { severity: Severity::Warning, ..self }
    }

    pub(crate) const fn fixed(self) -> About {
        About { is_fixed: true, ..self }
    }
}

/// Two versions of a file: one without the finding and one with it. A test runs both.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Example {
    /// The keys of a `[[check]]`.
    pub check: &'static str,
    /// Another file's name and text.
    pub beside: Option<(&'static str, &'static str)>,
    /// The text of the previous version.
    pub previous: Option<&'static str>,
    pub name: &'static str,
    /// The name of the failing version, if that is what is wrong with it.
    pub bad_name: Option<&'static str>,
    pub good: &'static [u8],
    pub bad: &'static [u8],
    /// Whether it needs `--audit`.
    pub is_audited: bool,
}

impl Example {
    pub(crate) const fn new(
        check: &'static str,
        good: &'static [u8],
        bad: &'static [u8],
    ) -> Example {
        Example {
            check,
            beside: None,
            previous: None,
            name: "data.csv",
            bad_name: None,
            good,
            bad,
            is_audited: false,
        }
    }

    pub(crate) const fn audited(self) -> Example {
        Example { is_audited: true, ..self }
    }

    pub(crate) const fn failing_as(self, name: &'static str) -> Example {
        Example { bad_name: Some(name), ..self }
    }

    pub(crate) const fn after(self, previous: &'static str) -> Example {
        Example { previous: Some(previous), ..self }
    }

    pub(crate) const fn beside(self, name: &'static str, text: &'static str) -> Example {
        Example { beside: Some((name, text)), ..self }
    }
}
