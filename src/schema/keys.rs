//! A schema's primary, unique and foreign keys.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::Notes;
use crate::document::{Mistake, Node};
use crate::engine::CheckRules;
use crate::plan::{ColumnRef, DatasetKey, KeySlot, Selector};
use crate::rules::across_files;
use crate::rules::reference::{Reference, Referent};
use crate::rules::required::Required;
use crate::rules::unique::Unique;

/// The constraints that a key can imply too, and so are added only once all keys are known.
#[derive(Default)]
pub(super) struct Constraints {
    pub is_required: bool,
    pub is_unique: bool,
}

/// A foreign key to a named resource, whose rule is added once the package is known.
pub(super) struct ForeignKey {
    pub span: Range<usize>,
    /// `None` for the parts of the same one.
    pub resource: Option<String>,
    pub from: Vec<ColumnRef>,
    pub to: Vec<String>,
}

impl ForeignKey {
    /// Adds the rule, and returns where the other resource's keys are to go.
    pub(super) fn add_to(&self, check: &mut CheckRules) -> KeySlot {
        let keys = KeySlot::default();
        let resource = match &self.resource {
            Some(name) => format!("the resource \"{name}\""),
            None => "this resource".into(),
        };
        let described = format!("\"{}\" of {resource}", self.to.join("\" with \""));
        let (from, to) = (self.from.clone(), Referent::Keys(Arc::clone(&keys)));
        check.add(Reference { from, to, described });
        keys
    }
}

pub(super) fn position(check: &CheckRules, field: &str) -> Option<usize> {
    check.places.get(&Selector::Name(field.trim().into())).copied()
}

/// Version 1 allows one name in place of a list.
fn positions(check: &CheckRules, names: &Node) -> Result<Vec<usize>, Mistake> {
    let find = |name: &Node| {
        let text = name.text()?;
        position(check, text)
            .ok_or_else(|| name.mistake(format!("the schema has no field {text:?}")))
    };
    names.items().iter().map(find).collect()
}

fn targets(positions: Vec<usize>) -> Vec<ColumnRef> {
    positions.into_iter().map(ColumnRef::Column).collect()
}

pub(super) fn translate(
    schema: &Node,
    constraints: &mut [Constraints],
    check: &mut CheckRules,
    parts: Option<&Arc<[PathBuf]>>,
    notes: &mut Notes,
) -> Result<Vec<ForeignKey>, Mistake> {
    let list = |key: &str| schema.get(key).map_or(Ok(&[][..]), Node::list);
    let mut unique: Vec<Vec<usize>> =
        (0..constraints.len()).filter(|&at| constraints[at].is_unique).map(|at| vec![at]).collect();
    if let Some(primary) =
        schema.get("primaryKey").map(|names| positions(check, names)).transpose()?
    {
        primary.iter().for_each(|&at| constraints[at].is_required = true);
        check.unique_keys.push(targets(primary.clone()));
        unique.push(primary);
    }
    for names in list("uniqueKeys")? {
        unique.push(positions(check, names)?);
    }
    unique.sort();
    unique.dedup();
    for key in unique.into_iter().filter(|key| !key.is_empty()).map(targets) {
        if parts.is_some() {
            across_files::add(check, key.clone(), DatasetKey::new(parts.cloned()));
        }
        check.unique_keys.push(key.clone());
        check.add(Unique::Key(key));
    }
    (0..constraints.len())
        .filter(|&at| constraints[at].is_required)
        .for_each(|at| check.add(Required(ColumnRef::Column(at))));

    let mut foreign_keys = Vec::new();
    for key in list("foreignKeys")? {
        let (from, reference) =
            (targets(positions(check, key.require("fields")?)?), key.require("reference")?);
        let resource = reference.get("resource").map_or(Ok(""), Node::text)?;
        let Some(to) = reference.get("fields").filter(|to| !to.items().is_empty()) else {
            let message = "this foreign key names no `fields` to refer to, so it is not checked";
            notes.unsupported(&reference.span, message);
            continue;
        };
        let names = to.items().iter().map(|name| name.text().map(str::to_owned));
        let names = names.collect::<Result<Vec<_>, _>>()?;
        if names.len() != from.len() {
            return Err(to.mistake("a foreign key must refer to as many fields as it has"));
        } else if let Some(package) = reference.get("package").or(reference.get("datapackage"))
            && package.text().is_ok_and(|name| !name.is_empty())
        {
            notes.unsupported(&package.span, "a foreign key into another package is not checked");
        } else if resource.is_empty() && parts.is_none() {
            let described = format!("\"{}\" of this file", names.join("\" with \""));
            let to = Referent::SameFile(targets(positions(check, to)?));
            check.add(Reference { from, to, described });
        } else {
            foreign_keys.push(ForeignKey {
                span: reference.span.clone(),
                resource: Some(resource).filter(|name| !name.is_empty()).map(Into::into),
                from,
                to: names,
            });
        }
    }
    Ok(foreign_keys)
}
