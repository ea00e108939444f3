//! What a descriptor says of one table, and a schema that stands alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Notes, fields, foreign, json};
use crate::document::{Document, Node};
use crate::engine::CheckRules;
use crate::findings::About;
use crate::plan::{HeaderSlot, Lookup, RowPolicy};
use crate::read::ReadOptions;
use crate::result::Severity;

/// What a schema, or a package's resource, adds to a file's plan.
#[derive(Clone, Default)]
pub(crate) struct Schema {
    /// The file that it came from, as results name it.
    pub name: String,
    /// That file, unless it is a package.
    pub file: Option<PathBuf>,
    pub checks: Vec<Arc<CheckRules>>,
    pub options: ReadOptions,
    pub policy: RowPolicy,
    pub notes: Vec<(&'static About, String)>,
    pub lookups: Vec<(Arc<Lookup>, String)>,
    /// The names in the first part of the resource, if the file is a later one.
    pub inherited_names: Option<HeaderSlot>,
    /// Whether the `missing` beside it in a rules file applies, as it cannot list markers itself.
    pub takes_markers: bool,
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
        let root = foreign::parse(&document).map_err(|mistake| document.brief(&mistake))?;
        if json::is_json_schema(&root) {
            let (check, policy) = json::translate(&root, severity, &mut notes)
                .map_err(|mistake| document.brief(&mistake))?;

            return Ok(Schema {
                name,
                file: Some(path.into()),
                options: ReadOptions { keeps_empty_objects: true, ..standard_options(&root) },
                checks: vec![Arc::new(check)],
                policy,
                notes: notes.into_list(),
                takes_markers: true,
                ..Schema::default()
            });
        }
        let (mut check, foreign_keys) = fields::translate(&root, false, None, &mut notes)
            .map_err(|mistake| document.brief(&mistake))?;
        for key in foreign_keys {
            let resource = key.resource.unwrap_or_default();
            let message = format!(
                "the foreign key to the resource {resource:?} can only be checked within its package"
            );
            notes.unsupported(&key.span, message);
        }
        check.severity = severity;
        Ok(Schema {
            name,
            file: Some(path.into()),
            options: standard_options(&root),
            checks: vec![Arc::new(check)],
            policy: standard_policy(severity != Some(Severity::Warning)),
            notes: notes.into_list(),
            ..Schema::default()
        })
    }
}

/// The standard expects a header, and leaves nothing but the delimiter open.
pub(super) fn standard_options(schema: &Node) -> ReadOptions {
    ReadOptions {
        header: Some(true),
        // The one column of a table may be full of any mark.
        guess_delimiter: fields::has_one_column(schema).then_some(false),
        guess_layout: Some(false),
        ..ReadOptions::default()
    }
}

/// As in Frictionless, a table may have no rows, and a blank row counts wherever it is.
pub(super) fn standard_policy(blank_rows_are_errors: bool) -> RowPolicy {
    RowPolicy { blank_rows_are_errors, allows_header_only: true, ..RowPolicy::default() }
}
