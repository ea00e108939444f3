//! A schema's fields and their constraints.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::keys::{self, Constraints, ForeignKey};
use super::pattern::from_xml_schema;
use super::{Notes, foreign, types};
use crate::document::{Data, Mistake, Node};
use crate::engine::CheckRules;
use crate::plan::{Check, Column, ColumnRef, Selector, Typing};
use crate::rules::choices::{Choices, Literal};
use crate::rules::fields_match::{FieldsMatch, Matching};
use crate::rules::length::{ItemCount, Length};
use crate::rules::one_of::OneOf;
use crate::rules::pattern::Pattern;
use crate::rules::range::{Bound, SIDES};
use crate::value::{Kind, Missing, OwnedCell, Value};

pub(super) const SCHEMA_KEYS: &[&str] =
    &["fields", "fieldsMatch", "missingValues", "primaryKey", "uniqueKeys", "foreignKeys"];
const FIELD_KEYS: &[&str] = &[
    "name",
    "type",
    "format",
    "constraints",
    "missingValues",
    "categories",
    "trueValues",
    "falseValues",
    "decimalChar",
    "groupChar",
    "bareNumber",
    "itemType",
    "delimiter",
];
const BOUNDS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const CONSTRAINTS: &[&str] = &[
    "required",
    "unique",
    "enum",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "pattern",
    "jsonSchema",
];

/// Whether the schema allows one column and no other.
pub(super) fn has_one_column(schema: &Node) -> bool {
    schema.get("fields").is_some_and(|fields| fields.items().len() == 1)
        && !matches!(Matching::read(schema), Ok(Matching::Subset | Matching::Partial))
}

/// The schema's check, and the foreign keys that need another resource.
pub(super) fn translate(
    schema: &Node,
    ignore_case: bool,
    parts: Option<&Arc<[PathBuf]>>,
    notes: &mut Notes,
) -> Result<(CheckRules, Vec<ForeignKey>), Mistake> {
    foreign::refuse(schema)?;
    let fields = schema.require("fields")?.list()?;
    notes.near_misses(schema, SCHEMA_KEYS, (&["dialect"], "the resource"));
    let matching = Matching::read(schema)?;
    let missing = Some(missing_values(schema)?.unwrap_or_default());
    let check = Check { missing, ..Check::default() }.into();
    let mut check = CheckRules { check, ..CheckRules::default() };
    let mut constraints = Vec::new();
    for (at, field) in fields.iter().enumerate() {
        notes.near_misses(field, FIELD_KEYS, (CONSTRAINTS, "`constraints`"));
        let name: String = field.require("name")?.text()?.trim().into();
        let (type_name, kind) = types::read(field, notes)?;
        constraints.push(
            Field { node: field, target: ColumnRef::Column(at), type_name, kind: &kind }
                .add_constraints(&mut check, notes)?,
        );
        check.places.entry(Selector::Name(name.clone())).or_insert(at);
        check.columns.push(Column {
            selector: Selector::Field {
                name,
                position: (matching == Matching::Exact).then_some(at),
                ignore_case,
            },
            typing: Typing { declared: Some(kind), ..Typing::default() },
            missing: missing_values(field)?,
        });
    }
    let foreign_keys = keys::translate(schema, &mut constraints, &mut check, parts, notes)?;
    for (field, _) in
        fields.iter().zip(&constraints).filter(|(_, constraints)| !constraints.is_required)
    {
        if let Some(node) = field.get("nullable").filter(|node| matches!(node.switch(), Ok(false)))
        {
            let message = "`nullable` has no effect; did you mean the constraint `required`?";
            notes.unsupported(&node.span, message);
        }
    }
    check.add(FieldsMatch {
        matching,
        is_required: constraints.iter().map(|constraints| constraints.is_required).collect(),
    });
    Ok((check, foreign_keys))
}

fn missing_values(node: &Node) -> Result<Option<Missing>, Mistake> {
    let read = |list: &Node| {
        list.list()?
            .iter()
            .map(|item| item.get("value").unwrap_or(item).scalar().map(Into::into))
            .collect::<Result<_, _>>()
    };
    node.get("missingValues").map(|list| read(list).map(Missing::new)).transpose()
}

fn key_of(cell: &OwnedCell) -> Vec<u8> {
    let mut key = Vec::new();
    cell.cell().write_key(&mut key);
    key
}

struct Field<'a> {
    node: &'a Node,
    target: ColumnRef,
    type_name: &'a str,
    kind: &'a Kind,
}

impl Field<'_> {
    fn add_constraints(
        &self,
        check: &mut CheckRules,
        notes: &mut Notes,
    ) -> Result<Constraints, Mistake> {
        self.note_unchecked(notes)?;
        self.add_bounds(check, notes)?;
        self.add_choices(check, notes)?;
        self.add_length(check, notes)?;
        self.add_pattern(check, notes)?;
        let is_on = |key: &str| self.constraint(key).map_or(Ok(false), Node::switch);
        Ok(Constraints { is_required: is_on("required")?, is_unique: is_on("unique")? })
    }

    fn constraint(&self, key: &str) -> Option<&Node> {
        self.node.get("constraints")?.get(key)
    }

    /// Whether the field has one of `types`. If not, a note says that `key` is not checked.
    fn applies(&self, key: &str, node: &Node, types: &str, notes: &mut Notes) -> bool {
        let applies = types.split(' ').any(|name| name == self.type_name);
        if !applies {
            let message = format!("`{key}` is not checked on a field of type {}", self.type_name);
            notes.unsupported(&node.span, message);
        }
        applies
    }

    fn note_unchecked(&self, notes: &mut Notes) -> Result<(), Mistake> {
        let Some(constraints) = self.node.get("constraints") else { return Ok(()) };
        let keys = constraints.entries()?.iter().map(|(key, _)| key);
        let mut unchecked = notes.near_misses(constraints, CONSTRAINTS, (&[], ""));
        unchecked.extend(keys.filter(|key| matches!(key.text(), Ok("jsonSchema"))));
        for key in unchecked {
            notes
                .unsupported(&key.span, format!("the constraint `{}` is not checked", key.text()?));
        }
        Ok(())
    }

    fn add_bounds(&self, check: &mut CheckRules, notes: &mut Notes) -> Result<(), Mistake> {
        let ordered = "integer number date time datetime year yearmonth duration";
        for (key, (side, is_inclusive)) in BOUNDS.into_iter().zip(SIDES) {
            if let Some(node) = self.constraint(key)
                && self.applies(key, node, ordered, notes)
            {
                let limit = self.literal(node)?;
                check.add(Bound {
                    target: self.target,
                    limit,
                    side,
                    is_inclusive,
                    setting: None,
                    opposite: None,
                });
            }
        }
        Ok(())
    }

    fn add_choices(&self, check: &mut CheckRules, notes: &mut Notes) -> Result<(), Mistake> {
        let types = "string any integer number boolean date time datetime year yearmonth duration";
        if let Some(list) = self.constraint("enum").or(self.node.get("categories"))
            && self.applies("enum` or `categories", list, types, notes)
        {
            let mut listed = Vec::new();
            for item in list.list()? {
                let cell = self.literal(item.get("value").unwrap_or(item))?;
                listed.push(Literal { cell, is_final: true, is_quoted: item.text().is_ok() });
            }
            // If there are both lists, a value must be in both.
            if let Some(categories) = self.node.get("categories") {
                let mut keys = HashSet::new();
                for item in categories.list()? {
                    keys.insert(key_of(&self.literal(item.get("value").unwrap_or(item))?));
                }
                listed.retain(|choice| keys.contains(&key_of(&choice.cell)));
            }
            check.add(OneOf { target: self.target, choices: Choices::new(listed), setting: None });
        }
        Ok(())
    }

    fn add_length(&self, check: &mut CheckRules, notes: &mut Notes) -> Result<(), Mistake> {
        let (min, max) = (self.constraint("minLength"), self.constraint("maxLength"));
        let Some(node) = min.or(max) else { return Ok(()) };
        if !self.applies("minLength` or `maxLength", node, "string any array object list", notes) {
            return Ok(());
        }
        let (min, max) = (min.map_or(Ok(0), Node::count)?, max.map_or(Ok(u64::MAX), Node::count)?);
        if min > max {
            return Err(node.mistake("`minLength` is above `maxLength`"));
        }
        let length = Length { target: self.target, min, max, settings: [None; 2] };
        match self.type_name {
            "string" | "any" => check.add(length),
            "list" => {
                let delimiter = Some(types::list_delimiter(self.node)?.into());
                check.add(ItemCount { length, delimiter });
            }
            _ => check.add(ItemCount { length, delimiter: None }),
        }
        Ok(())
    }

    fn add_pattern(&self, check: &mut CheckRules, notes: &mut Notes) -> Result<(), Mistake> {
        if let Some(node) = self.constraint("pattern")
            && self.applies("pattern", node, "string any", notes)
        {
            match Pattern::new(self.target, &from_xml_schema(node.text()?), node.text()?) {
                Ok(pattern) => check.add(pattern),
                Err(why) if why.contains("not supported") => {
                    notes.unsupported(&node.span, format!("the pattern is not checked, as {why}"))
                }
                Err(why) => return Err(node.mistake(why)),
            }
        }
        Ok(())
    }

    /// A constraint's value: a JSON value of the field's type, or a string spelled as its cells are.
    fn literal(&self, node: &Node) -> Result<OwnedCell, Mistake> {
        let typed = self.kind.parse_literal(node.scalar()?);
        let plain = node.untyped_cell()?;
        let fits = match (self.type_name, plain.value) {
            ("integer" | "number" | "year", value) => value.is_number(),
            ("boolean", Value::Boolean(_))
            | ("date" | "datetime", Value::Date(..))
            | ("time", Value::Time(_)) => true,
            _ => false,
        };
        match (typed.value, &node.data) {
            (Value::Invalid, _) | (_, Data::Number(_) | Data::Switch(_)) if fits => Ok(plain),
            (Value::Invalid, _) => Err(node
                .mistake(format!("this is not a value of the field's type, {}", self.type_name))),
            _ => Ok(typed.into()),
        }
    }
}
