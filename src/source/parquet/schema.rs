//! Turns a schema into the table's columns. A struct's fields are columns of their own, and a list or
//! a map is one column with all that is in it.

use std::ops::Range;

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::Type;

/// A field of the schema, without the groups that only serve to spell a list or a map.
pub(super) struct Field {
    /// Below this definition level, it is null.
    pub definition: i16,
    /// The stored columns within it. There is at least one.
    pub leaves: Range<usize>,
    pub shape: Shape,
}

pub(super) enum Shape {
    Value,
    Struct(Vec<(String, Field)>),
    /// It is empty at its own definition level. An entry with this repetition level continues it.
    List {
        repetition: i16,
        item: Box<Field>,
    },
    Map {
        repetition: i16,
        key: Box<Field>,
        value: Box<Field>,
    },
}

pub(super) fn columns(root: &Type) -> Vec<(String, Field)> {
    let mut columns = Vec::new();
    for (name, field) in Builder::default().fields(root, Levels::default()) {
        flatten(name, field, &mut columns);
    }
    columns
}

fn flatten(name: String, field: Field, columns: &mut Vec<(String, Field)>) {
    let Shape::Struct(fields) = field.shape else { return columns.push((name, field)) };
    for (inner, field) in fields {
        flatten(format!("{name}.{inner}"), field, columns);
    }
}

#[derive(Clone, Copy, Default)]
struct Levels {
    definition: i16,
    repetition: i16,
}

impl Levels {
    fn in_list(self) -> Levels {
        Levels { definition: self.definition + 1, repetition: self.repetition + 1 }
    }
}

#[derive(Default)]
struct Builder {
    next_leaf: usize,
}

impl Builder {
    /// A group with no stored column in it holds nothing, and is left out.
    fn fields(&mut self, group: &Type, levels: Levels) -> Vec<(String, Field)> {
        let fields = group.get_fields().iter().filter(|field| has_leaves(field));
        fields.map(|field| (field.name().into(), self.field(field, levels))).collect()
    }

    fn field(&mut self, field: &Type, above: Levels) -> Field {
        match field.get_basic_info().repetition() {
            Repetition::REQUIRED => self.content(field, above),
            Repetition::OPTIONAL => {
                self.content(field, Levels { definition: above.definition + 1, ..above })
            }
            // Outside a group that says so, this too is a list.
            Repetition::REPEATED => list(above, self.content(field, above.in_list())),
        }
    }

    /// What a field holds where it is there, whatever its repetition.
    fn content(&mut self, field: &Type, levels: Levels) -> Field {
        let (definition, start) = (levels.definition, self.next_leaf);
        if field.is_primitive() {
            self.next_leaf += 1;
            return Field { definition, leaves: start..self.next_leaf, shape: Shape::Value };
        }
        let within = levels.in_list();
        let shape = match (field.get_basic_info().converted_type(), field.get_fields()) {
            (ConvertedType::LIST, [repeated]) if is_repeated(repeated) => {
                return list(levels, self.item(field, repeated, within));
            }
            (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, [entry])
                if is_repeated(entry) && entry.is_group() =>
            {
                match entry.get_fields() {
                    [key] => return list(levels, self.field(key, within)),
                    [key, value] if has_leaves(key) && has_leaves(value) => Shape::Map {
                        repetition: within.repetition,
                        key: self.field(key, within).into(),
                        value: self.field(value, within).into(),
                    },
                    _ => return list(levels, self.content(entry, within)),
                }
            }
            _ => Shape::Struct(self.fields(field, levels)),
        };
        Field { definition, leaves: start..self.next_leaf, shape }
    }

    /// Today the repeated group wraps the item. In the legacy forms, it is the item itself.
    fn item(&mut self, list: &Type, repeated: &Type, levels: Levels) -> Field {
        let has_legacy_name =
            repeated.name() == "array" || repeated.name() == format!("{}_tuple", list.name());
        match repeated.is_group().then(|| repeated.get_fields()) {
            Some([item]) if !is_repeated(item) && !has_legacy_name => self.field(item, levels),
            _ => self.content(repeated, levels),
        }
    }
}

fn list(levels: Levels, item: Field) -> Field {
    let leaves = item.leaves.clone();
    let shape = Shape::List { repetition: levels.repetition + 1, item: item.into() };
    Field { definition: levels.definition, leaves, shape }
}

fn is_repeated(field: &Type) -> bool {
    field.get_basic_info().repetition() == Repetition::REPEATED
}

fn has_leaves(field: &Type) -> bool {
    field.is_primitive() || field.get_fields().iter().any(|field| has_leaves(field))
}
