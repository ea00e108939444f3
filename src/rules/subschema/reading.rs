//! Which JSON value a cell stands for. In a CSV file only the schema can tell `7` from `"7"`.

use std::collections::HashSet;

use super::instance::{Instance, Types};
use super::keyword::{Counted, Keyword, Subschema};
use crate::document::Document;
use crate::engine::RowBatch;

use crate::source::CellKind;
use crate::value::{Kind, Missing, Parser, Value, parse_boolean, trim};

/// What a schema expects of one property.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    /// The types that the schema allows or, if that is all of them, those that its keywords are for.
    types: Types,
    /// Whether any keyword takes it for an object, even if another forbids that.
    pub(super) may_be_object: bool,
    /// The strings that it lists. They stay strings, whatever they spell.
    words: HashSet<Vec<u8>>,
    /// The properties that it names, if this is an object.
    pub(super) names: HashSet<String>,
}

impl Reading {
    pub(crate) fn new(row: &Subschema, path: &[&str]) -> Reading {
        let mut reading = Reading::default();
        reading.learn(row, path, false);
        reading.may_be_object = reading.types.meets(Types::OBJECT);
        let allowed = row.allowed(path) & Types::NOT_NULL;
        if allowed != Types::NOT_NULL {
            reading.types = allowed;
        }
        reading
    }

    fn learn(&mut self, schema: &Subschema, path: &[&str], is_negated: bool) {
        for keyword in &schema.keywords {
            for branch in keyword.branches() {
                self.learn(branch, path, is_negated != matches!(keyword, Keyword::Not(_)));
            }
            match (keyword, path) {
                (Keyword::Enum(values, _), _) => {
                    values.iter().for_each(|value| self.learn_value(value, path))
                }
                (_, []) => self.learn_keyword(keyword, is_negated),
                (Keyword::Properties(properties), [name, rest @ ..]) => {
                    properties.of(name).for_each(|schema| self.learn(schema, rest, is_negated))
                }
                (Keyword::Unevaluated(others), [name, rest @ ..])
                    if !schema.names().contains(name) =>
                {
                    self.learn(others, rest, is_negated)
                }
                _ => {}
            }
        }
    }

    fn learn_value(&mut self, value: &Instance, path: &[&str]) {
        if let [name, rest @ ..] = path {
            if let Some(member) = value.member(name) {
                self.learn_value(&member.value, rest);
            }
            return;
        }
        self.types = self.types | value.own_type();
        self.words.extend(value.text().map(<[u8]>::to_vec));
    }

    fn learn_keyword(&mut self, keyword: &Keyword, is_negated: bool) {
        use Keyword::*;
        let types = match keyword {
            // To rule one type out is to ask for the others.
            Type(_) if is_negated => Types::NOT_NULL,
            Type(types) => *types,
            Bound { .. } | MultipleOf(_) => Types::NUMBER,
            Count(Counted::Characters, _) | Pattern(_) | Format(_) | Exists(_) | IsFolder(_) => {
                Types::STRING
            }
            Count(Counted::Items, _) | Items { .. } | Contains(..) | UniqueItems => Types::ARRAY,
            Count(Counted::Properties, _) | PropertyNames(_) | Unevaluated(_) => Types::OBJECT,
            Required(name) | Dependent(name, _) => {
                self.names.insert(name.clone());
                Types::OBJECT
            }
            Properties(properties) => {
                self.names.extend(properties.named.keys().cloned());
                Types::OBJECT
            }
            Never | Enum(..) | Also(_) | AnyOf(_) | OneOf(_) | Not(_) | If { .. } => Types::NONE,
        };
        self.types = self.types | types;
    }

    /// `None` if the property is absent.
    pub(super) fn read<'a>(
        &self,
        batch: &RowBatch<'a>,
        row: usize,
        column: usize,
    ) -> Option<Instance<'a>> {
        let (raw, kind) = (batch.raw(row, column), batch.kind(row, column));
        let may_be_text = self.types.meets(Types::STRING);
        if batch.values(column)[row] == Value::Missing {
            // Mere spaces are a string, unless they pad a column that is meant for something else.
            let is_spaces = !raw.is_empty() && trim(raw).is_empty() && kind != CellKind::Null;
            let is_padded = !may_be_text && self.types != Types::NONE && !batch.layout.is_named;
            if !is_spaces || is_padded {
                return None;
            }
        }
        let number = || {
            let notation = batch.layout.notation;
            let value =
                kind.parse(raw, Parser { kind: &Kind::Number, missing: &Missing::NONE, notation });
            value.is_number().then(|| Instance::Number(value, raw.into()))
        };
        let boolean = || parse_boolean(trim(raw)).filter(|_| trim(raw).len() > 1);
        let value = if batch.layout.is_named {
            // Unlike a spreadsheet, such a source does not make a number of whatever looks like one.
            match kind {
                CellKind::Number => number(),
                CellKind::Boolean => boolean().map(Instance::Boolean),
                _ => self.json(raw),
            }
        } else if self.types == Types::STRING || (may_be_text && self.is_word(raw)) {
            None
        } else {
            let is_wanted = |value: &Instance| {
                self.types.meets(if may_be_text { value.own_type() } else { Types::NUMBER })
            };
            let wants_boolean = self.types.meets(Types::BOOLEAN);
            number()
                .filter(is_wanted)
                .or_else(|| boolean().filter(|_| wants_boolean).map(Instance::Boolean))
                .or_else(|| self.json(raw))
        };
        Some(value.unwrap_or(Instance::Text(raw.into())))
    }

    /// Whether the cell is a listed string, or a code such as `007`, which JSON has no number for.
    fn is_word(&self, raw: &[u8]) -> bool {
        matches!(raw, [b'0', b'0'..=b'9', ..] | [b'+', ..]) || self.words.contains(raw)
    }

    /// An array or an object that is written in one cell.
    fn json(&self, raw: &[u8]) -> Option<Instance<'static>> {
        let opened = match trim(raw).first()? {
            b'[' => Types::ARRAY,
            b'{' => Types::OBJECT,
            _ => return None,
        };
        let text = str::from_utf8(raw).ok().filter(|_| self.types.meets(opened))?;
        Some(Instance::of(&Document::new(String::new(), text).json().ok()?))
    }
}
