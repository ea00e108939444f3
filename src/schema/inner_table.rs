//! Which table a resource means, if its file is a workbook or an archive.

use std::path::Path;

use crate::document::{Data, Mistake, Node};
use crate::engine::Options;
use crate::paths::Container;
use crate::source::Part;

/// A sheet or a member, as a descriptor chooses it.
pub(super) enum InnerTable {
    Name(String),
    /// Counted from 0.
    Position(usize),
}

impl InnerTable {
    pub(super) fn read(node: &Node) -> Result<InnerTable, Mistake> {
        if let Data::Text(name) = &node.data {
            return Ok(InnerTable::Name(name.clone()));
        }
        match node.count()? {
            0 => Err(node.mistake("sheets count from 1")),
            number => Ok(InnerTable::Position(number as usize - 1)),
        }
    }
}

/// The part of `file` that is `chosen`, or else the first sheet or the only member. `None` if the
/// file is a table itself.
pub(super) fn find(file: &Path, chosen: Option<&InnerTable>) -> Result<Option<Part>, String> {
    let limits = Options::default().container_limits();
    let Some(parts) = Part::list(file, &limits).map_err(|error| error.to_string())? else {
        return Ok(None);
    };
    let chosen = match chosen {
        Some(chosen) => chosen,
        None if Container::of(file) == Some(Container::Workbook) => &InnerTable::Position(0),
        None => return only_table(file, &parts).map(Some),
    };
    let found = match chosen {
        InnerTable::Name(name) => parts
            .iter()
            .find(|part| part.name == *name)
            .ok_or_else(|| Part::absent(name, &parts).to_string()),
        InnerTable::Position(at) => {
            parts.get(*at).ok_or_else(|| format!("there is no sheet number {}", at + 1))
        }
    };
    found.cloned().map(Some)
}

fn only_table(archive: &Path, parts: &[Part]) -> Result<Part, String> {
    match Vec::from_iter(parts.iter().filter(|part| part.is_table()))[..] {
        [only] => Ok(only.clone()),
        [] => Err(Part::no_table(archive, parts).to_string()),
        _ => Err("it holds several tables; name one as the resource's `innerpath`".into()),
    }
}
