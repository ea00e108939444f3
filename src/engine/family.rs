//! What a family of rules says about itself.

use super::Section;
use crate::document::Mistake;
use crate::result::Severity;

pub(crate) struct Family {
    pub rules: &'static [&'static About],
    pub keys: &'static [Key],
    /// Called for each section of a check that has any of `keys`.
    pub read: fn(&mut Section) -> Result<(), Mistake>,
}

impl Family {
    /// Rules that always apply, and so have no keys.
    pub(crate) const WITHOUT_KEYS: Family = Family { rules: &[], keys: &[], read: |_| Ok(()) };
}

/// A key of the rules file.
#[derive(Clone, Copy)]
pub(crate) struct Key {
    pub scope: Scope,
    pub name: &'static str,
    /// The JSON Schema of its value.
    pub schema: &'static str,
    pub help: &'static str,
}

impl Key {
    pub(crate) const fn new(
        scope: Scope,
        name: &'static str,
        schema: &'static str,
        help: &'static str,
    ) -> Key {
        Key { scope, name, schema, help }
    }

    pub(crate) const SWITCH: &str = r#"{"type": "boolean"}"#;
    pub(crate) const COUNT: &str = r#"{"type": "integer", "minimum": 0}"#;
    pub(crate) const TEXT: &str = r#"{"type": "string"}"#;
    pub(crate) const TEXTS: &str = r#"{"type": ["string", "array"], "items": {"type": "string"}}"#;
    pub(crate) const VALUES: &str = r#"{"type": ["string", "number", "boolean", "array"], "items": {"type": ["string", "number", "boolean"]}}"#;
    pub(crate) const VALUE: &str = r#"{"type": ["number", "string"]}"#;
}

/// The table of the rules file in which a key stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scope {
    Top,
    Check,
    /// `cells`, or `column.NAME`.
    Cells,
    Grid,
    EachRow,
    EachColumn,
}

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
    pub example: Example,
}

impl About {
    pub(crate) const fn new(
        id: &'static str,
        summary: &'static str,
        detail: &'static str,
        example: Example,
    ) -> About {
        About { id, summary, detail, severity: Severity::Error, is_fixed: false, example }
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

    pub(crate) const fn beside(self, name: &'static str, text: &'static str) -> Example {
        Example { beside: Some((name, text)), ..self }
    }
}
