//! What a family of rules says about itself.

use super::section::{Scope, Section};
use crate::document::Mistake;
use crate::findings::About;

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
