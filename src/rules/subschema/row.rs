//! A row as a JSON object. The column `size.kg` is the property `kg` of the property `size`.

use std::collections::BTreeMap;

use super::instance::{Instance, Member};
use super::keyword::Subschema;
use super::reading::Reading;
use crate::engine::RowBatch;

/// Keeps the work on a name of nothing but dots in proportion to its length.
const MAX_DOTS: usize = 64;

/// The properties that one header gives an object.
pub(super) struct RowShape(pub Vec<(String, Source)>);

pub(super) enum Source {
    Cell(usize, Reading),
    Columns(RowShape),
}

impl RowShape {
    /// `columns` are those of the object at `path`, each with what is left of its name. In a source
    /// that `is_structured`, such as JSON lines, a dot may mean an object that the schema forbids.
    pub(super) fn new(
        row: &Subschema,
        path: &[&str],
        columns: Vec<(usize, &str)>,
        is_structured: bool,
    ) -> RowShape {
        let names = Reading::new(row, path).names;
        let reading = |name: &str| Reading::new(row, &[path, &[name]].concat());
        let is_parent =
            |name: &str| (is_structured && names.contains(name)) || reading(name).may_be_object;
        let (mut sources, mut nested) = (Vec::new(), BTreeMap::<&str, Vec<_>>::new());
        for (column, name) in columns {
            // A property may have a dot in its own name.
            let dots = || name.match_indices('.').map(|(at, _)| at).take(MAX_DOTS);
            let named = dots().filter(|&at| names.contains(&name[..at]));
            match named.chain(dots().take(1)).find(|&at| is_parent(&name[..at])) {
                Some(at) if !names.contains(name) => {
                    nested.entry(&name[..at]).or_default().push((column, &name[at + 1..]))
                }
                _ => sources.push((name.into(), Source::Cell(column, reading(name)))),
            }
        }
        for (name, columns) in nested {
            let shape = RowShape::new(row, &[path, &[name]].concat(), columns, is_structured);
            sources.push((name.into(), Source::Columns(shape)));
        }
        RowShape(sources)
    }

    /// A nested object is absent if all of its cells are empty.
    pub(super) fn read<'a>(&'a self, batch: &RowBatch<'a>, row: usize) -> Instance<'a> {
        let member = |(name, source): &'a (String, Source)| {
            let (column, value) = match source {
                Source::Cell(column, reading) => (Some(*column), reading.read(batch, row, *column)),
                Source::Columns(shape) => {
                    (None, Some(shape.read(batch, row)).filter(|inner| !inner.members().is_empty()))
                }
            };
            Some(Member { name: name.into(), column, value: value? })
        };
        let mut members: Vec<Member> = Vec::new();
        for next in self.0.iter().filter_map(member) {
            // A key of JSON lines that is only sometimes an object has its JSON in a cell as well.
            if next.column.is_none() && batch.layout.is_named {
                members.retain(|cell| {
                    cell.name != next.name
                        || cell.column.is_none_or(|at| !batch.raw(row, at).starts_with(b"{"))
                });
            }
            members.push(next);
        }
        Instance::Object(members)
    }
}
