//! The JSON values that a schema judges, and their types.

use std::borrow::Cow;
use std::ops::{BitAnd, BitOr};

use crate::document::{Data, Node};
use crate::value::{Cell, Notation, Value};
use crate::words::{quoted, shorten};

/// A set of JSON types. A number is either an integer or a fraction.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Types(u8);

impl Types {
    pub(crate) const NONE: Types = Types(0);
    pub(crate) const NULL: Types = Types(1);
    pub(crate) const BOOLEAN: Types = Types(2);
    pub(crate) const INTEGER: Types = Types(4);
    pub(crate) const FRACTION: Types = Types(8);
    pub(crate) const NUMBER: Types = Types(4 | 8);
    pub(crate) const STRING: Types = Types(16);
    pub(crate) const ARRAY: Types = Types(32);
    pub(crate) const OBJECT: Types = Types(64);
    /// What a cell can be. A null is an absent property.
    pub(crate) const NOT_NULL: Types = Types(126);
    pub(crate) const ALL: Types = Types(127);

    /// Whether the two have a type in common.
    pub(crate) fn meets(self, other: Types) -> bool {
        self & other != Types::NONE
    }

    /// Such as "a number or text".
    pub(super) fn describe(self) -> String {
        let number = if self.meets(Types::FRACTION) { "a number" } else { "an integer" };
        let nouns = [
            (Types::NUMBER, number),
            (Types::STRING, "text"),
            (Types::ARRAY, "a JSON array"),
            (Types::OBJECT, "a JSON object"),
            (Types::BOOLEAN, "true or false"),
        ];
        let own = nouns.into_iter().filter(|&(types, _)| self.meets(types));
        let own = Vec::from_iter(own.map(|(_, noun)| noun));
        if own.is_empty() { "null".into() } else { own.join(" or ") }
    }
}

impl BitAnd for Types {
    type Output = Types;

    fn bitand(self, other: Types) -> Types {
        Types(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Types;

    fn bitor(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }
}

/// A JSON value, with exact numbers.
#[derive(Clone)]
pub(crate) enum Instance<'a> {
    Null,
    Boolean(bool),
    Number(Value, Cow<'a, [u8]>),
    Text(Cow<'a, [u8]>),
    Array(Vec<Instance<'a>>),
    Object(Vec<Member<'a>>),
}

#[derive(Clone)]
pub(crate) struct Member<'a> {
    pub name: Cow<'a, str>,
    /// If the value is a whole cell.
    pub column: Option<usize>,
    pub value: Instance<'a>,
}

impl<'a> Instance<'a> {
    pub(crate) fn of(node: &Node) -> Instance<'static> {
        match &node.data {
            Data::Null => Instance::Null,
            Data::Switch(is_on) => Instance::Boolean(*is_on),
            Data::Number(digits) => {
                let Cell { value, raw } = Cell::untyped(digits.as_bytes(), Notation::POINT);
                Instance::Number(value, raw.to_vec().into())
            }
            Data::Text(text) => Instance::Text(text.as_bytes().to_vec().into()),
            Data::List(items) => Instance::Array(items.iter().map(Instance::of).collect()),
            Data::Table(entries) => {
                Instance::Object(Vec::from_iter(entries.iter().map(|(name, value)| Member {
                    name: name.scalar().unwrap_or_default().trim().to_owned().into(),
                    column: None,
                    value: Instance::of(value),
                })))
            }
        }
    }

    pub(crate) fn own_type(&self) -> Types {
        match self {
            Instance::Null => Types::NULL,
            Instance::Boolean(_) => Types::BOOLEAN,
            Instance::Number(..) if self.cell().is_some_and(Cell::is_integer) => Types::INTEGER,
            Instance::Number(..) => Types::FRACTION,
            Instance::Text(_) => Types::STRING,
            Instance::Array(_) => Types::ARRAY,
            Instance::Object(_) => Types::OBJECT,
        }
    }

    /// A number or a string, as the other rules take it.
    pub(crate) fn cell(&self) -> Option<Cell<'_>> {
        match self {
            Instance::Number(value, raw) => Some(Cell { value: *value, raw }),
            Instance::Text(raw) => Some(Cell { value: Value::Verbatim, raw }),
            _ => None,
        }
    }

    pub(super) fn number(&self) -> Option<Cell<'_>> {
        self.cell().filter(|cell| cell.value.is_number())
    }

    pub(super) fn text(&self) -> Option<&[u8]> {
        if let Instance::Text(text) = self { Some(text) } else { None }
    }

    /// None unless this is an array.
    pub(super) fn items(&self) -> &[Instance<'a>] {
        if let Instance::Array(items) = self { items } else { &[] }
    }

    /// None unless this is an object.
    pub(super) fn members(&self) -> &[Member<'a>] {
        if let Instance::Object(members) = self { members } else { &[] }
    }

    pub(super) fn member(&self, name: &str) -> Option<&Member<'a>> {
        self.members().iter().find(|member| member.name == name)
    }

    /// Two values have the same key exactly when JSON Schema calls them equal.
    pub(crate) fn key(&self) -> Vec<u8> {
        let mut key = vec![self.own_type().0];
        let mut parts: Vec<Vec<u8>> = self.items().iter().map(Instance::key).collect();
        match self {
            Instance::Boolean(value) => key.push(u8::from(*value)),
            Instance::Object(members) => {
                let part = |member: &Member| {
                    [member.name.as_bytes(), &[0xFF], &member.value.key()].concat()
                };
                parts = members.iter().map(part).collect();
                parts.sort_unstable();
            }
            _ => self.cell().into_iter().for_each(|cell| cell.write_key(&mut key)),
        }
        for part in parts {
            key.extend(part.len().to_le_bytes());
            key.extend(part);
        }
        key
    }

    pub(super) fn shown(&self) -> String {
        match self {
            Instance::Null => "null".into(),
            Instance::Boolean(value) => value.to_string(),
            Instance::Number(_, raw) => shorten(raw, 40),
            Instance::Text(text) => quoted(text),
            Instance::Array(_) => "an array".into(),
            Instance::Object(_) => "an object".into(),
        }
    }
}
