//! Turns the schema of a row into ordinary rules, for each property that has only one type.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::engine::{CheckRules, Rule};
use crate::plan::{ColumnRef, Selector};
use crate::rules::choices::{Choices, Literal};
use crate::rules::length::Length;
use crate::rules::one_of::OneOf;
use crate::rules::range::Bound;
use crate::rules::required::Required;
use crate::rules::subschema::{
    Counted, EachCell, EachRow, Instance, Keyword, Properties, Reading, Subschema, Types,
    WithMessage,
};
use crate::value::Kind;

pub(super) fn column(check: &mut CheckRules, name: &str) -> ColumnRef {
    check.column(Selector::Field { name: name.into(), position: None, ignore_case: false })
}

pub(super) fn add_rules(row: &Arc<Subschema>, check: &mut CheckRules) {
    check.typing(ColumnRef::Cells);
    let mut plain = BTreeMap::new();
    for name in row.names() {
        let target = column(check, name);
        let types = row.allowed(&[name]) & Types::NOT_NULL;
        let (types, kind) = match types {
            Types::STRING => (types, Kind::Verbatim),
            Types::BOOLEAN => (types, Kind::Boolean),
            Types::INTEGER => (types, Kind::Integer),
            Types::NUMBER => (types, Kind::Number),
            _ => continue,
        };
        check.typing(target).declared = Some(kind);
        plain.insert(
            name,
            Plain { target, types, is_required: false, schema: Subschema::default() },
        );
    }

    let mut rest = Subschema::default();
    flatten(row, Types::OBJECT, &mut rest);
    let mut required = Vec::new();
    rest.keywords.retain_mut(|keyword| match keyword {
        Keyword::Required(name) => {
            required.push(name.clone());
            plain.get_mut(name.as_str()).map(|column| column.is_required = true).is_none()
        }
        Keyword::Properties(properties) => {
            for (name, schema) in &mut properties.named {
                if let Some(column) = plain.get_mut(name.as_str()) {
                    // The name stays, since `additionalProperties` is for all others.
                    let own: Arc<Subschema> = std::mem::take(schema);
                    flatten(&own, column.types, &mut column.schema);
                }
            }
            true
        }
        _ => true,
    });
    for (name, column) in plain {
        column.add_rules(Reading::new(row, &[name]), check);
    }
    required.sort_unstable();
    required.dedup();
    check.add(EachRow::new(Arc::clone(row), rest, required));
}

/// Adds to `flat` all keywords that apply where `schema` does, to a value of these `types`.
fn flatten(schema: &Subschema, types: Types, flat: &mut Subschema) {
    flat.message = flat.message.take().or(schema.message.clone());
    for keyword in &schema.keywords {
        let only = match keyword {
            Keyword::Type(own) if *own & types == types => continue,
            Keyword::Also(part) => Some(part),
            // As in the common choice between one type and null.
            Keyword::AnyOf(parts) | Keyword::OneOf(parts) => {
                let mut possible = parts.iter().filter(|part| part.allowed(&[]).meets(types));
                possible.next().filter(|_| possible.next().is_none())
            }
            _ => None,
        };
        if let Some(part) = only.filter(|part| !has_unevaluated(part)) {
            flatten(part, types, flat);
        } else if let Some(part) = only.and_then(|part| without_unevaluated(part)) {
            flatten(&part, types, flat);
        } else {
            flat.keywords.push(keyword.clone());
        }
    }
}

/// The same schema with `additionalProperties` in place of `unevaluatedProperties`, if the same
/// properties are evaluated in every row.
fn without_unevaluated(schema: &Subschema) -> Option<Subschema> {
    let (mut open, mut known) = (schema.clone(), Properties::default());
    let at = open.keywords.iter().position(|own| matches!(own, Keyword::Unevaluated(_)))?;
    let Keyword::Unevaluated(others) = open.keywords.remove(at) else { return None };
    let mut waiting = Vec::from_iter(&open.keywords);
    while let Some(keyword) = waiting.pop() {
        match keyword {
            Keyword::Also(part) => waiting.extend(&part.keywords),
            Keyword::Properties(Properties { named, patterns, others: None }) => {
                known.named.extend(named.keys().map(|name| (name.clone(), Arc::default())));
                known
                    .patterns
                    .extend(patterns.iter().map(|(own, _)| (own.clone(), Arc::default())));
            }
            Keyword::Type(_) | Keyword::Required(_) | Keyword::Count(..) | Keyword::Not(_) => {}
            _ => return None,
        }
    }
    open.keywords.push(Keyword::Properties(Properties { others: Some(others), ..known }));
    Some(open)
}

/// Such a schema cannot be taken apart, because the keyword sees only its own siblings.
fn has_unevaluated(schema: &Subschema) -> bool {
    schema.keywords.iter().any(|keyword| matches!(keyword, Keyword::Unevaluated(_)))
}

/// A property that is always a string, an integer, a number or a boolean.
struct Plain {
    target: ColumnRef,
    types: Types,
    is_required: bool,
    schema: Subschema,
}

impl Plain {
    fn add_rules(mut self, reading: Reading, check: &mut CheckRules) {
        let mut rules: Vec<Box<dyn Rule>> = Vec::new();
        if self.is_required {
            rules.push(Box::new(Required(self.target)));
        }
        for keyword in std::mem::take(&mut self.schema.keywords) {
            match self.ordinary_rule(&keyword) {
                Some(rule) => rules.push(rule),
                None => self.schema.keywords.push(keyword),
            }
        }
        let Plain { target, types, schema, .. } = self;
        rules.into_iter().for_each(|rule| check.add(WithMessage(rule, schema.message.clone())));
        check.add(EachCell { target, types, reading, schema });
    }

    fn ordinary_rule(&self, keyword: &Keyword) -> Option<Box<dyn Rule>> {
        let (target, is_text) = (self.target, self.types == Types::STRING);
        Some(match *keyword {
            Keyword::Bound { ref limit, side, is_inclusive } if self.types.meets(Types::NUMBER) => {
                let limit = limit.clone();
                Box::new(Bound { target, limit, side, is_inclusive, setting: None, opposite: None })
            }
            Keyword::Count(Counted::Characters, ref range) if is_text => {
                let (min, max) = range.clone().into_inner();
                Box::new(Length { target, min, max, settings: [None; 2] })
            }
            Keyword::Pattern(ref pattern) if is_text => Box::new(pattern.on(target)),
            Keyword::Enum(ref values, _) => {
                let possible = values.iter().filter(|value| self.types.meets(value.own_type()));
                let listed =
                    Vec::from_iter(possible.filter_map(Instance::cell).map(|cell| Literal {
                        cell: cell.into(),
                        is_final: true,
                        is_quoted: is_text,
                    }));
                if listed.is_empty() {
                    return None;
                }
                Box::new(OneOf { target, choices: Choices::new(listed), setting: None })
            }
            _ => return None,
        })
    }
}
