//! Whether a value fits a schema.

use std::collections::HashSet;
use std::path::Path;

use super::instance::{Instance, Member};
use super::keyword::{Counted, Keyword, Subschema};
use crate::rules::path_exists;
use crate::value::count_characters;

#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    /// Where a relative path starts.
    pub folder: &'a Path,
}

impl Judge<'_> {
    pub(crate) fn fits(self, schema: &Subschema, value: &Instance) -> bool {
        schema.keywords.iter().all(|keyword| self.holds(keyword, schema, value))
    }

    /// A keyword that is for another type than the value's holds.
    pub(super) fn holds(self, keyword: &Keyword, schema: &Subschema, value: &Instance) -> bool {
        let fits = |schema: &Subschema| self.fits(schema, value);
        let text = || value.text().map(String::from_utf8_lossy);
        match keyword {
            Keyword::Never => false,
            Keyword::Type(types) => types.meets(value.own_type()),
            Keyword::Enum(_, keys) => keys.contains(&value.key()),
            Keyword::Bound { limit, side, is_inclusive } => value.number().is_none_or(|number| {
                let order = number.order(limit.cell());
                order.is_some_and(|order| order == *side || (*is_inclusive && order.is_eq()))
            }),
            Keyword::MultipleOf(step) => value.number().is_none_or(|number| {
                number.decimal().is_some_and(|number| number.multiple_of(step).is_some())
            }),
            Keyword::Count(counted, range) => {
                count(*counted, value).is_none_or(|count| range.contains(&count))
            }
            Keyword::Pattern(pattern) => value.text().is_none_or(|text| pattern.matches(text)),
            Keyword::Format(format) => text().is_none_or(|text| (format.is_valid)(&text)),
            Keyword::Exists(must) => text().is_none_or(|path| {
                !is_url(&path) && path_exists::fault(self.folder, &path).is_none() == *must
            }),
            Keyword::IsFolder(must) => text().is_none_or(|path| {
                path_exists::fault(self.folder, &path).is_some()
                    || self.folder.join(&*path).is_dir() == *must
            }),
            Keyword::Items { first, rest } => {
                let schemas = first.iter().chain(rest.iter().cycle());
                schemas.zip(value.items()).all(|(schema, item)| self.fits(schema, item))
            }
            Keyword::Contains(schema, range) => {
                !matches!(value, Instance::Array(_))
                    || range.contains(&self.count_fitting(schema, value))
            }
            Keyword::UniqueItems => {
                let mut seen = HashSet::new();
                value.items().iter().all(|item| seen.insert(item.key()))
            }
            Keyword::Required(name) => {
                !matches!(value, Instance::Object(_)) || value.member(name).is_some()
            }
            Keyword::Properties(properties) => value.members().iter().all(|member| {
                properties.of(&member.name).all(|schema| self.fits(schema, &member.value))
            }),
            Keyword::PropertyNames(names) => {
                value.members().iter().all(|member| self.fits(names, &name_of(member)))
            }
            Keyword::Unevaluated(others) => {
                let members = self.unevaluated(schema, value);
                members.iter().all(|member| self.fits(others, &member.value))
            }
            Keyword::Dependent(name, schema) => value.member(name).is_none() || fits(schema),
            Keyword::Also(schema) => fits(schema),
            Keyword::AnyOf(schemas) => schemas.iter().any(|schema| fits(schema)),
            Keyword::OneOf(schemas) => schemas.iter().filter(|schema| fits(schema)).count() == 1,
            Keyword::Not(schema) => !fits(schema),
            Keyword::If { condition, then, otherwise } => {
                fits(if fits(condition) { then } else { otherwise })
            }
        }
    }

    pub(super) fn count_fitting(self, schema: &Subschema, array: &Instance) -> u64 {
        array.items().iter().filter(|item| self.fits(schema, item)).count() as u64
    }

    /// The members that are left to the `unevaluatedProperties` of `schema`.
    pub(super) fn unevaluated<'v, 'a>(
        self,
        schema: &Subschema,
        object: &'v Instance<'a>,
    ) -> Vec<&'v Member<'a>> {
        let mut members = Vec::from_iter(object.members());
        self.remove_evaluated(schema, object, &mut members);
        members
    }

    /// A branch that has to hold counts even if it fails, so that its fault is told only once.
    fn remove_evaluated(self, schema: &Subschema, object: &Instance, left: &mut Vec<&Member>) {
        for keyword in &schema.keywords {
            let applied = match keyword {
                Keyword::Properties(properties) => {
                    left.retain(|member| properties.of(&member.name).next().is_none());
                    continue;
                }
                Keyword::Also(schema) => vec![schema],
                Keyword::Dependent(name, schema) if object.member(name).is_some() => vec![schema],
                Keyword::AnyOf(schemas) | Keyword::OneOf(schemas) => {
                    schemas.iter().filter(|schema| self.fits(schema, object)).collect()
                }
                Keyword::If { condition, then, .. } if self.fits(condition, object) => {
                    vec![condition, then]
                }
                Keyword::If { otherwise, .. } => vec![otherwise],
                _ => continue,
            };
            for branch in applied {
                if branch.keywords.iter().any(|own| matches!(own, Keyword::Unevaluated(_))) {
                    return left.clear();
                }
                self.remove_evaluated(branch, object, left);
            }
        }
    }
}

/// `None` if the value is of a type that has no such parts.
pub(super) fn count(counted: Counted, value: &Instance) -> Option<u64> {
    Some(match (counted, value) {
        (Counted::Characters, Instance::Text(text)) => count_characters(text),
        (Counted::Items, Instance::Array(items)) => items.len(),
        (Counted::Properties, Instance::Object(members)) => members.len(),
        _ => return None,
    } as u64)
}

pub(super) fn name_of<'a>(member: &'a Member) -> Instance<'a> {
    Instance::Text(member.name.as_bytes().into())
}

pub(super) fn is_url(path: &str) -> bool {
    path.contains("://")
}
