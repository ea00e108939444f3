//! `references`: values that must appear in another file, or in other columns of the same one.

mod other_file;
mod referent;
mod same_file;

use std::sync::Arc;

use other_file::SpilledKeys;
use referent::REFERENCE;
pub(crate) use referent::{Reference, Referent};
use same_file::SameFile;

use crate::document::{Mistake, Node};
use crate::engine::{CheckRules, RowBatch, Rule, Tracker};
use crate::findings::Findings;
use crate::plan::{ColumnRef, FileReference, KeyFilter, Selector, Sibling, Wanted};
use crate::rules::{Family, Key, Scope, Section, when};

pub(super) const FAMILY: Family = Family {
    rules: &[&REFERENCE],
    keys: &[
        Key::new(
            Scope::Cells,
            "references",
            r#"{"type": "object", "required": ["column"], "oneOf": [{"required": ["file"]}, {"required": ["files"]}, {"required": ["sibling"]}], "additionalProperties": false, "properties": {"file": {"type": "string"}, "sibling": {"type": "string"}, "where": {"type": "string"}, "files": {"type": ["string", "array"], "items": {"type": "string"}}, "column": {"type": "string"}}}"#,
            "`{ file, column }`: each value appears in that column of that file. With `files`, a glob or a list of them, in any file that matches. With `sibling`, in the table of that name beside this one. `where` is an expression that chooses the rows which count.",
        ),
        Key::new(
            Scope::Check,
            "references",
            r##"{"type": ["object", "array"], "items": {"$ref": "#/definitions/check/properties/references"}, "if": {"type": "object"}, "then": {"required": ["columns"], "oneOf": [{"required": ["file"]}, {"required": ["files"]}, {"required": ["sibling"]}], "additionalProperties": false, "properties": {"file": {"type": "string"}, "sibling": {"type": "string"}, "where": {"type": "string"}, "files": {"type": ["string", "array"], "items": {"type": "string"}}, "columns": {"type": "array", "minItems": 1, "items": {"type": "string"}}, "to": {"type": "array", "minItems": 1, "items": {"type": "string"}}}}}"##,
            "`{ columns, file, to }`, or a list of those: the values in `columns` appear together in the columns `to` of that file. `to` is needed only if the names differ, and `files`, `sibling` and `where` are as under a column.",
        ),
    ],
    read,
};

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("references") else { return Ok(()) };
    if section.scope == Scope::Cells {
        node.allow_only(&["file", "files", "sibling", "where", "column"])?;
        let to = std::slice::from_ref(node.require("column")?);
        return refer(section, node, vec![section.target], to);
    }
    for key in node.one_or_more()? {
        key.allow_only(&["file", "files", "sibling", "where", "columns", "to"]).map_err(
            |mistake| {
                if key.get("column").is_some() {
                    mistake.help(
                        "a key here has `columns`; for one column, use column.NAME.references",
                    )
                } else {
                    mistake
                }
            },
        )?;
        let from = key.require("columns")?.one_or_more()?;
        let to = key.get("to").map_or(Ok(from), Node::one_or_more)?;
        if to.len() != from.len() {
            return Err(key.mistake("`to` must have as many names as `columns`"));
        }
        let from = from.iter().map(|name| section.column(name)).collect::<Result<_, _>>()?;
        refer(section, key, from, to)?;
    }
    Ok(())
}

fn refer(
    section: &mut Section,
    node: &Node,
    from: Vec<ColumnRef>,
    to: &[Node],
) -> Result<(), Mistake> {
    let sibling = node.get("sibling");
    let (file, globs, patterns) = match (node.get("file"), node.get("files")) {
        (Some(_), Some(_)) => return Err(node.mistake("give `file` or `files`, but not both")),
        (Some(_), _) | (_, Some(_)) if sibling.is_some() => {
            return Err(node.mistake("`sibling` takes the place of `file` and `files`"));
        }
        (None, Some(files)) => {
            let patterns = files.one_or_more()?;
            let texts = patterns.iter().map(Node::text).collect::<Result<Vec<_>, _>>()?;
            let globs = Node::globs(patterns)?;
            (texts.join(", "), Some(globs), texts.into_iter().map(Into::into).collect())
        }
        _ => {
            let name = sibling.map_or_else(|| node.require("file")?.text(), read_sibling)?;
            (name.to_owned(), None, Vec::new())
        }
    };
    let names = to.iter().map(Node::text).collect::<Result<Vec<_>, _>>()?;
    let noun = if names.len() == 1 { "column" } else { "columns" };
    let mut described = format!("{noun} \"{}\" of {file}", names.join("\" and \""));
    let condition = node.get("where").map(read_condition).transpose()?;
    described.extend(condition.iter().map(|condition| format!(" where {condition}")));
    let keeps_spaces = section.check.keeps_spaces;
    let condition = condition.map(|text| KeyFilter { text, keeps_spaces });
    if sibling.is_some() {
        let columns = names.into_iter().map(Into::into).collect();
        let sibling = Arc::new(Sibling { name: file, columns, condition });
        section.check.siblings.push(Arc::clone(&sibling));
        section.check.add(Reference { from, to: Referent::Sibling(sibling), described });
        return Ok(());
    }
    let keys = Arc::default();
    let wanted = Wanted::Keys(names.into_iter().map(Selector::parse).collect(), Arc::clone(&keys));
    let span = node.span.clone();
    section.references.push(FileReference { file, globs, patterns, span, condition, wanted });
    section.check.add(Reference { from, to: Referent::Keys(keys), described });
    Ok(())
}

fn read_sibling(node: &Node) -> Result<&str, Mistake> {
    let name = node.text()?;
    if ["", ".", ".."].contains(&name) || name.contains(['/', '\\']) {
        return Err(node
            .mistake("`sibling` is the name of a table, with no folder")
            .help("`file` takes a path"));
    }
    Ok(name)
}

/// Only looks for mistakes: the expression is compiled again for the table that it is about.
fn read_condition(node: &Node) -> Result<String, Mistake> {
    let mut check = CheckRules::default();
    when::read_expression(node, &mut check)?;
    if check.comparison.is_some() {
        return Err(node.mistake("`where` cannot look at the previous version"));
    }
    Ok(check.condition.clone())
}

impl Rule for Reference {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        other_file::check_in_memory(self, batch, out);
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(match &self.to {
            Referent::SameFile(to) => Box::new(SameFile::new(self, to)),
            _ => Box::new(SpilledKeys::new(self)),
        })
    }

    fn allows_folding(&self) -> bool {
        !matches!(self.to, Referent::SameFile(_))
    }
}
