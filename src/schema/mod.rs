//! Frictionless Table Schema and Data Package, translated into the checks that a rules file makes.

mod dialect;
mod fields;
mod foreign;
mod formats;
mod inner_table;
mod keys;
mod letter_case;
mod links;
mod notes;
mod package;
mod pattern;
mod resource;
mod types;

use std::path::Path;
use std::sync::Arc;

use notes::Notes;
pub(crate) use package::Package;

use crate::document::{Document, Node};
use crate::engine::{About, Check, HeaderSlot, Lookup, RowPolicy};
use crate::read::ReadOptions;
use crate::result::Severity;

/// What a schema, or a package's resource, adds to a file's plan.
#[derive(Clone, Default)]
pub(crate) struct Schema {
    /// The file that it came from, as results name it.
    pub name: String,
    pub checks: Vec<Arc<Check>>,
    pub options: ReadOptions,
    pub policy: RowPolicy,
    pub notes: Vec<(&'static About, String)>,
    pub lookups: Vec<(Arc<Lookup>, String)>,
    /// The names in the first part of the resource, if the file is a later one.
    pub inherited_names: Option<HeaderSlot>,
}

impl Schema {
    /// A schema outside any package. The error is ready to print.
    pub(crate) fn load(
        path: &Path,
        name: String,
        severity: Option<Severity>,
    ) -> Result<Schema, String> {
        let document = Document::read(path, &name)?;
        let mut notes = Notes::new(&document);
        let root = document.json().map_err(|mistake| document.brief(&mistake))?;
        let (check, foreign_keys) = fields::translate(&root, false, None, &mut notes)
            .map_err(|mistake| document.brief(&mistake))?;
        for key in foreign_keys {
            let resource = key.resource.unwrap_or_default();
            let message = format!(
                "the foreign key to the resource {resource:?} can only be checked within its package"
            );
            notes.unsupported(&key.span, message);
        }
        Ok(Schema {
            name,
            options: standard_options(&root),
            checks: vec![Arc::new(Check { severity, ..check })],
            policy: standard_policy(severity != Some(Severity::Warning)),
            notes: notes.into_list(),
            lookups: Vec::new(),
            inherited_names: None,
        })
    }
}

/// The standard expects a header, and leaves nothing but the delimiter open.
fn standard_options(schema: &Node) -> ReadOptions {
    ReadOptions {
        header: Some(true),
        // The one column of a table may be full of any mark.
        guess_delimiter: fields::has_one_column(schema).then_some(false),
        guess_layout: Some(false),
        ..ReadOptions::default()
    }
}

/// Whether a package, or a part of one, says that it follows version 2. Only that has `$schema`.
fn is_version_2(node: &Node) -> bool {
    let profile = node.get("$schema").and_then(|url| url.text().ok());
    profile.is_some_and(|url| !url.contains("datapackage.org/profiles/1."))
}

/// As in Frictionless, a table may have no rows, and a blank row counts wherever it is.
fn standard_policy(blank_rows_are_errors: bool) -> RowPolicy {
    RowPolicy { blank_rows_are_errors, allows_header_only: true, ..RowPolicy::default() }
}
