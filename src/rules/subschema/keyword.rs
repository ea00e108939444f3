//! A JSON Schema whose references have been followed.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::instance::{Instance, Types};
use crate::rules::pattern::Pattern;
use crate::value::{Decimal, OwnedCell};

/// A value fits if it fits every keyword.
#[derive(Clone, Default)]
pub(crate) struct Subschema {
    pub keywords: Vec<Keyword>,
    /// Its `errorMessage`.
    pub message: Option<Arc<str>>,
}

#[derive(Clone)]
pub(crate) enum Keyword {
    /// The schema `false`.
    Never,
    Type(Types),
    /// `enum` or `const`, with the [key](Instance::key) of each value.
    Enum(Vec<Instance<'static>>, HashSet<Vec<u8>>),
    Bound {
        limit: OwnedCell,
        side: Ordering,
        is_inclusive: bool,
    },
    MultipleOf(Decimal),
    Count(Counted, RangeInclusive<u64>),
    Pattern(Pattern),
    Format(Format),
    /// Whether a path must exist, or must not.
    Exists(bool),
    /// What a path must be, if it exists.
    IsFolder(bool),
    Items {
        first: Vec<Arc<Subschema>>,
        rest: Option<Arc<Subschema>>,
    },
    Contains(Arc<Subschema>, RangeInclusive<u64>),
    UniqueItems,
    Required(String),
    Properties(Properties),
    PropertyNames(Arc<Subschema>),
    /// For the properties that the rest of its schema does not describe.
    Unevaluated(Arc<Subschema>),
    /// Applies if the object has this property.
    Dependent(String, Arc<Subschema>),
    /// A `$ref`, or one part of an `allOf`.
    Also(Arc<Subschema>),
    AnyOf(Vec<Arc<Subschema>>),
    OneOf(Vec<Arc<Subschema>>),
    Not(Arc<Subschema>),
    If {
        condition: Arc<Subschema>,
        then: Arc<Subschema>,
        otherwise: Arc<Subschema>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Counted {
    Characters,
    Items,
    Properties,
}

#[derive(Clone, Copy)]
pub(crate) struct Format {
    /// Such as "an e-mail address".
    pub description: &'static str,
    pub is_valid: fn(&str) -> bool,
}

/// `properties`, `patternProperties` and `additionalProperties`.
#[derive(Clone, Default)]
pub(crate) struct Properties {
    pub named: BTreeMap<String, Arc<Subschema>>,
    pub patterns: Vec<(Pattern, Arc<Subschema>)>,
    pub others: Option<Arc<Subschema>>,
}

impl Properties {
    /// The schemas for the property of this name.
    pub(super) fn of<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Arc<Subschema>> {
        let patterns = self.patterns.iter().filter(|(pattern, _)| pattern.matches(name.as_bytes()));
        let mut own =
            self.named.get(name).into_iter().chain(patterns.map(|(_, schema)| schema)).peekable();
        let others = self.others.as_ref().filter(|_| own.peek().is_none());
        own.chain(others)
    }
}

impl Keyword {
    pub(crate) fn listing(values: Vec<Instance<'static>>) -> Keyword {
        let keys = values.iter().map(Instance::key).collect();
        Keyword::Enum(values, keys)
    }

    /// The subschemas that may apply to the very value that this keyword does.
    pub(super) fn branches(&self) -> Vec<&Arc<Subschema>> {
        match self {
            Keyword::Also(schema) | Keyword::Not(schema) | Keyword::Dependent(_, schema) => {
                vec![schema]
            }
            Keyword::AnyOf(schemas) | Keyword::OneOf(schemas) => schemas.iter().collect(),
            Keyword::If { condition, then, otherwise } => vec![condition, then, otherwise],
            _ => Vec::new(),
        }
    }
}

impl Subschema {
    pub(crate) fn new(keywords: Vec<Keyword>) -> Subschema {
        Subschema { keywords, message: None }
    }

    /// Calls `each` with every keyword that may apply to the same value as this schema.
    pub(super) fn visit<'a>(&'a self, each: &mut impl FnMut(&'a Keyword)) {
        for keyword in &self.keywords {
            each(keyword);
            keyword.branches().into_iter().for_each(|branch| branch.visit(each));
        }
    }

    /// The properties that it speaks of by name, sorted.
    pub(crate) fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = Vec::new();
        self.visit(&mut |keyword| match keyword {
            Keyword::Required(name) | Keyword::Dependent(name, _) => names.push(name),
            Keyword::Properties(properties) => {
                names.extend(properties.named.keys().map(String::as_str))
            }
            _ => {}
        });
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The types outside of which the value at `path` is sure to fail, if it is there.
    pub(crate) fn allowed(&self, path: &[&str]) -> Types {
        let either = |schemas: &[&Arc<Subschema>]| {
            schemas.iter().fold(Types::NONE, |types, schema| types | schema.allowed(path))
        };
        let by = |keyword: &Keyword| match (keyword, path) {
            (Keyword::Never, _) => Types::NONE,
            (Keyword::Type(types), []) => *types,
            (Keyword::Enum(values, _), []) => {
                values.iter().fold(Types::NONE, |types, value| types | value.own_type())
            }
            (Keyword::Properties(properties), [name, rest @ ..]) => {
                properties.of(name).fold(Types::ALL, |types, schema| types & schema.allowed(rest))
            }
            (Keyword::Also(_) | Keyword::AnyOf(_) | Keyword::OneOf(_), _) => {
                either(&keyword.branches())
            }
            (Keyword::If { then, otherwise, .. }, _) => either(&[then, otherwise]),
            _ => Types::ALL,
        };
        self.keywords.iter().fold(Types::ALL, |types, keyword| types & by(keyword))
    }
}
