//! `fieldsMatch`: how a file's header must relate to the schema's fields.

use std::collections::HashSet;

use super::columns::{self, EXTRA_COLUMN, MISSING_COLUMN};
use crate::document::{Mistake, Node};
use crate::engine::Rule;
use crate::findings::Findings;
use crate::plan::{BoundCheck, Selector};
use crate::result::Finding;
use crate::words::quoted;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Matching {
    Exact,
    Equal,
    Subset,
    Superset,
    Partial,
}

impl Matching {
    pub(crate) fn read(schema: &Node) -> Result<Matching, Mistake> {
        // The published profile has it as a list, against the standard's text.
        let Some(node) = schema.get("fieldsMatch").and_then(|node| node.items().first()) else {
            return Ok(Matching::Exact);
        };
        let names = ["exact", "equal", "subset", "superset", "partial"];
        Ok(match node.one_of(&names, "`fieldsMatch`")? {
            "equal" => Matching::Equal,
            "subset" => Matching::Subset,
            "superset" => Matching::Superset,
            "partial" => Matching::Partial,
            _ => Matching::Exact,
        })
    }
}

pub(crate) struct FieldsMatch {
    pub matching: Matching,
    pub is_required: Vec<bool>,
}

impl Rule for FieldsMatch {
    fn check_header(&self, bound: &BoundCheck, out: &mut Findings) {
        let needs_all =
            matches!(self.matching, Matching::Exact | Matching::Equal | Matching::Subset);
        let found: HashSet<usize> = bound.found().iter().flatten().copied().collect();
        let (mut is_complete, mut misplaced) = (true, None);
        let mut absent = Vec::new();
        for (at, (field, &column)) in bound.check.columns.iter().zip(bound.found()).enumerate() {
            let Selector::Field { name, ignore_case, .. } = &field.selector else { continue };
            let label = column
                .and_then(|column| Some(bound.layout.header.as_ref()?.names[column].as_str()));
            let lacks_all = at == 0 && found.is_empty() && self.matching == Matching::Partial;
            match (column, label) {
                (None, _) if needs_all || self.is_required[at] || lacks_all => {
                    is_complete = false;
                    absent.push((*bound, name.as_str()));
                }
                (_, Some(label))
                    if label != name
                        && !(*ignore_case && label.to_lowercase() == name.to_lowercase()) =>
                {
                    bound.flag_header(out, &MISSING_COLUMN, column, || {
                        let hint = columns::name_difference(name, label, bound.layout);
                        let (name, label) = (quoted(name.as_bytes()), quoted(label.as_bytes()));
                        Finding::new(format!(
                            "the schema has {name} here, but the header has {label}"
                        ))
                        .with_hint(hint)
                    });
                }
                (Some(column), _) if column != at && self.matching == Matching::Exact => {
                    misplaced = misplaced.or(Some((name, at, column)))
                }
                _ => {}
            }
        }
        columns::report_missing(absent, out);
        if !matches!(self.matching, Matching::Subset | Matching::Partial) {
            for column in (0..bound.layout.width).filter(|column| !found.contains(column)) {
                is_complete = false;
                bound.flag_header(out, &EXTRA_COLUMN, Some(column), || {
                    Finding::new(format!("{} is not in the schema", bound.title(column)))
                });
            }
        }
        // One column more or less shifts all that follow, which is no fault of theirs.
        if let Some((name, wanted, column)) =
            misplaced.filter(|_| is_complete && !bound.layout.is_json_lines)
        {
            bound.flag_header(out, &MISSING_COLUMN, Some(wanted), || {
                let (name, column) = (quoted(name.as_bytes()), column + 1);
                Finding::new(format!(
                    "the schema has {name} here, but the file has it in column {column}"
                ))
                .with_hint(Some("\"fieldsMatch\": \"equal\" allows any order"))
            });
        }
    }
}
